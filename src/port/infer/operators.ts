import { type BinaryOperator, type Expression, numberIn } from '../parse/index.js';
import {
  BOOL,
  FLOAT,
  INT,
  type Kind,
  NEVER,
  NUMBER,
  OUTPUT,
  STR,
  UNKNOWN,
  container,
  isArray,
  isNumeric,
  isTensorLike,
  isVague,
  join,
  required,
  tupleOf,
} from './kinds.js';

/** A factor this large suggests arithmetic beyond 2^53, as in a hash, which needs the runtime's bigints. */
const LARGE = 2 ** 24;

function isLarge(node: Expression): boolean {
  if (node.type === 'binary')
    return node.operator === '<<' || (node.operator === '**' && (numberIn(node.right) ?? 0) > 16);
  return Math.abs(numberIn(node) ?? 0) >= LARGE;
}

function ofInts(operator: BinaryOperator, a: Kind, b: Kind, left: Expression, right: Expression): Kind {
  const isNatural = a.isNatural && b.isNatural;
  switch (operator) {
    case '+':
    case '//':
      return { is: 'int', isNatural };
    case '%':
      return { is: 'int', isNatural: b.isNatural };
    case '*':
      return isLarge(left) || isLarge(right) ? UNKNOWN : { is: 'int', isNatural };
    case '**': {
      const exponent = numberIn(right);
      if (exponent === undefined) return b.isNatural && numberIn(left) === 2 ? a : NUMBER;
      const size = Math.abs(numberIn(left) ?? 100) ** exponent;
      return exponent < 0 ? FLOAT : size > Number.MAX_SAFE_INTEGER ? UNKNOWN : { is: 'int', isNatural: a.isNatural };
    }
    case '<<':
      return (numberIn(left) ?? Infinity) * 2 ** (numberIn(right) ?? Infinity) > Number.MAX_SAFE_INTEGER ? UNKNOWN : a;
    default:
      return INT;
  }
}

function ofArrays(a: Kind, b: Kind): Kind {
  if (a.items && b.items && a.items.length + b.items.length <= 4) return tupleOf([...a.items, ...b.items]);
  const is = a.is === b.is || b.is === 'sequence' ? a.is : b.is;
  const item = join(a.item ?? UNKNOWN, b.item ?? UNKNOWN);
  return {
    ...container(is, item),
    isSize: (a.isSize || b.isSize) && item.is === 'int',
    isClaimed: a.isClaimed && b.isClaimed,
  };
}

/** Whether an operand is treated as a tensor, given the other. */
export function actsAsTensor(kind: Kind, operator: string, other: Kind): boolean {
  return (
    kind.is === 'tensor' ||
    (kind.is === 'output' && (isNumeric(other) || isTensorLike(other) || (isVague(other) && operator !== '+')))
  );
}

export function binaryKind(operator: BinaryOperator, a: Kind, b: Kind, left: Expression, right: Expression): Kind {
  if (a.is === 'never' || b.is === 'never') return NEVER;
  if (a.is === 'str' && (operator === '%' || operator === '+')) return STR;
  if (actsAsTensor(a, operator, b) || actsAsTensor(b, operator, a)) {
    return {
      is: 'tensor',
      isFloating: operator === '/' || [a, b].some(({ is, isFloating }) => is === 'float' || isFloating),
    };
  }
  if (isNumeric(a) && isNumeric(b) && operator !== '@') {
    if (operator === '/' || a.is === 'float' || b.is === 'float') return FLOAT;
    return a.is === 'int' && b.is === 'int' ? ofInts(operator, required(a), b, left, right) : NUMBER;
  }
  if (a.is === 'bool' && b.is === 'bool' && '&|^'.includes(operator)) return BOOL;
  if (operator === '+' && isArray(a) && isArray(b)) return ofArrays(a, b);
  const [repeated, count] = b.is === 'str' || isArray(b) ? [b, a] : [a, b];
  if (operator === '*' && (repeated.is === 'str' || isArray(repeated)) && (count.is === 'int' || isVague(count))) {
    return { ...required(repeated), items: undefined };
  }
  return a.is === 'output' || b.is === 'output' ? OUTPUT : UNKNOWN;
}
