/** The methods of built-in values, which JavaScript's strings, arrays and maps have under other names or not at all. */
import {
  type AnyFunction,
  type Arguments,
  Dict,
  type Dynamic,
  IndexError,
  ValueError,
  asTuple,
  entriesOf,
  isList,
  isReal,
  isRecord,
  isTuple,
  named,
  setField,
} from '../core/index.js';
import { asIndex, boundsOf, isSlice, same } from '../operators/index.js';
import { repr, strMethods } from '../text/index.js';
import { list, sorted } from './iterables.js';

type Methods = Readonly<Record<string, AnyFunction>>;

const SEQUENCE_METHODS: Methods = {
  count: (self: Dynamic[], item) => self.filter((one) => same(one, item)).length,
  index(self: Dynamic[], item, start = 0, stop = self.length) {
    const position = self.findIndex((one, i) => i >= start && i < stop && same(one, item));
    if (position >= 0) return position;
    throw new ValueError(isTuple(self) ? 'tuple.index(x): x not in tuple' : `${repr(item)} is not in list`);
  },
  numel: (self: number[]) => self.reduce((a, b) => a * b, 1),
};

const LIST_METHODS: Methods = {
  ...SEQUENCE_METHODS,
  append: (self: Dynamic[], item) => void self.push(item),
  extend: (self: Dynamic[], items) => list(items).forEach((item) => self.push(item)),
  insert: (self: Dynamic[], position, item) => void self.splice(asIndex(position), 0, item),
  pop(self: Dynamic[], position = -1) {
    if (self.length === 0) throw new IndexError('pop from empty list');
    if (position < -self.length || position >= self.length) throw new IndexError('pop index out of range');
    return self.splice(position, 1)[0];
  },
  remove(self: Dynamic[], item) {
    const position = self.findIndex((one) => same(one, item));
    if (position < 0) throw new ValueError('list.remove(x): x not in list');
    self.splice(position, 1);
  },
  clear: (self: Dynamic[]) => void self.splice(0),
  copy: (self: Dynamic[]) => [...self],
  reverse: (self: Dynamic[]) => void self.reverse(),
  sort: (self: Dynamic[], keywords) => sorted(self, keywords).forEach((item, i) => (self[i] = item)),
};

/** What a dict's `keys()`, `values()` or `items()` gives. It is a copy, and does not follow the dict. */
function view(name: string, items: Dynamic[]): Dynamic[] {
  return Object.defineProperties(items, {
    isKeysView: { value: name !== 'dict_values' },
    __repr__: { value: () => `${name}(${repr([...items])})` },
  });
}

const VIEWS: Methods = {
  keys: (self) =>
    view(
      'dict_keys',
      entriesOf(self).map(([key]) => key),
    ),
  values: (self) =>
    view(
      'dict_values',
      entriesOf(self).map(([, value]) => value),
    ),
  items: (self) => view('dict_items', entriesOf(self).map(asTuple)),
};

/** Runs a dict's method on an object literal or a plain `Map`, by way of a copy. */
const throughDict =
  (name: keyof Dict): AnyFunction =>
  (self, ...args) => {
    const copy = new Dict(self);
    const result = (copy[name] as AnyFunction)(...args);
    for (const [key] of entriesOf(self))
      if (!copy.has(key)) void (isRecord(self) ? delete self[key] : self.delete(key));
    for (const [key, value] of copy) void (isRecord(self) ? setField(self, key, value) : self.set(key, value));
    return result;
  };

const RECORD_METHODS: Methods = {
  ...VIEWS,
  get: (self, key, fallback) => new Dict(self).get(key, fallback),
  copy: (self) => new Dict(self),
  ...Object.fromEntries(
    (['update', 'pop', 'popitem', 'setdefault', 'clear'] as const).map((name) => [name, throughDict(name)]),
  ),
};

const NUMBER_METHODS: Methods = {
  is_integer: (self) => Number.isInteger(Number(self)),
  bit_length: (self) => (self === 0 ? 0 : BigInt(self).toString(2).replace('-', '').length),
  // What NumPy's scalars have.
  item: (self) => self,
  conjugate: (self) => self,
};

function methodsOf(value: unknown): Methods | undefined {
  if (typeof value === 'string') return strMethods as Methods;
  if (Array.isArray(value)) return isList(value) ? LIST_METHODS : SEQUENCE_METHODS;
  if (value instanceof Dict)
    return value.keys === Map.prototype.keys && value.items === Dict.prototype.items ? VIEWS : undefined;
  if (isRecord(value) || value instanceof Map) return RECORD_METHODS;
  if (isSlice(value)) return { indices: (self, length) => asTuple(boundsOf(self, length)) };
  return isReal(value) ? NUMBER_METHODS : undefined;
}

/** A built-in value's method, bound to it. */
export function builtinMethod(value: unknown, name: string): AnyFunction | undefined {
  const methods = methodsOf(value);
  if (methods === undefined || !Object.hasOwn(methods, name)) return undefined;
  return named(name, (...args: Arguments) => methods[name](value, ...args) ?? null);
}
