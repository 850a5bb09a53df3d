/** Python's text for the settings that modules print. */
import { formatFloat } from '../core/index.js';

/** Python's `str` of a setting, in which a list is a tuple. With `isFloat`, a whole number is a float too. */
export function formatSetting(value: unknown, isFloat = false): string {
  if (value === null || value === undefined) return 'None';
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (typeof value === 'number' && (isFloat || !Number.isInteger(value))) return formatFloat(value);
  if (!Array.isArray(value)) return String(value);
  return `(${value.map((item) => formatSetting(item, isFloat)).join(', ')}${value.length === 1 ? ',' : ''})`;
}

/** `name(lines)`, with one indented line each. */
export function formatBlock(name: string, lines: readonly string[]): string {
  const indented = lines.map((line) => `  ${line.replace(/\n(?!\n)/g, '\n  ')}\n`);
  return `${name}(${lines.length > 0 ? '\n' : ''}${indented.join('')})`;
}
