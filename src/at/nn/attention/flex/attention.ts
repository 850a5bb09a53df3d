import {
  type Tensor,
  check,
  checkImplemented,
  checkType,
  checkValue,
  float32,
  float64,
  typeName,
} from '../../../core/index.js';
import { namedTuple } from '../../../dispatch/index.js';
import { type Bound, type Values, signature } from '../../../dispatch/python-signature.js';
import { BlockMask } from './block-mask.js';
import { everywhere } from './mods.js';

const bindRequest = signature('AuxRequest', 'bool lse=False, bool max_scores=False');

/** Which statistics of each row of scores `flex_attention` should also give. */
export class AuxRequest {
  readonly lse: boolean;
  readonly max_scores: boolean;

  constructor(...values: Values<'AuxRequest'>) {
    ({ lse: this.lse, max_scores: this.max_scores } = bindRequest(values));
  }
}

/** The statistics of each row of scores. One that was not asked for is null. */
export type AuxOutput = [Tensor | null, Tensor | null] & {
  readonly lse: Tensor | null;
  readonly max_scores: Tensor | null;
};

const bind = signature(
  'flex_attention',
  `Tensor query, Tensor key, Tensor value, Callable<ScoreMod>? score_mod=None, Any<BlockMask>? block_mask=None,
   float? scale=None, bool enable_gqa=False, bool return_lse=False, Any? kernel_options=None, *,
   Any<AuxRequest>? return_aux=None`,
);

function checkSizes({ query, key, value, block_mask, enable_gqa }: Bound<'flex_attention'>): void {
  checkValue(
    query.size(-1) === key.size(-1),
    `Expect query and key/value to have the same embedding dimension but got E=${query.size(-1)} and E=${key.size(-1)}.`,
  );
  checkImplemented(
    [query, key, value].every(({ ndim }) => ndim === 4),
    'NYI: query, key, and value must be 4D tensors',
  );
  const [[Bq, Hq], [Bkv, Hkv]] = [query.sizes, key.sizes];
  checkValue(
    enable_gqa || Hq === Hkv,
    `Expect query and key/value to have the same number of heads but got Hq=${Hq} and Hkv=${Hkv}. Try setting enable_gqa=True for GQA.`,
  );
  checkValue(
    Hq % Hkv === 0,
    `Expect number of query heads to be a multiple of kv heads for GQA but got Hq=${Hq} and Hkv=${Hkv}.`,
  );
  checkValue(
    Bq === Bkv || block_mask !== null,
    `Expect query and key/value to have the same batch size, or non-none block_mask, but got block_mask=None, Bq=${Bq}, and Bkv=${Bkv}.`,
  );
  check(Bq === Bkv || Bkv === 1, `Bq and Bkv must broadcast. Got Bq=${Bq} and Bkv=${Bkv}`);
}

function checkMask(mask: BlockMask, queries: number, keys: number): void {
  checkType(
    mask instanceof BlockMask,
    () => `flex_attention(): argument 'block_mask' must be BlockMask, not ${typeName(mask)}`,
  );
  const [rows, columns] = mask.seq_lengths;
  check(
    queries <= rows && keys <= columns,
    "block_mask was created for a smaller length than you're using it for, you likely need to create a new block mask.",
  );
  check(
    queries === rows && keys === columns,
    "block_mask was created for a larger length than you're using it for, you can either 1. create a new block mask " +
      "with the correct length, or 2. 'adjust' the existing block mask to the correct length by calling " +
      "block_mask._adjust(q_len, kv_len). This essentially 'crops' the block mask to the upper left corner, which does " +
      'not work for all mask_mods!',
  );
}

type Inputs = [query: Tensor, key: Tensor, value: Tensor];
type Keywords = Partial<Omit<Bound<'flex_attention'>, 'query' | 'key' | 'value' | 'return_lse' | 'return_aux'>>;

/**
 * Attention whose scores pass through `score_mod` and are masked by `block_mask`. Inputs are `[batch, heads, length, width]`.
 *
 * ```ts
 * const causal = create_block_mask((b, h, q, kv) => q.ge(kv), null, null, 8, 8);
 * flex_attention(query, key, value, { score_mod: (score, b, h, q, kv) => score.add(kv.sub(q)), block_mask: causal });
 * ```
 */
export function flex_attention(...values: [...Inputs, Keywords & { return_lse: true }]): [Tensor, Tensor];
export function flex_attention(...values: [...Inputs, Keywords & { return_aux: AuxRequest }]): [Tensor, AuxOutput];
export function flex_attention(...values: Values<'flex_attention'>): Tensor;
export function flex_attention(...values: unknown[]): unknown {
  const args = bind(values);
  const { query, score_mod, block_mask, scale, return_lse, return_aux } = args;
  checkSizes(args);
  if (block_mask) checkMask(block_mask, query.size(2), args.key.size(2));
  checkValue(
    !return_lse || !return_aux,
    'Cannot specify both return_lse and return_aux. return_lse is deprecated, please use return_aux=AuxRequest(lse=True) instead.',
  );
  const [key, value] = [args.key, args.value].map((one) => one.repeat_interleave(query.size(1) / one.size(1), 1));
  const precise = query.dtype === float64 ? float64 : float32;
  let scores = query
    .to(precise)
    .matmul(key.to(precise).mT)
    .mul(scale ?? 1 / Math.sqrt(query.size(-1)));
  if (score_mod) scores = everywhere(score_mod, scores.sizes, scores).to(precise);
  if (block_mask) scores = scores.where(everywhere(block_mask.mask_mod, scores.sizes), -Infinity);
  // A query that sees no key gives zeros, with no NaN on the way back either.
  const isBlind = scores.isneginf().all(-1, true);
  const finite = scores.masked_fill(isBlind, 0);
  const output = finite.softmax(-1).masked_fill(isBlind, 0).to(query.dtype).matmul(value.to(query.dtype));
  const lse =
    return_lse || return_aux?.lse ? finite.logsumexp(-1, true).masked_fill(isBlind, -Infinity).squeeze(-1) : null;
  if (!return_aux) return return_lse ? [output, lse] : output;
  return [output, namedTuple(['lse', 'max_scores'], [lse, return_aux.max_scores ? scores.amax(-1) : null])];
}
