/** Attributes by name, and of values whose kind the translator could not tell. */
import { Tensor, nn } from '../../index.js';
import {
  type Arguments,
  AttributeError,
  Dict,
  type Dynamic,
  Size,
  asTuple,
  call,
  hasMethod,
  isClass,
  isNone,
  isRecord,
  mro,
  setClassAttribute,
  setSignature,
  signatureOf,
  typeName,
  unbound,
} from '../core/index.js';
import { builtinMethod } from './methods.js';
import { type } from './types.js';

/** The attributes that Python gives every object or class. */
const SPECIAL: Readonly<Record<string, (value: Dynamic) => unknown>> = {
  __class__: type,
  __name__: (value) => (typeof value === 'function' && !(value instanceof nn.Module) ? value.name : undefined),
  __qualname__: (value) => SPECIAL.__name__(value),
  __dict__: vars,
  __mro__: (value) => asTuple(mro(value)),
  __call__: (value) => (typeof value === 'function' ? value : undefined),
  __len__: (value) => (value?.[Symbol.iterator] ? () => [...value].length : undefined),
  __iter__: (value) => value?.[Symbol.iterator]?.bind(value),
  args: (value) => (value instanceof Error ? asTuple([value.message]) : undefined),
  _modules: (value) => (value instanceof nn.Module ? new Dict(value.named_children()) : undefined),
  _parameters: (value) =>
    value instanceof nn.Module ? new Dict(value.named_parameters({ recurse: false })) : undefined,
  _buffers: (value) => (value instanceof nn.Module ? new Dict(value.named_buffers({ recurse: false })) : undefined),
};

function ownAttribute(value: Dynamic, name: string): unknown {
  if (value instanceof Tensor && name === 'shape') return Size(value.shape);
  if (typeof value !== 'object' && typeof value !== 'function') return undefined;
  if (value.constructor === Array || (name === 'name' && isClass(value) && !Object.keys(value).includes(name))) {
    return Object.hasOwn(value, name) && name !== 'length' && name !== 'name' ? Reflect.get(value, name) : undefined;
  }
  const found = value[name];
  if (found === undefined)
    return isClass(value) && hasMethod(value.prototype, name) ? unbound(value.prototype[name]) : undefined;
  const isMethod = found instanceof Function && !isClass(found) && (isClass(value) || !Object.hasOwn(value, name));
  return isMethod ? setSignature(found.bind(value), signatureOf(found)) : found;
}

/** Undefined where there is no such attribute. */
function lookUp(value: Dynamic, name: string): Dynamic {
  const isOverridden = Array.isArray(value) && name in value && !(name in Array.prototype);
  const builtIn = isOverridden ? undefined : builtinMethod(value, name);
  const own = isNone(value) ? undefined : (builtIn ?? ownAttribute(value, name));
  return own === undefined && Object.hasOwn(SPECIAL, name) ? SPECIAL[name](value) : own;
}

/** Python's `getattr`. A method comes bound to its object. */
export function getattr(value: Dynamic, name: string, ...fallback: Dynamic[]): Dynamic {
  const found = lookUp(value, name);
  if (found !== undefined) return found;
  if (fallback.length > 0) return fallback[0];
  const owner = isClass(value) ? `type object '${value.name}'` : `'${typeName(value)}' object`;
  throw new AttributeError(`${owner} has no attribute '${name}'`);
}

export const hasattr = (value: Dynamic, name: string): boolean => lookUp(value, name) !== undefined;

export function setattr(owner: Dynamic, name: string, value: Dynamic): void {
  if (isClass(owner)) setClassAttribute(owner, name, value);
  else if (hasMethod(owner, '__setattr__')) owner.__setattr__(name, value);
  else owner[name] = value;
}

export function delattr(owner: Dynamic, name: string): void {
  if (!Object.hasOwn(owner, name)) throw new AttributeError(`'${typeName(owner)}' object has no attribute '${name}'`);
  delete owner[name];
}

/** `value.name(…)`, where the value may be a string, a list or a dict. */
export const invoke = (value: Dynamic, name: string, ...args: Arguments): Dynamic =>
  call(getattr(value, name), ...args);

/** An object's fields as a dict. Setting or deleting a key changes the object. */
class Fields extends Dict {
  readonly #owner: Dynamic;

  constructor(owner: Dynamic) {
    super();
    this.#owner = {};
    this.update(Object.entries(owner));
    this.#owner = owner;
  }

  override set(key: string, value: unknown): this {
    this.#owner[key] = value;
    return super.set(key, value);
  }

  override delete(key: string): boolean {
    delete this.#owner[key];
    return super.delete(key);
  }
}
Object.defineProperty(Fields.prototype, 'constructor', { value: Dict });

/** Python's `vars`. */
export function vars(value: Dynamic): Dict {
  return isRecord(value) ? new Dict(value) : new Fields(value);
}
