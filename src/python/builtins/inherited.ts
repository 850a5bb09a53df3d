/** `super()`, which ends at the special methods of `object`, `dict` and `list`. JavaScript's classes have none. */
import { type AnyFunction, type Dynamic, superOf } from '../core/index.js';
import { builtinItem, setBuiltinItem } from '../operators/subscripts.js';
import { builtinMethod } from './methods.js';

const SPECIAL: Readonly<Record<string, AnyFunction>> = {
  __getitem__: builtinItem,
  __setitem__: setBuiltinItem,
  __setattr__: (self, name, value) => void (self[name] = value),
};

export const inherited = (Kind: Dynamic, self: Dynamic): Dynamic =>
  superOf(Kind, self, (key) =>
    Object.hasOwn(SPECIAL, key) ? SPECIAL[key].bind(null, self) : builtinMethod(self, key),
  );
