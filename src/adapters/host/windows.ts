// Convolution and pooling, on a view that lays out every window of a padded image.
import { computeType, float64, int64 } from '../../at/core/dtype.js';
import type { Convolution, PoolWindow, Sliding } from '../../at/core/primitives/network.js';
import { type Shape, numelOf, range } from '../../at/core/shape.js';
import { isContiguous } from '../../at/core/strides.js';
import { type Tensor, newTensor, permuted, viewOf } from '../../at/core/tensor.js';
import { fastest } from './fastest.js';
import { indexing } from './indexing.js';
import { multiply } from './matmul.js';
import { copy, packedAs, pad, produce } from './movement.js';
import { keysOf } from './order.js';
import { accumulate, accumulatorType } from './reduction.js';
import { boxOf, reshaped, transposed } from './views.js';

/** How many unfolded elements a convolution holds at a time. */
const TILE = 2 ** 18;

/** The shape of `image` with enough padding for windows at all the `places`. */
function paddedShape(image: Shape, kernel: Shape, places: Shape, { stride, padding, dilation }: Sliding): Shape {
  const reach = kernel.map((size, d) => (places[d] - 1) * stride[d] + (size - 1) * dilation[d] + 1);
  return [image[0], image[1], ...reach.map((size, d) => Math.max(size, padding[d] + image[2 + d]))];
}

/** The windows of a padded image, as [batch, channels, …kernel, …places]. */
function windowsOf(padded: Tensor, kernel: Shape, places: Shape, { stride, dilation }: Sliding): Tensor {
  const [batch, channel, ...steps] = padded.strides;
  return viewOf(
    padded,
    [...padded.sizes.slice(0, 2), ...kernel, ...places],
    [batch, channel, ...steps.map((step, d) => step * dilation[d]), ...steps.map((step, d) => step * stride[d])],
  );
}

function readWindows(image: Tensor, kernel: Shape, places: Shape, how: Sliding): Tensor {
  const sizes = paddedShape(image.sizes, kernel, places, how);
  if (numelOf(sizes) === image.numel()) return windowsOf(image, kernel, places, how);
  const padded = newTensor(sizes, image.dtype);
  pad(padded, image, [0, 0, ...how.padding], 0);
  return windowsOf(padded, kernel, places, how);
}

/** Sets `image` to the sum of what `add` accumulates into its windows. */
function writeWindows(image: Tensor, kernel: Shape, places: Shape, how: Sliding, add: (windows: Tensor) => void): void {
  const padded = newTensor(paddedShape(image.sizes, kernel, places, how), accumulatorType(image.dtype));
  add(windowsOf(padded, kernel, places, how));
  copy(image, boxOf(padded, [0, 0, ...how.padding], image.sizes));
}

/**
 * Cuts the batch and the first spatial dimension into tiles. `visit` gets each tile of `windows` as
 * [channels, …kernel, batch, …places], of `result` as [channels, batch, …places], and the number of windows in it.
 */
function eachTile(
  windows: Tensor,
  result: Tensor,
  visit: (windows: Tensor, result: Tensor, count: number) => void,
): void {
  if (result.numel() === 0) return;
  const spatial = range(result.sizes.length - 2).map((d) => 2 + d);
  const [batch, , height] = result.sizes;
  const rows = Math.ceil((TILE * batch * height) / Math.max(windows.numel(), 1));
  const images = Math.ceil(rows / height);
  for (let image = 0; image < batch; image += images) {
    for (let row = 0; row < height; row += rows) {
      const cut = (tensor: Tensor, rowDim: number): Tensor => {
        const corner = tensor.sizes.map((_, dim) => (dim === 0 ? image : dim === rowDim ? row : 0));
        return boxOf(
          tensor,
          corner,
          tensor.sizes.with(0, Math.min(images, batch - image)).with(rowDim, Math.min(rows, height - row)),
        );
      };
      const part = permuted(cut(result, 2), [1, 0, ...spatial]);
      const order = [1, ...spatial, 0, ...spatial.map((dim) => dim + spatial.length)];
      visit(permuted(cut(windows, 2 + spatial.length), order), part, numelOf(part.sizes.slice(1)));
    }
  }
}

/** A tensor whose first dimension is channels, as one matrix with `columns` columns for each group. */
function grouped(tensor: Tensor, groups: number, columns: number): Tensor {
  const packed = packedAs(tensor, accumulatorType(tensor.dtype));
  return reshaped(packed, [groups, tensor.numel() / groups / columns || 0, columns]);
}

function filtersOf(weight: Tensor, groups: number): Tensor {
  const packed = packedAs(weight, accumulatorType(weight.dtype));
  return reshaped(packed, [groups, weight.sizes[0] / groups, numelOf(weight.sizes.slice(1))]);
}

export function conv(out: Tensor, input: Tensor, weight: Tensor, bias: Tensor | null, how: Convolution): void {
  const filters = filtersOf(weight, how.groups);
  eachTile(readWindows(input, weight.sizes.slice(2), out.sizes.slice(2), how), out, (windows, part, count) => {
    const result = multiply(filters, grouped(windows, how.groups, count));
    const channels = reshaped(result, [out.sizes[1], count]);
    if (bias) accumulate(channels, 'sum', viewOf(bias, [bias.sizes[0], 1], [bias.strides[0], 0]), channels.sizes, true);
    copy(part, reshaped(result, part.sizes));
  });
}

export function convInputGrad(out: Tensor, grad: Tensor, weight: Tensor, how: Convolution): void {
  const filters = packedAs(transposed(filtersOf(weight, how.groups)), accumulatorType(weight.dtype));
  writeWindows(out, weight.sizes.slice(2), grad.sizes.slice(2), how, (all) => {
    eachTile(all, grad, (windows, part, count) => {
      const columns = multiply(filters, grouped(part, how.groups, count));
      accumulate(windows, 'sum', reshaped(columns, windows.sizes), windows.sizes);
    });
  });
}

export function convWeightGrad(out: Tensor, grad: Tensor, input: Tensor, how: Convolution): void {
  const totals = newTensor(out.sizes, accumulatorType(out.dtype));
  eachTile(readWindows(input, out.sizes.slice(2), grad.sizes.slice(2), how), grad, (windows, part, count) => {
    const share = multiply(grouped(part, how.groups, count), transposed(grouped(windows, how.groups, count)));
    accumulate(totals, 'sum', reshaped(share, out.sizes), out.sizes);
  });
  copy(out, totals);
}

/** A pooled image with dimensions of size 1 where its windows have the kernel's. */
function besideWindows(pooled: Tensor, kernel: Shape): Tensor {
  const ones = kernel.map(() => 1);
  return viewOf(pooled, pooled.sizes.toSpliced(2, 0, ...ones), pooled.strides.toSpliced(2, 0, ...ones));
}

export function sumPool(out: Tensor, input: Tensor, window: PoolWindow): void {
  const totals = newTensor(out.sizes, accumulatorType(out.dtype));
  const source = totals.dtype === int64 ? packedAs(input, int64) : input;
  const windows = readWindows(source, window.kernel, out.sizes.slice(2), window);
  accumulate(besideWindows(totals, window.kernel), 'sum', windows, windows.sizes, true);
  copy(out, totals);
}

export function maxPoolGrad(out: Tensor, grad: Tensor, indices: Tensor): void {
  const planes = (image: Tensor): Tensor =>
    reshaped(image, [...image.sizes.slice(0, 2), numelOf(image.sizes.slice(2))]);
  const isDirect = out.storage.isBlank && isContiguous(out) && out.dtype === computeType(out.dtype);
  const sums = isDirect ? out : newTensor(out.sizes, computeType(out.dtype));
  fastest.scatter(planes(sums), 2, planes(packedAs(indices, int64)), planes(packedAs(grad, sums.dtype)), 'sum');
  if (!isDirect) fastest.copy(out, sums);
}

export function sumPoolGrad(out: Tensor, grad: Tensor, window: PoolWindow): void {
  writeWindows(out, window.kernel, grad.sizes.slice(2), window, (windows) => {
    accumulate(windows, 'sum', besideWindows(grad, window.kernel), windows.sizes, true);
  });
}

/** The windows along one dimension, clipped to the image. Positions are in elements of a contiguous channel. */
interface Spans {
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  readonly step: number;
}

/** The spans along the spatial dimension `d`. A dimension that the image lacks has one window of one element. */
function spansOf(image: Shape, places: Shape, { kernel, stride, padding, dilation }: PoolWindow, d: number): Spans {
  if (d < 0) return { starts: Int32Array.of(0), ends: Int32Array.of(1), step: 1 };
  const unit = numelOf(image.slice(d + 1));
  const [starts, ends] = [new Int32Array(places[d]), new Int32Array(places[d])];
  for (let place = 0; place < places[d]; place++) {
    const start = place * stride[d] - padding[d];
    starts[place] = unit * (start < 0 ? start + Math.ceil(-start / dilation[d]) * dilation[d] : start);
    ends[place] = unit * Math.min(start + (kernel[d] - 1) * dilation[d] + 1, image[d]);
  }
  return { starts, ends, step: unit * dilation[d] };
}

/** Finds the maxima of the channel at `base` of `keys`, and writes them and their positions from `at` on. */
function poolChannel(
  maxima: Float64Array,
  positions: Float64Array,
  at: number,
  keys: Float64Array,
  base: number,
  [depth, height, width]: Spans[],
): void {
  for (let i = 0; i < depth.starts.length; i++) {
    for (let j = 0; j < height.starts.length; j++) {
      for (let k = 0; k < width.starts.length; k++, at++) {
        let best = -Infinity;
        let position = depth.starts[i] + height.starts[j] + width.starts[k];
        for (let z = depth.starts[i]; z < depth.ends[i]; z += depth.step) {
          for (let y = z + height.starts[j]; y < z + height.ends[j]; y += height.step) {
            for (let x = y + width.starts[k], end = y + width.ends[k]; x < end; x += width.step) {
              const key = keys[base + x];
              if (!(key > best || Number.isNaN(key))) continue;
              best = key;
              position = x;
            }
          }
        }
        maxima[at] = best;
        positions[at] = position;
      }
    }
  }
}

export function maxPool(out: Tensor, indices: Tensor | null, input: Tensor, window: PoolWindow): void {
  const [image, places] = [input.sizes.slice(2), out.sizes.slice(2)];
  const spans = [3, 2, 1].map((back) => spansOf(image, places, window, image.length - back));
  const [channels, area, count] = [out.sizes[0] * out.sizes[1], numelOf(image), numelOf(places)];
  const [keys] = keysOf(input);
  const found = newTensor(out.sizes, float64);
  const positions = found.storage.write(float64) as Float64Array;
  produce(out, (maxima) => {
    for (let channel = 0; channel < channels; channel++)
      poolChannel(maxima, positions, channel * count, keys, channel * area, spans);
  });
  if (indices) copy(indices, found);
  if (input.dtype !== int64) return;
  // The keys of an int64 may be ranks, so its values are fetched by position.
  const exact = newTensor([channels, count], int64);
  indexing.gather(
    exact,
    reshaped(packedAs(input, int64), [channels, area]),
    1,
    reshaped(packedAs(found, int64), exact.sizes),
  );
  copy(out, reshaped(exact, out.sizes));
}
