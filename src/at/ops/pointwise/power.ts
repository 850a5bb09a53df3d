import {
  Category,
  type DType,
  Scalar,
  type ScalarLike,
  Tensor,
  categoryOf,
  check,
  checkFits,
  complex128,
  float64,
  imagOf,
  isIntegralOrBool,
  isNumber,
  prims,
  resultType,
  scalarEquals,
  scalarTensor,
  toNumber,
  wrapNumber,
} from '../../core/index.js';
import { type Sig, op, saving, zeroGradient } from '../../dispatch/index.js';
import { fused } from './fusion.js';
import { ALL_FORMS, FUNCTION_ONLY, type Rule, type Unary, broadcasting, floatUnary, pointwise } from './rule.js';
import { conjugate, promoted, slopeFromResult } from './slopes.js';
import { where } from './where.js';

/** `1 / input`. */
export const reciprocal: Sig.reciprocal = floatUnary('reciprocal', {
  compute: 'reciprocal',
  backward: slopeFromResult((y) => y.mul(y).neg()),
});

/** The square root. */
export const sqrt: Sig.sqrt = floatUnary('sqrt', {
  compute: 'sqrt',
  backward: { self: saving('result', (g, { result }) => g.div(conjugate(result).mul(2))) },
});

/** `1 / sqrt(input)`. */
export const rsqrt: Sig.rsqrt = floatUnary('rsqrt', {
  compute: 'rsqrt',
  backward: slopeFromResult((y) => y.pow(3).mul(-0.5)),
});

type Power = Unary & { exponent: Tensor };

function gradientOfBase(g: Tensor, base: Tensor, exponent: Tensor): Tensor {
  const [x, n] = [promoted(base, g.dtype), promoted(exponent, g.dtype)];
  return where(n.eq(0), 0, g.mul(conjugate(n.mul(x.pow(n.sub(1))))));
}

function gradientOfExponent(g: Tensor, base: Tensor, exponent: Tensor, result: Tensor): Tensor {
  const x = promoted(base, g.dtype);
  const isNotNegative = exponent.dtype.is_complex
    ? exponent.imag.eq(0).logical_and(exponent.real.ge(0))
    : exponent.ge(0);
  return g.mul(where(x.eq(0).logical_and(isNotNegative), 0, conjugate(result.mul(x.log()))));
}

const TENSOR_POWER: Rule<Power> = {
  node: 'PowBackward1',
  kernel: ['pow', isNumber],
  compute: 'pow',
  backward: {
    self: saving(['self', 'exponent'], (g, { self, exponent }) => gradientOfBase(g, self, exponent)),
    exponent: saving(['self', 'exponent', 'result'], (g, { self, exponent, result }) =>
      gradientOfExponent(g, self, exponent, result),
    ),
  },
};

const ROOTS = new Map([
  [0.5, 'sqrt'],
  [-0.5, 'rsqrt'],
  [-1, 'reciprocal'],
] as const);

const cubed = fused((x) => x.mul(x).mul(x));

/** The common exponents have faster forms, which PyTorch takes too and which differ at zero and infinity. */
function raise(out: Tensor, x: Tensor, exponent: ScalarLike): Tensor {
  const n = imagOf(exponent) === 0 ? toNumber(exponent) : NaN;
  const root = ROOTS.get(n as -1);
  if (n === 3 && x.dtype.is_floating_point && x.dtype.itemsize > 2) return cubed(x);
  if (n === 0) prims.fill(out, 1);
  else if (n === 1) prims.copy(out, x);
  else if (n === 2) prims.binary(out, 'mul', x, x);
  else if (n === 3) prims.binary(out, 'mul', x.mul(x), x);
  else if (n === -2) prims.unary(out, 'reciprocal', x.mul(x));
  else if (root) prims.unary(out, root, x);
  else {
    if (x.dtype.itemsize < 4 || isIntegralOrBool(x.dtype)) checkFits(exponent, x.dtype);
    prims.binary(out, 'pow', x, scalarTensor(exponent, x.dtype));
  }
  return out;
}

const lessOne = (n: ScalarLike): ScalarLike =>
  imagOf(n) === 0 ? toNumber(n) - 1 : Scalar.complex(toNumber(n) - 1, imagOf(n));

const NUMBER_POWER: Rule<Unary & { exponent: ScalarLike }> = {
  node: 'PowBackward0',
  compute: (out, [x], { exponent }) => raise(out, x, exponent),
  backward: {
    self: saving('self', (g, { self, exponent }) => {
      if (scalarEquals(exponent, 0)) return zeroGradient(g);
      const x = promoted(self, g.dtype);
      return g.mul(conjugate((scalarEquals(exponent, 2) ? x : x.pow(lessOne(exponent))).mul(exponent)));
    }),
  },
};

const POWER_OF_NUMBER: Rule<{ self: ScalarLike; exponent: Tensor }> = {
  forms: FUNCTION_ONLY,
  node: 'PowBackward2',
  compute(out, [n], { self }) {
    if (scalarEquals(self, 1)) prims.fill(out, 1);
    else prims.binary(out, 'pow', scalarTensor(self, n.dtype), n);
    return out;
  },
  backward: {
    exponent: saving(['exponent', 'result'], (g, { self, exponent, result }) =>
      gradientOfExponent(g, wrapNumber(self), exponent, result),
    ),
  },
};

/** The dtype of a tensor combined with a Python number. */
export function typeWithNumber(tensor: Tensor, value: ScalarLike): DType {
  return categoryOf(value) <= tensor.dtype.category ? tensor.dtype : resultType([tensor, wrapNumber(value)]);
}

/** `input ** exponent`. Either may be a number. */
export const pow: Sig.pow = op(
  pointwise('pow.Tensor_Tensor(Tensor self, Tensor exponent) -> Tensor', TENSOR_POWER),
  pointwise('pow.Tensor_Scalar(Tensor self, Scalar exponent) -> Tensor', {
    ...NUMBER_POWER,
    check: ({ self, exponent }) =>
      check(
        !isIntegralOrBool(self.dtype) || categoryOf(exponent) > Category.integer || toNumber(exponent) >= 0,
        'Integers to negative integer powers are not allowed.',
      ),
    promote: (_, { self, exponent }) => typeWithNumber(self, exponent),
  }),
  pointwise('pow.Scalar(Scalar self, Tensor exponent) -> Tensor', {
    ...POWER_OF_NUMBER,
    promote: (_, { self, exponent }) => typeWithNumber(exponent, self),
    kernel: ['pow', isNumber],
  }),
);

type Operands = { self: Tensor | ScalarLike; exponent: Tensor | ScalarLike };

function doubleType({ self, exponent }: Operands): DType {
  const isComplex = (value: Tensor | ScalarLike): boolean =>
    value instanceof Tensor ? value.dtype.is_complex : categoryOf(value) === Category.complex;
  return isComplex(self) || isComplex(exponent) ? complex128 : float64;
}

function checkDouble(role: string, args: Operands, { dtype }: Tensor): void {
  const wanted = doubleType(args);
  check(
    dtype === wanted,
    () => `the ${role} has dtype ${dtype.scalarName} but the operation's result requires dtype ${wanted.scalarName}`,
  );
}

const IN_DOUBLES: Pick<Rule<Operands>, 'check' | 'checkOut' | 'promote'> = {
  checkOut: (args, out) => checkDouble('output given to float_power', args, out),
  check: (args, target) => target && checkDouble('base given to float_power_', args, target),
  promote: (_, args) => doubleType(args),
};

/** `input ** exponent` in double precision, whatever the dtypes. */
export const float_power: Sig.float_power = op(
  pointwise('float_power.Tensor_Tensor(Tensor self, Tensor exponent) -> Tensor', { ...TENSOR_POWER, ...IN_DOUBLES }),
  pointwise('float_power.Tensor_Scalar(Tensor self, Scalar exponent) -> Tensor', { ...NUMBER_POWER, ...IN_DOUBLES }),
  pointwise('float_power.Scalar(Scalar self, Tensor exponent) -> Tensor', { ...POWER_OF_NUMBER, ...IN_DOUBLES }),
);

/** `input ** 2`. */
export const square: Sig.square = op(
  broadcasting('square(Tensor self) -> Tensor', { forms: ALL_FORMS, forward: ({ self }) => self.pow(2) }),
);
