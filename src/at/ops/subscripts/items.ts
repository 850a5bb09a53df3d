import { INSPECT, Tensor, checkType, firstElement, isIntegral } from '../../core/index.js';

export type Bound = number | bigint | Tensor | null | undefined;

function toBound(bound: unknown): number | null {
  if (bound === null || bound === undefined) return null;
  const isIndexTensor = bound instanceof Tensor && isIntegral(bound.dtype) && bound.numel() === 1;
  checkType(
    isIndexTensor || typeof bound === 'bigint' || Number.isInteger(bound),
    'slice indices must be integers or None or have an __index__ method',
  );
  return Number(isIndexTensor ? firstElement(bound) : bound);
}

/** Python's `start:stop:step`. */
export class SliceItem {
  readonly start: number | null;
  readonly stop: number | null;
  readonly step: number | null;

  constructor(start: unknown, stop: unknown, step: unknown) {
    this.start = toBound(start);
    this.stop = toBound(stop);
    this.step = toBound(step);
  }

  toString(): string {
    return `slice(${this.start ?? 'None'}, ${this.stop ?? 'None'}, ${this.step ?? 'None'})`;
  }

  /** @internal */
  [INSPECT](): string {
    return this.toString();
  }
}

/** `start:stop:step` in a subscript. As in libtorch, `Slice()` is `:` and `Slice(1)` is `1:`. */
export function Slice(start?: Bound, stop?: Bound, step?: Bound): SliceItem {
  return new SliceItem(start, stop, step);
}

/** `...` in a subscript. */
export const Ellipsis: unique symbol = Symbol('Ellipsis');

/** `None` in a subscript, which inserts a dimension. */
export const None = null;

type IndexList = readonly (number | bigint | boolean | Tensor | IndexList)[] | ArrayBufferView;

/** What stands between two commas of a subscript. A nested array is a list of positions. */
export type IndexItem = number | bigint | boolean | null | undefined | Tensor | SliceItem | typeof Ellipsis | IndexList;
