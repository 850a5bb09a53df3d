/** Folding a row of the heap into one value, for reductions, softmax and norms. Lanes have four or eight bytes. */
import { loop, unrolled } from './wasm/control.js';
import { I32, type Lanes } from './wasm/lanes.js';
import { type Int, type Pointer, type Vec, constant, vec } from './wasm/values.js';

export interface Fold {
  readonly identity: number;
  combine(total: Vec, next: Vec): Vec;
}

export const FOLDS = {
  sum: { identity: 0, combine: (a, b) => a.add(b) },
  prod: { identity: 1, combine: (a, b) => a.mul(b) },
  max: { identity: -Infinity, combine: (a, b) => a.max(b) },
  min: { identity: Infinity, combine: (a, b) => a.min(b) },
  /** Faster than `max`, but undefined on a row with a NaN. */
  quickMax: { identity: -Infinity, combine: (a, b) => a.atLeast(b) },
} satisfies Record<string, Fold>;

/** For integers, the ends of their range stand for the infinities. */
export function identityOf({ identity }: Fold, { isFloat, bytes }: Lanes): number | bigint {
  const bound = 2n ** BigInt(8 * bytes - 1);
  return isFloat || Number.isFinite(identity) ? identity : identity < 0 ? -bound : bound - 1n;
}

/** Sums restart after this many elements, so that rounding errors grow slowly. */
const STRETCH = 1024;

export function pairwise(fold: Fold, values: readonly Vec[]): Vec {
  if (values.length === 1) return values[0];
  const half = values.length >> 1;
  return fold.combine(pairwise(fold, values.slice(0, half)), pairwise(fold, values.slice(half)));
}

/** Which of the `lanes` of the vector that starts at `i` come before `count`. */
export const lanesBefore = (count: Int, i: Int, lanes: number): Vec =>
  constant(lanes === 4 ? [0, 1, 2, 3] : [0, 0, 1, 1], I32).lt(count.sub(i).splat());

/**
 * Folds the terms made from the elements of `row`, and gives the result in every lane.
 * `terms` gets several vectors at once, from element `i` on, so that their steps can overlap.
 */
export function foldRow(fold: Fold, row: Pointer, count: Int, terms = (values: Vec[], _i: Int): Vec[] => values): Vec {
  const { lanes } = row.format;
  const identity = identityOf(fold, lanes);
  const termsAt = (i: Int, vectors: number): Vec =>
    pairwise(
      fold,
      terms(
        unrolled(vectors, (v) => row.plus(i).load(lanes.count * v)),
        i,
      ),
    );
  const total = vec(identity, lanes);
  const whole = count.floorTo(4 * lanes.count);
  loop(0, whole, STRETCH, (start) => {
    const part = vec(identity, lanes);
    loop(start, start.add(STRETCH).min(whole), 4 * lanes.count, (i) => part.set(fold.combine(part, termsAt(i, 4))));
    total.set(fold.combine(total, part));
  });
  loop(whole, count, lanes.count, (i) =>
    total.set(fold.combine(total, lanesBefore(count, i, lanes.count).select(termsAt(i, 1), identity))),
  );
  const halves = fold.combine(total, total.shuffle([1, 0]));
  return lanes.count === 2 ? halves : fold.combine(halves, halves.shuffle([1, 0, 3, 2]));
}
