import { type Tensor, checkType, checkValue, keepNames, range } from '../core/index.js';
import { type Values, signature } from '../dispatch/python-signature.js';
import { typeName } from '../dispatch/signature.js';
import { type Constraint, independent } from './constraints.js';
import { Distribution, type SampleShape } from './distribution.js';

export const sumLast = (values: Tensor, count: number): Tensor =>
  count === 0 ? values : values.sum(range(count).map((dim) => -1 - dim));

const bind = signature('Independent', 'int reinterpreted_batch_ndims, bool? validate_args=None');

/** Counts the last batch dimensions of a distribution as part of one event, so `log_prob` sums over them. */
export class Independent<Base extends Distribution = Distribution> extends Distribution {
  override readonly has_rsample: boolean;
  readonly base_dist: Base;
  readonly reinterpreted_batch_ndims: number;

  constructor(base: Base, ...values: Values<'Independent'>) {
    const { reinterpreted_batch_ndims: count, validate_args } = bind(values);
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
    this.base_dist = base;
    this.reinterpreted_batch_ndims = count;
    this.has_rsample = base.has_rsample;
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

  override expand(batch_shape: readonly number[]): this {
    const moved = this.event_shape.slice(0, this.reinterpreted_batch_ndims);
    return Object.assign(super.expand(batch_shape), { base_dist: this.base_dist.expand([...batch_shape, ...moved]) });
  }

  override toString(): string {
    return `${this.constructor.name}(${this.base_dist}, ${this.reinterpreted_batch_ndims})`;
  }
}

keepNames({ Independent });
