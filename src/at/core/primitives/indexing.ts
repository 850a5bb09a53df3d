import type { Tensor } from '../tensor.js';

/** How a written element meets the one already there. With `replace`, the last write in row-major order wins. */
export type Combine = 'replace' | 'sum' | 'prod' | 'max' | 'min';

/** Values share one dtype. The writing primitives cost time in proportion to `values`, not to `target`. */
export interface IndexingPrimitives {
  /**
   * `out[i…, r…] = input[indices[0][i…], …, indices[n-1][i…], r…]`.
   * The indices share one shape and select along the first `n` dimensions.
   */
  take(out: Tensor, input: Tensor, indices: readonly Tensor[]): void;
  /** The inverse of `take`, in place. `values` has the shape that `take` would give. */
  put(target: Tensor, indices: readonly Tensor[], values: Tensor, combine: Combine): void;
  /** `out[…, i, …] = input[…, index[…, i, …], …]`. `out` has `index`'s shape, which is `input`'s apart from `dim`. */
  gather(out: Tensor, input: Tensor, dim: number, index: Tensor): void;
  /** The inverse of `gather`, in place. `values` has `index`'s shape, which is `target`'s apart from `dim`. */
  scatter(target: Tensor, dim: number, index: Tensor, values: Tensor, combine: Combine): void;
  /** The row-major positions of the true elements of a bool tensor, as a new 1-d int64 tensor. */
  nonzero(mask: Tensor): Tensor;
  /** Where each of `values` [rows, m] goes in its row of `sorted` [rows, n]: before equal elements, or after. */
  searchSorted(out: Tensor, sorted: Tensor, values: Tensor, after: boolean): void;
}
