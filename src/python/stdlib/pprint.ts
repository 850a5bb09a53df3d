/** Python's `pprint`. It breaks dicts, lists and tuples over lines, but no string. */
import { sorted } from '../builtins/index.js';
import {
  type Dynamic,
  type Keywords,
  def,
  entriesOf,
  isSize,
  isTuple,
  splitArguments,
  typeName,
} from '../core/index.js';
import { print, repr } from '../text/index.js';

interface Container {
  readonly open: string;
  readonly close: string;
  /** Each item, after its key and colon if it has those. */
  readonly items: readonly (readonly [label: string, item: unknown])[];
}

function containerOf(value: Dynamic, sortsDicts: boolean): Container | undefined {
  if (typeName(value) === 'dict') {
    const entries: unknown[][] = sortsDicts
      ? sorted(entriesOf(value), { key: ([key]: unknown[]) => key })
      : entriesOf(value);
    return { open: '{', close: '}', items: entries.map(([key, item]) => [`${repr(key)}: `, item] as const) };
  }
  if (value?.constructor !== Array || isSize(value)) return undefined;
  const items = value.map((item: unknown) => ['', item] as const);
  return isTuple(value)
    ? { open: '(', close: items.length === 1 ? ',)' : ')', items }
    : { open: '[', close: ']', items };
}

export const pformat = def(
  'pformat(object, indent=, width=, *, sort_dicts=)',
  (object: Dynamic, indent: number = 1, width: number = 80, sortsDicts: boolean = true): string => {
    function flat(value: unknown): string {
      const { open, close, items } = containerOf(value, sortsDicts) ?? {};
      return items ? `${open}${items.map(([label, item]) => label + flat(item)).join(', ')}${close}` : repr(value);
    }
    /** `after` counts the characters that will follow on the last line. */
    function laidOut(value: unknown, column: number, after: number): string {
      const [line, container] = [flat(value), containerOf(value, sortsDicts)];
      if (container === undefined || column + line.length + after <= width) return line;
      const { open, close, items } = container;
      const rows = items.map(
        ([label, item], i) =>
          label + laidOut(item, column + indent + label.length, i === items.length - 1 ? after + close.length : 1),
      );
      return open.padEnd(indent) + rows.join(`,\n${' '.repeat(column + indent)}`) + close;
    }
    return laidOut(object, 0, 0);
  },
);

export const pprint = def(
  'pprint(object, stream=, indent=, width=, *, sort_dicts=)',
  (object: Dynamic, file?: Dynamic, indent?: number, width?: number, sort_dicts?: boolean): void =>
    print(pformat(object, { indent, width, sort_dicts }), { file }),
);

export function pp(object: Dynamic, ...args: Dynamic[]): void {
  const [positional, keywords]: [Dynamic[], Keywords] = splitArguments(args);
  pprint(object, ...positional, { sort_dicts: false, ...keywords });
}
