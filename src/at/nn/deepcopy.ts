import { Tensor, TypeError, isPlainObject } from '../core/index.js';
import { classOf } from './members.js';
import { Module } from './module.js';
import { Parameter } from './parameter.js';
import { REGISTRY, isModule } from './registry.js';

function copyTensor(tensor: Tensor): Tensor {
  const own = tensor as { __deepcopy__?(): Tensor };
  if (own.__deepcopy__) return own.__deepcopy__();
  const data = tensor.detach().clone();
  return tensor instanceof Parameter
    ? new Parameter(data, tensor.requires_grad)
    : data.requires_grad_(tensor.requires_grad);
}

/** An empty object of the same kind, for the kinds that are copied field by field. */
function blankOf(value: unknown): object | undefined {
  if (Array.isArray(value)) return [];
  if (!isModule(value)) return isPlainObject(value) ? {} : undefined;
  const module: Module = Reflect.construct(Module, [], classOf(value));
  const { kinds, transient, hooks } = value[REGISTRY];
  Object.assign(module[REGISTRY], {
    kinds: new Map(kinds),
    transient: new Set(transient),
    hooks: hooks && { ...hooks },
  });
  return module;
}

const ARROW_ON_THIS = /^(async\s*)?(\(|[\w$]+\s*=>)[^]*\bthis\b/;

/** An arrow function or a bound method holds on to its `this`, and nothing can give it another. */
function checkUnbound(module: Module, name: string, value: unknown): void {
  if (typeof value !== 'function' || isModule(value)) return;
  const method = /^bound (.+)/.exec(value.name)?.[1];
  if (!(method ? method in module : ARROW_ON_THIS.test(String(value)))) return;
  throw new TypeError(
    `cannot deepcopy ${module._get_name()}: the function in its field '${name}' would go on using the original's weights`,
    `make ${name} a method, or pass it what it needs as arguments`,
  );
}

/**
 * Python's `copy.deepcopy` for modules, tensors, and arrays, maps and plain objects of them. Tied weights stay tied.
 * Functions and instances of other classes are shared, and `#private` fields cannot be copied.
 */
export function deepcopy<Value>(original: Value): Value {
  const copies = new Map<unknown, unknown>();
  const copy = (value: unknown): unknown => {
    if (value instanceof Tensor && !copies.has(value)) copies.set(value, copyTensor(value));
    if (copies.has(value)) return copies.get(value);
    if (value instanceof Map && value.constructor === Map) {
      const map = new Map();
      copies.set(value, map);
      for (const [key, item] of value) map.set(copy(key), copy(item));
      return map;
    }
    const blank = blankOf(value);
    if (blank === undefined) return value;
    copies.set(value, blank);
    // The kinds of a module's members are copied already, so its fields are defined behind the registry's back.
    const fields = isModule(blank) ? blank[REGISTRY].fields : blank;
    for (const [key, field] of Object.entries(Object.getOwnPropertyDescriptors(value))) {
      if (isModule(value)) for (const item of [field.value].flat()) checkUnbound(value, key, item);
      Object.defineProperty(fields, key, 'value' in field ? { ...field, value: copy(field.value) } : field);
    }
    return blank;
  };
  return copy(original) as Value;
}
