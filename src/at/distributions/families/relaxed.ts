import { Tensor, keepNames } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { logsigmoid } from '../../generated/namespaces/nn.js';
import { as_tensor, rand } from '../../generated/namespaces/torch.js';
import { type Constraint, real, real_vector, simplex, unit_interval } from '../constraints.js';
import type { ArgConstraints, SampleShape } from '../distribution.js';
import type { Operand } from '../formulas.js';
import { TransformedDistribution } from '../transformed.js';
import { ExpTransform, SigmoidTransform } from '../transforms/elementwise.js';
import { clamp_probs, probs_to_logits } from '../utils.js';
import { OF_CATEGORIES, OF_ONE_TRIAL, Trials, withEither } from './chances.js';
import { OverCategories } from './categorical.js';

// Concrete distributions (Maddison et al., Jang et al., 2017): differentiable stand-ins for discrete ones, which they
// approach as `temperature` falls to 0.

const bindTrial = signature(
  'RelaxedBernoulli',
  'Tensor|float temperature, Tensor|float? probs=None, Tensor|float? logits=None, bool? validate_args=None',
);
const bindCategories = signature(
  'RelaxedOneHotCategorical',
  'Tensor|float temperature, Tensor? probs=None, Tensor? logits=None, bool? validate_args=None',
);

const temperatureFor = (given: Operand, { dtype }: Tensor): Tensor =>
  given instanceof Tensor ? given : as_tensor(given, { dtype });

/** The logit of a `RelaxedBernoulli` sample. */
export class LogitRelaxedBernoulli extends Trials {
  static override readonly support: Constraint = real;
  readonly temperature: Tensor;

  constructor(...values: Values<'RelaxedBernoulli'>) {
    const { temperature, ...args } = withEither(bindTrial(values));
    super();
    this.elementwise(args);
    this.temperature = temperatureFor(temperature, this.firstParameter);
  }

  override rsample(sample_shape?: SampleShape): Tensor {
    const noise = probs_to_logits(this.blank(sample_shape).uniform_(), true);
    return noise.add(probs_to_logits(this.probs, true)).div(this.temperature);
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    const gap = this.logits.sub(this.temperature.mul(value));
    return this.temperature.log().add(gap).add(logsigmoid(gap.neg()).mul(2));
  }
}

/** The logarithm of a `RelaxedOneHotCategorical` sample. */
export class ExpRelaxedCategorical extends OverCategories {
  static override readonly support: Constraint = real_vector;
  override readonly has_rsample: boolean = true;
  readonly temperature: Tensor;

  constructor(...values: Values<'RelaxedOneHotCategorical'>) {
    const args = bindCategories(values);
    super(args);
    this.temperature = temperatureFor(args.temperature, this.categorical.firstParameter);
  }

  override rsample(sample_shape?: SampleShape): Tensor {
    const uniforms = clamp_probs(rand(this._extended_shape(sample_shape), { dtype: this.logits.dtype }));
    return this.logits.sub(uniforms.log().neg().log()).div(this.temperature).log_softmax(-1);
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    const { temperature, event_shape } = this;
    const logScale = temperature
      .new_full([], event_shape[0])
      .lgamma()
      .add(temperature.log().mul(event_shape[0] - 1));
    return this.logits.sub(temperature.mul(value)).log_softmax(-1).sum(-1).add(logScale);
  }
}

/** A relaxed distribution, made from one over its logits. */
export abstract class Relaxed extends TransformedDistribution {
  declare readonly base_dist: LogitRelaxedBernoulli | ExpRelaxedCategorical;

  get temperature(): Tensor {
    return this.base_dist.temperature;
  }

  get probs(): Tensor {
    return this.base_dist.probs;
  }

  get logits(): Tensor {
    return this.base_dist.logits;
  }
}

/** A `Bernoulli` whose samples lie between 0 and 1. */
export class RelaxedBernoulli extends Relaxed {
  static override readonly arg_constraints: ArgConstraints = OF_ONE_TRIAL;
  static override readonly support: Constraint = unit_interval;
  override readonly has_rsample: boolean = true;

  constructor(...values: Values<'RelaxedBernoulli'>) {
    const { validate_args, ...args } = bindTrial(values);
    super(new LogitRelaxedBernoulli(args), new SigmoidTransform(), validate_args);
  }
}

/** A `OneHotCategorical` whose samples are vectors of probabilities. */
export class RelaxedOneHotCategorical extends Relaxed {
  static override readonly arg_constraints: ArgConstraints = OF_CATEGORIES;
  static override readonly support: Constraint = simplex;

  constructor(...values: Values<'RelaxedOneHotCategorical'>) {
    const args = bindCategories(values);
    super(new ExpRelaxedCategorical(args), new ExpTransform(), args.validate_args);
  }
}

keepNames({ LogitRelaxedBernoulli, ExpRelaxedCategorical, RelaxedBernoulli, RelaxedOneHotCategorical });
