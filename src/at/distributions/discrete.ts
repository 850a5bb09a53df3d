import { withGradMode } from '../autograd/grad-mode.js';
import { type Shape, type Tensor, checkValue, keepNames, numelOf } from '../core/index.js';
import { type Values, signature } from '../dispatch/python-signature.js';
import { arange, broadcast_tensors } from '../generated/namespaces/torch.js';
import { binary_cross_entropy_with_logits } from '../nn/functional.js';
import { finfo } from '../ops/creation/limits.js';
import {
  type Constraint,
  boolean,
  integer_interval,
  real,
  real_vector,
  simplex,
  unit_interval,
} from './constraints.js';
import { Distribution, type SampleShape, broadcastAll } from './distribution.js';

type Expand = boolean | { expand: boolean };

/** The one of the two that was given, with its name. */
function either<Value>(probs: Value | null, logits: Value | null): ['probs' | 'logits', Value] {
  checkValue((probs === null) !== (logits === null), 'Either `probs` or `logits` must be specified, but not both.');
  return probs === null ? ['logits', logits as Value] : ['probs', probs];
}

/** Keeps probabilities off 0 and 1, so that their logits are finite. */
function clamped(probs: Tensor): Tensor {
  const { eps } = finfo(probs.dtype);
  return probs.clamp(eps, 1 - eps);
}

function enumerated(values: Tensor, batch: Shape, expand: Expand): Tensor {
  const column = values.view([-1, ...batch.map(() => 1)]);
  return (typeof expand === 'object' ? expand.expand : expand) ? column.expand([-1, ...batch]) : column;
}

const bindBernoulli = signature(
  'Bernoulli',
  'Tensor|float? probs=None, Tensor|float? logits=None, bool? validate_args=None',
);

/** 1 with probability `probs`, and otherwise 0. */
export class Bernoulli extends Distribution {
  override readonly has_enumerate_support = true;

  constructor(...values: Values<'Bernoulli'>) {
    const { probs, logits, validate_args } = bindBernoulli(values);
    const [name, given] = either(probs, logits);
    const [parameter] = broadcastAll(given);
    super(parameter.shape, [], validate_args);
    this.define({ [name]: parameter });
  }

  get probs(): Tensor {
    return this.lazy('probs', () => this.logits.sigmoid());
  }

  get logits(): Tensor {
    return this.lazy('logits', () => {
      const probs = clamped(this.probs);
      return probs.log().sub(probs.neg().log1p());
    });
  }

  get param_shape(): readonly number[] {
    return this.batch_shape;
  }

  override get arg_constraints(): Record<string, Constraint> {
    return { probs: unit_interval, logits: real };
  }

  override get support(): Constraint {
    return boolean;
  }

  override get mean(): Tensor {
    return this.probs;
  }

  override get mode(): Tensor {
    return this.probs.ge(0.5).to(this.probs.dtype).masked_fill(this.probs.eq(0.5), NaN);
  }

  override get variance(): Tensor {
    return this.probs.mul(this.probs.neg().add(1));
  }

  override sample(sample_shape?: SampleShape): Tensor {
    return withGradMode(false, () => this.probs.expand(this._extended_shape(sample_shape)).bernoulli());
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    const [logits, target] = broadcastAll(this.logits, value);
    return binary_cross_entropy_with_logits(logits, target, { reduction: 'none' }).neg();
  }

  override entropy(): Tensor {
    return binary_cross_entropy_with_logits(this.logits, this.probs, { reduction: 'none' });
  }

  override enumerate_support(expand: Expand = true): Tensor {
    return enumerated(arange(2, { dtype: Object.values(this.known)[0].dtype }), this.batch_shape, expand);
  }
}

const bindCategorical = signature('Categorical', 'Tensor? probs=None, Tensor? logits=None, bool? validate_args=None');

/** An index into the last dimension of `probs` or `logits`, which are normalised. */
export class Categorical extends Distribution {
  override readonly has_enumerate_support = true;
  private readonly count: number;

  constructor(...values: Values<'Categorical'>) {
    const { probs, logits, validate_args } = bindCategorical(values);
    const [name, given] = either(probs, logits);
    checkValue(given.ndim >= 1, `\`${name}\` parameter must be at least one-dimensional.`);
    super(given.sizes.slice(0, -1), [], validate_args);
    this.count = given.size(-1);
    this.define({ [name]: probs ? given.div(given.sum(-1, true)) : given.sub(given.logsumexp(-1, true)) });
  }

  get probs(): Tensor {
    return this.lazy('probs', () => this.logits.softmax(-1));
  }

  get logits(): Tensor {
    return this.lazy('logits', () => clamped(this.probs).log());
  }

  get param_shape(): readonly number[] {
    return [...this.batch_shape, this.count];
  }

  override get arg_constraints(): Record<string, Constraint> {
    return { probs: simplex, logits: real_vector };
  }

  override get support(): Constraint {
    return integer_interval(0, this.count - 1);
  }

  override get mean(): Tensor {
    return this.probs.new_full(this.batch_shape, NaN);
  }

  override get mode(): Tensor {
    return this.probs.argmax(-1);
  }

  override get variance(): Tensor {
    return this.mean;
  }

  override sample(sample_shape?: SampleShape): Tensor {
    const sizes = this._extended_shape(sample_shape);
    const draws = numelOf(sizes.slice(0, sizes.length - this.batch_shape.length));
    return this.probs.reshape(-1, this.count).multinomial(draws, true).t().reshape(sizes);
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    const [index, logits] = broadcast_tensors([value.long().unsqueeze(-1), this.logits]);
    return logits.gather(-1, index.narrow(-1, 0, 1)).squeeze(-1);
  }

  override entropy(): Tensor {
    // A logit of -inf would make its term NaN instead of 0.
    return this.logits.clamp(finfo(this.logits.dtype).min).mul(this.probs).sum(-1).neg();
  }

  override enumerate_support(expand: Expand = true): Tensor {
    return enumerated(arange(this.count), this.batch_shape, expand);
  }
}

keepNames({ Bernoulli, Categorical });
