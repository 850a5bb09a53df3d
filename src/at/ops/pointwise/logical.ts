import { type BinaryOp, type Tensor, bool, isIntegral, isIntegralOrBool } from '../../core/index.js';
import { type Form, type Sig, alias, op } from '../../dispatch/index.js';
import {
  type Binary,
  type Rule,
  USUAL_FORMS,
  binary,
  broadcastingOf,
  checkOutLikeInput,
  mixedBinary,
  unary,
} from './rule.js';

const logical = <Signatures>(name: string, compute: BinaryOp): Signatures =>
  binary(name, { promote: () => bool, compute, backward: null });

/** Whether both elements are nonzero. */
export const logical_and: Sig.logical_and = logical('logical_and', 'bitwise_and');

/** Whether either element is nonzero. */
export const logical_or: Sig.logical_or = logical('logical_or', 'bitwise_or');

/** Whether exactly one of the elements is nonzero. */
export const logical_xor: Sig.logical_xor = logical('logical_xor', 'bitwise_xor');

/** Whether each element is zero. */
export const logical_not: Sig.logical_not = unary('logical_not', {
  forms: USUAL_FORMS,
  promote: () => bool,
  compute: 'bitwise_not',
  backward: null,
});

/** `~input`, for integers and bools. */
export const bitwise_not: Sig.bitwise_not = unary('bitwise_not', {
  forms: USUAL_FORMS,
  checkOut: checkOutLikeInput,
  kernel: ['bitwise_not_cpu', isIntegralOrBool],
  compute: 'bitwise_not',
  backward: null,
});

function bitwise<Signatures>(name: BinaryOp): Signatures {
  const rule: Rule<Binary> = { kernel: [`${name}_cpu`, isIntegralOrBool], compute: name, backward: null };
  return mixedBinary(`${name}.Tensor`, rule, 'Scalar_Tensor');
}

function shift<Signatures>(name: BinaryOp, kernel: string): Signatures {
  const rule: Rule<Binary> = {
    also: ['Tensor_Scalar'],
    kernel: [kernel, isIntegral],
    compute: name,
    backward: null,
  };
  return mixedBinary(`${name}.Tensor`, rule, 'Scalar_Tensor');
}

/** `input & other`, for integers and bools. */
export const bitwise_and: Sig.bitwise_and = bitwise('bitwise_and');

/** `input | other`, for integers and bools. */
export const bitwise_or: Sig.bitwise_or = bitwise('bitwise_or');

/** `input ^ other`, for integers and bools. */
export const bitwise_xor: Sig.bitwise_xor = bitwise('bitwise_xor');

/** `input << other`, for integers. */
export const bitwise_left_shift: Sig.bitwise_left_shift = shift('bitwise_left_shift', 'lshift_cpu');

/** `input >> other`, for integers. The sign is kept. */
export const bitwise_right_shift: Sig.bitwise_right_shift = shift('bitwise_right_shift', 'rshift_cpu');

// Exported programs name Python's operators as ATen does.

const OPERATOR: readonly Form[] = ['method'];

function assigning<Signatures>(name: string, write: (self: Tensor, other: Tensor) => Tensor): Signatures {
  return op(
    broadcastingOf<Binary>(`${name}.Tensor(Tensor(a!) self, Tensor other) -> Tensor(a!)`, {
      forms: OPERATOR,
      takesNumbers: 'other',
      also: ['Scalar'],
      forward: ({ self, other }) => write(self, other),
    }),
  );
}

/** Python's `&`: another name for `bitwise_and`. */
export const __and__: Sig.__and__ = alias('__and__', bitwise_and, OPERATOR);

/** Python's `&=`: another name for `bitwise_and_`. */
export const __iand__: Sig.__iand__ = assigning('__iand__', (a, b) => a.bitwise_and_(b));

/** Python's `|`: another name for `bitwise_or`. */
export const __or__: Sig.__or__ = alias('__or__', bitwise_or, OPERATOR);

/** Python's `|=`: another name for `bitwise_or_`. */
export const __ior__: Sig.__ior__ = assigning('__ior__', (a, b) => a.bitwise_or_(b));

/** Python's `^`: another name for `bitwise_xor`. */
export const __xor__: Sig.__xor__ = alias('__xor__', bitwise_xor, OPERATOR);

/** Python's `^=`: another name for `bitwise_xor_`. */
export const __ixor__: Sig.__ixor__ = assigning('__ixor__', (a, b) => a.bitwise_xor_(b));

/** Python's `<<`: another name for `bitwise_left_shift`. */
export const __lshift__: Sig.__lshift__ = alias('__lshift__', bitwise_left_shift, OPERATOR);

/** Python's `<<=`: another name for `bitwise_left_shift_`. */
export const __ilshift__: Sig.__ilshift__ = assigning('__ilshift__', (a, b) => a.bitwise_left_shift_(b));

/** Python's `>>`: another name for `bitwise_right_shift`. */
export const __rshift__: Sig.__rshift__ = alias('__rshift__', bitwise_right_shift, OPERATOR);

/** Python's `>>=`: another name for `bitwise_right_shift_`. */
export const __irshift__: Sig.__irshift__ = assigning('__irshift__', (a, b) => a.bitwise_right_shift_(b));
