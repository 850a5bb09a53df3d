import { withGradMode } from '../../autograd/grad-mode.js';
import { type Tensor, keepNames } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { normal } from '../../generated/namespaces/torch.js';
import { finfo } from '../../ops/creation/limits.js';
import { type Constraint, positive, real } from '../constraints.js';
import { type ArgConstraints, Distribution, type SampleShape } from '../distribution.js';
import { ExponentialFamily } from '../exponential-family.js';
import { EULER, LOG_TWO_PI, logBeta, oneMinus } from '../formulas.js';
import { TransformedDistribution } from '../transformed.js';
import { AffineTransform, ExpTransform } from '../transforms/elementwise.js';
import { broadcast_all } from '../utils.js';
import { Uniform } from './bounded.js';
import { Chi2 } from './gamma.js';

/** `(value - loc) / scale`. */
export const standardized = ({ loc, scale }: { loc: Tensor; scale: Tensor }, value: Tensor): Tensor =>
  loc.neg().add(value).div(scale);

const bindNormal = signature('Normal', 'Tensor|float loc, Tensor|float scale, bool? validate_args=None');

/** The Gaussian with mean `loc` and standard deviation `scale`. */
export class Normal extends ExponentialFamily {
  static override readonly arg_constraints: ArgConstraints = { loc: real, scale: positive };
  static override readonly support: Constraint = real;
  override readonly has_rsample: boolean = true;
  declare readonly loc: Tensor;
  declare readonly scale: Tensor;

  constructor(...values: Values<'Normal'>) {
    super();
    this.elementwise(bindNormal(values));
  }

  override get mean(): Tensor {
    return this.loc;
  }

  override get mode(): Tensor {
    return this.loc;
  }

  override get stddev(): Tensor {
    return this.scale;
  }

  override get variance(): Tensor {
    return this.scale.square();
  }

  override sample(sample_shape?: SampleShape): Tensor {
    const sizes = this._extended_shape(sample_shape);
    return withGradMode(false, () => normal(this.loc.expand(sizes), this.scale.expand(sizes)));
  }

  override rsample(sample_shape?: SampleShape): Tensor {
    return this.loc.add(this.blank(sample_shape).normal_().mul(this.scale));
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    const exponent = this.loc.sub(value).square().div(this.variance.mul(-2));
    return exponent.sub(this.scale.log()).sub(LOG_TWO_PI / 2);
  }

  override cdf(value: Tensor): Tensor {
    this._validate_sample(value);
    return standardized(this, value).div(Math.SQRT2).erf().add(1).mul(0.5);
  }

  override icdf(value: Tensor): Tensor {
    return this.loc.add(this.scale.mul(value.mul(2).sub(1).erfinv()).mul(Math.SQRT2));
  }

  override entropy(): Tensor {
    return this.scale.log().add((1 + LOG_TWO_PI) / 2);
  }
}

const bindCauchy = signature('Cauchy', 'Tensor|float loc, Tensor|float scale, bool? validate_args=None');

/** A bell around the median `loc`, with tails so heavy that it has no mean. */
export class Cauchy extends Distribution {
  static override readonly arg_constraints: ArgConstraints = { loc: real, scale: positive };
  static override readonly support: Constraint = real;
  override readonly has_rsample: boolean = true;
  declare readonly loc: Tensor;
  declare readonly scale: Tensor;

  constructor(...values: Values<'Cauchy'>) {
    super();
    this.elementwise(bindCauchy(values));
  }

  override get mean(): Tensor {
    return this.filled(NaN);
  }

  override get mode(): Tensor {
    return this.loc;
  }

  override get variance(): Tensor {
    return this.filled(Infinity);
  }

  override rsample(sample_shape?: SampleShape): Tensor {
    return this.loc.add(this.blank(sample_shape).cauchy_().mul(this.scale));
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    return standardized(this, value).square().log1p().add(this.scale.mul(Math.PI).log()).neg();
  }

  override cdf(value: Tensor): Tensor {
    this._validate_sample(value);
    return standardized(this, value).atan().div(Math.PI).add(0.5);
  }

  override icdf(value: Tensor): Tensor {
    return value.sub(0.5).mul(Math.PI).tan().mul(this.scale).add(this.loc);
  }

  override entropy(): Tensor {
    return this.scale.log().add(Math.log(4 * Math.PI));
  }
}

const bindLaplace = signature('Laplace', 'Tensor|float loc, Tensor|float scale, bool? validate_args=None');

/** A density that falls off exponentially on both sides of `loc`. */
export class Laplace extends Distribution {
  static override readonly arg_constraints: ArgConstraints = { loc: real, scale: positive };
  static override readonly support: Constraint = real;
  override readonly has_rsample: boolean = true;
  declare readonly loc: Tensor;
  declare readonly scale: Tensor;

  constructor(...values: Values<'Laplace'>) {
    super();
    this.elementwise(bindLaplace(values));
  }

  override get mean(): Tensor {
    return this.loc;
  }

  override get mode(): Tensor {
    return this.loc;
  }

  override get stddev(): Tensor {
    return this.scale.mul(Math.SQRT2);
  }

  override get variance(): Tensor {
    return this.scale.square().mul(2);
  }

  override rsample(sample_shape?: SampleShape): Tensor {
    return this.atSignedMass(this.blank(sample_shape).uniform_(finfo(this.loc.dtype).eps - 1, 1));
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    return standardized(this, value).abs().add(this.scale.mul(2).log()).neg();
  }

  override cdf(value: Tensor): Tensor {
    this._validate_sample(value);
    const z = standardized(this, value);
    return oneMinus(z.sign().mul(z.abs().neg().expm1())).div(2);
  }

  override icdf(value: Tensor): Tensor {
    return this.atSignedMass(value.mul(2).sub(1));
  }

  override entropy(): Tensor {
    return this.scale.mul(2).log().add(1);
  }

  /** The quantile function, over (-1, 1) instead of (0, 1). */
  private atSignedMass(mass: Tensor): Tensor {
    return this.loc.sub(this.scale.mul(mass.sign()).mul(mass.abs().neg().log1p()));
  }
}

const bindGumbel = signature('Gumbel', 'Tensor|float loc, Tensor|float scale, bool? validate_args=None');

/** The distribution of the largest of many values with light tails. */
export class Gumbel extends TransformedDistribution {
  static override readonly arg_constraints: ArgConstraints = { loc: real, scale: positive };
  static override readonly support: Constraint = real;
  declare readonly loc: Tensor;
  declare readonly scale: Tensor;

  constructor(...values: Values<'Gumbel'>) {
    const args = bindGumbel(values);
    const [loc, scale] = broadcast_all(args.loc, args.scale);
    const { tiny, eps } = finfo(loc.dtype);
    const base = new Uniform(loc.new_full(loc.sizes, tiny), 1 - eps, args.validate_args);
    const log = new ExpTransform().inv;
    super(base, [log, new AffineTransform(0, -1), log, new AffineTransform(loc, scale.neg())], args.validate_args);
    this.define({ loc, scale });
  }

  override get mean(): Tensor {
    return this.loc.add(this.scale.mul(EULER));
  }

  override get mode(): Tensor {
    return this.loc;
  }

  override get stddev(): Tensor {
    return this.scale.mul(Math.PI / Math.sqrt(6));
  }

  override get variance(): Tensor {
    return this.stddev.square();
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    const z = standardized(this, value).neg();
    return z.sub(z.exp()).sub(this.scale.log());
  }

  override entropy(): Tensor {
    return this.scale.log().add(1 + EULER);
  }
}

const bindStudentT = signature(
  'StudentT',
  'Tensor|float df, Tensor|float loc=0.0, Tensor|float scale=1.0, bool? validate_args=None',
);

/** Student's t distribution with `df` degrees of freedom. */
export class StudentT extends Distribution {
  static override readonly arg_constraints: ArgConstraints = { df: positive, loc: real, scale: positive };
  static override readonly support: Constraint = real;
  override readonly has_rsample: boolean = true;
  declare readonly df: Tensor;
  declare readonly loc: Tensor;
  declare readonly scale: Tensor;
  private readonly chi2: Chi2;

  constructor(...values: Values<'StudentT'>) {
    const args = bindStudentT(values);
    super();
    this.chi2 = new Chi2(broadcast_all(args.df, args.loc, args.scale)[0]);
    this.elementwise(args);
  }

  override get mean(): Tensor {
    return this.loc.masked_fill(this.df.le(1), NaN);
  }

  override get mode(): Tensor {
    return this.loc;
  }

  override get variance(): Tensor {
    const isWide = this.df.le(2);
    const finite = this.scale.square().mul(this.df).div(this.df.sub(2).masked_fill(isWide, 1));
    return finite.masked_fill(isWide, Infinity).masked_fill(this.df.le(1), NaN);
  }

  override rsample(sample_shape?: SampleShape): Tensor {
    const noise = this.blank(sample_shape).normal_();
    return this.loc.add(this.scale.mul(noise.mul(this.chi2.rsample(sample_shape).div(this.df).rsqrt())));
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    const decay = standardized(this, value).square().div(this.df).log1p();
    return decay.mul(this.df.add(1).div(-2)).sub(this.logNormalizer());
  }

  override entropy(): Tensor {
    const half = this.df.add(1).div(2);
    return half.mul(half.digamma().sub(this.df.div(2).digamma())).add(this.logNormalizer());
  }

  private logNormalizer(): Tensor {
    const [half, df] = broadcast_all(0.5, this.df);
    return logBeta(half, df.div(2)).add(df.log().div(2)).add(this.scale.log());
  }
}

keepNames({ Normal, Cauchy, Laplace, Gumbel, StudentT });
