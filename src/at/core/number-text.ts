import { Category } from './dtype.js';
import { type ScalarLike, categoryOf, toNumber } from './scalar.js';

/** The shortest digits of a number, with an exponent below 1e-4 and from `10 ** limit` on. */
function general(value: number, limit: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'nan' : value > 0 ? 'inf' : '-inf';
  const size = Math.abs(value);
  if (size === 0) return Object.is(value, -0) ? '-0' : '0';
  return size >= 1e-4 && size < 10 ** limit ? String(value) : value.toExponential().replace(/(e.)(\d)$/, '$10$2');
}

/** A double as C++ prints it in messages: six digits, and no trailing zeros. */
export function formatDouble(value: number): string {
  return general(value === 0 ? value : Number(value.toPrecision(6)), 6);
}

/** A float as Python prints it, also where it is whole. */
export function formatFloat(value: number): string {
  return general(value, 16).replace(/^-?\d+$/, '$&.0');
}

/** A real number as Python prints it: `2`, `2.0`, `1e-05` or `True`. */
export function formatNumber(value: ScalarLike): string {
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  return categoryOf(value) === Category.integer ? String(value) : formatFloat(toNumber(value));
}
