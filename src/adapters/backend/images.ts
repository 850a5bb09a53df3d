/** Convolution and pooling. tfjs works out the padding, and its layouts become strides. */
import { backend_util } from '@tensorflow/tfjs-core';
import { int64 } from '../../at/core/dtype.js';
import type { Primitives } from '../../at/core/primitives/index.js';
import type { Convolution, PoolWindow } from '../../at/core/primitives/network.js';
import { type Shape, numelOf, range, sameShape } from '../../at/core/shape.js';
import { type Tensor, permuted } from '../../at/core/tensor.js';
import { slide } from '../host/simd/arena/windows.js';
import { reshaped } from '../host/views.js';
import { type Fusion, finishOf, finished } from './fusion.js';
import { type FastKernel, type Inputs, scalar, total, unlessOverflowed } from './kernel.js';
import { MAX_TERMS, reduction } from './reductions.js';
import { fresh } from './results.js';

/** For three spatial dimensions, tfjs's functions take and give the same with a depth. */
type Info = backend_util.Conv2DInfo &
  Partial<Pick<backend_util.Conv3DInfo, 'filterDepth' | 'strideDepth' | 'dilationDepth'>> & {
    padInfo: { front?: number };
  };
type Shape4 = [number, number, number, number];

interface Attrs extends Fusion {
  readonly strides: number;
  readonly dilations?: number;
  readonly pad: 'same' | 'valid';
  readonly dimRoundingMode?: 'floor' | 'round' | 'ceil';
  readonly filterSize: number;
  readonly inputShape: Shape4;
  readonly filterShape: Shape4;
}

function windowOf(info: Info): PoolWindow {
  const spatial = (...values: (number | undefined)[]): Shape => values.slice(2 - info.inShape.length) as Shape;
  return {
    kernel: spatial(info.filterDepth, info.filterHeight, info.filterWidth),
    stride: spatial(info.strideDepth, info.strideHeight, info.strideWidth),
    padding: spatial(info.padInfo.front, info.padInfo.top, info.padInfo.left),
    dilation: spatial(info.dilationDepth, info.dilationHeight, info.dilationWidth),
  };
}

const isCount = (value: number): boolean => Number.isInteger(value) && value >= 0;

/** Whether the stock kernel would have nothing odd to do, such as to refuse the call. */
function isRegular({ outShape }: Info, { padding, stride, dilation }: PoolWindow): boolean {
  const hasSizes = outShape.every((size) => size > 0 && isCount(size)) && padding.every(isCount);
  return hasSizes && (numelOf(stride) === 1 || numelOf(dilation) === 1);
}

const asImage = (x: Tensor, { dataFormat }: Info): Tensor =>
  dataFormat === 'channelsLast' ? permuted(x, range(x.ndim - 1).toSpliced(1, 0, x.ndim - 1)) : x;

/** A convolution's three tensors. One of them is to be computed, from the other two. */
type Role = 'x' | 'filter' | 'dy';

function convolutionInfo({ x, filter }: Inputs, attrs: Attrs, isDepthwise: boolean): Info {
  const image = (x?.sizes ?? attrs.inputShape) as Shape4;
  const weights = (filter?.sizes ?? attrs.filterShape) as Shape4;
  const { strides, dilations, pad, dimRoundingMode, dataFormat } = attrs;
  if (image.length > 4)
    return backend_util.computeConv3DInfo(image as never, weights as never, strides, dilations ?? 1, pad) as never;
  const format = dataFormat === 'NCHW' && !isDepthwise ? 'channelsFirst' : 'channelsLast';
  return backend_util.computeConv2DInfo(
    image,
    weights,
    strides,
    dilations ?? 1,
    pad,
    dimRoundingMode,
    isDepthwise,
    format,
  );
}

export const convolution =
  (wanted: Role, isDepthwise = false): FastKernel<Attrs> =>
  (inputs, attrs, host) => {
    const info = convolutionInfo(inputs, attrs, isDepthwise);
    const { inShape, filterShape, outShape, inChannels, outChannels } = info;
    const how: Convolution & PoolWindow = Object.assign(windowOf(info), { groups: isDepthwise ? inChannels : 1 });
    if (
      filterShape.at(-2) !== inChannels ||
      !sameShape(inputs.dy?.sizes ?? outShape, outShape) ||
      !isRegular(info, how)
    )
      return null;
    const result = fresh({ x: inShape, filter: filterShape, dy: outShape }[wanted]);
    const { x = result, filter = result, dy = result } = inputs;

    if (
      wanted === 'dy' &&
      x.ndim === 4 &&
      info.dataFormat === 'channelsLast' &&
      (!isDepthwise || inChannels === outChannels)
    ) {
      const finish = finishOf(result, inputs, attrs);
      if (slide(isDepthwise ? 'depthwise' : 'dense', result, x, how, filter, finish ?? {}))
        return finish ? result : finished(result, inputs, attrs, host);
    }
    const rank = how.kernel.length;
    const weight = permuted(reshaped(filter, [...how.kernel, inChannels / how.groups, outChannels]), [
      rank + 1,
      rank,
      ...range(rank),
    ]);
    const [input, output] = [asImage(x, info), asImage(dy, info)];
    if (wanted === 'dy') host.conv(output, input, weight, null, how);
    else if (wanted === 'x') host.convInputGrad(input, output, weight, how);
    else host.convWeightGrad(weight, output, input, how);
    return finished(result, inputs, attrs, host);
  };

interface Pooling {
  readonly x: Tensor;
  readonly dy: Tensor;
  readonly window: PoolWindow;
  readonly info: Info;
  readonly host: Primitives;
}

const pooling =
  (kernel: (call: Pooling) => Tensor | null): FastKernel<Attrs> =>
  ({ input, x = input, dy }, attrs, host) => {
    const { filterSize, strides, pad, dimRoundingMode } = attrs;
    const compute = x.ndim === 4 ? backend_util.computePool2DInfo : backend_util.computePool3DInfo;
    const info = compute(x.sizes as never, filterSize, strides, 1, pad, dimRoundingMode) as Info;
    const window = windowOf(info);
    const seesImage = (before: number, d: number): boolean =>
      before < window.kernel[d] && (info.outShape[d + 1] - 1) * window.stride[d] - before < x.sizes[d + 1];
    const fits = attrs.dataFormat !== 'NCDHW' && sameShape(dy?.sizes ?? info.outShape, info.outShape);
    return fits && isRegular(info, window) && window.padding.every(seesImage)
      ? kernel({ x, dy, window, info, host })
      : null;
  };

/** tfjs passes over a NaN in a window, where PyTorch takes it as the maximum. */
const unlessNaN = (host: Primitives, maxima: Tensor): Tensor | null =>
  Number.isNaN(total(host, 'max', maxima)) ? null : maxima;

export const maxPool = pooling(({ x, window, info, host }) => {
  const out = fresh(info.outShape);
  if (x.ndim === 4 && slide('max', out, x, window)) return out;
  host.maxPool(asImage(out, info), null, asImage(x, info), window);
  return unlessNaN(host, out);
});

export const maxPoolGrad = pooling(({ x, dy, window, info, host }) => {
  const grad = asImage(dy, info);
  const [maxima, indices, out] = [fresh(grad.sizes), fresh(grad.sizes, int64), fresh(x.sizes)];
  host.maxPool(maxima, indices, asImage(x, info), window);
  host.maxPoolGrad(asImage(out, info), grad, indices, window);
  return unlessNaN(host, maxima) && out;
});

/** Padding does not count towards a window's size. */
export const avgPool = pooling(({ x, window, info, host }) => {
  const [out, places] = [fresh(info.outShape), x.sizes.slice(1, -1)];
  const isWhole = sameShape(window.kernel, places) && out.numel() * numelOf(places) === x.numel();
  if (isWhole && !window.padding.some(Boolean))
    return reduction('mean')({ x }, { axis: places.map((_, d) => d + 1), keepDims: true }, host) as Tensor | null;
  if (x.ndim > 4 || numelOf(window.kernel) > MAX_TERMS || !slide('sum', out, x, window)) {
    host.sumPool(asImage(out, info), asImage(x, info), window);
  }
  let counts = [1];
  for (const [d, size] of places.entries()) {
    const lengths = range(out.sizes[d + 1]).map((i) => {
      const start = i * window.stride[d] - window.padding[d];
      return Math.min(start + window.kernel[d], size) - Math.max(start, 0);
    });
    counts = counts.flatMap((count) => lengths.map((length) => count * length));
  }
  const isEven = counts.every((count) => count === counts[0]);
  const divisors = isEven ? scalar(counts[0]) : fresh(out.sizes.with(0, 1).with(-1, 1));
  if (!isEven) divisors.storage.adopt(new Float32Array(counts));
  host.binary(out, 'div', out, divisors);
  return unlessOverflowed(host, out);
});

/** In tfjs's gradient it does. */
export const avgPoolGrad = pooling(({ x, dy, window, info, host }) => {
  const out = fresh(x.sizes);
  host.sumPoolGrad(asImage(out, info), asImage(dy, info), window);
  host.binary(out, 'div', out, scalar(numelOf(window.kernel)));
  return out;
});
