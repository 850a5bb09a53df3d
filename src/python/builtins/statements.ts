/** What Python's `with`, `raise` and `assert` need at run time. */
import { device, is_grad_enabled, set_grad_enabled } from '../../index.js';
import {
  type AnyFunction,
  type Arguments,
  AssertionError,
  type Dynamic,
  NotImplementedError,
  TypeError,
  Untranslated,
  call,
  hasMethod,
  isClass,
  isRecord,
  named,
  setSignature,
  signatureOf,
  splitArguments,
  typeName,
} from '../core/index.js';
import { bool } from '../operators/index.js';
import { type } from './types.js';

/** A `with` block under way: `try { … } catch (error) { block.fail(error) } finally { block.exit() }`. */
export class Block {
  /** What `as` binds. */
  readonly value: Dynamic;
  #isOpen = true;

  constructor(private readonly manager: Dynamic) {
    // The handle of a hook removes it at the end.
    if (isRecord(manager) && hasMethod(manager, 'remove'))
      this.manager = manager = { __enter__: () => null, __exit__: manager.remove.bind(manager) };
    if (!hasMethod(manager, '__enter__')) {
      throw new TypeError(`'${typeName(manager)}' object does not support the context manager protocol`);
    }
    this.value = manager.__enter__();
  }

  /** Throws the error again, unless the manager swallows it. */
  fail(error: unknown): void {
    this.#isOpen = false;
    if (!bool(this.manager.__exit__(type(error), error, null)) || error instanceof Untranslated) throw error;
  }

  exit(): void {
    if (this.#isOpen) this.manager.__exit__(null, null, null);
  }
}

/** Starts a `with` block that a function cannot hold, since it returns, breaks or yields. */
export const enter = (manager: Dynamic): Block => new Block(manager);

/** `with manager as value: …` */
export function within(manager: Dynamic, body: (value: Dynamic) => unknown): Dynamic {
  if (typeName(manager) === 'Device') return device(manager, () => body(manager));
  if (hasMethod(manager, 'around')) return manager.around(() => body(null));
  const block = enter(manager);
  try {
    return body(block.value);
  } catch (error) {
    return block.fail(error);
  } finally {
    block.exit();
  }
}

/** Keeps a generator's mode from leaking to its consumer, by entering it for each step. */
function* stepwise(generator: Generator, around: (body: () => Dynamic) => Dynamic): Generator<unknown> {
  for (;;) {
    const { done, value } = around(() => generator.next());
    if (done) return value;
    yield value;
  }
}

/**
 * A `with` of the tensor library as a value, such as `torch.no_grad()` where it is stored or decorates a function.
 * `open` takes the block as its last argument. `gradients` says how a grad mode can be entered without one.
 */
export function mode(open: Dynamic, args: Arguments = [], gradients?: boolean): Dynamic {
  const around = (body: () => unknown): Dynamic => open(...args, body);
  const decorate = (fn: AnyFunction): AnyFunction => {
    const decorated = (...given: Arguments): unknown => {
      const result = around(() => call(fn, ...given));
      return result?.[Symbol.toStringTag] === 'Generator' ? stepwise(result, around) : result;
    };
    return setSignature(named(fn.name, decorated), signatureOf(fn));
  };
  const outerModes: boolean[] = [];
  return Object.assign(decorate, {
    around,
    __enter__(): void {
      if (gradients === undefined) {
        throw new NotImplementedError(`a block of ${open.name} cannot hold a yield, torch.load or torch.save`);
      }
      outerModes.push(is_grad_enabled());
      set_grad_enabled(gradients);
    },
    __exit__: (): void => set_grad_enabled(outerModes.pop() as boolean),
  });
}

/** What `raise value from cause` throws. */
export function raised(value: Dynamic, cause?: unknown): Error {
  const error = isClass(value) ? new value() : value;
  return cause === undefined ? error : Object.assign(error, { cause, __cause__: cause });
}

/** Python's `assert`. A message that has to be computed is a function. */
export function assert(condition: unknown, message?: string | (() => unknown)): asserts condition {
  if (condition) return;
  throw new AssertionError(...(message === undefined ? [] : [typeof message === 'string' ? message : message()]));
}

/**
 * A name such as `torch.no_grad`, which is called to make a block and also decorates by itself. For a grad mode, `rule` is
 * whether it records, or how its one argument says so.
 */
export function opener(open: Dynamic, rule?: boolean | 'argument' | 'negated'): Dynamic {
  const block = (args: Arguments): Dynamic => {
    if (typeof rule !== 'string') return mode(open, args, rule);
    const [positional, keywords] = splitArguments(args);
    const [flag = true] = [...positional, ...Object.values(keywords)];
    return mode(open, [flag], rule === 'argument' ? flag : !flag);
  };
  return (...args: Arguments) => (typeof args[0] === 'function' ? block([])(args[0]) : block(args));
}

/** A decorator, or any other function, that changes nothing in a port. */
export const unchanged: Dynamic = (value?: unknown) => (typeof value === 'function' ? value : unchanged);
