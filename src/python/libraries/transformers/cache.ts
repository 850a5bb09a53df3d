/** What a model remembers between the steps of decoding. */
import * as at from '../../../index.js';
import { type Tensor } from '../../../index.js';
import { type Arguments, type Dynamic, Dict, Signature, ValueError, asTuple, define, iter } from '../../core/index.js';
import { refuse } from '../common/weights.js';
import type { PreTrainedConfig } from './config.js';

const STATES = ['keys', 'values', 'conv_states', 'recurrent_states'] as const;

/** One layer's memory: attention's keys and values, the states of a recurrent layer, or both. */
export class CacheLayer {
  keys: Tensor | null = null;
  values: Tensor | null = null;
  conv_states: Tensor | null = null;
  recurrent_states: Tensor | null = null;
  /** How many positions have been seen. With a window, fewer are kept. */
  cumulative_length = 0;

  constructor(
    readonly attends = true,
    readonly recurs = false,
    readonly sliding_window = Infinity,
  ) {}

  get is_sliding(): boolean {
    return this.sliding_window !== Infinity;
  }

  get is_initialized(): boolean {
    return this.keys !== null;
  }

  get has_previous_state(): boolean {
    return this.conv_states !== null;
  }

  /** Adds positions, and gives all that the new ones can see. */
  update(keys: Tensor, values: Tensor): [Tensor, Tensor] {
    const extend = (old: Tensor | null, added: Tensor) => at.cat(old ? [old, added] : [added], -2);
    const all: [Tensor, Tensor] = [extend(this.keys, keys), extend(this.values, values)];
    const kept = this.sliding_window - 1;
    [this.keys, this.values] = all.map((one) => (one.size(-2) > kept ? one.narrow(-2, -kept, kept).clone() : one));
    this.cumulative_length += keys.size(-2);
    return asTuple(all);
  }

  /** Pushes new columns into the convolution's window, whose width the first call fixes. */
  update_conv_state(columns: Tensor): Tensor {
    const old = this.conv_states;
    if (old === null) return (this.conv_states = columns.clone());
    return old.copy_(at.cat([old, columns], -1).narrow(-1, columns.size(-1), old.size(-1)));
  }

  update_recurrent_state(state: Tensor): Tensor {
    return (this.recurrent_states =
      this.recurrent_states?.copy_(state) ?? state.to(this.conv_states ?? state, { copy: true }));
  }

  get_seq_length(): number {
    return this.cumulative_length;
  }

  /** How many keys the next `count` positions will see, and the position of the first. */
  get_mask_sizes(count: number): [number, number] {
    const kept = Math.min(this.cumulative_length, this.sliding_window - 1);
    return asTuple([kept + count, this.cumulative_length - kept]);
  }

  crop(length: number): void {
    const seen = this.cumulative_length;
    const end = length < 0 ? Math.max(seen + length, 0) : length;
    if (end >= seen) return;
    if (seen >= this.sliding_window) throw new ValueError('Cannot `crop` a cache that has outgrown its sliding window');
    [this.keys, this.values] = [this.keys, this.values].map((one) => one?.narrow(-2, 0, end) ?? null);
    this.cumulative_length = end;
  }

  /** The tensors that it holds. */
  tensors(): Tensor[] {
    return STATES.flatMap((name) => this[name] ?? []);
  }

  /** Replaces each tensor that it holds. */
  map(change: (tensor: Tensor) => Tensor | null): void {
    for (const name of STATES) this[name] &&= change(this[name]);
  }
}

/** The memory of all of a model's layers. */
export class Cache {
  layers: CacheLayer[] = [];
  readonly is_compileable = false;

  get is_sliding(): boolean[] {
    return this.layers.map((layer) => layer.is_sliding);
  }

  get is_initialized(): boolean {
    return this.layers.length > 0 && this.layers.every((layer) => layer.is_initialized);
  }

  /** The layer that keeps the count for `index`. The first one may keep none, and then the first that does answers. */
  private counting(index: number): CacheLayer {
    return (index === 0 ? this.layers.find((layer) => layer.attends) : this.layers[index]) ?? new CacheLayer();
  }

  update(key_states: Tensor, value_states: Tensor, layer_idx: number): [Tensor, Tensor] {
    while (this.layers.length <= layer_idx) this.layers.push(new CacheLayer());
    return this.layers[layer_idx].update(key_states, value_states);
  }

  update_conv_state(conv_states: Tensor, layer_idx: number): Tensor {
    return this.layers[layer_idx].update_conv_state(conv_states);
  }

  update_recurrent_state(recurrent_states: Tensor, layer_idx: number): Tensor {
    return this.layers[layer_idx].update_recurrent_state(recurrent_states);
  }

  has_previous_state(layer_idx: number | null = null): boolean {
    const layer = layer_idx === null ? this.layers.findLast((one) => one.recurs) : this.layers[layer_idx];
    return layer?.has_previous_state ?? false;
  }

  get_seq_length(layer_idx = 0): number {
    return this.counting(layer_idx).get_seq_length();
  }

  get_mask_sizes(query_length: number, layer_idx: number): [number, number] {
    return this.counting(layer_idx).get_mask_sizes(query_length);
  }

  /** Every layer, those of an inner cache too. */
  allLayers(): CacheLayer[] {
    return this.layers;
  }

  /** Forgets all but the first `max_length` positions, or the last few if it is negative. */
  crop(max_length: number): void {
    for (const layer of this.layers) layer.crop(max_length);
  }

  batch_select_indices(indices: Tensor): void {
    for (const layer of this.allLayers()) layer.map((tensor) => tensor.index([indices]));
  }

  batch_repeat_interleave(repeats: number): void {
    for (const layer of this.allLayers()) layer.map((tensor) => tensor.repeat_interleave(repeats, 0));
  }

  reorder_cache(beam_idx: Tensor): void {
    this.batch_select_indices(beam_idx);
  }

  __len__(): number {
    return this.layers.length;
  }

  static {
    define(this, {
      update: 'key_states, value_states, layer_idx, *args, **kwargs',
      update_conv_state: 'conv_states, layer_idx, **kwargs',
      update_recurrent_state: 'recurrent_states, layer_idx, **kwargs',
      has_previous_state: 'layer_idx=',
      get_seq_length: 'layer_idx=',
      get_mask_sizes: 'query_length, layer_idx',
    });
  }
}

function layersFor(config: PreTrainedConfig): CacheLayer[] {
  const window = config.sliding_window || config.attention_chunk_size || undefined;
  const types: string[] = config.layer_types ?? Array(config.num_hidden_layers).fill(window ? 'sliding_attention' : '');
  return types.slice(0, types.length - (config.num_kv_shared_layers ?? 0)).map((type) => {
    if (['mamba', 'conv', 'linear_attention', 'moe'].includes(type)) return new CacheLayer(false, true);
    return new CacheLayer(true, type === 'hybrid', /^(sliding|chunked)_attention$/.test(type) ? window : undefined);
  });
}

const CACHE_PARAMETERS = new Signature('DynamicCache', 'ddp_cache_data=, config=, offloading=');

/** A cache that grows. A config tells it which layers have a window or a recurrent state. */
export class DynamicCache extends Cache {
  constructor(...args: Arguments) {
    super();
    const [pairs, config, offloading] = CACHE_PARAMETERS.bind(args);
    refuse('DynamicCache', { offloading });
    if (config) this.layers = layersFor(config.get_text_config(true));
    for (const [index, [keys, values]] of [...iter<Dynamic>(pairs ?? [])].entries()) this.update(keys, values, index);
  }

  __iter__(): (Tensor | null)[][] {
    return this.layers.map(({ keys, values }) => asTuple([keys, values, null]));
  }

  static {
    define(this);
  }
}

/** A decoder's two caches: for its own tokens, and for the encoder's output. */
export class EncoderDecoderCache extends Cache {
  /** For each layer, whether the encoder's keys and values are there yet. */
  is_updated: Dict<number, boolean>;

  constructor(
    readonly self_attention_cache: Cache,
    readonly cross_attention_cache: Cache,
  ) {
    super();
    if (!(self_attention_cache instanceof Cache && cross_attention_cache instanceof Cache)) {
      throw new ValueError('EncoderDecoderCache takes two caches');
    }
    this.layers = self_attention_cache.layers;
    this.is_updated = new Dict(cross_attention_cache.layers.map((layer, index) => [index, layer.get_seq_length() > 0]));
  }

  override allLayers(): CacheLayer[] {
    return [...this.layers, ...this.cross_attention_cache.layers];
  }
}
