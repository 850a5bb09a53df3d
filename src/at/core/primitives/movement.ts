import type { ScalarLike } from '../scalar.js';
import type { Shape } from '../shape.js';
import type { Tensor } from '../tensor.js';

export interface MovementPrimitives {
  /** Broadcasts `source` to `out` and casts it as C++ would. Complex to real keeps the real part. */
  copy(out: Tensor, source: Tensor): void;
  fill(out: Tensor, value: ScalarLike): void;
  /** `out[i] = start + i * step` for a 1-d `out`, computed in float64, or exactly for bigints. */
  iota(out: Tensor, start: number | bigint, step: number | bigint): void;
  /** Joins inputs of `out`'s dtype and rank along `dim`. */
  concat(out: Tensor, inputs: readonly Tensor[], dim: number): void;
  /** Places `input` in `out`, `before[d] >= 0` elements in along each dimension, and fills the rest with `value`. */
  pad(out: Tensor, input: Tensor, before: Shape, value: ScalarLike): void;
  /** Reverses `input` along `dims`. */
  flip(out: Tensor, input: Tensor, dims: Shape): void;
}
