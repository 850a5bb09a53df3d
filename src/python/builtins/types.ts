/** `type`, `isinstance` and `issubclass`. */
import {
  Dict,
  type Dynamic,
  FrozenSet,
  PyObject,
  PySet,
  Size,
  TypeError,
  asInt,
  fingerprint,
  fixedHash,
  hasMethod,
  isClass,
  isComplex,
  isDict,
  isFloat,
  isInt,
  isList,
  isNone,
  isSize,
  isTuple,
  isUnavailable,
  mro,
  named,
  setMember,
  typeName,
} from '../core/index.js';
import { bool, isSlice, slice } from '../operators/index.js';
import { bytes, isBytes, str } from '../text/index.js';
import { Range, dict, frozenset, list, range, set, tuple } from './iterables.js';
import { complex, float, int } from './numbers.js';

/** The type of `None`. */
export const NoneType = (): null => null;

type Test = (value: unknown) => boolean;

/** The built-in types are functions, so each has a test for its values. The narrower come first. */
const BUILT_IN_TYPES: Map<unknown, Test> = new Map<unknown, Test>([
  [NoneType, isNone],
  [bool, (value) => typeof value === 'boolean'],
  [int, (value) => isInt(value) || typeof value === 'boolean'],
  [float, isFloat],
  [complex, isComplex],
  [str, (value) => typeof value === 'string'],
  [Size, isSize],
  [tuple, isTuple],
  [list, isList],
  [dict, isDict],
  [frozenset, (value) => value instanceof FrozenSet],
  [set, (value) => value instanceof Set && !(value instanceof FrozenSet)],
  [bytes, isBytes],
  [slice, isSlice],
  [range, (value) => value instanceof Range],
  [type, (value) => isClass(value) || BUILT_IN_TYPES.has(value)],
]);

for (const kind of BUILT_IN_TYPES.keys() as Iterable<Function>) {
  setMember(kind, '__repr__', () => `<class '${kind === Size ? 'torch.' : ''}${kind.name}'>`);
}

const isSubclassed = (value: object): boolean =>
  [Array, Map, Set].some((Root) => value instanceof Root) &&
  ![Array, Map, Set, Dict, PySet, FrozenSet].includes(value.constructor as never);

/** Python's `type(value)`. */
export function type(value: Dynamic): Dynamic {
  if (!isNone(value) && isSubclassed(value)) return value.constructor;
  for (const [kind, test] of BUILT_IN_TYPES) if (test(value)) return kind;
  // All nodes of a graph have one class here.
  return 'next_functions' in Object(value) ? named(value.name().replace(/.*:/, ''), class {}) : value.constructor;
}

/** Python's `isinstance`. A stand-in for an abstract class answers through `__instancecheck__`. */
export function isinstance(value: unknown, kind: Dynamic): boolean {
  if (Array.isArray(kind)) return kind.some((one) => isinstance(value, one));
  // A class that could not be translated has no instances.
  if (isUnavailable(kind)) return false;
  if (hasMethod(kind, '__instancecheck__')) return kind.__instancecheck__(value);
  const test = BUILT_IN_TYPES.get(kind ?? NoneType);
  if (test !== undefined) return test(value) || (!isClass(value) && Object(value).__mixed_in__ === kind);
  if (kind === PyObject) return true;
  if (typeof kind !== 'function')
    throw new TypeError('isinstance() arg 2 must be a type, a tuple of types, or a union');
  // `torch.device` and its like are functions that make instances of a class of their name.
  if (!isClass(kind) && !Object.hasOwn(kind, Symbol.hasInstance))
    return typeName(value).toLowerCase() === kind.name.toLowerCase();
  return value instanceof kind || (!isNone(value) && mro((value as object).constructor).includes(kind));
}

/** Python's `issubclass`. */
export function issubclass(child: Dynamic, kind: Dynamic): boolean {
  if (!isinstance(child, type)) throw new TypeError('issubclass() arg 1 must be a class');
  if (Array.isArray(kind)) return kind.some((one) => issubclass(child, one));
  return child === kind || kind === PyObject || (child === bool && kind === int) || mro(child).includes(kind);
}

/** Python's `hash`. Equal values agree, and those of numbers and their tuples are Python's. */
export function hash(value: Dynamic): number {
  if (hasMethod(value, '__hash__')) return hash(value.__hash__());
  const fixed = fixedHash(value);
  if (fixed !== undefined) return asInt(fixed);
  return [...fingerprint(value)].reduce((total, character) => (Math.imul(total, 31) + character.charCodeAt(0)) | 0, 0);
}
