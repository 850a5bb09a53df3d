"""Labels photos with timm's ResNet-18, and saves the answers for scripts/photo/check.ts.

Usage: python photos.py OUTPUT PHOTO... It needs timm, torchvision and Pillow, and downloads 47 MB.
"""

import json
import sys
from pathlib import Path

import timm
import torch
from huggingface_hub import hf_hub_download
from PIL import Image, ImageOps

from torchvision import transforms

MODEL = "resnet18.a1_in1k"

prepare = transforms.Compose(
    [
        transforms.Resize(256),
        transforms.CenterCrop(224),
        transforms.ToTensor(),
        transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
    ]
)


@torch.no_grad()
def main(output: str, *photos: str) -> None:
    model, classes = timm.create_model(MODEL, pretrained=True).eval(), timm.data.ImageNetInfo()
    # A browser turns a photo upright, and Pillow does so only when it is asked.
    batch = torch.stack([prepare(ImageOps.exif_transpose(Image.open(photo)).convert("RGB")) for photo in photos])
    answers = {
        "sources": str(Path(timm.__file__).parents[1]),
        "weights": hf_hub_download(f"timm/{MODEL}", "model.safetensors"),
        "labels": [classes.index_to_description(index) for index in range(classes.num_classes())],
        "logits": model(batch).tolist(),
    }
    Path(output).write_text(json.dumps(answers))


if __name__ == "__main__":
    main(*sys.argv[1:])
