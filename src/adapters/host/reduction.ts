import { type DType, complex128, float32, float64, int64, isIntegral } from '../../at/core/dtype.js';
import type { ReductionPrimitives } from '../../at/core/primitives/reduction.js';
import type { Shape } from '../../at/core/shape.js';
import { stridesFollowing } from '../../at/core/strides.js';
import { type Tensor, newTensor, viewOf } from '../../at/core/tensor.js';
import { buffered } from './buffered.js';
import { accumulateLoops, totalLoops, widenLoops } from './generated/loops.js';
import { copy, copyAs, fill } from './movement.js';
import { argReduce, argScan, argSort } from './order.js';
import { type Loop, reading, sweep, writing } from './sweep.js';
import { narrowed } from './views.js';

type Accumulation = 'sum' | 'prod' | 'max' | 'min' | 'logsumexp';

/** The dtype in which sums and products of a dtype are kept. */
export function accumulatorType(dtype: DType): DType {
  return dtype.is_complex ? complex128 : isIntegral(dtype) ? int64 : float64;
}

function accumulateLoop(op: Accumulation, dtype: DType): Loop {
  const spread = accumulateLoops[dtype.name][op];
  const total = totalLoops[dtype.name]?.[op] ?? spread;
  return (count, out, a, b, c) => (out.step === 0 ? total : spread)(count, out, a, b, c, 1);
}

/**
 * Combines each element of `values` into its element of `totals`, which has the accumulator type. The two broadcast
 * to `sizes`, and `totals` may overlap itself. Unless `rowMajor`, the order follows the memory of `values`.
 */
export function accumulate(totals: Tensor, op: Accumulation, values: Tensor, sizes: Shape, rowMajor = false): void {
  const { dtype } = totals.dtype === int64 ? totals : values;
  const source = reading(dtype === values.dtype ? values : copyAs(values, dtype));
  const loop =
    dtype === float32 || dtype === totals.dtype
      ? accumulateLoop(op, dtype)
      : buffered(accumulateLoop(op, totals.dtype), [widenLoops[dtype.name]], null);
  sweep(loop, sizes, rowMajor ? null : source, writing(totals), source);
}

function reduce(out: Tensor, op: 'sum' | 'prod' | 'max' | 'min', input: Tensor): void {
  const isExtreme = op === 'max' || op === 'min';
  const dtype = isExtreme && input.dtype !== int64 ? float64 : accumulatorType(out.dtype);
  const totals = newTensor(out.sizes, dtype, stridesFollowing(out.sizes, [input]));
  if (isExtreme) copy(totals, viewOf(input, out.sizes, input.strides));
  else if (op === 'prod') fill(totals, 1);
  accumulate(totals, op, input, input.sizes);
  copy(out, totals);
}

function scan(out: Tensor, op: 'sum' | 'prod' | 'logsumexp', input: Tensor, dim: number): void {
  const totals = copyAs(input, accumulatorType(input.dtype));
  const steps = (input.sizes[dim] ?? 1) - 1;
  if (steps > 0) {
    // A sweep goes up along each dimension, so an element is final by the time that the next one takes it in.
    const later = narrowed(totals, dim, 1, steps);
    accumulate(later, op, narrowed(totals, dim, 0, steps), later.sizes);
  }
  copy(out, totals);
}

export const reduction: ReductionPrimitives = { reduce, argReduce, scan, argScan, argSort };
