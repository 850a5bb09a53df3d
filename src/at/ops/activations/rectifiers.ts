import {
  type ScalarLike,
  bool,
  check,
  checkFits,
  checkImplemented,
  checkValue,
  computeType,
  int64,
  isFloating,
  isIntegral,
  isRealNumber,
  prims,
  scalarEquals,
  scalarTensor,
  toNumber,
  uint8,
} from '../../core/index.js';
import { type Sig, aten, op, saving, zeroGradient } from '../../dispatch/index.js';
import { checkClampable, clampToNumbers } from '../pointwise/bounds.js';
import { fused } from '../pointwise/fusion.js';
import { type Rule, type Unary, broadcasting, composed, pointwise, realFor, unary } from '../pointwise/rule.js';
import { where } from '../pointwise/where.js';
import { ATEN_ONLY, IN_BOTH, withInplaceFlag } from './functional.js';

/** `max(input, 0)`. */
export const relu: Sig.relu = unary('relu', {
  forms: [...IN_BOTH, 'method', 'inplace'],
  check({ self }) {
    checkImplemented(self.dtype !== bool, 'Boolean inputs not supported for relu');
    checkClampable(self.dtype);
  },
  compute: 'relu',
  backward: { self: saving('result', (g, { result }) => threshold_backward(g, result, 0)) },
});

/** `max(input, 0)`. */
export const nn_relu: Sig.nn_relu = withInplaceFlag(relu);

/** Keeps the elements above `threshold` and replaces the others with `value`. */
export const threshold: Sig.threshold = op(
  pointwise('threshold(Tensor self, Scalar threshold, Scalar value) -> Tensor', {
    forms: [...IN_BOTH, 'out'],
    kernel: ['threshold_cpu', isRealNumber],
    compute: composed(([x], args) => {
      checkFits(args.threshold, x.dtype);
      checkFits(args.value, args.self.dtype);
      return where(x.le(scalarTensor(args.threshold, x.dtype)), scalarTensor(args.value, x.dtype), x);
    }),
    backward: { self: saving('self', (g, args) => threshold_backward(g, args.self, args.threshold)) },
  }),
);

/** Keeps the elements above `threshold` and replaces the others with `value`. */
export const nn_threshold: Sig.nn_threshold = withInplaceFlag(threshold, ['Scalar threshold', 'Scalar value']);

/** The gradient of `threshold` and of `relu`. */
export const threshold_backward: Sig.threshold_backward = op(
  pointwise('threshold_backward(Tensor grad_output, Tensor self, Scalar threshold) -> Tensor', {
    forms: [],
    kernel: ['threshold_cpu', isRealNumber],
    compute(out, [g, x], args) {
      if (!scalarEquals(args.threshold, 0)) return where(x.le(args.threshold), 0, g);
      prims.binary(out, 'relu_backward', g, x);
      return out;
    },
    backward: {
      grad_output: saving('self', (g, args) => threshold_backward(g, args.self, args.threshold)),
      self: zeroGradient,
    },
  }),
);

const within = fused((g, x, low, high) => g.where(x.gt(low).bitwise_and(x.lt(high)), 0));

type Limits = { min_val: ScalarLike; max_val: ScalarLike };

function clipping<Args extends Unary>(limitsOf: (args: Args) => Limits): Omit<Rule<Args>, 'backward'> {
  return {
    node: 'HardtanhBackward0',
    check({ self }) {
      checkImplemented(self.dtype !== bool, 'Bool inputs not supported for hardtanh');
      checkClampable(self.dtype);
    },
    compute(out, [x], args) {
      const { min_val, max_val } = limitsOf(args);
      if (!isIntegral(x.dtype)) return clampToNumbers(out, x, min_val, max_val);
      const [low, high] = [min_val, max_val].map((limit) => Math.trunc(realFor(limit, int64)) + 0);
      check(
        x.dtype !== uint8 || (low >= 0 && high >= 0),
        'cannot do hardtanh on an unsigned type with negative limits',
      );
      return clampToNumbers(out, x, low, high);
    },
  };
}

/** Limits each element to the range from `min_val` to `max_val`. */
export const hardtanh: Sig.hardtanh = op(
  pointwise('hardtanh(Tensor self, Scalar min_val=-1, Scalar max_val=1) -> Tensor', {
    ...clipping<Unary & Limits>((limits) => limits),
    forms: ['nn_'],
    backward: { self: saving('self', (g, { self, min_val, max_val }) => hardtanh_backward(g, self, min_val, max_val)) },
  }),
);

/** Limits each element to the range from `min_val` to `max_val`. */
export const nn_hardtanh: Sig.nn_hardtanh = withInplaceFlag(
  hardtanh,
  ['Scalar min_val=-1', 'Scalar max_val=1'],
  ({ min_val, max_val }: Limits) =>
    checkValue(!(toNumber(min_val) > toNumber(max_val)), 'min_val cannot be greater than max_val'),
);

/** The gradient of `hardtanh`. */
export const hardtanh_backward: Sig.hardtanh_backward = op(
  broadcasting('hardtanh_backward(Tensor grad_output, Tensor self, Scalar min_val, Scalar max_val) -> Tensor', {
    forms: [],
    forward: ({ grad_output, self, min_val, max_val }) =>
      within(grad_output, self, scalarTensor(min_val, self.dtype), scalarTensor(max_val, self.dtype)),
  }),
);

/** `min(max(input, 0), 6)`. */
export const relu6: Sig.relu6 = unary('relu6', {
  ...clipping(() => ({ min_val: 0, max_val: 6 })),
  forms: ATEN_ONLY,
  backward: { self: saving('self', (g, { self }) => hardtanh_backward(g, self, 0, 6)) },
});

/** `min(max(input, 0), 6)`. */
export const nn_relu6: Sig.nn_relu6 = withInplaceFlag(relu6);

/** `values` where `x` is positive, and `values * slope` elsewhere. */
const leaked = fused((values, x, slope) => values.where(x.gt(0), values.mul(slope)));
const leaky = fused((x, slope) => x.where(x.gt(0), x.mul(slope)));

/** `input` where it is positive, and `negative_slope * input` elsewhere. */
export const leaky_relu: Sig.leaky_relu = op(
  pointwise('leaky_relu(Tensor self, Scalar negative_slope=0.01) -> Tensor', {
    forms: ['nn_'],
    kernel: ['leaky_relu_cpu', isFloating],
    compute: (_, [x], { negative_slope }) => leaky(x, realFor(negative_slope, computeType(x.dtype))),
    backward: { self: saving('self', (g, { self, negative_slope }) => leaked(g, self, toNumber(negative_slope))) },
  }),
);

/** `input` where it is positive, and `negative_slope * input` elsewhere. */
export const nn_leaky_relu: Sig.nn_leaky_relu = withInplaceFlag(leaky_relu, ['Scalar negative_slope=0.01']);

/** The gradient of `leaky_relu`. */
export const leaky_relu_backward: Sig.leaky_relu_backward = op(
  broadcasting(
    'leaky_relu_backward(Tensor grad_output, Tensor self, Scalar negative_slope, bool self_is_result) -> Tensor',
    {
      forms: [],
      forward: ({ grad_output, self, negative_slope }) => leaked(grad_output, self, toNumber(negative_slope)),
    },
  ),
);

/** `prelu` with a weight that broadcasts. */
export const _prelu_kernel: Sig._prelu_kernel = op(
  pointwise('_prelu_kernel(Tensor self, Tensor weight) -> Tensor', {
    forms: [],
    kernel: ['prelu_cpu', isFloating],
    compute: (_, [x, weight]) => leaky(x, weight),
    backward: saving(['self', 'weight'], (g, args) => {
      const [self, weight] = _prelu_kernel_backward(g, args.self, args.weight);
      return { self, weight };
    }),
  }),
);

/** The gradients of `_prelu_kernel`, both in the broadcast shape. */
export const _prelu_kernel_backward: Sig._prelu_kernel_backward = op(
  aten('_prelu_kernel_backward(Tensor grad_output, Tensor self, Tensor weight) -> (Tensor, Tensor)', {
    forms: [],
    forward: ({ grad_output: g, self, weight }) => [leaked(g, self, weight), where(self.gt(0), 0, self.mul(g))],
  }),
);

/** `leaky_relu` with a learned slope: one for all, or one for each channel of dimension 1. */
export const prelu: Sig.prelu = op(
  aten('prelu(Tensor self, Tensor weight) -> Tensor', {
    forms: ['function', 'method', 'nn'],
    forward({ self, weight }) {
      check(
        self.dtype === weight.dtype,
        () => `prelu: Type promoting not supported. Got ${self.dtype.scalarName} and ${weight.dtype.scalarName}`,
      );
      const count = weight.numel();
      if (count !== 1) {
        check(self.ndim > 0, 'Not allow zero-dim input tensor.');
        const channels = self.sizes[1] ?? 1;
        check(
          channels === count,
          () =>
            'Mismatch of parameter numbers and input channel size. ' +
            `Found parameter numbers = ${count} and channel size = ${channels}.`,
        );
      }
      check(
        weight.ndim <= 1,
        () => `prelu: Expected \`weight\` to be a scalar or 1D tensor, but got: ndim = ${weight.ndim}`,
      );
      return _prelu_kernel(self, weight.reshape(self.sizes.map((_, dim) => (dim === 1 ? count : 1))));
    },
  }),
);
