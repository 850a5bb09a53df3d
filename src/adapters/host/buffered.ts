// Lets a loop over float64 or complex128 serve the other dtypes, a cache-sized chunk at a time.
import { type Cursor, type Loop, UNUSED, cursorOn } from './sweep.js';

const CHUNK = 1024;
let buffers: Cursor[] | undefined;

/** Wraps `loop` so that each input is first converted by its entry of `loads`, and the result by `store`, if any. */
export function buffered(loop: Loop, loads: readonly Loop[], store: Loop | null): Loop {
  const [result, ...staged] = (buffers ??= [0, 1, 2, 3].map(() =>
    cursorOn(new Float64Array(2 * CHUNK), UNUSED.geometry),
  ));
  return (count, out, a, b, c, scale) => {
    for (let done = 0; done < count; done += CHUNK) {
      const length = Math.min(CHUNK, count - done);
      for (let i = 0; i < loads.length; i++) {
        loads[i](length, staged[i], advanced(i === 0 ? a : i === 1 ? b : c, done), UNUSED, UNUSED, 1);
      }
      loop(length, store ? result : advanced(out, done), staged[0], staged[1], staged[2], scale);
      store?.(length, advanced(out, done), result, UNUSED, UNUSED, 1);
    }
  };
}

function advanced(cursor: Cursor, count: number): Cursor {
  const { array, geometry, at, step } = cursor;
  return count === 0 ? cursor : { array, geometry, at: at + count * step, step };
}
