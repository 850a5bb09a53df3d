/** NumPy's subscripts. They differ from PyTorch's in negative steps, and in ints beside index arrays. */
import * as at from '../../../../index.js';
import { type Dynamic, IndexError, isInt, isNone, isTuple } from '../../../core/index.js';
import { Ellipsis, boundsOf, isSlice } from '../../../operators/index.js';
import { isInexact, toTensor } from './operands.js';

function itemOf(item: Dynamic): Dynamic {
  if (isNone(item) || isInt(item) || isSlice(item) || item === Ellipsis || typeof item === 'boolean') return item;
  const index = toTensor(item);
  if (isInexact(index.dtype) && index.numel() > 0)
    throw new IndexError('arrays used as indices must be of integer (or boolean) type');
  return index.dtype === at.bool ? index : index.ndim === 0 ? index.item() : index.long();
}

function itemsOf(key: Dynamic): Dynamic[] {
  const items = (isTuple(key) ? key : [key]).map(itemOf);
  return items.some((item) => item instanceof at.Tensor)
    ? items.map((item) => (isInt(item) ? at.tensor([item]) : item))
    : items;
}

const isBackwards = (item: Dynamic): boolean => isSlice(item) && (item.step ?? 1) < 0;

function dimsTaken(item: Dynamic): number {
  if (item instanceof at.Tensor) return item.dtype === at.bool ? item.ndim : 1;
  return isInt(item) || isSlice(item) ? 1 : 0;
}

/** A negative step reads a flipped copy forwards. */
function read(x: at.Tensor, items: Dynamic[]): at.Tensor {
  const spare = items.reduce((left, item) => left - dimsTaken(item), x.ndim);
  const flipped: number[] = [];
  let next = 0;
  const forwards = items.map((item) => {
    const dim = next;
    next += item === Ellipsis ? spare : dimsTaken(item);
    if (!isBackwards(item)) return item;
    flipped.push(dim);
    const [start, stop, step] = boundsOf(item, x.size(dim));
    return at.indexing.Slice(x.size(dim) - 1 - start, x.size(dim) - 1 - stop, -step);
  });
  return (flipped.length > 0 ? x.flip(flipped) : x).index(forwards);
}

export function getitem(x: at.Tensor, key: Dynamic): at.Tensor {
  try {
    return read(x, itemsOf(key));
  } catch (error) {
    throw error instanceof at.IndexError ? new IndexError(error.message.replace('for dimension', 'for axis')) : error;
  }
}

/** The flat position of each element that a subscript picks. */
export const positionsIn = (x: at.Tensor, key: Dynamic): at.Tensor =>
  getitem(at.arange(x.numel()).reshape(x.shape), key);

export function setitem(x: at.Tensor, key: Dynamic, given: Dynamic): void {
  // A copy, since the value may overlap its place.
  const [items, value] = [itemsOf(key), toTensor(given, x.dtype).clone()];
  if (!items.some(isBackwards)) return void x.index_put_(items, value);
  const positions = positionsIn(x, key);
  x.put_(positions, value.expand(positions.shape));
}
