"""Records what transformers computes with small seeded models, for test/chat.test.ts. Needs transformers."""

import json
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM

TARGET = Path(__file__).resolve().parents[2] / "test" / "chat.json"
PROMPT, NEW_TOKENS = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5], 24
COMMON = {
    "vocab_size": 20,
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "rms_norm_eps": 1e-5,
    "max_position_embeddings": 64,
    "rope_theta": 500.0,
    "eos_token_id": None,
}
LLAMA3_ROPE = {
    "rope_type": "llama3",
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 32,
}
CONFIGS = {
    "llama with a tied head": {"model_type": "llama", "tie_word_embeddings": True},
    "llama with biases": {"model_type": "llama", "attention_bias": True, "mlp_bias": True, "head_dim": 8},
    "llama 3": {"model_type": "llama", "rope_scaling": LLAMA3_ROPE},
    "mistral": {"model_type": "mistral", "sliding_window": None},
    "qwen2": {"model_type": "qwen2", "rope_scaling": {"rope_type": "linear", "factor": 2.0}},
}


@torch.no_grad()
def record(config: dict[str, Any]) -> dict[str, Any]:
    text = json.dumps(config)  # transformers changes the dicts that it is given
    model = AutoModelForCausalLM.from_config(AutoConfig.for_model(**json.loads(text))).eval()
    torch.manual_seed(0)
    for parameter in model.parameters():
        parameter.copy_(torch.rand(parameter.shape) - 0.5)
    ids = model.generate(torch.tensor([PROMPT]), do_sample=False, max_new_tokens=NEW_TOKENS)
    return {
        "config": config,
        "shapes": {name: list(parameter.shape) for name, parameter in model.named_parameters()},
        "prompt": PROMPT,
        "logits": [round(logit, 6) for logit in model(ids).logits[0, -1].tolist()],
        "tokens": ids[0, len(PROMPT) :].tolist(),
    }


if __name__ == "__main__":
    TARGET.write_text(json.dumps({name: record(COMMON | config) for name, config in CONFIGS.items()}) + "\n")
