// Reads einsum's equation.
import { type Tensor, check, checkType, checkValue, range } from '../../core/index.js';
import { Ellipsis } from '../subscripts/items.js';

const ELLIPSIS = '...';

/** Each dimension's label: a letter, or for one under the ellipsis a number that counts from its right end. */
export type Labels = readonly string[];

const checkEquation = (condition: unknown, message: string): void => check(condition, `einsum(): ${message}`);

/** Splits one operand's subscripts, which start at `start` in the equation, or with a null `operand` the output's. */
function tokensOf(text: string, start: number, operand: number | null, visit?: (letter: string) => void): string[] {
  const tokens: string[] = [];
  for (const { 0: token, index } of text.matchAll(/\.{3}|[^ ]/g)) {
    if (token[0] === '.') {
      const found = `found '.' for ${operand === null ? 'output' : `operand ${operand}`}`;
      const again = operand === null ? 'but an ellipsis (...)' : 'for which an ellipsis';
      checkEquation(!tokens.includes(ELLIPSIS), `${found} ${again} was already found`);
      checkEquation(token === ELLIPSIS, `${found} that is not part of any ellipsis${operand === null ? ' (...)' : ''}`);
    } else {
      checkEquation(
        /[a-z]/i.test(token),
        `invalid subscript given at index ${start + index} in the equation string, subscripts must be in [a-zA-Z]`,
      );
      visit?.(token);
    }
    tokens.push(token);
  }
  return tokens;
}

function withEllipsis(tokens: readonly string[], count: number): Labels {
  return tokens.flatMap((token) => (token === ELLIPSIS ? range(count).map((dim) => `${count - dim}`) : token));
}

function checkSizes(inputs: readonly Labels[], operands: readonly Tensor[]): void {
  const seen = new Map<string, number>();
  inputs.forEach((labels, operand) => {
    const { sizes } = operands[operand];
    labels.forEach((label, dim) => {
      const [size, before] = [sizes[dim], seen.get(label) ?? 1];
      const first = sizes[labels.indexOf(label)];
      if (size === before && size === first) return;
      checkEquation(
        size === first,
        `subscript ${label} is repeated for operand ${operand} but the sizes don't match, ${size} != ${first}`,
      );
      if (size === 1) return;
      const clash = `which does not broadcast with previously seen`;
      checkEquation(
        before === 1,
        Number(label)
          ? `dimension ${dim} covered by ellipsis in operand ${operand}has size ${size} ${clash} ellipsis with size ${before} for the respective dimension`
          : `subscript ${label} has size ${size} for operand ${operand} ${clash} size ${before}`,
      );
      seen.set(label, size);
    });
  });
}

/** The labels of each operand and of the output, once the equation is found to fit the operands. */
export function parseEquation(equation: string, operands: readonly Tensor[]): [inputs: Labels[], output: Labels] {
  const arrow = equation.indexOf('->');
  let start = 0;
  const terms = (arrow < 0 ? equation : equation.slice(0, arrow)).split(',').map((term, operand) => {
    checkEquation(operand < operands.length, 'fewer operands were provided than specified in the equation');
    start += term.length + 1;
    return tokensOf(term, start - term.length - 1, operand);
  });
  checkEquation(terms.length === operands.length, 'more operands were provided than specified in the equation');

  let covered = 0;
  const inputs = terms.map((tokens, operand) => {
    const { ndim } = operands[operand];
    const hasEllipsis = tokens.includes(ELLIPSIS);
    const count = tokens.length - Number(hasEllipsis);
    checkEquation(
      hasEllipsis ? count <= ndim : count === ndim,
      `the number of subscripts in the equation (${count}) ${hasEllipsis ? 'is more than' : 'does not match'} the number of ` +
        `dimensions (${ndim}) for operand ${operand}${hasEllipsis ? '' : ' and no ellipsis was given'}`,
    );
    covered = Math.max(covered, ndim - count);
    return withEllipsis(tokens, ndim - count);
  });

  const letters = terms.flat().filter((token) => token !== ELLIPSIS);
  const taken = new Set<string>();
  const output =
    arrow < 0
      ? [ELLIPSIS, ...letters.filter((letter) => letters.indexOf(letter) === letters.lastIndexOf(letter)).sort()]
      : tokensOf(equation.slice(arrow + 2), arrow + 2, null, (letter) => {
          checkEquation(
            letters.includes(letter),
            `output subscript ${letter} does not appear in the equation for any input operand`,
          );
          checkEquation(!taken.has(letter), `output subscript ${letter} appears more than once in the output`);
          taken.add(letter);
        });
  checkSizes(inputs, operands);
  return [inputs, withEllipsis(output, covered)];
}

/** The equation that a list of subscript numbers stands for. */
export function spellSublist(sublist: unknown): string {
  checkType(Array.isArray(sublist), 'einsum(): each operand must be followed by its list of subscripts');
  const spell = (n: number | typeof Ellipsis): string => {
    if (n === Ellipsis) return ELLIPSIS;
    checkValue(
      typeof n === 'number' && Number.isInteger(n) && n >= 0 && n < 52,
      'einsum(): subscript in subscript list is not within the valid range [0, 52)',
    );
    return String.fromCharCode(n < 26 ? 65 + n : 71 + n);
  };
  return sublist.map(spell).join('');
}
