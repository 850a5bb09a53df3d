/** The method that a call of a `Callable` runs. */
export const CALL: unique symbol = Symbol('call');

/** An object that is also a function, as a Python object with `__call__` is. */
export abstract class Callable {
  /** `wrap` gives the object that stands for this one, such as a proxy of it. */
  constructor(wrap = (plain: object): object => plain) {
    const plain = (...args: unknown[]): unknown => self[CALL](args);
    // A function's own `name` and `length` are read-only, and subclasses use both names.
    Reflect.deleteProperty(plain, 'name');
    Reflect.deleteProperty(plain, 'length');
    const self = wrap(Object.setPrototypeOf(plain, new.target.prototype)) as Callable;
    return self;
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
