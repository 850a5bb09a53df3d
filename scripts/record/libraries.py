"""Records what test/libraries/cases.py gives under the real transformers and diffusers, and the folders that it loads.

Run it from the project's root, with both libraries installed.
"""

import gzip
import importlib
import json
import shutil
import sys
from pathlib import Path
from typing import Any

import torch

TESTS = Path("test/libraries")
sys.path.insert(0, str(TESTS))
cases, models = importlib.import_module("cases"), importlib.import_module("models")


def save_folders(root: Path) -> None:
    shutil.rmtree(root, ignore_errors=True)
    tied = cases.build(tie_word_embeddings=True)
    tied.generation_config.max_new_tokens = 3
    tied.save_pretrained(root / "tied-shards", max_shard_size="2KB")
    cases.build(models.ToyModel).half().save_pretrained(root / "half-base")

    # Its config says that the head is tied, and its tensors say otherwise.
    tied.config.save_pretrained(root / "renamed")
    state = {key.replace("model.", "body."): value for key, value in cases.build().state_dict().items()}
    torch.save(state, root / "renamed/pytorch_model.bin")

    models.Denoiser(channels=3, gain=1.5).save_pretrained(root / "denoiser")
    models.Stepper(steps=3).save_pretrained(root / "denoiser")


def plain(value: Any) -> Any:
    if isinstance(value, torch.Tensor):
        return {"dtype": str(value.dtype), "data": value.tolist()}
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value


def main() -> None:
    save_folders(Path(cases.FOLDER))
    answers = {name: plain(case()) for name, case in vars(cases).copy().items() if name.startswith("case_")}
    (TESTS / "answers.json.gz").write_bytes(gzip.compress(json.dumps(answers, allow_nan=False).encode(), mtime=0))


if __name__ == "__main__":
    main()
