/** The library's objects print themselves under this key, as they do in Node. */
const INSPECT = Symbol.for('nodejs.util.inspect.custom');
const MAX_DEPTH = 4;
const MAX_ITEMS = 100;

function formatItems<Item>(items: Iterable<Item>, formatItem: (item: Item) => string): string {
  const texts: string[] = [];
  for (const item of items) {
    if (texts.length === MAX_ITEMS) return `${texts.join(', ')}, ...`;
    texts.push(formatItem(item));
  }
  return texts.join(', ');
}

/** One argument of `console.log`, as text. A browser's console would show a tensor's fields instead of its values. */
export function format(value: unknown, depth = 0): string {
  if (typeof value === 'string' && depth > 0) return `'${value}'`;
  if (typeof value !== 'object' || value === null) return String(value);
  if (depth > MAX_DEPTH) return '...';
  const inner = (item: unknown): string => format(item, depth + 1);
  const entry = ([key, item]: [unknown, unknown]): string => `${inner(key)}: ${inner(item)}`;
  if (INSPECT in value) return String(value);
  if (value instanceof Map) return `{${formatItems(value, entry)}}`;
  if (Array.isArray(value) || value instanceof Set || (ArrayBuffer.isView(value) && Symbol.iterator in value)) {
    return `[${formatItems(value as Iterable<unknown>, inner)}]`;
  }
  const hasOwnText = 'toString' in value && value.toString !== Object.prototype.toString;
  return hasOwnText ? String(value) : `{${formatItems(Object.entries(value), entry)}}`;
}

/** The keys and values of what `console.table` takes apart: an array, a `Map` or a plain object. */
function cellsOf(value: unknown): [string, unknown][] | null {
  if (value instanceof Map) return Array.from(value, ([key, item]) => [format(key), item]);
  return Array.isArray(value) || (Object(value).constructor === Object && value)
    ? Object.entries(value as object)
    : null;
}

/** What `console.table` prints: a row for each item, and a column for each of their keys. */
export function formatTable(data: unknown, wanted?: readonly string[]): string {
  const items = cellsOf(data);
  if (items === null) return format(data);
  const rows = items
    .slice(0, MAX_ITEMS)
    .map(([index, item]) => new Map([['(index)', index], ...(cellsOf(item) ?? [['Values', item]])]));
  const columns = [...new Set(['(index)', ...(wanted ?? rows.flatMap((row) => [...row.keys()]))])].slice(0, MAX_ITEMS);
  const cell = (row: Map<string, unknown>, column: string): string =>
    row.has(column) ? format(row.get(column)).replace(/\n\s*/g, ' ') : '';
  const lines = [columns, ...rows.map((row) => columns.map((column) => cell(row, column)))];
  const widths = columns.map((_, i) => Math.max(...lines.map((line) => line[i].length)));
  const texts = lines.map((line) =>
    line
      .map((text, i) => text.padEnd(widths[i]))
      .join('  ')
      .trimEnd(),
  );
  return [...texts, ...(items.length > MAX_ITEMS ? ['...'] : [])].join('\n');
}
