// Each primitive here turns its indices into shifts in storage, then sweeps with the indexed dimensions held still.
import { bool, int32, int64 } from '../../at/core/dtype.js';
import { check } from '../../at/core/errors.js';
import type { Combine, IndexingPrimitives } from '../../at/core/primitives/indexing.js';
import { type Shape, numelOf } from '../../at/core/shape.js';
import { type Geometry, contiguousStrides, spanOf } from '../../at/core/strides.js';
import { type Tensor, newTensor, viewOf } from '../../at/core/tensor.js';
import { gatherLoops, scatterLoops } from './generated/loops.js';
import { BULK, packedAs } from './movement.js';
import { searchSorted } from './order.js';
import { type Cursor, type Loop, UNUSED, cursorOn, reading, sweep, writing } from './sweep.js';

/** Where indices point in a tensor: `start` plus `shifts`, which both broadcast to the shape of the values. */
interface Selection {
  readonly start: Geometry;
  readonly shifts: Cursor;
}

/** An index has `width` words, and its sign is in the last. All else may wrap around at 32 bits, since the sum fits. */
function addShifts(shifts: Uint32Array, words: Int32Array, width: number, size: number, stride: number): void {
  for (let i = 0, at = 0; i < shifts.length; i++, at += width)
    shifts[i] = (shifts[i] + Math.imul(words[at] + (size & (words[at + width - 1] >> 31)), stride)) | 0;
}

/** The shifts for `indices` into consecutive dimensions from `firstDim`, with `trailing` more dimensions of size 1. */
function shiftsOf(tensor: Tensor, firstDim: number, indices: readonly Tensor[], trailing: Shape): Cursor {
  // An index that is expanded along a dimension is read only once.
  const shape = (indices[0]?.sizes ?? []).map((size, dim) =>
    indices.some((index) => index.strides[dim]) ? size : Math.min(size, 1),
  );
  check(spanOf(tensor.sizes, tensor.strides) <= 2 ** 32, 'a tensor of more than 2^32 elements cannot be indexed');
  const shifts = new Uint32Array(numelOf(shape));
  indices.forEach((index, which) => {
    const [size, stride] = [tensor.sizes[firstDim + which] ?? 1, tensor.strides[firstDim + which] ?? 0];
    const words = packedAs(viewOf(index, shape, index.strides), index.dtype).storage.read(int32) as Int32Array;
    addShifts(shifts, words, index.dtype.itemsize >> 2, size | 0, stride | 0);
  });
  const sizes = shape.concat(trailing.map(() => 1));
  return cursorOn(shifts as never, { sizes, strides: contiguousStrides(sizes), offset: 0 });
}

function leadingSelection(tensor: Tensor, indices: readonly Tensor[]): Selection {
  const sizes = tensor.sizes.slice(indices.length);
  const start = { sizes, strides: tensor.strides.slice(indices.length), offset: tensor.offset };
  return { start, shifts: shiftsOf(tensor, 0, indices, sizes) };
}

function selectionAlong(tensor: Tensor, dim: number, index: Tensor): Selection {
  const strides = index.sizes.map((_, each) => (each === dim ? 0 : tensor.strides[each]));
  return { start: { sizes: index.sizes, strides, offset: tensor.offset }, shifts: shiftsOf(tensor, dim, [index], []) };
}

function read(out: Tensor, input: Tensor, { start, shifts }: Selection): void {
  const target = writing(out);
  const [gather, width] = [gatherLoops[out.dtype.name], out.dtype.is_complex ? 2 : 1];
  const loop: Loop = (count, to, from, by) => {
    if (by.step !== 0 || count < BULK || to.step !== 1 || from.step !== 1)
      return gather(count, to, from, by, UNUSED, 1);
    // One index serves the whole run.
    const first = width * (from.at + by.array[by.at]);
    (to.array as Float64Array).set((from.array as Float64Array).subarray(first, first + width * count), width * to.at);
  };
  sweep(loop, out.sizes, target, target, reading(input, start), shifts);
}

function write(
  target: Tensor,
  { start, shifts }: Selection,
  values: Tensor,
  combine: Combine,
  rowMajor: boolean,
): void {
  const source = reading(values);
  sweep(
    scatterLoops[target.dtype.name][combine],
    values.sizes,
    rowMajor ? null : source,
    writing(target, start),
    source,
    shifts,
  );
}

function nonzero(mask: Tensor): Tensor {
  const flags = packedAs(mask, bool).storage.read(bool) as Uint8Array;
  const length = mask.numel();
  let count = 0;
  for (let i = 0; i < length; i++) count += (flags[i] + 255) >> 8;
  const out = newTensor([count], int64);
  check(length <= 2 ** 32, 'a tensor of more than 2^32 elements cannot be searched');
  const words = out.storage.write(int32) as Int32Array;
  // Without a branch, which a random mask would make the processor mispredict.
  for (let i = 0, found = 0; found < count; found += (flags[i++] + 255) >> 8) words[2 * found] = i;
  return out;
}

export const indexing: IndexingPrimitives = {
  take: (out, input, indices) => read(out, input, leadingSelection(input, indices)),
  gather: (out, input, dim, index) => read(out, input, selectionAlong(input, dim, index)),
  put(target, indices, values, combine) {
    // Writes that collide along a single dimension keep their order however the dimensions nest.
    const rowMajor = combine === 'replace' && indices[0]?.sizes.length > 1;
    write(target, leadingSelection(target, indices), values, combine, rowMajor);
  },
  scatter: (target, dim, index, values, combine) =>
    write(target, selectionAlong(target, dim, index), values, combine, false),
  nonzero,
  searchSorted,
};
