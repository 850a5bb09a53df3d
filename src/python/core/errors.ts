/** Python's exceptions. Each also matches what the tensor library, or JavaScript itself, throws for the same fault. */
import * as at from '../../index.js';
import { type Dynamic, asTuple, named } from './values.js';

/** Thrown in the place of code that could not be translated. No `except` clause catches it. */
export class Untranslated extends Error {
  override name = 'Untranslated';
}

/** The root of Python's exceptions. */
export class BaseException extends Error {
  /** What the exception was made with. */
  args: Dynamic[];

  constructor(...args: Dynamic[]) {
    super(args.map(String).join(', '));
    this.args = asTuple(args);
  }

  override get name(): string {
    return this.constructor.name;
  }

  static override [Symbol.hasInstance](value: unknown): boolean {
    if (Object.prototype.isPrototypeOf.call(this.prototype, value as object)) return true;
    const kin = foreignKin.get(this) ?? [];
    return !(value instanceof Untranslated) && kin.some((kind) => value instanceof kind);
  }
}

type Foreign = abstract new (...args: never[]) => Error;
const foreignKin = new Map<unknown, readonly Foreign[]>([[BaseException, [Error]]]);

function exception(name: string, Parent: typeof BaseException, ...kin: Foreign[]): typeof BaseException {
  const Kind = named(name, class extends Parent {});
  foreignKin.set(Kind, kin);
  return Kind;
}

export const Exception = exception('Exception', BaseException, Error);
export const KeyboardInterrupt = exception('KeyboardInterrupt', BaseException);
export const SystemExit = exception('SystemExit', BaseException);
export const ArithmeticError = exception('ArithmeticError', Exception);
export const OverflowError = exception('OverflowError', ArithmeticError);
export const ZeroDivisionError = exception('ZeroDivisionError', ArithmeticError);
export const AssertionError = exception('AssertionError', Exception, at.AssertionError);
export const AttributeError = exception('AttributeError', Exception, at.AttributeError, globalThis.TypeError);
export const ImportError = exception('ImportError', Exception);
export const ModuleNotFoundError = exception('ModuleNotFoundError', ImportError);
export const LookupError = exception('LookupError', Exception, at.IndexError, at.KeyError);
export const IndexError = exception('IndexError', LookupError, at.IndexError);
export const NameError = exception('NameError', Exception, ReferenceError);
export const OSError = exception('OSError', Exception);
export const FileExistsError = exception('FileExistsError', OSError);
export const FileNotFoundError = exception('FileNotFoundError', OSError);
export const PermissionError = exception('PermissionError', OSError);
export const TimeoutError = exception('TimeoutError', OSError);
export { OSError as IOError };
export const EOFError = exception('EOFError', Exception);
export const MemoryError = exception('MemoryError', Exception);
export const FloatingPointError = exception('FloatingPointError', ArithmeticError);
export const RuntimeError = exception('RuntimeError', Exception, at.RuntimeError);
export const NotImplementedError = exception('NotImplementedError', RuntimeError, at.NotImplementedError);
export const RecursionError = exception('RecursionError', RuntimeError, RangeError);
export const StopIteration = exception('StopIteration', Exception);
export const TypeError = exception('TypeError', Exception, at.TypeError, globalThis.TypeError);
export const ValueError = exception('ValueError', Exception, at.ValueError);
export const UnicodeDecodeError = exception('UnicodeDecodeError', ValueError);
export const Warning = exception('Warning', Exception);
export const DeprecationWarning = exception('DeprecationWarning', Warning);
export const FutureWarning = exception('FutureWarning', Warning);
export const RuntimeWarning = exception('RuntimeWarning', Warning);
export const UserWarning = exception('UserWarning', Warning);

/** Its message is the key as Python would write it. */
export class KeyError extends LookupError {
  constructor(...args: Dynamic[]) {
    super(...args);
    const [key] = args;
    if (typeof key === 'string') this.message = key.includes("'") ? JSON.stringify(key) : `'${key}'`;
  }
}
foreignKin.set(named('KeyError', KeyError), [at.KeyError]);

/** Stands for code that could not be translated. */
export function untranslated(reason: string): Dynamic {
  throw new Untranslated(reason);
}

/** Stands for a feature that a stand-in lacks. */
export function unsupported(what: string): never {
  throw new Untranslated(`${what} is not supported in translated code`);
}

const placeholders = new WeakSet<object>();

export const isUnavailable = (value: unknown): boolean => placeholders.has(value as object);

/** Stands for a value that could not be translated, and throws once it is used. */
export function unavailable(reason: string): Dynamic {
  const fail = (): never => untranslated(reason) as never;
  const placeholder = new Proxy(function () {}, { get: fail, set: fail, has: fail, apply: fail, construct: fail });
  placeholders.add(placeholder);
  return placeholder;
}
