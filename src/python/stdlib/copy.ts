/** Python's `copy`. */
import { Generator, Tensor, nn } from '../../index.js';
import {
  Dict,
  type Dynamic,
  allocate,
  hasMethod,
  id,
  isClass,
  isComplex,
  isReal,
  isRecord,
  isSize,
  typeName,
} from '../core/index.js';

/** Numbers, functions, classes, dtypes and devices are shared. */
const isShared = (value: Dynamic): boolean =>
  Object(value) !== value ||
  isReal(value) ||
  isComplex(value) ||
  isClass(value) ||
  ['function', 'DType', 'Device', 'Layout', 'MemoryFormat'].includes(typeName(value));

function blankOf(value: Dynamic): Dynamic {
  if (Array.isArray(value)) return Object.setPrototypeOf([], Object.getPrototypeOf(value));
  if (isRecord(value)) return {};
  const Kind: Dynamic = (value as object).constructor;
  return Kind === Map || Kind === Set ? new Kind() : allocate(Kind);
}

/** Fills a blank object with what `each` makes of the original's items and fields. */
function fill(blank: Dynamic, original: Dynamic, each: (value: unknown) => unknown): Dynamic {
  if (original instanceof Map)
    for (const [key, value] of Map.prototype.entries.call(original)) blank.set(each(key), each(value));
  if (original instanceof Set) for (const item of original) blank.add(each(item));
  for (const [key, field] of Object.entries(Object.getOwnPropertyDescriptors(original))) {
    Object.defineProperty(blank, key, 'value' in field ? { ...field, value: each(field.value) } : field);
  }
  return Object.isFrozen(original) ? Object.freeze(blank) : blank;
}

export function copy<Value>(value: Value): Value {
  if (isShared(value) || isSize(value)) return value;
  if (hasMethod(value, '__copy__')) return value.__copy__();
  if (value instanceof Tensor) return value.detach().requires_grad_(value.requires_grad) as Value;
  return fill(blankOf(value), value, (item) => item);
}

const membersOf = (module: nn.Module): Dynamic[] => [...module.modules(), ...module.parameters(), ...module.buffers()];

/** The library copies modules, parameters and buffers. Their other fields may hold Python's values. */
function copyModule(original: nn.Module, memo: Dict, copyOf: (value: unknown) => unknown): nn.Module {
  const copied = nn.deepcopy(original);
  const [before, after] = [original, copied].map(membersOf);
  before.forEach((member, i) => memo.setdefault(id(member), after[i]));
  for (const [i, module] of [...original.modules()].entries()) {
    for (const [key, field] of Object.entries(module)) if (!isShared(field)) after[i][key] = copyOf(field);
  }
  return copied;
}

export function deepcopy<Value>(original: Value, memo: Dict = new Dict()): Value {
  const copyOf = (value: Dynamic): unknown => {
    if (isShared(value) || isSize(value)) return value;
    if (memo.has(id(value))) return memo.get(id(value));
    const remember = (made: unknown) => memo.setdefault(id(value), made);
    if (hasMethod(value as unknown, '__deepcopy__')) return remember(value.__deepcopy__(memo));
    if (value instanceof Tensor) return remember(nn.deepcopy(value));
    if (value instanceof Generator) return remember(new Generator().set_state(value.get_state()));
    if (value instanceof nn.Module) return copyModule(value, memo, copyOf);
    return fill(remember(blankOf(value)), value, copyOf);
  };
  return copyOf(original) as Value;
}
