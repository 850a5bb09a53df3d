import { LIMITS, checkIntact, checkLimit } from '../refusal.js';
import { ForeignDType } from '../tensors.js';
import { origins } from './origins.js';
import { PythonObject } from './python-object.js';

/** A tuple is a frozen array. */
export const tuple = (items: unknown[]): readonly unknown[] => Object.freeze(items);

/** A class, a function or a half-built object of a pickle. It is no data, and never reaches the user. */
export abstract class Machinery {
  constructor(readonly name: string) {}
}

/** A class, function or constant that a pickle names. */
export class Global extends Machinery {
  constructor(
    name: string,
    /** Whether it may stand as data, which the functions that build data do not. */
    readonly isValue: boolean,
  ) {
    super(name);
  }
}

function setOwn(object: object, key: string, value: unknown): void {
  Object.defineProperty(object, key, { value, writable: true, enumerable: true, configurable: true });
}

/** An object that becomes its value only once the pickle has given its state. */
export class Pending extends Machinery {
  constructor(
    name: string,
    readonly build: (state: unknown) => unknown,
    public value?: unknown,
  ) {
    super(name);
  }
}

/** Turns what a pickle built into what users get. Until now every dict is a `Map`, whose keys may be anything. */
export function toUserValue(root: unknown): unknown {
  const done = new Map<unknown, unknown>();
  const convert = (value: unknown, depth: number): unknown => {
    const given = value instanceof Pending && value.value !== undefined ? value.value : value;
    if (given instanceof Global && given.isValue) return new PythonObject(given.name);
    if (given instanceof ForeignDType) return new PythonObject(String(given));
    checkIntact(!(given instanceof Machinery), () => `it has ${(given as Machinery).name} where data belongs`);
    if (!(Array.isArray(given) || given instanceof Map || given instanceof Set || given instanceof PythonObject))
      return given;
    if (done.has(given)) return done.get(given);
    checkLimit(depth, LIMITS.nesting, 'levels of nesting');

    const inner = (item: unknown): unknown => convert(item, depth + 1);
    const origin = origins.get(given);
    const start = <Result extends object>(result: Result): Result => {
      done.set(given, result);
      if (origin) origins.set(result, { ...origin, attributes: inner(origin.attributes) });
      return result;
    };
    if (given instanceof PythonObject) {
      const { name, args, state, items, entries } = given;
      const object = start(new PythonObject(name));
      const pairs = entries.map((entry) => entry.map(inner));
      return Object.assign(object, { args: inner(args), state: inner(state), items: items.map(inner), entries: pairs });
    }
    if (Array.isArray(given)) {
      const items = start<unknown[]>([]);
      for (const item of given) items.push(inner(item));
      return Object.isFrozen(given) ? tuple(items) : items;
    }
    if (given instanceof Set) {
      const items = start(new Set());
      for (const item of given) items.add(inner(item));
      return items;
    }
    // A scheduler's milestones are a Counter of ints, also when there are none.
    const isEmptyCounter = given.size === 0 && origin?.type === 'collections.Counter';
    if (isEmptyCounter || [...given.keys()].some((key) => typeof key !== 'string')) {
      const entries = start(new Map());
      for (const [key, item] of given) entries.set(inner(key), inner(item));
      return entries;
    }
    const fields = start({});
    for (const [key, item] of given) setOwn(fields, key, inner(item));
    return fields;
  };
  return convert(root, 1);
}
