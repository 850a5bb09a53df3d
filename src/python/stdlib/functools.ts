/* oxlint-disable no-unsafe-declaration-merging -- Only an interface can give a class a call signature. */
/** Python's `functools`. */
import { isinstance, type } from '../builtins/index.js';
import {
  type AnyFunction,
  type Arguments,
  Dict,
  type Dynamic,
  type Keywords,
  PyObject,
  TypeError,
  asTuple,
  call,
  decoratorWithOptions,
  fingerprint,
  iter,
  joinArguments,
  keywords,
  mro,
  named,
  next,
  setField,
  splitArguments,
  unsupported,
} from '../core/index.js';
import { bool, eq, lt } from '../operators/index.js';
import { repr } from '../text/index.js';
import { namedtuple } from './collections.js';

export interface partial {
  (...args: Arguments): Dynamic;
}

/** A function with some of its arguments given. */
export class partial extends PyObject {
  declare func: Dynamic;
  declare args: Dynamic[];
  declare keywords: Dict;

  __init__(func: Dynamic, ...args: Arguments): void {
    const [positional, given] = splitArguments(args);
    const inner = func instanceof partial ? func : { func, args: [], keywords: {} };
    this.func = inner.func;
    this.args = asTuple([...inner.args, ...positional]);
    this.keywords = new Dict(inner.keywords, given);
  }

  __call__(...args: Arguments): Dynamic {
    const [positional, given] = splitArguments(args);
    return call(this.func, ...joinArguments([...this.args, ...positional], { ...keywords(this.keywords), ...given }));
  }

  __repr__(): string {
    const given = this.keywords.items().map(([name, value]) => `${name}=${repr(value)}`);
    return `functools.partial(${[...[this.func, ...this.args].map(repr), ...given].join(', ')})`;
  }
}
named('partial', partial);

export function reduce(fn: Dynamic, items: Dynamic, ...initial: Dynamic[]): Dynamic {
  const rest = iter(items);
  let total = initial.length > 0 ? initial[0] : next(rest, undefined);
  if (total === undefined) throw new TypeError('reduce() of empty iterable with no initial value');
  for (const item of rest) total = call(fn, total, item);
  return total;
}

export function update_wrapper(wrapper: Dynamic, wrapped: Dynamic): Dynamic {
  return Object.assign(named(wrapped.name, wrapper), wrapped, { __wrapped__: wrapped });
}

export const wraps =
  (wrapped: Dynamic): AnyFunction =>
  (wrapper) =>
    update_wrapper(wrapper, wrapped);

const CacheInfo = namedtuple('CacheInfo', 'hits misses maxsize currsize');

function cached(fn: Dynamic, maxsize: number | null = 128): Dynamic {
  const results = new Map<string, unknown>();
  let [hits, misses] = [0, 0];
  const wrapper = (...args: Arguments): unknown => {
    const [positional, given]: [Dynamic[], Keywords] = splitArguments(args);
    const key = fingerprint([positional, Object.entries(given)]);
    const isKnown = results.has(key);
    [hits, misses] = isKnown ? [hits + 1, misses] : [hits, misses + 1];
    const result = isKnown ? results.get(key) : call(fn, ...args);
    // A map keeps the order of insertion, so its first key is the one used longest ago.
    results.delete(key);
    results.set(key, result);
    if (results.size > (maxsize ?? Infinity)) results.delete(results.keys().next().value as string);
    return result;
  };
  return Object.assign(update_wrapper(wrapper, fn), {
    cache_info: () => new CacheInfo(hits, misses, maxsize, results.size),
    cache_clear(): void {
      results.clear();
      [hits, misses] = [0, 0];
    },
  });
}

export const lru_cache = decoratorWithOptions('lru_cache(maxsize=)', cached);
export const cache = (fn: Dynamic): Dynamic => cached(fn, null);

/** A property that is computed once, and is a plain field from then on. */
export const cached_property = (fn: Dynamic): Dynamic => ({
  __get__(self: Dynamic): unknown {
    const value = call(fn, self);
    setField(self, fn.name, value);
    return value;
  },
});

export function cmp_to_key(compare: Dynamic): AnyFunction {
  class Key {
    constructor(readonly obj: unknown) {}
    __lt__ = (other: Key): unknown => lt(call(compare, this.obj, other.obj), 0);
  }
  return (value) => new Key(value);
}

/** Fills in the comparisons that a class lacks, from `__eq__` and one other. */
export function total_ordering(Kind: Dynamic): Dynamic {
  const { prototype } = Kind;
  const names = ['__lt__', '__le__', '__gt__', '__ge__'];
  const known = names.find((name) => name in prototype) as string;
  for (const name of names.filter((one) => !(one in prototype))) {
    prototype[name] = function (this: Dynamic, other: unknown): boolean {
      if (bool(eq(this, other))) return name.includes('e');
      return bool(this[known](other)) === (name[2] === known[2]);
    };
  }
  return Kind;
}

/** A function that goes by its first argument's type. Each `register` must name the type, as annotations are gone. */
export function singledispatch(fallback: Dynamic): Dynamic {
  const handlers = new Map<unknown, Dynamic>();
  function dispatch(first: unknown, ...rest: Arguments): unknown {
    const kinds = [...mro(type(first)), type(first), ...handlers.keys()];
    const nearest = kinds.find((kind) => handlers.has(kind) && isinstance(first, kind));
    return call(handlers.get(nearest) ?? fallback, first, ...rest);
  }
  function register(kind: Dynamic, handler?: Dynamic): Dynamic {
    if (!isinstance(kind, type)) unsupported('register() without the type as its argument');
    if (handler === undefined) return (given: Dynamic) => register(kind, given);
    handlers.set(kind, handler);
    return handler;
  }
  return Object.assign(update_wrapper(dispatch, fallback), { register });
}
