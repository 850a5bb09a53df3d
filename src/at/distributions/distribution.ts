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
  get_default_dtype,
  keepNames,
  sameShape,
} from '../core/index.js';
import { hold } from '../memory/index.js';
import { typeName } from '../dispatch/signature.js';
import { broadcast_tensors, tensor } from '../generated/namespaces/torch.js';
import { Parameter } from '../nn/parameter.js';
import type { Constraint } from './constraints.js';
import { formatted } from './text.js';

/** The leading sizes of a sample. */
export type SampleShape = readonly number[] | { sample_shape: readonly number[] };

let validatesByDefault = true;

const allTrue = (valid: Tensor): boolean => valid.all().item<boolean>();
const described = (value: Tensor): string =>
  `${value instanceof Parameter ? 'Parameter' : 'Tensor'} of shape ${formatTuple(value.sizes)}`;

/** Parameters as tensors of one shape. A number takes the first tensor's dtype. */
export function broadcastAll(...values: (Tensor | number)[]): Tensor[] {
  const dtype = values.find((value) => value instanceof Tensor)?.dtype ?? get_default_dtype();
  const tensors = values.map((value) => (value instanceof Tensor ? value : tensor(value, { dtype })));
  return tensors.every(({ sizes }) => sameShape(sizes, tensors[0].sizes)) ? tensors : broadcast_tensors(tensors);
}

/** A batch of probability distributions. A sample has the sizes `[...sample_shape, ...batch_shape, ...event_shape]`. */
export class Distribution {
  /** Whether `rsample` exists. */
  readonly has_rsample: boolean = false;
  /** Whether `enumerate_support` exists. */
  readonly has_enumerate_support: boolean = false;
  /** @internal */
  protected validates: boolean;
  /** @internal The parameters that were given, and those worked out from them so far. */
  protected known: Record<string, Tensor> = {};

  constructor(
    readonly batch_shape: readonly number[] = [],
    readonly event_shape: readonly number[] = [],
    validate_args: boolean | null = null,
  ) {
    this.validates = validate_args ?? validatesByDefault;
  }

  /** Says whether new distributions check their parameters and the values given to `log_prob`. They do at first. */
  static set_default_validate_args(value: boolean): void {
    checkValue(typeof value === 'boolean', `value must be a bool, not ${typeName(value)}`);
    validatesByDefault = value;
  }

  /** What each parameter must satisfy. */
  get arg_constraints(): Readonly<Record<string, Constraint>> {
    return {};
  }

  /** The values that a sample may have. */
  get support(): Constraint {
    return this.lacks('support');
  }

  get mean(): Tensor {
    return this.lacks('mean');
  }

  get mode(): Tensor {
    return this.lacks('mode');
  }

  get variance(): Tensor {
    return this.lacks('variance');
  }

  get stddev(): Tensor {
    return this.variance.sqrt();
  }

  /** Draws samples, through which no gradient flows. */
  sample(sample_shape?: SampleShape): Tensor {
    return withGradMode(false, () => this.rsample(sample_shape));
  }

  /** Draws samples that are differentiable in the parameters. */
  rsample(_sample_shape?: SampleShape): Tensor {
    return this.lacks('rsample');
  }

  /** The logarithm of the density or the mass at `value`. */
  log_prob(_value: Tensor): Tensor {
    return this.lacks('log_prob');
  }

  /** The probability of a sample no greater than `value`. */
  cdf(_value: Tensor): Tensor {
    return this.lacks('cdf');
  }

  /** The inverse of `cdf`. */
  icdf(_value: Tensor): Tensor {
    return this.lacks('icdf');
  }

  /** Every value of a discrete distribution, along the first dimension. */
  enumerate_support(_expand?: boolean | { expand: boolean }): Tensor {
    return this.lacks('enumerate_support');
  }

  /** The entropy, in nats. */
  entropy(): Tensor {
    return this.lacks('entropy');
  }

  /** `exp(entropy)`. */
  perplexity(): Tensor {
    return this.entropy().exp();
  }

  /** The same distributions, broadcast to a larger batch. */
  expand(batch_shape: readonly number[]): this {
    const rank = this.batch_shape.length;
    const entries = Object.entries(this.known).map(([name, value]) => [
      name,
      value.expand([...batch_shape, ...value.sizes.slice(rank)]),
    ]);
    const changes = { batch_shape: [...batch_shape], known: Object.fromEntries(entries) };
    return Object.assign(Object.create(Object.getPrototypeOf(this)), this, changes);
  }

  /** PyTorch's printed form. */
  toString(): string {
    const entries = Object.keys(this.arg_constraints).flatMap((name) => {
      const value: unknown = this.known[name] ?? Object.getOwnPropertyDescriptor(this, name)?.value;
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

  private lacks(member: string): never {
    throw new NotImplementedError(`${this.constructor.name} does not implement ${member}`);
  }

  /** The sizes of a sample. */
  protected _extended_shape(sample_shape: SampleShape = []): number[] {
    const leading: unknown = Array.isArray(sample_shape) ? sample_shape : Object(sample_shape).sample_shape;
    checkType(Array.isArray(leading), () => `sample_shape must be an array of ints, not ${typeName(sample_shape)}`);
    return [...leading, ...this.batch_shape, ...this.event_shape];
  }

  /** Checks the argument of `log_prob`, unless validation is off. */
  protected _validate_sample(value: Tensor): void {
    if (!this.validates) return;
    checkValue(value instanceof Tensor, 'The value argument to log_prob must be a Tensor');
    const [{ sizes }, { event_shape }] = [value, this];
    checkValue(
      sameShape(sizes.slice(sizes.length - event_shape.length), event_shape),
      () => `The right-most size of value must match event_shape: ${formatSize(sizes)} vs ${formatSize(event_shape)}.`,
    );
    const expected: Shape = this._extended_shape();
    checkValue(
      sizes.every((size, dim) => size === 1 || [size, 1].includes(expected[dim + expected.length - sizes.length] ?? 1)),
      () => `Value is not broadcastable with batch_shape+event_shape: ${formatSize(sizes)} vs ${formatSize(expected)}.`,
    );
    checkValue(
      allTrue(this.support.check(value)),
      () =>
        `Expected value argument (${described(value)}) to be within the support (${this.support}) of the ` +
        `distribution ${this}, but found invalid values:\n${formatted(value)}`,
    );
  }

  /** @internal Takes the parameters, and checks them. */
  protected define(parameters: Record<string, Tensor>): void {
    this.known = parameters;
    for (const [name, constraint] of Object.entries(this.validates ? this.arg_constraints : {})) {
      const value = parameters[name];
      checkValue(
        value === undefined || allTrue(constraint.check(value)),
        () =>
          `Expected parameter ${name} (${described(value)}) of distribution ${this} to satisfy the constraint ` +
          `${constraint}, but found invalid values:\n${formatted(value)}`,
      );
    }
  }

  /** @internal A parameter that is worked out on first use. It is differentiable even if that is under `no_grad`. */
  protected lazy(name: string, compute: () => Tensor): Tensor {
    return (this.known[name] ??= hold(withGradMode(true, compute), Object.values(this.known)[0]));
  }
}

keepNames({ Distribution });
