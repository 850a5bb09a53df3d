import {
  type Tensor,
  type Term,
  check,
  checkKernel,
  isFloating,
  isFloatingOrComplex,
  prims,
  wrapDim,
} from '../../core/index.js';
import { type Sig, aten, op, python, saving } from '../../dispatch/index.js';
import { rsub } from '../pointwise/arithmetic.js';
import { type Fused, fused } from '../pointwise/fusion.js';
import { broadcasting, checkOutLikeInput, pointwise, unary } from '../pointwise/rule.js';
import { conjugate } from '../pointwise/slopes.js';
import { cat } from '../shapes/join.js';
import { ATEN_ONLY, withInplaceFlag } from './functional.js';
import { sigmoid_backward, tanh_backward } from './sigmoids.js';

const GELU_SCALE = Math.sqrt(2 / Math.PI);
const GELU_CUBIC = 0.044715;

function geluKind({ approximate }: { approximate: string }): 'gelu' | 'gelu_tanh' {
  check(approximate === 'none' || approximate === 'tanh', 'approximate argument must be either none or tanh.');
  return approximate === 'none' ? 'gelu' : 'gelu_tanh';
}

/** `input` times the normal distribution's cumulative probability at it. `approximate: 'tanh'` gives GPT-2's form. */
export const gelu: Sig.gelu = op(
  pointwise("gelu(Tensor self, *, str approximate='none') -> Tensor", {
    forms: ['nn', 'out', 'aten_'],
    checkOut: checkOutLikeInput,
    compute(out, [x], args) {
      const kind = geluKind(args);
      checkKernel('GeluKernelImpl', x.dtype, isFloating);
      prims.unary(out, kind, x);
      return out;
    },
    backward: { self: saving('self', (g, { self, approximate }) => gelu_backward(g, self, { approximate })) },
  }),
);

function geluCurvature(x: Tensor, approximate: string): Tensor {
  const squared = x.square();
  if (approximate === 'none')
    return squared
      .mul(-0.5)
      .exp()
      .mul(rsub(squared, 2))
      .mul(GELU_SCALE / 2);
  const tanh = x.mul(squared.mul(GELU_CUBIC).add(1)).mul(GELU_SCALE).tanh();
  const rate = squared
    .mul(3 * GELU_CUBIC)
    .add(1)
    .mul(GELU_SCALE);
  return tanh_backward(rate.add(squared, 3 * GELU_CUBIC * GELU_SCALE).sub(x.mul(tanh).mul(rate.square())), tanh);
}

/** The gradient of `gelu`. */
export const gelu_backward: Sig.gelu_backward = op(
  pointwise("gelu_backward(Tensor grad_output, Tensor self, *, str approximate='none') -> Tensor", {
    forms: [],
    kernel: ['GeluBackwardKernelImpl', isFloating],
    compute(out, [g, x], args) {
      prims.binary(out, `${geluKind(args)}_backward`, g, x);
      return out;
    },
    backward: {
      grad_output: saving('self', (g, { self, approximate }) => gelu_backward(g, self, { approximate })),
      self: saving(['grad_output', 'self'], (g, { grad_output, self, approximate }) =>
        g.mul(grad_output).mul(geluCurvature(self, approximate)),
      ),
    },
  }),
);

/** `input * sigmoid(input)`. */
export const silu: Sig.silu = unary('silu', {
  forms: ATEN_ONLY,
  kernel: ['silu_cpu', isFloatingOrComplex],
  compute: 'silu',
  backward: { self: saving('self', (g, { self }) => silu_backward(g, self)) },
});

/** `input * sigmoid(input)`, also called swish. */
export const nn_silu: Sig.nn_silu = withInplaceFlag(silu);

/** The gradient of `silu`. */
export const silu_backward: Sig.silu_backward = op(
  pointwise('silu_backward(Tensor grad_output, Tensor self) -> Tensor', {
    forms: [],
    kernel: ['silu_backward_cpu', isFloatingOrComplex],
    compute: 'silu_backward',
    backward: {
      grad_output: saving('self', (g, { self }) => silu_backward(g, conjugate(self))),
      self: saving(['grad_output', 'self'], (g, { grad_output, self }) => {
        const gate = self.sigmoid();
        return sigmoid_backward(conjugate(g.mul(self.mul(rsub(gate, 1, 2)).add(2))).mul(grad_output), gate);
      }),
    },
  }),
);

export function sigmoidSlope(x: Term): Term {
  const y = x.sigmoid();
  return y.mul(y.neg().add(1));
}

const mishGate = (x: Term): Term => x.exp().log1p().tanh();
const mishOf = fused((x) => mishGate(x).mul(x));
const mishGradient = fused((g, x) => {
  // The gate is 1 long before `exp` overflows, which would make the second derivative NaN.
  const gate = mishGate(x.clamp(-Infinity, 40));
  return g.mul(gate.add(x.mul(x.sigmoid()).mul(gate.mul(gate).neg().add(1))));
});

/** `input * tanh(softplus(input))`. */
export const mish: Sig.mish = unary('mish', {
  forms: ATEN_ONLY,
  kernel: ['mish_cpu', isFloating],
  compute: (_, [x]) => mishOf(x),
  backward: { self: saving('self', (g, { self }) => mish_backward(g, self)) },
});

/** `input * tanh(softplus(input))`. */
export const nn_mish: Sig.nn_mish = withInplaceFlag(mish);

/** The gradient of `mish`. */
export const mish_backward: Sig.mish_backward = op(
  broadcasting('mish_backward(Tensor grad_output, Tensor self) -> Tensor', {
    forms: [],
    forward: ({ grad_output, self }) => mishGradient(grad_output, self),
  }),
);

const hardsigmoidOf = fused((x) => x.add(3).clamp(0, 6).div(6));
const hardsigmoidGradient = fused((g, x) => g.div(6).where(x.abs().lt(3), 0));
const hardswishOf = fused((x) => x.add(3).clamp(0, 6).mul(x).div(6));
const hardswishGradient = fused((g, x) =>
  g.where(x.ge(3), g.mul(x.div(3).add(0.5))).where(x.gt(-3).bitwise_or(x.isnan()), 0),
);

/** `clamp(input / 6 + 1 / 2, 0, 1)`. */
export const hardsigmoid: Sig.hardsigmoid = unary('hardsigmoid', {
  forms: ATEN_ONLY,
  kernel: ['hardsigmoid_cpu', isFloating],
  compute: (_, [x]) => hardsigmoidOf(x),
  backward: { self: saving('self', (g, { self }) => hardsigmoid_backward(g, self)) },
});

/** `clamp(input / 6 + 1 / 2, 0, 1)`. */
export const nn_hardsigmoid: Sig.nn_hardsigmoid = withInplaceFlag(hardsigmoid);

/** The gradient of `hardsigmoid`. */
export const hardsigmoid_backward: Sig.hardsigmoid_backward = op(
  broadcasting('hardsigmoid_backward(Tensor grad_output, Tensor self) -> Tensor', {
    forms: [],
    forward: ({ grad_output, self }) => hardsigmoidGradient(grad_output, self),
  }),
);

/** `input * hardsigmoid(input)`. */
export const hardswish: Sig.hardswish = unary('hardswish', {
  forms: ATEN_ONLY,
  kernel: ['hardswish_cpu', isFloating],
  compute: (_, [x]) => hardswishOf(x),
  backward: { self: saving('self', (g, { self }) => hardswish_backward(g, self)) },
});

/** `input * hardsigmoid(input)`. */
export const nn_hardswish: Sig.nn_hardswish = withInplaceFlag(hardswish);

/** The gradient of `hardswish`. */
export const hardswish_backward: Sig.hardswish_backward = op(
  broadcasting('hardswish_backward(Tensor grad_output, Tensor self) -> Tensor', {
    forms: [],
    forward: ({ grad_output: g, self }) => hardswishGradient(g, self),
  }),
);

export const gatedBy: Fused = fused((x, gate) => x.mul(gate.sigmoid()));
/** The gradient of `gatedBy` for its gate. */
export const towardsGate: Fused = fused((g, x, gate) => g.mul(x).mul(sigmoidSlope(gate)));

function halves(x: Tensor, dim: number): Tensor[] {
  check(x.ndim > 0, 'glu does not support 0-dimensional tensors');
  const along = wrapDim(dim, x.ndim);
  const size = x.sizes[along];
  check(size % 2 === 0, () => `Halving dimension must be even, but dimension ${along} is size ${size}`);
  return [0, size / 2].map((start) => x.narrow(along, start, size / 2));
}

/** Halves `input` along `dim`, and gives the first half times the sigmoid of the second. */
export const glu: Sig.glu = op(
  aten('glu(Tensor self, int dim=-1) -> Tensor', {
    forms: [],
    forward({ self, dim }) {
      const [values, gate] = halves(self, dim);
      checkKernel('glu_cpu', self.dtype, isFloating);
      return gatedBy(values, gate);
    },
    backward: { self: saving('self', (g, { self, dim }) => glu_backward(g, self, dim)) },
  }),
);

/** Halves `input` along `dim`, and gives the first half times the sigmoid of the second. */
export const nn_glu: Sig.nn_glu = op(
  python('nn_glu(Tensor input, int dim=-1) -> Tensor', {
    forward({ input, dim }) {
      check(input.ndim > 0, 'glu does not support scalars because halving size must be even');
      return glu(input, dim);
    },
  }),
);

/** The gradient of `glu`. */
export const glu_backward: Sig.glu_backward = op(
  aten('glu_backward(Tensor grad_output, Tensor self, int dim) -> Tensor', {
    forms: [],
    forward({ grad_output, self, dim }) {
      const [values, gate] = halves(self, dim);
      return cat([gatedBy(grad_output, gate), towardsGate(grad_output, values, gate)], dim);
    },
  }),
);
