/** Kernels that only move elements. Most are a view, and then a copy. */
import {
  type BatchToSpaceNDAttrs,
  type ConcatAttrs,
  type DepthToSpaceAttrs,
  type MirrorPadAttrs,
  type PackAttrs,
  type PadV2Attrs,
  type ReverseAttrs,
  type SliceAttrs,
  type SpaceToBatchNDAttrs,
  type SplitVAttrs,
  type StridedSliceAttrs,
  type TileAttrs,
  type TransposeAttrs,
  type UnpackAttrs,
  backend_util,
  slice_util,
} from '@tensorflow/tfjs-core';
import { float32 } from '../../at/core/dtype.js';
import type { Primitives } from '../../at/core/primitives/index.js';
import { type Shape, numelOf, range, sameShape } from '../../at/core/shape.js';
import { type Tensor, permuted, viewOf } from '../../at/core/tensor.js';
import { boxOf, narrowed, reshaped } from '../host/views.js';
import { type FastKernel, copied, dimsOf, hasOneDType, infoOf, made, planned } from './kernel.js';

const areCounts = (values: Shape): boolean => values.every((value) => Number.isInteger(value) && value >= 0);

/** Null unless the box has elements, and lies inside. */
function slice(host: Primitives, x: Tensor, begin: Shape, sizes: Shape): Tensor | null {
  const fits = sizes.length === x.ndim && sizes.every((size, dim) => size > 0 && begin[dim] + size <= x.sizes[dim]);
  return fits && areCounts([...begin, ...sizes]) ? copied(host, boxOf(x, begin, sizes)) : null;
}

function concat(host: Primitives, parts: readonly Tensor[], dim: number): Tensor | null {
  const [{ sizes, dtype }] = parts;
  const fits = (part: Tensor): boolean => sameShape(part.sizes.toSpliced(dim, 1, sizes[dim]), sizes);
  if (parts.length === 1 || !parts.every(fits) || !hasOneDType(parts)) return null;
  const length = parts.reduce((sum, part) => sum + part.sizes[dim], 0);
  return made(sizes.with(dim, length), dtype, (out) => host.concat(out, parts, dim));
}

function pad(host: Primitives, x: Tensor, paddings: readonly Shape[], value: number): Tensor | null {
  if (paddings.length !== x.ndim || !areCounts(paddings.flat()) || (x.dtype !== float32 && value !== 0)) return null;
  const sizes = paddings.map(([before, after], dim) => before + x.sizes[dim] + after);
  return made(sizes, x.dtype, (out) =>
    host.pad(
      out,
      x,
      paddings.map(([before]) => before),
      value,
    ),
  );
}

/** Splits the dimensions into `sizes`, permutes those, and joins them into `joined`. */
const shuffled = (host: Primitives, x: Tensor | null, sizes: Shape, order: Shape, joined: Shape): Tensor | null =>
  x && areCounts(sizes) && numelOf(sizes) === x.numel()
    ? reshaped(copied(host, permuted(reshaped(x, sizes), order)), joined)
    : null;

const stridedSlice = planned<StridedSliceAttrs>(({ x: shape }, attrs) => {
  const { finalShape, finalShapeSparse, isIdentity, isSimpleSlice, begin, end, strides } = slice_util.sliceInfo(
    shape as number[],
    attrs.begin,
    attrs.end,
    attrs.strides,
    attrs.beginMask,
    attrs.endMask,
    attrs.ellipsisMask,
    attrs.newAxisMask,
    attrs.shrinkAxisMask,
  );
  const sizes = slice_util.computeOutShape(begin, end, strides);
  const isOdd =
    !isSimpleSlice && (attrs.newAxisMask || !sameShape(finalShapeSparse, sizes) || strides.some((step) => step < 0));
  if (isIdentity || isOdd || sizes.some((size) => !(size > 0))) return null;
  return ({ x }, _, host) => {
    const steps = strides.map((step, dim) => step * x.strides[dim]);
    return reshaped(copied(host, viewOf(boxOf(x, begin, sizes), sizes, steps)), finalShape);
  };
});

const split: FastKernel<SplitVAttrs> = ({ x }, { numOrSizeSplits, axis }, host) => {
  const [dim] = dimsOf(axis, x);
  const lengths = backend_util.prepareSplitSize(infoOf(x), numOrSizeSplits, dim);
  if (!areCounts(lengths) || lengths.includes(0)) return null;
  let end = 0;
  return lengths.map((length) => copied(host, narrowed(x, dim, (end += length) - length, length)));
};

/** Along each dimension in turn, mirrors what is there so far into the margins. */
const mirrorPad: FastKernel<MirrorPadAttrs> = ({ x }, { paddings, mode }, host) => {
  const skipped = mode === 'reflect' ? 1 : 0;
  const out = paddings.every((pair, dim) => Math.max(...pair) <= x.sizes[dim] - skipped)
    ? pad(host, x, paddings, 0)
    : null;
  if (out === null) return null;
  paddings.forEach(([before, after], dim) => {
    const end = before + x.sizes[dim];
    for (const [to, from, length] of [
      [0, before + skipped, before],
      [end, end - skipped - after, after],
    ]) {
      if (length > 0) host.flip(narrowed(out, dim, to, length), copied(host, narrowed(out, dim, from, length)), [dim]);
    }
  });
  return out;
};

const spaceToBatch: FastKernel<SpaceToBatchNDAttrs> = ({ x }, { blockShape, paddings }, host) => {
  const padded = pad(
    host,
    x,
    x.sizes.map((_, dim) => paddings[dim - 1] ?? [0, 0]),
    0,
  );
  const layout = [[...(padded ?? x).sizes], blockShape, numelOf(blockShape), false] as [
    number[],
    number[],
    number,
    boolean,
  ];
  const sizes = backend_util.getReshaped(...layout);
  return shuffled(
    host,
    padded,
    sizes,
    backend_util.getPermuted(sizes.length, blockShape.length, false),
    backend_util.getReshapedPermuted(...layout),
  );
};

const batchToSpace: FastKernel<BatchToSpaceNDAttrs> = ({ x }, { blockShape, crops }, host) => {
  const layout = [[...x.sizes], blockShape, numelOf(blockShape)] as [number[], number[], number];
  const [sizes, joined] = [backend_util.getReshaped(...layout), backend_util.getReshapedPermuted(...layout)];
  const whole = shuffled(host, x, sizes, backend_util.getPermuted(sizes.length, blockShape.length), joined);
  const margins = joined.map((_, dim) => crops[dim - 1] ?? [0, 0]);
  return (
    whole &&
    slice(
      host,
      whole,
      margins.map(([before]) => before),
      margins.map(([before, after], dim) => joined[dim] - before - after),
    )
  );
};

export const kernels: Readonly<Record<string, FastKernel>> = {
  StridedSlice: stridedSlice,
  SplitV: split,
  MirrorPad: mirrorPad,
  SpaceToBatchND: spaceToBatch,
  BatchToSpaceND: batchToSpace,
  Transpose: ({ x }, { perm }: TransposeAttrs, host) =>
    new Set(perm).size === x.ndim ? copied(host, permuted(x, perm)) : null,
  Slice({ x }, { begin, size }: SliceAttrs, host) {
    const [corner, sizes] = slice_util.parseSliceParams(infoOf(x), begin, size);
    return slice(host, x, corner, sizes);
  },
  Unpack({ value }, { axis }: UnpackAttrs, host) {
    const [dim] = dimsOf(axis, value);
    const sizes = value.sizes.toSpliced(dim, 1);
    return range(value.sizes[dim]).map((i) => reshaped(copied(host, narrowed(value, dim, i, 1)), sizes));
  },
  Concat: (inputs, { axis }: ConcatAttrs, host) => concat(host, Object.values(inputs), dimsOf(axis, inputs[0])[0]),
  Pack(inputs, { axis }: PackAttrs, host) {
    const dim = axis < 0 ? axis + inputs[0].ndim + 1 : axis;
    const parts = Object.values(inputs).map((x) => reshaped(x, x.sizes.toSpliced(dim, 0, 1)));
    return dim >= 0 && dim < parts[0].ndim ? concat(host, parts, dim) : null;
  },
  PadV2: ({ x }, { paddings, constantValue }: PadV2Attrs, host) => pad(host, x, paddings, constantValue ?? 0),
  Reverse({ x }, { dims }: ReverseAttrs, host) {
    return made(x.sizes, x.dtype, (out) => host.flip(out, x, [...new Set(dimsOf(dims, x))]));
  },
  FlipLeftRight: ({ image }, _, host) => made(image.sizes, image.dtype, (out) => host.flip(out, image, [2])),
  Tile({ x }, { reps }: TileAttrs, host) {
    if (reps.length !== x.ndim || !areCounts(reps) || reps.includes(0)) return null;
    const repeated = viewOf(
      x,
      x.sizes.flatMap((size, dim) => [reps[dim], size]),
      x.strides.flatMap((stride) => [0, stride]),
    );
    return reshaped(
      copied(host, repeated),
      x.sizes.map((size, dim) => size * reps[dim]),
    );
  },
  DepthToSpace({ x }, { blockSize: block, dataFormat }: DepthToSpaceAttrs, host) {
    const [batch, height, width, depth] = x.sizes.with(3, x.sizes[3] / block ** 2);
    const joined = [batch, height * block, width * block, depth];
    return dataFormat === 'NHWC'
      ? shuffled(host, x, [batch, height, width, block, block, depth], [0, 1, 3, 2, 4, 5], joined)
      : null;
  },
};
