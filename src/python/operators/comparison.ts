/** Truth, equality, order and membership. */
import { Tensor } from '../../index.js';
import {
  Dict,
  type Dynamic,
  PySet,
  TypeError,
  hasMethod,
  isComplex,
  isDict,
  isNone,
  isReal,
  isRecord,
  iter,
  typeName,
} from '../core/index.js';
import { isBytes, onBytes } from '../text/index.js';
import { attempt, isOperand } from './arithmetic.js';

function lengthOf(value: Dynamic): number | undefined {
  if (typeof value === 'string') return [...value].length;
  if (value instanceof Tensor) return value.ndim === 0 ? undefined : value.size(0);
  if (hasMethod(value, '__len__')) return value.__len__();
  if (value instanceof Map || value instanceof Set) return value.size;
  if (isRecord(value)) return Object.keys(value).length;
  return !isNone(value) && value[Symbol.iterator] ? value.length : undefined;
}

/** Python's `len`. A string's counts code points. */
export function len(value: Dynamic): number {
  const length = lengthOf(value);
  if (length !== undefined) return length;
  throw new TypeError(
    value instanceof Tensor ? 'len() of a 0-d tensor' : `object of type '${typeName(value)}' has no len()`,
  );
}

/** Python's truth: zero, `None` and whatever is empty are false, and NaN is true. */
export function bool(value: Dynamic = false): boolean {
  if (isNone(value)) return false;
  if (isReal(value)) return Number(value) !== 0;
  if (value instanceof Tensor) return value.is_nonzero();
  if (isComplex(value)) return value.real !== 0 || value.imag !== 0;
  return hasMethod(value, '__bool__') ? value.__bool__() : lengthOf(value) !== 0;
}

/** `a or b`. */
export const or = (a: Dynamic, b: () => Dynamic): Dynamic => (bool(a) ? a : b());

/** `a and b`. */
export const and = (a: Dynamic, b: () => Dynamic): Dynamic => (bool(a) ? b() : a);

/** How containers compare their items. */
export const same = (a: Dynamic, b: Dynamic): boolean => a === b || bool(eq(a, b));

const isSet = (value: Dynamic): boolean => value instanceof Set || value?.isKeysView === true;
const isDevice = (value: Dynamic): boolean => typeName(value) === 'Device' && 'index' in value;

function sameItems(a: Dict, b: Dict): boolean {
  return a.size === b.size && a.items().every(([key, value]) => b.has(key) && same(value, b.get(key)));
}

/** `a == b`. An array from JavaScript may be a list or a tuple, so the two compare by their items alone. */
export function eq(a: Dynamic, b: Dynamic): Dynamic {
  // oxlint-disable-next-line eqeqeq -- Only `==` compares a bigint with a number exactly.
  if (isReal(a) && isReal(b)) return a.valueOf() == b.valueOf();
  if (isOperand(a) && isOperand(b)) {
    if (a instanceof Tensor || b instanceof Tensor) return a instanceof Tensor ? a.eq(b) : b.eq(a);
    return (a.real ?? a) === (b.real ?? b) && (a.imag ?? 0) === (b.imag ?? 0);
  }
  const own = attempt(a, '__eq__', b) ?? attempt(b, '__eq__', a);
  if (own !== undefined) return own;
  if (isBytes(a) && isBytes(b)) return onBytes(eq)(a, b);
  if (isSet(a) && isSet(b)) return new PySet(a).symmetric_difference(b).size === 0;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, i) => same(item, b[i]));
  if (isDict(a) && isDict(b)) return sameItems(new Dict(a), new Dict(b));
  return isDevice(a) && isDevice(b) ? String(a) === String(b) : (a ?? null) === (b ?? null);
}

/** `a != b`. */
export function ne(a: Dynamic, b: Dynamic): Dynamic {
  if (a instanceof Tensor && isOperand(b)) return a.ne(b);
  if (b instanceof Tensor && isOperand(a)) return b.ne(a);
  return attempt(a, '__ne__', b) ?? attempt(b, '__ne__', a) ?? !bool(eq(a, b));
}

const ORDERS = {
  lt: { symbol: '<', mirror: 'gt', holds: (a: Dynamic, b: Dynamic) => a < b },
  le: { symbol: '<=', mirror: 'ge', holds: (a: Dynamic, b: Dynamic) => a <= b },
  gt: { symbol: '>', mirror: 'lt', holds: (a: Dynamic, b: Dynamic) => a > b },
  ge: { symbol: '>=', mirror: 'le', holds: (a: Dynamic, b: Dynamic) => a >= b },
} as const;

function order(name: keyof typeof ORDERS, a: Dynamic, b: Dynamic): Dynamic {
  const { symbol, mirror, holds } = ORDERS[name];
  if ((isReal(a) && isReal(b)) || (typeof a === 'string' && typeof b === 'string')) return holds(a, b);
  if (a instanceof Tensor && isOperand(b)) return a[name](b);
  if (b instanceof Tensor && isOperand(a)) return b[mirror](a);
  const own = attempt(a, `__${name}__`, b) ?? attempt(b, `__${mirror}__`, a);
  if (own !== undefined) return own;
  if (isBytes(a) && isBytes(b)) return onBytes(holds)(a, b);
  if (isSet(a) && isSet(b)) {
    const [left, right] = [new PySet(a), new PySet(b)];
    return holds(left.size, right.size) && (name.startsWith('l') ? left.issubset(right) : left.issuperset(right));
  }
  if (Array.isArray(a) && Array.isArray(b)) {
    const first = a.findIndex((item, i) => i < b.length && !same(item, b[i]));
    return first < 0 ? holds(a.length, b.length) : order(name, a[first], b[first]);
  }
  throw new TypeError(`'${symbol}' not supported between instances of '${typeName(a)}' and '${typeName(b)}'`);
}

export const lt = (a: Dynamic, b: Dynamic): Dynamic => order('lt', a, b);
export const le = (a: Dynamic, b: Dynamic): Dynamic => order('le', a, b);
export const gt = (a: Dynamic, b: Dynamic): Dynamic => order('gt', a, b);
export const ge = (a: Dynamic, b: Dynamic): Dynamic => order('ge', a, b);

/** `item in container`. */
export function contains(container: Dynamic, item: Dynamic): boolean {
  if (typeof container === 'string') {
    if (typeof item === 'string') return container.includes(item);
    throw new TypeError(`'in <string>' requires string as left operand, not ${typeName(item)}`);
  }
  if (isBytes(container) && isBytes(item)) return onBytes(contains)(container, item);
  if (hasMethod(container, '__contains__')) return bool(container.__contains__(item));
  if (container instanceof Tensor) return container.eq(item).any().is_nonzero();
  if (container instanceof Map || container instanceof PySet) return container.has(item);
  if (isNone(container) || isReal(container))
    throw new TypeError(`argument of type '${typeName(container)}' is not iterable`);
  for (const one of iter(container)) if (same(one, item)) return true;
  return false;
}
