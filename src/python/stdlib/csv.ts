/** Python's `csv`, in its default dialect with any delimiter. */
import { list } from '../builtins/index.js';
import { type Arguments, Dict, type Dynamic, Signature, def, isNone, iter, next } from '../core/index.js';
import { str } from '../text/index.js';
import { escape, finditer } from './re.js';

function* rowsOf(lines: Dynamic, delimiter: string): Generator<string[]> {
  const field = `${escape(delimiter)}(?:"((?:[^"]|"")*)")?([^${escape(delimiter)}]*)`;
  let record = '';
  for (const line of iter(lines)) {
    record += line;
    if (record.split('"').length % 2 === 0) continue;
    const text = record.replace(/\r?\n$/, '');
    record = '';
    const fields = text === '' ? [] : [...finditer(field, delimiter + text)];
    yield fields.map((match) => (match.group(1) ?? '').replaceAll('""', '"') + match.group(2));
  }
}

export const reader = def(
  'reader(lines, *, delimiter=)',
  (lines: Dynamic, delimiter: string = ','): Dynamic => iter(rowsOf(lines, delimiter)),
);

class Writer {
  constructor(
    private readonly file: Dynamic,
    private readonly delimiter = ',',
    private readonly lineterminator = '\r\n',
  ) {}

  writerow(row: Dynamic): void {
    const quoted = (text: string) =>
      /["\r\n]/.test(text) || text.includes(this.delimiter) ? `"${text.replaceAll('"', '""')}"` : text;
    this.file.write(
      list(row)
        .map((value) => quoted(isNone(value) ? '' : str(value)))
        .join(this.delimiter) + this.lineterminator,
    );
  }

  writerows(rows: Dynamic): void {
    for (const row of iter(rows)) this.writerow(row);
  }
}

export const writer = def(
  'writer(file, *, delimiter=, lineterminator=)',
  (file: Dynamic, delimiter?: string, end?: string): Dynamic => new Writer(file, delimiter, end),
);

export class DictWriter extends Writer {
  readonly fieldnames: string[];

  constructor(...args: Arguments) {
    const [file, names, delimiter, end] = new Signature(
      'DictWriter',
      'f, fieldnames, *, delimiter=, lineterminator=',
    ).bind(args);
    super(file, delimiter, end);
    this.fieldnames = list(names);
  }

  writeheader(): void {
    super.writerow(this.fieldnames);
  }

  override writerow(row: Dict): void {
    super.writerow(this.fieldnames.map((name) => row.get(name)));
  }
}

export class DictReader {
  readonly fieldnames: string[];
  private readonly rows: Iterable<string[]>;

  constructor(...args: Arguments) {
    const [lines, names, delimiter] = new Signature('DictReader', 'f, fieldnames=, *, delimiter=').bind(args);
    this.rows = reader(lines, { delimiter });
    this.fieldnames = names ?? next(this.rows, null);
  }

  *[Symbol.iterator](): Generator<Dict> {
    for (const row of this.rows)
      if (row.length > 0) yield new Dict(this.fieldnames.map((name, i) => [name, row[i] ?? null]));
  }
}
