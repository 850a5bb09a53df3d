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
  stridesInFormat,
  suggestedFormat,
  viewOf,
} from '../../core/index.js';
import { laidOut } from './images.js';
import type { LinearMap } from './linear-map.js';

/** An input's position, and its weight. */
export type Tap = readonly [position: number, weight: number];

/** The taps of each output. */
export type Rows = (output: number) => readonly Tap[];

/** How one dimension is resampled. The tables are [width, outputs], and the position `inputs` stands for a zero. */
export interface Taps {
  readonly inputs: number;
  readonly outputs: number;
  readonly width: number;
  readonly positions: Int32Array;
  /** Null where each output is a copy of one input. */
  readonly weights: Float64Array | null;
}

/** Each output copies the input that `source` names, or is zero where that lies outside. */
export function copyTaps(inputs: number, outputs: number, source: (output: number) => number): Taps {
  const positions = new Int32Array(outputs);
  for (let output = 0; output < outputs; output++) {
    const position = source(output);
    positions[output] = position >= 0 && position < inputs ? position : inputs;
  }
  return { inputs, outputs, width: 1, positions, weights: null };
}

export function weightedTaps(inputs: number, outputs: number, rows: Rows): Taps {
  let width = 1;
  for (let output = 0; output < outputs; output++) width = Math.max(width, rows(output).length);
  // A short row is filled up with a zero input, since a zero weight would turn an infinity into NaN.
  const positions = new Int32Array(width * outputs).fill(inputs);
  const weights = new Float64Array(width * outputs);
  for (let output = 0; output < outputs; output++) {
    rows(output).forEach((tap, i) => {
      positions[i * outputs + output] = tap[0];
      weights[i * outputs + output] = tap[1];
    });
  }
  return { inputs, outputs, width, positions, weights };
}

/** A view with `count` dimensions from `dim` on moved to the front, where `take` and `put` index. */
function leading(tensor: Tensor, dim: number, count = 1): Tensor {
  const moved = (values: Shape): Shape => [...values.slice(dim, dim + count), ...values.toSpliced(dim, count)];
  return viewOf(tensor, moved(tensor.sizes), moved(tensor.strides));
}

/** The weights, shaped to multiply a tensor that has [width, outputs] in place of `dim` of `model`. */
function weightsOf({ width, outputs }: Taps, weights: Float64Array, model: Tensor, dim: number): Tensor {
  return fromNumbers(weights, [width, outputs, ...model.sizes.slice(dim + 1).map(() => 1)], model.dtype);
}

/** The output that each tap belongs to. */
const ownersOf = ({ positions, outputs }: Taps): Int32Array => positions.map((_, tap) => tap % outputs);

/** Up to this many taps, adding one at a time beats holding them all. */
const FEW_TAPS = 4;

/** A blank tensor whose channels lie as the model's do. */
const like = (model: Tensor, sizes: Shape): Tensor =>
  newTensor(
    sizes,
    model.dtype,
    sizes.length === model.ndim ? stridesInFormat(sizes, suggestedFormat(model)) : undefined,
  );

export function resample(input: Tensor, dim: number, taps: Taps): Tensor {
  const { inputs, outputs, width, positions, weights } = taps;
  const out = like(input, input.sizes.with(dim, outputs));
  if (weights !== null && prims.mix(out, input, dim, { to: ownersOf(taps), from: positions, weights })) return out;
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
    const taken = like(input, input.sizes.toSpliced(dim, 1, ...index.sizes));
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
  const out = like(grad, grad.sizes.with(dim, inputs));
  if (prims.mix(out, grad, dim, { to: positions, from: ownersOf(taps), weights })) return out;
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
