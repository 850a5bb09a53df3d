/** Arithmetic: a tensor's methods, JavaScript's operators, or else the runtime. */
import { type Kind, actsAsTensor, isArray, isNumeric, isTensorLike, isVague } from '../infer/index.js';
import { type Binary, type BinaryOperator, type Expression, type Unary, numberIn, stringIn } from '../parse/index.js';
import type { Mode, Writer } from './context.js';
import { hasEffects, isRepeatable } from './purity.js';
import { array, grouped, inTemplate } from './text.js';

export const OPERATORS: Readonly<Record<BinaryOperator, { runtime: string; method: string }>> = {
  '+': { runtime: 'add', method: 'add' },
  '-': { runtime: 'sub', method: 'sub' },
  '*': { runtime: 'mul', method: 'mul' },
  '/': { runtime: 'truediv', method: 'div' },
  '//': { runtime: 'floordiv', method: 'floor_divide' },
  '%': { runtime: 'mod', method: 'remainder' },
  '**': { runtime: 'pow', method: 'pow' },
  '@': { runtime: 'matmul', method: 'matmul' },
  '&': { runtime: 'and_', method: 'bitwise_and' },
  '|': { runtime: 'or_', method: 'bitwise_or' },
  '^': { runtime: 'xor', method: 'bitwise_xor' },
  '<<': { runtime: 'lshift', method: 'bitwise_left_shift' },
  '>>': { runtime: 'rshift', method: 'bitwise_right_shift' },
};

/** Whether a tensor's method takes the value as its operator would. */
export const suitsTensor = (kind: Kind): boolean =>
  isNumeric(kind) || isTensorLike(kind) || isVague(kind) || kind.is === 'bool';

/** Beside a tensor that may hold integers, `2.0` is not `2`. */
export const modeBeside = (tensor: Kind, operator: BinaryOperator): Mode =>
  tensor.isFloating || operator === '/' ? 'loose' : 'exact';

function ofTensors(writer: Writer, { operator, left, right }: Binary): string | undefined {
  const [a, b] = [writer.kind(left), writer.kind(right)];
  const { method } = OPERATORS[operator];
  const call = (self: Expression, other: Expression): string =>
    `${writer.present(self)}.${method}(${writer.present(other, modeBeside(writer.kind(self), operator))})`;
  const isArrayLike = (kind: Kind): boolean => kind.is === 'unknown' && writer.knowledge.hasNumPy(writer.file.module);
  if (isArrayLike(a) || isArrayLike(b)) return undefined;
  if (actsAsTensor(a, operator, b)) return suitsTensor(b) ? call(left, right) : undefined;
  if (!actsAsTensor(b, operator, a) || !suitsTensor(a)) return undefined;
  const commutes = isNumeric(a) && '+*'.includes(operator) && !(hasEffects(writer, left) && hasEffects(writer, right));
  if (commutes) return call(right, left);
  if (/^(<<|>>|[&|^])$/.test(operator)) return undefined;
  return `${writer.file.torch(method)}(${writer.present(left, modeBeside(b, operator))}, ${writer.present(right)})`;
}

/** Whether dividing by a value must raise Python's error, or else may give an infinity. */
function mustCheckDivisor({ frame, survey }: Writer, divisor: Expression): boolean {
  return !numberIn(divisor) && (frame.isGuarded || survey.catches('ZeroDivisionError', 'ArithmeticError'));
}

/** Whether JavaScript's operator gives the right number, though perhaps unmarked. */
export function isNative(
  writer: Writer,
  { operator, left, right }: Pick<Binary, 'operator' | 'left' | 'right'>,
  result: Kind,
): boolean {
  const [a, b] = [writer.kind(left), writer.kind(right)];
  if (!isNumeric(a) || !isNumeric(b) || !isNumeric(result)) return false;
  if (/^(\/\/?|%)$/.test(operator) && mustCheckDivisor(writer, right)) return false;
  if (operator === '**' && (numberIn(right) ?? 0) < 0 && mustCheckDivisor(writer, left)) return false;
  // A library's settings are sizes and counts.
  const isPositive = b.isNatural === true || (b.isClaimed === true && writer.file.module.isLibrary);
  if (operator === '%') return a.isNatural === true && b.is === 'int' && isPositive;
  return operator === '//' ? result.is === 'int' : ['+', '-', '*', '/', '**'].includes(operator);
}

/** A float that JavaScript has computed, with a mark where its user could take it for an int. */
export const marked = (writer: Writer, code: string, mode: Mode): string =>
  mode === 'loose' ? code : writer.file.call('float', code);

function ofNumbers(writer: Writer, node: Binary, mode: Mode): string | undefined {
  const { operator, left, right } = node;
  const result = writer.kind(node);
  if (!isNative(writer, node, result) || (result.is === 'number' && mode !== 'loose')) return undefined;
  const [a, b] = [writer.present(left, 'loose'), writer.present(right, 'loose')];
  const code = operator === '//' ? `Math.floor(${a} / ${b})` : grouped(`${a} ${operator} ${b}`);
  if (result.is === 'float') return marked(writer, code, mode);
  // Zero times a negative int is JavaScript's `-0`, which a tensor takes for a float.
  const isSigned = [left, right].map(writer.kind).some(({ isNatural, isClaimed }) => !isNatural && !isClaimed);
  return operator === '*' && isSigned && mode !== 'loose' && writer.survey.isScript ? grouped(`${code} || 0`) : code;
}

/** `[item] * count`. */
function repeated(writer: Writer, { operator, left, right }: Binary, mode: Mode): string | undefined {
  const isDisplay =
    (left.type === 'list' || left.type === 'tuple') && left.items.length === 1 && !writer.stored.has(left);
  const count = writer.kind(right);
  if (operator !== '*' || !isDisplay || !isRepeatable(left.items[0]) || count.is !== 'int') return undefined;
  const item = writer.value(left.items[0], mode === 'loose' ? mode : 'exact');
  const code = `Array.from({ length: ${writer.present(right, 'loose')} }, () => ${item})`;
  return left.type === 'tuple' && mode === 'exact' ? writer.file.call('tuple', code) : code;
}

/** `'layer%d' % i`, as a template. */
function substituted(writer: Writer, { operator, left, right }: Binary): string | undefined {
  const [before, conversion, after] = /^([^%]*)%([ds])([^%]*)$/.exec(stringIn(left) ?? '')?.slice(1) ?? [];
  const { is, isOptional, isClaimed } = writer.kind(right);
  const isText = conversion !== undefined && (is === 'int' || (is === 'str' && conversion === 's'));
  if (operator !== '%' || !isText || isOptional || isClaimed) return undefined;
  return `\`${inTemplate(before)}\${${writer.value(right)}}${inTemplate(after)}\``;
}

function ofSequences(writer: Writer, node: Binary, mode: Mode): string | undefined {
  const { operator, left, right } = node;
  const [a, b, result] = [writer.kind(left), writer.kind(right), writer.kind(node)];
  if (operator !== '+') return undefined;
  if (a.is === 'str' && b.is === 'str') return grouped(`${writer.present(left)} + ${writer.present(right)}`);
  const isSure = (kind: Kind): boolean => isArray(kind) && !kind.isClaimed;
  if (
    !isArray(a) ||
    !isArray(b) ||
    !(isSure(a) || isSure(b)) ||
    (mode === 'exact' && (result.is === 'sequence' || result.isSize))
  )
    return undefined;
  const itemsOf = (side: Expression): string[] => {
    const isDisplay = (side.type === 'list' || side.type === 'tuple') && !writer.stored.has(side);
    const code = writer.present(side, mode === 'exact' ? 'items' : mode);
    return isDisplay ? [code.slice(1, -1)].filter(Boolean) : [`...${code}`];
  };
  const joined = array([...itemsOf(left), ...itemsOf(right)]);
  return result.is === 'tuple' && mode === 'exact' ? writer.file.call('tuple', joined) : joined;
}

export function binary(writer: Writer, node: Binary, mode: Mode): string {
  writer.tally.operators++;
  return (
    ofTensors(writer, node) ??
    ofNumbers(writer, node, mode) ??
    ofSequences(writer, node, mode) ??
    repeated(writer, node, mode) ??
    substituted(writer, node) ??
    writer.dispatch(OPERATORS[node.operator].runtime, writer.value(node.left), writer.value(node.right))
  );
}

export function unary(writer: Writer, node: Unary, mode: Mode): string {
  const { operator, operand } = node;
  if (operator === 'not') return grouped(`!${writer.test(operand)}`);
  const kind = writer.kind(operand);
  const literal = numberIn(node);
  if (literal === undefined) writer.tally.operators++;
  if (isTensorLike(kind) && operator !== '+')
    return `${writer.present(operand)}.${operator === '-' ? 'neg' : 'bitwise_not'}()`;
  if (operator === '-' && isNumeric(kind) && (kind.is !== 'number' || mode === 'loose')) {
    const size = writer.present(operand, 'loose');
    // JavaScript's `-0` counts as a float.
    if (kind.is === 'int') return grouped(literal || mode === 'loose' ? `-${size}` : `0 - ${size}`);
    return marked(
      writer,
      grouped(`-${size}`),
      size !== 'Infinity' && (literal === undefined || Number.isSafeInteger(literal)) ? mode : 'loose',
    );
  }
  return writer.dispatch({ '-': 'neg', '+': 'pos', '~': 'invert' }[operator], writer.value(operand));
}
