import { withGradMode } from '../../autograd/grad-mode.js';
import { type Tensor, checkValue, keepNames } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { arange, where } from '../../generated/namespaces/torch.js';
import { type Constraint, boolean, unit_interval } from '../constraints.js';
import type { ArgConstraints, SampleShape } from '../distribution.js';
import { ExponentialFamily } from '../exponential-family.js';
import { oneMinus } from '../formulas.js';
import { broadcast_all, clamp_probs, probs_to_logits } from '../utils.js';
import { type Expand, OF_ONE_TRIAL, enumerated, surprise, withEither } from './chances.js';

const bindBernoulli = signature(
  'Bernoulli',
  'Tensor|float? probs=None, Tensor|float? logits=None, bool? validate_args=None',
);

/** 1 with probability `probs`, and otherwise 0. */
export class Bernoulli extends ExponentialFamily {
  static override readonly arg_constraints: ArgConstraints = OF_ONE_TRIAL;
  static override readonly support: Constraint = boolean;
  override readonly has_enumerate_support: boolean = true;

  constructor(...values: Values<'Bernoulli'>) {
    super();
    this.elementwise(withEither(bindBernoulli(values)));
  }

  get probs(): Tensor {
    return this.lazy('probs', () => this.logits.sigmoid());
  }

  get logits(): Tensor {
    return this.lazy('logits', () => probs_to_logits(this.probs, true));
  }

  get param_shape(): readonly number[] {
    return this.batch_shape;
  }

  override get mean(): Tensor {
    return this.probs;
  }

  override get mode(): Tensor {
    return this.probs.ge(0.5).to(this.probs.dtype).masked_fill(this.probs.eq(0.5), NaN);
  }

  override get variance(): Tensor {
    return this.probs.mul(oneMinus(this.probs));
  }

  override sample(sample_shape?: SampleShape): Tensor {
    return withGradMode(false, () => this.probs.expand(this._extended_shape(sample_shape)).bernoulli());
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    return surprise(this.logits, value).neg();
  }

  override entropy(): Tensor {
    return surprise(this.logits, this.probs);
  }

  override enumerate_support(expand: Expand = true): Tensor {
    return enumerated(arange(2, { dtype: this.firstParameter.dtype }), this.batch_shape, expand);
  }
}

const bindContinuousBernoulli = signature(
  'ContinuousBernoulli',
  'Tensor|float? probs=None, Tensor|float? logits=None, float[] lims=[0.499,0.501], bool? validate_args=None',
);

/** A density from 0 to 1 in proportion to `probs ** x * (1 - probs) ** (1 - x)`. Series take over between `lims`. */
export class ContinuousBernoulli extends ExponentialFamily {
  static override readonly arg_constraints: ArgConstraints = OF_ONE_TRIAL;
  static override readonly support: Constraint = unit_interval;
  override readonly has_rsample: boolean = true;
  private readonly lims: readonly number[];

  constructor(...values: Values<'ContinuousBernoulli'>) {
    const { lims, probs: given, logits, validate_args } = withEither(bindContinuousBernoulli(values));
    const probs = given === null ? null : broadcast_all(given)[0];
    checkValue(
      probs === null || validate_args === null || unit_interval.check(probs).all().item(),
      'The parameter probs has invalid values',
    );
    super();
    this.elementwise({ probs: probs && clamp_probs(probs), logits, validate_args });
    this.lims = lims;
  }

  get probs(): Tensor {
    return this.lazy('probs', () => clamp_probs(this.logits.sigmoid()));
  }

  get logits(): Tensor {
    return this.lazy('logits', () => probs_to_logits(this.probs, true));
  }

  get param_shape(): readonly number[] {
    return this.batch_shape;
  }

  override get mean(): Tensor {
    const d = this.probs.sub(0.5);
    const series = d
      .square()
      .mul(16 / 45)
      .add(1 / 3)
      .mul(d)
      .add(0.5);
    return this.orNearHalf(series, (p, odds, tilt) => p.div(tilt).sub(odds.reciprocal()));
  }

  override get variance(): Tensor {
    const d2 = this.probs.sub(0.5).square();
    const series = d2
      .mul(128 / 945)
      .sub(1 / 15)
      .mul(d2)
      .add(1 / 12);
    return this.orNearHalf(series, (p, odds, tilt) =>
      p.mul(p.sub(1)).div(tilt.square()).add(odds.square().reciprocal()),
    );
  }

  /** @internal The logarithm of the density at 0. */
  get logDensityAtZero(): Tensor {
    return this.logScale().add(this.probs.neg().log1p());
  }

  override rsample(sample_shape?: SampleShape): Tensor {
    return this.icdf(this.blank(sample_shape).uniform_());
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    return this.logScale().sub(surprise(this.logits, value));
  }

  override cdf(value: Tensor): Tensor {
    this._validate_sample(value);
    const inside = this.orNearHalf(value, (p, _, tilt) =>
      p
        .pow(value)
        .mul(oneMinus(p).pow(oneMinus(value)))
        .add(p)
        .sub(1)
        .div(tilt),
    );
    return inside.masked_fill(value.le(0), 0).masked_fill(value.ge(1), 1);
  }

  override icdf(value: Tensor): Tensor {
    return this.orNearHalf(value, (p, odds, tilt) => value.mul(tilt).sub(p).log1p().sub(p.neg().log1p()).div(odds));
  }

  override entropy(): Tensor {
    return this.mean.mul(probs_to_logits(this.probs, true)).add(this.logDensityAtZero).neg();
  }

  /** The logarithm of the factor that makes the density integrate to 1. */
  private logScale(): Tensor {
    const d2 = this.probs.sub(0.5).square();
    const series = d2
      .mul(104 / 45)
      .add(4 / 3)
      .mul(d2)
      .add(Math.LN2);
    return this.orNearHalf(series, (_, odds, tilt) => odds.div(tilt).log());
  }

  /** A formula in `p`, its log-odds and `2p - 1`, which is 0/0 at one half, and what stands for it near there. */
  private orNearHalf(near: Tensor, formula: (p: Tensor, odds: Tensor, tilt: Tensor) => Tensor): Tensor {
    const isFar = this.probs.le(this.lims[0]).logical_or(this.probs.gt(this.lims[1]));
    const p = this.probs.where(isFar, this.lims[0]);
    return where(isFar, formula(p, p.log().sub(p.neg().log1p()), p.mul(2).sub(1)), near);
  }
}

keepNames({ Bernoulli, ContinuousBernoulli });
