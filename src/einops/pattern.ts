/** The pattern language: `b (h w) ... 1`. */
import { RuntimeError, ValueError } from '../index.js';

/** What einops raises for a wrong pattern, or for a shape that does not fit one. */
export class EinopsError extends RuntimeError {
  override get name(): string {
    return 'EinopsError';
  }
}

export function check(condition: unknown, message: () => string): asserts condition {
  if (!condition) throw new EinopsError(message());
}

export const ELLIPSIS = '…';

/** A name, `ELLIPSIS`, or a number in the pattern. Each number is an axis of its own, so it is an object. */
export type Axis = string | { readonly length: number };

/** One side of a pattern. */
export interface Side {
  /** The axes within each dimension. A dimension of length 1 has none. */
  readonly dims: readonly (readonly Axis[])[];
  /** Every axis, in order. */
  readonly axes: readonly Axis[];
  /** Whether `...` stands for dimensions of its own, or is merged into one by parentheses. */
  readonly ellipsis: 'bare' | 'merged' | null;
}

export const isNamed = (axis: Axis): axis is string => typeof axis === 'string';

/** The axes of `some` that are in none of `others`. */
export function without<Item>(some: readonly Item[], ...others: (readonly unknown[])[]): Item[] {
  return some.filter((axis) => others.every((other) => !other.includes(axis)));
}

/** Fails if there are any `axes`, and shows them in place of `{}` as Python shows a set. */
export function checkNone(axes: readonly Axis[], message: string): void {
  const show = (axis: Axis) => (isNamed(axis) ? `'${axis}'` : `${axis.length}-axis`);
  check(axes.length === 0, () => message.replace('{}', `{${axes.map(show).join(', ')}}`));
}

/** Why a word cannot name an axis, if it cannot. */
export function faultInName(name: string): string | undefined {
  if (!/^[\p{XID_Start}_]\p{XID_Continue}*$/u.test(name)) return 'not a valid python identifier';
  return /^_|_$/.test(name) ? 'axis name should should not start or end with underscore' : undefined;
}

export function splitAtArrow(pattern: string): [left: string, right: string] {
  const [left, right, ...rest] = pattern.split('->');
  const hint = "A pattern has one '->'.";
  if (right === undefined) throw new ValueError('not enough values to unpack (expected 2, got 1)', hint);
  if (rest.length > 0) throw new ValueError('too many values to unpack (expected 2)', hint);
  return [left, right];
}

export function parseSide(source: string, allow: { underscore?: boolean; duplicates?: boolean } = {}): Side {
  const onlyEllipsis = 'Expression may contain dots only inside ellipsis (...)';
  check(source.includes('...') || !source.includes('.'), () => onlyEllipsis);
  const text = source.replace('...', ELLIPSIS);
  check(!text.includes('.'), () => `${onlyEllipsis}; only one ellipsis for tensor `);

  const dims: Axis[][] = [];
  const axes: Axis[] = [];
  let ellipsis: Side['ellipsis'] = null;
  let isOpen = false;

  const axisOf = (word: string): Axis => {
    if (/^\d+$/.test(word)) {
      check(Number(word) > 0, () => 'Anonymous axis should have positive length, not 0');
      return { length: Number(word) };
    }
    if (word === '_' && allow.underscore) return word;
    check(allow.duplicates || !axes.includes(word), () => `Indexing expression contains duplicate dimension "${word}"`);
    const fault = word === ELLIPSIS ? undefined : faultInName(word);
    check(fault === undefined, () => `Invalid axis identifier: ${word}\n${fault}`);
    return word;
  };

  for (const [token, word] of text.matchAll(/([\p{L}\p{N}_…]+)|[^ ]/gu)) {
    if (token === '(') {
      check(!isOpen, () => 'Axis composition is one-level (brackets inside brackets not allowed)');
      dims.push([]);
      isOpen = true;
    } else if (token === ')') {
      check(isOpen, () => 'Brackets are not balanced');
      isOpen = false;
    } else {
      check(word, () => `Unknown character '${token}'`);
      if (!isOpen) dims.push([]);
      if (/^0*1$/.test(word)) continue;
      const axis = axisOf(word);
      if (axis === ELLIPSIS) ellipsis = isOpen ? 'merged' : 'bare';
      axes.push(axis);
      dims[dims.length - 1].push(axis);
    }
  }
  check(!isOpen, () => `Imbalanced parentheses in expression: "${text}"`);
  return { dims, axes, ellipsis };
}

/** The side with `...` replaced by `count` axes. */
export function expandEllipsis(side: Side, count: number): Side {
  const added = Array.from({ length: count }, (_, i) => `${ELLIPSIS}${i}`);
  const dims = side.dims.flatMap((dim): (readonly Axis[])[] => {
    if (!dim.includes(ELLIPSIS)) return [dim];
    if (side.ellipsis === 'bare') return added.map((axis) => [axis]);
    return [dim.flatMap((axis) => (axis === ELLIPSIS ? added : [axis]))];
  });
  return { dims, axes: dims.flat(), ellipsis: null };
}

/** Enough for any model's patterns, and a bound for a program that builds them in a loop. */
const CACHE_SIZE = 1024;

/** A cache of what is worked out from patterns. */
export function patternCache<Value>(): (key: string, compute: () => Value) => Value {
  const known = new Map<string, Value>();
  return (key, compute) => {
    let value = known.get(key);
    if (value === undefined) {
      if (known.size === CACHE_SIZE) known.clear();
      known.set(key, (value = compute()));
    }
    return value;
  };
}

export const product = (sizes: readonly number[]): number => sizes.reduce((total, size) => total * size, 1);

export const showShape = (shape: readonly number[]): string => `torch.Size([${shape.join(', ')}])`;
