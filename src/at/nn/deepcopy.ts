import { Tensor, isPlainObject } from '../core/index.js';
import { REGISTRY, isModule, ownBuffers } from './members.js';
import { Module } from './module.js';
import { Parameter } from './parameter.js';

function copyTensor(tensor: Tensor): Tensor {
  const data = tensor.detach().clone();
  return tensor instanceof Parameter
    ? new Parameter(data, tensor.requires_grad)
    : data.requires_grad_(tensor.requires_grad);
}

/** An empty object of the same kind, for the kinds that are copied field by field. */
function blankOf(value: unknown): object | undefined {
  if (Array.isArray(value)) return [];
  if (!isModule(value)) return isPlainObject(value) ? {} : undefined;
  const module: Module = Reflect.construct(Module, [], value.constructor);
  ownBuffers(value);
  const { order, buffers } = value[REGISTRY];
  Object.assign(module[REGISTRY], value[REGISTRY], { order: new Set(order), buffers: new Map(buffers) });
  return module;
}

/**
 * Python's `copy.deepcopy` for modules, tensors, and arrays and plain objects of them. Tied weights stay tied.
 * Functions and instances of other classes are shared, and `#private` fields cannot be copied.
 */
export function deepcopy<Value>(original: Value): Value {
  const copies = new Map<unknown, unknown>();
  const copy = (value: unknown): unknown => {
    if (value instanceof Tensor && !copies.has(value)) copies.set(value, copyTensor(value));
    if (copies.has(value)) return copies.get(value);
    const blank = blankOf(value);
    if (blank === undefined) return value;
    copies.set(value, blank);
    for (const [key, field] of Object.entries(Object.getOwnPropertyDescriptors(value))) {
      Object.defineProperty(blank, key, 'value' in field ? { ...field, value: copy(field.value) } : field);
    }
    return blank;
  };
  return copy(original) as Value;
}
