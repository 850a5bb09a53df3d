/** Pieces of TypeScript. Every text of the user's passes through here, so that it stays text. */
import type { Trivia } from '../parse/index.js';

/** An expression in brackets. All compound ones have them, and the formatter drops those that are not needed. */
export const grouped = (code: string): string => `(${code})`;

export const listed = (items: readonly string[]): string => items.join(', ');

export const array = (items: readonly string[]): string => `[${listed(items)}]`;

export const lines = (parts: readonly (string | false | undefined)[]): string => parts.filter(Boolean).join('\n');

export const braced = (body: string): string => `{\n${body}\n}`;

const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029\ufeff]/gu;

const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

export const quoted = (text: string): string => JSON.stringify(text).replace(UNPRINTABLE, escaped);

/** Text as it stands between backticks. */
export const inTemplate = (text: string): string =>
  quoted(text)
    .slice(1, -1)
    .replace(/\\.|`|\$(?=\{|$)/g, (found) => (found === '\\"' ? '"' : found.length > 1 ? found : `\\${found}`));

/** In an object literal, a bare `__proto__` would set the prototype. */
export const keyed = (name: string, value: string): string =>
  name === '__proto__' ? `['__proto__']: ${value}` : name === value ? name : `${name}: ${value}`;

export const record = (entries: readonly string[]): string => `{ ${listed(entries)} }`;

/** Tools act on comments such as `@ts-nocheck`, so those are set off with a mark. */
const inert = (text: string): string =>
  text.replace(UNPRINTABLE, ' ').replace(/@(?=ts-|jsx)|(?=prettier-ignore|sourceMappingURL|sourceURL)/g, '$&·');

export const comment = (text: string): string => `// ${inert(text).replace(/^ /, '')}`.trimEnd();

export function docComment(text: string | undefined): string {
  if (!text) return '';
  const rows = text.split('\n').map((row) => inert(row).replaceAll('*/', '*\\/'));
  return rows.length === 1
    ? `/** ${rows[0]} */`
    : ['/**', ...rows.map((row) => ` * ${row}`.trimEnd()), ' */'].join('\n');
}

/** Starts a comment that says from which line of Python the next line comes. No text of the user's holds it. */
export const LINE_MARK = '//\x01';

export const lineMark = (line: number): string => `${LINE_MARK}${line}`;

/** Puts a statement's comments around its code. */
export function withTrivia({ comments = [], trailingComment, followsBlankLine }: Trivia, code: string): string {
  const trailing = trailingComment === undefined ? '' : ` ${comment(trailingComment)}`;
  const text = lines([...comments.map(comment), code + trailing]);
  return text && followsBlankLine ? `\n${text}` : text;
}
