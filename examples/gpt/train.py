"""Trains the GPT on a text file, then records what the port must reproduce. train.ts is its port."""

import argparse
import dataclasses
import json
import math
import pathlib

import torch
from model import GPT, Config
from safetensors.torch import save_file
from torch import nn
from torch.nn import functional as F

BATCH_SIZE = 16
PEAK_RATE = 4e-3
WARMUP_STEPS = 100
SEED = 1337


def train(model: GPT, text: str, steps: int) -> None:
    data = torch.tensor(model.encode(text))
    windows = data.unfold(0, model.config.context + 1, 1)
    optimizer = torch.optim.AdamW(model.parameters(), lr=PEAK_RATE, betas=(0.9, 0.99), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / WARMUP_STEPS, 0.51 + 0.49 * math.cos(math.pi * step / steps))
    )
    for step in range(1, steps + 1):
        batch = windows[torch.randint(windows.size(0), [BATCH_SIZE])]
        loss = F.cross_entropy(model(batch[:, :-1]).flatten(0, 1), batch[:, 1:].flatten())
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        schedule.step()
        if step == 1 or step % 10 == 0:
            print(f"step {step}: loss {loss.item():.4f}", flush=True)


def reference(model: GPT, prompt: str) -> dict[str, object]:
    logits = model(torch.tensor([model.encode(prompt)]))[0]
    torch.manual_seed(SEED)
    return {"prompt": prompt, "seed": SEED, "text": "".join(model.generate(prompt, 500)), "logits": logits.tolist()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=pathlib.Path)
    parser.add_argument("folder", type=pathlib.Path, help="where the model is written")
    parser.add_argument("--steps", type=int, default=2800)
    parser.add_argument("--prompt", default="ROMEO:\n", help="the prompt whose logits and continuation are recorded")
    options = parser.parse_args()

    text = options.corpus.read_text(encoding="utf-8")
    torch.manual_seed(SEED)
    model = GPT(Config(vocabulary="".join(sorted(set(text)))))
    train(model, text, options.steps)

    options.folder.mkdir(parents=True, exist_ok=True)
    save_file(model.state_dict(), options.folder / "model.safetensors")
    (options.folder / "config.json").write_text(json.dumps(dataclasses.asdict(model.config)) + "\n")
    (options.folder / "reference.json").write_text(json.dumps(reference(model, options.prompt)) + "\n")


if __name__ == "__main__":
    main()
