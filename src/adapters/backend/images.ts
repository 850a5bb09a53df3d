/** Convolution and pooling. tfjs works out the padding, and its layouts become strides. */
import { backend_util } from '@tensorflow/tfjs-core';
import { float32, int64 } from '../../at/core/dtype.js';
import type { Primitives } from '../../at/core/primitives/index.js';
import type { Convolution, PoolWindow } from '../../at/core/primitives/network.js';
import { type Shape, numelOf, range, sameShape } from '../../at/core/shape.js';
import { type Tensor, permuted } from '../../at/core/tensor.js';
import { type Slide, planSlide } from '../host/simd/arena/windows.js';
import { reshaped, transposed } from '../host/views.js';
import { type Fusion, finishFor, finished } from './fusion.js';
import { type FastKernel, type Shapes, copied, made, planned, scalar, total, unlessOverflowed } from './kernel.js';
import { MAX_TERMS, mean } from './reductions.js';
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

function convolutionInfo({ x, filter }: Shapes, attrs: Attrs, isDepthwise: boolean): Info {
  const image = [...(x ?? attrs.inputShape)] as Shape4;
  const weights = [...(filter ?? attrs.filterShape)] as Shape4;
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

/** The gradient for an image that its windows cover exactly once: a product, whose rows are the windows. */
const untiling =
  ({ inShape, outShape: [batch, height, width, filters] }: Info, [down]: Shape): FastKernel<Attrs> =>
  ({ dy, filter }, _, host) => {
    const [places, length] = [batch * height * width, filter.numel() / filters];
    const windows = made([places, length], float32, (out) =>
      host.matmul(out, reshaped(dy, [places, filters]), transposed(reshaped(filter, [length, filters]))),
    );
    const lines = reshaped(windows, [batch * height, width, down, length / down]);
    return reshaped(copied(host, permuted(lines, [0, 2, 1, 3])), inShape);
  };

export const convolution = (wanted: Role, isDepthwise = false): FastKernel<Attrs> =>
  planned((shapes, given) => {
    const info = convolutionInfo(shapes, given, isDepthwise);
    const { inShape, filterShape, outShape, inChannels, outChannels } = info;
    const how: Convolution & PoolWindow = { ...windowOf(info), groups: isDepthwise ? inChannels : 1 };
    if (filterShape.at(-2) !== inChannels || !sameShape(shapes.dy ?? outShape, outShape) || !isRegular(info, how))
      return null;
    const rank = how.kernel.length;
    const isUsual = rank === 2 && info.dataFormat === 'channelsLast';

    const slides = wanted === 'dy' && isUsual && (!isDepthwise || inChannels === outChannels);
    const slide = slides && planSlide(isDepthwise ? 'depthwise' : 'dense', outShape, inShape, how);
    if (slide) {
      const finish = finishFor(outShape, shapes, given);
      return (inputs, attrs, host) => {
        const out = fresh(outShape);
        slide(out, inputs.x, inputs.filter, finish?.(inputs, attrs));
        return finish ? out : finished(out, inputs, attrs, host);
      };
    }
    const tiles = (size: number, d: number): boolean =>
      size === how.stride[d] && how.padding[d] === 0 && size * outShape[d + 1] === inShape[d + 1];
    if (wanted === 'x' && isUsual && !isDepthwise && how.kernel.every(tiles)) return untiling(info, how.kernel);

    return (inputs, attrs, host) => {
      const result = fresh({ x: inShape, filter: filterShape, dy: outShape }[wanted]);
      const { x = result, filter = result, dy = result } = inputs;
      const taps = reshaped(filter, [...how.kernel, inChannels / how.groups, outChannels]);
      const weight = permuted(taps, [rank + 1, rank, ...range(rank)]);
      const [input, output] = [asImage(x, info), asImage(dy, info)];
      if (wanted === 'dy') host.conv(output, input, weight, null, how);
      else if (wanted === 'x') host.convInputGrad(input, output, weight, how);
      else host.convWeightGrad(weight, output, input, how);
      return finished(result, inputs, attrs, host);
    };
  });

/** A gradient's kernel calls the image `input`, and the others call it `x`. */
const pooling = (plan: (info: Info, window: PoolWindow) => FastKernel<Attrs>): FastKernel<Attrs> =>
  planned(({ input, x = input, dy }, { filterSize, strides, pad, dimRoundingMode, dataFormat }) => {
    const compute = x.length === 4 ? backend_util.computePool2DInfo : backend_util.computePool3DInfo;
    const info = compute(x as never, filterSize, strides, 1, pad, dimRoundingMode) as Info;
    const window = windowOf(info);
    const seesImage = (before: number, d: number): boolean =>
      before < window.kernel[d] && (info.outShape[d + 1] - 1) * window.stride[d] - before < x[d + 1];
    const fits = dataFormat !== 'NCDHW' && sameShape(dy ?? info.outShape, info.outShape);
    return fits && isRegular(info, window) && window.padding.every(seesImage) ? plan(info, window) : null;
  });

const poolSlide = (kind: 'max' | 'sum', { outShape, inShape }: Info, window: PoolWindow): Slide | null =>
  inShape.length === 4 && numelOf(window.kernel) <= MAX_TERMS ? planSlide(kind, outShape, inShape, window) : null;

/** tfjs passes over a NaN in a window, where PyTorch takes it as the maximum. */
const unlessNaN = (host: Primitives, maxima: Tensor): Tensor | null =>
  Number.isNaN(total(host, 'max', maxima)) ? null : maxima;

export const maxPool = pooling((info, window) => {
  const slide = poolSlide('max', info, window);
  return ({ x }, _, host) => {
    const out = fresh(info.outShape);
    if (slide) slide(out, x);
    else host.maxPool(asImage(out, info), null, asImage(x, info), window);
    return slide ? out : unlessNaN(host, out);
  };
});

export const maxPoolGrad = pooling((info, window) => ({ input, dy }, _, host) => {
  const grad = asImage(dy, info);
  const [maxima, indices, out] = [fresh(grad.sizes), fresh(grad.sizes, int64), fresh(input.sizes)];
  host.maxPool(maxima, indices, asImage(input, info), window);
  host.maxPoolGrad(asImage(out, info), grad, indices, window);
  return unlessNaN(host, maxima) && out;
});

/** How many elements each window has within the image, in row-major order. */
function countsOf({ inShape, outShape }: Info, { kernel, stride, padding }: PoolWindow): number[] {
  return kernel.reduce(
    (counts, size, d) => {
      const starts = range(outShape[d + 1]).map((i) => i * stride[d] - padding[d]);
      const lengths = starts.map((start) => Math.min(start + size, inShape[d + 1]) - Math.max(start, 0));
      return counts.flatMap((count) => lengths.map((length) => count * length));
    },
    [1],
  );
}

/** Padding does not count towards a window's size. */
export const avgPool = pooling((info, window) => {
  const { inShape, outShape } = info;
  const counts = countsOf(info, window);
  // Only this stays in the plan, since the counts are as many as the places.
  const evenCount = new Set(counts).size === 1 ? counts[0] : null;
  if (counts.length === 1 && evenCount === numelOf(inShape.slice(1, -1))) {
    const whole = { axis: window.kernel.map((_, d) => d + 1), keepDims: true };
    return (inputs, _, host) => mean(inputs, whole, host);
  }
  const slide = poolSlide('sum', info, window);
  return ({ x }, _, host) => {
    const out = fresh(outShape);
    if (slide) slide(out, x);
    else host.sumPool(asImage(out, info), asImage(x, info), window);
    const divisors = evenCount ? scalar(evenCount) : fresh(out.sizes.with(0, 1).with(-1, 1));
    if (!evenCount) divisors.storage.write(float32).set(countsOf(info, window) as never);
    host.binary(out, 'div', out, divisors);
    return unlessOverflowed(host, out);
  };
});

/** In tfjs's gradient it does. */
export const avgPoolGrad = pooling((info, window) => ({ dy }, _, host) => {
  const out = fresh(info.inShape);
  host.sumPoolGrad(asImage(out, info), asImage(dy, info), window);
  host.binary(out, 'div', out, scalar(numelOf(window.kernel)));
  return out;
});
