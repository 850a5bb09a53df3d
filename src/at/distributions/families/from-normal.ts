import { type Tensor, keepNames } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { type Constraint, nonnegative, positive, real, simplex } from '../constraints.js';
import type { ArgConstraints } from '../distribution.js';
import { Independent } from '../independent.js';
import { TransformedDistribution } from '../transformed.js';
import { AbsTransform, ExpTransform } from '../transforms/elementwise.js';
import { StickBreakingTransform } from '../transforms/structured.js';
import { Cauchy, Normal } from './location-scale.js';

// Distributions of a function of a Gaussian or a Cauchy sample.

const bindLogNormal = signature('LogNormal', 'Tensor|float loc, Tensor|float scale, bool? validate_args=None');

/** The exponential of a `Normal` sample. */
export class LogNormal extends TransformedDistribution {
  static override readonly arg_constraints: ArgConstraints = { loc: real, scale: positive };
  static override readonly support: Constraint = positive;
  declare readonly base_dist: Normal;

  constructor(...values: Values<'LogNormal'>) {
    const args = bindLogNormal(values);
    super(new Normal(args), new ExpTransform(), args.validate_args);
  }

  get loc(): Tensor {
    return this.base_dist.loc;
  }

  get scale(): Tensor {
    return this.base_dist.scale;
  }

  override get mean(): Tensor {
    return this.loc.add(this.base_dist.variance.div(2)).exp();
  }

  override get mode(): Tensor {
    return this.loc.sub(this.base_dist.variance).exp();
  }

  override get variance(): Tensor {
    const { variance } = this.base_dist;
    return variance.expm1().mul(this.loc.mul(2).add(variance).exp());
  }

  override entropy(): Tensor {
    return this.base_dist.entropy().add(this.loc);
  }
}

const bindLogisticNormal = signature(
  'LogisticNormal',
  'Tensor|float loc, Tensor|float scale, bool? validate_args=None',
);

/** Vectors of probabilities, made from Gaussian vectors by `StickBreakingTransform`. */
export class LogisticNormal extends TransformedDistribution {
  static override readonly arg_constraints: ArgConstraints = { loc: real, scale: positive };
  static override readonly support: Constraint = simplex;
  declare readonly base_dist: Independent<Normal>;

  constructor(...values: Values<'LogisticNormal'>) {
    const args = bindLogisticNormal(values);
    const base = new Normal(args);
    super(base.batch_shape.length > 0 ? base : base.expand([1]), new StickBreakingTransform(), args.validate_args);
  }

  get loc(): Tensor {
    return this.base_dist.base_dist.loc;
  }

  get scale(): Tensor {
    return this.base_dist.base_dist.scale;
  }
}

/** The absolute value of a sample that is symmetric around 0. */
export abstract class Folded extends TransformedDistribution {
  static override readonly arg_constraints: ArgConstraints = { scale: positive };
  static override readonly support: Constraint = nonnegative;
  declare readonly base_dist: Normal | Cauchy;

  constructor(base: Normal | Cauchy, validate_args: boolean | null) {
    super(base, new AbsTransform(), validate_args);
    this.validate({ scale: base.scale });
  }

  get scale(): Tensor {
    return this.base_dist.scale;
  }

  override get mode(): Tensor {
    return this.base_dist.filled(0);
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    return this.base_dist.log_prob(value).add(Math.LN2).where(value.ge(0), -Infinity);
  }

  override cdf(value: Tensor): Tensor {
    this._validate_sample(value);
    return this.base_dist.cdf(value).mul(2).sub(1);
  }

  override icdf(value: Tensor): Tensor {
    return this.base_dist.icdf(value.add(1).div(2));
  }

  override entropy(): Tensor {
    return this.base_dist.entropy().sub(Math.LN2);
  }
}

const bindHalfNormal = signature('HalfNormal', 'Tensor|float scale, bool? validate_args=None');

/** The absolute value of a `Normal` sample around 0. */
export class HalfNormal extends Folded {
  constructor(...values: Values<'HalfNormal'>) {
    const { scale, validate_args } = bindHalfNormal(values);
    super(new Normal(0, scale, false), validate_args);
  }

  override get mean(): Tensor {
    return this.scale.mul(Math.sqrt(2 / Math.PI));
  }

  override get variance(): Tensor {
    return this.scale.square().mul(1 - 2 / Math.PI);
  }
}

const bindHalfCauchy = signature('HalfCauchy', 'Tensor|float scale, bool? validate_args=None');

/** The absolute value of a `Cauchy` sample around 0. */
export class HalfCauchy extends Folded {
  constructor(...values: Values<'HalfCauchy'>) {
    const { scale, validate_args } = bindHalfCauchy(values);
    super(new Cauchy(0, scale, false), validate_args);
  }

  override get mean(): Tensor {
    return this.base_dist.filled(Infinity);
  }

  override get variance(): Tensor {
    return this.base_dist.variance;
  }
}

keepNames({ LogNormal, LogisticNormal, HalfNormal, HalfCauchy });
