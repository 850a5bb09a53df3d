import {
  type DType,
  type Tensor,
  bool,
  Scalar,
  check,
  checkKernel,
  float32,
  isIntegral,
  isIntegralOrBool,
  safeFrom,
  copyOf,
  floatingType,
  int16,
  int32,
  int64,
  isFloating,
  isFloatingOrComplex,
  largestFloat,
  prims,
  scalarTensor,
  viewOf,
} from '../../core/index.js';
import { type Described, type Form, type Sig, aten, op, saving, zeroGradient } from '../../dispatch/index.js';
import { view_as_complex, view_as_real } from '../views/complex.js';
import { fused } from './fusion.js';
import { pointwiseOutput } from './pointwise.js';
import { pow } from './power.js';
import { ALL_FORMS, NOT_INPLACE, type Rule, type Unary, binary, broadcasting, pointwise, unary } from './rule.js';
import { conjugate } from './slopes.js';
import { where } from './where.js';

/** A test that only floats can fail, or only floats pass. */
function classification(
  ofIntegers: boolean,
  test: (x: Tensor) => Tensor,
  forms: readonly Form[] = ['function', 'method'],
): Rule<Unary> {
  return {
    forms,
    yields: () => bool,
    compute(out, [x]) {
      if (isFloatingOrComplex(x.dtype)) return test(x);
      prims.fill(out, ofIntegers);
      return out;
    },
    backward: null,
  };
}

/** Whether each element is NaN, or has a part that is. */
export const isnan: Sig.isnan = unary('isnan', {
  forms: ['function', 'method'],
  promote: floatingType,
  yields: () => bool,
  compute: 'isnan',
  backward: null,
});

/** An 8-bit float may have no infinity to compare with. */
const widened = (x: Tensor): Tensor => (x.dtype.encoding ? x.float() : x);

/** Whether each element is infinite, or has a part that is. */
export const isinf: Sig.isinf = unary(
  'isinf',
  classification(false, (x) =>
    x.dtype.is_complex ? x.real.isinf().logical_or_(x.imag.isinf()) : widened(x).abs().eq(Infinity),
  ),
);

/** Whether each element is neither infinite nor NaN. */
export const isfinite: Sig.isfinite = unary(
  'isfinite',
  classification(true, (x) =>
    x.dtype.is_complex ? x.real.isfinite().logical_and_(x.imag.isfinite()) : widened(x).abs().lt(Infinity),
  ),
);

/** Whether each element's imaginary part is zero. */
export const isreal: Sig.isreal = unary(
  'isreal',
  classification(true, (x) => (x.dtype.is_complex ? x.imag.eq(0) : x.ne(NaN))),
);

function infinityTest<Signatures>(name: string, infinity: number): Signatures {
  return unary(name, {
    ...classification(false, (x) => widened(x).eq(infinity), NOT_INPLACE),
    checkOut: (_, out) => check(out.dtype === bool, `${name} does not support non-boolean outputs.`),
    check: ({ self }) => check(!self.dtype.is_complex, `${name} does not support complex inputs.`),
  });
}

/** Whether each element is positive infinity. */
export const isposinf: Sig.isposinf = infinityTest('isposinf', Infinity);

/** Whether each element is negative infinity. */
export const isneginf: Sig.isneginf = infinityTest('isneginf', -Infinity);

const madeFinite = fused((x, nan, high, low) =>
  nan.where(x.isnan(), high.where(x.eq(Infinity), low.where(x.eq(-Infinity), x))),
);

/** Replaces NaN and the infinities: by default with zero and with the dtype's extremes. */
export const nan_to_num: Sig.nan_to_num = op(
  pointwise('nan_to_num(Tensor self, float? nan=None, float? posinf=None, float? neginf=None) -> Tensor', {
    forms: ALL_FORMS,
    checkOut: ({ self }, { dtype }) =>
      check(
        dtype === self.dtype,
        () => `nan_to_num: dtype of out: ${dtype.scalarName} should be same as input: ${self.dtype.scalarName}`,
      ),
    compute(_, [x], { nan, posinf, neginf }) {
      if (x.dtype.is_complex) return view_as_complex(view_as_real(x).nan_to_num(nan, posinf, neginf));
      if (!x.dtype.is_floating_point) return copyOf(x);
      checkKernel('nan_to_num', x.dtype, isFloating);
      const largest = largestFloat(x.dtype);
      const as = (value: number): Tensor => scalarTensor(value, x.dtype);
      return madeFinite(x, as(nan ?? 0), as(posinf ?? largest), as(neginf ?? -largest));
    },
    backward: { self: saving('self', (g, { self }) => g.mul(self.isfinite())) },
  }),
);

const reinterpreted = (x: Tensor, dtype: DType): Tensor => viewOf(x, x.sizes, x.strides, x.offset, dtype);

/** The float that follows `input` in the direction of `other`. */
export const nextafter: Sig.nextafter = binary('nextafter', {
  kernel: ['nextafter_cpu', isFloating],
  compute(_, [x, y]) {
    // Floats of one sign are ordered as their bits are.
    const start = where(x.eq(0), x.copysign(y), x);
    const bits = reinterpreted(start, [int16, int32, int64][x.dtype.itemsize >> 2]);
    const next = where(x.lt(y).eq(start.signbit()), bits.sub(1), bits.add(1));
    return where(x.eq(y).logical_or_(y.isnan()), y, where(x.isnan(), x, reinterpreted(next, x.dtype)));
  },
  backward: {
    self: saving(['self', 'other'], (g, { self, other }) => where(self.ne(other), g, 0)),
    other: zeroGradient,
  },
});

/** `x * 2 ** n`, in three steps so that no power overflows. Beyond the limit, every finite `x` does the same. */
function timesPowerOfTwo(x: number, n: number): number {
  const limited = Math.max(-2200, Math.min(n, 2200));
  const third = Math.trunc(limited / 3);
  return x * 2 ** third * 2 ** third * 2 ** (limited - 2 * third);
}

function exponentOf(x: number): number {
  if (x === 0 || !Number.isFinite(x)) return 0;
  const guess = Math.floor(Math.log2(Math.abs(x))) + 1;
  // The logarithm of a number just below a power of two rounds up.
  return Math.abs(timesPowerOfTwo(x, -guess)) < 0.5 ? guess - 1 : guess;
}

/** Splits each float into `mantissa * 2 ** exponent`, with the mantissa's size from 0.5 up to 1. */
export const frexp: Sig.frexp = op(
  aten('frexp.Tensor(Tensor self) -> (Tensor mantissa, Tensor exponent)', {
    forms: NOT_INPLACE,
    checkOut({ self }, [mantissa, exponent]) {
      check(
        mantissa.dtype === self.dtype,
        () => `torch.frexp() expects mantissa to have dtype ${self.dtype.cppName} but got ${mantissa.dtype.cppName}`,
      );
      check(
        exponent.dtype === int32,
        () => `torch.frexp() expects exponent to have int dtype but got ${exponent.dtype.cppName}`,
      );
    },
    forward({ self }) {
      check(self.dtype.is_floating_point, 'torch.frexp() only supports floating-point dtypes');
      const [mantissa, exponent] = [pointwiseOutput([self], self.dtype), pointwiseOutput([self], int32)];
      prims.map(exponent, exponentOf, [self]);
      prims.map(mantissa, (x, n) => timesPowerOfTwo(x, -n), [self, exponent]);
      return [mantissa, exponent];
    },
    backward: { self: saving('result', ([g], { result }) => g.div(result[1].to(g.dtype).exp2())) },
  }),
);

function powerOfTwo(exponent: Tensor, { dtype }: Described): Tensor {
  return isIntegralOrBool(dtype) || dtype === float32
    ? pow(Scalar.float(2), exponent)
    : scalarTensor(2, dtype).pow(exponent);
}

function checkLdexpOutput({ dtype }: Tensor): void {
  check(isFloatingOrComplex(dtype), () => `ldexp can't be cast to the desired output type ${dtype.scalarName}`);
}

/** `input * 2 ** other`. It is exact for floats and whole exponents. */
export const ldexp: Sig.ldexp = op(
  broadcasting('ldexp.Tensor(Tensor self, Tensor other) -> Tensor', {
    forms: ALL_FORMS,
    checkOut: (_, out) => checkLdexpOutput(out),
    forward({ self, other }, target) {
      if (target) checkLdexpOutput(target);
      if (!self.dtype.is_floating_point || !isIntegralOrBool(other.dtype)) return self.mul(powerOfTwo(other, self));
      const out = pointwiseOutput([self, other], self.dtype, target);
      checkKernel('ldexp_cpu_exp', other.dtype, isIntegral);
      prims.map(out, timesPowerOfTwo, [self, safeFrom(out, other)]);
      return out;
    },
    backward: {
      self: saving('other', (g, { other }) => g.mul(conjugate(other.to(g.dtype).exp2()))),
      other: saving('result', (g, { result }) => g.mul(conjugate(result)).mul(Math.LN2)),
    },
  }),
);
