import { Scalar, type Shape, Tensor, keepNames } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { softplus } from '../../generated/namespaces/nn.js';
import { finfo } from '../../ops/creation/limits.js';
import { broadcast_shapes } from '../../ops/shapes/grids.js';
import { type Constraint, independent, interval, positive, real, unit_interval } from '../constraints.js';
import type { Distribution } from '../distribution.js';
import { type Operand, sumLast } from '../formulas.js';
import { broadcast_all } from '../utils.js';
import { FixedTransform, Transform } from './transform.js';

/** Keeps probabilities off 0 and 1, as narrowly as their dtype allows. */
export function inOpenInterval(probs: Tensor): Tensor {
  const { tiny, eps } = finfo(probs.dtype);
  return probs.clamp(tiny, 1 - eps);
}

/** `log(1 - tanh(x)²)`, which does not cancel for large `x`. */
export const logTanhSlope = (x: Tensor): Tensor => softplus(x.mul(-2)).add(x).sub(Math.LN2).mul(-2);

const sizesOf = (operand: Operand): Shape => (operand instanceof Tensor ? operand.sizes : []);

function allEqual(a: Operand, b: Operand): boolean {
  if (a instanceof Tensor)
    return Boolean(
      a
        .eq(b as Tensor)
        .all()
        .item(),
    );
  return b instanceof Tensor ? allEqual(b, a) : a === b;
}

/** A fixed function that increases over all the real numbers. */
export class IncreasingTransform extends FixedTransform {
  override readonly domain: Constraint = real;
  override readonly bijective = true;
  override readonly sign = 1;
}

/** `y = exp(x)`. */
export class ExpTransform extends IncreasingTransform {
  override readonly codomain: Constraint = positive;

  override _call(x: Tensor): Tensor {
    return x.exp();
  }

  override _inverse(y: Tensor): Tensor {
    return y.log();
  }

  override log_abs_det_jacobian(x: Tensor, _y: Tensor): Tensor {
    return x;
  }
}

/** `y = 1 / (1 + exp(-x))`. */
export class SigmoidTransform extends IncreasingTransform {
  override readonly codomain: Constraint = unit_interval;

  override _call(x: Tensor): Tensor {
    return inOpenInterval(x.sigmoid());
  }

  override _inverse(y: Tensor): Tensor {
    const probs = inOpenInterval(y);
    return probs.log().sub(probs.neg().log1p());
  }

  override log_abs_det_jacobian(x: Tensor, _y: Tensor): Tensor {
    return softplus(x.neg()).add(softplus(x)).neg();
  }
}

/** `y = log(1 + exp(x))`. */
export class SoftplusTransform extends IncreasingTransform {
  override readonly codomain: Constraint = positive;

  override _call(x: Tensor): Tensor {
    return softplus(x);
  }

  override _inverse(y: Tensor): Tensor {
    return y.add(y.neg().expm1().neg().log());
  }

  override log_abs_det_jacobian(x: Tensor, _y: Tensor): Tensor {
    return softplus(x.neg()).neg();
  }
}

/** `y = tanh(x)`. Give it a cache, since results near ±1 cannot be inverted. */
export class TanhTransform extends IncreasingTransform {
  override readonly codomain: Constraint = interval(Scalar.float(-1), Scalar.float(1));

  override _call(x: Tensor): Tensor {
    return x.tanh();
  }

  override _inverse(y: Tensor): Tensor {
    return y.atanh();
  }

  override log_abs_det_jacobian(x: Tensor, _y: Tensor): Tensor {
    return logTanhSlope(x);
  }
}

/** `y = |x|`. */
export class AbsTransform extends FixedTransform {
  override readonly domain: Constraint = real;
  override readonly codomain: Constraint = positive;

  override _call(x: Tensor): Tensor {
    return x.abs();
  }

  override _inverse(y: Tensor): Tensor {
    return y;
  }
}

const bindPower = signature('PowerTransform', 'Tensor|float exponent, int cache_size=0');

/** `y = x ** exponent`. */
export class PowerTransform extends Transform {
  override readonly domain: Constraint = positive;
  override readonly codomain: Constraint = positive;
  override readonly bijective = true;
  readonly exponent: Tensor;

  constructor(...values: Values<'PowerTransform'>) {
    const { exponent, cache_size } = bindPower(values);
    super(cache_size);
    [this.exponent] = broadcast_all(exponent);
  }

  override get sign(): Tensor {
    return this.exponent.sign();
  }

  override __eq__(other: unknown): boolean {
    return other instanceof PowerTransform && allEqual(this.exponent, other.exponent);
  }

  override _call(x: Tensor): Tensor {
    return x.pow(this.exponent);
  }

  override _inverse(y: Tensor): Tensor {
    return y.pow(this.exponent.reciprocal());
  }

  override log_abs_det_jacobian(x: Tensor, y: Tensor): Tensor {
    return this.exponent.mul(y).div(x).abs().log();
  }

  override forward_shape(shape: Shape): Shape {
    return broadcast_shapes(shape, this.exponent.sizes);
  }

  override inverse_shape(shape: Shape): Shape {
    return this.forward_shape(shape);
  }
}

const bindAffine = signature(
  'AffineTransform',
  'Tensor|float loc, Tensor|float scale, int event_dim=0, int cache_size=0',
);

/** `y = loc + scale * x`, which takes `event_dim` trailing dimensions as one value. */
export class AffineTransform extends Transform {
  override readonly domain: Constraint;
  override readonly codomain: Constraint;
  override readonly bijective = true;
  readonly loc: Operand;
  readonly scale: Operand;

  constructor(...values: Values<'AffineTransform'>) {
    const { loc, scale, event_dim, cache_size } = bindAffine(values);
    super(cache_size);
    this.loc = loc;
    this.scale = scale;
    this.domain = this.codomain = event_dim === 0 ? real : independent(real, event_dim);
  }

  override get sign(): Operand {
    return this.scale instanceof Tensor ? this.scale.sign() : Math.sign(this.scale);
  }

  override __eq__(other: unknown): boolean {
    return other instanceof AffineTransform && allEqual(this.loc, other.loc) && allEqual(this.scale, other.scale);
  }

  override _call(x: Tensor): Tensor {
    return x.mul(this.scale).add(this.loc);
  }

  override _inverse(y: Tensor): Tensor {
    return y.sub(this.loc).div(this.scale);
  }

  override log_abs_det_jacobian(x: Tensor, _y: Tensor): Tensor {
    const [scale] = this.scale instanceof Tensor ? [this.scale] : broadcast_all(this.scale, x);
    return sumLast(scale.abs().log().expand(x.sizes), this.event_dim);
  }

  override forward_shape(shape: Shape): Shape {
    return broadcast_shapes(shape, sizesOf(this.loc), sizesOf(this.scale));
  }

  override inverse_shape(shape: Shape): Shape {
    return this.forward_shape(shape);
  }
}

const bindCumulative = signature('CumulativeDistributionTransform', 'Any<Distribution> distribution, int cache_size=0');

/** `y = distribution.cdf(x)`. */
export class CumulativeDistributionTransform extends Transform {
  override readonly codomain: Constraint = unit_interval;
  override readonly bijective = true;
  override readonly sign = 1;
  readonly distribution: Distribution;

  constructor(...values: Values<'CumulativeDistributionTransform'>) {
    const { distribution, cache_size } = bindCumulative(values);
    super(cache_size);
    this.distribution = distribution;
  }

  override get domain(): Constraint {
    return this.distribution.support;
  }

  override _call(x: Tensor): Tensor {
    return this.distribution.cdf(x);
  }

  override _inverse(y: Tensor): Tensor {
    return this.distribution.icdf(y);
  }

  override log_abs_det_jacobian(x: Tensor, _y: Tensor): Tensor {
    return this.distribution.log_prob(x);
  }
}

keepNames({ ExpTransform, SigmoidTransform, SoftplusTransform, TanhTransform, AbsTransform });
keepNames({ PowerTransform, AffineTransform, CumulativeDistributionTransform });
