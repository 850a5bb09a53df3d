import { type ScalarLike, type Tensor, check, computeType, float64, isFloating, toNumber } from '../../core/index.js';
import { type Sig, aten, op, python, saving } from '../../dispatch/index.js';
import { namesOf } from '../../dispatch/names.js';
import { fused } from '../pointwise/fusion.js';
import {
  type Rule,
  type Unary,
  broadcasting,
  checkOutLikeInput,
  pointwise,
  realFor,
  unary,
} from '../pointwise/rule.js';
import { IN_BOTH, withInplaceFlag } from './functional.js';

type Coefficients = [alpha: ScalarLike, scale: ScalarLike, inputScale: ScalarLike];

const unitOf = fused((x, depth, scale, inputScale) =>
  x.mul(inputScale).expm1().mul(depth).where(x.le(0), x.mul(scale)),
);
const unitGradient = fused((g, x, depth, scale, inputScale) => {
  // Where it is not used, `exp` must not overflow, or the second derivative would be NaN.
  const rate = x.where(x.le(0).bitwise_or(x.isnan()), 0).mul(inputScale).exp().mul(depth);
  return g.mul(scale).where(x.gt(0), g.mul(inputScale).mul(rate));
});
const unitGradientFromResult = fused((g, y, depth, scale, inputScale) =>
  g.mul(scale).where(y.gt(0), g.mul(inputScale).mul(y.add(depth))),
);

/** The parameters of `elu` and `celu`, of which `selu` has none. */
type Unit = Unary & { alpha?: ScalarLike; scale?: ScalarLike; input_scale?: ScalarLike };

function exponentialUnit(coefficientsOf: (args: Omit<Unit, 'self'>) => Coefficients): Rule<Unit> {
  return {
    kernel: ['elu_cpu', isFloating],
    compute: (_, [x], args) => {
      const [alpha, scale, inputScale] = coefficientsOf(args).map((value) => realFor(value, computeType(x.dtype)));
      return unitOf(x, alpha * scale, scale, inputScale);
    },
    backward: { self: saving('self', (g, args) => elu_backward(g, ...coefficientsOf(args), false, args.self)) },
  };
}

/** `scale * input` above zero, and `scale * alpha * (exp(input_scale * input) - 1)` below. */
export const elu: Sig.elu = op(
  pointwise('elu(Tensor self, Scalar alpha=1, Scalar scale=1, Scalar input_scale=1) -> Tensor', {
    ...exponentialUnit(({ alpha = 1, scale = 1, input_scale = 1 }) => [alpha, scale, input_scale]),
    forms: ['nn_'],
  }),
);

/** `input` above zero, and `alpha * (exp(input) - 1)` below. */
export const nn_elu: Sig.nn_elu = withInplaceFlag(elu, ['Scalar alpha=1']);

/** The gradient of `elu`, from its input or from its result. */
export const elu_backward: Sig.elu_backward = op(
  broadcasting(
    'elu_backward(Tensor grad_output, Scalar alpha, Scalar scale, Scalar input_scale, bool is_result, Tensor self_or_result) -> Tensor',
    {
      forms: [],
      forward({ grad_output: g, is_result, self_or_result: x, ...args }) {
        const [alpha, scale, inputScale] = [args.alpha, args.scale, args.input_scale].map(toNumber);
        return (is_result ? unitGradientFromResult : unitGradient)(g, x, alpha * scale, scale, inputScale);
      },
    },
  ),
);

/** `elu` with the coefficients that keep a network's activations normalised. */
export const selu: Sig.selu = unary('selu', {
  ...exponentialUnit(() => [1.6732632423543772, 1.0507009873554805, 1]),
  forms: IN_BOTH,
  node: 'EluBackward0',
});

/** `elu` with the coefficients that keep a network's activations normalised. */
export const nn_selu: Sig.nn_selu = withInplaceFlag(selu);

/** `input` above zero, and `alpha * (exp(input / alpha) - 1)` below. */
export const celu: Sig.celu = op(
  pointwise('celu(Tensor self, Scalar alpha=1.0) -> Tensor', {
    ...exponentialUnit(({ alpha = 1 }) => [alpha, 1, 1 / toNumber(alpha)]),
    forms: IN_BOTH,
    check: ({ alpha }) => check(realFor(alpha, float64) !== 0, 'ZeroDivisionError: alpha cannot be 0 for CELU'),
  }),
);

/** `input` above zero, and `alpha * (exp(input / alpha) - 1)` below. */
export const nn_celu: Sig.nn_celu = withInplaceFlag(celu, ['Scalar alpha=1']);

const softplusOf = fused((x, beta, threshold) =>
  x.where(x.mul(beta).gt(threshold), x.mul(beta).exp().log1p().div(beta)),
);
const softplusGradient = fused((g, x, beta, threshold) =>
  g.where(x.mul(beta).gt(threshold), g.mul(x.mul(beta).sigmoid())),
);

/** `log(1 + exp(beta * input)) / beta`, and `input` itself once `beta * input` passes `threshold`. */
export const softplus: Sig.softplus = op(
  pointwise('softplus(Tensor self, Scalar beta=1, Scalar threshold=20) -> Tensor', {
    forms: ['nn', 'out'],
    checkOut: checkOutLikeInput,
    kernel: ['softplus_cpu', isFloating],
    compute: (_, [x], { beta, threshold }) =>
      softplusOf(x, ...[beta, threshold].map((value) => realFor(value, computeType(x.dtype)))),
    backward: { self: saving('self', (g, { self, beta, threshold }) => softplus_backward(g, self, beta, threshold)) },
  }),
);

/** The gradient of `softplus`. */
export const softplus_backward: Sig.softplus_backward = op(
  broadcasting('softplus_backward(Tensor grad_output, Tensor self, Scalar beta, Scalar threshold) -> Tensor', {
    forms: [],
    forward: ({ grad_output, self, beta, threshold }) =>
      softplusGradient(grad_output, self, toNumber(beta), toNumber(threshold)),
  }),
);

const logSigmoidOf = fused((x) => x.clamp(-Infinity, 0).sub(x.abs().neg().exp().log1p()));
const logSigmoidGradient = fused((g, x) => g.mul(x.neg().sigmoid()));
const decay = (x: Tensor): Tensor => x.abs().neg_().exp_();

/** `log(sigmoid(input))`, accurate far below zero. */
export const log_sigmoid: Sig.log_sigmoid = unary('log_sigmoid', {
  forms: [],
  kernel: ['log_sigmoid_cpu', isFloating],
  compute: (_, [x]) => logSigmoidOf(x),
  backward: { self: saving('self', (g, { self }) => log_sigmoid_backward(g, self, self)) },
});

/** `log(sigmoid(input))`, accurate far below zero. */
export const nn_logsigmoid: Sig.nn_logsigmoid = op(
  python('nn_logsigmoid(Tensor input) -> Tensor', {
    forms: ['function', 'out'],
    checkOut: ({ input }, { dtype }) =>
      check(
        dtype === input.dtype,
        () => `expected scalar type ${input.dtype.scalarName} but found ${dtype.scalarName}`,
      ),
    names: ({ input }) => namesOf(input),
    forward: ({ input }) => log_sigmoid(input),
  }),
);

/** `log_sigmoid`, with the buffer `exp(-|input|)`. */
export const log_sigmoid_forward: Sig.log_sigmoid_forward = op(
  aten('log_sigmoid_forward(Tensor self) -> (Tensor output, Tensor buffer)', {
    forms: [],
    forward: ({ self }) => [log_sigmoid(self), decay(self.detach())],
  }),
);

/** The gradient of `log_sigmoid`. */
export const log_sigmoid_backward: Sig.log_sigmoid_backward = op(
  broadcasting('log_sigmoid_backward(Tensor grad_output, Tensor self, Tensor buffer) -> Tensor', {
    forms: [],
    forward: ({ grad_output, self }) => logSigmoidGradient(grad_output, self),
  }),
);

/** `input / (1 + |input|)`. */
export const nn_softsign: Sig.nn_softsign = op(
  python('nn_softsign(Tensor input) -> Tensor', {
    takesNames: true,
    forward: ({ input }) => input.div(input.abs().add(1)),
  }),
);

/** `input - tanh(input)`. */
export const nn_tanhshrink: Sig.nn_tanhshrink = op(
  python('nn_tanhshrink(Tensor input) -> Tensor', {
    takesNames: true,
    forward: ({ input }) => input.sub(input.tanh()),
  }),
);
