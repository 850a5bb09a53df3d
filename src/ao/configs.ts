import { checkValue, keepNames } from '../at/core/index.js';
import { binderOf } from '../at/dispatch/python-signature.js';

function groupSizeOf<Size>(name: string, declaration: string, values: readonly unknown[]): Size {
  const size = binderOf(name, declaration)(values).group_size as number | null;
  checkValue(
    size === null || (size >= 32 && Number.isInteger(Math.log2(size))),
    `${name}: group_size must be a power of two from 32 on, but got ${size}`,
  );
  return size as Size;
}

/** Eight bits for each weight, symmetric about zero, with a scale for each row or for each `group_size` weights. */
export class Int8WeightOnlyConfig {
  /** How many neighbouring weights share a scale. With `null`, the default, a whole row does. */
  readonly group_size: number | null;

  constructor(group_size?: number | null | { group_size?: number | null });
  constructor(...values: unknown[]) {
    this.group_size = groupSizeOf('Int8WeightOnlyConfig', 'int? group_size=None', values);
  }
}

/** Four bits for each weight, spread evenly from the least to the greatest of each `group_size` weights. */
export class Int4WeightOnlyConfig {
  /** How many neighbouring weights share a scale and an offset: 128 by default. Fewer are more exact, and larger. */
  readonly group_size: number;

  constructor(group_size?: number | { group_size?: number });
  constructor(...values: unknown[]) {
    this.group_size = groupSizeOf('Int4WeightOnlyConfig', 'int group_size=128', values);
  }
}

keepNames({ Int4WeightOnlyConfig, Int8WeightOnlyConfig });
