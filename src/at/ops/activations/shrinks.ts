import {
  type ScalarLike,
  type Tensor,
  check,
  checkKernel,
  float64,
  formatDouble,
  isFloating,
  largestFloat,
  scalarTensor,
  toNumber,
} from '../../core/index.js';
import { type Sig, op, saving } from '../../dispatch/index.js';
import { fused } from '../pointwise/fusion.js';
import { broadcasting, checkOutLikeInput, composed, pointwise, realFor } from '../pointwise/rule.js';

const beyond = fused((g, x, lambd) => g.where(x.abs().gt(lambd), 0));
const gradientBeyond = (g: Tensor, x: Tensor, lambd: ScalarLike): Tensor => beyond(g, x, scalarTensor(lambd, x.dtype));
const hardshrunk = fused((x, lambd) => x.where(x.abs().gt(lambd).bitwise_or(x.isnan()), 0));

/** Zeroes the elements within `lambd` of zero. */
export const hardshrink: Sig.hardshrink = op(
  pointwise('hardshrink(Tensor self, Scalar lambd=0.5) -> Tensor', {
    forms: ['function', 'method', 'nn', 'out'],
    checkOut: checkOutLikeInput,
    kernel: ['hardshrink_cpu', isFloating],
    compute: (_, [x], { lambd }) => hardshrunk(x, scalarTensor(realFor(lambd, x.dtype), x.dtype)),
    backward: { self: saving('self', (g, { self, lambd }) => gradientBeyond(g, self, lambd)) },
  }),
);

/** The gradient of `hardshrink`. */
export const hardshrink_backward: Sig.hardshrink_backward = op(
  broadcasting('hardshrink_backward(Tensor grad_out, Tensor self, Scalar lambd) -> Tensor', {
    forms: [],
    forward: ({ grad_out, self, lambd }) => gradientBeyond(grad_out, self, lambd),
  }),
);

/** Moves each element towards zero by `lambd`, and no further than zero. */
export const softshrink: Sig.softshrink = op(
  pointwise('softshrink(Tensor self, Scalar lambd=0.5) -> Tensor', {
    forms: ['nn', 'out'],
    checkOut: checkOutLikeInput,
    check({ self: { dtype }, lambd }) {
      const [given, largest] = [realFor(lambd, float64), largestFloat(dtype)];
      checkKernel('softshrink_check', dtype, isFloating);
      check(
        given >= 0 && given <= largest,
        () =>
          `lambda must be in range [0, ${formatDouble(largest)}] for input dtype ${dtype.scalarName}, but found ${formatDouble(given)}`,
      );
    },
    compute: composed(([x], { lambd }) => x.sub(x.clamp(-toNumber(lambd), lambd))),
    backward: { self: saving('self', (g, { self, lambd }) => gradientBeyond(g, self, lambd)) },
  }),
);

/** The gradient of `softshrink`. */
export const softshrink_backward: Sig.softshrink_backward = op(
  broadcasting('softshrink_backward(Tensor grad_output, Tensor self, Scalar lambd) -> Tensor', {
    forms: [],
    forward: ({ grad_output, self, lambd }) => gradientBeyond(grad_output, self, lambd),
  }),
);
