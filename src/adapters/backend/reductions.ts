/** Kernels that work along dimensions. */
import {
  type ArgMaxAttrs,
  type CumsumAttrs,
  type SoftmaxAttrs,
  type SumAttrs,
  type TopKAttrs,
  util,
} from '@tensorflow/tfjs-core';
import { int32, int64 } from '../../at/core/dtype.js';
import type { Primitives } from '../../at/core/primitives/index.js';
import { type Shape, sameShape } from '../../at/core/shape.js';
import type { Tensor } from '../../at/core/tensor.js';
import { type Slide, planSlide, unpadded } from '../host/simd/arena/windows.js';
import { narrowed, reshaped } from '../host/views.js';
import { type FastKernel, copied, dimsOf, made, planned, scalar, total, unlessOverflowed } from './kernel.js';
import { fresh } from './results.js';

/** tfjs passes over a NaN, where PyTorch takes it as the extreme. */
const hasNaN = (host: Primitives, x: Tensor): boolean => Number.isNaN(total(host, 'max', x));

/** More terms than this lose too much precision in a running float32 sum. */
export const MAX_TERMS = 2 ** 12;

/** Sums images over their height and width as a single window, which adds in the order of tfjs's wasm backend. */
function planImageSum([batch, height, width, channels]: Shape): Slide | null {
  const places = height * width;
  return places > MAX_TERMS
    ? null
    : planSlide('sum', [batch, 1, 1, channels], [batch, places, 1, channels], unpadded([places, 1]));
}

type ReductionAttrs = SumAttrs & { reductionIndices?: number[] };

export const reduction = (op: 'sum' | 'mean' | 'prod' | 'max' | 'min'): FastKernel<ReductionAttrs> =>
  planned(({ x: sizes }, { axis, reductionIndices, keepDims }) => {
    const dims = util.parseAxisParam(reductionIndices ?? axis, sizes as number[]).toSorted((a, b) => a - b);
    if (dims.length === 0 || new Set(dims).size < dims.length) return null;
    const kept = sizes.map((size, dim) => (dims.includes(dim) ? 1 : size));
    const shape = keepDims ? kept : sizes.filter((_, dim) => !dims.includes(dim));
    const slide = op === 'mean' && sizes.length === 4 && sameShape(dims, [1, 2]) && planImageSum(sizes);
    return ({ x }, _, host) => {
      const out = fresh(kept, x.dtype);
      if (slide) slide(out, x);
      else host.reduce(out, op === 'mean' ? 'sum' : op, x, dims);
      if (op === 'mean') host.binary(out, 'div', out, scalar(x.numel() / out.numel()));
      return op === 'max' || op === 'min' ? reshaped(out, shape) : unlessOverflowed(host, reshaped(out, shape));
    };
  });

export const mean = reduction('mean');

export const argReduction =
  (op: 'max' | 'min'): FastKernel<ArgMaxAttrs> =>
  ({ x }, { axis }, host) => {
    const [dim] = dimsOf(axis, x);
    if (dim === undefined || hasNaN(host, x)) return null;
    const positions = made(x.sizes.with(dim, 1), int64, (out) => host.argReduce(out, op, x, dim));
    return reshaped(copied(host, positions, int32), x.sizes.toSpliced(dim, 1));
  };

export const scan =
  (op: 'sum' | 'prod'): FastKernel<CumsumAttrs> =>
  ({ x }, { axis, exclusive, reverse }, host) => {
    const length = x.sizes[axis];
    if (length === undefined) return null;
    const turned = (line: Tensor): Tensor =>
      reverse ? made(x.sizes, x.dtype, (out) => host.flip(out, line, [axis])) : line;
    const skipped = exclusive ? 1 : 0;
    const totals = made(x.sizes, x.dtype, (out) => {
      if (exclusive) host.fill(out, op === 'sum' ? 0 : 1);
      host.scan(
        narrowed(out, axis, skipped, length - skipped),
        op,
        narrowed(turned(x), axis, 0, length - skipped),
        axis,
      );
    });
    return turned(totals);
  };

export const topK: FastKernel<TopKAttrs> = ({ x }, { k, sorted }, host) => {
  if (!sorted || !(k > 0 && k <= x.size(-1)) || hasNaN(host, x)) return null;
  const [sizes, last] = [x.sizes.with(-1, k), x.ndim - 1];
  const positions = made(sizes, int64, (out) => host.argSort(out, x, last, true));
  return [made(sizes, x.dtype, (out) => host.gather(out, x, last, positions)), copied(host, positions, int32)];
};

export const softmax: FastKernel<SoftmaxAttrs> = ({ logits }, { dim }, host) => {
  const last = logits.ndim - 1;
  if (last < 0 || (dim !== -1 && dim !== last)) return null;
  return made(logits.sizes, logits.dtype, (out) => host.softmax(out, logits, last, false));
};

export const fft =
  (isInverse: boolean): FastKernel =>
  ({ input }, _, host) => {
    const length = input.sizes.at(-1);
    return length
      ? made(input.sizes, input.dtype, (out) => host.fft(out, input, length, isInverse, isInverse ? 1 / length : 1))
      : null;
  };
