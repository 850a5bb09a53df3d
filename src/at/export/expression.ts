/** Parses the Python expressions that give a program's sizes and guards. They are data, and never run as code. */
import { LIMITS, checkIntact, checkLimit, quote } from '../io/refusal.js';

const MAX_TOKENS = 4000;

export type Expression =
  | { readonly kind: 'number' | 'string' | 'name'; readonly text: string }
  /** An operator, with `if` for a conditional, whose operands are in the order written. */
  | { readonly kind: 'operator'; readonly text: string; readonly operands: readonly Expression[] }
  | { readonly kind: 'attribute'; readonly of: Expression; readonly text: string }
  | { readonly kind: 'subscript'; readonly of: Expression; readonly key: Expression }
  | { readonly kind: 'call'; readonly of: Expression; readonly operands: readonly Expression[] };

/** Python's operators, from the loosest to the tightest. */
// biome-ignore format: a table
const LEVELS = [
  ['if'], ['or'], ['and'], ['not'], ['==', '!=', '<', '<=', '>', '>='], ['|'], ['^'], ['&'], ['<<', '>>'], ['+', '-'],
  ['*', '/', '//', '%'], ['sign'], ['**'],
];
const levelOf = (operator: string | undefined): number => LEVELS.findIndex((level) => level.includes(operator ?? ''));
const prefixLevel = (operator: string): number => levelOf(operator === 'not' ? 'not' : 'sign');

const TOKEN = /\d+(?:\.\d*)?(?:e[+-]?\d+)?|\w+|'[^']*'?|"[^"]*"?|\*\*|\/\/|<<|>>|[=!<>]=|\S/g;

export function parseExpression(source: string): Expression {
  const tokens = source.match(TOKEN) ?? [];
  const expect = (condition: boolean): void => checkIntact(condition, () => `${quote(source)} is not an expression`);
  checkLimit(tokens.length, MAX_TOKENS, 'tokens in an expression');
  let position = 0;
  const take = (token: string): boolean => tokens[position] === token && ++position > 0;

  function atom(depth: number): Expression {
    if (take('(')) {
      const inner = operation(0, depth);
      expect(take(')'));
      return inner;
    }
    const token = tokens[position++] ?? '';
    if (/^(['"]).*\1$/s.test(token)) return { kind: 'string', text: token.slice(1, -1) };
    expect(/^\w/.test(token));
    return { kind: /^\d/.test(token) ? 'number' : 'name', text: token };
  }

  function callOperands(depth: number): Expression[] {
    const operands: Expression[] = [];
    while (!take(')')) {
      // Keywords hold only SymPy's assumptions, such as `positive=True`.
      const isKeyword = tokens[position + 1] === '=';
      if (isKeyword) position += 2;
      const operand = operation(0, depth);
      if (!isKeyword) operands.push(operand);
      expect(take(',') || tokens[position] === ')');
    }
    return operands;
  }

  function primary(depth: number): Expression {
    for (let of = atom(depth); ; depth++) {
      checkLimit(depth, LIMITS.nesting, 'levels of nesting');
      if (take('.')) of = { kind: 'attribute', of, text: tokens[position++] ?? '' };
      else if (take('(')) of = { kind: 'call', of, operands: callOperands(depth) };
      else if (take('[')) {
        of = { kind: 'subscript', of, key: operation(0, depth) };
        expect(take(']'));
      } else return of;
    }
  }

  function operation(loosest: number, outerDepth: number): Expression {
    const depth = outerDepth + 1;
    checkLimit(depth, LIMITS.nesting, 'levels of nesting');
    const prefix = ['not', '-', '+'].find(take);
    let left: Expression = prefix
      ? { kind: 'operator', text: prefix, operands: [operation(prefixLevel(prefix), depth)] }
      : primary(depth);
    let compared: Expression | null = null;
    for (let text = tokens[position]; levelOf(text) >= loosest; text = tokens[position]) {
      position++;
      const operands: Expression[] = [left, operation(text === '**' ? levelOf('sign') : levelOf(text) + 1, depth)];
      if (text === 'if') {
        expect(take('else'));
        operands.push(operation(0, depth));
      }
      const isComparison = levelOf(text) === levelOf('==');
      // `a < b < c` means `a < b and b < c`.
      const link: Expression[] | null =
        isComparison && compared ? [left, { kind: 'operator', text, operands: [compared, operands[1]] }] : null;
      left = link ? { kind: 'operator', text: 'and', operands: link } : { kind: 'operator', text, operands };
      compared = isComparison ? operands[1] : null;
    }
    return left;
  }

  const whole = operation(0, 0);
  expect(position === tokens.length);
  return whole;
}

/** The text that Python's `ast.unparse` gives, with `L['x']` shortened to `x`, as in PyTorch's messages. */
export function unparse(expression: Expression, loosest = 0): string {
  const owner = (of: Expression): string => unparse(of, LEVELS.length);
  switch (expression.kind) {
    case 'string':
      return `'${expression.text}'`;
    case 'attribute':
      return `${owner(expression.of)}.${expression.text}`;
    case 'call':
      return `${owner(expression.of)}(${expression.operands.map((operand) => unparse(operand)).join(', ')})`;
    case 'subscript': {
      const { key } = expression;
      const of = owner(expression.of);
      return of === 'L' && key.kind === 'string' ? key.text : `${of}[${unparse(key)}]`;
    }
    case 'operator': {
      const { text, operands } = expression;
      const level = operands.length === 1 ? prefixLevel(text) : levelOf(text);
      const [leftLevel, rightLevel] = text === '**' ? [level + 1, level] : [level, level + 1];
      const [first, second, third] = operands;
      const joined =
        operands.length === 1
          ? `${text === 'not' ? 'not ' : text}${unparse(first, level)}`
          : `${unparse(first, leftLevel)} ${text} ${unparse(second, rightLevel)}${third ? ` else ${unparse(third)}` : ''}`;
      return level < loosest ? `(${joined})` : joined;
    }
    default:
      return expression.text;
  }
}
