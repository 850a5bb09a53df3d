import { Tensor, TypeError, isPlainObject, isScalar, isTfjsTensor, shallowTypeName, typeName } from '../core/index.js';
import { type Converter, MISMATCH, converterOf, parseDefault } from './convert.js';
import type { Parameter } from './schema.js';

/** An op's arguments by their names in its schema. */
export type Arguments = Record<string, unknown>;

interface Slot extends Parameter {
  readonly convert: Converter;
  readonly fallback: unknown;
  /** The keywords that Python takes for it. */
  readonly keywords: readonly string[];
}

const OTHER_KEYWORDS: Readonly<Record<string, readonly string[]>> = {
  self: ['input', 'x', 'a', 'x1'],
  input: ['x', 'a', 'x1'],
  other: ['x2'],
  dim: ['axis'],
  keepdim: ['keepdims'],
};

/** Whether the last of a call's values holds its keywords. */
export function isKeywords(value: unknown): value is Arguments {
  return typeof value === 'object' && !(value instanceof Tensor) && isPlainObject(value) && !isScalar(value);
}

/** One way to call an op: the parameters that the caller fills, in order. */
export class Signature {
  private readonly slots: readonly Slot[];
  private readonly positionalCount: number;
  /** The position of the list that may be spread, as in `view(2, 3)`, or -1. */
  private readonly spreadAt: number;

  constructor(parameters: readonly Parameter[], takesNumbers?: boolean | string) {
    this.slots = parameters.map((parameter): Slot => {
      const { name, defaultText } = parameter;
      const convert = converterOf(parameter, takesNumbers);
      const fallback = defaultText === undefined ? MISMATCH : convert(parseDefault(defaultText));
      return { ...parameter, convert, fallback, keywords: [name, ...(OTHER_KEYWORDS[name] ?? [])] };
    });
    this.positionalCount = parameters.filter(({ isKeywordOnly }) => !isKeywordOnly).length;
    this.spreadAt = spreadPosition(parameters);
  }

  /**
   * Matches the first `count` values and the keywords to the parameters; null where they do not fit.
   * With `asInATen`, keyword-only parameters may be given by position.
   */
  bind(values: readonly unknown[], count: number, keywords: Arguments | null, asInATen: boolean): Arguments | null {
    const { slots, spreadAt } = this;
    if (spreadAt >= 0 && count > spreadAt && isSpread(values[spreadAt])) {
      return this.bind([...values.slice(0, spreadAt), values.slice(spreadAt, count)], spreadAt + 1, keywords, false);
    }
    if (count > (asInATen ? slots.length : this.positionalCount)) return null;
    const args: Arguments = {};
    let keywordsUsed = 0;
    for (let position = 0; position < slots.length; position++) {
      const slot = slots[position];
      let isGiven = position < count;
      let value = isGiven ? values[position] : undefined;
      if (!isGiven && keywords !== null) {
        const keyword = keywordFor(slot, keywords);
        if (keyword !== undefined) {
          isGiven = true;
          value = keywords[keyword];
          keywordsUsed++;
        }
      }
      const bound =
        value === undefined && (!isGiven || slot.fallback !== MISMATCH) ? slot.fallback : slot.convert(value);
      if (bound === MISMATCH) return null;
      args[slot.name] = bound;
    }
    return keywords === null || keywordsUsed === Object.keys(keywords).length ? args : null;
  }

  /** Says, as Python would, why `bind` refused. */
  explain(values: readonly unknown[], keywords: Arguments): string {
    const { slots, spreadAt, positionalCount } = this;
    const isSpreadCall = spreadAt >= 0 && values.length > spreadAt && isSpread(values[spreadAt]);
    const given = isSpreadCall ? [...values.slice(0, spreadAt), values.slice(spreadAt)] : values;
    if (given.length > slots.length) {
      return ` takes ${positionalCount} positional argument${positionalCount === 1 ? '' : 's'} but ${given.length} were given`;
    }
    for (const keyword of Object.keys(keywords)) {
      const position = slots.findIndex((slot) => slot.keywords.includes(keyword));
      if (position < 0) return ` got an unexpected keyword argument '${keyword}'`;
      if (position < given.length) return ` got multiple values for argument '${keyword}'`;
    }
    for (const [position, slot] of slots.entries()) {
      const keyword = keywordFor(slot, keywords);
      const value = keyword === undefined ? given[position] : keywords[keyword];
      if (value === undefined && slot.fallback !== MISMATCH) continue;
      if (position >= given.length && keyword === undefined) return ` missing required argument '${pythonName(slot)}'`;
      if (slot.convert(value) !== MISMATCH) continue;
      const where = keyword === undefined ? ` (position ${position + 1})` : '';
      return `: argument '${pythonName(slot)}'${where} must be ${slot.type}, not ${typeName(value)}`;
    }
    return ' got several keywords for one argument';
  }

  /** Python's words for a list of tensors that holds something else. */
  strayInTensorList(values: readonly unknown[]): string | null {
    const position = this.slots.findIndex(({ type }) => type === 'Tensor[]');
    const list = values[position];
    if (!Array.isArray(list)) return null;
    const at = list.findIndex((item) => !(item instanceof Tensor));
    return at < 0
      ? null
      : `expected Tensor as element ${at} in argument ${position}, but got ${shallowTypeName(list[at])}`;
  }

  toString(): string {
    const entries = this.slots.map((slot) => {
      const fallback = slot.defaultText === undefined ? '' : ` = ${slot.defaultText}`;
      return `${slot.type} ${pythonName(slot)}${fallback}`;
    });
    if (this.positionalCount < entries.length) entries.splice(this.positionalCount, 0, '*');
    return `(${entries.join(', ')})`;
  }
}

export function spreadPosition(parameters: readonly Parameter[]): number {
  const positional = parameters.filter(({ isKeywordOnly }) => !isKeywordOnly);
  const isLoneIntList = positional.length === 1 && /^int\[\d*\]$/.test(positional[0].type);
  return isLoneIntList ? 0 : positional.findIndex(({ type }) => type.endsWith('...'));
}

function isSpread(first: unknown): boolean {
  return first !== null && first !== undefined && !Array.isArray(first);
}

function keywordFor({ keywords: accepted }: Slot, keywords: Arguments): string | undefined {
  for (const keyword of accepted) if (Object.hasOwn(keywords, keyword)) return keyword;
  return undefined;
}

const pythonName = ({ name }: Parameter): string => (name === 'self' ? 'input' : name);

/** The error for a call that fits none of an op's signatures. */
export function mismatchError(
  name: string,
  signatures: readonly Signature[],
  values: readonly unknown[],
  keywords: Arguments,
): TypeError {
  const hint = [...values, ...Object.values(keywords)].flat().some(isTfjsTensor)
    ? "convert a tf.Tensor with from_tfjs, or use the at of 'tfjs-aten/tfjs'"
    : undefined;
  const stray = signatures.length === 1 ? signatures[0].strayInTensorList(values) : null;
  if (stray !== null) return new TypeError(stray, hint);
  const reasons = new Set(signatures.map((signature) => signature.explain(values, keywords)));
  if (reasons.size === 1) return new TypeError(`${name}()${[...reasons][0]}`, hint);
  const got = [...values.map(typeName), ...Object.entries(keywords).map(([key, value]) => `${key}=${typeName(value)}`)];
  return new TypeError(
    `${name}() received an invalid combination of arguments - got (${got.join(', ')}), but expected one of:\n` +
      signatures.map((signature) => ` * ${signature}\n`).join(''),
    hint,
  );
}
