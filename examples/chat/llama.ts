/** A Llama-shaped language model, with the parameter names of Hugging Face's checkpoints. It uses nothing from Node. */
import * as torch from 'tfjs-aten';
import { type DType, type Tensor, nn } from 'tfjs-aten';

const F = nn.functional;

interface Rope {
  rope_type?: string;
  type?: string;
  rope_theta?: number;
  factor: number;
  low_freq_factor: number;
  high_freq_factor: number;
  original_max_position_embeddings: number;
}

/** What a model's `config.json` says. */
export interface Config {
  model_type: string;
  hidden_act?: string;
  vocab_size: number;
  hidden_size: number;
  intermediate_size: number;
  num_hidden_layers: number;
  num_attention_heads: number;
  num_key_value_heads?: number;
  head_dim?: number | null;
  attention_bias?: boolean;
  mlp_bias?: boolean;
  rms_norm_eps: number;
  max_position_embeddings: number;
  sliding_window?: number | null;
  use_sliding_window?: boolean;
  rope_theta?: number;
  rope_scaling?: Rope | null;
  rope_parameters?: Rope | null;
  tie_word_embeddings?: boolean;
  eos_token_id?: number | number[] | null;
}

const FAMILIES = ['llama', 'mistral', 'qwen2'];
/** The layers start without memory, and a checkpoint's tensors take their parameters' places. */
const device = 'meta';

const linear = (from: number, to: number, bias = false): nn.Linear => new nn.Linear(from, to, { bias, device });
const headSizeOf = (config: Config): number => config.head_dim ?? config.hidden_size / config.num_attention_heads;

/** How fast each pair of a head's features turns with the position. */
function rotarySpeeds(config: Config): Tensor {
  const rope = config.rope_parameters ?? config.rope_scaling;
  const exponents = torch.arange(0, headSizeOf(config), 2).div(headSizeOf(config));
  const speeds = torch.pow(rope?.rope_theta ?? config.rope_theta ?? 10_000, exponents).reciprocal();
  const kind = rope?.rope_type ?? rope?.type ?? 'default';
  if (!rope || kind === 'default') return speeds;
  if (kind === 'linear') return speeds.div(rope.factor);
  if (kind !== 'llama3') throw new Error(`This example cannot scale positions by the rule '${kind}'.`);
  // Pairs that turn only a few times within the original context are slowed, and fast ones are left alone.
  const turns = speeds.mul(rope.original_max_position_embeddings / (2 * Math.PI));
  const kept = turns.sub(rope.low_freq_factor).div(rope.high_freq_factor - rope.low_freq_factor);
  return speeds.div(rope.factor).lerp(speeds, kept.clamp(0, 1));
}

/** The keys or the values of one layer's past tokens, in a tensor that doubles whenever it is full. */
class History {
  private room: Tensor | null = null;

  /** Writes `fresh` from position `start` on, and returns everything up to its end. */
  extend(fresh: Tensor, start: number): Tensor {
    const [batch, heads, length, features] = fresh.size();
    if (this.room === null || this.room.size(2) < start + length) {
      const larger = fresh.new_zeros([batch, heads, 2 * (start + length), features]);
      if (this.room !== null) larger.narrow(2, 0, start).copy_(this.room.narrow(2, 0, start));
      this.room = larger;
    }
    this.room.narrow(2, start, length).copy_(fresh);
    return this.room.narrow(2, 0, start + length);
  }
}

/** Where the tokens of one call stand. */
interface Place {
  start: number;
  cos: Tensor;
  sin: Tensor;
  /** The keys that each token may see. A single token sees all of them. */
  mask: Tensor | null;
}

class Attention extends nn.Module {
  q_proj: nn.Linear;
  k_proj: nn.Linear;
  v_proj: nn.Linear;
  o_proj: nn.Linear;
  head_size: number;
  past_keys = new History();
  past_values = new History();

  constructor(config: Config) {
    super();
    const { hidden_size: width, num_attention_heads: heads, num_key_value_heads: groups = heads } = config;
    const bias = config.attention_bias || config.model_type === 'qwen2';
    this.head_size = headSizeOf(config);
    this.q_proj = linear(width, heads * this.head_size, bias);
    this.k_proj = linear(width, groups * this.head_size, bias);
    this.v_proj = linear(width, groups * this.head_size, bias);
    this.o_proj = linear(heads * this.head_size, width, config.attention_bias);
  }

  override forward(x: Tensor, { start, cos, sin, mask }: Place): Tensor {
    const byHead = (all: Tensor): Tensor => all.unflatten(2, [-1, this.head_size]).transpose(1, 2);
    const turned = (heads: Tensor): Tensor => {
      const [first, second] = heads.chunk(2, -1);
      return heads.mul(cos).add(torch.cat([second.neg(), first], -1).mul(sin));
    };
    const query = turned(byHead(this.q_proj(x)));
    const keys = this.past_keys.extend(turned(byHead(this.k_proj(x))), start);
    const values = this.past_values.extend(byHead(this.v_proj(x)), start);
    const mixed = F.scaled_dot_product_attention(query, keys, values, mask, { enable_gqa: true });
    return this.o_proj(mixed.transpose(1, 2).flatten(2));
  }
}

class FeedForward extends nn.Module {
  gate_proj: nn.Linear;
  up_proj: nn.Linear;
  down_proj: nn.Linear;

  constructor({ hidden_size, intermediate_size, mlp_bias }: Config) {
    super();
    this.gate_proj = linear(hidden_size, intermediate_size, mlp_bias);
    this.up_proj = linear(hidden_size, intermediate_size, mlp_bias);
    this.down_proj = linear(intermediate_size, hidden_size, mlp_bias);
  }

  override forward(x: Tensor): Tensor {
    return this.down_proj(F.silu(this.gate_proj(x)).mul(this.up_proj(x)));
  }
}

const norm = (config: Config): nn.RMSNorm => new nn.RMSNorm([config.hidden_size], { eps: config.rms_norm_eps, device });

class Block extends nn.Module {
  input_layernorm: nn.RMSNorm;
  self_attn: Attention;
  post_attention_layernorm: nn.RMSNorm;
  mlp: FeedForward;

  constructor(config: Config) {
    super();
    this.input_layernorm = norm(config);
    this.self_attn = new Attention(config);
    this.post_attention_layernorm = norm(config);
    this.mlp = new FeedForward(config);
  }

  override forward(x: Tensor, place: Place): Tensor {
    x = x.add(this.self_attn(this.input_layernorm(x), place));
    return x.add(this.mlp(this.post_attention_layernorm(x)));
  }
}

class Decoder extends nn.Module {
  embed_tokens: nn.Embedding;
  layers: nn.ModuleList<Block>;
  norm: nn.RMSNorm;
  speeds: Tensor;

  constructor(config: Config) {
    super();
    this.embed_tokens = new nn.Embedding(config.vocab_size, config.hidden_size, { device });
    this.layers = new nn.ModuleList(Array.from({ length: config.num_hidden_layers }, () => new Block(config)));
    this.norm = norm(config);
    this.speeds = rotarySpeeds(config).repeat(2);
  }

  private placeOf(start: number, length: number, dtype: DType): Place {
    const positions = torch.arange(start, start + length);
    const angles = torch.outer(positions.float(), this.speeds);
    const mask = length > 1 ? positions.unsqueeze(1).ge(torch.arange(start + length)) : null;
    return { start, cos: angles.cos().to(dtype), sin: angles.sin().to(dtype), mask };
  }

  override forward(ids: Tensor, start: number): Tensor {
    let x = this.embed_tokens(ids);
    const place = this.placeOf(start, ids.size(1), x.dtype);
    for (const layer of this.layers) x = layer(x, place);
    return this.norm(x);
  }
}

export class Llama extends nn.Module {
  model: Decoder;
  lm_head: nn.Linear;
  /** The most tokens that it can attend to. */
  context: number;
  /** The tokens whose keys and values the layers hold. */
  private seen: number[] = [];

  constructor(config: Config) {
    super();
    const { model_type, hidden_act = 'silu', use_sliding_window = true } = config;
    if (!FAMILIES.includes(model_type) || hidden_act !== 'silu')
      throw new Error(
        `This example runs ${FAMILIES.join(', ')} models with silu, not ${model_type} with ${hidden_act}.`,
      );
    this.model = new Decoder(config);
    this.lm_head = linear(config.hidden_size, config.vocab_size);
    this.context = Math.min(config.max_position_embeddings, (use_sliding_window && config.sliding_window) || Infinity);
  }

  /** The logits of the token after each of the last `count` of `ids`. What the last call shared is not computed again. */
  override forward(ids: readonly number[], count = 1): Tensor {
    let start = 0;
    while (start < ids.length - count && ids[start] === this.seen[start]) start++;
    this.seen = [...ids];
    return torch.no_grad(() => {
      const states = this.model(torch.tensor([ids.slice(start)]), start);
      return this.lm_head(states.select(0, 0).narrow(0, -count, count)).float();
    });
  }

  /** The tokens that follow `prompt`, until the context is full. A `temperature` of 0 takes the likeliest each time. */
  *generate(prompt: readonly number[], temperature: number): Generator<number> {
    for (const ids = [...prompt]; ids.length < this.context; ) {
      const logits = this.forward(ids);
      const choice = temperature === 0 ? logits.argmax() : torch.multinomial(logits.div(temperature).softmax(-1), 1);
      ids.push(Number(choice.item()));
      yield ids[ids.length - 1];
    }
  }
}
