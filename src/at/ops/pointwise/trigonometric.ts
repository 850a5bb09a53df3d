import { check, floatingType, isFloating, isReal } from '../../core/index.js';
import { type Sig, alias, saving } from '../../dispatch/index.js';
import { rsub } from './arithmetic.js';
import { type Rule, type Unary, binary, composed, floatUnary } from './rule.js';
import { conjugate, inverseSlope, slope, slopeFromResult } from './slopes.js';
import { where } from './where.js';

/** The sine. */
export const sin: Sig.sin = floatUnary('sin', { compute: 'sin', backward: slope((x) => x.cos()) });

/** The cosine. */
export const cos: Sig.cos = floatUnary('cos', { compute: 'cos', backward: slope((x) => x.sin().neg()) });

/** The tangent. */
export const tan: Sig.tan = floatUnary('tan', { compute: 'tan', backward: slopeFromResult((y) => y.square().add(1)) });

/** The inverse sine. */
export const asin: Sig.asin = floatUnary('asin', {
  compute: 'asin',
  backward: slope((x) => x.neg().mul(x).add(1).rsqrt()),
});

/** The inverse cosine. */
export const acos: Sig.acos = floatUnary('acos', {
  compute: 'acos',
  backward: slope((x) => x.neg().mul(x).add(1).rsqrt().neg()),
});

/** The inverse tangent. */
export const atan: Sig.atan = floatUnary('atan', { compute: 'atan', backward: inverseSlope((x) => x.square().add(1)) });

/** The hyperbolic sine. */
export const sinh: Sig.sinh = floatUnary('sinh', { compute: 'sinh', backward: slope((x) => x.cosh()) });

/** The hyperbolic cosine. */
export const cosh: Sig.cosh = floatUnary('cosh', { compute: 'cosh', backward: slope((x) => x.sinh()) });

/** The inverse hyperbolic sine. */
export const asinh: Sig.asinh = floatUnary('asinh', {
  compute: 'asinh',
  backward: slope((x) => x.square().add(1).rsqrt()),
});

/** The inverse hyperbolic cosine. */
export const acosh: Sig.acosh = floatUnary('acosh', {
  compute: 'acosh',
  backward: slope((x) => (x.dtype.is_complex ? x.add(1).rsqrt().mul(x.sub(1).rsqrt()) : x.square().sub(1).rsqrt())),
});

/** The inverse hyperbolic tangent. */
export const atanh: Sig.atanh = floatUnary('atanh', {
  compute: 'atanh',
  backward: inverseSlope((x) => rsub(x.square(), 1)),
});

/** The angle of the point `(other, input)`, between -π and π. */
export const atan2: Sig.atan2 = binary('atan2', {
  promote: floatingType,
  kernel: ['atan2_cpu', isReal],
  compute: 'atan2',
  backward: saving(['self', 'other'], (g, { self, other }) => {
    const squares = self.square().add(other.square());
    const scale = where(squares.eq(0), 0, squares.reciprocal());
    return { self: g.mul(other).mul(scale), other: g.mul(self.neg()).mul(scale) };
  }),
});

/** `sqrt(input ** 2 + other ** 2)`, without overflow. */
export const hypot: Sig.hypot = binary('hypot', {
  kernel: ['hypot_cpu', isFloating],
  compute: 'hypot',
  backward: {
    self: saving(['self', 'result'], (g, { self, result }) => g.mul(self.div(result))),
    other: saving(['other', 'result'], (g, { other, result }) => g.mul(other.div(result))),
  },
});

/** `sin(π * input) / (π * input)`, and 1 at zero. */
export const sinc: Sig.sinc = floatUnary('sinc', {
  compute: composed(([x]) => {
    const turned = x.mul(Math.PI);
    return where(x.eq(0), 1, turned.sin().div_(turned));
  }),
  backward: {
    self: saving('self', (g, { self }) => {
      const turned = self.mul(Math.PI);
      const rate = turned.mul(turned.cos()).sub(turned.sin()).div(turned.mul(self));
      return where(self.eq(0), 0, g.mul(conjugate(rate)));
    }),
  },
});

function unitChange(name: string, factor: number): Rule<Unary> {
  return {
    check: ({ self }) => check(!self.dtype.is_complex, `${name} is not supported for complex tensors.`),
    compute: composed(([x]) => x.mul(factor)),
    backward: { self: (g) => g.mul(factor) },
  };
}

/** Degrees as radians. */
export const deg2rad: Sig.deg2rad = floatUnary('deg2rad', unitChange('deg2rad', Math.PI / 180));

/** Radians as degrees. */
export const rad2deg: Sig.rad2deg = floatUnary('rad2deg', unitChange('rad2deg', 180 / Math.PI));

/** Another name for `asin`. */
export const arcsin: Sig.arcsin = alias('arcsin', asin);

/** Another name for `acos`. */
export const arccos: Sig.arccos = alias('arccos', acos);

/** Another name for `atan`. */
export const arctan: Sig.arctan = alias('arctan', atan);

/** Another name for `asinh`. */
export const arcsinh: Sig.arcsinh = alias('arcsinh', asinh);

/** Another name for `acosh`. */
export const arccosh: Sig.arccosh = alias('arccosh', acosh);

/** Another name for `atanh`. */
export const arctanh: Sig.arctanh = alias('arctanh', atanh);

/** Another name for `atan2`. */
export const arctan2: Sig.arctan2 = alias('arctan2', atan2);
