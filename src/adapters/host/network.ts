import { float64 } from '../../at/core/dtype.js';
import type { Attention, NetworkPrimitives } from '../../at/core/primitives/network.js';
import { broadcastStrides } from '../../at/core/strides.js';
import { type Tensor, viewOf } from '../../at/core/tensor.js';
import { binary, scalarOf } from './elementwise.js';
import { matmul, multiply } from './matmul.js';
import { copy, copyAs, numbersOf, packedAs, produce } from './movement.js';
import { narrowed, transposed, withLast } from './views.js';
import { conv, convInputGrad, convWeightGrad, maxPool, maxPoolGrad, sumPool, sumPoolGrad } from './windows.js';

/** How many scores attention holds at a time. */
const SCORES = 2 ** 18;

function largestIn(numbers: Float64Array, start: number, end: number): number {
  let largest = -Infinity;
  for (let i = start; i < end; i++) largest = Math.max(largest, numbers[i]);
  return largest;
}

function softmaxInPlace(numbers: Float64Array, start: number, end: number, log: boolean): void {
  const largest = largestIn(numbers, start, end);
  let sum = 0;
  for (let i = start; i < end; i++) {
    const weight = Math.exp(numbers[i] - largest);
    numbers[i] = log ? numbers[i] - largest : weight;
    sum += weight;
  }
  const logSum = Math.log(sum);
  for (let i = start; i < end; i++) numbers[i] = log ? numbers[i] - logSum : numbers[i] / sum;
}

function softmax(out: Tensor, input: Tensor, dim: number, log: boolean): void {
  const lines = copyAs(withLast(input, dim), float64);
  const numbers = lines.storage.write(float64) as Float64Array;
  const length = input.sizes[dim] ?? 1;
  for (let start = 0; start < numbers.length; start += length) softmaxInPlace(numbers, start, start + length, log);
  copy(withLast(out, dim), lines);
}

function normalize(
  out: Tensor,
  mean: Tensor,
  rstd: Tensor,
  input: Tensor,
  weight: Tensor | null,
  bias: Tensor | null,
  eps: number,
): void {
  const [rows, length] = input.sizes;
  const result = copyAs(input, float64);
  const numbers = result.storage.write(float64) as Float64Array;
  const [means, scales] = [new Float64Array(rows), new Float64Array(rows)];
  for (let row = 0, start = 0, end = length; row < rows; row++, start = end, end += length) {
    let sum = 0;
    for (let i = start; i < end; i++) sum += numbers[i];
    const center = (means[row] = length && sum / length);
    let squares = 0;
    for (let i = start; i < end; i++) squares += (numbers[i] - center) * (numbers[i] - center);
    const scale = (scales[row] = 1 / Math.sqrt(squares / length + eps));
    for (let i = start; i < end; i++) numbers[i] = (numbers[i] - center) * scale;
  }
  if (weight) binary(result, 'mul', result, packedAs(weight, float64));
  if (bias) binary(result, 'add', result, packedAs(bias, float64));
  copy(out, result);
  produce(mean, (target) => target.set(means));
  produce(rstd, (target) => target.set(scales));
}

/** Attention on matrices, for a block of queries at a time. */
function attendOnce(out: Tensor, query: Tensor, key: Tensor, value: Tensor, { scale, causal, bias }: Attention): void {
  const [queries, keys] = [query.sizes[0], key.sizes[0]];
  const keyColumns = transposed(packedAs(key, float64));
  const values = transposed(packedAs(transposed(value), float64));
  const block = Math.ceil(SCORES / (keys + 1));
  for (let first = 0; first < queries; first += block) {
    const count = Math.min(block, queries - first);
    const scores = multiply(narrowed(query, 0, first, count), keyColumns);
    binary(scores, 'mul', scores, scalarOf(scale, float64));
    if (bias) binary(scores, 'add', scores, narrowed(bias, 0, first, count));
    const numbers = numbersOf(scores);
    for (let row = 0, start = 0; row < count; row++, start += keys) {
      const seen = start + (causal ? Math.min(first + row + 1, keys) : keys);
      const end = largestIn(numbers, start, seen) === -Infinity ? start : seen;
      softmaxInPlace(numbers, start, end, false);
      numbers.fill(0, end, start + keys);
    }
    matmul(narrowed(out, 0, first, count), scores, values);
  }
}

function attention(out: Tensor, query: Tensor, key: Tensor, value: Tensor, how: Attention): void {
  const scores = query.sizes.with(-1, key.sizes[key.sizes.length - 2]);
  const bias = how.bias && viewOf(how.bias, scores, broadcastStrides(how.bias, scores));
  if (out.sizes.length === 2) return attendOnce(out, query, key, value, { ...how, bias });
  for (let i = 0; i < out.sizes[0]; i++) {
    const pick = (batch: Tensor): Tensor =>
      viewOf(batch, batch.sizes.slice(1), batch.strides.slice(1), batch.offset + i * batch.strides[0]);
    attention(pick(out), pick(query), pick(key), pick(value), { ...how, bias: bias && pick(bias) });
  }
}

export const network: NetworkPrimitives = {
  matmul,
  conv,
  convInputGrad,
  convWeightGrad,
  maxPool,
  maxPoolGrad,
  sumPool,
  sumPoolGrad,
  softmax,
  normalize,
  attention,
};
