import { Refusal, quote } from '../io/refusal.js';
import { operationNamed } from './arithmetic.js';
import { type Expression, unparse } from './expression.js';

export type Formula<Scope> = (scope: Scope) => number;

// biome-ignore format: a table
const OPERATOR_NAMES: Readonly<Record<string, string>> = {
  '+': 'add', '-': 'sub', '*': 'mul', '/': 'truediv', '//': 'floordiv', '%': 'mod', '**': 'pow', '<<': 'lshift',
  '>>': 'rshift', '&': 'and', '|': 'or', '^': 'xor', '==': 'eq', '!=': 'ne', '<': 'lt', '<=': 'le', '>': 'gt', '>=': 'ge',
};

const CONSTANTS = new Map([
  ['True', 1],
  ['False', 0],
  ['inf', Infinity],
  ['math.inf', Infinity],
  ['math.nan', NaN],
]);

/** Turns an expression into a function. `variable` gives one for each part that stands for a size, and otherwise null. */
export function formulaOf<Scope>(
  expression: Expression,
  variable: (part: Expression) => Formula<Scope> | null,
): Formula<Scope> {
  const known = variable(expression);
  if (known !== null) return known;
  const unknown = (): Refusal =>
    new Refusal(`a size or a guard uses ${quote(unparse(expression))}, which is not supported.`);
  if (expression.kind !== 'operator' && expression.kind !== 'call') {
    const value = expression.kind === 'number' ? Number(expression.text) : CONSTANTS.get(unparse(expression));
    if (value === undefined) throw unknown();
    return () => value;
  }
  const operands = expression.operands.map((operand) => formulaOf(operand, variable));
  const [first, second, third] = operands;
  const name = expression.kind === 'call' ? unparse(expression.of) : expression.text;
  if (expression.kind === 'operator') {
    if (name === 'and') return (scope) => first(scope) && second(scope);
    if (name === 'or') return (scope) => first(scope) || second(scope);
    if (name === 'if') return (scope) => (second(scope) ? first(scope) : third(scope));
    if (name === '-' && operands.length === 1) return (scope) => -first(scope);
  }
  const operation = operationNamed(Object.hasOwn(OPERATOR_NAMES, name) ? OPERATOR_NAMES[name] : name);
  if (operation === undefined) throw unknown();
  return (scope) => Number(operation(...operands.map((operand) => operand(scope))));
}
