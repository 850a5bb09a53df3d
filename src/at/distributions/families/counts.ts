import { withGradMode } from '../../autograd/grad-mode.js';
import { Scalar, Tensor, checkImplemented, checkValue, keepNames } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { logsigmoid } from '../../generated/namespaces/nn.js';
import { arange, binomial, poisson } from '../../generated/namespaces/torch.js';
import { finfo } from '../../ops/creation/limits.js';
import {
  type Constraint,
  greater_than_eq,
  half_open_interval,
  integer_interval,
  nonnegative,
  nonnegative_integer,
  real,
} from '../constraints.js';
import { type ArgConstraints, type SampleShape, described } from '../distribution.js';
import { ExponentialFamily } from '../exponential-family.js';
import { type Operand, logFactorial, oneMinus } from '../formulas.js';
import { broadcast_all } from '../utils.js';
import { Gamma } from './gamma.js';
import { type Expand, OF_ONE_TRIAL, Trials, enumerated, surprise, withEither } from './chances.js';

type Counted = { total_count: Operand; probs: Operand | null; logits: Operand | null };

/** Gives the count the dtype of the chances. */
function counted<Args extends Counted>(args: Args): Args {
  const name = withEither(args).probs === null ? 'logits' : 'probs';
  const isWhole = args.total_count instanceof Tensor && !args.total_count.dtype.is_floating_point;
  const [chances, count] = broadcast_all(
    isWhole ? broadcast_all(args[name] as Operand)[0] : (args[name] as Operand),
    args.total_count,
  );
  return { ...args, total_count: count.to(chances.dtype), [name]: chances };
}

const bindBinomial = signature(
  'Binomial',
  'Tensor|float total_count=1, Tensor|float? probs=None, Tensor|float? logits=None, bool? validate_args=None',
);

/** The number of successes in `total_count` trials. */
export class Binomial extends Trials {
  static override readonly arg_constraints: ArgConstraints = { total_count: nonnegative_integer, ...OF_ONE_TRIAL };
  override readonly has_enumerate_support: boolean = true;
  declare readonly total_count: Tensor;

  constructor(...values: Values<'Binomial'>) {
    super();
    this.elementwise(counted(bindBinomial(values)));
  }

  override get support(): Constraint {
    return integer_interval(0, this.total_count);
  }

  override get mean(): Tensor {
    return this.total_count.mul(this.probs);
  }

  override get mode(): Tensor {
    return this.total_count.add(1).mul(this.probs).floor().clamp(null, this.total_count);
  }

  override get variance(): Tensor {
    return this.mean.mul(oneMinus(this.probs));
  }

  override sample(sample_shape?: SampleShape): Tensor {
    const sizes = this._extended_shape(sample_shape);
    return withGradMode(false, () => binomial(this.total_count.expand(sizes), this.probs.expand(sizes)));
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    const { total_count: n, logits } = this;
    const ways = logFactorial(n)
      .sub(logFactorial(value))
      .sub(logFactorial(n.sub(value)));
    return logits
      .mul(value)
      .add(n.mul(logsigmoid(logits.neg())))
      .add(ways);
  }

  override entropy(): Tensor {
    const logs = this.log_prob(enumerated(this.outcomes('entropy'), this.batch_shape, false));
    return logs.exp().mul(logs).sum(0).neg();
  }

  override enumerate_support(expand: Expand = true): Tensor {
    return enumerated(this.outcomes('enumerate_support'), this.batch_shape, expand);
  }

  private outcomes(caller: string): Tensor {
    const [least, most] = [this.total_count.min().item(), this.total_count.max().item()];
    checkImplemented(least === most, `Inhomogeneous total count not supported by \`${caller}\`.`);
    return arange(most + 1, { dtype: this.total_count.dtype });
  }
}

const bindNegativeBinomial = signature(
  'NegativeBinomial',
  'Tensor|float total_count, Tensor|float? probs=None, Tensor|float? logits=None, bool? validate_args=None',
);

/** The number of successes before `total_count` failures. */
export class NegativeBinomial extends Trials {
  static override readonly arg_constraints: ArgConstraints = {
    total_count: greater_than_eq(0),
    probs: half_open_interval(Scalar.float(0), Scalar.float(1)),
    logits: real,
  };
  static override readonly support: Constraint = nonnegative_integer;
  declare readonly total_count: Tensor;

  constructor(...values: Values<'NegativeBinomial'>) {
    super();
    this.elementwise(counted(bindNegativeBinomial(values)));
  }

  override get mean(): Tensor {
    return this.total_count.mul(this.logits.exp());
  }

  override get mode(): Tensor {
    return this.total_count.sub(1).mul(this.logits.exp()).floor().clamp(0);
  }

  override get variance(): Tensor {
    return this.mean.div(this.logits.neg().sigmoid());
  }

  override sample(sample_shape?: SampleShape): Tensor {
    return withGradMode(false, () =>
      poisson(new Gamma(this.total_count, this.logits.neg().exp(), false).sample(sample_shape)),
    );
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    const { total_count: n, logits } = this;
    const trials = n.add(value);
    const ways = trials.lgamma().sub(logFactorial(value)).sub(n.lgamma()).masked_fill(trials.eq(0), 0);
    return n.mul(logsigmoid(logits.neg())).add(logsigmoid(logits).mul(value)).add(ways);
  }
}

const bindGeometric = signature(
  'Geometric',
  'Tensor|float? probs=None, Tensor|float? logits=None, bool? validate_args=None',
);

/** The number of failures before the first success. */
export class Geometric extends Trials {
  static override readonly support: Constraint = nonnegative_integer;

  constructor(...values: Values<'Geometric'>) {
    const args = withEither(bindGeometric(values));
    super();
    this.elementwise(args);
    if (!this._validate_args || args.probs === null) return;
    const zeros = this.probs.detach().masked_select(this.probs.eq(0));
    checkValue(
      zeros.numel() === 0,
      () =>
        `Expected parameter probs (${described(this.probs)}) of distribution ${this} to be positive but found invalid values:\n${zeros}`,
    );
  }

  override get mean(): Tensor {
    return this.probs.reciprocal().sub(1);
  }

  override get mode(): Tensor {
    return this.filled(0);
  }

  override get variance(): Tensor {
    return this.mean.div(this.probs);
  }

  override sample(sample_shape?: SampleShape): Tensor {
    const chance = this.blank(sample_shape).uniform_(finfo(this.probs.dtype).tiny, 1);
    return chance.log().div(this.probs.detach().neg().log1p()).floor();
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    const [probs, failures] = broadcast_all(this.probs, value);
    const isCertain = probs.eq(1).logical_and(failures.eq(0));
    return failures.mul(probs.masked_fill(isCertain, 0).neg().log1p()).add(probs.log());
  }

  override entropy(): Tensor {
    return surprise(this.logits, this.probs).div(this.probs);
  }
}

const bindPoisson = signature('Poisson', 'Tensor|float rate, bool? validate_args=None');

/** The number of independent events in a span in which `rate` are expected. */
export class Poisson extends ExponentialFamily {
  static override readonly arg_constraints: ArgConstraints = { rate: nonnegative };
  static override readonly support: Constraint = nonnegative_integer;
  declare readonly rate: Tensor;

  constructor(...values: Values<'Poisson'>) {
    super();
    this.elementwise(bindPoisson(values));
  }

  override get mean(): Tensor {
    return this.rate;
  }

  override get mode(): Tensor {
    return this.rate.floor();
  }

  override get variance(): Tensor {
    return this.rate;
  }

  override sample(sample_shape?: SampleShape): Tensor {
    return poisson(this.rate.detach().expand(this._extended_shape(sample_shape)));
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    const [rate, count] = broadcast_all(this.rate, value);
    return count.xlogy(rate).sub(rate).sub(logFactorial(count));
  }
}

keepNames({ Binomial, NegativeBinomial, Geometric, Poisson });
