"""Trains a small CNN on Fashion-MNIST. train.ts is its port."""

import argparse
import gzip
import math
import pathlib
import struct
import sys
import time
import zlib

import torch
from torch import nn
from torch.nn import functional as F
from torch.utils.data import DataLoader, TensorDataset

BATCH_SIZE = 128
PEAK_RATE = 0.01
SEED = 0


class Net(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv = nn.Conv2d(1, 16, 5, stride=2, padding=2)
        self.hidden = nn.Linear(16 * 7 * 7, 64, bias=False)
        self.norm = nn.BatchNorm1d(64)
        self.head = nn.Linear(64, 10)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        x = (pixels.unsqueeze(1).float() - 73) / 90
        x = F.relu(F.max_pool2d(self.conv(x), 2))
        x = F.relu(self.norm(self.hidden(x.flatten(1))))
        return self.head(x)


def read_idx(folder: pathlib.Path, name: str, item_shape: list[int]) -> torch.Tensor:
    path = next((path for path in (folder / name, folder / f"{name}.gz") if path.is_file()), None)
    if path is None:
        sys.exit(f"{folder} has neither {name} nor {name}.gz")
    try:
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    except (OSError, EOFError, zlib.error) as error:
        sys.exit(f"{path} cannot be read: {error}")
    start = 8 + 4 * len(item_shape)
    shape = [(len(data) - start) // math.prod(item_shape), *item_shape]
    header = struct.unpack_from(f">{start // 4}I", data) if shape[0] > 0 else ()
    if header != (0x800 + len(shape), *shape) or len(data) != start + math.prod(shape):
        sys.exit(f"{path} is not a whole idx file of bytes with shape {' x '.join(map(str, ['N', *item_shape]))}")
    return torch.frombuffer(bytearray(data[start:]), dtype=torch.uint8).view(shape)


def read_split(folder: pathlib.Path, split: str) -> TensorDataset:
    images = read_idx(folder, f"{split}-images-idx3-ubyte", [28, 28])
    labels = read_idx(folder, f"{split}-labels-idx1-ubyte", []).long()
    if labels.size(0) != images.size(0) or labels.max().item() > 9:
        sys.exit(f"{folder} must have one label from 0 to 9 for each of its {images.size(0)} {split} images")
    return TensorDataset(images, labels)


def show_progress(step: int, steps: int, loss: float) -> None:
    line = f"step {step}/{steps}: loss {loss:.4f}"
    if not sys.stdout.isatty():
        print(line)
    else:
        print(f"\r[{'#' * (30 * step // steps):<30}] {line}", end="\n" if step == steps else "", flush=True)


def train(model: Net, data: TensorDataset, epochs: int) -> None:
    loader = DataLoader(data, batch_size=BATCH_SIZE, shuffle=True, drop_last=True)
    steps = epochs * len(loader)
    optimizer = torch.optim.Adam(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, PEAK_RATE, total_steps=steps)
    step = 0
    for _ in range(epochs):
        for images, labels in loader:
            loss = F.cross_entropy(model(images), labels)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
            show_progress(step := step + 1, steps, loss.item())


def accuracy(model: Net, data: TensorDataset) -> float:
    model.eval()
    correct = 0
    with torch.no_grad():
        for images, labels in DataLoader(data, batch_size=BATCH_SIZE):
            correct += (model(images).argmax(1) == labels).sum().item()
    return correct / len(data)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=pathlib.Path, help="holds the four idx files, gzipped or not")
    parser.add_argument("--epochs", type=int, default=1)
    options = parser.parse_args()
    if options.epochs < 1:
        parser.error("--epochs must be at least 1")

    training, test = read_split(options.folder, "train"), read_split(options.folder, "t10k")
    if len(training) < BATCH_SIZE:
        sys.exit(f"{options.folder} must have at least {BATCH_SIZE} train images")
    torch.manual_seed(SEED)
    model = Net()
    start = time.process_time()
    train(model, training, options.epochs)
    seconds = time.process_time() - start
    print(f"test accuracy {100 * accuracy(model, test):.2f}% after {seconds:.1f} s of CPU time")


if __name__ == "__main__":
    main()
