/** Softmax and normalisation, which make several passes over each row while it is in the cache. */
import { type DType, computeType } from '../../../at/core/dtype.js';
import { numelOf, range } from '../../../at/core/shape.js';
import type { Tensor } from '../../../at/core/tensor.js';
import { STEP, formatOf, loadStep, storeStep } from './convert.js';
import { FOLDS, foldRow } from './fold.js';
import { COLUMN_TABLE, FIRST, RESULT, ROW_TABLE, SECOND, THIRD } from './heap.js';
import { decay, log, reciprocal } from './math.js';
import { fill } from './rearrange.js';
import { load, store } from './transfer.js';
import { CHUNK, boxOf, forEachBox, permuted, reading, tileOf, writing } from './view.js';
import { loop, unrolled } from './wasm/control.js';
import { Kernel, variants } from './wasm/kernel.js';
import { Double, Int, Pointer, type Vec, mapInTurns, pointerTo } from './wasm/values.js';

/** Writes up to 15 elements past the row's end, which the next row then overwrites. */
function mapRow(out: Pointer, row: Pointer, length: Int, map: (x: Vec, i: Int, at: number) => Vec): void {
  loop(0, length, STEP, (i) =>
    storeStep(
      out.plus(i),
      loadStep(row.plus(i)).map((x, v) => map(x, i, v * x.lanes.count)),
    ),
  );
}

export const largestIn = (row: Pointer, length: Int): Vec => foldRow(FOLDS.quickMax, row, length);

/** Writes `exp(x - largest)` and returns the sum, into which any NaN finds its way. */
export function exponentiate(out: Pointer, row: Pointer, length: Int, largest: Vec): Vec {
  return foldRow(FOLDS.sum, row, length, (values, i) => {
    const weights = mapInTurns(values, (x) => decay(x.sub(largest)));
    storeStep(out.plus(i), weights);
    return weights;
  });
}

const softmaxRows = variants((isLog: boolean) =>
  variants(
    (dtype: DType) =>
      new Kernel([Int, Int], (rows, length) => {
        const [out, input] = [RESULT, FIRST].map((start) => pointerTo(start, formatOf(dtype)));
        loop(0, rows, 1, () => {
          const largest = largestIn(input, length);
          const sum = exponentiate(out, input, length, largest);
          const [logSum, scale] = [log(sum), reciprocal(sum)];
          mapRow(out, isLog ? input : out, length, (x) => (isLog ? x.sub(largest).sub(logSum) : x.mul(scale)));
          out.advance(length);
          input.advance(length);
        });
      }),
  ),
);

export function softmax(out: Tensor, input: Tensor, dim: number, isLog: boolean): void {
  const order = [...range(input.ndim).toSpliced(dim, 1), dim];
  const [source, target] = [permuted(reading(input), order), permuted(writing(out), order)];
  const length = input.sizes[dim];
  // Rows that lie across memory need many neighbours to be read in runs.
  const budget = input.strides[dim] === 1 ? CHUNK : 4 * CHUNK;
  forEachBox(source.sizes, tileOf(source.sizes, Math.max(length, budget)), (starts, sizes) => {
    load(FIRST, boxOf(source, starts, sizes));
    softmaxRows(isLog)(computeType(out.dtype)).run(numelOf(sizes) / length, length);
    store(boxOf(target, starts, sizes), RESULT);
  });
}

const [WEIGHT, BIAS, MEANS, SCALES] = [SECOND, THIRD, ROW_TABLE, COLUMN_TABLE];

const normalizeRows = variants(
  (dtype: DType) =>
    new Kernel([Int, Int, Double], (rows, length, epsilon) => {
      const format = formatOf(dtype);
      const [out, input, weights, biases, means, scales] = [RESULT, FIRST, WEIGHT, BIAS, MEANS, SCALES].map((start) =>
        pointerTo(start, format),
      );
      const count = length.splat().to(format.lanes);
      const eps = epsilon.to(format.lanes).shuffle(unrolled(format.lanes.count, () => 0));
      const meanOf = (term: (x: Vec) => Vec): Vec =>
        foldRow(FOLDS.sum, input, length, (values) => values.map(term)).div(count);
      loop(0, rows, 1, (row) => {
        // Measured from the first element, a constant row has exactly its value as its mean.
        const first = input.loadSplat();
        const origin = first.and(first.abs().lt(Infinity));
        const mean = origin.add(meanOf((x) => x.sub(origin)));
        const variance = meanOf((x) => x.sub(mean).mul(x.sub(mean)));
        const scale = reciprocal(variance.add(eps).sqrt());
        mapRow(out, input, length, (x, i, at) =>
          x.sub(mean).mul(scale).mul(weights.plus(i).load(at)).add(biases.plus(i).load(at)),
        );
        means.plus(row).storeLane(mean);
        scales.plus(row).storeLane(scale);
        out.advance(length);
        input.advance(length);
      });
    }),
);

export function normalize(
  out: Tensor,
  mean: Tensor,
  rstd: Tensor,
  input: Tensor,
  weight: Tensor | null,
  bias: Tensor | null,
  eps: number,
): void {
  const [length, dtype] = [input.sizes[1], computeType(input.dtype)];
  if (weight) load(WEIGHT, reading(weight));
  else fill(WEIGHT, length, 1, dtype);
  if (bias) load(BIAS, reading(bias));
  else fill(BIAS, length, -0, dtype);
  const [source, target, means, scales] = [reading(input), writing(out), writing(mean), writing(rstd)];
  forEachBox(input.sizes, tileOf(input.sizes, Math.max(length, CHUNK)), (starts, sizes) => {
    load(FIRST, boxOf(source, starts, sizes));
    normalizeRows(dtype).run(sizes[0], length, eps);
    store(boxOf(target, starts, sizes), RESULT);
    store(boxOf(means, [starts[0]], [sizes[0]]), MEANS);
    store(boxOf(scales, [starts[0]], [sizes[0]]), SCALES);
  });
}
