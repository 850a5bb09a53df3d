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
