import { withGradMode } from '../autograd/grad-mode.js';
import { type Tensor, keepNames } from '../core/index.js';
import { type Values, signature } from '../dispatch/python-signature.js';
import { normal, rand } from '../generated/namespaces/torch.js';
import { type Constraint, greater_than, interval, less_than, positive, real } from './constraints.js';
import { Distribution, type SampleShape, broadcastAll } from './distribution.js';

export const LOG_TWO_PI = Math.log(2 * Math.PI);

const bindNormal = signature('Normal', 'Tensor|float loc, Tensor|float scale, bool? validate_args=None');

/** The Gaussian with mean `loc` and standard deviation `scale`. */
export class Normal extends Distribution {
  override readonly has_rsample = true;

  constructor(...values: Values<'Normal'>) {
    const args = bindNormal(values);
    const [loc, scale] = broadcastAll(args.loc, args.scale);
    super(loc.shape, [], args.validate_args);
    this.define({ loc, scale });
  }

  get loc(): Tensor {
    return this.known.loc;
  }

  get scale(): Tensor {
    return this.known.scale;
  }

  override get arg_constraints(): Record<string, Constraint> {
    return { loc: real, scale: positive };
  }

  override get support(): Constraint {
    return real;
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
    return this.loc.add(this.loc.new_empty(this._extended_shape(sample_shape)).normal_().mul(this.scale));
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    const exponent = this.loc.sub(value).square().div(this.variance.mul(-2));
    return exponent.sub(this.scale.log()).sub(LOG_TWO_PI / 2);
  }

  override cdf(value: Tensor): Tensor {
    this._validate_sample(value);
    return this.loc.sub(value).div(this.scale).div(-Math.SQRT2).erf().add(1).mul(0.5);
  }

  override icdf(value: Tensor): Tensor {
    return this.loc.add(this.scale.mul(value.mul(2).sub(1).erfinv()).mul(Math.SQRT2));
  }

  override entropy(): Tensor {
    return this.scale.log().add((1 + LOG_TWO_PI) / 2);
  }
}

const bindUniform = signature('Uniform', 'Tensor|float low, Tensor|float high, bool? validate_args=None');

/** The same density everywhere from `low` up to `high`. */
export class Uniform extends Distribution {
  override readonly has_rsample = true;

  constructor(...values: Values<'Uniform'>) {
    const args = bindUniform(values);
    const [low, high] = broadcastAll(args.low, args.high);
    super(low.shape, [], args.validate_args);
    this.define({ low, high });
  }

  get low(): Tensor {
    return this.known.low;
  }

  get high(): Tensor {
    return this.known.high;
  }

  /** @internal */
  get width(): Tensor {
    return this.high.sub(this.low);
  }

  override get arg_constraints(): Record<string, Constraint> {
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
    return this.icdf(rand(this._extended_shape(sample_shape), { dtype: this.low.dtype }));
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

keepNames({ Normal, Uniform });
