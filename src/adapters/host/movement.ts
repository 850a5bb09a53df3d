import { type DType, bool, float64, int64, isIntegral, uint8 } from '../../at/core/dtype.js';
import { writeElement } from '../../at/core/elements.js';
import type { MovementPrimitives } from '../../at/core/primitives/movement.js';
import type { ScalarLike } from '../../at/core/scalar.js';
import type { Shape } from '../../at/core/shape.js';
import { isContiguous } from '../../at/core/strides.js';
import { type Tensor, newTensor } from '../../at/core/tensor.js';
import { buffered } from './buffered.js';
import { fastest } from './fastest.js';
import { copyLoops, formulaLoops, lowBitsLoop, narrowLoops, truncateLoop, widenLoops } from './generated/loops.js';
import { type Cursor, type Loop, UNUSED, cursorOn, reading, sweep, writing } from './sweep.js';
import { boxOf, flipped, narrowed, partOf } from './views.js';

/** From this many elements on, the typed array's own `set` and `fill` beat a loop. */
export const BULK = 64;

function bulkCopy(dtype: DType): Loop {
  const width = dtype.is_complex ? 2 : 1;
  const loop = copyLoops[dtype.name];
  return (count, out, source) => {
    const [to, from]: Cursor<Float64Array>[] = [out, source];
    if (count < BULK || to.step !== 1) loop(count, out, source, UNUSED, UNUSED, 1);
    else if (from.step === 1)
      to.array.set(from.array.subarray(width * from.at, width * (from.at + count)), width * to.at);
    else if (from.step === 0 && width === 1) to.array.fill(from.array[from.at], to.at, to.at + count);
    else loop(count, out, source, UNUSED, UNUSED, 1);
  };
}

/** A loop between two dtypes that are both real or both complex. */
function castLoop(to: DType, from: DType): Loop {
  if (to === from) return bulkCopy(to);
  const [widen, narrow] = [widenLoops[from.name], narrowLoops[to.name]];
  if (isIntegral(to) && from === int64) return buffered(narrow, [lowBitsLoop], null);
  // C++ reaches the small signed types through int32, and uint8 through int64.
  if (isIntegral(to) && to !== int64 && to !== uint8 && from.is_floating_point)
    return buffered(truncateLoop, [widen], narrow);
  if (to.to_real() === float64) return widen;
  return from.to_real() === float64 ? narrow : buffered(narrow, [widen], null);
}

export function copy(out: Tensor, source: Tensor): void {
  if (out.dtype.is_complex === source.dtype.is_complex) {
    const target = writing(out);
    sweep(castLoop(out.dtype, source.dtype), out.sizes, target, target, reading(source));
  } else if (out.dtype.is_complex) {
    copy(partOf(out, 0), source);
    fill(partOf(out, 1), 0);
  } else if (out.dtype === bool) {
    const target = writing(out);
    const zero = cursorOn(new source.dtype.ArrayType(2), UNUSED.geometry);
    const widen = widenLoops[source.dtype.name];
    sweep(buffered(formulaLoops.complex128.ne, [widen, widen], null), out.sizes, target, target, reading(source), zero);
  } else copy(out, partOf(source, 0));
}

export function fill(out: Tensor, value: ScalarLike): void {
  const { dtype } = out;
  const isThere = out.storage.isBlank && Object.is(value, 0);
  const target = writing(out);
  if (isThere) return;
  if (out.numel() === 1) return writeElement(target.array, dtype, out.offset, value);
  const element = new dtype.ArrayType(2);
  writeElement(element, dtype, 0, value);
  sweep(bulkCopy(dtype), out.sizes, target, target, cursorOn(element, UNUSED.geometry));
}

/** A contiguous copy in `dtype`, on a storage of its own. */
export function copyAs(tensor: Tensor, dtype: DType): Tensor {
  const result = newTensor(tensor.sizes, dtype);
  fastest.copy(result, tensor);
  return result;
}

/** The elements in row-major order from position 0, in `dtype`. It may be `tensor` itself, so do not write to it. */
export function packedAs(tensor: Tensor, dtype: DType): Tensor {
  return tensor.dtype === dtype && tensor.offset === 0 && isContiguous(tensor) ? tensor : copyAs(tensor, dtype);
}

/** The elements in row-major order, to be read. The array may run on past them. */
export function numbersOf(tensor: Tensor): Float64Array {
  return packedAs(tensor, float64).storage.read(float64) as Float64Array;
}

/** Sets `out` to the numbers that `compute` writes, in row-major order, into an array of zeros. */
export function produce(out: Tensor, compute: (numbers: Float64Array) => void): void {
  const result = newTensor(out.sizes, float64);
  compute(result.storage.write(float64) as Float64Array);
  fastest.copy(out, result);
}

function iota(out: Tensor, start: number | bigint, step: number | bigint): void {
  if (typeof start === 'number' && typeof step === 'number') {
    return produce(out, (numbers) => {
      for (let i = 0; i < numbers.length; i++) numbers[i] = start + i * step;
    });
  }
  const exact = newTensor(out.sizes, int64);
  const longs = exact.storage.write(int64);
  for (let i = 0, value = BigInt(start), rise = BigInt(step); i < longs.length; i++, value += rise) longs[i] = value;
  copy(out, exact);
}

function concat(out: Tensor, inputs: readonly Tensor[], dim: number): void {
  let start = 0;
  for (const input of inputs) {
    copy(narrowed(out, dim, start, input.sizes[dim]), input);
    start += input.sizes[dim];
  }
}

export function pad(out: Tensor, input: Tensor, before: Shape, value: ScalarLike): void {
  fill(out, value);
  copy(boxOf(out, before, input.sizes), input);
}

function flip(out: Tensor, input: Tensor, dims: Shape): void {
  const target = writing(out);
  sweep(bulkCopy(out.dtype), out.sizes, target, target, reading(input, flipped(input, dims)));
}

export const movement: MovementPrimitives = { copy, fill, iota, concat, pad, flip };
