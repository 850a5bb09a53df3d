import { type Tensor, keepNames } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { where } from '../../generated/namespaces/torch.js';
import { type Constraint, greater_than_eq, interval, positive, real } from '../constraints.js';
import { type ArgConstraints, Distribution, type SampleShape } from '../distribution.js';
import { EULER, logFactorial, oneMinus } from '../formulas.js';
import { TransformedDistribution } from '../transformed.js';
import { AffineTransform, ExpTransform, PowerTransform } from '../transforms/elementwise.js';
import { broadcast_all } from '../utils.js';
import { standardized } from './location-scale.js';
import { Exponential } from './gamma.js';

const bindPareto = signature('Pareto', 'Tensor|float scale, Tensor|float alpha, bool? validate_args=None');

/** A power law: the chance of a sample above `x` is `(scale / x) ** alpha`. */
export class Pareto extends TransformedDistribution {
  static override readonly arg_constraints: ArgConstraints = { alpha: positive, scale: positive };
  declare readonly scale: Tensor;
  declare readonly alpha: Tensor;

  constructor(...values: Values<'Pareto'>) {
    const args = bindPareto(values);
    const [scale, alpha] = broadcast_all(args.scale, args.alpha);
    super(
      new Exponential(alpha, args.validate_args),
      [new ExpTransform(), new AffineTransform(0, scale)],
      args.validate_args,
    );
    this.define({ scale, alpha });
  }

  override get support(): Constraint {
    return greater_than_eq(this.scale);
  }

  override get mean(): Tensor {
    const alpha = this.alpha.clamp(1);
    return alpha.mul(this.scale).div(alpha.sub(1));
  }

  override get mode(): Tensor {
    return this.scale;
  }

  override get variance(): Tensor {
    const alpha = this.alpha.clamp(2);
    return this.scale.div(alpha.sub(1)).square().mul(alpha).div(alpha.sub(2));
  }

  override entropy(): Tensor {
    return this.scale.div(this.alpha).log().add(this.alpha.reciprocal()).add(1);
  }
}

const bindWeibull = signature('Weibull', 'Tensor|float scale, Tensor|float concentration, bool? validate_args=None');

/** Lifetimes: the chance of a sample above `x` is `exp(-(x / scale) ** concentration)`. */
export class Weibull extends TransformedDistribution {
  static override readonly arg_constraints: ArgConstraints = { scale: positive, concentration: positive };
  static override readonly support: Constraint = positive;
  declare readonly scale: Tensor;
  declare readonly concentration: Tensor;

  constructor(...values: Values<'Weibull'>) {
    const args = bindWeibull(values);
    const [scale, concentration] = broadcast_all(args.scale, args.concentration);
    const base = new Exponential(scale.new_ones(scale.sizes), args.validate_args);
    super(base, [new PowerTransform(concentration.reciprocal()), new AffineTransform(0, scale)], args.validate_args);
    this.define({ scale, concentration });
  }

  get concentration_reciprocal(): Tensor {
    return this.concentration.reciprocal();
  }

  override get mean(): Tensor {
    return this.scale.mul(logFactorial(this.concentration_reciprocal).exp());
  }

  override get mode(): Tensor {
    return this.scale.mul(oneMinus(this.concentration_reciprocal).pow(this.concentration_reciprocal));
  }

  override get variance(): Tensor {
    const power = this.concentration_reciprocal;
    return this.scale.square().mul(logFactorial(power.mul(2)).exp().sub(logFactorial(power).mul(2).exp()));
  }

  override entropy(): Tensor {
    return oneMinus(this.concentration_reciprocal).mul(EULER).add(this.scale.div(this.concentration).log()).add(1);
  }
}

const bindGeneralizedPareto = signature(
  'GeneralizedPareto',
  'Tensor|float loc, Tensor|float scale, Tensor|float concentration, bool? validate_args=None',
);

/** Excesses over `loc`. The tail is a power law, exponential or bounded as `concentration` is above, at or below 0. */
export class GeneralizedPareto extends Distribution {
  static override readonly arg_constraints: ArgConstraints = { loc: real, scale: positive, concentration: real };
  override readonly has_rsample: boolean = true;
  declare readonly loc: Tensor;
  declare readonly scale: Tensor;
  declare readonly concentration: Tensor;

  constructor(...values: Values<'GeneralizedPareto'>) {
    super();
    this.elementwise(bindGeneralizedPareto(values));
  }

  override get support(): Constraint {
    const end = this.loc.sub(this.scale.div(this.concentration));
    return interval(this.loc, end.where(this.concentration.lt(0), Infinity));
  }

  override get mean(): Tensor {
    const exists = this.concentration.lt(1);
    return this.loc.add(this.scale.div(oneMinus(this.concentration.where(exists, 0)))).where(exists, NaN);
  }

  override get mode(): Tensor {
    return this.loc;
  }

  override get variance(): Tensor {
    const exists = this.concentration.lt(0.5);
    const shape = this.concentration.where(exists, 0);
    return this.scale
      .div(oneMinus(shape))
      .square()
      .div(oneMinus(shape.mul(2)))
      .where(exists, NaN);
  }

  override rsample(sample_shape?: SampleShape): Tensor {
    return this.icdf(this.blank(sample_shape).uniform_());
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    const z = standardized(this, value);
    const decay = this.orLimit(z, (shape) => {
      const power = shape.reciprocal().add(1);
      return where(power.eq(0), power, power.mul(shape.mul(z).log1p()));
    });
    return decay.add(this.scale.log()).neg();
  }

  /** The logarithm of the probability of a sample above `value`. */
  log_survival_function(value: Tensor): Tensor {
    this._validate_sample(value);
    const z = standardized(this, value);
    return this.orLimit(z, (shape) => shape.mul(z).log1p().div(shape)).neg();
  }

  /** The logarithm of `cdf`. */
  log_cdf(value: Tensor): Tensor {
    return this.log_survival_function(value).exp().neg().log1p();
  }

  override cdf(value: Tensor): Tensor {
    return this.log_cdf(value).exp();
  }

  override icdf(value: Tensor): Tensor {
    const hazard = value.neg().log1p().neg();
    return this.loc.add(this.scale.mul(this.orLimit(hazard, (shape) => shape.mul(hazard).expm1().div(shape))));
  }

  override entropy(): Tensor {
    return this.scale.log().add(this.concentration).add(1);
  }

  /** A formula that divides by the concentration, and its limit where that is 0. */
  private orLimit(limit: Tensor, formula: (shape: Tensor) => Tensor): Tensor {
    const isZero = this.concentration.abs().le(1e-8);
    return where(isZero, limit, formula(this.concentration.masked_fill(isZero, 1)));
  }
}

keepNames({ Pareto, Weibull, GeneralizedPareto });
