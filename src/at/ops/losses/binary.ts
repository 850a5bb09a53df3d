import { type Tensor, check, checkKernel, checkValue, formatSize, isFloating, sameShape } from '../../core/index.js';
import { type Sig, aten, op, python, saving } from '../../dispatch/index.js';
import { log_sigmoid } from '../activations/smooth.js';
import { rsub } from '../pointwise/arithmetic.js';
import { broadcast_shapes } from '../shapes/grids.js';
import { Reduction, numberMinus, reduced, reductionCode, unreduced } from './reduction.js';

const weighted = (values: Tensor, weight: Tensor | null): Tensor => (weight === null ? values : values.mul(weight));

function checkProbabilities(name: string, values: Tensor): void {
  check(
    values.ge(0).logical_and(values.le(1)).all().item<boolean>(),
    `all elements of ${name} should be between 0 and 1`,
  );
}

/** Keeps the loss finite at probabilities of exactly 0 and 1. */
const LOWEST_LOG = -100;

/** The cross entropy between probabilities and targets. */
export const binary_cross_entropy: Sig.binary_cross_entropy = op(
  aten('binary_cross_entropy(Tensor self, Tensor target, Tensor? weight=None, int reduction=Mean) -> Tensor', {
    forms: [],
    forward({ self, target, weight, reduction }) {
      check(
        target.dtype === self.dtype,
        `Found dtype ${target.dtype.scalarName} but expected ${self.dtype.scalarName}`,
      );
      checkKernel('binary_cross_entropy', self.dtype, isFloating);
      checkProbabilities('input', self);
      checkProbabilities('target', target);
      const [ofZero, ofOne] = [self.neg().log1p(), self.log()].map((log) => log.clamp_min(LOWEST_LOG));
      const losses = target.sub(1).mul(ofZero).sub(target.mul(ofOne));
      return reduced(weight === null ? losses : losses.mul_(weight), reduction);
    },
    backward: {
      self: saving(['self', 'target', 'weight'], (g, { self, target, weight, reduction }) =>
        weighted(self.sub(target).div(rsub(self, 1).mul(self).clamp_min(1e-12)), weight).mul(
          unreduced(g, reduction, self),
        ),
      ),
      target: saving(['self', 'weight'], (g, { self, weight, reduction }) =>
        weighted(self.logit().neg(), weight).mul(unreduced(g, reduction, self)),
      ),
    },
  }),
);

/** The cross entropy between probabilities and targets of the same shape. */
export const nn_binary_cross_entropy: Sig.nn_binary_cross_entropy = op(
  python(
    'nn_binary_cross_entropy(Tensor input, Tensor target, Tensor? weight=None, bool? size_average=None, bool? reduce=None, str reduction="mean") -> Tensor',
    {
      forward(args) {
        const { input, target, weight } = args;
        const reduction = reductionCode(args);
        checkValue(
          sameShape(target.sizes, input.sizes),
          () =>
            `Using a target size (${formatSize(target.sizes)}) that is different to the input size ` +
            `(${formatSize(input.sizes)}) is deprecated. Please ensure they have the same size.`,
        );
        return binary_cross_entropy(
          input,
          target,
          weight?.expand(broadcast_shapes(target.shape, weight.shape)),
          reduction,
        );
      },
    },
  ),
);

/** The cross entropy between the sigmoid of logits and targets. */
export const binary_cross_entropy_with_logits: Sig.binary_cross_entropy_with_logits = op(
  aten(
    'binary_cross_entropy_with_logits(Tensor self, Tensor target, Tensor? weight=None, Tensor? pos_weight=None, int reduction=Mean) -> Tensor',
    {
      forward({ self, target, weight, pos_weight, reduction }) {
        const logProbability = log_sigmoid(self);
        if (pos_weight !== null) logProbability.mul_(pos_weight.sub(1).mul(target).add_(1));
        const losses = numberMinus(1, target).mul_(self).sub_(logProbability);
        return reduced(weight === null ? losses : losses.mul_(weight), reduction);
      },
      backward: {
        self: saving(
          ['self', 'target', 'weight', 'pos_weight'],
          (g, { self, target, weight, pos_weight, reduction }) => {
            const positive = weighted(target, pos_weight);
            const slope = weighted(self.sigmoid(), pos_weight && positive.add(1).sub(target)).sub(positive);
            return weighted(slope, weight).mul(unreduced(g, reduction, self));
          },
        ),
        target: saving(['self', 'weight', 'pos_weight'], (g, { self, weight, pos_weight, reduction }) => {
          const slope =
            pos_weight === null ? self.neg() : log_sigmoid(self.neg()).sub(log_sigmoid(self).mul(pos_weight));
          return weighted(slope, weight).mul(unreduced(g, reduction, self));
        }),
      },
    },
  ),
);

/** `binary_cross_entropy` of the sigmoid of logits, without overflow. `pos_weight` scales the loss of positive targets. */
export const nn_binary_cross_entropy_with_logits: Sig.nn_binary_cross_entropy_with_logits = op(
  python(
    'nn_binary_cross_entropy_with_logits(Tensor input, Tensor target, Tensor? weight=None, bool? size_average=None, bool? reduce=None, str reduction="mean", Tensor? pos_weight=None) -> Tensor',
    {
      forward(args) {
        const { input, target, weight, pos_weight } = args;
        const reduction = reductionCode(args);
        checkValue(
          sameShape(target.sizes, input.sizes),
          () => `Target size (${formatSize(target.sizes)}) must be the same as input size (${formatSize(input.sizes)})`,
        );
        return binary_cross_entropy_with_logits(input, target, weight, pos_weight, reduction);
      },
    },
  ),
);

/** `log(1 + exp(-target * input))`. */
export const soft_margin_loss: Sig.soft_margin_loss = op(
  aten('soft_margin_loss(Tensor self, Tensor target, int reduction=Mean) -> Tensor', {
    forms: [],
    forward: ({ self, target, reduction }) => reduced(self.neg().mul_(target).exp_().log1p(), reduction),
  }),
);

/** The logistic loss `log(1 + exp(-target * input))`, for targets of 1 and -1. */
export const nn_soft_margin_loss: Sig.nn_soft_margin_loss = op(
  python(
    'nn_soft_margin_loss(Tensor input, Tensor target, bool? size_average=None, bool? reduce=None, str reduction="mean") -> Tensor',
    { forward: (args) => soft_margin_loss(args.input, args.target, reductionCode(args)) },
  ),
);

/** The logistic loss of each label, for targets of 0 and 1, averaged over the last dimension. */
export const nn_multilabel_soft_margin_loss: Sig.nn_multilabel_soft_margin_loss = op(
  python(
    'nn_multilabel_soft_margin_loss(Tensor input, Tensor target, Tensor? weight=None, bool? size_average=None, bool? reduce=None, str reduction="mean") -> Tensor',
    {
      forward(args) {
        const { input, target, weight } = args;
        const losses = target
          .mul(log_sigmoid(input))
          .add(rsub(target, 1).mul(log_sigmoid(input.neg())))
          .neg();
        const perLabel = weighted(losses, weight);
        const count = input.size(input.ndim - 1);
        checkValue(Object.hasOwn(Reduction, args.reduction), `${args.reduction} is not valid`);
        return reduced(perLabel.sum(input.ndim - 1).div(count), reductionCode(args));
      },
    },
  ),
);
