import {
  Flag,
  type Tensor,
  bool,
  castTo,
  check,
  checkFits,
  firstElement,
  isReducedFloat,
  prims,
  resultType,
  uint8,
  warn,
} from '../../core/index.js';
import { type Sig, aten, op, saving } from '../../dispatch/index.js';
import { pointwiseOutput } from './pointwise.js';
import { NOT_INPLACE, broadcasting } from './rule.js';

function asMask(condition: Tensor): Tensor {
  if (condition.dtype === uint8) {
    warn(
      'where received a uint8 condition tensor. This behavior is deprecated and will be removed in a future version ' +
        'of PyTorch. Use a boolean condition instead.',
    );
    return castTo(condition, bool);
  }
  check(
    condition.dtype === bool,
    () => `where expected condition to be a boolean tensor, but got a tensor with dtype ${condition.dtype.scalarName}`,
  );
  return condition;
}

/** `input` where `condition` holds and `other` elsewhere. Given a condition alone, its true positions along each dimension. */
export const where: Sig.where = op(
  broadcasting('where.self(Tensor condition, Tensor self, Tensor other) -> Tensor', {
    forms: NOT_INPLACE,
    takesNumbers: true,
    also: ['ScalarSelf', 'ScalarOther', 'Scalar'],
    checkOut({ self, other }, out) {
      const dtype = resultType([self, other]);
      check(out.dtype === dtype, () => `Expected out type to be ${dtype.scalarName} but got ${out.dtype.scalarName}`);
    },
    forward({ condition, self, other }) {
      const dtype = resultType([self, other]);
      for (const choice of [self, other]) {
        if (choice.flags & Flag.wrappedNumber && !isReducedFloat(dtype)) checkFits(firstElement(choice), dtype);
      }
      const mask = asMask(condition);
      const out = pointwiseOutput([mask, self, other], dtype);
      prims.where(out, mask, castTo(self, dtype), castTo(other, dtype));
      return out;
    },
    backward: {
      condition: null,
      self: saving('condition', (g, { condition }) => where(condition, g, 0)),
      other: saving('condition', (g, { condition }) => where(condition, 0, g)),
    },
  }),
  aten('where(Tensor condition) -> Tensor[]', {
    forward: ({ condition }) => (condition.ndim === 0 ? condition.unsqueeze(0) : condition).nonzero().unbind(1),
  }),
);
