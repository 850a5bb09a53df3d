import { type Tensor, checkValue, keepNames } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { _sample_dirichlet, arange, stack, where } from '../../generated/namespaces/torch.js';
import {
  type Constraint,
  greater_than,
  independent,
  interval,
  less_than,
  positive,
  simplex,
  unit_interval,
} from '../constraints.js';
import { type ArgConstraints, Distribution, type SampleShape } from '../distribution.js';
import { ExponentialFamily } from '../exponential-family.js';
import { EULER, logBeta, oneMinus } from '../formulas.js';
import { TransformedDistribution } from '../transformed.js';
import { AffineTransform, PowerTransform } from '../transforms/elementwise.js';
import { broadcast_all } from '../utils.js';

const bindUniform = signature('Uniform', 'Tensor|float low, Tensor|float high, bool? validate_args=None');

/** The same density everywhere from `low` up to `high`. */
export class Uniform extends Distribution {
  override readonly has_rsample: boolean = true;
  declare readonly low: Tensor;
  declare readonly high: Tensor;

  constructor(...values: Values<'Uniform'>) {
    super();
    this.elementwise(bindUniform(values));
  }

  /** @internal */
  get width(): Tensor {
    return this.high.sub(this.low);
  }

  override get arg_constraints(): ArgConstraints {
    return { low: less_than(this.high), high: greater_than(this.low) };
  }

  override get support(): Constraint {
    return interval(this.low, this.high);
  }

  override get mean(): Tensor {
    return this.high.add(this.low).div(2);
  }

  override get mode(): Tensor {
    return this.high.mul(NaN);
  }

  override get stddev(): Tensor {
    return this.width.div(Math.sqrt(12));
  }

  override get variance(): Tensor {
    return this.width.square().div(12);
  }

  override rsample(sample_shape?: SampleShape): Tensor {
    return this.icdf(this.blank(sample_shape).uniform_());
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    const isInside = this.low.le(value).logical_and(this.high.gt(value));
    return isInside.to(this.low.dtype).log().sub(this.width.log());
  }

  override cdf(value: Tensor): Tensor {
    this._validate_sample(value);
    return this.low.neg().add(value).div(this.width).clamp(0, 1);
  }

  override icdf(value: Tensor): Tensor {
    return this.width.mul(value).add(this.low);
  }

  override entropy(): Tensor {
    return this.width.log();
  }
}

/** The logarithm of the beta function of each vector. */
export const logMultiBeta = (vectors: Tensor): Tensor => vectors.lgamma().sum(-1).sub(vectors.sum(-1).lgamma());

const bindDirichlet = signature('Dirichlet', 'Tensor concentration, bool? validate_args=None');

/** Vectors of probabilities, whose means are in proportion to `concentration`. */
export class Dirichlet extends ExponentialFamily {
  static override readonly arg_constraints: ArgConstraints = { concentration: independent(positive, 1) };
  static override readonly support: Constraint = simplex;
  override readonly has_rsample: boolean = true;
  declare readonly concentration: Tensor;

  constructor(...values: Values<'Dirichlet'>) {
    const { concentration, validate_args } = bindDirichlet(values);
    checkValue(concentration.ndim >= 1, '`concentration` parameter must be at least one-dimensional.');
    super(concentration.sizes.slice(0, -1), concentration.sizes.slice(-1), validate_args);
    this.define({ concentration });
  }

  override get mean(): Tensor {
    return this.concentration.div(this.total);
  }

  override get mode(): Tensor {
    const excess = this.concentration.sub(1).clamp(0);
    const firstCorner = arange(this.event_shape[0]).eq(0).to(excess.dtype);
    return where(this.concentration.lt(1).all(-1, true), firstCorner, excess.div(excess.sum(-1, true)));
  }

  override get variance(): Tensor {
    const { concentration, total } = this;
    return concentration.mul(total.sub(concentration)).div(total.square().mul(total.add(1)));
  }

  /** @internal The mean of each share's logarithm. */
  get meanLog(): Tensor {
    return this.concentration.digamma().sub(this.total.digamma());
  }

  private get total(): Tensor {
    return this.concentration.sum(-1, true);
  }

  override rsample(sample_shape?: SampleShape): Tensor {
    return _sample_dirichlet(this.concentration.expand(this._extended_shape(sample_shape)));
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    return this.concentration.sub(1).xlogy(value).sum(-1).sub(logMultiBeta(this.concentration));
  }

  override entropy(): Tensor {
    return logMultiBeta(this.concentration).sub(this.concentration.sub(1).mul(this.meanLog).sum(-1));
  }
}

const bindBeta = signature(
  'Beta',
  'Tensor|float concentration1, Tensor|float concentration0, bool? validate_args=None',
);

/** A probability, after `concentration1 - 1` successes and `concentration0 - 1` failures. */
export class Beta extends ExponentialFamily {
  static override readonly arg_constraints: ArgConstraints = { concentration1: positive, concentration0: positive };
  static override readonly support: Constraint = unit_interval;
  override readonly has_rsample: boolean = true;
  /** @internal Over the chances of success and of failure. */
  readonly pair: Dirichlet;

  constructor(...values: Values<'Beta'>) {
    const { concentration1, concentration0, validate_args } = bindBeta(values);
    const pair = new Dirichlet(stack(broadcast_all(concentration1, concentration0), -1), validate_args);
    super(pair.batch_shape, [], validate_args);
    this.pair = pair;
  }

  get concentration1(): Tensor {
    return this.pair.concentration.select(-1, 0);
  }

  get concentration0(): Tensor {
    return this.pair.concentration.select(-1, 1);
  }

  override get mean(): Tensor {
    return this.pair.mean.select(-1, 0);
  }

  override get mode(): Tensor {
    return this.pair.mode.select(-1, 0);
  }

  override get variance(): Tensor {
    return this.pair.variance.select(-1, 0);
  }

  override rsample(sample_shape?: SampleShape): Tensor {
    return this.pair.rsample(sample_shape).select(-1, 0);
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    return this.pair.log_prob(stack([value, oneMinus(value)], -1));
  }

  override entropy(): Tensor {
    return this.pair.entropy();
  }
}

const bindKumaraswamy = signature(
  'Kumaraswamy',
  'Tensor|float concentration1, Tensor|float concentration0, bool? validate_args=None',
);

/** Like `Beta`, with a cdf in closed form: `1 - (1 - x ** concentration1) ** concentration0`. */
export class Kumaraswamy extends TransformedDistribution {
  static override readonly arg_constraints: ArgConstraints = { concentration1: positive, concentration0: positive };
  static override readonly support: Constraint = unit_interval;
  declare readonly concentration1: Tensor;
  declare readonly concentration0: Tensor;

  constructor(...values: Values<'Kumaraswamy'>) {
    const args = bindKumaraswamy(values);
    const [concentration1, concentration0] = broadcast_all(args.concentration1, args.concentration0);
    const [outer, inner] = [concentration1, concentration0].map((one) => new PowerTransform(one.reciprocal()));
    const base = new Uniform(concentration0.new_zeros(concentration0.sizes), 1, args.validate_args);
    super(base, [inner, new AffineTransform(1, -1), outer], args.validate_args);
    this.define({ concentration1, concentration0 });
  }

  override get mean(): Tensor {
    return this.moment(1);
  }

  /** NaN, which is what PyTorch's formula gives. */
  override get mode(): Tensor {
    return this.filled(NaN);
  }

  override get variance(): Tensor {
    return this.moment(2).sub(this.mean.square());
  }

  override entropy(): Tensor {
    const { concentration1: a, concentration0: b } = this;
    const harmonic = b.add(1).digamma().add(EULER);
    return oneMinus(b.reciprocal()).add(oneMinus(a.reciprocal()).mul(harmonic)).sub(a.mul(b).log());
  }

  private moment(order: number): Tensor {
    const { concentration1: a, concentration0: b } = this;
    return logBeta(a.reciprocal().mul(order).add(1), b).exp().mul(b);
  }
}

keepNames({ Uniform, Dirichlet, Beta, Kumaraswamy });
