/** Folding a row of the heap into one value, for reductions, softmax and norms. */
import { loop, unrolled } from './wasm/control.js';
import { type Int, type Pointer, type Vec, intVec, vec } from './wasm/values.js';

export interface Fold {
  readonly identity: number;
  combine(total: Vec, next: Vec): Vec;
}

export const FOLDS = {
  sum: { identity: 0, combine: (a, b) => a.add(b) },
  max: { identity: -Infinity, combine: (a, b) => a.max(b) },
  min: { identity: Infinity, combine: (a, b) => a.min(b) },
  /** Faster than `max`, but undefined on a row with a NaN. */
  quickMax: { identity: -Infinity, combine: (a, b) => a.atLeast(b) },
} satisfies Record<string, Fold>;

/** Sums restart after this many elements, so that rounding errors grow slowly. */
const STRETCH = 1024;

export function pairwise(fold: Fold, values: readonly Vec[]): Vec {
  if (values.length === 1) return values[0];
  const half = values.length >> 1;
  return fold.combine(pairwise(fold, values.slice(0, half)), pairwise(fold, values.slice(half)));
}

/** Which lanes of the vector that starts at `i` come before `count`. */
export const lanesBefore = (count: Int, i: Int): Vec => intVec(0, 1, 2, 3).lt(count.sub(i).splat());

/**
 * Folds the terms made from the elements of `row`, and gives the result in every lane.
 * `terms` gets several vectors at once, from element `i` on, so that their steps can overlap.
 */
export function foldRow(fold: Fold, row: Pointer, count: Int, terms = (values: Vec[], _i: Int): Vec[] => values): Vec {
  const termsAt = (i: Int, vectors: number): Vec =>
    pairwise(
      fold,
      terms(
        unrolled(vectors, (v) => row.plus(i).load(4 * v)),
        i,
      ),
    );
  const total = vec(fold.identity);
  const whole = count.floorTo(16);
  loop(0, whole, STRETCH, (start) => {
    const part = vec(fold.identity);
    loop(start, start.add(STRETCH).min(whole), 16, (i) => part.set(fold.combine(part, termsAt(i, 4))));
    total.set(fold.combine(total, part));
  });
  loop(whole, count, 4, (i) =>
    total.set(fold.combine(total, lanesBefore(count, i).select(termsAt(i, 1), fold.identity))),
  );
  const halves = fold.combine(total, total.shuffle([2, 3, 0, 1]));
  return fold.combine(halves, halves.shuffle([1, 0, 3, 2]));
}
