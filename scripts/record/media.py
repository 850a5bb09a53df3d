"""Records torchvision's and torchaudio's transforms into test/media. It needs both packages, and Pillow."""

import functools
import pathlib
import warnings
import wave
from typing import Any

import PIL.Image
import torch
import torchvision.transforms.v2
from output import write_cases
from program import Json, encode, outcome, pack

import torchaudio

warnings.simplefilter("ignore")
generator = torch.Generator().manual_seed(0)
PACKAGES = {"torchvision": torchvision, "torchaudio": torchaudio}
cases: list[Json] = []


def pixels(*shape: int) -> torch.Tensor:
    return torch.randint(256, shape, dtype=torch.uint8, generator=generator)


INPUTS = {
    "picture": pixels(13, 18, 3),
    "grey picture": pixels(17, 6, 1),
    "bytes": pixels(3, 13, 18),
    "floats": pixels(2, 3, 11, 6) / 255,
    "sound": torch.randn(2, 700, generator=generator),
    "powers": torch.randn(2, 2, 9, 3, generator=generator).mul(9).exp(),
}


def record(path: str, name: str, /, *args: Any, **kwargs: Any) -> None:
    """Calls a function on the named input, or a class's instance three times, from seed 0."""
    callee = functools.reduce(getattr, path.split(".")[1:], PACKAGES[path.split(".")[0]])
    given = INPUTS[name].clone()
    given = PIL.Image.fromarray(given.squeeze(-1).numpy()) if "picture" in name else given
    case = {"op": path, "input": name, "args": encode([*args, kwargs] if kwargs else args, pack)}
    torch.manual_seed(0)
    try:
        if isinstance(callee, type):
            transform = callee(*args, **kwargs)
            results = [transform(given) for _ in range(3 if "Random" in path else 1)]
            case["keys"] = list(transform.state_dict()) if isinstance(transform, torch.nn.Module) else []
        else:
            results = [callee(given, *args, **kwargs)]
        if name == "bytes" and "Resize" in path and "v2" not in path:
            # These bytes are rounded floats. One that lies at a half goes by the order of a float32 sum.
            torch.manual_seed(0)
            if any((transform(given.double()) % 1 - 0.5).abs().lt(1e-4).any() for _ in results):
                return
        case["isPicture"] = isinstance(results[0], PIL.Image.Image)
        as_tensor = torchvision.transforms.functional.pil_to_tensor
        case["want"] = outcome([as_tensor(one) if case["isPicture"] else one for one in results])
    except (ValueError, TypeError, RuntimeError) as error:
        case["raises"] = type(error).__name__
    cases.append(case)


for version in "torchvision.transforms", "torchvision.transforms.v2":
    for image in "picture", "grey picture", "bytes", "floats":
        for size in 5, (7, 4), (19, 21), [6]:
            for mode in 0, 2, 3, *([1, 4, 5] if "picture" in image else []):
                record(f"{version}.Resize", image, size, mode)
        record(f"{version}.functional.resize", image, 8, max_size=9, antialias=False)
        record(f"{version}.functional.resize", image, 8, max_size=8)
        for size in 4, 5, (20, 3), (16, 21):
            record(f"{version}.CenterCrop", image, size)
        record(f"{version}.functional.center_crop", image, [3])
        record(f"{version}.functional.crop", image, -1, 3, 5, 6)
        record(f"{version}.functional.resized_crop", image, 1, 2, 5, 4, (3, 6))
        for mode in "constant", "edge", "reflect", "symmetric", "wrap":
            record(f"{version}.Pad", image, (1, 2, 3, 0), 7, mode)
        record(f"{version}.functional.pad", image, [2, 1])
        for name in "hflip", "vflip", "get_dimensions", "get_image_size", "rgb_to_grayscale":
            record(f"{version}.functional.{name}", image)
        record(f"{version}.Grayscale", image, 3)
        record(f"{version}.Normalize", image, [0.4, 0.5, 1.0], (0.2, 0.3, 2.0))
        record(f"{version}.ToTensor", image)
        record(f"{version}.RandomHorizontalFlip", image)
        record(f"{version}.RandomVerticalFlip", image, p=0.6)
        record(f"{version}.RandomCrop", image, (5, 6))
        record(f"{version}.RandomCrop", image, 4, padding=2, padding_mode="reflect")
        record(f"{version}.RandomCrop", image, (15, 7), pad_if_needed=True)
        record(f"{version}.RandomCrop", image, 30)
        record(f"{version}.RandomResizedCrop", image, 4)
        record(f"{version}.RandomResizedCrop", image, (3, 5), scale=(0.99, 1.0), ratio=(1.0, 1.0))
    for dtype in torch.float32, torch.uint8, torch.int16, torch.int8, torch.int32:
        record(f"{version}.ConvertImageDtype", "bytes", dtype)
        record(f"{version}.ConvertImageDtype", "floats", dtype)
    record(f"{version}.Pad", "picture", 1, (1, 2, 3))
    record(f"{version}.PILToTensor", "picture")
    record(f"{version}.ToPILImage", "bytes")
    record(f"{version}.functional.normalize", "floats", 0.5, 0.25)

record("torchvision.transforms.functional.resize", "floats", (1, 2, 3))
for image in "picture", "grey picture", "bytes":
    record("torchvision.transforms.v2.ToImage", image)
    record("torchvision.transforms.v2.RGB", image)
    record("torchvision.transforms.v2.Resize", image, None, max_size=7)
    record("torchvision.transforms.v2.ToDtype", image, torch.float32, scale=True)
    record("torchvision.transforms.v2.ToDtype", image, torch.float64)

for options in [
    {},
    {"win_length": 20, "hop_length": 30, "pad": 5},
    {"power": None, "normalized": True, "center": False},
    {"power": 1.0, "normalized": "frame_length", "pad_mode": "constant", "onesided": False},
    {"wkwargs": {"periodic": False}},
    {"normalized": "all"},
]:
    record("torchaudio.transforms.Spectrogram", "sound", 64, **options)
for options in [
    {},
    {"n_fft": 128, "n_mels": 12, "f_min": 50.0, "f_max": 6000.0, "power": 1.0},
    {"sample_rate": 22051, "n_mels": 20, "norm": "slaney", "mel_scale": "slaney"},
    {"mel_scale": "bark"},
]:
    record("torchaudio.transforms.MelSpectrogram", "sound", **options)
record("torchaudio.transforms.MelScale", "powers", 3, n_stft=9)
for options in {}, {"top_db": 30.0}, {"stype": "magnitude", "top_db": 50.0}, {"top_db": -1.0}:
    record("torchaudio.transforms.AmplitudeToDB", "powers", **options)
record("torchaudio.functional.amplitude_to_DB", "sound", 20.0, 0.01, 0.5, 10.0)
record("torchaudio.functional.DB_to_amplitude", "sound", 2.0, 0.5)
for options in {}, {"log_mels": True, "norm": None}, {"n_mfcc": 30}:
    record("torchaudio.transforms.MFCC", "sound", **{"n_mfcc": 8, "melkwargs": {"n_mels": 16}, **options})
for path in "torchaudio.transforms.Resample", "torchaudio.functional.resample":
    for rates in (44100, 16000), (8000, 11025), (48000, 16000), (5, 5):
        record(path, "sound", *rates)
    record(path, "sound", 3, 2, resampling_method="sinc_interp_kaiser", lowpass_filter_width=16, rolloff=0.9)
    record(path, "sound", 3, 2, resampling_method="linear")
    record(path, "bytes", 3, 2)

folder = pathlib.Path(__file__).resolve().parents[2] / "test" / "media"
write_cases(folder / "inputs.jsonl.gz", [{"op": name, "tensor": pack(tensor)} for name, tensor in INPUTS.items()])
write_cases(folder / "cases.jsonl.gz", cases)

# The files of the recipes in docs/data.md, and what the packages make of them, which that page must show.
T, A = torchvision.transforms, torchaudio.transforms
photo = PIL.Image.fromarray(pixels(6, 8, 3).numpy()).resize((400, 300), 0)
photo.save(folder / "photo.png")
normalize = T.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
print(T.Compose([T.Resize(256), T.CenterCrop(224), T.ToTensor(), normalize])(photo)[None].mean((2, 3)))
samples = torch.arange(4410).mul(2 * torch.pi * 1000 / 44100).sin().mul(9000).short()
with wave.open(str(folder / "speech.wav"), "wb") as file:
    file.setparams((1, 2, 44100, 0, "NONE", ""))
    file.writeframes(samples.numpy().tobytes())
mels = A.AmplitudeToDB(top_db=80)(A.MelSpectrogram(16000, n_mels=64)(A.Resample(44100, 16000)(samples / 32768)))
print(*mels.shape, f"loudest band: {mels.mean(1).argmax()}")
