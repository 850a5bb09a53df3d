/** Lends the heap to the factorisations, with kernels for the column operations that they spend their time in. */
import type { Workspace } from '../../../at/core/primitives/linalg.js';
import { FOLDS, foldRow } from './fold.js';
import { FIRST, Heap, SCRATCH_BYTES, currentHeap, inHeap } from './heap.js';
import { loop, loopWithTail, unrolled } from './wasm/control.js';
import { Kernel } from './wasm/kernel.js';
import { F64 } from './wasm/lanes.js';
import { Double, Int, type Pointer, type Vec, pointerTo } from './wasm/values.js';

const at = (position: Int): Pointer => pointerTo(0, F64).plus(position);

/** Replaces the elements of the first of two columns, or of both. */
function update(columns: Pointer[], length: Int, formula: (a: Vec, b: Vec) => Vec[]): void {
  loopWithTail(length, 8, (i, width) => {
    const [a, b] = columns.map((column) => column.plus(i));
    unrolled(Math.ceil(width / 2), (v) =>
      formula(a.load(2 * v), b.load(2 * v)).forEach((result, which) =>
        [a, b][which].store(result, 2 * v, Math.min(width, 2)),
      ),
    );
  });
}

const addScaled = new Kernel(
  [Int, Int, Int, Int, Int, Int, Int],
  (target, targetStep, source, sourceStep, factors, count, length) =>
    loop(0, count, 1, (k) => {
      const factor = at(factors.add(k)).loadSplat();
      const columns = [at(target.add(k.mul(targetStep))), at(source.add(k.mul(sourceStep)))];
      update(columns, length, (y, x) => [x.mul(factor).add(y)]);
    }),
);

const dots = new Kernel([Int, Int, Int, Int, Int, Int], (results, vector, columns, step, count, length) =>
  loop(0, count, 1, (k) => {
    const products = (values: Vec[], i: Int): Vec[] =>
      values.map((x, v) =>
        x.mul(
          at(vector)
            .plus(i)
            .load(2 * v),
        ),
      );
    at(results.add(k)).storeLane(foldRow(FOLDS.sum, at(columns.add(k.mul(step))), length, products));
  }),
);

const rotate = new Kernel([Int, Int, Int, Double, Double], (p, q, length, cos, sin) =>
  update([at(p), at(q)], length, (x, y) => [x.mul(cos).add(y.mul(sin)), y.mul(cos).sub(x.mul(sin))]),
);

export const MAX_WORKSPACE = 2 ** 27;

export function withWorkspace(length: number, body: (workspace: Workspace) => void): void {
  const missing = 4 * FIRST + 8 * length - SCRATCH_BYTES;
  inHeap(missing > 0 ? new Heap(currentHeap.isShared, missing) : undefined, () => {
    const data = new Float64Array(currentHeap.memory.buffer, 4 * FIRST, length);
    body({ data, addScaled: addScaled.run, dots: dots.run, rotate: rotate.run });
  });
}
