/** What turns a JavaScript class into a Python one. */
import { mro } from './bases.js';
import { type AnyFunction, asMethod, binding, call, isUnbound, setSignature, signatureOf, unbound } from './calls.js';
import { Dict } from './dict.js';
import { AttributeError, TypeError } from './errors.js';
import { byPosition, iter } from './iteration.js';
import { type Keywords, Signature } from './signature.js';
import { type Class, type Dynamic, className, hasMethod, held, isClass } from './values.js';

/** A method's parameters without `self`, as in `x, dim=, **kwargs`. A decorated one also lists its defaults. */
export type Method = string | { parameters: string; defaults?: Keywords; decorators?: readonly Dynamic[] };

export const setMember = (owner: object, key: PropertyKey, value: unknown): unknown =>
  Object.defineProperty(owner, key, { value, writable: true, configurable: true });

export const setField = (owner: object, key: PropertyKey, value: unknown): unknown =>
  Object.defineProperty(owner, key, { value, writable: true, configurable: true, enumerable: true });

/** Lets instances read a static member. Assigning to it through an instance makes a field of that instance. */
function share(Kind: Class, key: string): void {
  if (Object.hasOwn(Kind.prototype, key)) return;
  const isMethod = !Object.prototype.propertyIsEnumerable.call(Kind, key);
  Object.defineProperty(Kind.prototype, key, {
    configurable: true,
    get() {
      const value = this.constructor[key];
      return isMethod && typeof value === 'function' && !isClass(value) ? value.bind(this.constructor) : value;
    },
    set(value) {
      setField(this, key, value);
    },
  });
}

const takesSelf = (value: unknown): boolean =>
  typeof value === 'function' && (isUnbound(value) || signatureOf(value)?.parameters[0]?.name === 'self');

/** Python's `Kind.key = value`, which instances see too. */
export function setClassAttribute(Kind: Dynamic, key: string, value: unknown): void {
  if (key === 'name') setMember(Kind, '__name__', className(Kind));
  if (takesSelf(value)) {
    setMember(Kind.prototype, key, asMethod(value));
    return;
  }
  setField(Kind, key, value);
  share(Kind, key);
}

/**
 * Declares a class's annotated attributes, in order. `undefined` stands for one that has no value.
 * `marks` names those that are a `ClassVar`, an `InitVar` or `KW_ONLY`.
 */
export function fields(Kind: Dynamic, values: Keywords, marks: Record<string, string> = {}): void {
  if (!Object.hasOwn(Kind, '__annotations__')) setMember(Kind, '__annotations__', new Dict());
  for (const [key, value] of Object.entries(values)) {
    Kind.__annotations__.set(key, Object.hasOwn(marks, key) ? marks[key] : null);
    if (key === 'name') setMember(Kind, '__name__', className(Kind));
    if (value !== undefined) setField(Kind, key, value);
  }
}

/** Makes an accessor of a descriptor, such as `property` and `cached_property` give. */
function setDescriptor(owner: object, key: string, descriptor: Dynamic): void {
  Object.defineProperty(owner, key, {
    configurable: true,
    get() {
      return descriptor.__get__(this, this.constructor);
    },
    set(value) {
      if (descriptor.__set__) descriptor.__set__(this, value);
      else setField(this, key, value);
    },
  });
}

/** The library hands these methods its own object literals, and reads them again afterwards. */
const SHARES_STATE = /^_(load_from|save_to)_state_dict$/;

function inPlace(method: AnyFunction): AnyFunction {
  return function (this: unknown, ...args) {
    return method.apply(this, args.map(held));
  };
}

function defineMethod(Kind: Class, key: string, method: Method): void {
  const { parameters, defaults, decorators = [] } = typeof method === 'string' ? { parameters: method } : method;
  const signature = new Signature(
    `${className(Kind)}.${key === 'constructor' ? '__init__' : key}`,
    parameters,
    defaults,
  );
  if (key === 'constructor') return void setSignature(Kind, signature);
  const owner = Object.hasOwn(Kind.prototype, key) ? Kind.prototype : Kind;
  const plain = binding(signature, owner[key]);
  if (decorators.length === 0) return void setMember(owner, key, SHARES_STATE.test(key) ? inPlace(plain) : plain);
  const decorated = decorators.reduceRight((fn, decorator) => call(decorator, fn), unbound(plain));
  if (hasMethod(decorated, '__get__')) return void setDescriptor(owner, key, decorated);
  setMember(owner, key, Object.assign(setSignature(asMethod(decorated), signature), decorated));
}

/** Sends the reading of missing attributes to `__getattr__`. */
function forwardMissing({ prototype }: Class): void {
  const asked = new Set<string>();
  const fallback = new Proxy(Object.create(Object.getPrototypeOf(prototype)), {
    get(target, key, self) {
      if (key in target || typeof key === 'symbol' || key.startsWith('__') || key === 'then')
        return Reflect.get(target, key, self);
      if (asked.has(key)) return undefined;
      asked.add(key);
      try {
        return self.__getattr__(key);
      } catch (error) {
        if (error instanceof AttributeError) return undefined;
        throw error;
      } finally {
        asked.delete(key);
      }
    },
  });
  Object.setPrototypeOf(prototype, fallback);
}

/** Makes JavaScript, and so the tensor library, honour Python's special methods. */
function connectProtocols(Kind: Class): void {
  const { prototype } = Kind;
  const has = (key: string): boolean => Object.hasOwn(prototype, key);
  if (has('__iter__') || (has('__getitem__') && !(Symbol.iterator in prototype))) {
    setMember(prototype, Symbol.iterator, function (this: Dynamic) {
      return this.__iter__ ? iter(this) : byPosition(this);
    });
  }
  if (has('__str__') || has('__repr__')) {
    setMember(prototype, 'toString', function (this: Dynamic) {
      return this.__str__ ? this.__str__() : this.__repr__();
    });
  }
  if (has('__getattr__')) forwardMissing(Kind);
}

/** JavaScript gives each class a `name` of its own, which would hide a base's attribute of that name. */
function inheritName(Kind: Class): void {
  const owner = mro(Kind).find((one) => Object.keys(one).includes('name'));
  if (owner === undefined) return;
  setClassAttribute(Kind, 'name', owner.name);
  if (hasMethod(Kind.prototype, '_get_name')) setMember(Kind.prototype, '_get_name', () => className(Kind));
}

const defined = new WeakSet<object>();

/** Whether a class has been through `define`, as each translated one has. */
export const isDefined = (Kind: object): boolean => defined.has(Kind);

/**
 * Finishes a class, from its `static` block: its methods take keywords, its instances see its static members, its
 * base's `__init_subclass__` runs, and then its decorators do, innermost first.
 */
export function define(target: object, methods: Record<string, Method> = {}, ...decorators: Dynamic[]): void {
  const Kind = target as Class;
  defined.add(Kind);
  for (const [key, method] of Object.entries(methods)) defineMethod(Kind, key, method);
  inheritName(Kind);
  for (const [key, value] of Object.entries(Kind)) {
    if (takesSelf(value)) setClassAttribute(Kind, key, value);
    if (hasMethod(value, '__set_name__')) value.__set_name__(Kind, key);
    if (hasMethod(value, '__get__')) setDescriptor(Kind.prototype, key, value);
  }
  for (const key of Object.getOwnPropertyNames(Kind)) {
    const isBuiltIn = ['prototype', 'name', 'length'].includes(key) && !Object.keys(Kind).includes(key);
    if (!isBuiltIn) share(Kind, key);
  }
  connectProtocols(Kind);
  mro(Kind)
    .find((one) => one !== Kind && Object.hasOwn(one, '__init_subclass__'))
    ?.__init_subclass__.call(Kind);
  for (const decorator of decorators.toReversed()) {
    if (call(decorator, Kind) !== Kind) throw new TypeError(`a decorator of ${Kind.name} must return the class itself`);
  }
}
