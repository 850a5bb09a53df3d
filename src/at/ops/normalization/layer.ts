import {
  type DType,
  type Shape,
  type Tensor,
  castTo,
  check,
  checkKernel,
  checkValue,
  computeType,
  contiguousStrides,
  float64,
  formatShape,
  isFloatingOrComplex,
  newTensor,
  numelOf,
  prims,
  range,
  sameShape,
  viewOf,
} from '../../core/index.js';
import { type Sig, aten, op, savingLater } from '../../dispatch/index.js';
import { fused, squared } from '../pointwise/fusion.js';
import {
  type NormGradients,
  type Statistics,
  asTuple,
  laidOutFor,
  parameterType,
  standardizeBackward,
} from './standardize.js';

function checkParameterShapes(shape: Shape, parameters: Record<string, Tensor | null>): void {
  check(
    shape.length > 0,
    'Expected normalized_shape to be at least 1-dimensional, i.e., containing at least one element, but got normalized_shape = []',
  );
  for (const [name, parameter] of Object.entries(parameters)) {
    check(
      parameter === null || sameShape(parameter.sizes, shape),
      () =>
        `Expected ${name} to be of same shape as normalized_shape, but got ${name} of shape ` +
        `${formatShape(parameter?.sizes ?? [])} and normalized_shape = ${formatShape(shape)}`,
    );
  }
}

function checkTrailingShape(input: Tensor, shape: Shape, star: string): void {
  check(
    sameShape(input.sizes.slice(-shape.length), shape),
    () =>
      `Given normalized_shape=${formatShape(shape)}, expected input with shape [${star}${shape.join(', ')}], ` +
      `but got input of size${formatShape(input.sizes)}`,
  );
}

const trailingDims = (input: Tensor, shape: Shape): number[] => range(input.ndim).slice(-shape.length);

/** Standardises each row of a matrix. Returns the result, and the rows' means and reciprocal deviations. */
export function normalizeRows(rows: Tensor, weight: Tensor | null, bias: Tensor | null, eps: number): Tensor[] {
  const [count, length] = rows.sizes;
  const dtype = computeType(rows.dtype);
  const [out, mean, rstd] = [newTensor(rows.sizes, rows.dtype), newTensor([count], dtype), newTensor([count], dtype)];
  if (length === 0) return [out, mean, rstd.fill_(NaN)];
  const asRow = (parameter: Tensor | null): Tensor | null =>
    parameter && (parameter.ndim === 1 ? parameter : parameter.flatten());
  prims.normalize(out, mean, rstd, rows, asRow(weight), asRow(bias), eps);
  return [out, mean, rstd];
}

/** `view` and `to` for a new result. As op calls, they would take longer than normalising one token. */
const shapedAs = (result: Tensor, sizes: Shape, dtype: DType): Tensor =>
  castTo(viewOf(result, sizes, contiguousStrides(sizes)), dtype);

interface Step extends Statistics {
  readonly input: Tensor;
  readonly weight: Tensor | null;
  readonly normalized_shape: Shape;
}

const layerNormBackward = (grad: Tensor, step: Step, eps: number | null, needsInput?: boolean): NormGradients =>
  standardizeBackward(
    grad,
    { ...step, eps, parameterSizes: step.normalized_shape, dims: trailingDims(step.input, step.normalized_shape) },
    needsInput,
  );

/** `layer_norm`, with the means and reciprocal deviations that it found. */
export const native_layer_norm: Sig.native_layer_norm = op(
  aten(
    'native_layer_norm(Tensor input, SymInt[] normalized_shape, Tensor? weight, Tensor? bias, float eps) -> (Tensor, Tensor, Tensor)',
    {
      firstResultOnly: true,
      forward({ input, normalized_shape: shape, weight, bias, eps }) {
        checkParameterShapes(shape, { weight, bias });
        checkTrailingShape(input, shape, '*, ');
        const dtype = parameterType(input, [weight, bias], 'LayerNormKernelImpl');
        const lead = input.sizes.slice(0, -shape.length);
        const rows = input.reshape(numelOf(lead), numelOf(shape));
        const [out, mean, rstd] = normalizeRows(rows, weight, bias, eps);
        const kept = [...lead, ...shape.map(() => 1)];
        return [shapedAs(out, input.sizes, input.dtype), shapedAs(mean, kept, dtype), shapedAs(rstd, kept, dtype)];
      },
      backward: savingLater(['input', 'weight', 'result'], ([g], { result: [, mean, rstd], ...step }, needs) =>
        layerNormBackward(g, { ...step, mean, rstd }, step.eps, needs.input),
      ),
    },
  ),
);

/** The gradients of `native_layer_norm` for its input, weight and bias. */
export const native_layer_norm_backward: Sig.native_layer_norm_backward = op(
  aten(
    'native_layer_norm_backward(Tensor grad_out, Tensor input, SymInt[] normalized_shape, Tensor mean, Tensor rstd, Tensor? weight, Tensor? bias, bool[3] output_mask) -> (Tensor, Tensor, Tensor)',
    {
      forms: [],
      forward: (args) => asTuple(layerNormBackward(args.grad_out, args, null, true), args.input.dtype, args.mean.dtype),
    },
  ),
);

/** Standardises over the trailing dimensions `normalized_shape`, then scales by `weight` and adds `bias`. */
export const layer_norm: Sig.layer_norm = op(
  aten(
    'layer_norm(Tensor input, SymInt[] normalized_shape, Tensor? weight=None, Tensor? bias=None, float eps=1e-05, bool cudnn_enable=True) -> Tensor',
    {
      forms: ['function', 'nn'],
      forward: ({ input, normalized_shape, weight, bias, eps }) =>
        native_layer_norm(input, normalized_shape, weight, bias, eps)[0],
    },
  ),
);

const scaledTwice = fused((x, rstd, weight) => x.mul(rstd).mul(weight));

/** `rms_norm`, with the reciprocal roots that it found. */
export const _fused_rms_norm: Sig._fused_rms_norm = op(
  aten('_fused_rms_norm(Tensor input, int[] normalized_shape, Tensor? weight, float? eps) -> (Tensor, Tensor)', {
    forms: [],
    forward({ input, normalized_shape: shape, weight, eps }) {
      checkParameterShapes(shape, { weight });
      checkValue(
        input.ndim >= shape.length,
        `Input tensor must have at least ${shape.length} dimensions, but got ${input.ndim}`,
      );
      checkTrailingShape(input, shape, '*');
      checkKernel('rms_norm', input.dtype, isFloatingOrComplex);
      const machineEpsilon = input.dtype.to_real() === float64 ? Number.EPSILON : 2 ** -23;
      const meanSquare = squared.sum(trailingDims(input, shape), input).div(numelOf(shape));
      const rstd = meanSquare.add(eps ?? machineEpsilon).rsqrt();
      return [laidOutFor(input, scaledTwice.as(input.dtype, input, rstd, weight ?? 1)), rstd];
    },
  }),
);

/** Divides by the root mean square over the trailing dimensions `normalized_shape`, then scales by `weight`. */
export const rms_norm: Sig.rms_norm = op(
  aten('rms_norm(Tensor input, SymInt[] normalized_shape, Tensor? weight=None, float? eps=None) -> Tensor', {
    forms: ['function', 'nn'],
    forward: ({ input, normalized_shape, weight, eps }) => _fused_rms_norm(input, normalized_shape, weight, eps)[0],
  }),
);
