import { type Class, type Dynamic, PyObject, mro, named } from '../../core/index.js';

/** A class for which `isinstance` accepts its subclasses' instances, and whatever passes `test`. */
export function abstractType(name: string, test: (value: Dynamic) => boolean): Class {
  class Abstract extends PyObject {
    static __instancecheck__(value: Dynamic): boolean {
      return mro(value?.constructor).includes(this) || (this === Abstract && test(value));
    }
  }
  return named(name, Abstract);
}
