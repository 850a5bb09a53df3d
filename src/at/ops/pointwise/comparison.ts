import {
  type Tensor,
  bool,
  check,
  floatingType,
  formatDouble,
  isFloatingOrComplex,
  isReal,
  numbersOf,
  sameShape,
} from '../../core/index.js';
import { type Sig, alias, aten, op } from '../../dispatch/index.js';
import { withoutNames } from '../../dispatch/names.js';
import { broadcasting, mixedBinary } from './rule.js';

function comparison<Signatures>(name: 'eq' | 'ne' | 'lt' | 'le' | 'gt' | 'ge'): Signatures {
  const kernel = name === 'eq' || name === 'ne' ? undefined : ([`${name}_cpu`, isReal] as const);
  return mixedBinary(`${name}.Tensor`, { yields: () => bool, kernel, compute: name, backward: null });
}

/** `input == other`, for each element. */
export const eq: Sig.eq = comparison('eq');

/** `input != other`, for each element. */
export const ne: Sig.ne = comparison('ne');

/** `input < other`, for each element. */
export const lt: Sig.lt = comparison('lt');

/** `input <= other`, for each element. */
export const le: Sig.le = comparison('le');

/** `input > other`, for each element. */
export const gt: Sig.gt = comparison('gt');

/** `input >= other`, for each element. */
export const ge: Sig.ge = comparison('ge');

/** Another name for `ne`. */
export const not_equal: Sig.not_equal = alias('not_equal', ne);

/** Another name for `lt`. */
export const less: Sig.less = alias('less', lt);

/** Another name for `le`. */
export const less_equal: Sig.less_equal = alias('less_equal', le);

/** Another name for `gt`. */
export const greater: Sig.greater = alias('greater', gt);

/** Another name for `ge`. */
export const greater_equal: Sig.greater_equal = alias('greater_equal', ge);

const isAllTrue = (mask: Tensor): boolean => !numbersOf(mask).includes(0);

/** Whether two tensors have the same shape and elements. */
export const equal: Sig.equal = op(
  aten('equal(Tensor self, Tensor other) -> bool', {
    forms: ['function', 'method'],
    takesNames: true,
    forward: ({ self, other }) => sameShape(self.sizes, other.sizes) && withoutNames(() => isAllTrue(self.eq(other))),
  }),
);

/** Whether `|input - other| <= atol + rtol * |other|`, for each element. */
export const isclose: Sig.isclose = op(
  broadcasting(
    'isclose(Tensor self, Tensor other, float rtol=1e-05, float atol=1e-08, bool equal_nan=False) -> Tensor',
    {
      forms: ['function', 'method'],
      forward({ self, other, rtol, atol, equal_nan }) {
        const { dtype } = self;
        check(dtype === other.dtype, () => `${dtype.scalarName} did not match ${other.dtype.scalarName}`);
        check(rtol >= 0, () => `rtol must be greater than or equal to zero, but got ${formatDouble(rtol)}`);
        check(atol >= 0, () => `atol must be greater than or equal to zero, but got ${formatDouble(atol)}`);
        const close = self.eq(other);
        if (equal_nan && isFloatingOrComplex(dtype)) close.logical_or_(self.isnan().logical_and(other.isnan()));
        if (rtol === 0 && atol === 0) return close;
        const reference = other.to(floatingType(dtype));
        const error = (dtype === bool ? self.to(reference.dtype) : self).sub(reference).abs();
        return close.logical_or_(error.isfinite().logical_and_(error.le(reference.mul(rtol).abs().add_(atol))));
      },
      backward: null,
    },
  ),
);

/** Whether `isclose` holds for all elements. */
export const allclose: Sig.allclose = op(
  aten('allclose(Tensor self, Tensor other, float rtol=1e-05, float atol=1e-08, bool equal_nan=False) -> bool', {
    forms: ['function', 'method'],
    takesNames: true,
    forward: ({ self, other, rtol, atol, equal_nan }) => isAllTrue(isclose(self, other, rtol, atol, equal_nan)),
  }),
);
