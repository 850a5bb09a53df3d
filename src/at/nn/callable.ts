/** The method that a call of a `Callable` runs. */
export const CALL: unique symbol = Symbol('call');

/** An object that is also a function, as a Python object with `__call__` is. */
export abstract class Callable {
  constructor() {
    const self = (...args: unknown[]): unknown => (self as unknown as Callable)[CALL](args);
    // A function's own `name` and `length` are read-only, and subclasses use both names.
    Reflect.deleteProperty(self, 'name');
    Reflect.deleteProperty(self, 'length');
    return Object.setPrototypeOf(self, new.target.prototype);
  }

  /** @internal */
  [CALL](_args: unknown[]): unknown {
    return undefined;
  }
}

// TypeScript promises these of whatever can be called.
for (const name of ['bind', 'call'] as const) {
  Object.defineProperty(Callable.prototype, name, { value: Function.prototype[name], writable: true });
}
