"""Runs published models with their real weights, and saves the answers for scripts/check-pretrained.ts.

Usage: python pretrained.py FOLDER [PATTERN]. It needs transformers, timm and tokenizers, and downloads about 1.7 GB.
"""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import timm
import torch
import transformers

Inputs = dict[str, torch.Tensor]
NEW_TOKENS = 24


def text(*lines: str, answer: str | None = None) -> Callable[[str], Inputs]:
    def inputs(name: str) -> Inputs:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        tokens = dict(tokenizer(list(lines), padding=len(lines) > 1, return_tensors="pt"))
        if answer:
            tokens["decoder_input_ids"] = tokenizer([answer], return_tensors="pt").input_ids
        return tokens

    return inputs


def image(_name: str) -> Inputs:
    return {"pixel_values": torch.nn.functional.interpolate(torch.randn(1, 3, 14, 14), size=224, mode="bilinear")}


def sound(_name: str) -> Inputs:
    return {"input_features": torch.randn(1, 80, 3000) / 2, "decoder_input_ids": torch.tensor([[50258, 50259, 50359]])}


CHAT = "<|im_start|>user\nWhat is the capital of France?<|im_end|>\n<|im_start|>assistant\n"

# The name on the Hub, the class, the inputs, and whether to compare greedy text too.
MODELS: list[tuple[str, str, Callable[[str], Inputs], bool]] = [
    ("openai-community/gpt2", "GPT2LMHeadModel", text("The tallest mountain in the world is"), True),
    ("HuggingFaceTB/SmolLM2-135M-Instruct", "LlamaForCausalLM", text(CHAT), True),
    (
        "google-t5/t5-small",
        "T5ForConditionalGeneration",
        text("translate English to German: The house is small.", answer="Das"),
        True,
    ),
    (
        "sentence-transformers/all-MiniLM-L6-v2",
        "BertModel",
        text("A cat sleeps.", "Two dogs run across a field."),
        False,
    ),
    ("google/vit-base-patch16-224", "ViTForImageClassification", image, False),
    ("facebook/dinov2-small", "Dinov2Model", image, False),
    ("openai/whisper-tiny", "WhisperForConditionalGeneration", sound, False),
    ("timm/resnet18.a1_in1k", "resnet18", image, False),
]


def run_timm(name: str, builder: str, inputs: Inputs) -> dict[str, Any]:
    build = getattr(timm.models, builder)
    model = build(pretrained=True, pretrained_cfg=name.partition(".")[2]).eval()
    return {"module": build.__module__, "outputs": {"logits": model(inputs["pixel_values"])}}


def run_transformers(name: str, class_name: str, inputs: Inputs, writes: bool) -> dict[str, Any]:
    kind = getattr(transformers, class_name)
    model = kind.from_pretrained(name, dtype=torch.float32)
    outputs = {key: value for key, value in model(**inputs).items() if torch.is_tensor(value)}
    found = {"module": kind.__module__, "outputs": outputs}
    if writes:
        tokens = model.generate(inputs["input_ids"], do_sample=False, max_new_tokens=NEW_TOKENS)
        decoded = transformers.AutoTokenizer.from_pretrained(name).decode(tokens[0])
        found["greedy"] = {"max_new_tokens": NEW_TOKENS, "tokens": tokens, "text": decoded}
    return found


@torch.no_grad()
def main(folder: str, pattern: str = "") -> None:
    cases = []
    for name, class_name, make_inputs, writes in MODELS:
        if re.search(pattern, name):
            torch.manual_seed(0)
            inputs = make_inputs(name)
            is_timm = name.startswith("timm/")
            found = (
                run_timm(name, class_name, inputs) if is_timm else run_transformers(name, class_name, inputs, writes)
            )
            cases.append({"name": name, "export": class_name, "inputs": inputs, **found})
    sources = sorted({str(Path(package.__file__).parents[1]) for package in (timm, transformers)})
    torch.save({"sources": sources, "cases": cases}, Path(folder, "answers.pt"))


if __name__ == "__main__":
    main(*sys.argv[1:])
