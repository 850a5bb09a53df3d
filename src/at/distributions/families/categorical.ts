import { type Tensor, checkImplemented, checkValue, keepNames, numelOf } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { arange, broadcast_tensors } from '../../generated/namespaces/torch.js';
import { finfo } from '../../ops/creation/limits.js';
import { type Constraint, integer_interval, multinomial, one_hot } from '../constraints.js';
import { type ArgConstraints, Distribution, type SampleShape, leadingSizes } from '../distribution.js';
import { identityLike, logFactorial, oneMinus } from '../formulas.js';
import { broadcast_all, probs_to_logits } from '../utils.js';
import { type Expand, OF_CATEGORIES, enumerated, withEither } from './chances.js';
import { Binomial } from './counts.js';

const bindCategorical = signature('Categorical', 'Tensor? probs=None, Tensor? logits=None, bool? validate_args=None');

/** An index into the last dimension of `probs` or `logits`, which are normalised. */
export class Categorical extends Distribution {
  static override readonly arg_constraints: ArgConstraints = OF_CATEGORIES;
  override readonly has_enumerate_support: boolean = true;
  private readonly count: number;

  constructor(...values: Values<'Categorical'>) {
    const { probs, logits, validate_args } = withEither(bindCategorical(values));
    const [name, given] = probs ? ['probs', probs] : ['logits', logits as Tensor];
    checkValue(given.ndim >= 1, `\`${name}\` parameter must be at least one-dimensional.`);
    super(given.sizes.slice(0, -1), [], validate_args);
    this.count = given.size(-1);
    this.define({ [name]: probs ? given.div(given.sum(-1, true)) : given.sub(given.logsumexp(-1, true)) });
  }

  get probs(): Tensor {
    return this.lazy('probs', () => this.logits.softmax(-1));
  }

  get logits(): Tensor {
    return this.lazy('logits', () => probs_to_logits(this.probs));
  }

  get param_shape(): readonly number[] {
    return [...this.batch_shape, this.count];
  }

  override get support(): Constraint {
    return integer_interval(0, this.count - 1);
  }

  override get mean(): Tensor {
    return this.filled(NaN);
  }

  override get mode(): Tensor {
    return this.probs.argmax(-1);
  }

  override get variance(): Tensor {
    return this.filled(NaN);
  }

  override sample(sample_shape?: SampleShape): Tensor {
    const draws = this.probs.reshape(-1, this.count).multinomial(numelOf(leadingSizes(sample_shape)), true);
    return draws.t().reshape(this._extended_shape(sample_shape));
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    const [index, logits] = broadcast_tensors([value.long().unsqueeze(-1), this.logits]);
    return logits.gather(-1, index.narrow(-1, 0, 1)).squeeze(-1);
  }

  override entropy(): Tensor {
    // A logit of -inf would make its term NaN instead of 0.
    return this.logits.clamp(finfo(this.logits.dtype).min).mul(this.probs).sum(-1).neg();
  }

  override enumerate_support(expand: Expand = true): Tensor {
    return enumerated(arange(this.count), this.batch_shape, expand);
  }
}

/** A distribution over vectors that have an element for each category. */
export abstract class OverCategories extends Distribution {
  static override readonly arg_constraints: ArgConstraints = OF_CATEGORIES;
  /** @internal */
  readonly categorical: Categorical;

  constructor(args: { probs: Tensor | null; logits: Tensor | null; validate_args: boolean | null }) {
    const categorical = new Categorical(args.probs, args.logits);
    super(categorical.batch_shape, categorical.param_shape.slice(-1), args.validate_args);
    this.categorical = categorical;
  }

  get probs(): Tensor {
    return this.categorical.probs;
  }

  get logits(): Tensor {
    return this.categorical.logits;
  }

  get param_shape(): readonly number[] {
    return this.categorical.param_shape;
  }
}

const bindOneHotCategorical = signature(
  'OneHotCategorical',
  'Tensor? probs=None, Tensor? logits=None, bool? validate_args=None',
);

/** A `Categorical` sample as a vector with one 1. */
export class OneHotCategorical extends OverCategories {
  static override readonly support: Constraint = one_hot;
  override readonly has_enumerate_support: boolean = true;

  constructor(...values: Values<'OneHotCategorical'>) {
    super(bindOneHotCategorical(values));
  }

  override get mean(): Tensor {
    return this.probs;
  }

  override get mode(): Tensor {
    return this.vectorsOf(this.categorical.mode);
  }

  override get variance(): Tensor {
    return this.probs.mul(oneMinus(this.probs));
  }

  override sample(sample_shape?: SampleShape): Tensor {
    return this.vectorsOf(this.categorical.sample(sample_shape));
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    return this.categorical.log_prob(value.argmax(-1));
  }

  override entropy(): Tensor {
    return this.categorical.entropy();
  }

  override enumerate_support(expand: Expand = true): Tensor {
    return enumerated(identityLike(this.probs), this.batch_shape, expand);
  }

  private vectorsOf(indices: Tensor): Tensor {
    return indices.unsqueeze(-1).eq(arange(this.event_shape[0])).to(this.probs.dtype);
  }
}

/** A `OneHotCategorical` whose `rsample` passes its gradient straight to `probs`. */
export class OneHotCategoricalStraightThrough extends OneHotCategorical {
  override readonly has_rsample: boolean = true;

  override rsample(sample_shape?: SampleShape): Tensor {
    return this.sample(sample_shape).add(this.probs.sub(this.probs.detach()));
  }
}

const bindMultinomial = signature(
  'Multinomial',
  'Any<number> total_count=1, Tensor? probs=None, Tensor? logits=None, bool? validate_args=None',
);

/** How often each category comes up in `total_count` draws. */
export class Multinomial extends OverCategories {
  readonly total_count: number;
  /** Each category's count on its own. */
  private readonly marginals: Binomial;

  constructor(...values: Values<'Multinomial'>) {
    const args = bindMultinomial(values);
    checkImplemented(Number.isInteger(args.total_count), 'inhomogeneous total_count is not supported');
    super(args);
    this.total_count = args.total_count;
    this.marginals = new Binomial(args.total_count, this.probs);
  }

  override get support(): Constraint {
    return multinomial(this.total_count);
  }

  override get mean(): Tensor {
    return this.probs.mul(this.total_count);
  }

  override get variance(): Tensor {
    return this.mean.mul(oneMinus(this.probs));
  }

  override sample(sample_shape?: SampleShape): Tensor {
    const draws = this.categorical.sample([this.total_count, ...leadingSizes(sample_shape)]).movedim(0, -1);
    const counts = draws.new_zeros(this._extended_shape(sample_shape));
    return counts.scatter_add_(-1, draws, draws.new_ones(draws.sizes)).to(this.probs.dtype);
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    const [logits, counts] = broadcast_all(this.logits, value);
    const possible = logits.masked_fill(counts.eq(0).logical_and(logits.isneginf()), 0);
    return logFactorial(counts.sum(-1)).sub(logFactorial(counts).sum(-1)).add(possible.mul(counts).sum(-1));
  }

  override entropy(): Tensor {
    const each = this.marginals;
    const counts = each.enumerate_support(false);
    const orderings = logFactorial(counts.max()).sub(
      each.log_prob(counts).exp().mul(logFactorial(counts)).sum([0, -1]),
    );
    return this.categorical.entropy().mul(this.total_count).sub(orderings);
  }
}

keepNames({ Categorical, OneHotCategorical, OneHotCategoricalStraightThrough, Multinomial });
