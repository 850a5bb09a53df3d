// Each primitive here turns its indices into shifts in storage, then sweeps with the indexed dimensions held still.
import { bool, int64 } from '../../at/core/dtype.js';
import type { Combine, IndexingPrimitives } from '../../at/core/primitives/indexing.js';
import { type Shape, numelOf } from '../../at/core/shape.js';
import { type Geometry, contiguousStrides } from '../../at/core/strides.js';
import { type Tensor, newTensor, viewOf } from '../../at/core/tensor.js';
import { gatherLoops, scatterLoops } from './generated/loops.js';
import { numbersOf, packedAs, produce } from './movement.js';
import { searchSorted } from './order.js';
import { type Cursor, cursorOn, reading, sweep, writing } from './sweep.js';

/** Where indices point in a tensor: `start` plus `shifts`, which both broadcast to the shape of the values. */
interface Selection {
  readonly start: Geometry;
  readonly shifts: Cursor;
}

/** The shifts for `indices` into consecutive dimensions from `firstDim`, with `trailing` more dimensions of size 1. */
function shiftsOf(tensor: Tensor, firstDim: number, indices: readonly Tensor[], trailing: Shape): Cursor {
  // An index that is expanded along a dimension is read only once.
  const shape = (indices[0]?.sizes ?? []).map((size, dim) =>
    indices.some((index) => index.strides[dim]) ? size : Math.min(size, 1),
  );
  const shifts = new Float64Array(numelOf(shape));
  indices.forEach((index, which) => {
    const positions = numbersOf(viewOf(index, shape, index.strides));
    const size = tensor.sizes[firstDim + which] ?? 1;
    const stride = tensor.strides[firstDim + which] ?? 0;
    for (let i = 0; i < shifts.length; i++)
      shifts[i] += (positions[i] < 0 ? positions[i] + size : positions[i]) * stride;
  });
  const sizes = shape.concat(trailing.map(() => 1));
  return cursorOn(shifts, { sizes, strides: contiguousStrides(sizes), offset: 0 });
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
  sweep(gatherLoops[out.dtype.name], out.sizes, target, target, reading(input, start), shifts);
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
  for (let i = 0; i < length; i++) if (flags[i]) count++;
  const out = newTensor([count], int64);
  produce(out, (positions) => {
    for (let i = 0, found = 0; found < count; i++) if (flags[i]) positions[found++] = i;
  });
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
