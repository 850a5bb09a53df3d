/** Attention masks, `[batch, 1, queries, keys]`, in the form that the config's attention function takes. */
import * as at from '../../../index.js';
import { type Tensor, nn } from '../../../index.js';
import { type Dynamic, type Keywords, Dict, ValueError, def, isNone } from '../../core/index.js';
import { getitem } from '../../operators/index.js';
import type { Cache } from './cache.js';
import type { PreTrainedConfig } from './config.js';

/** Says which queries see which keys. Its arguments are positions, shaped to broadcast. */
type Rule = (batch: Tensor, head: Tensor, query: Tensor, key: Tensor) => Tensor;

interface Request {
  readonly config: PreTrainedConfig;
  readonly inputs_embeds: Tensor;
  readonly attention_mask: Tensor | null;
  readonly past_key_values?: Cache | null;
  readonly encoder_hidden_states?: Tensor | null;
  readonly position_ids?: Tensor | null;
  readonly or_mask_function?: Rule | null;
  readonly and_mask_function?: Rule | null;
  readonly block_sequence_ids?: Tensor | null;
}

/** How far a query sees: the config's setting that holds the span, and the rule for it. */
interface Reach {
  readonly setting: string;
  rule(span: number, isCausal: boolean, padding: Tensor | null): Rule;
}

const WINDOW: Reach = {
  setting: 'sliding_window',
  rule: (span, isCausal) => (_b, _h, query, key) =>
    isCausal ? query.sub(key).lt(span) : query.sub(key).abs().le(span),
};

const CHUNKS: Reach = {
  setting: 'attention_chunk_size',
  rule: (span, _, padding) => (batch, _h, query, key) => {
    const start = padding?.cumsum(-1).eq(0).sum(-1).index([batch]) ?? 0;
    return query.sub(start).floor_divide(span).eq(key.sub(start).floor_divide(span));
  },
};

const both =
  (a: Rule, b: Rule): Rule =>
  (...places) =>
    a(...places).logical_and(b(...places));
const either =
  (a: Rule, b: Rule): Rule =>
  (...places) =>
    a(...places).logical_or(b(...places));

/** Positions with the same number see each other. A negative number is no group. */
const inOneGroup =
  (groups: Tensor): Rule =>
  (batch, _h, query, key) => {
    const own = groups.index([batch, query]);
    return own.eq(groups.index([batch, key])).logical_and(own.ge(0));
  };

const padTo = (rows: Tensor, length: number, value: number): Tensor =>
  nn.functional.pad(rows, [0, Math.max(length - rows.size(-1), 0)], { value });

/** Where positions start again within a row, several sequences were packed into it. This numbers them. */
function packedSequences(positions: Tensor, batchSize: number): Tensor | null {
  const numbers = positions
    .diff({ prepend: positions.index`:, :1`.sub(1) })
    .ne(1)
    .cumsum(-1);
  return numbers.any().item() ? numbers.expand(batchSize, -1) : null;
}

function createMask(request: Request, isCausal: boolean, reach?: Reach): Tensor | null {
  const {
    config,
    inputs_embeds,
    attention_mask,
    past_key_values: cache,
    encoder_hidden_states,
    position_ids,
  } = request;
  const attention = config._attn_implementation;
  if (attention_mask?.ndim === 4) return attention_mask;
  if (attention !== 'sdpa' && attention !== 'eager') return null;
  if (attention_mask && attention_mask.ndim !== 2) throw new ValueError('`attention_mask` must have 2 or 4 dimensions');

  const source = encoder_hidden_states ?? inputs_embeds;
  const [batchSize, queries] = [source.size(0), inputs_embeds.size(1)];
  const layer = isCausal ? Math.max(cache?.is_sliding?.indexOf(reach !== undefined) ?? 0, 0) : 0;
  const [keys, firstKey] = cache?.get_mask_sizes(queries, layer) ?? [attention_mask?.size(-1) ?? source.size(1), 0];
  const padding = attention_mask ? padTo(attention_mask.bool(), firstKey + keys, 0) : null;
  const span = reach ? config[reach.setting] : Infinity;
  if (isNone(span))
    throw new ValueError(`Could not find a \`${reach?.setting}\` argument in the config, or it is not set`);

  let usual: Rule = (_b, _h, query, key) => (isCausal ? key.le(query) : query.ge(0));
  if (reach) usual = both(usual, reach.rule(span, isCausal, padding));
  let rule = usual;
  const packed = isCausal && position_ids && !padding && !cache && packedSequences(position_ids, batchSize);
  if (request.or_mask_function) rule = either(rule, request.or_mask_function);
  if (request.and_mask_function) rule = both(rule, request.and_mask_function);
  if (packed) rule = both(rule, inOneGroup(packed));
  if (request.block_sequence_ids)
    rule = either(rule, inOneGroup(padTo(request.block_sequence_ids, firstKey + keys, -1)));

  // Attention needs no mask where all see all, and `sdpa` has a flag for the plain triangle.
  const isImplied = !isCausal || (attention === 'sdpa' && (queries === 1 || queries === keys));
  if (rule === usual && isImplied && keys < span && (padding?.narrow(1, firstKey, keys).all().item() ?? true))
    return null;

  const along = (dim: number, count: number, first = 0) =>
    at.arange(first, first + count).view([0, 1, 2, 3].map((one) => (one === dim ? count : 1)));
  if (padding) rule = both(rule, (batch, _h, _q, key) => padding.index([batch, key]));
  const places = [
    along(0, batchSize),
    along(1, 1),
    along(2, queries, cache?.get_seq_length()),
    along(3, keys, firstKey),
  ] as const;
  const isSeen = rule(...places).expand(batchSize, -1, queries, keys);
  const { dtype } = source;
  return attention === 'sdpa' ? isSeen : at.where(isSeen, at.zeros([], { dtype }), at.finfo(dtype).min);
}

const CAUSAL =
  'config, inputs_embeds, attention_mask, past_key_values, position_ids=, or_mask_function=, and_mask_function=, block_sequence_ids=';
const TWO_WAY =
  'config, inputs_embeds, attention_mask, encoder_hidden_states=, past_key_values=, or_mask_function=, and_mask_function=, **kwargs';

function maskMaker(name: string, parameters: string, reach?: Reach): (...args: Dynamic[]) => Tensor | null {
  const names = parameters.match(/\w+/g) ?? [];
  return def(`${name}(${parameters})`, (...values: unknown[]) => {
    const request = Object.fromEntries(names.map((key, i) => [key, values[i]])) as Keywords as Request;
    // A config can turn a decoder into an encoder.
    return createMask(
      request,
      parameters === CAUSAL && (reach === CHUNKS || request.config.is_causal !== false),
      reach,
    );
  });
}

export const create_causal_mask = maskMaker('create_causal_mask', CAUSAL);
export const create_sliding_window_causal_mask = maskMaker('create_sliding_window_causal_mask', CAUSAL, WINDOW);
export const create_chunked_causal_mask = maskMaker('create_chunked_causal_mask', CAUSAL, CHUNKS);
export const create_bidirectional_mask = maskMaker('create_bidirectional_mask', TWO_WAY);
export const create_bidirectional_sliding_window_mask = maskMaker(
  'create_bidirectional_sliding_window_mask',
  TWO_WAY,
  WINDOW,
);

const MAKERS: Record<string, typeof create_causal_mask> = {
  full_attention: create_causal_mask,
  sliding_attention: create_sliding_window_causal_mask,
  chunked_attention: create_chunked_causal_mask,
};

/** The mask that a config calls for. Where it lists its layers' types, a dict with a mask for each. */
export const create_masks_for_generate = def(
  `create_masks_for_generate(${CAUSAL}, **kwargs)`,
  (whole: PreTrainedConfig, ...others: unknown[]): Dynamic => {
    const config = whole.get_text_config();
    const maskFor = (type: string) => getitem(MAKERS, type)(config, ...others.slice(0, -1));
    if (config.layer_types)
      return new Dict(Array.from(new Set<string>(config.layer_types), (type) => [type, maskFor(type)]));
    return maskFor(`${config.sliding_window ? 'sliding' : config.attention_chunk_size ? 'chunked' : 'full'}_attention`);
  },
);
