// tfjs tensors are dense and never change. `load` and `store` give them strides, offsets and writes in place.
import * as tf from '@tensorflow/tfjs-core';
import { withoutRepeats } from '../../at/core/overlap.js';
import {
  type Geometry,
  type Shape,
  Storage,
  Tensor,
  contiguousStrides,
  float32,
  float64,
  isDense,
  isIntegral,
  numelOf,
  range,
  sameShape,
  viewOf,
} from '../../at/core/index.js';
import { copy, copyAs, numbersOf } from '../host/movement.js';
import { checkAxes, folded } from './axes.js';
import { TfjsBuffer, bufferOf, tensorOn, upload } from './buffer.js';
import { roundedTo } from './halves.js';
import { isTrue, select } from './select.js';
import { checkRoom, declineUnless, has, trust } from './session.js';
import { LARGEST_EXACT } from './trust.js';

/** Some kernels fail, and some give garbage, above this rank. */
export const HIGHEST_RANK = 4;

export function shaped(tensor: tf.Tensor, shape: Shape): tf.Tensor {
  checkAxes(tensor.shape);
  checkAxes(shape);
  return sameShape(tensor.shape, shape) ? tensor : tf.reshape(tensor, [...shape]);
}

/** A tensor that is safe to sum products over. Division is one of the few kernels that clear a texel's unused part. */
export function withCleanEdges(tensor: tf.Tensor, edges: Shape = tensor.shape.slice(-2)): tf.Tensor {
  return has('dirtyEdges') && edges.some((size) => size % 2 === 1) ? tf.div(tensor, 1) : tensor;
}

/** Zeros before and after each dimension. */
export function padded(tensor: tf.Tensor, margins: [before: number, after: number][]): tf.Tensor {
  checkRoom(numelOf(margins.map(([before, after], dim) => before + tensor.shape[dim] + after)));
  return margins.flat().some(Boolean) ? tf.pad(tensor, margins) : tensor;
}

/** `count` zeros after the end of one dimension. */
export function withZeros(tensor: tf.Tensor, dim: number, count: number): tf.Tensor {
  return padded(
    tensor,
    tensor.shape.map((_, one) => [0, one === dim ? count : 0]),
  );
}

/** The same elements in as few dimensions as can be, and at least one. */
function merged({ sizes, strides, offset }: Geometry): Geometry {
  const [runs, steps]: number[][] = [[], []];
  sizes.forEach((size, dim) => {
    if (size === 1) return;
    const joins = steps.at(-1) === size * strides[dim];
    runs.push(joins ? size * (runs.pop() as number) : size);
    if (joins) steps.pop();
    steps.push(strides[dim]);
  });
  return runs.length > 0 ? { sizes: runs, strides: steps, offset } : { sizes: [1], strides: [1], offset };
}

/** The dimensions from the slowest in memory to the fastest. */
export const memoryOrder = ({ strides }: Geometry): number[] =>
  range(strides.length).sort((a, b) => strides[b] - strides[a]);

const isIdentity = (order: Shape): boolean => order.every((dim, position) => dim === position);

function transposed(tensor: tf.Tensor, shape: Shape, order: Shape): tf.Tensor {
  return isIdentity(order) ? tensor : tf.transpose(shaped(tensor, shape), [...order]);
}

/** A view's elements, in memory order, as a slice of its storage seen in the shape `whole`. */
interface Box {
  readonly whole: number[];
  readonly begin: number[];
  readonly size: number[];
}

function withShortAxes({ whole, begin, size }: Box): Box {
  const folds = whole.map((length, dim) => folded(length, begin[dim], size[dim]));
  return {
    whole: folds.flat(),
    begin: folds.flatMap(([, width], dim) => (width ? [begin[dim] / width, 0] : begin[dim])),
    size: folds.flatMap(([, width], dim) => (width ? [size[dim] / width, width] : size[dim])),
  };
}

function boxOf({ sizes, strides, offset }: Geometry, order: Shape, length: number): Box | null {
  const axes = order.map((dim) => [sizes[dim], strides[dim]]);
  const box: Box = { whole: [], begin: [], size: [] };
  let outer = length;
  for (const [size, stride] of [...axes, [1, 1]]) {
    const [extent, begin] = [outer / stride, Math.floor((offset % outer) / stride)];
    if (!Number.isInteger(extent) || stride <= 0 || begin + size > extent) return null;
    outer = stride;
    const last = box.whole.length - 1;
    if (last >= 0 && (size === extent || box.size[last] === 1)) {
      box.whole[last] *= extent;
      box.begin[last] = box.begin[last] * extent + begin;
      box.size[last] *= size;
    } else {
      box.whole.push(extent);
      box.begin.push(begin);
      box.size.push(size);
    }
  }
  const safe = withShortAxes(box);
  return safe.whole.length <= HIGHEST_RANK && sizes.length <= HIGHEST_RANK ? safe : null;
}

/** Where each element lies in the storage, in row-major order. */
export function positionsOf({ sizes, strides, offset }: Geometry): Int32Array {
  const positions = new Int32Array(numelOf(sizes));
  positions[0] = offset;
  for (let dim = sizes.length - 1, known = 1; dim >= 0; known *= sizes[dim--]) {
    for (let i = known; i < known * sizes[dim]; i++) positions[i] = positions[i - known] + strides[dim];
  }
  return positions;
}

/** Picks slices along one axis. */
export function pick(tensor: tf.Tensor, positions: Int32Array | tf.Tensor, axis = 0): tf.Tensor {
  declineUnless(tensor.shape[axis] <= LARGEST_EXACT, 'positions beyond 2^24 are not exact in tfjs');
  const indices = positions instanceof Int32Array ? tensorOn(positions) : shaped(positions, [positions.size]);
  checkRoom((tensor.size / tensor.shape[axis]) * indices.size);
  return tf.gather(tensor, indices, axis);
}

/** Picks rows of a table that has `updates` appended. */
export function pickUpdated(table: tf.Tensor, updates: tf.Tensor, rows: Int32Array): tf.Tensor {
  checkRoom(table.size + updates.size);
  return pick(tf.concat([table, updates]), rows);
}

/** A view of host memory, packed there. */
function uploadView(view: Tensor): tf.Tensor {
  if (!isIntegral(view.dtype)) return tensorOn(copyAs(view, float32).storage.share() as Float32Array);
  const numbers = numbersOf(copyAs(view, float64));
  declineUnless(
    numbers.every((number) => Math.abs(number) <= LARGEST_EXACT),
    'integers beyond 2^24 are not exact in tfjs',
  );
  return tensorOn(new Float32Array(numbers));
}

/** The storage under a view, where tfjs has it or should get it whole. */
function storageOf(view: Tensor): tf.Tensor | null {
  const { storage, dtype } = view;
  storage.checkAlive();
  if (dtype !== storage.dtype) return null;
  const buffer = bufferOf(storage);
  // A user's integers stay int32, since they may be too large for a float.
  if (buffer?.tensor.dtype === 'float32') return buffer.tensor;
  // Sending a whole cache to the heap after each write would cost more than the write.
  if (isIntegral(dtype) || (trust.memory === 'heap' && 2 * view.numel() < storage.length)) return null;
  checkRoom(storage.length);
  return upload(storage);
}

/** A view's elements in row-major order, in a tensor of whatever shape came cheapest. */
function elementsOf(view: Tensor): tf.Tensor {
  const whole = storageOf(view);
  if (whole === null) return uploadView(view);
  const geometry = merged(view);
  const order = memoryOrder(geometry);
  const box = boxOf(geometry, order, whole.size);
  if (box === null) return pick(shaped(whole, [whole.size]), positionsOf(geometry));
  const part = sameShape(box.size, box.whole) ? whole : tf.slice(shaped(whole, box.whole), box.begin, box.size);
  const stored = order.map((dim) => geometry.sizes[dim]);
  return transposed(
    part,
    stored,
    order.map((_, dim) => order.indexOf(dim)),
  );
}

/** Repeats a tensor that holds the shape `from` along the dimensions in which `to` is larger. */
export function expanded(tensor: tf.Tensor, from: Shape, to: Shape): tf.Tensor {
  let result = tensor;
  for (let end = to.length; end > 0; end--) {
    if (from[end - 1] === to[end - 1]) continue;
    const start = from.findLastIndex((size, dim) => dim < end && size !== 1) + 1;
    const inner = numelOf(to.slice(end));
    result = tf.tile(shaped(result, [result.size / inner, 1, inner]), [1, numelOf(to.slice(start, end)), 1]);
    end = start + 1;
  }
  return result;
}

/** A view's elements in row-major order, in `shape` if one is given. */
export function load(view: Tensor, shape?: Shape): tf.Tensor {
  const distinct = withoutRepeats(view);
  const elements = expanded(elementsOf(distinct), distinct.sizes, view.sizes);
  return shape === undefined ? elements : shaped(elements, shape);
}

/** A storage's elements after `values` is written to a part of it. */
function overlaid(whole: tf.Tensor, geometry: Geometry, values: tf.Tensor): tf.Tensor {
  const order = memoryOrder(geometry);
  const box = boxOf(geometry, order, whole.size);
  if (box === null) {
    const sources = positionsOf({ sizes: [whole.size], strides: [1], offset: 0 });
    positionsOf(geometry).forEach((position, i) => (sources[position] = whole.size + i));
    return pickUpdated(shaped(whole, [whole.size]), shaped(values, [values.size]), sources);
  }
  const part = transposed(values, geometry.sizes, order);
  if (part.size === whole.size) return part;
  const margins = box.begin.map((begin, dim): [number, number] => [begin, box.whole[dim] - begin - box.size[dim]]);
  const isInside = isTrue(tf.pad(tf.fill(box.size, 1, 'float32'), margins));
  return select(isInside, tf.pad(shaped(part, box.size), margins), shaped(whole, box.whole));
}

function storeOnHost(out: Tensor, values: tf.Tensor): void {
  const storage = Storage.of(values.dataSync(), float32);
  copy(out, new Tensor(storage, float32, out.sizes, contiguousStrides(out.sizes), 0));
}

/** Writes `values`, of any shape, to the elements of `out` in row-major order. */
export const store = (out: Tensor, values: tf.Tensor): void => storeExact(out, roundedTo(out.dtype, values));

/** The same for values that `out`'s dtype holds as they are. */
export function storeExact(out: Tensor, values: tf.Tensor): void {
  const { storage, dtype } = out;
  storage.checkAlive();
  checkAxes(values.shape);
  const isWhole = values.size === storage.length && isDense(out);
  // Where reading costs little, a write to a part then takes time for that part alone.
  const staysOnHost = trust.memory === 'shared' || (trust.memory === 'heap' && !isWhole);
  if (staysOnHost || dtype !== storage.dtype) return storeOnHost(out, values);
  if (!isWhole) checkRoom(storage.length);
  const before = isWhole ? values : load(viewOf(out, [storage.length], [1], 0));
  storage.adoptDevice(new TfjsBuffer(overlaid(before, merged(out), values), dtype));
}
