/** `value[key]`, read, assigned and deleted. */
import { Tensor, indexing, nn, utils } from '../../index.js';
import {
  Dict,
  type Dynamic,
  IndexError,
  KeyError,
  TypeError,
  ValueError,
  asTuple,
  hasMethod,
  held,
  isClass,
  isDefined,
  isDict,
  isInt,
  isList,
  isNone,
  isRecord,
  isTuple,
  iter,
  setField,
  typeName,
} from '../core/index.js';
import { isBytes } from '../text/index.js';
import { like } from './arithmetic.js';

export type Slice = ReturnType<typeof indexing.Slice>;

/** Python's `slice(stop)` and `slice(start, stop, step)`. */
export function slice(...bounds: Dynamic[]): Slice {
  const [start, stop, step] = bounds.length === 1 ? [null, bounds[0]] : bounds;
  return indexing.Slice(start, stop, step);
}

export const isSlice = (value: unknown): value is Slice => value instanceof indexing.Slice().constructor;

/** `...` */
export const Ellipsis: Dynamic = indexing.Ellipsis;

/** Python's `operator.index`: the int that a value stands for in a subscript or a `range`. */
export function asIndex(value: Dynamic): number {
  if (isInt(value) || typeof value === 'boolean') return Number(value) + 0;
  if (value instanceof Tensor && !value.is_floating_point()) return Number(value.item());
  if (hasMethod(value, '__index__')) return value.__index__();
  throw new TypeError(`'${typeName(value)}' object cannot be interpreted as an integer`);
}

/** Python's `slice.indices`. */
export function boundsOf({ start, stop, step }: Slice, length: number): [start: number, stop: number, step: number] {
  if (step === 0) throw new ValueError('slice step cannot be zero');
  const isBackwards = (step ?? 1) < 0;
  const [low, high] = isBackwards ? [-1, length - 1] : [0, length];
  const clamped = (bound: number): number => Math.min(Math.max(bound < 0 ? bound + length : bound, low), high);
  const [first, last] = isBackwards ? [high, low] : [low, high];
  return [start === null ? first : clamped(start), stop === null ? last : clamped(stop), step ?? 1];
}

function positionsOf(key: Slice, length: number): number[] {
  const [start, stop, step] = boundsOf(key, length);
  return Array.from({ length: Math.max(Math.ceil((stop - start) / step), 0) }, (_, i) => start + i * step);
}

function positionIn(items: ArrayLike<unknown>, key: Dynamic, what: string): number {
  if (!isInt(key) && typeof key !== 'boolean' && !(key instanceof Tensor) && !hasMethod(key, '__index__')) {
    throw new TypeError(`${what.split(' ')[0]} indices must be integers or slices, not ${typeName(key)}`);
  }
  const index = asIndex(key);
  if (index < -items.length || index >= items.length) throw new IndexError(`${what} index out of range`);
  return index < 0 ? index + items.length : index;
}

const picked = <Item>(items: ArrayLike<Item>, key: Slice): Item[] =>
  positionsOf(key, items.length).map((i) => items[i]);

/** A tuple, or a list that holds slices or lists, spans several of a tensor's dimensions. */
function tensorSubscript(key: Dynamic): Dynamic[] {
  const spans = (item: unknown): boolean =>
    isSlice(item) || isNone(item) || item === Ellipsis || Array.isArray(item) || item instanceof Tensor;
  return isTuple(key) || (isList(key) && key.some(spans)) ? key : [key];
}

const isModuleList = (value: unknown): boolean =>
  value instanceof nn.ModuleList || value instanceof nn.Sequential || value instanceof nn.ParameterList;
const isModuleDict = (value: unknown): boolean => value instanceof nn.ModuleDict || value instanceof nn.ParameterDict;

function modulesAt(list: Dynamic, key: Dynamic): Dynamic {
  if (!isSlice(key)) return list.at(asIndex(key));
  if (list instanceof nn.Sequential) return new nn.Sequential(new Map(picked(list.named_children(), key)));
  return new (list instanceof nn.ModuleList ? nn.ModuleList : nn.ParameterList)(picked<Dynamic>([...list], key));
}

/** `value[key]`. */
export function getitem(value: Dynamic, key: Dynamic): Dynamic {
  if (value instanceof Tensor) return value.index(tensorSubscript(key));
  if (!hasMethod(value, '__getitem__')) return held(builtinItem(value, key));
  const item = value.__getitem__(key);
  const isRow = Array.isArray(item) && value instanceof utils.data.Dataset && !isDefined(value.constructor);
  return isRow && item.every((one) => one instanceof Tensor) ? asTuple([...item]) : item;
}

/** `value[key]` for a built-in container, whatever its subclass defines. */
export function builtinItem(value: Dynamic, key: Dynamic): Dynamic {
  if (Array.isArray(value)) {
    return isSlice(key)
      ? like(value, picked(value, key))
      : value[positionIn(value, key, isTuple(value) ? 'tuple' : 'list')];
  }
  if (typeof value === 'string') {
    const characters = [...value];
    return isSlice(key) ? picked(characters, key).join('') : characters[positionIn(characters, key, 'string')];
  }
  if (isBytes(value)) return isSlice(key) ? Uint8Array.from(picked(value, key)) : value[positionIn(value, key, 'byte')];
  // `Stack[int]` is `Stack`, at run time.
  if (isClass(value)) return hasMethod(value, '__class_getitem__') ? value.__class_getitem__(key) : value;
  if (isModuleList(value)) return modulesAt(value, key);
  if (value instanceof Map) {
    // A map of the library's, such as an optimizer's state, may make a value when it is asked for one.
    if (value.has(key) || (!(value instanceof Dict) && value.get(key) !== undefined)) return value.get(key);
    if (hasMethod(value, '__missing__')) return value.__missing__(key);
  } else if (isRecord(value) || isModuleDict(value)) {
    if (Object.hasOwn(value, key)) return value[key];
  } else {
    throw new TypeError(`'${typeName(value)}' object is not subscriptable`);
  }
  throw new KeyError(key);
}

function assignSlice(list: Dynamic[], key: Slice, items: Dynamic[]): void {
  const [start, stop, step] = boundsOf(key, list.length);
  if (step === 1) return void list.splice(start, Math.max(stop - start, 0), ...items);
  const positions = positionsOf(key, list.length);
  if (positions.length !== items.length) {
    throw new ValueError(
      `attempt to assign sequence of size ${items.length} to extended slice of size ${positions.length}`,
    );
  }
  positions.forEach((position, i) => (list[position] = items[i]));
}

/** `value[key] = item`. */
export function setitem(value: Dynamic, key: Dynamic, item: Dynamic): void {
  if (value instanceof Tensor) value.index_put_(tensorSubscript(key), item);
  else if (hasMethod(value, '__setitem__')) value.__setitem__(key, item);
  else setBuiltinItem(value, key, item);
}

/** `value[key] = item` for a built-in container, whatever its subclass defines. */
export function setBuiltinItem(value: Dynamic, key: Dynamic, item: Dynamic): void {
  if (value instanceof Map) value.set(key, item);
  else if (isList(value) && isSlice(key)) assignSlice(value, key, [...iter(item)]);
  else if (isList(value)) value[positionIn(value, key, 'list assignment')] = item;
  else if (isRecord(value)) setField(value, key, item);
  else if (isModuleDict(value)) value.update([[key, item]]);
  else if (isModuleList(value)) {
    const names =
      value instanceof nn.Sequential ? value.named_children().map(([name]) => name) : [...[...value].keys()];
    value[names[positionIn(names, key, 'list assignment')]] = item;
  } else throw new TypeError(`'${typeName(value)}' object does not support item assignment`);
}

/** `del value[key]`. */
export function delitem(value: Dynamic, key: Dynamic): void {
  if (hasMethod(value, '__delitem__')) return void value.__delitem__(key);
  if (isList(value) || isModuleList(value)) {
    const positions = isSlice(key) ? positionsOf(key, value.length) : [positionIn(value, key, 'list assignment')];
    for (const position of positions.sort((a, b) => b - a)) {
      if (isList(value)) value.splice(position, 1);
      else value.pop(position);
    }
  } else if (isModuleDict(value)) value.pop(key);
  else if (!isDict(value)) {
    throw new TypeError(`'${typeName(value)}' object doesn't support item deletion`);
  } else if (!(value instanceof Map ? value.delete(key) : Object.hasOwn(value, key) && delete value[key])) {
    throw new KeyError(key);
  }
}
