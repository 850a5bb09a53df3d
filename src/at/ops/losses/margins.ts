import {
  Scalar,
  type Tensor,
  check,
  checkKernel,
  checkScalarType,
  checkValue,
  formatFloat,
  formatShape,
  formatSize,
  int64,
  iota,
  isReducedFloat,
  numbersOf,
  sameShape,
  toNumber,
} from '../../core/index.js';
import { type Sig, aten, op, python } from '../../dispatch/index.js';
import { pairwise_distance } from '../linalg/distances.js';
import { rsub } from '../pointwise/arithmetic.js';
import { Reduction, numberMinus, reduced, reductionCode } from './reduction.js';

/** `max(0, margin - target * (input1 - input2))`. */
export const margin_ranking_loss: Sig.margin_ranking_loss = op(
  aten(
    'margin_ranking_loss(Tensor input1, Tensor input2, Tensor target, float margin=0.0, int reduction=Mean) -> Tensor',
    {
      forward({ input1, input2, target, margin, reduction }) {
        const lead = input1.sub(input2);
        return reduced(target.neg().mul(lead).add(Scalar.float(margin)).clamp_min(0), reduction);
      },
    },
  ),
);

/** Penalises pairs that are not ranked as `target` says, 1 for the first higher and -1 for lower, by `margin`. */
export const nn_margin_ranking_loss: Sig.nn_margin_ranking_loss = op(
  python(
    'nn_margin_ranking_loss(Tensor input1, Tensor input2, Tensor target, float margin=0, bool? size_average=None, bool? reduce=None, str reduction="mean") -> Tensor',
    {
      forward(args) {
        const { input1, input2, target, margin } = args;
        const reduction = reductionCode(args);
        check(
          input1.ndim === input2.ndim && input1.ndim === target.ndim,
          () =>
            'margin_ranking_loss : All input tensors should have same dimension but got sizes: ' +
            `input1: ${formatSize(input1.sizes)}, input2: ${formatSize(input2.sizes)}, target: ${formatSize(target.sizes)} `,
        );
        return margin_ranking_loss(input1, input2, target, margin, reduction);
      },
    },
  ),
);

/** `input` where the target is 1, and `max(0, margin - input)` where it is -1. */
export const hinge_embedding_loss: Sig.hinge_embedding_loss = op(
  aten('hinge_embedding_loss(Tensor self, Tensor target, float margin=1.0, int reduction=Mean) -> Tensor', {
    forward({ self, target, margin, reduction }) {
      const zeros = self.new_zeros(self.sizes);
      const apart = numberMinus(margin, self).clamp_min(0).where(target.ne(1), zeros);
      return reduced(apart.add(self.where(target.ne(-1), zeros)), reduction);
    },
  }),
);

/** A distance itself where the target is 1, and what it lacks of `margin` where the target is -1. */
export const nn_hinge_embedding_loss: Sig.nn_hinge_embedding_loss = op(
  python(
    'nn_hinge_embedding_loss(Tensor input, Tensor target, float margin=1.0, bool? size_average=None, bool? reduce=None, str reduction="mean") -> Tensor',
    { forward: (args) => hinge_embedding_loss(args.input, args.target, args.margin, reductionCode(args)) },
  ),
);

/** `1 - cos` where the target is 1, and `max(0, cos - margin)` where it is -1. */
export const cosine_embedding_loss: Sig.cosine_embedding_loss = op(
  aten(
    'cosine_embedding_loss(Tensor input1, Tensor input2, Tensor target, float margin=0.0, int reduction=Mean) -> Tensor',
    {
      forward({ input1, input2, target, margin, reduction }) {
        const dim = target.ndim;
        check(dim <= 1, '0D or 1D target tensor expected, multi-target not supported');
        check(
          input1.ndim === dim + 1 && input2.ndim === dim + 1,
          () =>
            `${dim}D target tensor expects ${dim + 1}D input tensors, but found inputs with sizes ` +
            `${formatShape(input1.sizes)} and ${formatShape(input2.sizes)}.`,
        );
        const product = input1.mul(input2).sum(dim);
        const [first, second] = [input1, input2].map((input) => input.mul(input).sum(dim).add(1e-12));
        const cosine = product.div(first.mul(second).sqrt());
        const apart = cosine.sub(margin).clamp_min(0).where(target.eq(-1), 0);
        return reduced(rsub(cosine, 1).where(target.eq(1), 0).add(apart), reduction);
      },
    },
  ),
);

/** Pulls vectors to the same direction where the target is 1, and their cosine below `margin` where it is -1. */
export const nn_cosine_embedding_loss: Sig.nn_cosine_embedding_loss = op(
  python(
    'nn_cosine_embedding_loss(Tensor input1, Tensor input2, Tensor target, float margin=0, bool? size_average=None, bool? reduce=None, str reduction="mean") -> Tensor',
    {
      forward: (args) => cosine_embedding_loss(args.input1, args.input2, args.target, args.margin, reductionCode(args)),
    },
  ),
);

interface Triplet {
  readonly anchor: Tensor;
  readonly positive: Tensor;
  readonly negative: Tensor;
  readonly margin: number;
  readonly swap: boolean;
}

type Distance = (a: Tensor, b: Tensor) => Tensor;

function tripletLoss(
  { anchor, positive, negative, margin, swap }: Triplet,
  distance: Distance,
  reduction: number,
): Tensor {
  check(
    anchor.ndim === positive.ndim && positive.ndim === negative.ndim,
    () =>
      'The anchor, positive, and negative tensors are expected to have the same number of dimensions, but got: ' +
      `anchor ${anchor.ndim}D, positive ${positive.ndim}D, and negative ${negative.ndim}D inputs`,
  );
  const [near, far] = [distance(anchor, positive), distance(anchor, negative)];
  const hardest = swap ? far.minimum(distance(positive, negative)) : far;
  return reduced(near.add(Scalar.float(margin)).sub(hardest).clamp_min(0), reduction);
}

function checkMargin({ margin }: Triplet): void {
  checkValue(!(margin <= 0), () => `margin must be greater than 0, got ${formatFloat(margin)}`);
}

const byNorm =
  ({ p, eps }: { p: number; eps: number }): Distance =>
  (a, b) =>
    pairwise_distance(a, b, p, eps);

/** `max(0, d(anchor, positive) - d(anchor, negative) + margin)` in the `p`-norm. */
export const triplet_margin_loss: Sig.triplet_margin_loss = op(
  aten(
    'triplet_margin_loss(Tensor anchor, Tensor positive, Tensor negative, float margin=1.0, float p=2, float eps=1e-06, bool swap=False, int reduction=Mean) -> Tensor',
    { forward: (args) => tripletLoss(args, byNorm(args), args.reduction) },
  ),
);

/** Penalises an anchor that is not nearer to the positive than to the negative by `margin`, in the `p`-norm. */
export const nn_triplet_margin_loss: Sig.nn_triplet_margin_loss = op(
  python(
    'nn_triplet_margin_loss(Tensor anchor, Tensor positive, Tensor negative, float margin=1.0, float p=2, float eps=1e-06, bool swap=False, bool? size_average=None, bool? reduce=None, str reduction="mean") -> Tensor',
    {
      forward(args) {
        const reduction = reductionCode(args);
        checkMargin(args);
        return tripletLoss(args, byNorm(args), reduction);
      },
    },
  ),
);

/** `triplet_margin_loss` with any distance function. */
export const nn_triplet_margin_with_distance_loss: Sig.nn_triplet_margin_with_distance_loss = op(
  python(
    'nn_triplet_margin_with_distance_loss(Tensor anchor, Tensor positive, Tensor negative, *, Callable? distance_function=None, float margin=1.0, bool swap=False, str reduction="mean") -> Tensor',
    {
      forward(args) {
        const reduction = reductionCode(args);
        checkMargin(args);
        return tripletLoss(args, (args.distance_function as Distance | null) ?? pairwise_distance, reduction);
      },
    },
  ),
);

/** The input as [samples, classes]. */
function asRows(input: Tensor): Tensor {
  check(
    input.ndim <= 2 && input.sizes.at(-1) !== 0,
    () => `Expected non-empty vector or matrix with optional 0-dim batch size, but got: ${formatShape(input.sizes)}`,
  );
  return input.ndim === 2 ? input : input.reshape(1, -1);
}

const isWideFloat = (dtype: Tensor['dtype']): boolean => dtype.is_floating_point && !isReducedFloat(dtype);

/** The hinge loss of each other class against the target class. */
export const multi_margin_loss: Sig.multi_margin_loss = op(
  aten(
    'multi_margin_loss(Tensor self, Tensor target, Scalar p=1, Scalar margin=1, Tensor? weight=None, int reduction=Mean) -> Tensor',
    {
      forms: [],
      forward({ self, target, p, margin, weight, reduction }) {
        check([1, 2].includes(toNumber(p)), 'only p == 1 and p == 2 supported');
        const rows = asRows(self);
        const [samples, count] = rows.sizes;
        check(
          target.ndim <= 1 && target.numel() === samples,
          () =>
            'multi_margin_loss: target tensor should be 1-D with size equal to the number of input samples (batch size). ' +
            `Expected target size [${samples}], but got ${formatShape(target.sizes)}. Input has shape ${formatShape(self.sizes)}.`,
        );
        check(
          weight === null || (weight.ndim <= 1 && weight.numel() === count),
          () => `inconsistent weight size, expected ${count} but got ${formatShape(weight?.sizes ?? [])}`,
        );
        if (samples > 0) {
          checkKernel('multi_margin_loss_cpu_kernel', self.dtype, isWideFloat);
          checkScalarType(target.dtype, int64);
          checkScalarType((weight ?? self).dtype, self.dtype);
        }
        check(
          numbersOf(target).every((label) => label >= 0 && label < count),
          'target out of range',
        );
        const classes = target.to(int64).reshape(samples, 1);
        const shortfall = rows.sub(rows.gather(1, classes)).add(margin);
        const hinge = shortfall.where(shortfall.gt(0).logical_and(iota(count).ne(classes)), 0).pow(toNumber(p));
        const losses = (weight === null ? hinge : hinge.mul(weight.take(classes))).mean(1);
        return reduced(losses.view(target.sizes), reduction);
      },
    },
  ),
);

/** The mean over the other classes of `max(0, margin - input[target] + input[class]) ** p`. */
export const nn_multi_margin_loss: Sig.nn_multi_margin_loss = op(
  python(
    'nn_multi_margin_loss(Tensor input, Tensor target, int p=1, float margin=1.0, Tensor? weight=None, bool? size_average=None, bool? reduce=None, str reduction="mean") -> Tensor',
    {
      forward(args) {
        const { input, target, p, margin, weight } = args;
        const reduction = reductionCode(args);
        checkValue(p === 1 || p === 2, 'only p == 1 and p == 2 supported');
        checkValue(weight === null || weight.ndim === 1, 'weight must be one-dimensional');
        return multi_margin_loss(input, target, p, margin, weight, reduction);
      },
    },
  ),
);

/** `multilabel_margin_loss`, with a mask of the classes that are targets. */
export const multilabel_margin_loss_forward: Sig.multilabel_margin_loss_forward = op(
  aten(
    'multilabel_margin_loss_forward(Tensor self, Tensor target, int reduction) -> (Tensor output, Tensor is_target)',
    {
      forms: [],
      forward({ self, target, reduction }) {
        const rows = asRows(self);
        const [samples, count] = rows.sizes;
        check(
          self.ndim === 2 ? sameShape(target.sizes, self.sizes) : target.ndim <= 1 && target.numel() === count,
          () => `inconsistent target size: ${formatShape(target.sizes)} for input of size: ${formatShape(self.sizes)}`,
        );
        if (samples > 0) {
          checkKernel('multilabel_margin_loss_forward_out_frame', self.dtype, isWideFloat);
          checkScalarType(target.dtype, int64);
        }
        check(
          numbersOf(target).every((label) => label >= -1 && label < count),
          "argument #2 'target' is out of range",
        );
        // A row's labels end at its first negative one. Only the columns that some row uses are compared.
        const labels = target.to(int64).reshape(rows.sizes);
        const listed = labels.ge(0).cumprod(1);
        const used = listed.any(0).sum().item();
        const [isLabel, classes] = [listed, labels.mul(listed)].map((tensor) => tensor.narrow(1, 0, used));
        const isTarget = labels.new_zeros(rows.sizes).scatter_add(1, classes, isLabel).gt(0);
        const shortfall = rows.unsqueeze(1).sub(rows.gather(1, classes).unsqueeze(2)).add(1);
        const counts = shortfall
          .gt(0)
          .logical_and(isLabel.unsqueeze(2))
          .logical_and(isTarget.logical_not().unsqueeze(1));
        const losses = shortfall.where(counts, 0).sum([1, 2]).div(count);
        const loss = reduced(losses, self.ndim < 2 ? Reduction.sum : reduction);
        return [loss, isTarget.to(self.dtype).view(target.sizes)];
      },
    },
  ),
);

/** The hinge loss of each class that is no target against each that is. */
export const multilabel_margin_loss: Sig.multilabel_margin_loss = op(
  aten('multilabel_margin_loss(Tensor self, Tensor target, int reduction=Mean) -> Tensor', {
    forms: [],
    forward: ({ self, target, reduction }) => multilabel_margin_loss_forward(self, target, reduction)[0],
  }),
);

/** The hinge loss of each class that is no target against each that is. A row of `target` lists classes up to a -1. */
export const nn_multilabel_margin_loss: Sig.nn_multilabel_margin_loss = op(
  python(
    'nn_multilabel_margin_loss(Tensor input, Tensor target, bool? size_average=None, bool? reduce=None, str reduction="mean") -> Tensor',
    { forward: (args) => multilabel_margin_loss(args.input, args.target, reductionCode(args)) },
  ),
);
