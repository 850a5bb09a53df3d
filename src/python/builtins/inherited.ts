/** `super()`, which ends at the special methods of `object`, `dict` and `list`. JavaScript's classes have none. */
import { type AnyFunction, type Dynamic, superOf } from '../core/index.js';
import { builtinItem, setBuiltinItem } from '../operators/subscripts.js';
import { builtinMethod } from './methods.js';

export const ITEM_METHODS: Readonly<Record<string, AnyFunction>> = {
  __getitem__: builtinItem,
  __setitem__: setBuiltinItem,
  __delitem__: (self, key) => void self.pop(key),
  __setattr__: (self, name, value) => void (self[name] = value),
};

export const inherited = (Kind: Dynamic, self: Dynamic): Dynamic =>
  superOf(Kind, self, (key) =>
    Object.hasOwn(ITEM_METHODS, key) ? ITEM_METHODS[key].bind(null, self) : builtinMethod(self, key),
  );
