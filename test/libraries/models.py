"""Small models in the style of transformers and diffusers."""

from dataclasses import dataclass

import torch
from diffusers.configuration_utils import ConfigMixin, register_to_config
from diffusers.models.modeling_utils import ModelMixin
from diffusers.schedulers.scheduling_utils import SchedulerMixin
from diffusers.utils import BaseOutput
from torch import nn
from transformers import GenerationMixin, PreTrainedConfig, PreTrainedModel
from transformers.cache_utils import DynamicCache, EncoderDecoderCache
from transformers.masking_utils import create_bidirectional_mask, create_causal_mask, create_sliding_window_causal_mask
from transformers.modeling_utils import ALL_ATTENTION_FUNCTIONS
from transformers.utils import ModelOutput, can_return_tuple
from transformers.utils.generic import merge_with_config_defaults
from transformers.utils.output_capturing import OutputRecorder, capture_outputs


class ToyConfig(PreTrainedConfig):
    model_type = "toy"
    attribute_map = {"hidden_size": "width"}

    vocab_size: int = 12
    width: int = 8
    num_hidden_layers: int = 2
    initializer_range: float = 0.7
    sliding_window: int | None = None
    use_cache: bool = True
    tie_word_embeddings: bool = False
    pad_token_id: int | None = 0
    eos_token_id: int | None = None

    def validate_width(self):
        if self.width % 2:
            raise ValueError("the width must be even")


@dataclass
class ToyOutput(ModelOutput):
    loss: torch.Tensor | None = None
    logits: torch.Tensor | None = None
    last_hidden_state: torch.Tensor | None = None
    hidden_states: tuple | None = None
    past_key_values: DynamicCache | None = None
    attentions: tuple | None = None


def eager_attention(module, query, key, value, mask, scaling, **kwargs):
    scores = query @ key.transpose(2, 3) * scaling
    weights = (scores if mask is None else scores + mask).softmax(-1)
    return (weights @ value).transpose(1, 2), weights


class Attention(nn.Module):
    def __init__(self, config, layer_idx, is_causal):
        super().__init__()
        self.config, self.layer_idx, self.is_causal = config, layer_idx, is_causal
        self.query = nn.Linear(config.hidden_size, config.hidden_size)
        self.pair = nn.Linear(config.hidden_size, 2 * config.hidden_size)

    def forward(self, x, source, mask, cache):
        query, key, value = [
            one.unflatten(-1, (2, -1)).transpose(1, 2) for one in (self.query(x), *self.pair(source).chunk(2, -1))
        ]
        if cache is not None:
            key, value = cache.update(key, value, self.layer_idx)
        attend = ALL_ATTENTION_FUNCTIONS.get_interface(self.config._attn_implementation, eager_attention)
        mixed, weights = attend(self, query, key, value, mask, scaling=0.2)
        return mixed.flatten(2), weights


class Block(nn.Module):
    def __init__(self, config, layer_idx, is_causal):
        super().__init__()
        self.attention = Attention(config, layer_idx, is_causal)
        self.norm = nn.LayerNorm(config.width)

    def forward(self, x, mask, cache):
        return self.norm(x + self.attention(x, x, mask, cache)[0])


class ToyPreTrainedModel(PreTrainedModel):
    config: ToyConfig
    base_model_prefix = "model"
    _supports_sdpa = True
    _can_record_outputs = {"hidden_states": Block, "attentions": OutputRecorder(Attention, index=1)}


class ToyModel(ToyPreTrainedModel):
    def __init__(self, config, is_causal=True):
        super().__init__(config)
        self.is_causal = is_causal
        self.embed_tokens = nn.Embedding(config.vocab_size, config.width, config.pad_token_id)
        self.blocks = nn.ModuleList([Block(config, i, is_causal) for i in range(config.num_hidden_layers)])
        self.post_init()

    @merge_with_config_defaults
    @capture_outputs
    def forward(
        self, input_ids, attention_mask=None, position_ids=None, past_key_values=None, use_cache=None, **kwargs
    ):
        cache = past_key_values
        if use_cache and cache is None and self.is_causal:
            cache = DynamicCache(config=self.config)
        if position_ids is None:
            position_ids = torch.arange(input_ids.size(1))[None] + (0 if cache is None else cache.get_seq_length())
        x = self.embed_tokens(input_ids) + (position_ids[..., None] * torch.arange(self.config.width)).sin()
        if self.is_causal:
            create_mask = create_sliding_window_causal_mask if self.config.sliding_window else create_causal_mask
            mask = create_mask(self.config, x, attention_mask, cache, position_ids=position_ids)
        else:
            mask = create_bidirectional_mask(self.config, x, attention_mask)
        for block in self.blocks:
            x = block(x, mask, cache)
        return ToyOutput(last_hidden_state=x * 2, past_key_values=cache)


class ToyForCausalLM(ToyPreTrainedModel, GenerationMixin):
    _tied_weights_keys = {"lm_head.weight": "model.embed_tokens.weight"}

    def __init__(self, config):
        super().__init__(config)
        self.model = ToyModel(config)
        self.lm_head = nn.Linear(config.width, config.vocab_size, bias=False)
        self.post_init()

    @can_return_tuple
    def forward(self, input_ids, attention_mask=None, position_ids=None, past_key_values=None, labels=None, **kwargs):
        inner = self.model(input_ids, attention_mask, position_ids, past_key_values, **kwargs)
        logits = self.lm_head(inner.last_hidden_state) / 4
        loss = None if labels is None else self.loss_function(logits, labels, vocab_size=self.config.vocab_size)
        return ToyOutput(loss=loss, logits=logits, past_key_values=inner.past_key_values)


class ToyForTranslation(ToyPreTrainedModel, GenerationMixin):
    def __init__(self, config):
        super().__init__(config)
        self.encoder = ToyModel(config, is_causal=False)
        self.decoder = ToyModel(config)
        self.cross = Attention(config, 0, False)
        self.lm_head = nn.Linear(config.width, config.vocab_size)
        self.post_init()

    def forward(
        self, attention_mask=None, decoder_input_ids=None, encoder_outputs=None, past_key_values=None, **kwargs
    ):
        cache = past_key_values or EncoderDecoderCache(DynamicCache(), DynamicCache())
        source = encoder_outputs[0]
        x = self.decoder(decoder_input_ids, past_key_values=cache.self_attention_cache).last_hidden_state
        mask = create_bidirectional_mask(self.config, x, attention_mask, encoder_hidden_states=source)
        return ToyOutput(logits=self.lm_head(x + self.cross(x, source, mask, None)[0]), past_key_values=cache)


@dataclass
class DenoiserOutput(BaseOutput):
    sample: torch.Tensor


class Denoiser(ModelMixin, ConfigMixin):
    @register_to_config
    def __init__(self, channels, widths=(4, 6), gain=0.5):
        super().__init__()
        self.to_q = nn.Linear(channels, self.config.widths[-1])
        self.register_buffer("ramp", torch.arange(widths[-1]), persistent=False)

    def forward(self, x):
        return DenoiserOutput(sample=self.to_q(x) * self.config.gain + self.ramp)


class Stepper(SchedulerMixin, ConfigMixin):
    @register_to_config
    def __init__(self, steps=10, start=0.1):
        self.levels = torch.linspace(start, 1, steps)
