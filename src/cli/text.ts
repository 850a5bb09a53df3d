import type { ValueDescription } from '../at/inspect/program.js';
import type { FileSummary } from '../at/inspect/file.js';

/** Characters that steer a terminal, reorder a line or cannot be seen. */
const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;

const escaped = (char: string): string =>
  char.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** Text from a file, safe to print. */
export const printable = (text: string): string => text.replace(UNPRINTABLE, escaped);

/** One line of JSON. A number that JSON cannot hold becomes a string. */
export function toJson(value: unknown): string {
  const isBeyondJson = (item: unknown): boolean =>
    typeof item === 'bigint' || (typeof item === 'number' && !Number.isFinite(item));
  return printable(JSON.stringify(value, (_, item) => (isBeyondJson(item) ? String(item) : item)));
}

const MAX_COLUMN = 80;

function table(rows: readonly (readonly string[])[]): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths = (cells[0] ?? []).map((_, i) => cells.reduce((width, row) => Math.max(width, row[i].length), 0));
  return cells.map((row) =>
    `  ${row.map((cell, i) => cell.padEnd(Math.min(widths[i], MAX_COLUMN))).join('  ')}`.trimEnd(),
  );
}

export function tensorTable(values: readonly ValueDescription[]): string[] {
  return table(
    values.map(({ name, dtype, shape, value }) => {
      const detail = shape ? `[${shape.join(', ')}]` : value === undefined ? '' : toJson(value);
      return [name || '(unnamed)', dtype, detail];
    }),
  );
}

const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;

const section = (title: string, lines: string[]): string[] => (lines.length > 0 ? [`${title}:`, ...lines] : []);

export function formatSummary({ format, tensors, nbytes, metadata = {}, program }: FileSummary): string {
  const heading = `${format}: ${counted(tensors.length, 'tensor')}, ${counted(nbytes, 'byte')}`;
  if (program === undefined) {
    return [heading, ...tensorTable(tensors), ...section('Metadata', table(Object.entries(metadata)))].join('\n');
  }
  const ranges = Object.entries(program.ranges).map(([size, { min, max }]) => [
    size,
    max === null ? `${min ?? 0} or more` : `${min ?? 0} to ${max}`,
  ]);
  return [
    heading,
    ...section('Inputs', tensorTable(program.inputs)),
    ...section('Outputs', tensorTable(program.outputs)),
    ...section('Dynamic sizes', table(ranges)),
    ...section('Unsupported', table(program.unsupported.map((op) => [op]))),
  ].join('\n');
}
