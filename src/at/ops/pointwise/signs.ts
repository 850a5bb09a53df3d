import { Scalar, bool, check, checkImplemented, isNumber, isReal, floatingType } from '../../core/index.js';
import { type Sig, alias, aten, op, saving, zeroGradient } from '../../dispatch/index.js';
import { NOT_INPLACE, USUAL_FORMS, checkOutLikeInput, composed, floatUnary, mixedBinary, unary } from './rule.js';
import { FLAT, promoted } from './slopes.js';
import { where } from './where.js';

/** The absolute value, which is real for a complex input too. */
export const abs: Sig.abs = unary('abs', {
  checkOut: (args, out) => args.self.dtype.is_complex || checkOutLikeInput(args, out),
  check: ({ self }, target) =>
    check(!target || !self.dtype.is_complex, 'In-place abs is not supported for complex tensors.'),
  yields: (dtype) => dtype.to_real(),
  kernel: ['abs_cpu', isNumber],
  compute: 'abs',
  backward: { self: saving('self', (g, { self }) => g.mul(self.sgn())) },
});

/** Another name for `abs`. */
export const absolute: Sig.absolute = alias('absolute', abs, USUAL_FORMS);

/** `-input`. */
export const neg: Sig.neg = unary('neg', {
  checkOut: checkOutLikeInput,
  check: ({ self }) =>
    checkImplemented(
      self.dtype !== bool,
      'Negation, the `-` operator, on a bool tensor is not supported. If you are trying to invert a mask, ' +
        'use the `~` or `logical_not()` operator instead.',
    ),
  compute: 'neg',
  backward: { self: (g) => g.neg() },
});

/** Another name for `neg`. */
export const negative: Sig.negative = alias('negative', neg);

/** `+input`, which is the tensor itself. */
export const positive: Sig.positive = op(
  aten('positive(Tensor(a) self) -> Tensor(a)', {
    forms: ['function', 'method'],
    takesNames: true,
    forward({ self }) {
      checkImplemented(self.dtype !== bool, 'The `+` operator, on a bool tensor is not supported.');
      return self;
    },
  }),
);

/** -1, 0 or 1, by the sign of each real element. NaN gives 0. */
export const sign: Sig.sign = unary('sign', {
  forms: USUAL_FORMS,
  checkOut: checkOutLikeInput,
  check: ({ self }) =>
    checkImplemented(
      !self.dtype.is_complex,
      'Unlike NumPy, torch.sign is not intended to support complex numbers. Please use torch.sgn instead.',
    ),
  compute: 'sign',
  backward: FLAT,
});

/** `sign`, extended to complex numbers as `input / |input|`. */
export const sgn: Sig.sgn = unary('sgn', {
  forms: USUAL_FORMS,
  checkOut: checkOutLikeInput,
  compute: 'sign',
  backward: {
    self: saving(['self', 'result'], (g, { self, result }) => {
      if (!self.dtype.is_complex) return zeroGradient(g);
      const size = self.abs();
      return where(size.eq(0), 0, g.sub(result.mul(result).mul(g.conj())).div(size.mul(2)));
    }),
  },
});

/** Whether each element's sign bit is set, as it is for `-0`. */
export const signbit: Sig.signbit = unary('signbit', {
  forms: NOT_INPLACE,
  checkOut: (_, out) => check(out.dtype === bool, 'signbit does not support non-boolean outputs.'),
  check: ({ self }) => checkImplemented(!self.dtype.is_complex, 'signbit is not implemented for complex tensors.'),
  yields: () => bool,
  promote: floatingType,
  compute: 'signbit',
  backward: null,
});

/** The magnitude of `input` with the sign of `other`. */
export const copysign: Sig.copysign = mixedBinary('copysign.Tensor', {
  promote: floatingType,
  kernel: ['copysign_cpu', isReal],
  compute: composed(([x, y]) => where(x.signbit().eq(y.signbit()), x, x.neg())),
  backward: {
    self: saving(['self', 'result'], (g, { self, result }) =>
      g.mul(where(self.eq(0), 0, result.div(promoted(self, g.dtype)))),
    ),
    other: zeroGradient,
  },
});

/** The angle of each complex number, in radians. A negative real number gives π. */
export const angle: Sig.angle = floatUnary('angle', {
  forms: NOT_INPLACE,
  yields: (dtype) => dtype.to_real(),
  compute: composed(([x]) =>
    x.dtype.is_complex ? x.imag.atan2(x.real) : where(x.isnan(), x, x.lt(0).to(x.dtype).mul(Math.PI)),
  ),
  backward: {
    self: saving('self', (g, { self }) => {
      if (!self.dtype.is_complex) return zeroGradient(g);
      return where(self.eq(0), 0, g.mul(self).div(self.abs().square()).mul(Scalar.complex(0, 1)));
    }),
  },
});
