import {
  type BinaryOp,
  type Tensor,
  check,
  checkKernel,
  floatingType,
  isIntegral,
  isRealNumber,
  numbersToCheck,
  prims,
  resultType,
} from '../../core/index.js';
import { type Definition, type Sig, alias, op, saving, zeroGradient } from '../../dispatch/index.js';
import { arithmetic, operand, pointwiseOutput, preciseOperand } from './pointwise.js';
import { ALL_FORMS, type Binary, binary, broadcasting, composed } from './rule.js';
import { conjugate, noDerivative } from './slopes.js';

function checkDivisor(out: Tensor, divisor: Tensor): void {
  check(!isIntegral(divisor.dtype) || out.numel() === 0 || !numbersToCheck(divisor).includes(0), 'ZeroDivisionError');
}

/** A division that keeps integers whole. */
function wholeDivision(name: BinaryOp, { self, other }: Binary, target?: Tensor): Tensor {
  const dtype = resultType([self, other]);
  const out = pointwiseOutput([self, other], dtype, target);
  checkKernel(`${name}_cpu`, dtype, isRealNumber);
  const divisor = (name.startsWith('div') ? preciseOperand : operand)(other, dtype, out);
  checkDivisor(out, divisor);
  prims.binary(out, name, operand(self, dtype, out), divisor);
  return out;
}

const trueDivision = ({ self, other }: Binary, target?: Tensor): Tensor =>
  arithmetic('div', self, other, floatingType(resultType([self, other])), target);

const gradientOfDivisor = (g: Tensor, { self, other }: Binary): Tensor =>
  g.neg().mul(conjugate(self.div(other).div(other)));

const TRUE_DIVISION: Definition<Binary, Tensor> = {
  node: 'DivBackward0',
  takesNumbers: true,
  also: ['Scalar'],
  forward: trueDivision,
  backward: {
    self: saving('other', (g, { other }) => g.div(conjugate(other))),
    other: saving(['self', 'other'], gradientOfDivisor),
  },
};

/** `input / other`, broadcast. Integers give floats, unless `rounding_mode` is `'trunc'` or `'floor'`. */
export const div: Sig.div = op(
  broadcasting('div.Tensor(Tensor self, Tensor other) -> Tensor', TRUE_DIVISION),
  broadcasting('div.Tensor_mode(Tensor self, Tensor other, *, str? rounding_mode) -> Tensor', {
    node: 'DivBackward2',
    takesNumbers: true,
    also: ['Scalar_mode'],
    forward(args, target) {
      const mode = args.rounding_mode;
      if (mode === null) return trueDivision(args, target);
      check(
        mode === 'trunc' || mode === 'floor',
        () => `div expected rounding_mode to be one of None, 'trunc', or 'floor' but found '${mode}'`,
      );
      return wholeDivision(`div_${mode}`, args, target);
    },
    backward: {
      self: saving('other', (g, { other, rounding_mode }) =>
        rounding_mode ? zeroGradient(g) : g.div(conjugate(other)),
      ),
      other: saving(['self', 'other'], (g, args) =>
        args.rounding_mode ? zeroGradient(g) : gradientOfDivisor(g, args),
      ),
    },
  }),
);

/** Another name for `div`. */
export const divide: Sig.divide = alias('divide', div);

/** `div` without rounding. */
export const true_divide: Sig.true_divide = op(
  broadcasting('true_divide.Tensor(Tensor self, Tensor other) -> Tensor', TRUE_DIVISION),
);

/** Python's `input // other`: the quotient, rounded down. */
export const floor_divide: Sig.floor_divide = op(
  broadcasting('floor_divide(Tensor self, Tensor other) -> Tensor', {
    node: 'torch::autograd::NotImplemented',
    takesNumbers: true,
    also: ['Tensor', 'Scalar'],
    forward: (args, target) => wholeDivision('div_floor', args, target),
    backward: noDerivative('floor_divide'),
  }),
);

function modulus(name: 'remainder' | 'fmod', rounding_mode: string): Definition<Binary, Tensor> {
  return {
    takesNumbers: 'other',
    also: ['Scalar'],
    forward: (args, target) => wholeDivision(name, args, target),
    backward: {
      self: (g) => g,
      other: saving(['self', 'other'], (g, { self, other }) => g.neg().mul(self.div(other, { rounding_mode }))),
    },
  };
}

/** Python's `input % other`, which has the sign of `other`. */
export const remainder: Sig.remainder = op(
  broadcasting('remainder.Tensor(Tensor self, Tensor other) -> Tensor', modulus('remainder', 'floor')),
  broadcasting('remainder.Scalar_Tensor(Tensor self, Tensor other) -> Tensor', {
    ...modulus('remainder', 'floor'),
    forms: ['function'],
    takesNumbers: 'self',
    also: [],
  }),
);

/** JavaScript's `input % other`, which has the sign of `input`. */
export const fmod: Sig.fmod = op(
  broadcasting('fmod.Tensor(Tensor self, Tensor other) -> Tensor', modulus('fmod', 'trunc')),
);

/** The greatest common divisor of integers. */
export const gcd: Sig.gcd = binary('gcd', {
  forms: ALL_FORMS,
  kernel: ['gcd_cpu', isIntegral],
  compute: 'gcd',
  backward: null,
});

/** The least common multiple of integers. */
export const lcm: Sig.lcm = binary('lcm', {
  forms: ALL_FORMS,
  kernel: ['lcm_cpu', isIntegral],
  compute: composed(([a, b]) => {
    const common = a.gcd(b);
    return a
      .floor_divide(common.add(common.eq(0)))
      .mul_(b)
      .abs_();
  }),
  backward: null,
});
