/** The elementwise steps, reductions and copies between a network's heavy kernels. */
import {
  type FusedBatchNormAttrs,
  type SoftmaxAttrs,
  type SumAttrs,
  type TransposeAttrs,
  backend_util,
  util,
} from '@tensorflow/tfjs-core';
import type { BinaryOp, UnaryOp } from '../../at/core/primitives/elementwise.js';
import type { Primitives } from '../../at/core/primitives/index.js';
import { type Tensor, permuted } from '../../at/core/tensor.js';
import { type FastKernel, floats, scalar, unlessOverflowed } from './kernel.js';

function pointwise(compute: (host: Primitives, out: Tensor, x: Tensor) => void): FastKernel<unknown> {
  return ({ inputs, backend, host }) => {
    const out = floats(inputs.x.shape);
    compute(host, out, backend.borrow(inputs.x));
    return backend.handOver(out);
  };
}

const unary = (op: UnaryOp): FastKernel<unknown> => pointwise((host, out, x) => host.unary(out, op, x));

function binary(op: BinaryOp): FastKernel<unknown> {
  return ({ inputs: { a, b }, backend, host }) => {
    const out = floats(backend_util.assertAndGetBroadcastShape(a.shape, b.shape));
    host.binary(out, op, backend.borrow(a), backend.borrow(b));
    return backend.handOver(out);
  };
}

function reduction(isMean: boolean): FastKernel<SumAttrs> {
  return (call) => {
    const {
      inputs: { x },
      attrs,
      backend,
      host,
    } = call;
    const dims = util.parseAxisParam(attrs.axis, x.shape).sort((a, b) => a - b);
    if (dims.length === 0 || new Set(dims).size < dims.length) return null;
    const out = floats(x.shape.map((size, dim) => (dims.includes(dim) ? 1 : size)));
    host.reduce(out, 'sum', backend.borrow(x), dims);
    if (isMean) host.binary(out, 'div', out, scalar(host, util.sizeFromShape(x.shape) / out.numel()));
    return unlessOverflowed(call, out, attrs.keepDims ? out.sizes : x.shape.filter((_, dim) => !dims.includes(dim)));
  };
}

const softmax: FastKernel<SoftmaxAttrs> = ({ inputs: { logits }, attrs, backend, host }) => {
  const last = logits.shape.length - 1;
  if (last < 0 || (attrs.dim !== -1 && attrs.dim !== last)) return null;
  const out = floats(logits.shape);
  host.softmax(out, backend.borrow(logits), last, false);
  return backend.handOver(out);
};

const transpose: FastKernel<TransposeAttrs> = ({ inputs: { x }, attrs, backend, host }) => {
  if (new Set(attrs.perm).size !== x.shape.length) return null;
  const source = permuted(backend.borrow(x), attrs.perm);
  const out = floats(source.sizes);
  host.copy(out, source);
  return backend.handOver(out);
};

/** For one statistic per channel, the last dimension. */
const batchNorm: FastKernel<FusedBatchNormAttrs> = ({ inputs, attrs, backend, host }) => {
  const channels = inputs.x.shape.slice(-1);
  const given = [inputs.mean, inputs.variance, inputs.scale, inputs.offset];
  if (given.some((info) => info && util.sizeFromShape(info.shape) !== channels[0])) return null;
  const [mean, variance, scale, offset] = given.map((info) => info && backend.borrow(info, channels));
  const [factor, out] = [floats(channels), floats(inputs.x.shape)];
  host.binary(factor, 'add', variance, scalar(host, attrs.varianceEpsilon ?? 0.001));
  host.unary(factor, 'rsqrt', factor);
  if (scale) host.binary(factor, 'mul', factor, scale);
  host.binary(out, 'sub', backend.borrow(inputs.x), mean);
  host.fused(out, 'addcmul', [offset ?? floats([]), out, factor], 1);
  return backend.handOver(out);
};

export const arithmeticKernels = {
  Add: binary('add'),
  Sub: binary('sub'),
  Multiply: binary('mul'),
  RealDiv: binary('div'),
  Maximum: binary('maximum'),
  Minimum: binary('minimum'),
  Neg: unary('neg'),
  Sqrt: unary('sqrt'),
  Rsqrt: unary('rsqrt'),
  Exp: unary('exp'),
  Log: unary('log'),
  Erf: unary('erf'),
  Tanh: unary('tanh'),
  Sigmoid: unary('sigmoid'),
  Square: pointwise((host, out, x) => host.binary(out, 'mul', x, x)),
  Relu: pointwise((host, out, x) => host.binary(out, 'maximum', x, scalar(host, 0))),
  Relu6: pointwise((host, out, x) => host.fused(out, 'clamp', [x, scalar(host, 0), scalar(host, 6)], 1)),
  Sum: reduction(false),
  Mean: reduction(true),
  Softmax: softmax,
  Transpose: transpose,
  FusedBatchNorm: batchNorm,
};
