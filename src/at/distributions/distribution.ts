import { withGradMode } from '../autograd/grad-mode.js';
import {
  INSPECT,
  NotImplementedError,
  type Shape,
  Tensor,
  checkType,
  checkValue,
  formatSize,
  formatTuple,
  keepNames,
  sameShape,
  warn,
  typeName,
} from '../core/index.js';
import { extendGraph, hold, outlasts, steps } from '../memory/index.js';
import { type Values, signature } from '../dispatch/python-signature.js';
import { Parameter } from '../nn/parameter.js';
import type { Constraint } from './constraint.js';
import { is_dependent } from './constraints.js';
import { type Operand, broadcastTogether } from './formulas.js';
import { formatted } from './text.js';
import { broadcast_all } from './utils.js';

/** The leading sizes of a sample. */
export type SampleShape = readonly number[] | { sample_shape: readonly number[] };

/** A constraint for each parameter, by its name. */
export type ArgConstraints = Readonly<Record<string, Constraint>>;

let validatesByDefault = true;

const allTrue = (valid: Tensor): boolean => valid.all().item<boolean>();
export const described = (value: Tensor): string =>
  `${value instanceof Parameter ? 'Parameter' : 'Tensor'} of shape ${formatTuple(value.sizes)}`;

/** The error for a member that a distribution or a transform has no formula for. */
export function lacks(owner: object, member: string): never {
  throw new NotImplementedError(`${owner.constructor.name} does not implement ${member}`);
}

export function leadingSizes(sample_shape: SampleShape = []): readonly number[] {
  const leading: unknown = Array.isArray(sample_shape) ? sample_shape : Object(sample_shape).sample_shape;
  checkType(Array.isArray(leading), () => `sample_shape must be an array of ints, not ${typeName(sample_shape)}`);
  return leading;
}

const bind = signature('Distribution', 'int[] batch_shape=[], int[] event_shape=[], bool? validate_args=None');

/** A batch of probability distributions. A sample has the sizes `[...sample_shape, ...batch_shape, ...event_shape]`. */
export class Distribution {
  /** `arg_constraints`, where the whole class has the same. */
  static readonly arg_constraints: ArgConstraints = {};
  /** `support`, where the whole class has the same. */
  static readonly support?: Constraint;
  /** The sizes of the batch of distributions. */
  readonly batch_shape: readonly number[];
  /** The sizes of one draw from one distribution. */
  readonly event_shape: readonly number[];
  /** Whether `rsample` exists. */
  readonly has_rsample: boolean = false;
  /** Whether `enumerate_support` exists. */
  readonly has_enumerate_support: boolean = false;
  /** Whether parameters and values are checked. */
  protected _validate_args: boolean;
  /** @internal The fields that have the batch's dimensions first. */
  private parameterNames: readonly string[] = [];

  constructor(...values: Values<'Distribution'>) {
    const { batch_shape, event_shape, validate_args } = bind(values);
    this.batch_shape = batch_shape;
    this.event_shape = event_shape;
    this._validate_args = validate_args ?? validatesByDefault;
  }

  /** Says whether new distributions check their parameters and the values given to `log_prob`. They do at first. */
  static set_default_validate_args(value: boolean): void {
    checkValue(typeof value === 'boolean', `value must be a bool, not ${typeName(value)}`);
    validatesByDefault = value;
  }

  /** What each parameter must satisfy. */
  get arg_constraints(): ArgConstraints {
    return (this.constructor as typeof Distribution).arg_constraints;
  }

  /** The values that a sample may have. */
  get support(): Constraint {
    return (this.constructor as typeof Distribution).support ?? lacks(this, 'support');
  }

  get mean(): Tensor {
    return lacks(this, 'mean');
  }

  get mode(): Tensor {
    return lacks(this, 'mode');
  }

  get variance(): Tensor {
    return lacks(this, 'variance');
  }

  get stddev(): Tensor {
    return this.variance.sqrt();
  }

  /** Draws samples, through which no gradient flows. */
  sample(sample_shape?: SampleShape): Tensor {
    return withGradMode(false, () => this.rsample(sample_shape));
  }

  /** `sample([n])`. */
  sample_n(n: number): Tensor {
    return this.sample([n]);
  }

  /** Draws samples that are differentiable in the parameters. */
  rsample(_sample_shape?: SampleShape): Tensor {
    return lacks(this, 'rsample');
  }

  /** The logarithm of the density or the mass at `value`. */
  log_prob(_value: Tensor): Tensor {
    return lacks(this, 'log_prob');
  }

  /** The probability of a sample no greater than `value`. */
  cdf(_value: Tensor): Tensor {
    return lacks(this, 'cdf');
  }

  /** The inverse of `cdf`. */
  icdf(_value: Tensor): Tensor {
    return lacks(this, 'icdf');
  }

  /** Every value of a discrete distribution, along the first dimension. */
  enumerate_support(_expand?: boolean | { expand: boolean }): Tensor {
    return lacks(this, 'enumerate_support');
  }

  /** The entropy, in nats. */
  entropy(): Tensor {
    return lacks(this, 'entropy');
  }

  /** `exp(entropy)`. */
  perplexity(): Tensor {
    return this.entropy().exp();
  }

  /** The same distributions, broadcast to a larger batch. */
  expand(batch_shape: readonly number[]): this {
    const rank = this.batch_shape.length;
    const larger = Object.create(Object.getPrototypeOf(this), Object.getOwnPropertyDescriptors(this));
    const parameters = [...this.parameterNames, ...Object.keys(constraintsOf(this))];
    for (const [name, value] of Object.entries(this)) {
      const isParameter = value instanceof Tensor && parameters.includes(name);
      if (isParameter) larger[name] = value.expand([...batch_shape, ...value.sizes.slice(rank)]);
      if (value instanceof Distribution)
        larger[name] = value.expand([...batch_shape, ...value.batch_shape.slice(rank)]);
    }
    return Object.assign(larger, { batch_shape: [...batch_shape] });
  }

  /** PyTorch's printed form. */
  toString(): string {
    const entries = Object.keys(constraintsOf(this)).flatMap((name) => {
      const value: unknown = Object.getOwnPropertyDescriptor(this, name)?.value;
      return value instanceof Tensor
        ? `${name}: ${value.numel() === 1 ? formatted(value) : formatSize(value.sizes)}`
        : [];
    });
    return `${this.constructor.name}(${entries.join(', ')})`;
  }

  /** @internal */
  [INSPECT](): string {
    return this.toString();
  }

  /** The sizes of a sample. */
  protected _extended_shape(sample_shape?: SampleShape): number[] {
    return [...leadingSizes(sample_shape), ...this.batch_shape, ...this.event_shape];
  }

  /** Checks the argument of `log_prob`, unless validation is off. */
  protected _validate_sample(value: Tensor): void {
    if (!this._validate_args) return;
    checkValue(value instanceof Tensor, 'The value argument to log_prob must be a Tensor');
    const [{ sizes }, { event_shape }] = [value, this];
    checkValue(
      sameShape(sizes.slice(sizes.length - event_shape.length), event_shape),
      () => `The right-most size of value must match event_shape: ${formatSize(sizes)} vs ${formatSize(event_shape)}.`,
    );
    const expected: Shape = this._extended_shape();
    checkValue(
      broadcastTogether(sizes, expected),
      () => `Value is not broadcastable with batch_shape+event_shape: ${formatSize(sizes)} vs ${formatSize(expected)}.`,
    );
    if (!this.hasSupport()) return;
    checkValue(
      allTrue(this.support.check(value)),
      () =>
        `Expected value argument (${described(value)}) to be within the support (${this.support}) of the ` +
        `distribution ${this}, but found invalid values:\n${formatted(value)}`,
    );
  }

  /** @internal Sets up a batch of distributions over numbers, from parameters that broadcast. Null ones are left out. */
  protected elementwise(args: Readonly<Record<string, Operand | boolean | null>>): void {
    const { validate_args, ...parameters } = args;
    const given = Object.entries(parameters).filter(([, value]) => value !== null) as [string, Operand][];
    const tensors = broadcast_all(...given.map(([, value]) => value));
    Object.assign(this, { batch_shape: tensors[0].shape, _validate_args: validate_args ?? this._validate_args });
    this.define(Object.fromEntries(given.map(([name], i) => [name, tensors[i]])));
  }

  /** @internal Makes the parameters fields, and checks them. */
  protected define(parameters: Record<string, Tensor>): void {
    for (const [name, value] of Object.entries(parameters)) this.store(name, value);
    this.validate(parameters);
  }

  /** @internal */
  protected validate(parameters: Record<string, Tensor>): void {
    for (const [name, constraint] of Object.entries(this._validate_args ? constraintsOf(this) : {})) {
      const value = parameters[name];
      checkValue(
        value === undefined || is_dependent(constraint) || allTrue(constraint.check(value)),
        () =>
          `Expected parameter ${name} (${described(value)}) of distribution ${this} to satisfy the constraint ` +
          `${constraint}, but found invalid values:\n${formatted(value)}`,
      );
    }
  }

  /** @internal The parameter that was given first. Results take its dtype. */
  get firstParameter(): Tensor {
    return Reflect.get<object, string>(this, this.parameterNames[0] ?? Object.keys(constraintsOf(this))[0]);
  }

  /** @internal Works out a parameter, which then hides its getter. It is differentiable even under `no_grad`. */
  protected lazy(name: string, compute: () => Tensor): Tensor {
    const [firstStep, { lifetime }] = [steps.made, this.firstParameter.storage];
    const value = hold(withGradMode(true, compute), this.firstParameter);
    // It outlives the scope that first asks for it, and so must all that its gradient reads.
    extendGraph([value], firstStep, (other) => outlasts(lifetime, other), lifetime);
    return this.store(name, value);
  }

  /** @internal One number for each distribution in the batch. */
  filled(value: number): Tensor {
    return this.firstParameter.new_full(this.batch_shape, value);
  }

  /** @internal Room for the random numbers of a sample. */
  protected blank(sample_shape?: SampleShape): Tensor {
    return this.firstParameter.new_empty(this._extended_shape(sample_shape));
  }

  private store(name: string, value: Tensor): Tensor {
    Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
    this.parameterNames = [...this.parameterNames, name];
    return value;
  }

  private hasSupport(): boolean {
    try {
      return this.support !== undefined;
    } catch (error) {
      if (!(error instanceof NotImplementedError)) throw error;
      warn(`${this.constructor.name} does not define \`support\`, so its samples are not validated.`);
      return false;
    }
  }
}

keepNames({ Distribution });

/** A translated subclass has them in a `Map`. */
function constraintsOf({ arg_constraints: given }: Distribution): ArgConstraints {
  return given instanceof Map ? Object.fromEntries(given) : given;
}
