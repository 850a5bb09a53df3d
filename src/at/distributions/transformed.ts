import { withGradMode } from '../autograd/grad-mode.js';
import { type Tensor, checkType, checkValue, formatSize, keepNames, sameShape, typeName } from '../core/index.js';
import { type Values, signature } from '../dispatch/python-signature.js';
import { type Constraint, eventDimOf } from './constraint.js';
import { Distribution, type SampleShape } from './distribution.js';
import { sumLast } from './formulas.js';
import { Independent } from './independent.js';
import { ComposeTransform, addedDims, widened } from './transforms/combined.js';
import { Transform, type Transforms } from './transforms/transform.js';

const bind = signature(
  'TransformedDistribution',
  'Any<Distribution> base_distribution, Any<OneOrMoreTransforms> transforms, bool? validate_args=None',
);

/** The distribution of another's samples after they pass through transforms. */
export class TransformedDistribution extends Distribution {
  override readonly has_rsample: boolean;
  readonly base_dist: Distribution;
  readonly transforms: Transforms;

  constructor(...values: Values<'TransformedDistribution'>) {
    const { base_distribution: given, transforms, validate_args } = bind(values);
    checkType(given instanceof Distribution, `base_distribution must be a Distribution, not ${typeName(given)}`);
    const parts = transforms instanceof Transform ? [transforms] : transforms;
    checkValue(Array.isArray(parts), () => `transforms must be a Transform or list, but was ${parts}`);
    checkValue(
      parts.every((part) => part instanceof Transform),
      'transforms must be a Transform or a list of Transforms',
    );
    const whole = new ComposeTransform(parts);
    const [needed, had] = [eventDimOf(whole.domain), given.event_shape.length];
    const inputs = [...given.batch_shape, ...given.event_shape];
    checkValue(
      inputs.length >= needed,
      () => `base_distribution needs to have shape with size at least ${needed}, but got ${formatSize(inputs)}.`,
    );
    const outputs = whole.forward_shape(inputs);
    const broadcast = whole.inverse_shape(outputs);
    const base = sameShape(broadcast, inputs) ? given : given.expand(broadcast.slice(0, broadcast.length - had));
    const batchRank = broadcast.length - Math.max(needed, had);
    super(outputs.slice(0, batchRank), outputs.slice(batchRank), validate_args);
    this.base_dist = needed > had ? new Independent(base, needed - had) : base;
    this.transforms = parts;
    this.has_rsample = base.has_rsample;
  }

  override get support(): Constraint {
    const last = this.transforms.at(-1);
    const { support } = this.constructor as typeof Distribution;
    return support ?? (last ? widened(last.codomain, this.event_shape.length) : this.base_dist.support);
  }

  override sample(sample_shape?: SampleShape): Tensor {
    return withGradMode(false, () => this.applyTransforms(this.base_dist.sample(sample_shape)));
  }

  override rsample(sample_shape?: SampleShape): Tensor {
    return this.applyTransforms(this.base_dist.rsample(sample_shape));
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    let [y, event_dim] = [value, this.event_shape.length];
    const stretches = this.transforms.toReversed().map((transform) => {
      const x = transform.inv(y);
      event_dim -= addedDims(transform);
      const stretch = sumLast(transform.log_abs_det_jacobian(x, y), event_dim - eventDimOf(transform.domain));
      y = x;
      return stretch;
    });
    const ofBase = sumLast(this.base_dist.log_prob(y), event_dim - this.base_dist.event_shape.length);
    return stretches.reduce((rest, stretch) => rest.sub(stretch), ofBase);
  }

  override cdf(value: Tensor): Tensor {
    return this.oriented(this.base_dist.cdf(this.transforms.reduceRight((y, transform) => transform.inv(y), value)));
  }

  override icdf(value: Tensor): Tensor {
    return this.applyTransforms(this.base_dist.icdf(this.oriented(value)));
  }

  private applyTransforms(x: Tensor): Tensor {
    return this.transforms.reduce((value, transform) => transform(value), x);
  }

  /** A decreasing transform swaps the two tails. */
  private oriented(probability: Tensor): Tensor {
    const { sign } = new ComposeTransform(this.transforms);
    return sign === 1 ? probability : probability.sub(0.5).mul(sign).add(0.5);
  }
}

keepNames({ TransformedDistribution });
