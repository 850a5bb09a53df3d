/** Convolution and pooling. tfjs works out the padding, and its layouts become strides. */
import { type TensorInfo, backend_util } from '@tensorflow/tfjs-core';
import { int64 } from '../../at/core/dtype.js';
import type { Convolution, PoolWindow } from '../../at/core/primitives/network.js';
import type { Shape } from '../../at/core/shape.js';
import { type Tensor, newTensor, permuted, viewOf } from '../../at/core/tensor.js';
import { reshaped } from '../host/views.js';
import { type Call, type FastKernel, floats, fused, scalar, unlessOverflowed } from './kernel.js';

type Info = backend_util.Conv2DInfo;
type Shape4 = [number, number, number, number];

interface Attrs {
  readonly strides: number | [number, number];
  readonly dilations?: number | [number, number];
  readonly pad: Parameters<typeof backend_util.computeConv2DInfo>[4];
  readonly dimRoundingMode?: 'floor' | 'round' | 'ceil';
  readonly dataFormat?: 'NHWC' | 'NCHW';
  readonly filterSize: number | [number, number];
  readonly inputShape: Shape4;
  readonly filterShape: Shape4;
}

/** Whether the stock kernel would have nothing odd to do, such as to refuse the call. */
function isRegular({ outShape, padInfo, strideHeight, strideWidth, dilationHeight, dilationWidth }: Info): boolean {
  const counts = [...outShape, padInfo.top + 1, padInfo.left + 1];
  const isStridedAndDilated = strideHeight * strideWidth > 1 && dilationHeight * dilationWidth > 1;
  return counts.every((count) => Number.isInteger(count) && count > 0) && !isStridedAndDilated;
}

function windowOf(info: Info): PoolWindow {
  return {
    kernel: [info.filterHeight, info.filterWidth],
    stride: [info.strideHeight, info.strideWidth],
    padding: [info.padInfo.top, info.padInfo.left],
    dilation: [info.dilationHeight, info.dilationWidth],
  };
}

const asImage = (tensor: Tensor, { dataFormat }: Info): Tensor =>
  dataFormat === 'channelsLast' ? permuted(tensor, [0, 3, 1, 2]) : tensor;

/** A convolution's three tensors. One of them is to be computed, from the other two. */
type Role = 'x' | 'filter' | 'dy';

function convolution(wanted: Role, depthwise: boolean): FastKernel<Attrs> {
  return ({ inputs, attrs, backend, host }) => {
    const info = backend_util.computeConv2DInfo(
      (inputs.x?.shape ?? attrs.inputShape) as Shape4,
      (inputs.filter?.shape ?? attrs.filterShape) as Shape4,
      attrs.strides,
      attrs.dilations ?? 1,
      attrs.pad,
      attrs.dimRoundingMode,
      depthwise,
      depthwise ? 'channelsLast' : backend_util.convertConv2DDataFormat(attrs.dataFormat ?? 'NHWC'),
    );
    const shapes: Record<Role, Shape> = { x: info.inShape, filter: info.filterShape, dy: info.outShape };
    const fits = info.filterShape[2] === info.inChannels && String(inputs.dy?.shape ?? shapes.dy) === String(shapes.dy);
    if (!fits || !isRegular(info)) return null;
    const result = floats(shapes[wanted]);
    const tensor = (role: Role): Tensor => (role === wanted ? result : backend.borrow(inputs[role]));
    const how: Convolution = { ...windowOf(info), groups: depthwise ? info.inChannels : 1 };
    const filterSizes = [info.filterHeight, info.filterWidth, info.inChannels / how.groups, info.outChannels];
    const weight = permuted(reshaped(tensor('filter'), filterSizes), [3, 2, 0, 1]);
    const [input, output] = [asImage(tensor('x'), info), asImage(tensor('dy'), info)];
    if (wanted === 'dy') host.conv(output, input, weight, null, how);
    else if (wanted === 'x') host.convInputGrad(input, output, weight, how);
    else host.convWeightGrad(weight, output, input, how);
    return backend.handOver(result);
  };
}

function pooling(kernel: (call: Call<Attrs>, info: Info, input: Tensor) => TensorInfo | null): FastKernel<Attrs> {
  return (call) => {
    const { filterSize, strides, pad, dimRoundingMode } = call.attrs;
    const x = call.inputs.x ?? call.inputs.input;
    const info = backend_util.computePool2DInfo(x.shape as Shape4, filterSize, strides, 1, pad, dimRoundingMode);
    const { kernel: sizes, stride, padding } = windowOf(info);
    const seesImage = (d: number): boolean =>
      padding[d] < sizes[d] && (info.outShape[d + 1] - 1) * stride[d] - padding[d] < info.inShape[d + 1];
    return isRegular(info) && [0, 1].every(seesImage)
      ? kernel(call, info, asImage(call.backend.borrow(x), info))
      : null;
  };
}

/** tfjs passes over a NaN in a window, where PyTorch takes it as the maximum. */
function hasNaN(tensor: Tensor): boolean {
  const values = tensor.storage.read(tensor.dtype);
  for (let i = 0; i < values.length; i++) if (Number.isNaN(values[i])) return true;
  return false;
}

const maxPool = pooling(({ backend, host }, info, input) => {
  const out = floats(info.outShape);
  host.maxPool(asImage(out, info), null, input, windowOf(info));
  return hasNaN(out) ? null : backend.handOver(out);
});

const maxPoolGrad = pooling(({ inputs, backend, host }, info, input) => {
  const grad = asImage(backend.borrow(inputs.dy), info);
  const [maxima, indices] = [floats(grad.sizes), newTensor(grad.sizes, int64)];
  host.maxPool(maxima, indices, input, windowOf(info));
  if (hasNaN(maxima)) return null;
  const out = floats(info.inShape);
  host.maxPoolGrad(asImage(out, info), grad, indices, windowOf(info));
  return backend.handOver(out);
});

/** Padding does not count towards a window's size. */
const avgPool = pooling((call, info, input) => {
  const { host } = call;
  const out = floats(info.outShape);
  const image = asImage(out, info);
  const counts = floats([1, 1, info.outHeight, info.outWidth]);
  host.sumPool(counts, viewOf(scalar(host, 1), [1, 1, info.inHeight, info.inWidth], [0, 0, 0, 0]), windowOf(info));
  host.sumPool(image, input, windowOf(info));
  host.binary(image, 'div', image, counts);
  return unlessOverflowed(call, out);
});

/** In tfjs's gradient it does. */
const avgPoolGrad = pooling(({ inputs, backend, host }, info) => {
  const out = floats(info.inShape);
  host.sumPoolGrad(asImage(out, info), asImage(backend.borrow(inputs.dy), info), windowOf(info));
  host.binary(out, 'div', out, scalar(host, info.filterHeight * info.filterWidth));
  return backend.handOver(out);
});

export const imageKernels = {
  Conv2D: convolution('dy', false),
  Conv2DBackpropInput: convolution('x', false),
  Conv2DBackpropFilter: convolution('filter', false),
  FusedConv2D: fused(convolution('dy', false)),
  DepthwiseConv2dNative: convolution('dy', true),
  DepthwiseConv2dNativeBackpropInput: convolution('x', true),
  DepthwiseConv2dNativeBackpropFilter: convolution('filter', true),
  FusedDepthwiseConv2D: fused(convolution('dy', true)),
  MaxPool: maxPool,
  MaxPoolGrad: maxPoolGrad,
  AvgPool: avgPool,
  AvgPoolGrad: avgPoolGrad,
};
