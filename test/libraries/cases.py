"""Each `case_` function gives the same values under the real libraries and, translated, under their stand-ins."""

import torch
from models import Denoiser, Stepper, ToyConfig, ToyForCausalLM, ToyForTranslation, ToyModel, ToyOutput
from transformers import PreTrainedConfig
from transformers.cache_utils import DynamicCache
from transformers.masking_utils import (
    create_bidirectional_mask,
    create_bidirectional_sliding_window_mask,
    create_causal_mask,
    create_chunked_causal_mask,
    create_sliding_window_causal_mask,
)

FOLDER = "test/libraries/saved"
TOKENS = torch.tensor([[3, 5, 7, 2], [0, 0, 9, 4]])


def build(kind=ToyForCausalLM, **settings):
    torch.manual_seed(1)
    return kind(ToyConfig(**settings)).eval()


def case_config():
    config = ToyConfig(hidden_size=6, num_labels=3, extra="kept", top_k=4, dtype="float16")
    copy = ToyConfig.from_dict(config.to_dict(), width=10)
    return [
        config.width,
        config.id2label[2],
        config.extra,
        hasattr(config, "top_k"),
        str(config.dtype),
        copy.hidden_size,
    ]


class TurningConfig(PreTrainedConfig):
    max_position_embeddings: int = 64
    rope_parameters: dict | None = None


def case_older_rope_settings():
    plain = TurningConfig(rope_theta=500.0, partial_rotary_factor=0.5)
    stretched = TurningConfig(rope_scaling={"type": "yarn", "factor": 2.0})
    return [sorted(config.rope_parameters.items()) for config in (plain, stretched)]


def case_output():
    output = ToyOutput(logits=torch.ones(1), attentions=(1, 2))
    output["hidden_states"] = (3,)
    return [list(output.keys()), output[0], output[1:], len(output), "loss" in output, output.loss, output.get("x", 7)]


def case_first_values_and_loss():
    model = build(tie_word_embeddings=True)
    is_tied = model.lm_head.weight is model.get_input_embeddings().weight
    return [is_tied, model.num_parameters(), model(TOKENS, labels=TOKENS, return_dict=False)[:2]]


def case_captured_outputs():
    output = build(ToyModel, attn_implementation="eager")(TOKENS, output_hidden_states=True, output_attentions=True)
    return [list(output.keys()), output.hidden_states, output.attentions]


def case_masks():
    x, padding, found = torch.zeros(2, 4, 1), TOKENS != 0, []
    for attention in ("sdpa", "eager"):
        config = ToyConfig(sliding_window=2, attention_chunk_size=2, attn_implementation=attention)
        for mask in (None, padding):
            for create in (create_causal_mask, create_sliding_window_causal_mask, create_chunked_causal_mask):
                found.append(create(config, x, mask, None))
            for create in (create_bidirectional_mask, create_bidirectional_sliding_window_mask):
                found.append(create(config, x, mask))
        found.append(create_causal_mask(config, x, None, None, position_ids=torch.tensor([[0, 1, 0, 1]])))
        found.append(create_causal_mask(config, x, None, None, or_mask_function=lambda b, h, q, k: k < 2))
    return found


def case_extended_masks():
    models = [build(ToyModel, is_decoder=is_decoder) for is_decoder in (False, True)]
    return [model.get_extended_attention_mask((TOKENS != 0).long(), (2, 3)) for model in models]


def case_recurrent_cache():
    cache = DynamicCache(config=ToyConfig(layer_types=["mamba", "full_attention"]))
    before = cache.has_previous_state()
    cache.update_conv_state(torch.arange(3.0).view(1, 1, 3), 0)
    cache.update(torch.ones(1, 1, 5, 2), torch.ones(1, 1, 5, 2), 1)
    cache.crop(-1)
    return [before, cache.update_conv_state(torch.ones(1, 1, 1), 0), cache.has_previous_state(), cache.get_seq_length()]


def case_greedy():
    choices = [
        {},
        {"use_cache": False, "max_length": 9},
        {"eos_token_id": [8, 11], "min_new_tokens": 2},
        {"repetition_penalty": 3.0},
        {"no_repeat_ngram_size": 2},
        {"bad_words_ids": [[1], [4, 4]], "suppress_tokens": [6], "begin_suppress_tokens": [2, 3]},
        {"forced_eos_token_id": 1, "max_new_tokens": 4},
    ]
    return [build().generate(TOKENS, **choice) for choice in choices]


def case_greedy_past_a_window():
    return [build(sliding_window=3, attn_implementation=one).generate(TOKENS) for one in ("sdpa", "eager")]


def case_sampling():
    choices = [{}, {"temperature": 2.0, "top_k": 3}, {"top_p": 0.7}, {"min_p": 0.3, "num_return_sequences": 2}]
    return [build().generate(TOKENS, do_sample=True, max_new_tokens=8, **choice) for choice in choices]


def case_going_on_from_a_cache():
    model = build()
    first = model.generate(TOKENS[:1], max_new_tokens=3, return_dict_in_generate=True, output_scores=True)
    longer = torch.cat([first.sequences, TOKENS[:1]], 1)
    return [first.scores, model.generate(longer, past_key_values=first.past_key_values, max_new_tokens=3)]


class Listener:
    def __init__(self):
        self.heard = []

    def put(self, tokens):
        self.heard.append(tokens)

    def end(self):
        self.heard.append("end")


def case_streamer():
    listener = Listener()
    build().generate(TOKENS, max_new_tokens=2, streamer=listener)
    return listener.heard


def case_encoder_and_decoder():
    model = build(ToyForTranslation, is_encoder_decoder=True, decoder_start_token_id=1)
    choices = [{}, {"decoder_input_ids": TOKENS[:, 2:]}, {"do_sample": True, "num_return_sequences": 2}]
    return [model.generate(TOKENS, max_new_tokens=5, **choice) for choice in choices]


def case_tied_shards():
    model = ToyForCausalLM.from_pretrained(f"{FOLDER}/tied-shards")
    is_tied = model.lm_head.weight is model.model.embed_tokens.weight
    return [is_tied, model.training, model(TOKENS).logits, model.generate(TOKENS)]


def case_base_model_from_a_whole_one():
    return ToyModel.from_pretrained(f"{FOLDER}/tied-shards", sliding_window=2)(TOKENS)[0]


def case_head_on_a_base_model():
    model, info = ToyForCausalLM.from_pretrained(f"{FOLDER}/half-base", output_loading_info=True)
    head = model.lm_head.weight
    return [str(model.dtype), sorted(info["missing_keys"]), bool(head.std() > 0.3), model.model.embed_tokens.weight]


def case_renamed_and_untied():
    renames = {"^body": "model"}
    model = ToyForCausalLM.from_pretrained(f"{FOLDER}/renamed", key_mapping=renames, dtype=torch.float64)
    return [model.lm_head.weight is model.model.embed_tokens.weight, model(TOKENS).logits]


def case_registered_config():
    model = Denoiser(channels=3, gain=2)
    again = Denoiser.from_config(model.config, widths=(5,))
    return [model.config.channels, model.config["widths"], model.gain, again.config.gain, again.to_q.out_features]


def case_pretrained_denoiser():
    model = Denoiser.from_pretrained(FOLDER, subfolder="denoiser")
    stepper = Stepper.from_pretrained(FOLDER, subfolder="denoiser", start=0.5)
    output = model(torch.ones(3))
    return [output.sample, output[0], stepper.levels]
