/**
 * Convolution as a matrix product whose right operand is read from the padded image through tables of offsets.
 * Nothing is unfolded beyond one panel.
 */
import type { Convolution, PoolWindow } from '../../../at/core/primitives/network.js';
import { type Shape, numelOf, range } from '../../../at/core/shape.js';
import { contiguousStrides } from '../../../at/core/strides.js';
import type { Tensor } from '../../../at/core/tensor.js';
import { fill } from '../movement.js';
import { formatOf } from './convert.js';
import { NO_ADDEND, PANEL, type RightOperand, matricesAt, multiply } from './gemm/index.js';
import { BLOCK, COLUMN_TABLE, FIRST, RESULT, ROW_TABLE, SECOND, roundUp, wordsOf } from './heap.js';
import { MAX_TAPS, stencil, sumTaps } from './stencil.js';
import { load, store } from './transfer.js';
import { type View, boxOf, dot, forEachBox, forEachIndex, permuted, reading, restrided, writing } from './view.js';
import { loadWindows, spanOfWindow, spatialSteps, tileOfPlaces, writeOffsets } from './windows.js';

const MAX_FILTERS = 512;

/** One group of a convolution: `out` [batch, filters, …places], `weight` [filters, channels, …kernel], and `image`. */
interface Group {
  readonly out: View;
  readonly image: View;
  readonly weight: View;
  readonly window: PoolWindow;
}

/** How many filters and channels a block has, and its tile of [batch, …places]. */
function blockSizes({ out, weight, window }: Group): [filters: number, channels: number, places: Shape] {
  const words = wordsOf(out.dtype);
  const filters = Math.min(weight.sizes[0], MAX_FILTERS, Math.floor(BLOCK / words / numelOf(window.kernel)));
  const room = Math.min(BLOCK / filters / numelOf(window.kernel), BLOCK / 16 / spanOfWindow(window)) / words;
  const channels = Math.min(weight.sizes[1], Math.max(1, Math.floor(room)));
  const budget = Math.max(1024, 2 ** 18 / Math.max(filters, channels));
  return [filters, channels, tileOfPlaces(out.sizes.toSpliced(1, 1), window, channels * words, budget)];
}

/** Loads the image for a tile of places, and lists the offsets of its places and of its channels' taps. */
function loadImage(
  group: Group,
  channel: number,
  channels: number,
  starts: Shape,
  tile: Shape,
  placeTable: number,
  tapTable: number,
): RightOperand {
  const { image, window } = group;
  const strides = loadWindows(
    SECOND,
    image,
    window,
    starts.toSpliced(1, 0, channel),
    tile.toSpliced(1, 0, channels),
    0,
  );
  writeOffsets(placeTable, tile, [strides[0], ...spatialSteps(strides, window.stride)]);
  writeOffsets(tapTable, [channels, ...window.kernel], [strides[1], ...spatialSteps(strides, window.dilation)]);
  return { at: SECOND, pitch: 0, step: 0, layout: 'tables', format: formatOf(image.dtype).lanes };
}

/** A tile of `out` for some filters, with the filters first. */
function tileOfOut(out: View, filter: number, filters: number, starts: Shape, tile: Shape): View {
  const box = boxOf(out, starts.toSpliced(1, 0, filter), tile.toSpliced(1, 0, filters));
  return permuted(box, range(box.sizes.length).with(0, 1).with(1, 0));
}

function convolveGroup(group: Group, bias: View | undefined): void {
  const { out, weight, window } = group;
  const [blockFilters, blockChannels, tile] = blockSizes(group);
  const channelCount = weight.sizes[1];
  forEachBox([weight.sizes[0]], [blockFilters], ([filter], [rows]) => {
    let loadedChannel = -1;
    forEachBox(out.sizes.toSpliced(1, 1), tile, (starts, box) => {
      const columns = numelOf(box);
      const c = matricesAt(RESULT, rows, roundUp(columns, PANEL));
      if (bias)
        load(RESULT, restrided(bias, [rows, c.pitch], [bias.strides[0], 0], bias.offset + filter * bias.strides[0]));
      forEachBox([channelCount], [blockChannels], ([channel], [channels]) => {
        if (channel !== loadedChannel)
          load(FIRST, boxOf(weight, [filter, channel], [rows, channels, ...window.kernel]));
        loadedChannel = channel;
        const b = loadImage(group, channel, channels, starts, box, COLUMN_TABLE, ROW_TABLE);
        const depth = channels * numelOf(window.kernel);
        const addend = bias || channel > 0 ? c : NO_ADDEND;
        multiply({
          count: 1,
          rows,
          depth,
          columns,
          a: matricesAt(FIRST, rows, depth),
          b,
          c,
          alpha: 1,
          beta: 1,
          addend,
        });
      });
      store(tileOfOut(out, filter, rows, starts, box), RESULT, [c.pitch, ...contiguousStrides(box)]);
    });
  });
}

/** The same product with the roles turned: here `out` is read, as the gradient, and `weight` is written. */
function weightGradOfGroup(group: Group): void {
  const { out, weight, window } = group;
  const [blockFilters, blockChannels, tile] = blockSizes(group);
  forEachBox(weight.sizes.slice(0, 2), [blockFilters, blockChannels], ([filter, channel], [rows, channels]) => {
    const taps = [channels, ...window.kernel];
    const columns = numelOf(taps);
    const c = matricesAt(RESULT, rows, roundUp(columns, PANEL));
    let addend = NO_ADDEND;
    forEachBox(out.sizes.toSpliced(1, 1), tile, (starts, box) => {
      const depth = numelOf(box);
      load(FIRST, tileOfOut(out, filter, rows, starts, box));
      const b = loadImage(group, channel, channels, starts, box, ROW_TABLE, COLUMN_TABLE);
      multiply({ count: 1, rows, depth, columns, a: matricesAt(FIRST, rows, depth), b, c, alpha: 1, beta: 1, addend });
      addend = c;
    });
    store(boxOf(weight, [filter, channel], [rows, ...taps]), RESULT, [c.pitch, ...contiguousStrides(taps)]);
  });
}

/** Splits dimension `dim` into groups and their members, and puts the groups first. */
function grouped(view: View, dim: number, groups: number): View {
  const members = view.sizes[dim] / groups;
  return restrided(
    view,
    [groups, ...view.sizes.with(dim, members)],
    [members * view.strides[dim], ...view.strides],
    view.offset,
  );
}

function select(view: View, dim: number, index: number): View {
  const offset = view.offset + index * view.strides[dim];
  return restrided(view, view.sizes.toSpliced(dim, 1), view.strides.toSpliced(dim, 1), offset);
}

const isDepthwise = ({ sizes: [groups, filters, channels, ...kernel] }: View): boolean =>
  channels === 1 && filters <= groups && numelOf(kernel) <= MAX_TAPS;

/** `weights` are [groups, filters, channels, …kernel]. */
function convolve(out: View, image: View, weights: View, window: PoolWindow, bias?: View): void {
  const [groups, filters] = weights.sizes;
  const [outs, images, biases] = [grouped(out, 1, groups), grouped(image, 1, groups), bias && grouped(bias, 0, groups)];
  for (let filter = 0; isDepthwise(weights) && filter < filters; filter++) {
    const target = permuted(select(outs, 2, filter), range(out.sizes.length).with(0, 1).with(1, 0));
    stencil(
      'weighted',
      [target],
      image,
      window,
      select(select(weights, 2, 0), 1, filter),
      biases && select(biases, 1, filter),
    );
  }
  for (let g = 0; !isDepthwise(weights) && g < groups; g++) {
    const group = { out: select(outs, 0, g), image: select(images, 0, g), weight: select(weights, 0, g), window };
    convolveGroup(group, biases && select(biases, 0, g));
  }
}

export function windowOf(weight: Tensor, { stride, padding, dilation }: Convolution): PoolWindow {
  return { kernel: weight.sizes.slice(2), stride, padding, dilation };
}

export function conv(out: Tensor, input: Tensor, weight: Tensor, bias: Tensor | null, how: Convolution): void {
  const weights = grouped(reading(weight), 0, how.groups);
  convolve(writing(out), reading(input), weights, windowOf(weight, how), bias ? reading(bias) : undefined);
}

export function convWeightGrad(out: Tensor, grad: Tensor, input: Tensor, how: Convolution): void {
  const [grads, images] = [grouped(reading(grad), 1, how.groups), grouped(reading(input), 1, how.groups)];
  const [weights, window] = [grouped(writing(out), 0, how.groups), windowOf(out, how)];
  if (isDepthwise(weights)) {
    for (let filter = 0; filter < weights.sizes[1]; filter++)
      sumTaps(select(select(weights, 2, 0), 1, filter), select(grads, 2, filter), select(images, 2, 0), window);
    return;
  }
  for (let g = 0; g < how.groups; g++) {
    weightGradOfGroup({ out: select(grads, 0, g), image: select(images, 0, g), weight: select(weights, 0, g), window });
  }
}

/**
 * The elements of the input that lie a stride apart are reached by the same taps. So each such phase of the gradient
 * is a convolution of `grad`, with stride 1, by those taps in reverse.
 */
export function convInputGrad(out: Tensor, grad: Tensor, weight: Tensor, how: Convolution): void {
  const { kernel, stride, padding, dilation } = windowOf(weight, how);
  const image = out.sizes.slice(2);
  const weights = grouped(reading(weight), 0, how.groups);
  const isGapped = stride.some((step, d) => step > 1 && (kernel[d] < step || dilation[d] > 1));
  if (isGapped) fill(out, 0);
  const target = writing(out);
  forEachIndex(
    stride.map((step, d) => Math.min(step, image[d])),
    (phase) => {
      const taps = kernel.map((size, d) =>
        range(size).filter((tap) => (phase[d] + padding[d] - tap * dilation[d]) % stride[d] === 0),
      );
      if (taps.some((list) => list.length === 0)) return;
      const last = taps.map((list) => list[list.length - 1]);
      const gaps = taps.map((list) => (list.length > 1 ? list[1] - list[0] : 0));
      const window: PoolWindow = {
        kernel: taps.map((list) => list.length),
        stride: stride.map(() => 1),
        padding: last.map((tap, d) => (tap * dilation[d] - phase[d] - padding[d]) / stride[d]),
        dilation: gaps.map((gap, d) => (gap * dilation[d]) / stride[d] || 1),
      };
      const [groupStep, filterStep, channelStep, ...tapSteps] = weights.strides;
      const reversed = restrided(
        weights,
        [how.groups, weights.sizes[2], weights.sizes[1], ...window.kernel],
        [groupStep, channelStep, filterStep, ...tapSteps.map((step, d) => -step * gaps[d])],
        weights.offset + dot(last, tapSteps),
      );
      const part = restrided(
        target,
        [...out.sizes.slice(0, 2), ...image.map((size, d) => Math.ceil((size - phase[d]) / stride[d]))],
        [...out.strides.slice(0, 2), ...spatialSteps(out.strides, stride)],
        out.offset + dot(phase, out.strides.slice(2)),
      );
      convolve(part, reading(grad), reversed, window);
    },
  );
}
