import { TypeError } from './errors.js';
import { type Arguments, type Keywords, Signature } from './signature.js';
import { type Dynamic, hasMethod, isClass, named, typeName } from './values.js';

export type AnyFunction = (...args: Dynamic[]) => Dynamic;

/** A function that also takes keywords. */
export type Def<Body extends AnyFunction> = Body & ((...args: Arguments) => ReturnType<Body>);

const signatures = new WeakMap<object, Signature>();

/** The parameters of a translated function or method, or of a translated class's `constructor`. */
export const signatureOf = (target: object): Signature | undefined => signatures.get(target);

export function setSignature<Target extends object>(target: Target, signature: Signature | undefined): Target {
  if (signature !== undefined) signatures.set(target, signature);
  return target;
}

/** Makes a function take its arguments as Python does. */
export function binding<Body extends AnyFunction>(signature: Signature, body: Body): Def<Body> {
  function bound(this: unknown, ...args: unknown[]): unknown {
    return body.apply(this, signature.fitsAsGiven(args) ? args : signature.bind(args)) ?? null;
  }
  return setSignature(named(signature.name.replace(/.*\./, ''), bound), signature) as Def<Body>;
}

/**
 * A function that takes keywords: `def('scale(x, factor=)', (x, factor = 2) => …)`. The body gets one value for each
 * parameter, with a tuple for `*args` and a dict for `**kwargs`.
 */
export function def<Body extends AnyFunction>(header: string, body: Body, defaults?: Keywords): Def<Body> {
  const open = header.indexOf('(');
  return binding(new Signature(header.slice(0, open), header.slice(open + 1, -1), defaults), body);
}

/** Calls a value that may be a class. */
export function call(callee: Dynamic, ...args: Arguments): Dynamic {
  if (isClass(callee))
    return hasMethod(callee, '__class_call__') ? callee.__class_call__(...args) : new callee(...args);
  if (typeof callee === 'function') return callee(...args);
  if (hasMethod(callee, '__call__')) return callee.__call__(...args);
  throw new TypeError(`'${typeName(callee)}' object is not callable`);
}

export const callable = (value: unknown): boolean => typeof value === 'function' || hasMethod(value, '__call__');

/** Ends the arguments of a constructor that `bindNew` has put in their places. */
const BOUND = Symbol('bound');

/** Whether a constructor's arguments have yet to be matched to its parameters. */
export function needsBinding(Kind: object, args: IArguments): boolean {
  return args[args.length - 1] !== BOUND && signatures.get(Kind)?.fitsAsGiven(args) === false;
}

/** Runs a constructor again, with each argument in its parameter's place. */
export function bindNew(Kind: Function, args: IArguments, target: Function): Dynamic {
  return Reflect.construct(Kind, [...(signatures.get(Kind) as Signature).bind(args), BOUND], target);
}

const unboundMethods = new WeakSet<object>();

export const isUnbound = (fn: object): boolean => unboundMethods.has(fn);

/** A method as Python sees it through its class: a function whose first argument is `self`. */
export function unbound(method: AnyFunction): AnyFunction {
  const signature = signatures.get(method);
  const withSelf = signature && new Signature(signature.name, `self, ${signature.text}`, signature.defaults);
  const fn = named(method.name, (self: unknown, ...args: unknown[]) => method.apply(self, args));
  unboundMethods.add(fn);
  return setSignature(fn, withSelf);
}

/** The reverse of `unbound`. */
export function asMethod(fn: Dynamic): AnyFunction {
  return function (this: unknown, ...args: unknown[]) {
    return call(fn, this, ...args);
  };
}

/** A decorator that may first be called with options: both `@cache` and `@cache(maxsize=8)`. */
export function decoratorWithOptions(header: string, decorate: AnyFunction): AnyFunction {
  const configure = def(
    header,
    (...options) =>
      (target: Dynamic) =>
        decorate(target, ...options),
  );
  return (...args) => (typeof args[0] === 'function' ? configure(...args.slice(1))(args[0]) : configure(...args));
}
