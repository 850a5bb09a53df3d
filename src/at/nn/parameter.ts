import { type Dynamic, Tensor, aliasOf, keepNames, settle } from '../core/index.js';
import { hold } from '../memory/index.js';
import { type Values, signature } from '../dispatch/python-signature.js';
import { empty } from '../generated/namespaces/torch.js';

/** A tensor of a subclass, on the memory of a plain one. */
abstract class Member extends Tensor {
  protected constructor(data: Tensor | null) {
    const alias = hold(aliasOf(data ?? empty([0])));
    super(alias.storage, alias.dtype, alias.sizes, alias.strides, alias.offset);
    this.flags = alias.flags;
    this.counter = alias.counter;
  }
}

// Both types are intersections: TypeScript would compare a subclass with Tensor method by method, which takes seconds.
declare const isParameter: unique symbol;

const bindParameter = signature('Parameter', 'Tensor? data=None, bool requires_grad=True');

/** A tensor that a module trains. One held in a field of a module is among its `parameters()`. */
export type Parameter = Tensor & { readonly [isParameter]: true };
export const Parameter = class extends Member {
  constructor(...values: unknown[]) {
    const { data, requires_grad } = bindParameter(values);
    super(data);
    this.requires_grad = requires_grad;
    if (data) settle(data);
  }

  override toString(): string {
    return `Parameter containing:\n${super.toString()}`;
  }
} as unknown as new (
  ...values: Values<'Parameter'>
) => Parameter;

const bindBuffer = signature('Buffer', 'Tensor? data=None, *, bool persistent=True');

/**
 * A tensor that a module keeps but does not train. Unless `persistent` is false, it is in the `state_dict`.
 * Its field stays a buffer when a plain tensor is assigned to it.
 */
export type Buffer = Tensor & { readonly persistent?: Dynamic };
export const Buffer = class extends Member {
  readonly persistent: boolean;

  constructor(...values: unknown[]) {
    const { data, persistent } = bindBuffer(values);
    super(data);
    this.persistent = persistent;
    if (data?.requires_grad) this.requires_grad = true;
  }
} as unknown as new (
  ...values: Values<'Buffer'>
) => Buffer;

keepNames({ Buffer, Parameter });
