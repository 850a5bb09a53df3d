import { type Tensor, checkValue } from '../../core/index.js';
import type { Bound, SignatureName } from '../../dispatch/python-signature.js';
import * as F from '../functional.js';
import { formatSetting } from '../repr.js';
import { BuiltIn, type LayerClass, layer, publish } from './layer.js';

interface LossArguments {
  size_average?: boolean | null;
  reduce?: boolean | null;
  weight?: Tensor | null;
  pos_weight?: Tensor | null;
}

/** `layer` for a loss, which keeps its weights as buffers and reads the old `size_average` and `reduce`. */
function loss<Name extends SignatureName>(
  name: Name,
  parameters: string,
  inputs = 'Tensor input, Tensor target',
): LayerClass<Name> {
  const Base: typeof BuiltIn = layer(name, parameters) as unknown as typeof BuiltIn;
  class Loss extends Base {
    static override readonly inputs = inputs;
    declare reduction: string;

    protected override build({ size_average = null, reduce = null, weight, pos_weight }: LossArguments): void {
      if (size_average !== null || reduce !== null) {
        this.reduction = reduce === false ? 'none' : size_average === false ? 'sum' : 'mean';
      }
      if (weight !== undefined) this.register_buffer('weight', weight);
      if (pos_weight !== undefined) this.register_buffer('pos_weight', pos_weight);
    }
  }
  return Loss as unknown as LayerClass<Name>;
}

const PAIR = 'Tensor input1, Tensor input2, Tensor target';
const TRIPLET = 'Tensor anchor, Tensor positive, Tensor negative';

const Unweighted = loss('Loss', 'bool? size_average=None, bool? reduce=None, str reduction="mean"');
const Ranking = loss(
  'RankingLoss',
  'float margin=0, bool? size_average=None, bool? reduce=None, str reduction="mean"',
  PAIR,
);

class Weighted extends loss(
  'WeightedLoss',
  'Tensor? weight=None, bool? size_average=None, bool? reduce=None, str reduction="mean"',
) {
  declare weight: Tensor | null;
}

/** The absolute error. */
export class L1Loss extends Unweighted {
  override forward(input: Tensor, target: Tensor): Tensor {
    return F.l1_loss(input, target, { reduction: this.reduction });
  }
}

/** The squared error. */
export class MSELoss extends Unweighted {
  override forward(input: Tensor, target: Tensor): Tensor {
    return F.mse_loss(input, target, { reduction: this.reduction });
  }
}

/** The squared error below `beta`, scaled to meet the absolute error above it. */
export class SmoothL1Loss extends loss(
  'SmoothL1Loss',
  'bool? size_average=None, bool? reduce=None, str reduction="mean", float beta=1',
) {
  override forward(input: Tensor, target: Tensor): Tensor {
    const { reduction, beta } = this;
    return F.smooth_l1_loss(input, target, { reduction, beta });
  }
}

/** Half the squared error below `delta`, and linear above it. */
export class HuberLoss extends loss('HuberLoss', 'str reduction="mean", float delta=1') {
  override forward(input: Tensor, target: Tensor): Tensor {
    const { reduction, delta } = this;
    return F.huber_loss(input, target, { reduction, delta });
  }
}

/** The negative log-probability of each target class, from log-probabilities. */
export class NLLLoss extends loss(
  'NLLLoss',
  'Tensor? weight=None, bool? size_average=None, int ignore_index=-100, bool? reduce=None, str reduction="mean"',
) {
  declare weight: Tensor | null;

  override forward(input: Tensor, target: Tensor): Tensor {
    const { weight, ignore_index, reduction } = this;
    return F.nll_loss(input, target, { weight, ignore_index, reduction });
  }
}

/** The cross entropy from logits to classes or to their probabilities. */
export class CrossEntropyLoss extends loss(
  'CrossEntropyLoss',
  `Tensor? weight=None, bool? size_average=None, int ignore_index=-100, bool? reduce=None, str reduction="mean",
   float label_smoothing=0`,
) {
  declare weight: Tensor | null;

  override forward(input: Tensor, target: Tensor): Tensor {
    const { weight, ignore_index, reduction, label_smoothing } = this;
    return F.cross_entropy(input, target, { weight, ignore_index, reduction, label_smoothing });
  }
}

/** The binary cross entropy from probabilities. */
export class BCELoss extends Weighted {
  override forward(input: Tensor, target: Tensor): Tensor {
    const { weight, reduction } = this;
    return F.binary_cross_entropy(input, target, { weight, reduction });
  }
}

/** The binary cross entropy from logits. */
export class BCEWithLogitsLoss extends loss(
  'BCEWithLogitsLoss',
  'Tensor? weight=None, bool? size_average=None, bool? reduce=None, str reduction="mean", Tensor? pos_weight=None',
) {
  declare weight: Tensor | null;
  declare pos_weight: Tensor | null;

  override forward(input: Tensor, target: Tensor): Tensor {
    const { weight, pos_weight, reduction } = this;
    return F.binary_cross_entropy_with_logits(input, target, { weight, pos_weight, reduction });
  }
}

/** The Kullback-Leibler divergence of log-probabilities from a target distribution. */
export class KLDivLoss extends loss(
  'KLDivLoss',
  'bool? size_average=None, bool? reduce=None, str reduction="mean", bool log_target=False',
) {
  override forward(input: Tensor, target: Tensor): Tensor {
    const { reduction, log_target } = this;
    return F.kl_div(input, target, { reduction, log_target });
  }
}

/** The negative log-likelihood of counts under a Poisson distribution. */
export class PoissonNLLLoss extends loss(
  'PoissonNLLLoss',
  `bool log_input=True, bool full=False, bool? size_average=None, float eps=1e-08, bool? reduce=None,
   str reduction="mean"`,
) {
  override forward(input: Tensor, target: Tensor): Tensor {
    const { log_input, full, eps, reduction } = this;
    return F.poisson_nll_loss(input, target, { log_input, full, eps, reduction });
  }
}

/** The negative log-likelihood under a normal distribution. */
export class GaussianNLLLoss extends loss(
  'GaussianNLLLoss',
  '*, bool full=False, float eps=1e-06, str reduction="mean"',
  'Tensor input, Tensor target, Tensor|float var',
) {
  override forward(input: Tensor, target: Tensor, variance: Tensor | number): Tensor {
    const { full, eps, reduction } = this;
    return F.gaussian_nll_loss(input, target, variance, { full, eps, reduction });
  }
}

/** `log(1 + exp(-target * input))`, for targets of 1 and -1. */
export class SoftMarginLoss extends Unweighted {
  override forward(input: Tensor, target: Tensor): Tensor {
    return F.soft_margin_loss(input, target, { reduction: this.reduction });
  }
}

/** `input` where the target is 1, and `max(0, margin - input)` where it is -1. */
export class HingeEmbeddingLoss extends loss(
  'HingeEmbeddingLoss',
  'float margin=1, bool? size_average=None, bool? reduce=None, str reduction="mean"',
) {
  override forward(input: Tensor, target: Tensor): Tensor {
    const { margin, reduction } = this;
    return F.hinge_embedding_loss(input, target, { margin, reduction });
  }
}

/** The hinge loss between each target class and each other class, for several targets a sample. */
export class MultiLabelMarginLoss extends Unweighted {
  override forward(input: Tensor, target: Tensor): Tensor {
    return F.multilabel_margin_loss(input, target, { reduction: this.reduction });
  }
}

/** The binary cross entropy from logits, averaged over the classes. */
export class MultiLabelSoftMarginLoss extends Weighted {
  override forward(input: Tensor, target: Tensor): Tensor {
    const { weight, reduction } = this;
    return F.multilabel_soft_margin_loss(input, target, { weight, reduction });
  }
}

/** Draws pairs with target 1 together by their cosine, and pushes those with -1 apart. */
export class CosineEmbeddingLoss extends Ranking {
  override forward(input1: Tensor, input2: Tensor, target: Tensor): Tensor {
    const { margin, reduction } = this;
    return F.cosine_embedding_loss(input1, input2, target, { margin, reduction });
  }
}

/** `max(0, margin - target * (input1 - input2))`. */
export class MarginRankingLoss extends Ranking {
  override forward(input1: Tensor, input2: Tensor, target: Tensor): Tensor {
    const { margin, reduction } = this;
    return F.margin_ranking_loss(input1, input2, target, { margin, reduction });
  }
}

/** The hinge loss between the target class and each other class. */
export class MultiMarginLoss extends loss(
  'MultiMarginLoss',
  'int p=1, float margin=1, Tensor? weight=None, bool? size_average=None, bool? reduce=None, str reduction="mean"',
) {
  declare weight: Tensor | null;

  /** @internal */
  protected override build(args: Bound<'MultiMarginLoss'>): void {
    const { p, weight } = args;
    checkValue(p === 1 || p === 2, 'only p == 1 and p == 2 supported');
    checkValue(
      !weight || weight.ndim === 1,
      `MultiMarginLoss: expected weight to be None or 1D tensor, got ${weight?.ndim}D instead`,
    );
    super.build(args);
  }

  override forward(input: Tensor, target: Tensor): Tensor {
    const { p, margin, weight, reduction } = this;
    return F.multi_margin_loss(input, target, { p, margin, weight, reduction });
  }
}

function checkMargin(name: string, margin: number): void {
  checkValue(margin > 0, `${name}: expected margin to be greater than 0, got ${formatSetting(margin)} instead`);
}

/** How far the anchor is from being nearer to the positive than to the negative by `margin`. */
export class TripletMarginLoss extends loss(
  'TripletMarginLoss',
  `float margin=1, float p=2, float eps=1e-06, bool swap=False, bool? size_average=None, bool? reduce=None,
   str reduction="mean"`,
  TRIPLET,
) {
  /** @internal */
  protected override build(args: Bound<'TripletMarginLoss'>): void {
    checkMargin('TripletMarginLoss', args.margin);
    super.build(args);
  }

  override forward(anchor: Tensor, positive: Tensor, negative: Tensor): Tensor {
    const { margin, p, eps, swap, reduction } = this;
    return F.triplet_margin_loss(anchor, positive, negative, { margin, p, eps, swap, reduction });
  }
}

/** `TripletMarginLoss` under any distance. */
export class TripletMarginWithDistanceLoss extends loss(
  'TripletMarginWithDistanceLoss',
  `*, Callable<(x1:Tensor,x2:Tensor)=>Tensor>? distance_function=None, float margin=1, bool swap=False,
   str reduction="mean"`,
  TRIPLET,
) {
  /** @internal */
  protected override build(): void {
    checkMargin('TripletMarginWithDistanceLoss', this.margin);
    this.distance_function ??= new PairwiseDistance();
  }

  override forward(anchor: Tensor, positive: Tensor, negative: Tensor): Tensor {
    const { distance_function, margin, swap, reduction } = this;
    return F.triplet_margin_with_distance_loss(anchor, positive, negative, {
      distance_function,
      margin,
      swap,
      reduction,
    });
  }
}

type Lengths = Tensor | readonly number[];

/** The negative log-likelihood of label sequences, summed over their alignments with the input. */
export class CTCLoss extends loss(
  'CTCLoss',
  'int blank=0, str reduction="mean", bool zero_infinity=False',
  'Tensor log_probs, Tensor targets, Tensor|int[] input_lengths, Tensor|int[] target_lengths',
) {
  override forward(log_probs: Tensor, targets: Tensor, input_lengths: Lengths, target_lengths: Lengths): Tensor {
    return F.ctc_loss(
      log_probs,
      targets,
      input_lengths,
      target_lengths,
      this.blank,
      this.reduction,
      this.zero_infinity,
    );
  }
}

/** The `p`-norm of `x1 - x2 + eps` along the last dimension. */
export class PairwiseDistance extends layer('PairwiseDistance', 'float p=2, float eps=1e-06, bool keepdim=False') {
  /** @internal */
  static override readonly inputs = 'Tensor x1, Tensor x2';
  /** PyTorch's name for `p`. */
  norm = this.p;

  override forward(x1: Tensor, x2: Tensor): Tensor {
    return F.pairwise_distance(x1, x2, this.norm, this.eps, this.keepdim);
  }
}

/** The cosine of the angle between vectors along `dim`. */
export class CosineSimilarity extends layer('CosineSimilarity', 'int dim=1, float eps=1e-08') {
  /** @internal */
  static override readonly inputs = 'Tensor x1, Tensor x2';

  override forward(x1: Tensor, x2: Tensor): Tensor {
    return F.cosine_similarity(x1, x2, this.dim, this.eps);
  }
}

publish({
  BCELoss,
  BCEWithLogitsLoss,
  CTCLoss,
  CosineEmbeddingLoss,
  CosineSimilarity,
  CrossEntropyLoss,
  GaussianNLLLoss,
  HingeEmbeddingLoss,
  HuberLoss,
  KLDivLoss,
  L1Loss,
  MSELoss,
  MarginRankingLoss,
  MultiLabelMarginLoss,
  MultiLabelSoftMarginLoss,
  MultiMarginLoss,
  NLLLoss,
  PairwiseDistance,
  PoissonNLLLoss,
  SmoothL1Loss,
  SoftMarginLoss,
  TripletMarginLoss,
  TripletMarginWithDistanceLoss,
});
