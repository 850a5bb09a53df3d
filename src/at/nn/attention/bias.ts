import { type Tensor, bool, checkAssertion, warn } from '../../core/index.js';
import { ones } from '../../generated/namespaces/torch.js';

function causalMask(caller: string, size: number[], diagonal: number): Tensor {
  checkAssertion(size.length === 2, `${caller} only supports 2D tensors`);
  return ones(size, { dtype: bool }).tril(diagonal);
}

/** A mask of `(queries, keys)` in which the first query sees the first key alone, as with `is_causal`. */
export function causal_upper_left(...size: number[]): Tensor {
  return causalMask('causal_upper_left', size, 0);
}

/** A mask of `(queries, keys)` in which the last query sees every key, as when earlier keys come from a cache. */
export function causal_lower_right(...size: number[]): Tensor {
  const [queries, keys] = size;
  if (queries > keys) warn('Lower right causal bias will produce NaNs in the output when seq_len_q > seq_len_kv!');
  return causalMask('causal_lower_right', size, keys - queries);
}
