/**
 * Room in the heap for operands that come back unchanged, as weights do. An operand is admitted on its second use,
 * so activations, and weights that an optimizer rewrites at every step, never take any.
 */
import { sameShape } from '../../../at/core/shape.js';
import type { Storage } from '../../../at/core/storage.js';
import type { Geometry } from '../../../at/core/strides.js';
import { SCRATCH_END, createHeap, growHeap, heap, isShared, untilNewHeap } from './heap.js';

/** In elements: 512 MB, which holds GPT-2 small. */
const CAPACITY = 2 ** 27;
/** Kernels read a little past an operand's end. */
const SLACK = 2 ** 10;
const MAX_VIEWS_PER_STORAGE = 1024;

interface Entry extends Geometry {
  /** Null while the operand has no room. */
  at: number | null;
  size: number;
  lastUse: number;
}

/** An entry does not refer to its storage, so it keeps no tensor alive. Without a pause for finalizers, a dead one ages out. */
const known = new WeakMap<Storage, { writes: number; views: Entry[] }>();
/** In order of address. */
let residents: Entry[] = [];
let clock = 0;
let isWatching = false;

function forgetAll(): void {
  evict(() => true);
  isWatching = false;
}

/** A memory never shrinks, so a large one is replaced once the last weight in it has been collected. */
const collected = new FinalizationRegistry<Entry>((dead) => {
  evict((entry) => entry === dead);
  if (residents.length === 0 && heap.length > 2 * SCRATCH_END && !isShared) createHeap(false);
});

function viewsOf(storage: Storage): Entry[] {
  const record = known.get(storage);
  if (record?.writes === storage.writes && record.views.length <= MAX_VIEWS_PER_STORAGE) return record.views;
  for (const stale of record?.views ?? []) if (collected.unregister(stale)) evict((entry) => entry === stale);
  const views: Entry[] = [];
  known.set(storage, { writes: storage.writes, views });
  return views;
}

function evict(isVictim: (entry: Entry) => boolean): void {
  for (const entry of residents) if (isVictim(entry)) entry.at = null;
  residents = residents.filter((entry) => entry.at !== null);
}

/** Gives `entry` the first gap that is large enough. */
function place(entry: Entry): number | null {
  let start = SCRATCH_END;
  let next = 0;
  for (; next < residents.length; next++) {
    const at = residents[next].at as number;
    if (at - start >= entry.size) break;
    start = at + residents[next].size;
  }
  if (start + entry.size > SCRATCH_END + CAPACITY || !growHeap(start + entry.size + SLACK)) return null;
  if (!isWatching) untilNewHeap(forgetAll);
  isWatching = true;
  entry.at = start;
  residents.splice(next, 0, entry);
  return start;
}

/** The address of `size` elements that `fill` has made from a view of `storage`, or null if the view is not cached. */
export function cached(
  storage: Storage,
  { offset, sizes, strides }: Geometry,
  size: number,
  fill: (at: number) => void,
): number | null {
  const views = viewsOf(storage);
  const entry = views.find(
    (view) => view.offset === offset && sameShape(view.sizes, sizes) && sameShape(view.strides, strides),
  );
  if (entry === undefined) {
    views.push({ offset, sizes, strides, at: null, size, lastUse: ++clock });
    return null;
  }
  if (entry.at === null && size <= CAPACITY) {
    // Only what has lain idle since this operand's last use gives way, or a model too large to fit would thrash.
    let at = place(entry);
    if (at === null) {
      evict((other) => other.lastUse < entry.lastUse);
      at = place(entry);
    }
    if (at !== null) {
      fill(at);
      collected.unregister(entry);
      collected.register(storage, entry, entry);
    }
  }
  entry.lastUse = ++clock;
  return entry.at;
}
