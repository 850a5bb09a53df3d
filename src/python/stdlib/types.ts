/** Python's `types`. */
import { vars } from '../builtins/index.js';
import {
  type AnyFunction,
  type Arguments,
  Dict,
  type Dynamic,
  call,
  keywords,
  named,
  typeName,
} from '../core/index.js';
import { eq } from '../operators/index.js';
import { abstractType } from './support/abstract.js';
import { fieldsRepr } from './support/named-tuples.js';

export { NoneType } from '../builtins/index.js';
export { Generator as GeneratorType } from './collections-abc.js';

export const FunctionType = abstractType('function', (value) => typeName(value) === 'function');

export const MethodType =
  (fn: Dynamic, self: unknown): AnyFunction =>
  (...args) =>
    call(fn, self, ...args);

export class SimpleNamespace {
  [name: string]: Dynamic;

  constructor(...sources: Arguments) {
    Object.assign(this, keywords(new Dict(...sources)));
  }

  __eq__(other: unknown): boolean {
    return other instanceof SimpleNamespace && eq(vars(this), vars(other));
  }

  __repr__(): string {
    return fieldsRepr(this.constructor === SimpleNamespace ? 'namespace' : this.constructor.name, Object.entries(this));
  }
}
named('SimpleNamespace', SimpleNamespace);
