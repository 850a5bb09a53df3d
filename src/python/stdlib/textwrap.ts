/** Python's `textwrap`. */
import { type Arguments, def } from '../core/index.js';

export function dedent(text: string): string {
  const tidy = text.replace(/^[ \t]+$/gm, '');
  const margins = Array.from(tidy.matchAll(/^[ \t]*(?=[^ \t\n])/gm), ([margin]) => margin);
  let common = margins[0] ?? '';
  while (!margins.every((margin) => margin.startsWith(common))) common = common.slice(0, -1);
  return tidy.replace(new RegExp(`^${common}`, 'gm'), '');
}

export const indent = (text: string, prefix: string): string => text.replace(/^(?=.*\S)/gm, () => prefix);

/** Runs of spaces, and words, which end after a hyphen between letters. */
const CHUNK = / +|[^ ]*?\p{L}{2}-(?=\p{L}-?\p{L})|[^ ]+/gu;

export const wrap = def(
  'wrap(text, width=, *, initial_indent=, subsequent_indent=)',
  (text: string, width: number = 70, first: string = '', later: string = ''): string[] => {
    const chunks: string[] = (text.replace(/\s/g, ' ').match(CHUNK) ?? []).reverse();
    const lines: string[] = [];
    while (chunks.length > 0) {
      const margin = lines.length > 0 ? later : first;
      const room = Math.max(width - margin.length, 1);
      if (lines.length > 0 && chunks.at(-1)?.startsWith(' ')) chunks.pop();
      let line = '';
      while (line.length + (chunks.at(-1)?.length ?? Infinity) <= room) line += chunks.pop();
      if ((chunks.at(-1)?.length ?? 0) > room) {
        const long = chunks.pop() as string;
        chunks.push(long.slice(room - line.length));
        line += long.slice(0, room - line.length);
      }
      if (line.trim() !== '') lines.push(margin + line.trimEnd());
    }
    return lines;
  },
);

export const fill = (text: string, ...args: Arguments): string => wrap(text, ...args).join('\n');

export const shorten = def(
  'shorten(text, width, *, placeholder=)',
  (text: string, width: number, placeholder: string = ' [...]'): string => {
    const whole = text.trim().replace(/\s+/g, ' ');
    if (whole.length <= width) return whole;
    const chunks: string[] = whole.match(CHUNK) ?? [];
    let length = placeholder.length;
    const kept = chunks.filter((chunk) => (length += chunk.length) <= width);
    return (kept.join('').trimEnd() + placeholder).trimStart();
  },
);
