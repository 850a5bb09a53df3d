import { is_grad_enabled } from '../../autograd/grad-mode.js';
import {
  Scalar,
  type Tensor,
  bool,
  check,
  checkImplemented,
  float32,
  isFloating,
  is_expandable_to,
  newTensor,
  prims,
  sameShape,
  stridesFollowing,
  viewOf,
} from '../../core/index.js';
import { type Sig, aten, op, python } from '../../dispatch/index.js';
import { _safe_softmax } from '../normalization/softmax.js';
import { widened } from '../normalization/standardize.js';
import { dropout } from '../random/dropout.js';

interface Attending {
  readonly query: Tensor;
  readonly key: Tensor;
  readonly value: Tensor;
  readonly attn_mask: Tensor | null;
  readonly dropout_p: number;
  readonly is_causal: boolean;
  readonly scale: number | null;
  readonly enable_gqa?: boolean;
}

function checkInputs({ query, key, value, attn_mask: mask, is_causal }: Attending): void {
  check(
    query.dtype === key.dtype && query.dtype === value.dtype,
    () =>
      `Expected query, key, and value to have the same dtype, but got query.dtype: ${query.dtype.cppName} ` +
      `key.dtype: ${key.dtype.cppName} and value.dtype: ${value.dtype.cppName} instead.`,
  );
  check(
    query.ndim >= 2 && key.ndim >= 2 && value.ndim >= 2,
    () =>
      'Expected query, key, and value to all be  at least 2 dimensional, but got ' +
      `query.dim: ${query.ndim} key.dim: ${key.ndim} and value.dim: ${value.ndim} instead.`,
  );
  if (mask === null) return;
  check(
    mask.dtype === bool || mask.dtype === float32 || mask.dtype === query.dtype,
    () =>
      'Expected attn_mask dtype to be bool or float or to match query dtype, but got ' +
      `attn_mask.dtype: ${mask.dtype.cppName} and  query.dtype: ${query.dtype.cppName} instead.`,
  );
  check(!is_causal, '_scaled_dot_product_attention: Explicit attn_mask should not be set when is_causal=True');
}

const scaleOf = ({ query, scale }: Attending): number => scale ?? 1 / Math.sqrt(query.size(-1));

/** A mask as a term of the scores: true means that a query may see a key. */
function asBias(mask: Tensor, like: Tensor): Tensor {
  return mask.dtype === bool ? like.new_full(mask.sizes, -Infinity).masked_fill_(mask, 0) : mask;
}

/** How many query heads share each head of the keys and of the values. */
function headsPerGroup({ query, key, value, enable_gqa }: Attending): [number, number] {
  if (!enable_gqa) return [1, 1];
  const [heads, keyHeads, valueHeads] = [query.size(-3), key.size(-3), value.size(-3)];
  if (heads === keyHeads && heads === valueHeads) return [1, 1];
  check(
    heads % keyHeads === 0 && heads % valueHeads === 0,
    'Number of heads in key and value must divide the number of heads in ',
  );
  return [heads / keyHeads, heads / valueHeads];
}

function scoresOf(args: Attending, key: Tensor): Tensor {
  const { query, attn_mask, is_causal } = args;
  const scores = widened(query)
    .mul(Scalar.float(scaleOf(args)))
    .matmul(key.mT);
  const mask = is_causal ? query.new_ones(scores.sizes.slice(-2), { dtype: bool }).tril() : attn_mask;
  return mask === null ? scores : scores.add_(asBias(mask, scores));
}

/** The formula, op by op, which autograd can follow. Returns the result and the attention weights. */
function attendByOps(args: Attending): [Tensor, Tensor] {
  const { query, attn_mask, dropout_p } = args;
  const [key, value] = headsPerGroup(args).map((repeats, which) => {
    const tensor = widened(which === 0 ? args.key : args.value);
    return repeats === 1 ? tensor : tensor.repeat_interleave(repeats, -3);
  });
  const scores = scoresOf(args, key);
  const weights = attn_mask === null ? scores.softmax(-1) : _safe_softmax(scores, -1);
  const kept = dropout_p === 0 ? weights : dropout(weights, dropout_p, true);
  return [kept.matmul(value).to(query.dtype), kept.to(query.dtype)];
}

/** The fused primitive, where no gradient is wanted and the shapes agree as they are. */
function attendFused(args: Attending): Tensor | null {
  const { query, key, value, attn_mask: mask } = args;
  const tensors = [query, key, value, ...(mask ? [mask] : [])];
  if (is_grad_enabled() && tensors.some(({ requires_grad }) => requires_grad)) return null;
  if (args.dropout_p !== 0 || !isFloating(query.dtype) || tensors.some((tensor) => tensor.numel() === 0)) return null;
  const [repeats] = headsPerGroup(args);
  const scoreSizes = query.sizes.with(-1, key.size(-2));
  const keySizes = query.sizes
    .with(-2, key.size(-2))
    .map((size, dim) => (dim === query.ndim - 3 ? size / repeats : size));
  if (!sameShape(key.sizes, keySizes) || !sameShape(value.sizes.slice(0, -1), keySizes.slice(0, -1))) return null;
  if (
    mask !== null &&
    (!is_expandable_to(mask.sizes, scoreSizes) || (mask.dtype !== bool && mask.dtype !== query.dtype))
  )
    return null;

  return _fused_attention(query, key, value, mask, args.is_causal, scaleOf(args), repeats);
}

/** Attention in one pass, where each head of `key` and `value` serves `repeats` heads of `query`. */
export const _fused_attention: Sig._fused_attention = op(
  python(
    '_fused_attention(Tensor query, Tensor key, Tensor value, Tensor? mask, bool causal, float scale, int repeats) -> Tensor',
    {
      forms: [],
      forward({ query, key, value, mask, causal, scale, repeats }) {
        const out = resultLike(query, value.size(-1));
        const splitHeads = (tensor: Tensor, step: number, memberStep: number): Tensor =>
          viewOf(
            tensor,
            tensor.sizes.toSpliced(-3, 1, key.size(-3), repeats),
            tensor.strides.toSpliced(-3, 1, step, memberStep),
          );
        const byGroup = (tensor: Tensor): Tensor =>
          repeats === 1 ? tensor : splitHeads(tensor, repeats * tensor.stride(-3), tensor.stride(-3));
        const shared = (tensor: Tensor): Tensor => (repeats === 1 ? tensor : splitHeads(tensor, tensor.stride(-3), 0));
        const whole = mask && asBias(mask, query);
        const bias = whole && repeats > 1 ? byGroup(whole.expand(query.sizes.with(-1, key.size(-2)))) : whole;
        prims.attention(byGroup(out), byGroup(query), shared(key), shared(value), { scale, causal, bias });
        return out;
      },
      backward: null,
    },
  ),
);

/** PyTorch lays the result out like the query, and code that transposes it and takes a `view` relies on that. */
function resultLike(query: Tensor, features: number): Tensor {
  const order = stridesFollowing(query.sizes, [query]);
  const sizes = query.sizes.with(-1, features);
  return order.at(-1) === 1 && features === query.size(-1)
    ? newTensor(sizes, query.dtype, order)
    : newTensor(sizes, query.dtype);
}

function attend(args: Attending): Tensor {
  checkInputs(args);
  const { query, key, value } = args;
  if (query.ndim === 3 && key.ndim === 3 && value.ndim === 3 && (args.attn_mask?.ndim ?? 0) <= 3) {
    // PyTorch adds a batch dimension, which shows in the dimensions that its errors name.
    return attend({ ...args, query: query.unsqueeze(0), key: key.unsqueeze(0), value: value.unsqueeze(0) }).squeeze(0);
  }
  if (value.numel() === 0)
    return [query, key, value].reduce(
      (zeros, input) => zeros.add(input.sum().mul(0)),
      query.new_zeros(query.sizes.with(-1, value.size(-1))),
    );
  const fused = attendFused(args);
  if (fused !== null) return fused;
  const [result] = attendByOps(args);
  if (args.dropout_p !== 0 || !sameShape(result.sizes, args.query.sizes)) return result;
  const laidOut = resultLike(args.query, result.size(-1));
  return laidOut.is_contiguous() ? result : laidOut.copy_(result);
}

/**
 * `softmax(query @ keyᵀ * scale + mask) @ value`, with `scale` at `1 / sqrt(features)` unless given. A bool mask is true
 * where a query may see a key. With `enable_gqa`, several query heads share each head of `key` and `value`.
 */
export const scaled_dot_product_attention: Sig.scaled_dot_product_attention = op(
  aten(
    'scaled_dot_product_attention(Tensor query, Tensor key, Tensor value, Tensor? attn_mask=None, float dropout_p=0.0, bool is_causal=False, *, float? scale=None, bool enable_gqa=False) -> Tensor',
    { forms: ['nn'], forward: attend },
  ),
);

/** `scaled_dot_product_attention`, with the attention weights. */
export const _scaled_dot_product_attention_math: Sig._scaled_dot_product_attention_math = op(
  aten(
    '_scaled_dot_product_attention_math(Tensor query, Tensor key, Tensor value, Tensor? attn_mask=None, float dropout_p=0.0, bool is_causal=False, Tensor? dropout_mask=None, *, float? scale=None, bool enable_gqa=False) -> (Tensor, Tensor)',
    {
      forms: [],
      forward(args) {
        checkImplemented(args.dropout_mask === null, 'dropout_mask is not implemented in tfjs-aten');
        checkInputs(args);
        return attendByOps(args);
      },
    },
  ),
);

/** `scaled_dot_product_attention`, with the logarithm of each query's sum of exponentials. */
export const _scaled_dot_product_flash_attention_for_cpu: Sig._scaled_dot_product_flash_attention_for_cpu = op(
  aten(
    '_scaled_dot_product_flash_attention_for_cpu(Tensor query, Tensor key, Tensor value, float dropout_p=0.0, bool is_causal=False, *, Tensor? attn_mask=None, float? scale=None) -> (Tensor output, Tensor logsumexp)',
    {
      forms: [],
      forward(args) {
        const grouped = { ...args, enable_gqa: true };
        const key = widened(args.key).repeat_interleave(headsPerGroup(grouped)[0], -3);
        return [attend(grouped), scoresOf(args, key).logsumexp(-1).detach()];
      },
    },
  ),
);
