import { Constant } from './constants.js';
import { isPythonInt } from './scalar.js';
import { Tensor } from './tensor.js';

export const isTfjsTensor = (value: unknown): boolean => 'dataId' in Object(value);

/** A value's type in Python's words, for messages. */
export function typeName(value: unknown): string {
  if (value === null || value === undefined) return 'NoneType';
  if (typeof value === 'number') return isPythonInt(value) ? 'int' : 'float';
  if (value instanceof Tensor) return 'Tensor';
  if (value instanceof Constant) return String(value);
  if (Array.isArray(value)) return `list of (${[...new Set(value.slice(0, 20).map(shallowTypeName))].join(', ')})`;
  if (isTfjsTensor(value)) return 'tf.Tensor';
  if (typeof value === 'object') return value.constructor?.name ?? 'object';
  return { bigint: 'int', boolean: 'bool', string: 'str' }[typeof value as string] ?? typeof value;
}

export const shallowTypeName = (value: unknown): string => (Array.isArray(value) ? 'list' : typeName(value));
