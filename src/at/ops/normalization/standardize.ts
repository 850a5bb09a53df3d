// What layer, group, batch and instance norm share: each standardises over some dimensions, then scales and shifts.
import { is_grad_enabled } from '../../autograd/grad-mode.js';
import {
  type DType,
  type Shape,
  type Tensor,
  check,
  checkKernel,
  checkScalarType,
  computeType,
  float32,
  isFloating,
  isReducedFloat,
  range,
  suggestedFormat,
} from '../../core/index.js';
import { fused, product, squaredDistance } from '../pointwise/fusion.js';
import { countOver } from '../reductions/reduce.js';

export const widened = (tensor: Tensor): Tensor => tensor.to(computeType(tensor.dtype));

/** A norm's result is contiguous, unless its input has the channels last. */
export const laidOutFor = (input: Tensor, result: Tensor): Tensor => result.contiguous(suggestedFormat(input));

/** Checks the dtypes, and returns the one that the statistics get: 16-bit inputs may have float32 parameters. */
export function parameterType(input: Tensor, optional: readonly (Tensor | null)[], kernel?: string): DType {
  const parameters = optional.filter((parameter) => parameter !== null);
  const dtype = parameters[0]?.dtype ?? input.dtype;
  if (dtype !== input.dtype) {
    check(
      parameters.every((parameter) => parameter.dtype === float32),
      'mixed dtype (CPU): expect parameter to have scalar type of Float',
    );
    check(isReducedFloat(input.dtype), 'mixed dtype (CPU): all inputs must share same datatype.');
  }
  if (kernel !== undefined) checkKernel(kernel, input.dtype, isFloating);
  for (const parameter of parameters) checkScalarType(parameter.dtype, dtype);
  return dtype;
}

export interface Statistics {
  readonly mean: Tensor;
  /** `1 / sqrt(variance + eps)`. */
  readonly rstd: Tensor;
}

export function statisticsOf(input: Tensor, dims: Shape, eps: number): Statistics & { variance: Tensor } {
  const mean = input.mean(dims, true);
  const variance = squaredDistance.sum(dims, input, mean).div(countOver(input.sizes, dims));
  return { mean, variance, rstd: variance.add(eps).rsqrt() };
}

/** `input * weight + bias`, either of which may be missing. */
export function affine(input: Tensor, weight: Tensor | null | undefined, bias: Tensor | null | undefined): Tensor {
  if (weight && bias) return bias.addcmul(input, weight);
  return weight ? input.mul(weight) : bias ? input.add(bias) : input;
}

const scaledAndShifted = fused((x, scale, shift) => x.mul(scale).add(shift));

/** Standardises, scales and shifts in one pass over the input, as PyTorch does where the parameters are per channel. */
export function applyStatistics(
  input: Tensor,
  { mean, rstd }: Statistics,
  weight?: Tensor | null,
  bias?: Tensor | null,
): Tensor {
  const scale = affine(rstd, weight, null);
  return scaledAndShifted.as(input.dtype, input, scale, affine(mean.neg(), scale, bias));
}

/** A forward step, with every tensor shaped to broadcast against the input. */
export interface Standardization extends Statistics {
  readonly input: Tensor;
  readonly weight: Tensor | null | undefined;
  readonly parameterSizes: Shape;
  /** What the statistics were taken over, or null where they were given. */
  readonly dims: Shape | null;
  /** Lets the statistics be taken again, which a second derivative needs. */
  readonly eps: number | null;
}

export interface NormGradients {
  readonly input: Tensor | null;
  readonly weight: Tensor;
  readonly bias: Tensor;
}

/** Gradients found on a regrouped input, in the shape of the real one and of per-channel parameters. */
export function perChannel({ input, weight, bias }: NormGradients, sizes: Shape): NormGradients {
  return { input: input && input.reshape(sizes), weight: weight.flatten(), bias: bias.flatten() };
}

/** What ATen's `_backward` ops return. */
export function asTuple(
  { input, weight, bias }: NormGradients,
  inputType: DType,
  dtype: DType,
): [Tensor, Tensor, Tensor] {
  return [(input as Tensor).to(inputType), weight.to(dtype), bias.to(dtype)];
}

const aligned = fused((g, x, mean, rstd) => g.mul(x.sub(mean).mul(rstd)));
const alignedAndScaled = fused((g, x, mean, rstd, weight) => g.mul(x.sub(mean).mul(rstd)).mul(weight));
/** The gradient, less its components along the mean and along the standardised input. */
const projected = fused((g, x, mean, rstd, weight, alongMean, alongInput) =>
  g.mul(weight).sub(alongMean).sub(x.sub(mean).mul(rstd).mul(alongInput)).mul(rstd),
);

export function standardizeBackward(
  gradOutput: Tensor,
  step: Standardization,
  needsInput: boolean | undefined,
): NormGradients {
  const { dims, eps, parameterSizes } = step;
  const [grad, input, weight] = [widened(gradOutput), widened(step.input), step.weight && widened(step.weight)];
  const isRetaken = dims !== null && eps !== null && (is_grad_enabled() || isReducedFloat(step.mean.dtype));
  const { mean, rstd } = isRetaken ? statisticsOf(input, dims, eps) : step;
  const operands = [grad, input, mean, rstd];
  const acrossParameters = range(input.ndim).filter((dim) => (parameterSizes.at(dim - input.ndim) ?? 1) === 1);
  // Sums over the dimensions that neither a parameter nor a statistic varies along serve both.
  const shared = acrossParameters.filter((dim) => dims?.includes(dim));
  const first = shared.length > 0 ? shared : acrossParameters;
  const [sums, alignedSums] = [first.length > 0 ? grad.sum(first, true) : grad, aligned.sum(first, ...operands)];
  const found = {
    input: null,
    weight: alignedSums.sum_to_size(parameterSizes),
    bias: sums.sum_to_size(parameterSizes),
  };
  if (!needsInput) return found;
  if (dims === null) return { ...found, input: grad.mul(affine(rstd, weight, null)) };
  const scale = weight ?? 1;
  const totals =
    shared.length > 0
      ? [sums, alignedSums].map((each) => product.sum(dims, each, scale))
      : [product.sum(dims, grad, scale), alignedAndScaled.sum(dims, ...operands, scale)];
  const means = totals.map((total) => total.div(countOver(input.sizes, dims)));
  return { ...found, input: projected(...operands, scale, ...means) };
}
