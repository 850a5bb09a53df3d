/** Python's arithmetic on sizes, for a graph's nodes and for its guards. Booleans count as 0 and 1. */
import { check, checkImplemented } from '../core/index.js';

export type Operation = (...operands: number[]) => number | boolean;

function nonzero(divisor: number): number {
  check(divisor !== 0, 'division by zero');
  return divisor;
}

function mod(a: number, b: number): number {
  const rest = a % nonzero(b);
  return rest !== 0 && rest < 0 !== b < 0 ? rest + b : rest;
}

const floordiv = (a: number, b: number): number => Math.round((a - mod(a, b)) / b);

function bitwise(combine: (a: bigint, b: bigint) => bigint): Operation {
  return (a, b) => {
    check(Number.isInteger(a) && Number.isInteger(b), 'a bitwise operator needs integers');
    return Number(combine(BigInt(a), BigInt(b)));
  };
}

const OPERATIONS: Readonly<Record<string, Operation>> = {
  add: (...terms) => terms.reduce((a, b) => a + b, 0),
  mul: (...factors) => factors.reduce((a, b) => a * b, 1),
  sub: (a, b) => a - b,
  truediv: (a, b) => a / nonzero(b),
  floordiv,
  mod,
  pow: (a, b) => a ** b,
  neg: (a) => -a,
  pos: (a) => a,
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
  not: (a) => a === 0,
  and: bitwise((a, b) => a & b),
  or: bitwise((a, b) => a | b),
  xor: bitwise((a, b) => a ^ b),
  lshift: (a, b) => a * 2 ** b,
  rshift: (a, b) => Math.floor(a / 2 ** b),
  ite: (condition, a, b) => (condition ? a : b),
  round(a, digits = 0) {
    checkImplemented(digits === 0, 'rounding a size to decimal places is not implemented in tfjs-aten');
    return Math.abs(a % 1) === 0.5 ? 2 * Math.round(a / 2) : Math.round(a);
  },
};

const OF_MATH = /^(abs|min|max|floor|ceil|trunc|sqrt|exp|log2?|a?(sin|cos|tan)h?)$/;

/** Python's and SymPy's other names for the operations, in lower case. */
const SYNONYMS: Readonly<Record<string, string>> = {
  int: 'trunc',
  float: 'pos',
  integer: 'pos',
  cast_symbool_to_symint_guardless: 'pos',
  pythonmod: 'mod',
  cleandiv: 'floordiv',
  powbynatural: 'pow',
};

/** The operation behind a name such as `_operator.and_`, `torch.sym_max`, `math.floor` or `FloorDiv`. */
export function operationNamed(fullName: string): Operation | undefined {
  const bare = fullName.replace(/^(_?operator\.|math\.|builtins\.|torch\._?sym_)|_$/g, '').toLowerCase();
  const name = Object.hasOwn(SYNONYMS, bare) ? SYNONYMS[bare] : bare;
  if (OF_MATH.test(name)) return Reflect.get(Math, name);
  return Object.hasOwn(OPERATIONS, name) ? OPERATIONS[name] : undefined;
}
