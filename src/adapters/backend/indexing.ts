/** Kernels that take indices. One that is out of range is left to the stock kernel, which knows what to say. */
import type { GatherV2Attrs, ScatterNdAttrs, UnsortedSegmentSumAttrs } from '@tensorflow/tfjs-core';
import { int32 } from '../../at/core/dtype.js';
import type { Primitives } from '../../at/core/primitives/index.js';
import { type Shape, range, sameShape } from '../../at/core/shape.js';
import { type Tensor, permuted, viewOf } from '../../at/core/tensor.js';
import { reshaped } from '../host/views.js';
import { type FastKernel, copied, dimsOf, made, total } from './kernel.js';

const indexesInto = (host: Primitives, indices: Tensor, size: number): boolean =>
  indices.dtype === int32 && total(host, 'min', indices) >= 0 && total(host, 'max', indices) < size;

/** Splits indices along their last dimension: one tensor for each leading dimension of `sizes`. */
function coordinates(host: Primitives, indices: Tensor, sizes: Shape): Tensor[] | null {
  const [shape, strides] = [indices.sizes.slice(0, -1), indices.strides.slice(0, -1)];
  const parts = range(indices.sizes.at(-1) ?? 0).map((dim) => viewOf(indices, shape, strides, dim));
  return shape.length > 0 && parts.every((part, dim) => indexesInto(host, part, sizes[dim])) ? parts : null;
}

function summed(host: Primitives, sizes: Shape, indices: readonly Tensor[], values: Tensor): Tensor {
  return made(sizes, values.dtype, (out) => {
    host.fill(out, 0);
    host.put(out, indices, values, 'sum');
  });
}

export const gather: FastKernel<GatherV2Attrs> = ({ x, indices }, { axis, batchDims }, host) => {
  const [dim] = dimsOf(axis, x);
  if (batchDims || !indexesInto(host, indices, x.sizes[dim])) return null;
  const order = [dim, ...range(x.ndim).toSpliced(dim, 1)];
  const picked = reshaped(indices, [indices.numel()]);
  const out = made(x.sizes.with(dim, indices.numel()), x.dtype, (all) =>
    host.take(permuted(all, order), permuted(x, order), [picked]),
  );
  return reshaped(out, x.sizes.toSpliced(dim, 1, ...indices.sizes));
};

export const gatherNd: FastKernel = ({ params, indices }, _, host) => {
  const at = coordinates(host, indices, params.sizes);
  return (
    at && made([...at[0].sizes, ...params.sizes.slice(at.length)], params.dtype, (out) => host.take(out, params, at))
  );
};

/** Adds the updates to zeros or, given a `tensor`, writes them over a copy of it. */
export const scatterNd: FastKernel<ScatterNdAttrs> = (
  { tensor, indices, updates },
  { shape = [...tensor.sizes] },
  host,
) => {
  const at = coordinates(host, indices, shape);
  if (!at || !sameShape(updates.sizes, [...at[0].sizes, ...shape.slice(at.length)])) return null;
  if (!tensor) return summed(host, shape, at, updates);
  const out = copied(host, tensor);
  host.put(out, at, updates, 'replace');
  return out;
};

/** The gradient of a gather. */
export const segmentSum: FastKernel<UnsortedSegmentSumAttrs> = ({ x, segmentIds }, { numSegments }, host) =>
  x.dtype !== int32 &&
  x.ndim > 0 &&
  sameShape(segmentIds.sizes, [x.sizes[0]]) &&
  indexesInto(host, segmentIds, numSegments)
    ? summed(host, x.sizes.with(0, numSegments), [segmentIds], x)
    : null;
