/** What the translator can know of a value. */
import type { Callable } from '../parse/index.js';
import type { Class } from './classes.js';

export interface Kind {
  /**
   * `never` is no value yet. A `number` is an int or a float, and a `sequence` a list or a tuple. An `output` is what a
   * module of unknown class gives: a tensor where it is computed with, and unknown otherwise. A `layer` is any module
   * that is no `instance` of one translated class.
   */
  readonly is:
    | 'never'
    | 'unknown'
    | 'none'
    | 'bool'
    | 'int'
    | 'float'
    | 'number'
    | 'str'
    | 'tensor'
    | 'output'
    | 'list'
    | 'tuple'
    | 'sequence'
    | 'set'
    | 'dict'
    | 'iterator'
    | 'instance'
    | 'layer'
    | 'class'
    | 'function';
  readonly isOptional?: boolean;
  /** Taken from an annotation, a default or a caller, any of which may mislead. */
  readonly isClaimed?: boolean;
  /** An int that is not negative, a floating tensor, a tuple that is a `torch.Size`. */
  readonly isNatural?: boolean;
  readonly isFloating?: boolean;
  readonly isSize?: boolean;
  /** Any item of a container, which for a dict is a value. */
  readonly item?: Kind;
  /** Each item of a tuple of known length. */
  readonly items?: readonly Kind[];
  readonly key?: Kind;
  /** What calling a layer or a class gives. */
  readonly result?: Kind;
  /** A layer's class in the library, such as `nn.Linear`. */
  readonly name?: string;
  /** The class of an instance, or the class itself. */
  readonly of?: Class;
  readonly definition?: Callable;
}

export const NEVER: Kind = { is: 'never' };
export const UNKNOWN: Kind = { is: 'unknown' };
export const NONE: Kind = { is: 'none' };
export const BOOL: Kind = { is: 'bool' };
export const INT: Kind = { is: 'int' };
export const NATURAL: Kind = { is: 'int', isNatural: true };
export const FLOAT: Kind = { is: 'float' };
export const NUMBER: Kind = { is: 'number' };
export const STR: Kind = { is: 'str' };
export const TENSOR: Kind = { is: 'tensor' };
export const FLOATING: Kind = { is: 'tensor', isFloating: true };
export const OUTPUT: Kind = { is: 'output' };
export const SIZE: Kind = { is: 'tuple', item: NATURAL, isSize: true };
export const ANY_LAYER: Kind = { is: 'layer', result: OUTPUT };

export const isNumeric = ({ is }: Kind): boolean => is === 'int' || is === 'float' || is === 'number';
export const isArray = ({ is }: Kind): boolean => is === 'list' || is === 'tuple' || is === 'sequence';
export const isVague = ({ is }: Kind): boolean => is === 'unknown' || is === 'output' || is === 'never';
export const isTensorLike = ({ is }: Kind): boolean => is === 'tensor' || is === 'output';
export const isModule = (kind: Kind): boolean =>
  kind.is === 'layer' || (kind.is === 'instance' && kind.of?.isModule === true);

export const required = (kind: Kind): Kind =>
  kind.isOptional ? { ...kind, isOptional: false } : kind.is === 'none' ? NEVER : kind;

/** The kind without what only one caller's value showed. */
export function claimed(kind: Kind): Kind {
  if (isVague(kind) || kind.is === 'none') return kind;
  const { item, items } = kind;
  return {
    ...kind,
    isClaimed: true,
    isNatural: false,
    isFloating: false,
    item: item && claimed(item),
    items: items?.map(claimed),
  };
}

/** Containers nest no deeper than this, so that a loop which wraps a value again and again ends. */
const MAX_DEPTH = 3;

function shallow(kind: Kind, depth: number): Kind {
  if (kind.item === undefined) return kind;
  if (depth === 0) return UNKNOWN;
  const inner = (one: Kind): Kind => shallow(one, depth - 1);
  return { ...kind, item: inner(kind.item), items: kind.items?.map(inner), key: kind.key && inner(kind.key) };
}

export const container = (is: Kind['is'], item: Kind, key?: Kind): Kind => shallow({ is, item, key }, MAX_DEPTH);

export const tupleOf = (items: readonly Kind[]): Kind =>
  shallow({ is: 'tuple', item: joinAll(items), items }, MAX_DEPTH);

/** What a `for` over a value gives. */
export function iterated(kind: Kind): Kind {
  if (kind.is === 'never' || kind.is === 'str' || kind.is === 'tensor') return required(kind);
  return (kind.is === 'dict' ? kind.key : kind.item) ?? UNKNOWN;
}

const both = (a?: Kind, b?: Kind): Kind | undefined => a && b && join(a, b);

function joinAlike(a: Kind, b: Kind): Kind {
  if (a.definition !== b.definition) return UNKNOWN;
  const of = a.of && b.of && a.of.commonAncestor(b.of);
  if (a.is === 'instance' && of === undefined) return isModule(a) && isModule(b) ? ANY_LAYER : UNKNOWN;
  const others = b.items;
  return {
    is: a.is,
    isNatural: a.isNatural && b.isNatural,
    isFloating: a.isFloating && b.isFloating,
    isSize: a.isSize && b.isSize,
    item: both(a.item, b.item),
    items: others && a.items?.length === others.length ? a.items.map((item, i) => join(item, others[i])) : undefined,
    key: both(a.key, b.key),
    result: both(a.result, b.result),
    name: a.name === b.name ? a.name : undefined,
    of: a.is === 'instance' || a.of === b.of ? of : undefined,
    definition: a.definition,
  };
}

function joinUnlike(a: Kind, b: Kind): Kind {
  if (isNumeric(a) && isNumeric(b)) return NUMBER;
  if (isTensorLike(a) && isTensorLike(b)) return OUTPUT;
  if (isArray(a) && isArray(b)) return { is: 'sequence', item: both(a.item, b.item) };
  return isModule(a) && isModule(b) ? ANY_LAYER : UNKNOWN;
}

/** The narrowest kind that holds the values of both. */
export function join(a: Kind, b: Kind): Kind {
  if (a === b || b.is === 'never' || a.is === 'unknown') return a;
  if (a.is === 'never' || b.is === 'unknown') return b;
  if (a.is === 'none' && b.is === 'none') return a;
  if (a.is === 'none' || b.is === 'none') return { ...(a.is === 'none' ? b : a), isOptional: true };
  const joined = a.is === b.is ? joinAlike(a, b) : joinUnlike(a, b);
  if (joined.is === 'unknown') return joined;
  return { ...joined, isOptional: a.isOptional || b.isOptional, isClaimed: a.isClaimed || b.isClaimed };
}

export const joinAll = (kinds: readonly Kind[]): Kind => kinds.reduce(join, NEVER);

export function isSame(a: Kind | undefined, b: Kind | undefined): boolean {
  if (a === b || a === undefined || b === undefined) return a === b;
  return (
    a.is === b.is &&
    (['isOptional', 'isClaimed', 'isNatural', 'isFloating', 'isSize'] as const).every(
      (flag) => !a[flag] === !b[flag],
    ) &&
    (['name', 'of', 'definition'] as const).every((field) => a[field] === b[field]) &&
    (['item', 'key', 'result'] as const).every((field) => isSame(a[field], b[field])) &&
    a.items?.length === b.items?.length &&
    (a.items ?? []).every((item, i) => isSame(item, b.items?.[i]))
  );
}
