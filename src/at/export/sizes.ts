import { type Formula, formulaOf } from './evaluate.js';
import { type Expression, parseExpression, unparse } from './expression.js';

type Symbols = (name: string) => number;

const LINE = /^(?:Add|Mul|[a-z\d(), *+-])+$/;

function symbolName(part: Expression): string | null {
  if (part.kind === 'name') return /^[a-z]+\d+$/.test(part.text) ? part.text : null;
  const isSymbol = part.kind === 'call' && unparse(part.of) === 'Symbol';
  return isSymbol && part.operands[0]?.kind === 'string' ? part.operands[0].text : null;
}

/** A dynamic size, from SymPy's long form `Mul(Integer(2), Symbol('s0'))` or its short one `2*s0`. */
export class SymbolicSize {
  /** Set where the size is `scale * symbol + offset`, as every size declared with `Dim` is. */
  readonly line: { readonly symbol: string; readonly scale: number; readonly offset: number } | null = null;
  /** The same for both forms of a line. */
  readonly text: string;
  private readonly expression: Expression;

  constructor(source: string) {
    this.expression = parseExpression(source);
    const symbols = new Set(source.match(/\b[a-z]+\d+\b/g));
    this.text = unparse(this.expression).replace(/(?:Symbol|Integer)\('?([\w-]+)'?\)/g, '$1');
    if (symbols.size !== 1 || !LINE.test(this.text)) return;
    const [symbol] = symbols;
    const evaluate = this.formula();
    const [offset, next, third] = [0, 1, 2].map((value) => evaluate(() => value));
    const scale = next - offset;
    if (scale === 0 || third - next !== scale) return;
    this.line = { symbol, scale, offset };
    this.text = `${scale === 1 ? '' : `${scale}*`}${symbol}${offset === 0 ? '' : ` ${offset < 0 ? '-' : '+'} ${Math.abs(offset)}`}`;
  }

  formula(): Formula<Symbols> {
    return formulaOf<Symbols>(this.expression, (part) => {
      const name = symbolName(part);
      return name === null ? null : (valueOf) => valueOf(name);
    });
  }
}
