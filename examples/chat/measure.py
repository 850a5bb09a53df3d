"""Prints what measure.ts prints, for transformers on PyTorch. With --prompt it answers as main.ts does instead."""

import argparse
import resource
import statistics
import time
from pathlib import Path

import torch
from transformers import AutoTokenizer, LlamaForCausalLM, PreTrainedModel, PreTrainedTokenizerBase

PROMPT_TOKENS, NEW_TOKENS = 64, 64


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6


def answer(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, prompt: str, limit: int) -> str:
    messages = [{"role": "user", "content": prompt}]
    inputs = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt", return_dict=True)
    ids = model.generate(**inputs, do_sample=False, max_new_tokens=limit)
    return tokenizer.decode(ids[0, inputs["input_ids"].size(1) :], skip_special_tokens=True)


def tokens_a_second(model: PreTrainedModel, ids: torch.Tensor) -> float:
    cache, times = model(ids[:, :PROMPT_TOKENS], logits_to_keep=1).past_key_values, []
    for position in range(PROMPT_TOKENS, PROMPT_TOKENS + NEW_TOKENS):
        wall, cpu = time.perf_counter(), time.process_time()
        model(ids[:, position : position + 1], past_key_values=cache)
        times.append(min(time.perf_counter() - wall, time.process_time() - cpu))
    return 1 / statistics.median(times)


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--dtype", default="float32", choices=["float32", "bfloat16", "float16"])
    parser.add_argument("--prompt")
    parser.add_argument("--max-tokens", type=int, default=256)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    tokenizer = AutoTokenizer.from_pretrained(options.model)
    before = peak_megabytes()
    model = LlamaForCausalLM.from_pretrained(options.model, dtype=getattr(torch, options.dtype))
    if options.prompt is not None:
        print(answer(model, tokenizer, options.prompt, options.max_tokens))
        return
    ids = tokenizer(Path(__file__).with_name("passage.txt").read_text(), return_tensors="pt").input_ids
    speed, megabytes = tokens_a_second(model, ids), peak_megabytes() - before
    perplexity = model(ids, labels=ids).loss.exp()
    print(f"{options.dtype}: {speed:.1f} tokens a second, {megabytes:.0f} MB, perplexity {perplexity:.3f}")


if __name__ == "__main__":
    main()
