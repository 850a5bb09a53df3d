// Separable resampling: along each dimension, every output is a weighted sum of a few inputs.
import {
  type MemoryFormat,
  type Shape,
  type Tensor,
  castTo,
  computeType,
  contiguous_format,
  fromNumbers,
  int32,
  newTensor,
  prims,
  range,
  viewOf,
} from '../../core/index.js';
import { laidOut } from './images.js';
import type { LinearMap } from './linear-map.js';

/** An input's position, and its weight. */
export type Tap = readonly [position: number, weight: number];

/** How one dimension is resampled. The tables are [width, outputs], and the position `inputs` stands for a zero. */
export interface Taps {
  readonly inputs: number;
  readonly outputs: number;
  readonly width: number;
  readonly positions: readonly number[];
  /** Null where each output is a copy of one input. */
  readonly weights: readonly number[] | null;
}

/** Each output copies the input that `source` names, or is zero where that lies outside. */
export function copyTaps(inputs: number, outputs: number, source: (output: number) => number): Taps {
  const positions = range(outputs)
    .map(source)
    .map((position) => (position >= 0 && position < inputs ? position : inputs));
  return { inputs, outputs, width: 1, positions, weights: null };
}

export function weightedTaps(inputs: number, rows: readonly (readonly Tap[])[]): Taps {
  const width = rows.reduce((widest, row) => Math.max(widest, row.length), 1);
  // A short row is filled up with a zero input, since a zero weight would turn an infinity into NaN.
  const taps = range(width).flatMap((tap) => rows.map((row) => row[tap] ?? [inputs, 0]));
  return {
    inputs,
    outputs: rows.length,
    width,
    positions: taps.map((tap) => tap[0]),
    weights: taps.map((tap) => tap[1]),
  };
}

/** A view with `count` dimensions from `dim` on moved to the front, where `take` and `put` index. */
function leading(tensor: Tensor, dim: number, count = 1): Tensor {
  const moved = (values: Shape): Shape => [...values.slice(dim, dim + count), ...values.toSpliced(dim, count)];
  return viewOf(tensor, moved(tensor.sizes), moved(tensor.strides));
}

/** The weights, shaped to multiply a tensor that has [width, outputs] in place of `dim` of `model`. */
function weightsOf({ width, outputs }: Taps, weights: readonly number[], model: Tensor, dim: number): Tensor {
  return fromNumbers(weights, [width, outputs, ...model.sizes.slice(dim + 1).map(() => 1)], model.dtype);
}

/** Up to this many taps, adding one at a time beats holding them all. */
const FEW_TAPS = 4;

export function resample(input: Tensor, dim: number, taps: Taps): Tensor {
  const { inputs, outputs, width, positions, weights } = taps;
  let source = input;
  if (positions.includes(inputs)) {
    source = newTensor(input.sizes.with(dim, inputs + 1), input.dtype);
    prims.pad(
      source,
      input,
      input.sizes.map(() => 0),
      0,
    );
  }
  const take = (index: Tensor): Tensor => {
    const taken = newTensor(input.sizes.toSpliced(dim, 1, ...index.sizes), input.dtype);
    prims.take(leading(taken, dim, index.ndim), leading(source, dim), [index]);
    return taken;
  };
  const index = fromNumbers(positions, [width, outputs], int32);
  if (weights === null) return take(index.select(0, 0));
  const factors = weightsOf(taps, weights, input, dim);
  if (width > FEW_TAPS) return take(index).mul_(factors).sum(dim);
  const total = take(index.select(0, 0)).mul_(factors.select(0, 0));
  for (let tap = 1; tap < width; tap++)
    prims.fused(total, 'addcmul', [total, take(index.select(0, tap)), factors.select(0, tap)], 1);
  return total;
}

/** The transpose of `resample`. */
function spread(grad: Tensor, dim: number, taps: Taps): Tensor {
  const { inputs, outputs, width, positions, weights } = taps;
  const total = newTensor(grad.sizes.with(dim, inputs + Number(positions.includes(inputs))), grad.dtype);
  const shares = weights ? grad.unsqueeze(dim).mul(weightsOf(taps, weights, grad, dim)) : grad.unsqueeze(dim);
  prims.put(leading(total, dim), [fromNumbers(positions, [width, outputs], int32)], leading(shares, dim, 2), 'sum');
  return total.narrow(dim, 0, inputs);
}

/** Resamples the last dimensions, one for each entry of `taps`. Its results are new even where it moves nothing. */
export function separableMap(taps: readonly Taps[], format: MemoryFormat = contiguous_format): LinearMap {
  const run = (step: typeof resample, tensor: Tensor, adds: boolean): Tensor => {
    const start = adds ? castTo(tensor, computeType(tensor.dtype)) : tensor;
    const result = taps.reduceRight((part, each, d) => step(part, tensor.ndim - taps.length + d, each), start);
    return laidOut(result, format, tensor.dtype);
  };
  return {
    forward: (input) => run(resample, input, taps[0].weights !== null),
    adjoint: (grad) => run(spread, grad, true),
  };
}
