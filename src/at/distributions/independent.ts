import { type Tensor, checkImplemented, checkType, checkValue, keepNames, typeName } from '../core/index.js';
import { type Values, signature } from '../dispatch/python-signature.js';
import { type Constraint, independent } from './constraints.js';
import { Distribution, type SampleShape } from './distribution.js';
import { sumLast } from './formulas.js';

const bind = signature(
  'Independent',
  'Any<Distribution> base_distribution, int reinterpreted_batch_ndims, bool? validate_args=None',
);

/** Counts the last batch dimensions of a distribution as part of one event, so `log_prob` sums over them. */
export class Independent<Base extends Distribution = Distribution> extends Distribution {
  override readonly has_rsample: boolean;
  override readonly has_enumerate_support: boolean;
  readonly base_dist: Base;
  readonly reinterpreted_batch_ndims: number;

  constructor(...values: Values<'Independent'> & ([Base, ...unknown[]] | [{ base_distribution: Base }])) {
    const { base_distribution: base, reinterpreted_batch_ndims: count, validate_args } = bind(values);
    checkType(base instanceof Distribution, `base_distribution must be a Distribution, not ${typeName(base)}`);
    const rank = base.batch_shape.length;
    checkValue(
      count >= 0 && count <= rank,
      `Expected reinterpreted_batch_ndims <= len(base_distribution.batch_shape), actual ${count} vs ${rank}`,
    );
    super(
      base.batch_shape.slice(0, rank - count),
      [...base.batch_shape.slice(rank - count), ...base.event_shape],
      validate_args,
    );
    this.base_dist = base as Base;
    this.reinterpreted_batch_ndims = count;
    this.has_rsample = base.has_rsample;
    this.has_enumerate_support = count === 0 && base.has_enumerate_support;
  }

  override get support(): Constraint {
    const { base_dist, reinterpreted_batch_ndims: count } = this;
    return count === 0 ? base_dist.support : independent(base_dist.support, count);
  }

  override get mean(): Tensor {
    return this.base_dist.mean;
  }

  override get mode(): Tensor {
    return this.base_dist.mode;
  }

  override get variance(): Tensor {
    return this.base_dist.variance;
  }

  override sample(sample_shape?: SampleShape): Tensor {
    return this.base_dist.sample(sample_shape);
  }

  override rsample(sample_shape?: SampleShape): Tensor {
    return this.base_dist.rsample(sample_shape);
  }

  override log_prob(value: Tensor): Tensor {
    return sumLast(this.base_dist.log_prob(value), this.reinterpreted_batch_ndims);
  }

  override entropy(): Tensor {
    return sumLast(this.base_dist.entropy(), this.reinterpreted_batch_ndims);
  }

  override enumerate_support(expand?: boolean | { expand: boolean }): Tensor {
    checkImplemented(this.reinterpreted_batch_ndims === 0, 'Enumeration over cartesian product is not implemented');
    return this.base_dist.enumerate_support(expand);
  }

  override toString(): string {
    return `${this.constructor.name}(${this.base_dist}, ${this.reinterpreted_batch_ndims})`;
  }
}

keepNames({ Independent });
