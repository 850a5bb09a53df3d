/** The methods of built-in values, which JavaScript's strings, arrays and maps have under other names or not at all. */
import { Scalar, nn } from '../../index.js';
import {
  type AnyFunction,
  type Arguments,
  Dict,
  type Dynamic,
  IndexError,
  OverflowError,
  StopIteration,
  ValueError,
  asTuple,
  def,
  entriesOf,
  isClass,
  isComplex,
  isDefined,
  isList,
  isReal,
  isRecord,
  isTuple,
  named,
  setField,
  typeName,
} from '../core/index.js';
import { asIndex, boundsOf, isSlice, same } from '../operators/index.js';
import { BYTES_METHODS, isBytes, repr, strMethods } from '../text/index.js';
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
function view(owner: object, part: string, items: Dynamic[]): Dynamic[] {
  const name = `${typeName(owner) === 'OrderedDict' ? 'o' : ''}dict_${part}`;
  return Object.defineProperties(items, {
    isKeysView: { value: part !== 'values' },
    __repr__: { value: () => `${name}(${repr([...items])})` },
  });
}

const VIEWS: Methods = {
  keys: (self) =>
    view(
      self,
      'keys',
      entriesOf(self).map(([key]) => key),
    ),
  values: (self) =>
    view(
      self,
      'values',
      entriesOf(self).map(([, value]) => value),
    ),
  items: (self) => view(self, 'items', entriesOf(self).map(asTuple)),
};

const MEMBER_VIEWS: Methods = Object.fromEntries(
  Object.entries(VIEWS).map(([name, viewOf]) => [name, (self) => viewOf(new Dict(self.items()))]),
);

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
  bit_count: (self) => BigInt(self).toString(2).replace(/[-0]/g, '').length,
  to_bytes: def('to_bytes(self, length=, byteorder=)', (self, length = 1, order = 'big') => {
    if (BigInt(self) >> BigInt(8 * length) !== 0n) throw new OverflowError('int too big to convert');
    const codes = Uint8Array.from({ length }, (_, i) => Number((BigInt(self) >> BigInt(8 * i)) & 255n));
    return order === 'big' ? codes.reverse() : codes;
  }),
  // What NumPy's scalars have.
  item: (self) => self,
  conjugate: (self) => self,
};

function yielded({ done, value }: IteratorResult<unknown>): unknown {
  if (done) throw Object.assign(new StopIteration(), { value: value ?? null });
  return value;
}

const GENERATOR_METHODS: Methods = {
  send: (self: Generator, value) => yielded(self.next(value)),
  throw: (self: Generator, error) => yielded(self.throw(isClass(error) ? new error() : error)),
  close: (self: Generator) => void self.return(null),
};

function methodsOf(value: unknown): Methods | undefined {
  if (typeof value === 'string') return strMethods as Methods;
  if (Array.isArray(value)) return isList(value) ? LIST_METHODS : SEQUENCE_METHODS;
  if (value instanceof Dict)
    return value.keys === Map.prototype.keys && value.items === Dict.prototype.items ? VIEWS : undefined;
  if (isRecord(value) || value instanceof Map) return RECORD_METHODS;
  if (value instanceof nn.ModuleDict || value instanceof nn.ParameterDict)
    return isDefined(value.constructor) ? undefined : MEMBER_VIEWS;
  if (isBytes(value)) return BYTES_METHODS;
  if (Object(value)[Symbol.toStringTag] === 'Generator') return GENERATOR_METHODS;
  if (isComplex(value)) return { conjugate: ({ real, imag }) => Scalar.complex(real, -imag) };
  if (isSlice(value)) return { indices: (self, length) => asTuple(boundsOf(self, length)) };
  return isReal(value) ? NUMBER_METHODS : undefined;
}

/** A built-in value's method, bound to it. */
export function builtinMethod(value: unknown, name: string): AnyFunction | undefined {
  const methods = methodsOf(value);
  if (methods === undefined || !Object.hasOwn(methods, name)) return undefined;
  return named(name, (...args: Arguments) => methods[name](value, ...args) ?? null);
}
