import { type Arguments, type Dynamic, isFloat, isNone, splitArguments, untranslated } from '../core/index.js';

/** Python's `repr`. */
export function repr(value: Dynamic): string {
  if (typeof value === 'string') return `'${value}'`;
  return Array.isArray(value) ? `[${value.map(repr).join(', ')}]` : str(value);
}

/** Python's `str`. */
export function str(value: Dynamic = ''): string {
  if (isNone(value)) return 'None';
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (isFloat(value) && Number.isInteger(Number(value))) return Number(value).toFixed(1);
  return Array.isArray(value) ? repr(value) : String(value);
}

/** Python's `format`. */
export function format(value: Dynamic, spec = ''): string {
  const digits = /^\.(\d+)f$/.exec(spec)?.[1];
  if (digits !== undefined) return Number(value).toFixed(Number(digits));
  return spec === '' ? str(value) : untranslated(`the format ${spec}`);
}

/** `template % values`. */
export const percent = (template: string, _values: Dynamic): string => untranslated(`the format ${template}`);

/** Python's `print`. */
export function print(...args: Arguments): void {
  const [values, { sep = ' ' }] = splitArguments(args);
  console.log(values.map((value) => str(value)).join(sep));
}

/** The methods of `str`. Each takes the string first. */
export const strMethods: Readonly<Record<string, (self: string, ...args: Arguments) => Dynamic>> = {};
