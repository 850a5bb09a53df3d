import { Tensor, ValueError, checkType } from '../../core/index.js';
import { Ellipsis, SliceItem } from './items.js';

/** Builds one item of a subscript from the values in a template's holes. */
type Builder = (holes: readonly unknown[]) => unknown;

const HOLE = '\0';
const TOKEN = /\.\.\.|\w+|\S/g;
const WORDS = new Map<string, unknown>([
  ['...', Ellipsis],
  ['None', null],
  ['null', null],
  ['True', true],
  ['true', true],
  ['False', false],
  ['false', false],
]);

class Parser {
  private readonly tokens: string[];
  private holeCount = 0;

  constructor(private readonly parts: readonly string[]) {
    this.tokens = (parts.join(HOLE).match(TOKEN) ?? []).reverse();
  }

  subscript(): Builder[] {
    return this.items(undefined);
  }

  private items(end: string | undefined): Builder[] {
    const items: Builder[] = [];
    while (!this.accept(end)) {
      items.push(this.item());
      if (!this.accept(',') && this.tokens.at(-1) !== end) this.fail(this.tokens.at(-1));
    }
    return items;
  }

  private item(): Builder {
    const start = this.bound();
    if (!this.accept(':')) return start ?? this.fail(this.tokens.at(-1));
    const stop = this.bound();
    const step = this.accept(':') ? this.bound() : null;
    return (holes) => new SliceItem(start?.(holes), stop?.(holes), step?.(holes));
  }

  private bound(): Builder | null {
    return [':', ',', ']', undefined].includes(this.tokens.at(-1)) ? null : this.atom();
  }

  private atom(): Builder {
    const token = this.tokens.pop();
    if (token === HOLE && this.holeCount < this.parts.length - 1) {
      const position = this.holeCount++;
      return (holes) => holes[position];
    }
    if (token === '[') {
      const list = this.items(']');
      return (holes) => list.map((build) => build(holes));
    }
    if (token === '-' && this.tokens.at(-1) !== '-') {
      const operand = this.atom();
      return (holes) => negated(operand(holes));
    }
    if (token === undefined || !(WORDS.has(token) || /^\d+$/.test(token))) this.fail(token);
    const value = WORDS.has(token) ? WORDS.get(token) : Number(token);
    return () => value;
  }

  private accept(token: string | undefined): boolean {
    if (this.tokens.at(-1) !== token) return false;
    this.tokens.pop();
    return true;
  }

  private fail(token: string | undefined): never {
    const found = token === undefined ? 'its end' : `'${token.replace(HOLE, '${…}')}'`;
    throw new ValueError(
      `invalid subscript '${this.parts.join('${…}')}' at ${found}`,
      'variables and arithmetic go in the holes of a template: x.index`:, ${start}:${start + 1}`',
    );
  }
}

function negated(value: unknown): unknown {
  if (value instanceof Tensor) return value.neg();
  checkType(typeof value === 'number' || typeof value === 'bigint', 'bad operand type for unary -');
  return -value;
}

const parsedTemplates = new WeakMap<readonly string[], Builder[]>();

/** The items of a subscript written in Python's syntax, with the given values between its parts. */
export function parseSubscript(parts: readonly string[], holes: readonly unknown[]): unknown[] {
  let builders = parsedTemplates.get(parts);
  if (builders === undefined) parsedTemplates.set(parts, (builders = new Parser(parts).subscript()));
  return builders.map((build) => build(holes));
}
