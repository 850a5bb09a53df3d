/** Numbers, strings and containers that are written out. */
import {
  type DictDisplay,
  type Display,
  type Field,
  type FormatString,
  type NumberLiteral,
  stringIn,
} from '../parse/index.js';
import { spread } from './arguments.js';
import type { Mode, Writer } from './context.js';
import { marked } from './operators.js';
import { array, grouped, inTemplate, keyed, quoted, record } from './text.js';

export function number(writer: Writer, { text, kind }: NumberLiteral, mode: Mode): string {
  if (kind === 'imaginary') return writer.file.call('complex', '0', text);
  const isWhole = Number.isSafeInteger(Number(text));
  if (kind === 'int') return grouped(isWhole ? text : `${text}n as ${writer.file.dynamic}`);
  return marked(writer, grouped(text), isWhole ? mode : 'loose');
}

export const bytes = (text: string): string =>
  `Uint8Array.of(${Array.from(text, (one) => one.charCodeAt(0)).join(', ')})`;

const CONVERSIONS: Readonly<Record<string, string>> = { r: 'repr', s: 'str', a: 'ascii' };

function field(writer: Writer, { value, conversion, spec }: Field): string {
  const { file } = writer;
  const { is, isOptional, isClaimed } = writer.kind(value);
  // With a floating format, an int reads as the float would.
  const isFloating = !conversion && /[feg%]$/.test(String(spec?.parts.at(-1)));
  const code = writer.value(value, isFloating ? 'loose' : 'exact');
  const converted = conversion ? file.call(CONVERSIONS[conversion], code) : code;
  if (spec) return file.call('format', converted, formatString(writer, spec));
  return conversion || ((is === 'str' || is === 'int') && !isOptional && !isClaimed)
    ? converted
    : file.call('format', code);
}

export function formatString(writer: Writer, { parts }: FormatString): string {
  if (parts.every((part) => typeof part === 'string')) return quoted(parts.join(''));
  return `\`${parts.map((part) => (typeof part === 'string' ? inTemplate(part) : `\${${field(writer, part)}}`)).join('')}\``;
}

export function display(writer: Writer, { type, items }: Display, mode: Mode): string {
  const code = array(items.map((item) => spread(writer, item, mode === 'loose' ? mode : 'exact')));
  return type === 'list' || (type === 'tuple' && mode !== 'exact') ? code : writer.file.call(type, code);
}

/** JavaScript puts the keys that look like numbers first, so only names go in an object literal. */
export function dict(writer: Writer, { entries }: DictDisplay): string {
  const hasNames = entries.every(({ key }) => key === undefined || /^[a-z_]\w*$/i.test(stringIn(key) ?? ''));
  const sources: (string | string[])[] = [];
  for (const { key, value } of entries) {
    if (key === undefined) sources.push(writer.value(value));
    else {
      const entry = hasNames
        ? keyed(stringIn(key) as string, writer.value(value))
        : array([writer.value(key), writer.value(value)]);
      const last = sources.at(-1);
      if (Array.isArray(last)) last.push(entry);
      else sources.push([entry]);
    }
  }
  return writer.file.call(
    'dict',
    ...sources.map((source) => (Array.isArray(source) ? (hasNames ? record : array)(source) : source)),
  );
}
