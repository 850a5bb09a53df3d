/** Windows that stay within one channel: depthwise convolution and pooling. Neighbouring places make a vector. */
import { computeType } from '../../../at/core/dtype.js';
import type { PoolWindow } from '../../../at/core/primitives/network.js';
import { numelOf, sameShape } from '../../../at/core/shape.js';
import { contiguousStrides } from '../../../at/core/strides.js';
import { type Tensor, newTensor } from '../../../at/core/tensor.js';
import { formatOf } from './convert.js';
import {
  BLOCK,
  COLUMN_TABLE,
  FIRST,
  FOURTH,
  RESULT,
  ROW_TABLE,
  SECOND,
  THIRD,
  ZEROS,
  roundUp,
  wordsOf,
} from './heap.js';
import { fill, transpose4 } from './rearrange.js';
import { load, store } from './transfer.js';
import { CHUNK, type View, boxOf, dot, forEachBox, reading, restrided, writing } from './view.js';
import { loop, loopWithTail, repeat, unrolled } from './wasm/control.js';
import { Kernel, variants } from './wasm/kernel.js';
import { F32, F64, type Lanes, integersOf } from './wasm/lanes.js';
import { Int, Pointer, type Vec, constant, pointerTo, vec } from './wasm/values.js';
import { loadWindows, positionsOf, spatialSteps, tileOfPlaces, writeOffsets } from './windows.js';

/** A kernel's taps are unrolled, so there cannot be too many. */
export const MAX_TAPS = 128;

const [WEIGHTS, GRADIENTS, BIASES, IMAGE, TAPS_FOUND] = [FIRST, FIRST, THIRD, SECOND, FOURTH];

/** A window along one dimension. */
interface Extent {
  readonly taps: number;
  readonly stride: number;
  readonly dilation: number;
}

/** A vector's worth of neighbouring windows in each of `height` rows of places. */
interface Patch {
  readonly height: number;
  readonly down: Extent;
  readonly across: Extent;
  /** The first window's corner in each plane of taps. Only a 3-D window has several. */
  readonly corners: readonly Pointer[];
  readonly pitchBytes: Int;
}

/** Gives the results for each row of a patch. */
type Combiner = (patch: Patch, weights: Pointer, bias: Vec) => Vec[][];

function loadEvery(stride: number, source: Pointer, at = 0): Vec {
  if (stride === 1) return source.load(at);
  const { count } = source.format.lanes;
  if (stride === 2) return source.load(at).shuffle([0, 2, 4, 6].slice(0, count), source.load(at + count));
  return unrolled(count - 1, (i) => i + 1).reduce(
    (lanes, lane) => source.loadLane(lanes, lane, at + lane * stride),
    source.loadSplat(at),
  );
}

/** The taps of a patch's first row. */
function tapsOf({ down, across, corners, pitchBytes }: Patch): Vec[] {
  const lines = corners.flatMap((corner) =>
    unrolled(down.taps, (i) => corner.plusBytes(pitchBytes.mul(i * down.dilation))),
  );
  return lines.flatMap((line) => unrolled(across.taps, (j) => loadEvery(across.stride, line, j * across.dilation)));
}

/** Adds one column of taps to each row's sum. The rows share their loads, and `top` is the first row's first tap. */
function addColumn(
  sums: readonly Vec[],
  factors: readonly Vec[],
  top: Pointer,
  { down, across, pitchBytes }: Patch,
): void {
  const terms = sums
    .flatMap((sum, row) => factors.map((factor, i) => ({ sum, factor, y: row * down.stride + i * down.dilation })))
    .sort((a, b) => a.y - b.y);
  const line = top.plus(0);
  let [loaded, values] = [0, loadEvery(across.stride, line)];
  for (const { sum, factor, y } of terms) {
    if (y > loaded) {
      line.set(line.plusBytes(pitchBytes.mul(y - loaded)));
      [loaded, values] = [y, loadEvery(across.stride, line)];
    }
    sum.set(values.mulAdd(factor, sum));
  }
}

const COMBINERS = {
  weighted(patch, weights, bias) {
    const { height, down, across, corners } = patch;
    const sums = unrolled(height, () => vec(bias));
    corners.forEach((corner, plane) => {
      const [top, column, end] = [corner.plus(0), weights.plus(0), weights.plus(across.taps)];
      // Were the columns unrolled, their loads would not fit in registers.
      repeat(() => {
        const factors = unrolled(down.taps, (i) => column.loadSplat((plane * down.taps + i) * across.taps));
        addColumn(sums, factors, top, patch);
        top.advance(across.dilation);
        column.advance(1);
        return column.isBefore(end);
      });
    });
    return sums.map((sum) => [sum]);
  },
  max(patch) {
    const taps = tapsOf(patch);
    const best = taps.reduce((largest, x) => largest.atLeast(x));
    // A mask of all ones is a NaN.
    return [[taps.reduce((result, x) => result.or(x.ne(x)), best)]];
  },
  /** Also gives the winning tap, or -1 if every tap is -∞. */
  argMax: (patch, _weights, bias) => [
    tapsOf(patch).reduce(
      ([best, found], x, tap) => {
        const wins = x.gt(best).or(x.ne(x));
        return [wins.select(x, best), wins.select(tap, found)];
      },
      [bias.like(-Infinity), bias.like(-1)],
    ),
  ],
} satisfies Record<string, Combiner>;

type Kind = keyof typeof COMBINERS;

/** `ROW_TABLE` has the offset of each plane of taps, and `COLUMN_TABLE` that of each plane of places. */
const stencilKernel = variants((key: string) => {
  const [kind, words, tapPlanes, down, across] = JSON.parse(key) as [Kind, number, number, Extent, Extent];
  const lanes = words === 2 ? F64 : F32;
  const parameters = [Pointer, Int, Int, Int, Int, Int, Int, Int] as const;
  return new Kernel(parameters, (biases, images, channels, volume, planes, rows, width, pitch) => {
    const [image, out, pitchBytes] = [pointerTo(IMAGE, lanes), pointerTo(0, lanes), pitch.mul(lanes.bytes)];
    const writePlane = (start: Pointer, weights: Pointer, bias: Vec): void =>
      loopWithTail(rows, kind === 'weighted' ? 4 : 1, (row, height) => {
        const first = start.plus(row.mul(down.stride).mul(pitch));
        const lefts = unrolled(tapPlanes, (i) => first.plus(pointerTo(ROW_TABLE).loadInt(i)));
        loop(0, width, lanes.count, (done) => {
          // From right to left, since a row's last vector may run over into the next row.
          const x = width.sub(1).floorTo(lanes.count).sub(done);
          const corners = lefts.map((left) => left.plus(x.mul(across.stride)));
          COMBINERS[kind]({ height, down, across, corners, pitchBytes }, weights, bias).forEach((results, line) =>
            results.forEach((result, i) =>
              out.plus(width.mul(line).add(x)).store(result, [RESULT, TAPS_FOUND][i] / words),
            ),
          );
        });
        out.advance(width.mul(height));
      });
    loop(0, images, 1, () =>
      loop(0, channels, 1, (channel) => {
        const weights = pointerTo(WEIGHTS, lanes).plus(channel.mul(tapPlanes * down.taps * across.taps));
        const bias = biases.as(lanes).plus(channel).loadSplat();
        loop(0, planes, 1, (plane) =>
          writePlane(image.plus(pointerTo(COLUMN_TABLE).plus(plane).loadInt()), weights, bias),
        );
        image.advance(volume);
      }),
    );
  });
});

function extentOf({ kernel, stride, dilation }: PoolWindow, dim: number): Extent {
  return { taps: kernel.at(dim) ?? 1, stride: stride.at(dim) ?? 1, dilation: dilation.at(dim) ?? 1 };
}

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
  const tapPlanes = kernel.slice(0, -2);
  const words = wordsOf(image.dtype);
  const { run } = stencilKernel(
    JSON.stringify([kind, words, numelOf(tapPlanes), extentOf(window, -2), extentOf(window, -1)]),
  );
  const { sizes } = outs[0];
  // Channels that are interleaved in memory need many neighbours to be read in runs.
  const budget = Math.min(image.strides[1] === 1 ? 4 * CHUNK : CHUNK / 2, (4096 / words) * numelOf(sizes.slice(2)));
  const tile = tileOfPlaces(sizes, window, words, budget);
  let padding: number | null = weights ? 0 : -Infinity;
  forEachBox(sizes, tile, (starts, box) => {
    const places = box.slice(2);
    const strides = loadWindows(IMAGE, image, window, starts, box, padding);
    // Whole images all fit into the first box's frames.
    if (sameShape(places, sizes.slice(2))) padding = null;
    if (weights) load(WEIGHTS, boxOf(weights, [starts[1]], [box[1], ...kernel]));
    if (bias) load(BIASES, boxOf(bias, [starts[1]], [box[1]]));
    const [planes, rows, width] = [places.slice(0, -2), places.at(-2) ?? 1, places[places.length - 1]];
    writeOffsets(ROW_TABLE, tapPlanes, spatialSteps(strides, dilation));
    writeOffsets(COLUMN_TABLE, planes, spatialSteps(strides, stride));
    run(bias ? BIASES : ZEROS, box[0], box[1], strides[1], numelOf(planes), rows, width, strides[strides.length - 2]);
    outs.forEach((out, i) => store(boxOf(out, starts, box), [RESULT, TAPS_FOUND][i]));
  });
}

/**
 * Adds to each channel's sum for each tap, in `RESULT`, the gradients times the elements that the tap met. `ROW_TABLE`
 * has the offset of each tap, and `COLUMN_TABLE` that of each row of places.
 */
const tapSumKernel = variants((lanes: Lanes) =>
  variants(
    (stride: number) =>
      new Kernel([Pointer, Int, Int, Int, Int, Int], (start, channels, volume, taps, rows, width) =>
        loop(0, channels, 1, (channel) =>
          loop(0, taps, lanes.count, (tap) => {
            const image = pointerTo(IMAGE, lanes).plus(channel.mul(volume));
            const sources = unrolled(lanes.count, (i) => image.plus(pointerTo(ROW_TABLE).plus(tap).loadInt(i)));
            const sums = sources.map(() => vec(0, lanes));
            loop(0, rows, 1, (row) => {
              const grads = pointerTo(GRADIENTS, lanes).plus(channel.mul(rows).add(row).mul(width));
              const offset = pointerTo(COLUMN_TABLE).plus(row).loadInt();
              loopWithTail(width, lanes.count, (x, step) => {
                const factor = grads.plus(x).load();
                sources.forEach((source, i) => {
                  const products = loadEvery(stride, source.plus(offset.add(x.mul(stride)))).mul(factor);
                  sums[i].set(
                    sums[i].add(step > 1 ? products : products.and(constant([-1, 0, 0, 0], integersOf(lanes.bytes)))),
                  );
                });
              });
            });
            const total = start.as(lanes).plus(channel.mul(taps).add(tap));
            total.store(transpose4(sums).reduce((sum, part) => sum.add(part), total.load()));
          }),
        ),
      ),
  ),
);

/** The gradient `out` [channels, …kernel] of a depthwise convolution's weights. `grad` and `image` have the channels first. */
export function sumTaps(out: View, grad: View, image: View, window: PoolWindow): void {
  const { kernel, stride, dilation } = window;
  const [words, pitch] = [wordsOf(out.dtype), roundUp(numelOf(kernel), 4)];
  const { run } = tapSumKernel(formatOf(out.dtype).lanes)(stride[stride.length - 1]);
  forEachBox([out.sizes[0]], [BLOCK / 2 / MAX_TAPS], ([first], [channels]) => {
    const [grads, images] = [grad, image].map((view) => boxOf(view, [first], view.sizes.with(0, channels)));
    fill(RESULT, channels * pitch * words, 0);
    const budget = image.strides[0] === 1 ? 4 * CHUNK : CHUNK / 2;
    forEachBox(grads.sizes, tileOfPlaces(grads.sizes, window, words, budget), (starts, box) => {
      const strides = loadWindows(IMAGE, images, window, starts, box, 0);
      load(GRADIENTS, boxOf(grads, starts, box));
      const rows = box.slice(1, -1);
      writeOffsets(ROW_TABLE, kernel, spatialSteps(strides, dilation));
      writeOffsets(COLUMN_TABLE, rows, [strides[1], ...spatialSteps(strides, stride)]);
      run(RESULT + starts[0] * pitch * words, box[0], strides[0], pitch, numelOf(rows), box[box.length - 1]);
    });
    store(boxOf(out, [first], [channels, ...kernel]), RESULT, [pitch, ...contiguousStrides(kernel)]);
  });
}

/** An image of one channel, with the real channels as a last spatial dimension. Interleaved ones then stay as they lie. */
const channelsAcross = (view: View): View =>
  restrided(view, [...view.sizes.with(1, 1), view.sizes[1]], [...view.strides, view.strides[1]], view.offset);

const widened = ({ kernel, stride, padding, dilation }: PoolWindow): PoolWindow => ({
  kernel: [...kernel, 1],
  stride: [...stride, 1],
  padding: [...padding, 0],
  dilation: [...dilation, 1],
});

/** `indices` is contiguous. Returns false if a window holds only -∞, whose position the padding hides. */
export function maxPool(out: Tensor, indices: Tensor | null, input: Tensor, window: PoolWindow): boolean {
  if (indices === null) {
    const [image, result] = [reading(input), writing(out)];
    if (input.strides[1] === 1 && input.sizes[1] >= 8)
      stencil('max', [channelsAcross(result)], channelsAcross(image), widened(window));
    else stencil('max', [result], image, window);
    return true;
  }
  const found = writing(newTensor(out.sizes, computeType(out.dtype)));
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
