/** The tensor library's tuples with named items, such as the result of `x.max(0)`. */
import type { Dynamic } from '../core/index.js';

/** By their first field, the classes of those that no op gives. */
const CLASSES: Readonly<Record<string, string>> = {
  missing_keys: '_IncompatibleKeys',
  output: 'ASMoutput',
  primal: 'UnpackedDualTensor',
};

/** Undefined for any other array. */
export function resultRepr(items: Dynamic, repr: (value: unknown) => string): string | undefined {
  const names = Object.getOwnPropertyNames(items).filter((key) => /^[a-z]/i.test(key) && key !== 'length');
  if (names.length === 0 || names.some((name, i) => items[name] !== items[i])) return undefined;
  const fields = names.map((name, i) => `${name}=${repr(items[i])}`);
  if (items.__name__) return `torch.return_types.${items.__name__}(\n${fields.join(',\n')})`;
  const hasAllKeys = names[0] === 'missing_keys' && items.flat().length === 0;
  return hasAllKeys ? '<All keys matched successfully>' : `${CLASSES[names[0]] ?? ''}(${fields.join(', ')})`;
}
