/** Python's `bisect`. */
import { type AnyFunction, type Dynamic, call, def } from '../core/index.js';
import { bool, getitem, len, lt } from '../operators/index.js';

const HEADER = '(a, x, lo=, hi=, *, key=)';
const keyed = (key: Dynamic, item: unknown) => (key ? call(key, item) : item);

const search = (name: string, goesAfter: (x: unknown, item: unknown) => boolean): AnyFunction =>
  def(name + HEADER, (items, x, lo = 0, hi, key) => {
    let [low, high] = [lo, hi ?? len(items)];
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      if (goesAfter(x, keyed(key, getitem(items, middle)))) low = middle + 1;
      else high = middle;
    }
    return low;
  });

const insertion = (name: string, find: AnyFunction): AnyFunction =>
  def(name + HEADER, (items, x, lo, hi, key) => void items.splice(find(items, keyed(key, x), { lo, hi, key }), 0, x));

export const bisect_left = search('bisect_left', (x, item) => bool(lt(item, x)));
export const bisect_right = search('bisect_right', (x, item) => !bool(lt(x, item)));
export const insort_left = insertion('insort_left', bisect_left);
export const insort_right = insertion('insort_right', bisect_right);
export { bisect_right as bisect, insort_right as insort };
