// Convolution and pooling. tfjs's own pooling and gradient kernels differ from PyTorch in padding, NaN, indices and
// groups, or are missing, so these gather each window by a table of positions and then multiply or reduce.
import * as tf from '@tensorflow/tfjs-core';
import {
  type Convolution,
  type NetworkPrimitives,
  type PoolWindow,
  type Shape,
  type Tensor,
  numelOf,
  permuted,
  viewOf,
} from '../../at/core/index.js';
import { numbersOf } from '../host/movement.js';
import { boxOf } from '../host/views.js';
import { checkAxes } from './axes.js';
import { tensorOn } from './buffer.js';
import { ONLY_FLOAT, plus } from './elementwise.js';
import { expanded, load, padded, pick, shaped, store, withCleanEdges } from './layout.js';
import { overrunOf, product } from './network.js';
import { countingRow, leastLabel, rowExtremes, rowSums } from './reduction.js';
import { select } from './select.js';
import { checkRoom, declineUnless, has } from './session.js';

/** A table's entry for padding. */
const HOLE = -1;

/** The position in an image of `sizes` that each tap of each window reads, as [taps, windows]. */
function tapTable(sizes: Shape, outSizes: Shape, { kernel, stride, padding, dilation }: PoolWindow): Int32Array {
  checkRoom(numelOf(kernel) * numelOf(outSizes));
  let table = new Int32Array(1);
  let windows = 1;
  sizes.forEach((size, dim) => {
    const next = new Int32Array(table.length * kernel[dim] * outSizes[dim]);
    for (let first = 0, i = 0; first < table.length; first += windows) {
      for (let tap = 0; tap < kernel[dim]; tap++) {
        for (const outer of table.subarray(first, first + windows)) {
          for (let step = 0; step < outSizes[dim]; step++) {
            const at = step * stride[dim] - padding[dim] + tap * dilation[dim];
            next[i++] = outer === HOLE || at < 0 || at >= size ? HOLE : outer * size + at;
          }
        }
      }
    }
    table = next;
    windows *= outSizes[dim];
  });
  return table;
}

/** The same as [windows, taps], for pooling `input` to `out`. */
function windowTable(input: Tensor, out: Tensor, window: PoolWindow): Int32Array {
  const table = tapTable(input.sizes.slice(2), out.sizes.slice(2), window);
  const taps = numelOf(window.kernel);
  return table.map((_, i) => table[(i % taps) * (table.length / taps) + Math.floor(i / taps)]);
}

/** For each of `count` positions, the places in `table` that read it, filled up with holes to one length. */
function readersTable(table: Int32Array, count: number): Int32Array {
  const filled = new Int32Array(count);
  for (const position of table) if (position !== HOLE) filled[position]++;
  const most = filled.reduce((a, b) => Math.max(a, b), 1);
  const readers = new Int32Array(count * most).fill(HOLE);
  table.forEach((position, place) => position !== HOLE && (readers[position * most + --filled[position]] = place));
  return readers;
}

/** Reads each row of `planes` by `table`, with zero for a hole. */
function readPlanes(planes: tf.Tensor, table: Int32Array): tf.Tensor {
  if (!table.includes(HOLE)) return pick(planes, table, 1);
  return pick(
    padded(planes, [
      [0, 0],
      [1, 0],
    ]),
    table.map((position) => position + 1),
    1,
  );
}

const areaOf = (image: Tensor): number => numelOf(image.sizes.slice(2));
const planesOf = (image: Tensor): tf.Tensor => load(image, [image.sizes[0] * image.sizes[1], areaOf(image)]);

/** Stores the sum of each run of `terms` that belongs to one element of `out`. */
function storeSums(out: Tensor, terms: tf.Tensor): void {
  store(out, rowSums(shaped(terms, [out.numel(), terms.size / out.numel()])));
}

/** A row for one plane, repeated for each, in the shape of `model`. */
function forEachPlane(row: tf.Tensor, model: tf.Tensor): tf.Tensor {
  return shaped(expanded(row, [1, row.size], [model.size / row.size, row.size]), model.shape);
}

/** For each position of `input`, the windows that cover it. */
function coverTable(input: Tensor, pooled: Tensor, window: PoolWindow): Int32Array {
  const taps = numelOf(window.kernel);
  return readersTable(windowTable(input, pooled, window), areaOf(input)).map((place) => Math.floor(place / taps));
}

const channelsFirst = (image: Tensor): Tensor =>
  permuted(
    image,
    image.sizes.map((_, dim) => (dim < 2 ? 1 - dim : dim)),
  );

/** The taps of a convolution, with the batch as one more dimension of the image. */
function convolutionTable(input: Tensor, result: Tensor, weight: Tensor, how: Convolution): Int32Array {
  declineUnless(weight.dtype.is_floating_point, ONLY_FLOAT);
  return tapTable(input.sizes.toSpliced(1, 1), result.sizes.toSpliced(1, 1), {
    kernel: [1, ...weight.sizes.slice(2)],
    stride: [1, ...how.stride],
    padding: [0, ...how.padding],
    dilation: [1, ...how.dilation],
  });
}

/** [groups, a group's share of the first dimension, the rest]. */
function grouped(view: Tensor, groups: number): tf.Tensor {
  return load(view, [groups, view.sizes[0] / groups, view.numel() / view.sizes[0]]);
}

/** [groups, a group's channels and taps, batch and windows]. */
function patchesOf(input: Tensor, result: Tensor, weight: Tensor, how: Convolution): tf.Tensor {
  const table = convolutionTable(input, result, weight, how);
  const planes = load(channelsFirst(input), [input.sizes[1], input.numel() / input.sizes[1]]);
  return shaped(readPlanes(planes, table), [
    how.groups,
    weight.numel() / weight.sizes[0],
    result.numel() / result.sizes[1],
  ]);
}

/** A 1-d image, weight or setting as a 2-d one. */
const planar = (view: Tensor): Tensor =>
  view.ndim === 4 ? view : viewOf(view, view.sizes.toSpliced(2, 0, 1), view.strides.toSpliced(2, 0, 1));
const pair = (values: Shape, neutral: number): [number, number] => [
  values.at(-2) ?? neutral,
  values[values.length - 1],
];

/** Whether `tf.conv2d` or `tf.depthwiseConv2d` takes the convolution. */
function isPlain(input: Tensor, { groups, stride, dilation }: Convolution): boolean {
  const isOne = (step: number): boolean => step === 1;
  const isDepthwise = groups === input.sizes[1];
  return (
    input.dtype.is_floating_point &&
    input.ndim <= 4 &&
    (groups === 1 || isDepthwise) &&
    (stride.every(isOne) || dilation.every(isOne))
  );
}

/** Whether `tf.conv2d` could find an infinity or a NaN past the end of the weights. */
function mayOverrun(out: Tensor, weight: Tensor, { groups }: Convolution): boolean {
  if (groups > 1 || overrunOf(areaOf(out), weight.numel() / weight.sizes[0]) === 0) return false;
  return !weight.storage.isOnHost || !numbersOf(weight).every(Number.isFinite);
}

/** Pads by itself, since tfjs misreads a number as the padding of a window that is not square. The result is channels last. */
function plainConvolution(out: Tensor, input: Tensor, weight: Tensor, how: Convolution): tf.Tensor {
  const [stride, dilation, before] = [pair(how.stride, 1), pair(how.dilation, 1), pair(how.padding, 0)];
  const reach = before.map((_, d) => (out.sizes[d + 2] - 1) * stride[d] + (weight.sizes[d + 2] - 1) * dilation[d] + 1);
  const used = reach.map((length, d) => Math.min(length - before[d], input.sizes[d + 2]));
  declineUnless(used[0] > 0 && used[1] > 0, 'the windows cover only padding');
  // tfjs lays all the windows along one axis.
  checkAxes([out.numel() / out.sizes[1]]);
  const [batch, channels] = input.sizes;
  const pixels = load(permuted(boxOf(input, [], [batch, channels, ...used]), [0, 2, 3, 1]), [batch, ...used, channels]);
  const margins = reach.map((length, d): [number, number] => [before[d], length - before[d] - used[d]]);
  const image = padded(pixels, [[0, 0], ...margins, [0, 0]]) as tf.Tensor4D;
  const loaded = load(permuted(weight, [2, 3, 1, 0]), [
    ...weight.sizes.slice(2),
    channels,
    weight.sizes[0] / how.groups,
  ]);
  const filter = (has('cachesWeights') ? tf.clone(loaded) : withCleanEdges(loaded)) as tf.Tensor4D;
  return (how.groups === 1 ? tf.conv2d : tf.depthwiseConv2d)(
    withCleanEdges(image) as tf.Tensor4D,
    filter,
    stride,
    'valid',
    'NHWC',
    dilation,
  );
}

export const windows: Omit<NetworkPrimitives, 'matmul' | 'softmax' | 'normalize' | 'attention'> = {
  conv(out, input, weight, bias, how) {
    const isNative = isPlain(input, how) && !mayOverrun(out, weight, how);
    const target = isNative ? permuted(planar(out), [0, 2, 3, 1]) : channelsFirst(out);
    const result = isNative
      ? plainConvolution(planar(out), planar(input), planar(weight), how)
      : product({ stack: grouped(weight, how.groups) }, { stack: patchesOf(input, out, weight, how) });
    const strides = target.sizes.map((_, dim) => (dim === (isNative ? 3 : 0) ? (bias?.strides[0] ?? 0) : 0));
    store(target, bias ? plus(result, target.sizes, viewOf(bias, target.sizes, strides)) : result);
  },

  convInputGrad(out, grad, weight, how) {
    const table = convolutionTable(out, grad, weight, how);
    const channels = out.sizes[1];
    checkRoom(channels * table.length);
    const weights = { stack: grouped(weight, how.groups), isTransposed: true };
    const patches = shaped(product(weights, { stack: grouped(channelsFirst(grad), how.groups) }), [
      channels,
      table.length,
    ]);
    storeSums(channelsFirst(out), readPlanes(patches, readersTable(table, out.numel() / channels)));
  },

  convWeightGrad(out, grad, input, how) {
    const patches = { stack: patchesOf(input, grad, out, how), isTransposed: true };
    store(out, product({ stack: grouped(channelsFirst(grad), how.groups) }, patches));
  },

  maxPool(out, indices, input, window) {
    declineUnless(input.dtype.is_floating_point, ONLY_FLOAT);
    const taps = numelOf(window.kernel);
    const table = windowTable(input, out, window);
    // Padding reads an element of the same window again, which changes no maximum.
    for (let first = 0; first < table.length; first += taps) {
      const positions = table.subarray(first, first + taps);
      const real = positions.find((position) => position !== HOLE);
      declineUnless(real !== undefined, 'the windows cover only padding');
      positions.forEach((position, tap) => position === HOLE && (positions[tap] = real));
    }
    const rows = shaped(readPlanes(planesOf(input), table), [out.numel(), taps]);
    const maxima = rowExtremes('max', rows);
    if (indices) {
      // Negated, the last NaN has the least label.
      const labels = forEachPlane(tensorOn(new Float32Array(table)), rows);
      store(indices, tf.abs(leastLabel(rows, maxima, select(tf.isNaN(rows), tf.neg(labels), labels))));
    }
    store(out, maxima);
  },

  maxPoolGrad(out, grad, indices, window) {
    const table = coverTable(out, grad, window);
    const [terms, chosen] = [grad, indices].map((image) =>
      shaped(readPlanes(planesOf(image), table), [-1, areaOf(out), table.length / areaOf(out)]),
    );
    storeSums(out, select(tf.equal(chosen, shaped(countingRow(areaOf(out)), [areaOf(out), 1])), terms, 0));
  },

  sumPool(out, input, window) {
    declineUnless(input.dtype.is_floating_point, ONLY_FLOAT);
    storeSums(out, readPlanes(planesOf(input), windowTable(input, out, window)));
  },

  sumPoolGrad(out, grad, window) {
    storeSums(out, readPlanes(planesOf(grad), coverTable(out, grad, window)));
  },
};
