/** Python's `contextlib`. */
import { type Block, enter, isinstance, within } from '../builtins/index.js';
import {
  type AnyFunction,
  type Arguments,
  type Dynamic,
  PyObject,
  RuntimeError,
  call,
  def,
  isNone,
} from '../core/index.js';
import { streams } from '../text/index.js';
import { update_wrapper } from './functools.js';
import { Manager } from './support/manager.js';

export class AbstractContextManager extends PyObject {
  __enter__(): this {
    return this;
  }
}

/** A context manager that also decorates functions. */
export class ContextDecorator extends PyObject {
  __call__(fn: Dynamic): AnyFunction {
    return update_wrapper((...args: Arguments) => within(this.fresh(), () => call(fn, ...args)), fn);
  }

  /** The manager for one call of a decorated function. */
  protected fresh(): unknown {
    return this;
  }
}

class GeneratorManager extends ContextDecorator {
  declare private start: () => Generator;
  declare private generator: Generator;

  __init__(start: () => Generator): void {
    this.start = start;
  }

  protected override fresh(): unknown {
    return new GeneratorManager(this.start);
  }

  __enter__(): unknown {
    const { done, value } = (this.generator = this.start()).next();
    if (done) throw new RuntimeError("generator didn't yield");
    return value ?? null;
  }

  /** A generator that ends without throwing has handled the error. */
  __exit__(_kind: unknown, error: unknown): boolean {
    const { done } = isNone(error) ? this.generator.next() : this.generator.throw(error);
    if (!done) throw new RuntimeError("generator didn't stop");
    return !isNone(error);
  }
}

export const contextmanager = (fn: Dynamic): AnyFunction =>
  update_wrapper((...args: Arguments) => new GeneratorManager(() => call(fn, ...args)), fn);

export const nullcontext = def(
  'nullcontext(enter_result=)',
  (result: unknown = null): Dynamic =>
    new Manager(
      () => result,
      () => false,
    ),
);

export const suppress = (...kinds: Dynamic[]): Dynamic =>
  new Manager(
    () => null,
    (_, error) => isinstance(error, kinds),
  );

export const closing = (thing: Dynamic): Dynamic =>
  new Manager(
    () => thing,
    () => void thing.close(),
  );

const redirecting =
  (name: keyof typeof streams) =>
  (target: Dynamic): Dynamic => {
    const outer: Dynamic[] = [];
    return new Manager(
      () => (outer.push(streams[name]), (streams[name] = target)),
      () => void (streams[name] = outer.pop()),
    );
  };

export const redirect_stdout = redirecting('stdout');
export const redirect_stderr = redirecting('stderr');

export class ExitStack {
  private readonly blocks: Block[] = [];

  enter_context(manager: Dynamic): Dynamic {
    const block = enter(manager);
    this.blocks.push(block);
    return block.value;
  }

  callback(fn: Dynamic, ...args: Arguments): Dynamic {
    this.enter_context(
      new Manager(
        () => null,
        () => void call(fn, ...args),
      ),
    );
    return fn;
  }

  close(): void {
    this.__exit__(null, null);
  }

  __enter__(): this {
    return this;
  }

  __exit__(_kind: unknown, error: unknown): boolean {
    let pending = error;
    for (const block of this.blocks.splice(0).reverse()) {
      try {
        if (isNone(pending)) block.exit();
        else block.fail(pending);
        pending = null;
      } catch (thrown) {
        pending = thrown;
      }
    }
    if (!isNone(pending)) throw pending;
    return true;
  }
}
