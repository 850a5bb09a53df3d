/** Windows that stay within one channel: depthwise convolution and pooling. Four neighbouring places make a vector. */
import { float32 } from '../../../at/core/dtype.js';
import type { PoolWindow } from '../../../at/core/primitives/network.js';
import { type Shape, numelOf } from '../../../at/core/shape.js';
import { contiguousStrides } from '../../../at/core/strides.js';
import { type Tensor, newTensor } from '../../../at/core/tensor.js';
import { COLUMN_TABLE, FIRST, FOURTH, RESULT, ROW_TABLE, SECOND, THIRD, ZEROS } from './heap.js';
import { load, store } from './transfer.js';
import { CHUNK, type View, boxOf, dot, forEachBox, forEachIndex, reading, writing } from './view.js';
import { loop, unrolled } from './wasm/control.js';
import { Kernel, variants } from './wasm/kernel.js';
import { Int, Pointer, type Vec, pointerTo, vec } from './wasm/values.js';
import { loadWindows, spatialSteps, tileOfPlaces, writeOffsets } from './windows.js';

/** A kernel's taps are unrolled, so there cannot be too many. */
export const MAX_TAPS = 128;

const [WEIGHTS, BIASES, IMAGE, TAPS_FOUND] = [FIRST, THIRD, SECOND, FOURTH];

/** Given a channel's weights and bias, a function from each line of taps to the results. */
type Combiner = (weights: Pointer, bias: Pointer, taps: number) => (lines: Vec[][]) => Vec[];

const COMBINERS = {
  weighted(weights, bias, taps) {
    const [factors, start] = [unrolled(taps, (tap) => weights.loadSplat(tap)), bias.loadSplat()];
    const sum = (terms: Vec[]): Vec => terms.reduce((total, term) => total.add(term));
    return (lines) => [
      sum([start, ...lines.map((line, i) => sum(line.map((x, j) => x.mul(factors[i * line.length + j]))))]),
    ];
  },
  max: () => (lines) => {
    const taps = lines.flat();
    const best = taps.reduce((largest, x) => largest.atLeast(x));
    // A mask of all ones is a NaN.
    return [taps.reduce((result, x) => result.or(x.ne(x)), best)];
  },
  /** Also gives the winning tap, or -1 if every tap is -∞. */
  argMax: () => (lines) =>
    lines.flat().reduce(
      ([best, found], x, tap) => {
        const wins = x.gt(best).or(x.ne(x));
        return [wins.select(x, best), wins.select(tap, found)];
      },
      [vec(-Infinity), vec(-1)],
    ),
} satisfies Record<string, Combiner>;

type Kind = keyof typeof COMBINERS;

function loadEvery(stride: number, source: Pointer, at: number): Vec {
  if (stride === 1) return source.load(at);
  if (stride === 2) return source.load(at).shuffle([0, 2, 4, 6], source.load(at + 4));
  return [1, 2, 3].reduce((lanes, lane) => source.loadLane(lanes, lane, at + lane * stride), source.loadSplat(at));
}

/** `ROW_TABLE` has the offset of each line of taps, and `COLUMN_TABLE` that of each row of places. */
const stencilKernel = variants((key: string) => {
  const [kind, lineCount, lineTaps, stride, dilation] = JSON.parse(key) as [Kind, ...number[]];
  return new Kernel([Pointer, Int, Int, Int, Int, Int], (biases, images, channels, area, rows, width) => {
    const [image, out] = [pointerTo(IMAGE), pointerTo(0)];
    loop(0, images, 1, () =>
      loop(0, channels, 1, (channel) => {
        const taps = lineCount * lineTaps;
        const combine = COMBINERS[kind](pointerTo(WEIGHTS).plus(channel.mul(taps)), biases.plus(channel), taps);
        loop(0, rows, 1, (row) => {
          const corner = image.plus(pointerTo(COLUMN_TABLE).plus(row).loadInt());
          const lines = unrolled(lineCount, (line) => corner.plus(pointerTo(ROW_TABLE).loadInt(line)));
          loop(0, width, 4, (x) => {
            const starts = lines.map((line) => line.plus(x.mul(stride)));
            const results = combine(
              starts.map((start) => unrolled(lineTaps, (tap) => loadEvery(stride, start, tap * dilation))),
            );
            results.forEach((result, i) => out.plus(x).store(result, [RESULT, TAPS_FOUND][i]));
          });
          out.advance(width);
        });
        image.advance(area);
      }),
    );
  });
});

/** `outs` are [batch, channels, …places], `weights` are [channels, …kernel] and `bias` is [channels]. */
export function stencil(
  kind: Kind,
  outs: readonly View[],
  image: View,
  window: PoolWindow,
  weights?: View,
  bias?: View,
): void {
  const { kernel, stride, dilation } = window;
  const lines = kernel.slice(0, -1);
  const { run } = stencilKernel(JSON.stringify([kind, numelOf(lines), kernel.at(-1), stride.at(-1), dilation.at(-1)]));
  const { sizes } = outs[0];
  // Channels that are interleaved in memory need many neighbours to be read in runs.
  const budget = Math.min(image.strides[1] === 1 ? 4 * CHUNK : CHUNK / 2, 4096 * numelOf(sizes.slice(2)));
  forEachBox(sizes, tileOfPlaces(sizes, window, 1, budget), (starts, box) => {
    const strides = loadWindows(IMAGE, image, window, starts, box, weights ? 0 : -Infinity);
    if (weights) load(WEIGHTS, boxOf(weights, [starts[1]], [box[1], ...kernel]));
    if (bias) load(BIASES, boxOf(bias, [starts[1]], [box[1]]));
    const rows = box.slice(2, -1);
    writeOffsets(ROW_TABLE, lines, spatialSteps(strides, dilation));
    writeOffsets(COLUMN_TABLE, rows, spatialSteps(strides, stride));
    run(bias ? BIASES : ZEROS, box[0], box[1], strides[1], numelOf(rows), box[box.length - 1]);
    outs.forEach((out, i) => store(boxOf(out, starts, box), [RESULT, TAPS_FOUND][i]));
  });
}

/** `origin + index · steps` for every index of `sizes`. */
function positionsOf(sizes: Shape, steps: Shape, origin: number): Int32Array {
  const positions: number[] = [];
  forEachIndex(sizes, (index) => positions.push(origin + dot(index, steps)));
  return Int32Array.from(positions);
}

/** `indices` is contiguous. Returns false if a window holds only -∞, whose position the padding hides. */
export function maxPool(out: Tensor, indices: Tensor | null, input: Tensor, window: PoolWindow): boolean {
  if (indices === null) {
    stencil('max', [writing(out)], reading(input), window);
    return true;
  }
  const found = writing(newTensor(out.sizes, float32));
  stencil('argMax', [writing(out), found], reading(input), window);
  const strides = contiguousStrides(input.sizes);
  const corners = positionsOf(
    out.sizes.slice(2),
    spatialSteps(strides, window.stride),
    -dot(window.padding, strides.slice(2)),
  );
  const taps = positionsOf(window.kernel, spatialSteps(strides, window.dilation), 0);
  const { buffer, byteOffset } = indices.storage.write(indices.dtype);
  const halves = new Int32Array(buffer, byteOffset + 8 * indices.offset, 2 * found.data.length);
  for (let i = 0; i < found.data.length; ) {
    for (let place = 0; place < corners.length; place++, i++) {
      const tap = found.data[i] | 0;
      if (tap < 0) return false;
      halves[2 * i] = corners[place] + taps[tap];
      halves[2 * i + 1] = 0;
    }
  }
  return true;
}
