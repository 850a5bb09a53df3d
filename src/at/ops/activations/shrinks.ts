import {
  type ScalarLike,
  type Tensor,
  check,
  checkKernel,
  formatDouble,
  isFloating,
  largestFloat,
  toNumber,
} from '../../core/index.js';
import { type Sig, op, saving } from '../../dispatch/index.js';
import { broadcasting, checkOutLikeInput, composed, pointwise } from '../pointwise/rule.js';
import { where } from '../pointwise/where.js';

const zeroedWithin = (values: Tensor, x: Tensor, lambd: ScalarLike): Tensor => where(x.abs().le(lambd), 0, values);

/** Zeroes the elements within `lambd` of zero. */
export const hardshrink: Sig.hardshrink = op(
  pointwise('hardshrink(Tensor self, Scalar lambd=0.5) -> Tensor', {
    forms: ['function', 'method', 'nn', 'out'],
    checkOut: checkOutLikeInput,
    kernel: ['hardshrink_cpu', isFloating],
    compute: (_, [x], { lambd }) => zeroedWithin(x, x, lambd),
    backward: { self: saving('self', (g, { self, lambd }) => zeroedWithin(g, self, lambd)) },
  }),
);

/** The gradient of `hardshrink`. */
export const hardshrink_backward: Sig.hardshrink_backward = op(
  broadcasting('hardshrink_backward(Tensor grad_out, Tensor self, Scalar lambd) -> Tensor', {
    forms: [],
    forward: ({ grad_out, self, lambd }) => zeroedWithin(grad_out, self, lambd),
  }),
);

/** Moves each element towards zero by `lambd`, and no further than zero. */
export const softshrink: Sig.softshrink = op(
  pointwise('softshrink(Tensor self, Scalar lambd=0.5) -> Tensor', {
    forms: ['nn', 'out'],
    checkOut: checkOutLikeInput,
    check({ self: { dtype }, lambd }) {
      checkKernel('softshrink_check', dtype, isFloating);
      const [given, largest] = [toNumber(lambd), largestFloat(dtype)];
      check(
        given >= 0 && given <= largest,
        () =>
          `lambda must be in range [0, ${formatDouble(largest)}] for input dtype ${dtype.scalarName}, but found ${formatDouble(given)}`,
      );
    },
    compute: composed(([x], { lambd }) => x.sub(x.clamp(-toNumber(lambd), lambd))),
    backward: { self: saving('self', (g, { self, lambd }) => zeroedWithin(g, self, lambd)) },
  }),
);

/** The gradient of `softshrink`. */
export const softshrink_backward: Sig.softshrink_backward = op(
  broadcasting('softshrink_backward(Tensor grad_output, Tensor self, Scalar lambd) -> Tensor', {
    forms: [],
    forward: ({ grad_output, self, lambd }) => zeroedWithin(grad_output, self, lambd),
  }),
);
