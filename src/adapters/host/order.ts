// The primitives that only compare elements. They work on float64 keys, whatever the dtype.
import { int64 } from '../../at/core/dtype.js';
import type { Tensor } from '../../at/core/tensor.js';
import { copyAs, numbersOf, produce } from './movement.js';
import { withLast } from './views.js';

function isExact(keys: Float64Array): boolean {
  for (let i = 0; i < keys.length; i++) if (Math.abs(keys[i]) >= 2 ** 53) return false;
  return true;
}

/** Row-major numbers that compare as the tensors' elements do: the elements, or their ranks where those would round. */
export function keysOf(...tensors: Tensor[]): Float64Array[] {
  const keys = tensors.map(numbersOf);
  if (tensors[0].dtype !== int64 || keys.every(isExact)) return keys;
  const longs = tensors.map((tensor) => copyAs(tensor, int64).storage.read(int64) as BigInt64Array);
  const sorted = BigInt64Array.from(longs.flatMap((each) => [...each])).sort();
  const ranks = new Map([...sorted].map((value, rank) => [value, rank]));
  return longs.map((each) => Float64Array.from(each, (value) => ranks.get(value) as number));
}

/** Calls `compute` with each line of `input` along `dim`, and the place for the matching line of `out`. */
function eachLine(
  out: Tensor,
  input: Tensor,
  dim: number,
  compute: (keys: Float64Array, start: number, length: number, positions: Float64Array, at: number) => void,
): void {
  const [keys] = keysOf(withLast(input, dim));
  const [length, outLength] = [input.sizes[dim] ?? 1, out.sizes[dim] ?? 1];
  produce(withLast(out, dim), (positions) => {
    for (let at = 0, start = 0; at < positions.length; at += outLength, start += length) {
      compute(keys, start, length, positions, at);
    }
  });
}

export function argReduce(out: Tensor, op: 'max' | 'min', input: Tensor, dim: number): void {
  const sign = op === 'max' ? 1 : -1;
  eachLine(out, input, dim, (keys, start, length, positions, at) => {
    let best = sign * keys[start];
    for (let i = 1; i < length && !Number.isNaN(best); i++) {
      const key = sign * keys[start + i];
      if (key <= best) continue;
      best = key;
      positions[at] = i;
    }
  });
}

export function argScan(out: Tensor, op: 'max' | 'min', input: Tensor, dim: number): void {
  const sign = op === 'max' ? 1 : -1;
  eachLine(out, input, dim, (keys, start, length, positions, at) => {
    for (let i = 0, best = 0; i < length; i++) {
      const key = keys[start + i];
      if (Number.isNaN(key) || sign * key >= sign * keys[start + best]) best = i;
      positions[at + i] = best;
    }
  });
}

const INSERTION_LENGTH = 12;
const RADIX_LENGTH = 256;

/** A stable sort of unsigned words by their bits from `lowest` on, which takes `order` along. */
function sortPairs(words: Int32Array, order: Int32Array, lowest: number): void {
  const { length } = words;
  const passes = Math.ceil((32 - lowest) / (length < 2 ** 12 ? 8 : 12));
  const bits = Math.ceil((32 - lowest) / passes);
  const [starts, mask] = [new Int32Array(2 ** bits + 1), 2 ** bits - 1];
  const [nextWords, nextOrder] = [new Int32Array(length), new Int32Array(length)];
  for (let shift = lowest; shift < 32; shift += bits) {
    starts.fill(0);
    for (let i = 0; i < length; i++) starts[((words[i] >>> shift) & mask) + 1]++;
    for (let digit = 1; digit <= mask; digit++) starts[digit] += starts[digit - 1];
    for (let i = 0; i < length; i++) {
      const place = starts[(words[i] >>> shift) & mask]++;
      nextWords[place] = words[i];
      nextOrder[place] = order[i];
    }
    words.set(nextWords);
    order.set(nextOrder);
  }
}

/** A stable sort of keys, none of them NaN or -0, that carry their positions along. */
class Sorter {
  readonly keys: Float64Array;
  readonly positions: Int32Array;
  private readonly spareKeys: Float64Array;
  private readonly sparePositions: Int32Array;

  constructor(capacity: number) {
    this.keys = new Float64Array(capacity);
    this.positions = new Int32Array(capacity);
    this.spareKeys = new Float64Array(capacity);
    this.sparePositions = new Int32Array(capacity);
  }

  sort(start: number, end: number): void {
    if (end - start <= INSERTION_LENGTH) return this.insert(start, end);
    if (end - start >= RADIX_LENGTH) return this.sortByDigits(end);
    const middle = (start + end) >>> 1;
    this.sort(start, middle);
    this.sort(middle, end);
    if (this.keys[middle - 1] > this.keys[middle]) this.merge(start, middle, end);
  }

  /** Sorts the first `count` keys by digits of their bits, the least significant first. */
  private sortByDigits(count: number): void {
    const words = new Int32Array(this.keys.buffer);
    const [digits, order] = [new Int32Array(count), this.sparePositions];
    for (let i = 0; i < count; i++) order[i] = i;
    for (const half of [0, 1]) {
      // Negative keys go first, and backwards. Integers and shorter floats leave the low bits empty.
      let used = half << 31;
      for (let i = 0; i < count; i++) {
        const word = words[2 * order[i] + half];
        digits[i] = word ^ ((words[2 * order[i] + 1] >> 31) | (half << 31));
        used |= word;
      }
      if (used !== 0) sortPairs(digits, order, 31 - Math.clz32(used & -used));
    }
    const { keys, positions, spareKeys } = this;
    for (let i = 0; i < count; i++) {
      spareKeys[i] = keys[order[i]];
      digits[i] = positions[order[i]];
    }
    keys.set(spareKeys.subarray(0, count));
    positions.set(digits);
  }

  private insert(start: number, end: number): void {
    const { keys, positions } = this;
    for (let next = start + 1; next < end; next++) {
      const key = keys[next];
      const position = positions[next];
      let at = next;
      for (; at > start && keys[at - 1] > key; at--) {
        keys[at] = keys[at - 1];
        positions[at] = positions[at - 1];
      }
      keys[at] = key;
      positions[at] = position;
    }
  }

  private merge(start: number, middle: number, end: number): void {
    const { keys, positions, spareKeys, sparePositions } = this;
    for (let i = start; i < middle; i++) {
      spareKeys[i] = keys[i];
      sparePositions[i] = positions[i];
    }
    for (let at = start, left = start, right = middle; left < middle; at++) {
      if (right < end && keys[right] < spareKeys[left]) {
        keys[at] = keys[right];
        positions[at] = positions[right++];
      } else {
        keys[at] = spareKeys[left];
        positions[at] = sparePositions[left++];
      }
    }
  }
}

export function argSort(out: Tensor, input: Tensor, dim: number, descending: boolean): void {
  const sign = descending ? -1 : 1;
  const wanted = out.sizes[dim] ?? 1;
  // Whenever the candidates fill this room, only the wanted ones stay, and the last of them bars worse ones.
  const room = 2 * wanted + INSERTION_LENGTH;
  const sorter = new Sorter(Math.min(room, input.sizes[dim] ?? 1));
  eachLine(out, input, dim, (keys, start, length, positions, at) => {
    const nans: number[] = [];
    let count = 0;
    for (let i = 0, bar = NaN; i < length; i++) {
      const key = sign * keys[start + i] + 0;
      if (key >= bar) continue;
      if (Number.isNaN(key)) nans.push(i);
      else {
        sorter.keys[count] = key;
        sorter.positions[count++] = i;
        if (count < room) continue;
        sorter.sort(0, count);
        count = wanted;
        bar = sorter.keys[wanted - 1];
      }
    }
    sorter.sort(0, count);
    const [firstNumber, firstNan] = descending ? [nans.length, 0] : [0, count];
    for (let i = 0; i < wanted; i++) {
      positions[at + i] =
        i >= firstNumber && i < firstNumber + count ? sorter.positions[i - firstNumber] : nans[i - firstNan];
    }
  });
}

export function searchSorted(out: Tensor, sorted: Tensor, values: Tensor, after: boolean): void {
  const [bounds, keys] = keysOf(sorted, values);
  const [length, perRow] = [sorted.sizes[1], values.sizes[1]];
  produce(out, (positions) => {
    for (let i = 0; i < positions.length; i++) {
      const start = Math.floor(i / perRow) * length;
      let low = 0;
      for (let high = length; low < high; ) {
        const middle = (low + high) >>> 1;
        if (after ? bounds[start + middle] > keys[i] : bounds[start + middle] >= keys[i]) high = middle;
        else low = middle + 1;
      }
      positions[i] = low;
    }
  });
}
