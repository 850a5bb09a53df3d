/** Cuts the sliding of a window over images into calls of its kernel. All that shapes decide is worked out once. */
import { float32 } from '../../../../at/core/dtype.js';
import type { PoolWindow } from '../../../../at/core/primitives/network.js';
import { type Shape, numelOf } from '../../../../at/core/shape.js';
import type { Tensor } from '../../../../at/core/tensor.js';
import { PANEL } from '../gemm/index.js';
import { BLOCK, FIFTH, RESULT, heap, heapInts, roundUp } from '../heap.js';
import { hasSimd } from '../support.js';
import { runTasks } from '../threads.js';
import { load, store } from '../transfer.js';
import { reading, restrided, writing } from '../view.js';
import { positionsOf, reachOf } from '../windows.js';
import { addressOf } from './memory.js';
import {
  BIASES,
  IMAGE,
  type Kind,
  SLOPES,
  TAPS,
  WEIGHTS,
  WEIGHT_TAPS,
  frameKernel,
  panelKernel,
  slideKernel,
} from './window-kernels.js';

/** Where weights and rows wait to be laid out. */
const RAW = FIFTH;
/** A task has enough places to make about this many multiplications. */
const TASK_COST = 2 ** 18;
/** A band of an image, and its results, should stay in the second cache. */
const BAND = 2 ** 15;

/** What is done to each sum: a bias is added, a negative result is multiplied by a slope, and all is clamped. */
export interface Finish {
  /** Each has one element, or one for each channel. */
  readonly bias?: Tensor;
  readonly slope?: Tensor;
  readonly low?: number;
  readonly high?: number;
}

/** `weight` is [height, width, channels, filters], with one filter for `depthwise`. */
export type Slide = (out: Tensor, input: Tensor, weight?: Tensor, finish?: Finish) => void;

export const unpadded = (kernel: Shape): PoolWindow => ({ kernel, stride: [1, 1], padding: [0, 0], dilation: [1, 1] });

const elementsOf = ({ storage }: Tensor): Float32Array => storage.read(float32) as Float32Array;

function loadPerChannel(at: number, values: Tensor | undefined, first: number, count: number): void {
  const all = values && elementsOf(values);
  if (all && all.length > 1) heap.set(all.length === count ? all : all.subarray(first, first + count), at);
  else heap.fill(all?.[0] ?? 0, at, at + count);
}

/** Loads `count` columns of a matrix of `depth` rows. */
function loadColumns(at: number, matrix: Tensor, depth: number, first: number, count: number): void {
  const all = elementsOf(matrix);
  if (all.length === depth * count) heap.set(all, at);
  else load(at, restrided(reading(matrix), [depth, count], [all.length / depth, 1], first));
}

/**
 * For [batch, height, width, channels] tensors of these sizes, each of which fills its storage in order. `max` passes
 * over NaN. Null if a row is too long.
 */
export function planSlide(kind: Kind, outSizes: Shape, sizes: Shape, window: PoolWindow): Slide | null {
  const { kernel, stride, padding, dilation } = window;
  const [channels, filters, isDense] = [sizes[3], outSizes[3], kind === 'dense'];
  const keepsPlaces = (dim: number): boolean =>
    kernel[dim] * stride[dim] === 1 && padding[dim] === 0 && outSizes[dim + 1] === sizes[dim + 1];
  // Where each place reads only itself, the images are one column, which may be cut anywhere.
  const column = keepsPlaces(0) && keepsPlaces(1) ? [1, numelOf(sizes) / channels, 1] : null;
  const [[batch, height, width], [, rows, columns]] = [column ?? outSizes, column ?? sizes];
  const [[span], [depthOfReach, reach]] = [reachOf(window, [1, 1]), reachOf(window, [height, width])];
  const isPadded = padding[0] + padding[1] > 0 || reach > columns || depthOfReach > rows;
  const [row, line] = [columns * channels, (isPadded ? reach : columns) * channels];
  const depth = numelOf(kernel) * (isDense ? channels : 1);
  const blockFilters = isDense ? Math.min(filters, Math.floor(BLOCK / depth / PANEL) * PANEL) : filters;
  const outLine = width * roundUp(blockFilters, 4);
  const fitting = Math.min((BLOCK / Math.max(row, line) - span) / stride[0] + 1, BLOCK / outLine);
  if (fitting < 1 || blockFilters === 0 || depth * blockFilters > BLOCK || !hasSimd()) return null;
  const wanted = Math.max(BAND / Math.max(line * stride[0], outLine), 2 * kernel[0] - 2, 128 / width, 1);
  const bandRows = Math.floor(Math.min(fitting, wanted));

  const taps = [kernel[0], isDense && dilation[1] === 1 ? 1 : kernel[1]];
  const run = depth / numelOf(taps);
  // Within a channel, taps are added column by column. That is the order of tfjs's wasm backend, so results have its bits.
  const tableOf = (...steps: number[]): Int32Array =>
    isDense ? positionsOf(taps, steps, 0) : positionsOf(taps.toReversed(), steps.toReversed(), 0);
  const weightStep = isDense ? run * PANEL : filters;
  const tapTable = tableOf(dilation[0] * line, dilation[1] * channels);
  const weightTable = tableOf(taps[1] * weightStep, weightStep);
  const kernels = slideKernel(kind);

  /** Where the rows that `band` rows of places read now lie, `line` apart. */
  function placeBand(input: Tensor, address: number, image: number, top: number, band: number): number {
    const [first, count] = [top * stride[0] - padding[0], (band - 1) * stride[0] + span];
    let origin = address + image * rows * row;
    if (!address) {
      const [from, to] = [Math.max(first, 0), Math.min(first + count, rows)];
      heap.set(elementsOf(input).subarray((image * rows + from) * row, (image * rows + Math.max(to, 0)) * row), RAW);
      origin = RAW - from * row;
    }
    if (!isPadded) return origin + first * row;
    frameKernel.run(origin, rows, row, first, count, padding[1] * channels, line, kind === 'max' ? -Infinity : 0);
    return IMAGE;
  }

  return (out, input, weight, { bias, slope, low = -Infinity, high = Infinity } = {}) => {
    // Tensors in the arena are used where they lie, unless the results need whole vectors.
    const source = addressOf(input);
    const result = blockFilters === filters && filters % 4 === 0 ? addressOf(out) : 0;
    const step = source && result && !isPadded ? height : bandRows;
    heapInts.set(tapTable, TAPS);
    heapInts.set(weightTable, WEIGHT_TAPS);
    for (let filter = 0; filter < filters; filter += blockFilters) {
      const count = Math.min(blockFilters, filters - filter);
      if (weight) loadColumns(isDense ? RAW : WEIGHTS, weight, depth, filter, count);
      if (isDense) panelKernel.run(RAW, depth, count);
      loadPerChannel(BIASES, bias, filter, count);
      if (slope) loadPerChannel(SLOPES, slope, filter, count);
      const pitch = roundUp(count, 4);
      const taskChannels = isDense ? PANEL : pitch;
      const cuts = Math.ceil(pitch / taskChannels);
      const taskPlaces = roundUp(TASK_COST / (depth * taskChannels), 64);

      for (let image = 0; image < batch; image++) {
        for (let top = 0; top < height; top += step) {
          const band = Math.min(step, height - top);
          const total = band * width;
          const start = (image * height + top) * width * filters + filter;
          runTasks(kernels(slope !== undefined), cuts * Math.ceil(total / taskPlaces), total * depth * count, [
            placeBand(input, source, image, top, band),
            result ? result + start : RESULT,
            low,
            high,
            taskChannels,
            cuts,
            taskPlaces,
            line * stride[0],
            stride[1] * channels,
            column ? total : width,
            total,
            pitch,
            tapTable.length,
            run,
            depth,
          ]);
          if (!result) store(restrided(writing(out), [total, count], [filters, 1], start), RESULT, [pitch, 1]);
        }
      }
    }
  };
}
