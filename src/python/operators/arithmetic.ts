/** Python's operators, for operands whose kind the translator could not tell. */
import { Scalar, Tensor, nn, pow as power, remainder, rsub, floor_divide, tensor, utils } from '../../index.js';
import {
  Dict,
  type Dynamic,
  FrozenSet,
  NotImplemented,
  PySet,
  Size,
  TypeError,
  asFloat,
  asInt,
  asTuple,
  hasMethod,
  isComplex,
  isDict,
  isFloat,
  isInt,
  isList,
  isReal,
  isSize,
  isTuple,
  iter,
  typeName,
} from '../core/index.js';
import { isBytes, onBytes, percent } from '../text/index.js';
import { FORMULAS, calculate } from './numbers.js';

type Binary = (a: Dynamic, b: Dynamic) => Dynamic;

interface Operator {
  readonly symbol: string;
  /** The tensor's method. */
  readonly method: string;
  /** With a number on the left of a tensor. */
  readonly reflected?: (a: Dynamic, b: Tensor) => Tensor;
  /** For strings and containers; undefined where it does not apply. */
  readonly containers?: Binary;
}

/** An array of the same kind as `model`. */
export function like<Item>(model: readonly unknown[], items: Item[]): Item[] {
  if (isSize(model) && items.every(isInt)) return Size(items as number[]) as Item[];
  return isTuple(model) ? asTuple(items) : items;
}

/** A tuple from JavaScript may be a plain array, so the two kinds mix. */
function concatenate(a: Dynamic, b: Dynamic): unknown {
  if (typeof a === 'string' && typeof b === 'string') return a + b;
  if (isBytes(a) && isBytes(b)) return onBytes(concatenate)(a, b);
  if (a instanceof nn.Sequential && b instanceof nn.Sequential) return new nn.Sequential(...a, ...b);
  if (a instanceof utils.data.Dataset) return new utils.data.ConcatDataset([a, b]);
  if (a instanceof nn.ModuleList) return new nn.ModuleList([...a, ...b]);
  return Array.isArray(a) && Array.isArray(b) ? like(isTuple(a) ? a : b, [...a, ...b]) : undefined;
}

function repeat(items: Dynamic, given: Dynamic): unknown {
  const count = given instanceof Tensor && given.numel() === 1 && !given.is_floating_point() ? given.item() : given;
  if (!isInt(count) && typeof count !== 'boolean') return undefined;
  const length = Math.max(Number(count), 0);
  if (isBytes(items)) return onBytes(repeat)(items, length);
  if (typeof items === 'string') return items.repeat(length);
  return Array.isArray(items) ? like(items, Array.from({ length }, () => items).flat()) : undefined;
}

/** A dict's view of its keys takes part in set algebra. */
const setAlgebra =
  (method: 'union' | 'intersection' | 'difference' | 'symmetric_difference'): Binary =>
  (a, b) =>
    [a, b].every((one) => one instanceof Set || one?.isKeysView)
      ? (a instanceof PySet ? a : new PySet(a))[method](b)
      : undefined;

const OPERATORS = {
  add: { symbol: '+', method: 'add', reflected: (a, b) => b.add(a), containers: concatenate },
  sub: { symbol: '-', method: 'sub', reflected: (a, b) => rsub(b, a), containers: setAlgebra('difference') },
  mul: {
    symbol: '*',
    method: 'mul',
    reflected: (a, b) => b.mul(a),
    containers: (a, b) => repeat(a, b) ?? repeat(b, a),
  },
  truediv: { symbol: '/', method: 'div', reflected: (a, b) => b.reciprocal().mul(a) },
  floordiv: { symbol: '//', method: 'floor_divide', reflected: floor_divide },
  mod: { symbol: '%', method: 'remainder', reflected: remainder },
  pow: { symbol: '** or pow()', method: 'pow', reflected: power },
  matmul: { symbol: '@', method: 'matmul' },
  and: {
    symbol: '&',
    method: 'bitwise_and',
    reflected: (a, b) => b.bitwise_and(a),
    containers: setAlgebra('intersection'),
  },
  or: {
    symbol: '|',
    method: 'bitwise_or',
    reflected: (a, b) => b.bitwise_or(a),
    containers: (a, b) => (isDict(a) && isDict(b) ? new Dict(a, b) : setAlgebra('union')(a, b)),
  },
  xor: {
    symbol: '^',
    method: 'bitwise_xor',
    reflected: (a, b) => b.bitwise_xor(a),
    containers: setAlgebra('symmetric_difference'),
  },
  lshift: { symbol: '<<', method: 'bitwise_left_shift', reflected: (a, b) => tensor(a).bitwise_left_shift(b) },
  rshift: { symbol: '>>', method: 'bitwise_right_shift', reflected: (a, b) => tensor(a).bitwise_right_shift(b) },
} satisfies Record<keyof typeof FORMULAS, Operator>;

type Name = keyof typeof OPERATORS;

export const isOperand = (value: unknown): boolean => value instanceof Tensor || isReal(value) || isComplex(value);

/** Calls a special method, if there is one. Undefined means that it is for another to answer. */
export function attempt(self: unknown, method: string, other: unknown): Dynamic {
  const result = hasMethod(self, method) ? self[method](other) : undefined;
  return result === NotImplemented ? undefined : result;
}

function apply(name: Name, a: Dynamic, b: Dynamic): Dynamic {
  const { symbol, method, reflected, containers }: Operator = OPERATORS[name];
  if (a instanceof Tensor && isOperand(b)) return (a as Dynamic)[method](b);
  if (b instanceof Tensor && isOperand(a) && reflected) return reflected(a, b);
  if (name === 'mod' && typeof a === 'string') return percent(a, b);
  const result =
    attempt(a, `__${name}__`, b) ??
    attempt(b, `__r${name}__`, a) ??
    calculate(FORMULAS[name], a, b) ??
    containers?.(a, b);
  if (result !== undefined) return result;
  const [left, right] = [typeName(a), typeName(b)];
  if (name === 'add' && (typeof a === 'string' || Array.isArray(a))) {
    throw new TypeError(`can only concatenate ${left} (not "${right}") to ${left}`);
  }
  throw new TypeError(`unsupported operand type(s) for ${symbol}: '${left}' and '${right}'`);
}

function refill(target: Dynamic[] | Set<Dynamic> | Map<Dynamic, Dynamic>, contents: Dynamic): Dynamic {
  if (Array.isArray(target)) target.splice(0, target.length, ...contents);
  else target.clear();
  if (target instanceof Set) for (const item of contents) target.add(item);
  if (target instanceof Map) for (const [key, value] of contents) target.set(key, value);
  return target;
}

/** `a += b` and its kin change a tensor, a list, a set or a dict for everyone who holds it. */
function applyInPlace(name: Name, a: Dynamic, b: Dynamic): Dynamic {
  if (a instanceof Tensor && name !== 'matmul' && isOperand(b)) return (a as Dynamic)[`${OPERATORS[name].method}_`](b);
  const own = attempt(a, `__i${name}__`, b);
  if (own !== undefined) return own;
  if (name === 'add' && (a instanceof nn.ModuleList || a instanceof nn.Sequential)) return a.extend(b);
  if (name === 'add' && isList(a)) {
    for (const item of Array.from(iter(b))) a.push(item);
    return a;
  }
  const isMutable = isList(a) || a instanceof Map || (a instanceof Set && !(a instanceof FrozenSet));
  return isMutable ? refill(a, apply(name, a, b)) : apply(name, a, b);
}

export const add: Binary = (a, b) => apply('add', a, b);
export const sub: Binary = (a, b) => apply('sub', a, b);
export const mul: Binary = (a, b) => apply('mul', a, b);
export const truediv: Binary = (a, b) => apply('truediv', a, b);
export const floordiv: Binary = (a, b) => apply('floordiv', a, b);
export const mod: Binary = (a, b) => apply('mod', a, b);
export const matmul: Binary = (a, b) => apply('matmul', a, b);
export const and_: Binary = (a, b) => apply('and', a, b);
export const or_: Binary = (a, b) => apply('or', a, b);
export const xor: Binary = (a, b) => apply('xor', a, b);
export const lshift: Binary = (a, b) => apply('lshift', a, b);
export const rshift: Binary = (a, b) => apply('rshift', a, b);

export const iadd: Binary = (a, b) => applyInPlace('add', a, b);
export const isub: Binary = (a, b) => applyInPlace('sub', a, b);
export const imul: Binary = (a, b) => applyInPlace('mul', a, b);
export const itruediv: Binary = (a, b) => applyInPlace('truediv', a, b);
export const ifloordiv: Binary = (a, b) => applyInPlace('floordiv', a, b);
export const imod: Binary = (a, b) => applyInPlace('mod', a, b);
export const ipow: Binary = (a, b) => applyInPlace('pow', a, b);
export const imatmul: Binary = (a, b) => applyInPlace('matmul', a, b);
export const iand: Binary = (a, b) => applyInPlace('and', a, b);
export const ior: Binary = (a, b) => applyInPlace('or', a, b);
export const ixor: Binary = (a, b) => applyInPlace('xor', a, b);
export const ilshift: Binary = (a, b) => applyInPlace('lshift', a, b);
export const irshift: Binary = (a, b) => applyInPlace('rshift', a, b);

/** `base ** exponent`, and with three ints its remainder. */
export function pow(base: Dynamic, exponent: Dynamic, modulus?: number): Dynamic {
  if (modulus === undefined) return apply('pow', base, exponent);
  if (exponent < 0) throw new TypeError('pow() with a modulus takes no negative exponent here');
  let result = mod(1, modulus);
  for (const bit of BigInt(exponent).toString(2))
    result = mod(mul(mul(result, result), bit === '1' ? base : 1), modulus);
  return result;
}

function unary(method: string, symbol: string, value: Dynamic): Dynamic {
  if (hasMethod(value, method)) return value[method]();
  throw new TypeError(`bad operand type for ${symbol}: '${typeName(value)}'`);
}

export function neg(value: Dynamic): Dynamic {
  if (value instanceof Tensor) return value.neg();
  if (isComplex(value)) return Scalar.complex(-value.real, -value.imag);
  if (isFloat(value) && !hasMethod(value, '__neg__')) return asFloat(-value);
  return isInt(value) || typeof value === 'boolean' ? asInt(-BigInt(value)) : unary('__neg__', 'unary -', value);
}

export function pos(value: Dynamic): Dynamic {
  if (typeof value === 'boolean') return Number(value);
  return isOperand(value) ? value : unary('__pos__', 'unary +', value);
}

export function invert(value: Dynamic): Dynamic {
  if (value instanceof Tensor) return value.bitwise_not();
  return isReal(value) && !isFloat(value) ? asInt(~BigInt(value)) : unary('__invert__', 'unary ~', value);
}

export function abs(value: Dynamic): Dynamic {
  if (value instanceof Tensor) return value.abs();
  if (isComplex(value)) return asFloat(Math.hypot(value.real, value.imag));
  if (!isReal(value) || hasMethod(value as unknown, '__abs__')) return unary('__abs__', 'abs()', value);
  if (isFloat(value as unknown)) return asFloat(Math.abs(value));
  return value < 0 ? neg(value) : pos(value);
}
