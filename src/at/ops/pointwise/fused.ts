import {
  type ScalarLike,
  type Tensor,
  check,
  checkFits,
  computeType,
  imagOf,
  isFloatingOrComplex,
  isIntegralOrBool,
  isNumber,
  prims,
  scalarTensor,
  toNumber,
} from '../../core/index.js';
import { type Sig, op, saving } from '../../dispatch/index.js';
import { rsub, scaled } from './arithmetic.js';
import { fused } from './fusion.js';
import { type Computation, checkOutLikeInput, pointwise } from './rule.js';
import { conjugate } from './slopes.js';

function accumulation(name: 'addcmul' | 'addcdiv', combine: 'mul' | 'div'): Computation<{ value: ScalarLike }> {
  return (out, operands, { value }) => {
    const { dtype } = out;
    checkFits(value, computeType(dtype));
    const [x, a, b] = operands;
    if (dtype.is_floating_point) prims.fused(out, name, operands, toNumber(value));
    else prims.binary(out, 'add', x, a.mul(scalarTensor(value, dtype))[combine](b));
    return out;
  };
}

/** `input + value * tensor1 * tensor2`. */
export const addcmul: Sig.addcmul = op(
  pointwise('addcmul(Tensor self, Tensor tensor1, Tensor tensor2, *, Scalar value=1) -> Tensor', {
    kernel: ['addcmul_cpu_out', isNumber],
    compute: accumulation('addcmul', 'mul'),
    backward: {
      self: (g) => g,
      tensor1: saving('tensor2', (g, { tensor2, value }) => scaled(g, value).mul(conjugate(tensor2))),
      tensor2: saving('tensor1', (g, { tensor1, value }) => scaled(g, value).mul(conjugate(tensor1))),
    },
  }),
);

/** `input + value * tensor1 / tensor2`. */
export const addcdiv: Sig.addcdiv = op(
  pointwise('addcdiv(Tensor self, Tensor tensor1, Tensor tensor2, *, Scalar value=1) -> Tensor', {
    check: ({ tensor1, tensor2 }) =>
      check(
        !isIntegralOrBool(tensor1.dtype) || !isIntegralOrBool(tensor2.dtype),
        'Integer division with addcdiv is no longer supported, and in a future  release addcdiv will perform a true ' +
          'division of tensor1 and tensor2. The historic addcdiv behavior can be implemented as (input + value * ' +
          'torch.trunc(tensor1 / tensor2)).to(input.dtype) for integer inputs and as (input + value * tensor1 / ' +
          'tensor2) for float inputs. The future addcdiv behavior is just the latter implementation: (input + value ' +
          '* tensor1 / tensor2), for all dtypes.',
      ),
    compute: accumulation('addcdiv', 'div'),
    backward: {
      self: (g) => g,
      tensor1: saving('tensor2', (g, { tensor2, value }) => scaled(g, value).div(conjugate(tensor2))),
      tensor2: saving(['tensor1', 'tensor2'], (g, { tensor1, tensor2, value }) =>
        scaled(g.neg(), value).mul(conjugate(tensor1.div(tensor2.mul(tensor2)))),
      ),
    },
  }),
);

function checkLikeStart(start: Tensor, name: string, { dtype }: Tensor): void {
  check(
    dtype === start.dtype,
    () => `expected dtype ${start.dtype.cppName} for \`${name}\` but got dtype ${dtype.cppName}`,
  );
}

/** Steps from the nearer end, so that both ends are met exactly. */
const between = fused((start, end, weight) => {
  const isNearStart = weight.abs().lt(0.5);
  return start.where(isNearStart, end).add(weight.where(isNearStart, weight.sub(1)).mul(end.sub(start)));
});

/** `input + weight * (end - input)`. */
export const lerp: Sig.lerp = op(
  pointwise('lerp.Tensor(Tensor self, Tensor end, Tensor weight) -> Tensor', {
    node: 'LerpBackward1',
    checkOut: (args, out) => args.weight.ndim === 0 || checkOutLikeInput(args, out),
    check({ self, end, weight }) {
      checkLikeStart(self, 'end', end);
      if (weight.ndim > 0) checkLikeStart(self, 'weight', weight);
    },
    kernel: ['lerp_kernel_tensor', isFloatingOrComplex],
    compute: (out, operands) => between.as(out.dtype, ...operands),
    backward: {
      self: saving('weight', (g, { weight }) => g.mul(conjugate(rsub(weight, 1)))),
      end: saving('weight', (g, { weight }) => g.mul(conjugate(weight))),
      weight: saving(['self', 'end'], (g, { self, end }) => g.mul(conjugate(end.sub(self)))),
    },
  }),
  pointwise('lerp.Scalar(Tensor self, Tensor end, Scalar weight) -> Tensor', {
    check: ({ self, end }) => checkLikeStart(self, 'end', end),
    kernel: ['lerp_kernel_scalar', isFloatingOrComplex],
    compute(out, operands, { weight }) {
      checkFits(weight, computeType(out.dtype));
      if (out.dtype.is_complex) return between(...operands, scalarTensor(weight, out.dtype));
      prims.fused(out, 'lerp', operands, toNumber(weight));
      return out;
    },
    backward: {
      self: (g, { weight }) => (imagOf(weight) === 0 ? g.mul(1 - toNumber(weight)) : g.sub(scaled(g, weight))),
      end: (g, { weight }) => scaled(g, weight),
    },
  }),
);
