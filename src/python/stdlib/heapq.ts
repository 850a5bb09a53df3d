/** Python's `heapq`. Items end up where Python puts them, since programs print their heaps. */
import { sorted } from '../builtins/index.js';
import { type Dynamic, IndexError, def } from '../core/index.js';
import { bool, lt } from '../operators/index.js';

const isLess = (a: unknown, b: unknown): boolean => bool(lt(a, b));

function swap(heap: Dynamic[], i: number, j: number): number {
  [heap[i], heap[j]] = [heap[j], heap[i]];
  return j;
}

function rise(heap: Dynamic[], from: number, top: number): void {
  for (let i = from; i > top && isLess(heap[i], heap[(i - 1) >> 1]); ) i = swap(heap, i, (i - 1) >> 1);
}

/** Takes an item down to a leaf by way of the smaller children, and lets it rise from there. */
function settle(heap: Dynamic[], top: number): void {
  let i = top;
  for (let left; (left = 2 * i + 1) < heap.length; ) {
    i = swap(heap, i, left + 1 < heap.length && !isLess(heap[left], heap[left + 1]) ? left + 1 : left);
  }
  rise(heap, i, top);
}

export const heappush = (heap: Dynamic[], item: Dynamic): void => rise(heap, heap.push(item) - 1, 0);

export function heapreplace(heap: Dynamic[], item: Dynamic): Dynamic {
  if (heap.length === 0) throw new IndexError('index out of range');
  const [smallest] = heap.splice(0, 1, item);
  settle(heap, 0);
  return smallest;
}

export const heappop = (heap: Dynamic[]): Dynamic => (heap.length === 1 ? heap.pop() : heapreplace(heap, heap.pop()));

export const heappushpop = (heap: Dynamic[], item: Dynamic): Dynamic =>
  heap.length > 0 && isLess(heap[0], item) ? heapreplace(heap, item) : item;

export function heapify(heap: Dynamic[]): void {
  for (let i = (heap.length >> 1) - 1; i >= 0; i--) settle(heap, i);
}

const extremes = (name: string, reverse: boolean) =>
  def(`${name}(n, iterable, key=)`, (n: number, items: Dynamic, key?: Dynamic): Dynamic[] =>
    sorted(items, { key, reverse }).slice(0, Math.max(n, 0)),
  );

export const nsmallest = extremes('nsmallest', false);
export const nlargest = extremes('nlargest', true);
