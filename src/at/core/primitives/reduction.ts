import type { Shape } from '../shape.js';
import type { Tensor } from '../tensor.js';

/** `out` has the input's dtype unless it holds indices, which are int64. NaN counts as the extreme in either direction. */
export interface ReductionPrimitives {
  /**
   * Reduces over `dims`, which are sorted and which `out` keeps with size 1. `max` and `min` see at least one element.
   * On bool, `max` is `any` and `min` is `all`. Long float sums keep float32's full precision.
   * `out` may also be int64 for an input of smaller integers or bools, and float32 for one of 16-bit floats.
   */
  reduce(out: Tensor, op: 'sum' | 'prod' | 'max' | 'min', input: Tensor, dims: Shape): void;
  /** The position of the first extreme along `dim`, which `out` keeps with size 1. */
  argReduce(out: Tensor, op: 'max' | 'min', input: Tensor, dim: number): void;
  /** The inclusive running total along `dim`. */
  scan(out: Tensor, op: 'sum' | 'prod' | 'logsumexp', input: Tensor, dim: number): void;
  /** The position of the running extreme along `dim`, the last one among ties. */
  argScan(out: Tensor, op: 'max' | 'min', input: Tensor, dim: number): void;
  /**
   * The positions that sort `input` along `dim`, stably, with NaN as the largest value.
   * Where `out` is shorter than `input` along `dim`, only the first ones are wanted.
   */
  argSort(out: Tensor, input: Tensor, dim: number, descending: boolean): void;
}
