/** Attributes by name, and of values whose kind the translator could not tell. */
import { Tensor, meshgrid, nn } from '../../index.js';
import {
  type AnyFunction,
  type Arguments,
  AttributeError,
  Dict,
  type Dynamic,
  PyObject,
  asFloat,
  asTuple,
  call,
  className,
  def,
  hasMethod,
  isClass,
  isComplex,
  isDefined,
  isInt,
  isList,
  isNone,
  isReal,
  isRecord,
  keywords,
  mro,
  setClassAttribute,
  setSignature,
  signatureOf,
  typeName,
  unbound,
  unsupported,
} from '../core/index.js';
import * as operators from '../operators/index.js';
import { repr, str, strMethods } from '../text/index.js';
import { ITEM_METHODS } from './inherited.js';
import { dict, list, set, tuple } from './iterables.js';
import { builtinMethod } from './methods.js';
import { type } from './types.js';

type Specials = Readonly<Record<string, (value: Dynamic) => unknown>>;

const isContainer = (value: unknown): boolean =>
  typeof value === 'string' || isRecord(value) || [Array, Map, Tensor].some((Kind) => value instanceof Kind);

/** The ancestors that no other ancestor brings along. */
function basesOf(Kind: Dynamic): unknown[] {
  const ancestors = mro(Kind).slice(1);
  const direct = ancestors.filter((one) => !ancestors.some((other) => other !== one && mro(other).includes(one)));
  return direct.length > 0 ? direct : [PyObject];
}

const isBuiltInType = (value: Dynamic): boolean => [str, list, tuple, dict, set].includes(value);

const isOperand = (value: unknown): boolean => isReal(value) || value instanceof Tensor;

/** Operators under their special names, as in `map(table.__getitem__, keys)`, for the values that pass `test`. */
const asMethods = (names: readonly (keyof typeof operators)[], test: (value: unknown) => boolean): Specials =>
  Object.fromEntries(
    names.map((name) => [
      `__${name}__`,
      (value: Dynamic) => (test(value) ? (operators[name] as AnyFunction).bind(null, value) : undefined),
    ]),
  );

/** The attributes that Python gives every object or class, or its built-in values. */
const SPECIAL: Specials = {
  ...asMethods(['getitem', 'setitem', 'contains'], isContainer),
  ...asMethods(['add', 'sub', 'mul', 'truediv', 'floordiv', 'mod', 'pow', 'neg', 'eq', 'lt', 'gt'], isOperand),
  __setattr__: (value) =>
    value === PyObject ? ITEM_METHODS.__setattr__ : isBuiltInType(value) ? undefined : setattr.bind(null, value),
  __getattr__: (value) => (value instanceof nn.Module ? getattr.bind(null, value) : undefined),
  // Code asks this to learn whether PyTorch is recent.
  __kwdefaults__: (value) => (value === meshgrid ? new Dict({ indexing: null }) : undefined),
  __repr__: (value) => () => repr(value),
  __str__: (value) => () => str(value),
  __class__: type,
  __name__: (value) => (typeof value === 'function' && !(value instanceof nn.Module) ? className(value) : undefined),
  __qualname__: (value) => SPECIAL.__name__(value),
  // As under `python -OO`.
  __doc__: () => null,
  __dict__: vars,
  __mro__: (value) => asTuple([...new Set([...mro(value), PyObject])]),
  __bases__: (value) => (isClass(value) ? asTuple(basesOf(value)) : undefined),
  __call__: (value) => (typeof value === 'function' ? value : undefined),
  __len__: (value) => (value?.[Symbol.iterator] ? () => [...value].length : undefined),
  __iter__: (value) => value?.[Symbol.iterator]?.bind(value),
  args: (value) => (value instanceof Error ? asTuple([value.message]) : undefined),
};

/** A function that a field or a property holds is not bound. */
function isInheritedMethod(value: object, name: string): boolean {
  let owner = value;
  while (owner !== null && !Object.hasOwn(owner, name)) owner = Object.getPrototypeOf(owner);
  return owner !== value && Object.getOwnPropertyDescriptor(owner ?? {}, name)?.get === undefined;
}

/** A method that is named through its built-in type, such as `str.lower` or `dict.get`. */
function methodOfType(kind: Dynamic, name: string): unknown {
  if (kind === str && name === 'maketrans') return strMethods.maketrans;
  if (!isBuiltInType(kind) || !(Object.hasOwn(ITEM_METHODS, name) || hasattr(kind(), name))) return undefined;
  return unbound(function (this: unknown, ...args: Arguments) {
    return Object.hasOwn(ITEM_METHODS, name) ? ITEM_METHODS[name](this, ...args) : invoke(this, name, ...args);
  });
}

function ownAttribute(value: Dynamic, name: string): unknown {
  if (typeof value !== 'object' && typeof value !== 'function') return undefined;
  if (isComplex(value) && (name === 'real' || name === 'imag')) return asFloat(value[name]);
  if (value.constructor === Array || (name === 'name' && isClass(value) && !Object.keys(value).includes(name))) {
    return Object.hasOwn(value, name) && name !== 'length' && name !== 'name' ? Reflect.get(value, name) : undefined;
  }
  const found = name === '__name__' && isClass(value) ? undefined : value[name];
  if (found === undefined)
    return isClass(value) && hasMethod(value.prototype, name) ? unbound(value.prototype[name]) : undefined;
  // The library's layers hold arrays where PyTorch's hold tuples.
  if (isList(found) && isInt(found[0]) && value instanceof nn.Module && !isDefined(value.constructor))
    return asTuple([...found]);
  const isMethod = found instanceof Function && !isClass(found) && (isClass(value) || isInheritedMethod(value, name));
  return isMethod ? setSignature(found.bind(value), signatureOf(found)) : found;
}

/** Undefined where there is no such attribute. */
function lookUp(value: Dynamic, name: string): Dynamic {
  const isOverridden = Array.isArray(value) && name in value && !(name in Array.prototype);
  const builtIn = isOverridden ? undefined : builtinMethod(value, name);
  const own = isNone(value) ? undefined : (builtIn ?? ownAttribute(value, name));
  if (own !== undefined) return own;
  const special = Object.hasOwn(SPECIAL, name) ? SPECIAL[name](value) : undefined;
  return special === undefined ? methodOfType(value, name) : special;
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

/** Python's `property`, where it is called and not a decorator. */
export const property = def(
  'property(fget=, fset=, fdel=, doc=)',
  (get: Dynamic, put?: Dynamic): Dynamic => ({
    __get__: (self: unknown) => call(get, self),
    __set__(self: unknown, value: unknown): void {
      if (isNone(put)) throw new AttributeError(`property of '${typeName(self)}' object has no setter`);
      call(put, self, value);
    },
  }),
);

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

/** Python's `locals`. The translator lists a function's variables, and those that are not set yet are left out. */
export function locals(variables?: Dict): Dict {
  if (variables === undefined) return unsupported('locals() outside a function');
  return new Dict(variables.items().filter(([, value]) => value !== undefined));
}

/** Python's `globals`, for reading. The translator lists a function that reads each variable. */
export function globals(readers: Dict<string, () => unknown>): Dict {
  const values = new Dict();
  for (const [name, read] of readers) {
    try {
      values.set(name, read());
    } catch (error) {
      // The module has not come to this variable yet.
      if (!(error instanceof ReferenceError)) throw error;
    }
  }
  return Object.assign(values, { set: () => unsupported('changing globals()') });
}

/** A module as a value. */
export const __namespace__ = (readers: Dict<string, () => unknown>): Dynamic =>
  Object.assign(new PyObject(), keywords(globals(readers)));
