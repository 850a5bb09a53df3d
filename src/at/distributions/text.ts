import { Tensor, type ScalarLike, formatFloat, formatNumber } from '../core/index.js';
import { Parameter } from '../nn/parameter.js';

/** What a Python f-string makes of a tensor: a plain 0-d one shows as its number. */
export function formatted(tensor: Tensor): string {
  if (tensor.ndim > 0 || tensor instanceof Parameter || tensor.dtype.is_complex) return String(tensor);
  const value = tensor.item<number | boolean>();
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  return tensor.dtype.is_floating_point ? formatFloat(value) : String(value);
}

export const formattedBound = (bound: Tensor | ScalarLike): string =>
  bound instanceof Tensor ? formatted(bound) : formatNumber(bound);
