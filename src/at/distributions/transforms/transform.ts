import { INSPECT, type Shape, type Tensor, bool, checkValue, keepNames, newTensor } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { hold, letGo } from '../../memory/index.js';
import { CALL, Callable } from '../../nn/callable.js';
import { type Constraint, eventDimOf } from '../constraint.js';
import { lacks } from '../distribution.js';
import type { Operand } from '../formulas.js';

// Declared apart from the class, so that a subclass may give each as a field or as a getter.
// oxlint-disable-next-line no-unsafe-declaration-merging
export interface Transform {
  (x: Tensor): Tensor;
  /** The values that it takes. */
  readonly domain: Constraint;
  /** The values that it gives. */
  readonly codomain: Constraint;
  /** Whether `inv` undoes it exactly. */
  readonly bijective: boolean;
  /** 1 where it increases and -1 where it decreases. Only a one-to-one function of numbers has one. */
  readonly sign: Operand;
}

export type Transforms = readonly Transform[];
export type OneOrMoreTransforms = Transform | Transforms;

interface Memory {
  readonly cache_size: number;
  /** Lives as long as the transform does. */
  readonly holder: Tensor;
  latest?: readonly [x: Tensor, y: Tensor];
  inverse?: Transform;
}

function remember(memory: Memory, x: Tensor, y: Tensor): readonly [x: Tensor, y: Tensor] {
  const before = memory.latest;
  memory.latest = [hold(x, memory.holder), hold(y, memory.holder)];
  before?.forEach(letGo);
  return memory.latest;
}

const bind = signature('Transform', 'int cache_size=0');
const bindWithCache = signature('Transform.with_cache', 'int cache_size=1');

/**
 * An invertible function of tensors, with the logarithm of its Jacobian's determinant. A subclass gives `_call`,
 * `_inverse` and `log_abs_det_jacobian`. With `cache_size` 1, the latest result is inverted by looking up its input.
 */
// oxlint-disable-next-line no-unsafe-declaration-merging
export class Transform extends Callable {
  /** @internal */
  memory: Memory;

  constructor(...values: Values<'Transform'>) {
    const { cache_size } = bind(values);
    checkValue(cache_size === 0 || cache_size === 1, 'cache_size must be 0 or 1');
    super();
    this.memory = { cache_size, holder: newTensor([0], bool) };
  }

  /** How many trailing dimensions it takes as one value. */
  get event_dim(): number {
    const count = eventDimOf(this.domain);
    checkValue(count === eventDimOf(this.codomain), 'Please use either .domain.event_dim or .codomain.event_dim');
    return count;
  }

  /** The inverse transform. */
  get inv(): Transform {
    if (this.memory.inverse === undefined) {
      this.memory.inverse = this.inverted();
      this.memory.inverse.memory.inverse = this;
    }
    return this.memory.inverse;
  }

  /** The same transform, with a cache of this size. */
  with_cache(...values: Values<'Transform.with_cache'>): Transform {
    const { cache_size } = bindWithCache(values);
    return cache_size === this.memory.cache_size ? this : this.recached(cache_size);
  }

  /** Python's `==`: whether the two are known to be the same function. */
  __eq__(other: unknown): boolean {
    return this === other;
  }

  /** The function itself. */
  _call(_x: Tensor): Tensor {
    return lacks(this, '_call');
  }

  /** Its inverse. */
  _inverse(_y: Tensor): Tensor {
    return lacks(this, '_inverse');
  }

  /** `log |det dy/dx|`, given an input and its result. */
  log_abs_det_jacobian(_x: Tensor, _y: Tensor): Tensor {
    return lacks(this, 'log_abs_det_jacobian');
  }

  /** The sizes of the result for an input of these sizes. */
  forward_shape(shape: Shape): Shape {
    return shape;
  }

  /** The sizes of the input for a result of these sizes. */
  inverse_shape(shape: Shape): Shape {
    return shape;
  }

  /** PyTorch's printed form. */
  override toString(): string {
    return `${this.constructor.name}()`;
  }

  /** @internal */
  [INSPECT](): string {
    return this.toString();
  }

  /** @internal */
  override [CALL]([x]: Tensor[]): Tensor {
    const { memory } = this;
    if (memory.cache_size === 0) return this._call(x);
    return (memory.latest?.[0] === x ? memory.latest : remember(memory, x, this._call(x)))[1];
  }

  /** @internal */
  undo(y: Tensor): Tensor {
    const { memory } = this;
    if (memory.cache_size === 0) return this._inverse(y);
    return (memory.latest?.[1] === y ? memory.latest : remember(memory, this._inverse(y), y))[0];
  }

  /** @internal */
  protected inverted(): Transform {
    return new _InverseTransform(this.memory.cache_size);
  }

  /** @internal */
  protected recached(cache_size: number): Transform {
    const copy: Transform = Reflect.construct(Transform, [cache_size], this.constructor);
    return Object.assign(copy, this, { memory: copy.memory });
  }
}

for (const name of ['domain', 'codomain', 'sign', 'bijective']) {
  Object.defineProperty(Transform.prototype, name, {
    get(this: Transform) {
      return name === 'bijective' ? false : lacks(this, name);
    },
    set(this: Transform, value: unknown) {
      Object.defineProperty(this, name, { value, writable: true, enumerable: true });
    },
  });
}

class _InverseTransform extends Transform {
  override get domain(): Constraint {
    return this.inv.codomain;
  }

  override get codomain(): Constraint {
    return this.inv.domain;
  }

  override get bijective(): boolean {
    return this.inv.bijective;
  }

  override get sign(): Operand {
    return this.inv.sign;
  }

  override __eq__(other: unknown): boolean {
    return other instanceof _InverseTransform && this.inv.__eq__(other.inv);
  }

  override [CALL]([x]: Tensor[]): Tensor {
    return this.inv.undo(x);
  }

  override log_abs_det_jacobian(x: Tensor, y: Tensor): Tensor {
    return this.inv.log_abs_det_jacobian(y, x).neg();
  }

  override forward_shape(shape: Shape): Shape {
    return this.inv.inverse_shape(shape);
  }

  override inverse_shape(shape: Shape): Shape {
    return this.inv.forward_shape(shape);
  }

  override toString(): string {
    return `_InverseTransform(${this.inv})`;
  }

  protected override recached(cache_size: number): Transform {
    return this.inv.with_cache(cache_size).inv;
  }
}

/** A transform with no parameters, so that all of one class are equal. */
export class FixedTransform extends Transform {
  override __eq__(other: unknown): boolean {
    return other instanceof this.constructor;
  }
}

export const sameTransforms = (a: Transforms, b: Transforms): boolean =>
  a.length === b.length && a.every((one, i) => one.__eq__(b[i]));

export function checkEnoughDims(shape: Shape, rank: number): Shape {
  checkValue(shape.length >= rank, 'Too few dimensions on input');
  return shape;
}

keepNames({ Transform });
