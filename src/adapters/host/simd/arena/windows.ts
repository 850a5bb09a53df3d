/**
 * Convolution and pooling of float32 images whose channels lie together, as tfjs has them. Neighbouring channels make a
 * vector, so nothing is transposed, and a bias and a rectifier are applied before a result leaves its register.
 */
import type { PoolWindow } from '../../../../at/core/primitives/network.js';
import { type Shape, numelOf } from '../../../../at/core/shape.js';
import type { Tensor } from '../../../../at/core/tensor.js';
import { PANEL, pack } from '../gemm/index.js';
import { addProducts } from '../gemm/tiles.js';
import { BLOCK, COLUMN_TABLE, FIFTH, FIRST, FOURTH, RESULT, ROW_TABLE, SECOND, THIRD, heap, roundUp } from '../heap.js';
import { loadRight } from '../matmul.js';
import { hasSimd } from '../support.js';
import { runTasks } from '../threads.js';
import { load, store } from '../transfer.js';
import { type View, boxOf, reading, restrided, writing } from '../view.js';
import { loop, loopWithTail, repeat, unrolled, when } from '../wasm/control.js';
import { Kernel, variants } from '../wasm/kernel.js';
import { Int, Pointer, Vec, pointerTo, vec } from '../wasm/values.js';
import { writeOffsets } from '../windows.js';
import { addressOf } from './memory.js';

const [IMAGE, WEIGHTS, BIASES, SLOPES, UNPACKED] = [FIRST, SECOND, THIRD, FOURTH, FIFTH];
/** Where each tap of a window lies in the image, and among the weights. */
const [TAPS, WEIGHT_TAPS] = [ROW_TABLE, COLUMN_TABLE];

/** What is done to each sum: a bias is added, a negative result is multiplied by a slope, and all is clamped. */
export interface Finish {
  /** Each has one element, or one for each channel. */
  readonly bias?: Tensor;
  readonly slope?: Tensor;
  readonly low?: number;
  readonly high?: number;
}

/** How a window's elements become a result: over all channels, or within one. */
export type Kind = 'dense' | 'depthwise' | 'sum' | 'max';

/** A task covers this many channels, and enough places to make about this many multiplications. */
const [TASK_CHANNELS, TASK_COST] = [PANEL, 2 ** 18];

/** The sums of `places` neighbouring windows, `step` apart from `corner` on, for `vectors` vectors from `channel` on. */
interface Tile {
  readonly places: number;
  readonly vectors: number;
  readonly corner: Pointer;
  readonly step: Int;
  readonly channel: Int;
  /** How many entries `TAPS` has. For a dense window each is the start of a run of `run` elements. */
  readonly taps: Int;
  readonly run: Int;
  /** The length of a panel's column. */
  readonly weightPitch: Int;
}

function eachTap(taps: Int, body: (offset: Int, weightOffset: Int) => void): void {
  const [tap, end] = [pointerTo(TAPS), pointerTo(TAPS).plus(taps)];
  repeat(() => {
    body(tap.loadInt(), tap.loadInt(WEIGHT_TAPS - TAPS));
    tap.advance(1);
    return tap.isBefore(end);
  });
}

function sumsOf(kind: Kind, { places, vectors, corner, step, channel, taps, run, weightPitch }: Tile): Vec[][] {
  const starts = unrolled(vectors, (j) =>
    kind === 'max'
      ? vec(-Infinity)
      : pointerTo(BIASES)
          .plus(channel)
          .load(4 * j),
  );
  const sums = unrolled(places, () => starts.map((start) => vec(start)));
  if (kind === 'dense') {
    const weights = pointerTo(WEIGHTS).plus(
      channel
        .floorTo(PANEL)
        .mul(weightPitch)
        .add(channel.and(PANEL - 1)),
    );
    eachTap(taps, (offset, place) => addProducts(sums, corner.plus(offset), step, weights.plus(place), run));
    return sums;
  }
  const [weights, first] = [pointerTo(WEIGHTS).plus(channel), corner.plus(channel)];
  eachTap(taps, (offset, place) => {
    const factors = unrolled(kind === 'depthwise' ? vectors : 0, (j) => weights.plus(place).load(4 * j));
    const source = first.plus(offset);
    sums.forEach((row, i) => {
      if (i > 0) source.advance(step);
      row.forEach((sum, j) => {
        const x = source.load(4 * j);
        sum.set(kind === 'max' ? sum.atLeast(x) : kind === 'sum' ? sum.add(x) : x.mulAdd(factors[j], sum));
      });
    });
  });
  return sums;
}

const slideKernel = variants((kind: Kind) =>
  variants((hasSlope: boolean) => {
    const parameters = [Int, Pointer, Pointer, Pointer, Vec, Vec, ...Array<typeof Int>(11).fill(Int)] as const;
    return new Kernel(parameters, (task, _workspace, image, result, low, high, ...integers) => {
      const [taskChannels, cuts, taskPlaces, rowStep, step, width, total, pitch, taps, run, weightPitch] = integers;
      const [part, cut] = [task.div(cuts), task.sub(task.div(cuts).mul(cuts))];
      const [first, end] = [cut.mul(taskChannels), cut.add(1).mul(taskChannels).min(pitch)];
      const [place, last] = [part.mul(taskPlaces), part.add(1).mul(taskPlaces).min(total)];

      const writeTile = (corner: Pointer, out: Pointer, channel: Int, places: number, vectors: number): void => {
        const target = out.plus(channel);
        sumsOf(kind, { places, vectors, corner, step, channel, taps, run, weightPitch }).forEach((row) => {
          row.forEach((sum, j) => {
            const slope = (): Vec =>
              pointerTo(SLOPES)
                .plus(channel)
                .load(4 * j);
            const rectified = hasSlope ? sum.lt(0).select(sum.mul(slope()), sum) : sum;
            target.store(rectified.atLeast(low).atMost(high), 4 * j);
          });
          target.advance(pitch);
        });
      };
      /** Calls `visit` for `count` places at a time, and one at a time at the end of a row. */
      const eachPlace = (count: number, visit: (corner: Pointer, out: Pointer, places: number) => void): void => {
        const at = place.add(0);
        repeat(() => {
          const row = at.div(width);
          const [x, length] = [at.sub(row.mul(width)), row.add(1).mul(width).min(last).sub(at)];
          const [corner, out] = [image.plus(row.mul(rowStep).add(x.mul(step))), result.plus(at.mul(pitch))];
          loopWithTail(length, count, (i, places) => visit(corner.plus(i.mul(step)), out.plus(i.mul(pitch)), places));
          at.set(at.add(length));
          return at.lt(last);
        });
      };

      if (kind !== 'dense') {
        return eachPlace(4, (corner, out, places) => {
          const pairs = end.floorTo(8);
          loop(0, pairs, 8, (channel) => writeTile(corner, out, channel, places, 2));
          when(pairs.lt(end), () => writeTile(corner, out, pairs, places, 1));
        });
      }
      // A whole panel, or else the parts of one. Each tile has at most eight sums, which then stay in registers.
      for (const [vectors, count] of [
        [4, 2],
        [2, 4],
        [1, 4],
      ]) {
        when(first.add(4 * vectors - 1).lt(end), () => {
          eachPlace(count, (corner, out, places) => writeTile(corner, out, first, places, vectors));
          first.set(first.add(4 * vectors));
        });
      }
    });
  }),
);

/** A band of an image, and its results, should stay in the second cache. */
const BAND = 2 ** 15;

/** Loads `count` rows of one image, from row `top` on, into lines of `length` elements that start `left` before a row. */
function loadBand(
  { data, sizes, strides, offset }: View,
  top: number,
  count: number,
  left: number,
  length: number,
  padding: number,
): void {
  const row = strides[0];
  if (length === row && left === 0 && top >= 0 && top + count <= sizes[0]) {
    return heap.set(data.subarray(offset + top * row, offset + (top + count) * row), IMAGE);
  }
  for (let y = top, at = IMAGE; y < top + count; y++, at += length) {
    const copied = y >= 0 && y < sizes[0] ? Math.max(0, Math.min(row, length - left)) : 0;
    if (copied > 0) heap.set(data.subarray(offset + y * row, offset + y * row + copied), at + left);
    heap.fill(padding, at, at + Math.min(left, length)).fill(padding, at + left + copied, at + length);
  }
}

function loadPerChannel(at: number, values: Tensor | undefined, first: number, count: number): void {
  const all = values && reading(values).data;
  if (all && all.length > 1) heap.set(all.subarray(first, first + count), at);
  else heap.fill(all?.[0] ?? 0, at, at + count);
}

/**
 * Slides a window over contiguous [batch, height, width, channels] images. `weight` is [height, width, channels, filters],
 * with one filter for `depthwise`. `max` passes over NaN. Returns false, having written nothing, if a row is too long.
 */
export function slide(
  kind: Kind,
  out: Tensor,
  input: Tensor,
  window: PoolWindow,
  weight?: Tensor,
  finish: Finish = {},
): boolean {
  const { kernel, stride, padding, dilation } = window;
  const channels = input.sizes[3];
  const filters = out.sizes[3];
  const isDense = kind === 'dense';
  // A model calls this once a layer, so it runs long before the engine compiles it. It makes few arrays for that reason.
  const reach = (dim: number, places: number): number =>
    (places - 1) * stride[dim] + (kernel[dim] - 1) * dilation[dim] + 1;
  const keepsPlaces = (dim: number): boolean =>
    kernel[dim] * stride[dim] === 1 && padding[dim] === 0 && out.sizes[dim + 1] === input.sizes[dim + 1];
  // Where each place reads only itself, the images are one column, which may be cut anywhere.
  const isPointwise = keepsPlaces(0) && keepsPlaces(1);
  const batch = isPointwise ? 1 : out.sizes[0];
  const height = isPointwise ? out.numel() / filters : out.sizes[1];
  const width = isPointwise ? 1 : out.sizes[2];
  const rows = isPointwise ? height : input.sizes[1];
  const columns = isPointwise ? 1 : input.sizes[2];
  const line = reach(1, width) * channels;
  const depth = numelOf(kernel) * (isDense ? channels : 1);
  const blockFilters = isDense ? Math.min(filters, Math.floor(BLOCK / roundUp(depth, 4) / PANEL) * PANEL) : filters;
  const outLine = width * roundUp(blockFilters, 4);
  const fitting = Math.min((BLOCK / line - reach(0, 1)) / stride[0] + 1, BLOCK / outLine);
  if (fitting < 1 || blockFilters === 0 || depth * blockFilters > BLOCK || !hasSimd()) return false;
  const wanted = Math.max(BAND / Math.max(line * stride[0], outLine), 2 * kernel[0] - 2, 128 / width, 1);
  // Tensors in the arena are used where they lie, unless the image needs padding or the results need whole vectors.
  const isPadded = padding[0] + padding[1] > 0 || line > columns * channels || reach(0, height) > rows;
  const source = isPadded ? 0 : addressOf(input);
  const result = blockFilters === filters && filters % 4 === 0 ? addressOf(out) : 0;
  const pitchOfRows = source ? columns * channels : line;
  const bandRows = Math.floor(Math.min(fitting, wanted));

  const image = restrided(reading(input), [rows], [columns * channels], input.offset);
  const target = writing(out);
  const taps = [kernel[0], isDense && dilation[1] === 1 ? 1 : kernel[1]];
  const run = depth / numelOf(taps);
  // Within a channel, taps are added column by column. That is the order of tfjs's wasm backend, so results have its bits.
  const inOrder = (pair: Shape): Shape => (isDense ? pair : pair.toReversed());
  const weightStep = isDense ? run * PANEL : filters;
  writeOffsets(TAPS, inOrder(taps), inOrder([dilation[0] * pitchOfRows, dilation[1] * channels]));
  writeOffsets(WEIGHT_TAPS, inOrder(taps), inOrder([taps[1] * weightStep, weightStep]));
  const { bias, slope, low = -Infinity, high = Infinity } = finish;

  for (let filter = 0; filter < filters; filter += blockFilters) {
    const count = Math.min(blockFilters, filters - filter);
    const pitch = roundUp(count, 4);
    let weightPitch = count;
    if (weight) {
      const matrix = boxOf(restrided(reading(weight), [], [filters, 1], weight.offset), [0, filter], [depth, count]);
      if (isDense) weightPitch = pack(WEIGHTS, loadRight(UNPACKED, matrix), 1, depth, count).pitch;
      else load(WEIGHTS, matrix);
    }
    loadPerChannel(BIASES, bias, filter, count);
    if (slope) loadPerChannel(SLOPES, slope, filter, count);
    const taskChannels = isDense ? TASK_CHANNELS : pitch;
    const cuts = Math.ceil(pitch / taskChannels);
    const taskPlaces = roundUp(TASK_COST / (depth * taskChannels), 64);

    for (let n = 0; n < batch; n++) {
      for (let top = 0; top < height; top += bandRows) {
        const band = Math.min(bandRows, height - top);
        const total = band * width;
        const firstRow = top * stride[0] - padding[0];
        const start = (n * height + top) * width * filters + filter;
        if (!source)
          loadBand(
            boxOf(image, [n * rows], [rows]),
            firstRow,
            reach(0, band),
            padding[1] * channels,
            line,
            kind === 'max' ? -Infinity : 0,
          );
        const args = [
          source ? source + (n * rows + firstRow) * pitchOfRows : IMAGE,
          result ? result + start : RESULT,
          low,
          high,
          taskChannels,
          cuts,
          taskPlaces,
          pitchOfRows * stride[0],
          stride[1] * channels,
          isPointwise ? total : width,
          total,
          pitch,
          numelOf(taps),
          run,
          weightPitch,
        ];
        runTasks(
          slideKernel(kind)(slope !== undefined),
          cuts * Math.ceil(total / taskPlaces),
          total * depth * count,
          args,
        );
        if (!result) store(restrided(target, [total, count], [filters, 1], out.offset + start), RESULT, [pitch, 1]);
      }
    }
  }
  return true;
}
