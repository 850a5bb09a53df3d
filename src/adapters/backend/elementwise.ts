import { type CastAttrs, type FusedBatchNormAttrs, backend_util } from '@tensorflow/tfjs-core';
import { type DType, bool, float32, int32 } from '../../at/core/dtype.js';
import type { BinaryOp, UnaryOp } from '../../at/core/primitives/elementwise.js';
import type { Primitives } from '../../at/core/primitives/index.js';
import type { Formula } from '../../at/core/primitives/shortcuts.js';
import { type Shape, sameShape } from '../../at/core/shape.js';
import type { Tensor } from '../../at/core/tensor.js';
import { firstElement, scalarTensor } from '../../at/core/values.js';
import { reshaped } from '../host/views.js';
import { type FastKernel, copied, hasOneDType, made, scalar } from './kernel.js';
import { fresh } from './results.js';

function broadcast(tensors: readonly Tensor[]): Shape {
  let shape = tensors[0].sizes;
  for (const { sizes } of tensors)
    if (!sameShape(shape, sizes)) shape = backend_util.assertAndGetBroadcastShape(shape as number[], sizes as number[]);
  return shape;
}

export const unary =
  (op: UnaryOp): FastKernel =>
  ({ x }, _, host) =>
    made(x.sizes, op === 'isnan' ? bool : x.dtype, (out) => host.unary(out, op, x));

export const binary =
  (op: BinaryOp, result?: DType): FastKernel =>
  ({ a, b }, _, host) =>
    a.dtype === b.dtype ? made(broadcast([a, b]), result ?? a.dtype, (out) => host.binary(out, op, a, b)) : null;

/** For what only JavaScript's own arithmetic gives exactly. */
const mapped =
  (formula: (a: number, b: number) => number, result?: DType): FastKernel =>
  ({ a, b }, _, host) =>
    made(broadcast([a, b]), result ?? a.dtype, (out) =>
      host.map(out, out.dtype === int32 ? (x, y) => formula(x, y) | 0 : formula, [a, b]),
    );

export const floorDiv = mapped((a, b) => Math.floor(a / b), int32);
export const mod = mapped((a, b) => (a < 0 === b < 0 ? a % b : ((a % b) + b) % b));

/** JavaScript and C differ on 1 to a power that is not finite. */
export const pow: FastKernel = (inputs, attrs, host) => {
  const isPlain = inputs.b.dtype === float32 && inputs.b.numel() === 1 && Number.isFinite(firstElement(inputs.b));
  return (isPlain ? binary('pow') : mapped(Math.pow))(inputs, attrs, host);
};

function evaluated(host: Primitives, formula: Formula, operands: readonly Tensor[]): Tensor | null {
  const out = fresh(broadcast(operands));
  return host.evaluate(out, formula, operands, out.sizes) ? out : null;
}

/** The formula's operands are the inputs or, failing those, the attributes of the given names. */
function formula(operands: string, body: Formula): FastKernel<Record<string, number>> {
  const names = operands.split(' ');
  return (inputs, attrs, host) =>
    evaluated(
      host,
      body,
      names.map((name) => inputs[name] ?? scalar(attrs[name])),
    );
}

const leaky = formula('x alpha', (x, alpha) => x.mul(alpha).where(x.lt(0), x));

export const formulas = {
  Square: formula('x', (x) => x.mul(x)),
  SquaredDifference: formula('a b', (a, b) => a.sub(b).mul(a.sub(b))),
  ClipByValue: formula('x clipValueMin clipValueMax', (x, low, high) =>
    high.where(x.gt(high), low.where(x.lt(low), x)),
  ),
  Step: formula('x alpha', (x, alpha) => alpha.where(x.le(0), x.where(x.isnan(), 1))),
  Relu6: formula('x', (x) => x.relu().where(x.le(6).bitwise_or(x.isnan()), 6)),
  Prelu: leaky,
  LeakyRelu: leaky,
  Elu: formula('x', (x) => x.where(x.ge(0), x.expm1())),
  EluGrad: formula('dy y', (dy, y) => dy.where(y.ge(0), dy.mul(y.add(1)))),
  Selu: formula('x', (x) => x.mul(backend_util.SELU_SCALE).where(x.ge(0), x.expm1().mul(backend_util.SELU_SCALEALPHA))),
  Softplus: formula('x', (x) => x.relu().add(x.abs().neg().exp().log1p())),
};

const standardize: Formula = (x, mean, factor, offset) => x.sub(mean).mul(factor).add(offset);

/** For one statistic per channel, the last dimension. */
export const batchNorm: FastKernel<FusedBatchNormAttrs> = (inputs, { varianceEpsilon }, host) => {
  const channels = inputs.x.sizes.slice(-1);
  const given = [inputs.mean, inputs.variance, inputs.scale, inputs.offset];
  if (given.some((one) => one && one.numel() !== channels[0])) return null;
  const [mean, variance, scale, offset] = given.map((one) => one && reshaped(one, channels));
  const factor = fresh(channels);
  host.binary(factor, 'add', variance, scalar(varianceEpsilon ?? 0.001));
  host.unary(factor, 'rsqrt', factor);
  if (scale) host.binary(factor, 'mul', factor, scale);
  return evaluated(host, standardize, [inputs.x, mean, factor, offset ?? scalar(0)]);
};

/** tfjs has checked that the shapes and dtypes agree. */
export const addN: FastKernel = (inputs, _, host) => {
  const [first, ...others] = Object.values(inputs);
  if (others.length === 0) return null;
  return made(first.sizes, first.dtype, (out) => others.forEach((x, i) => host.binary(out, 'add', i ? out : first, x)));
};

export const select: FastKernel = ({ condition, t, e }, _, host) =>
  condition.dtype === bool && hasOneDType([t, e]) && [condition, e].every(({ sizes }) => sameShape(sizes, t.sizes))
    ? made(t.sizes, t.dtype, (out) => host.where(out, condition, t, e))
    : null;

export const cast: FastKernel<CastAttrs> = ({ x }, { dtype }, host) => {
  if (dtype === x.dtype.name) return null;
  if (dtype === 'float32') return copied(host, x, float32);
  if (dtype === 'bool') return made(x.sizes, bool, (out) => host.binary(out, 'ne', x, scalarTensor(0, x.dtype)));
  // A typed array makes 0 of a NaN, as tfjs does and C++ does not.
  return dtype === 'int32'
    ? made(x.sizes, int32, (out) => out.storage.write(int32).set(x.storage.read(x.dtype) as never))
    : null;
};
