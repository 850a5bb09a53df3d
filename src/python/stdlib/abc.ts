/** Python's `abc`. */
import { type Dynamic, PyObject, TypeError, mro, named } from '../core/index.js';

export const abstractmethod = (fn: Dynamic): Dynamic => Object.assign(fn, { __isabstractmethod__: true });

function abstractMethodsOf(Kind: Dynamic): string[] {
  const members = Object.assign(
    {},
    ...mro(Kind)
      .reverse()
      .map(({ prototype }) => Object.getOwnPropertyDescriptors(prototype)),
  );
  return Object.keys(members).filter((name) => members[name].value?.__isabstractmethod__);
}

/** A class with abstract methods has no instances. */
export class ABC extends PyObject {
  static __check_instantiable__(): void {
    const names = abstractMethodsOf(this).sort();
    if (names.length === 0) return;
    const methods = `method${names.length > 1 ? 's' : ''} '${names.join("', '")}'`;
    throw new TypeError(
      `Can't instantiate abstract class ${this.name} without an implementation for abstract ${methods}`,
    );
  }
}
named('ABC', ABC);
