import { withGradMode } from '../../autograd/grad-mode.js';
import { type Tensor, keepNames } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { gammainc } from '../../generated/namespaces/special.js';
import { _standard_gamma, as_tensor } from '../../generated/namespaces/torch.js';
import { finfo } from '../../ops/creation/limits.js';
import { type Constraint, nonnegative, positive } from '../constraints.js';
import { type ArgConstraints, Distribution, type SampleShape } from '../distribution.js';
import { ExponentialFamily } from '../exponential-family.js';
import { aboveZero, logBeta, oneMinus } from '../formulas.js';
import { TransformedDistribution } from '../transformed.js';
import { PowerTransform } from '../transforms/elementwise.js';
import { broadcast_all } from '../utils.js';

const bindDraw = signature('Gamma.sample', 'int[] sample_shape=[], Generator? generator=None');

const bindGamma = signature('Gamma', 'Tensor|float concentration, Tensor|float rate, bool? validate_args=None');

/** The time until `concentration` events have come, at `rate` events for each unit of time. */
export class Gamma extends ExponentialFamily {
  static override readonly arg_constraints: ArgConstraints = { concentration: positive, rate: positive };
  static override readonly support: Constraint = nonnegative;
  override readonly has_rsample: boolean = true;
  declare readonly concentration: Tensor;
  declare readonly rate: Tensor;

  constructor(...values: Values<'Gamma'>) {
    super();
    this.elementwise(bindGamma(values));
  }

  override get mean(): Tensor {
    return this.concentration.div(this.rate);
  }

  override get mode(): Tensor {
    return this.concentration.sub(1).div(this.rate).clamp(0);
  }

  override get variance(): Tensor {
    return this.concentration.div(this.rate.square());
  }

  override sample(...values: Values<'Gamma.sample'> | [SampleShape?]): Tensor {
    return withGradMode(false, () => this.rsample(...values));
  }

  override rsample(...values: Values<'Gamma.sample'> | [SampleShape?]): Tensor {
    const { sample_shape, generator } = bindDraw(values);
    const samples = _standard_gamma(this.concentration.expand(this._extended_shape(sample_shape)), generator).div(
      this.rate,
    );
    // Unseen by autograd, so that a sample that underflows keeps its gradient.
    samples.detach().clamp_(finfo(samples.dtype).tiny);
    return samples;
  }

  override log_prob(given: Tensor | number): Tensor {
    const { concentration, rate } = this;
    const value = as_tensor(given, { dtype: rate.dtype });
    this._validate_sample(value);
    return concentration
      .xlogy(rate)
      .add(concentration.sub(1).xlogy(value))
      .sub(rate.mul(value))
      .sub(concentration.lgamma());
  }

  override cdf(value: Tensor): Tensor {
    this._validate_sample(value);
    return gammainc(this.concentration, this.rate.mul(value));
  }

  override entropy(): Tensor {
    const { concentration: shape } = this;
    return shape.sub(this.rate.log()).add(shape.lgamma()).add(oneMinus(shape).mul(shape.digamma()));
  }
}

const bindChi2 = signature('Chi2', 'Tensor|float df, bool? validate_args=None');

/** The sum of the squares of `df` standard normal numbers. */
export class Chi2 extends Gamma {
  static override readonly arg_constraints: ArgConstraints = { df: positive };

  constructor(...values: Values<'Chi2'>) {
    const { df, validate_args } = bindChi2(values);
    super(broadcast_all(df)[0].mul(0.5), 0.5, validate_args);
    this.validate({ df: this.df });
  }

  get df(): Tensor {
    return this.concentration.mul(2);
  }
}

const bindExponential = signature('Exponential', 'Tensor|float rate, bool? validate_args=None');

/** The time until the next event, at `rate` events for each unit of time. */
export class Exponential extends ExponentialFamily {
  static override readonly arg_constraints: ArgConstraints = { rate: positive };
  static override readonly support: Constraint = nonnegative;
  override readonly has_rsample: boolean = true;
  declare readonly rate: Tensor;

  constructor(...values: Values<'Exponential'>) {
    super();
    this.elementwise(bindExponential(values));
  }

  override get mean(): Tensor {
    return this.rate.reciprocal();
  }

  override get mode(): Tensor {
    return this.filled(0);
  }

  override get stddev(): Tensor {
    return this.mean;
  }

  override get variance(): Tensor {
    return this.rate.pow(-2);
  }

  override rsample(sample_shape?: SampleShape): Tensor {
    return this.blank(sample_shape).exponential_().div(this.rate);
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    return this.rate.log().sub(this.rate.mul(value));
  }

  override cdf(value: Tensor): Tensor {
    this._validate_sample(value);
    return this.rate.neg().mul(value).expm1().neg();
  }

  override icdf(value: Tensor): Tensor {
    return value.neg().log1p().neg().div(this.rate);
  }

  override entropy(): Tensor {
    return oneMinus(this.rate.log());
  }
}

const bindInverseGamma = signature(
  'InverseGamma',
  'Tensor|float concentration, Tensor|float rate, bool? validate_args=None',
);

/** The reciprocal of a `Gamma` sample. */
export class InverseGamma extends TransformedDistribution {
  static override readonly arg_constraints: ArgConstraints = { concentration: positive, rate: positive };
  static override readonly support: Constraint = positive;
  declare readonly base_dist: Gamma;

  constructor(...values: Values<'InverseGamma'>) {
    const args = bindInverseGamma(values);
    const base = new Gamma(args);
    super(base, new PowerTransform(base.rate.new_full([], -1)), args.validate_args);
  }

  get concentration(): Tensor {
    return this.base_dist.concentration;
  }

  get rate(): Tensor {
    return this.base_dist.rate;
  }

  override get mean(): Tensor {
    return this.rate.div(this.concentration.sub(1)).masked_fill(this.concentration.le(1), Infinity);
  }

  override get mode(): Tensor {
    return this.rate.div(this.concentration.add(1));
  }

  override get variance(): Tensor {
    const { concentration: shape } = this;
    return this.rate.div(shape.sub(1)).square().div(shape.sub(2)).masked_fill(shape.le(2), Infinity);
  }

  override entropy(): Tensor {
    const { concentration: shape } = this;
    return shape.add(this.rate.log()).add(shape.lgamma()).sub(shape.add(1).mul(shape.digamma()));
  }
}

const bindFisherSnedecor = signature('FisherSnedecor', 'Tensor|float df1, Tensor|float df2, bool? validate_args=None');

/** The F distribution: the ratio of two `Chi2` samples, each over its degrees of freedom. */
export class FisherSnedecor extends Distribution {
  static override readonly arg_constraints: ArgConstraints = { df1: positive, df2: positive };
  static override readonly support: Constraint = positive;
  override readonly has_rsample: boolean = true;
  declare readonly df1: Tensor;
  declare readonly df2: Tensor;
  private readonly numerator: Gamma;
  private readonly denominator: Gamma;

  constructor(...values: Values<'FisherSnedecor'>) {
    const args = bindFisherSnedecor(values);
    super();
    [this.numerator, this.denominator] = broadcast_all(args.df1, args.df2).map((df) => new Gamma(df.mul(0.5), df));
    this.elementwise(args);
  }

  override get mean(): Tensor {
    const df2 = this.df2.masked_fill(this.df2.le(2), NaN);
    return df2.div(df2.sub(2));
  }

  override get mode(): Tensor {
    const { df1, df2 } = this;
    return df1.sub(2).div(df1).mul(df2).div(df2.add(2)).masked_fill(df1.le(2), NaN);
  }

  override get variance(): Tensor {
    const [df1, df2] = [this.df1, this.df2.masked_fill(this.df2.le(4), NaN)];
    return df2
      .div(df2.sub(2))
      .square()
      .mul(df1.add(df2).sub(2).mul(2))
      .div(df1.mul(df2.sub(4)));
  }

  override rsample(sample_shape?: SampleShape): Tensor {
    return aboveZero(this.numerator.rsample(sample_shape).div(this.denominator.rsample(sample_shape)));
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    const [a, b, ratio] = [this.df1.div(2), this.df2.div(2), this.df1.div(this.df2)];
    const growth = a.mul(ratio.log()).add(a.sub(1).mul(value.log()));
    return growth.sub(a.add(b).mul(ratio.mul(value).log1p())).sub(logBeta(a, b));
  }
}

keepNames({ Gamma, Chi2, Exponential, InverseGamma, FisherSnedecor });
