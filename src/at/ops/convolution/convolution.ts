import {
  type Convolution,
  type MemoryFormat,
  type Shape,
  type Tensor,
  castTo,
  checkScalarType,
  contiguous_format,
  newTensor,
  prims,
  range,
  stridesInFormat,
  suggestedFormat,
} from '../../core/index.js';
import { type Described, type Sig, aten, op, pythonOf, saving } from '../../dispatch/index.js';
import { checkHasShape } from '../resampling/images.js';
import { type ConvolutionArguments, checkConvolution, expandSettings, usesMkldnn } from './checks.js';

/**
 * A convolution ties an image, a weight and a feature map together, and is linear in each. Any two give the third:
 * the convolution itself, the transposed one, or the weight's gradient. The missing one is null.
 */
interface Contraction {
  readonly image: Tensor | null;
  readonly weight: Tensor | null;
  readonly features: Tensor | null;
  readonly sizes: Shape;
  readonly how: Convolution;
}

function formatFollowing(...tensors: (Tensor | null)[]): MemoryFormat {
  return (
    tensors
      .map((tensor) => tensor && suggestedFormat(tensor))
      .find((format) => format && format !== contiguous_format) ?? contiguous_format
  );
}

function computeMissing(
  { image, weight, features, sizes, how }: Contraction,
  format: MemoryFormat,
  bias: Tensor | null = null,
): Tensor {
  const given = [image, weight, features].filter((tensor) => tensor !== null);
  const out = newTensor(sizes, (image ?? given[1]).dtype, stridesInFormat(sizes, format));
  if (out.numel() === 0 || given.some((tensor) => tensor.numel() === 0)) return out;
  if (features === null) prims.conv(out, given[0], given[1], bias, how);
  else if (image === null) prims.convInputGrad(out, features, given[0], how);
  else prims.convWeightGrad(out, features, image, how);
  return out;
}

const ROLES = ['image', 'weight', 'features'] as const;

const contract: (given: Contraction) => Tensor = op(
  pythonOf<Contraction>(
    'convolution_backward(Tensor? image, Tensor? weight, Tensor? features, int[] sizes, Any how) -> Tensor',
    {
      forms: [],
      forward: (args) => computeMissing(args, formatFollowing(args.image, args.weight, args.features)),
      backward: saving(ROLES, (g, { image, weight, features, how }, needs) => {
        const all = { image: image ?? g, weight: weight ?? g, features: features ?? g };
        return Object.fromEntries(
          ROLES.filter((role) => needs[role]).map((role) => [
            role,
            contract({ ...all, [role]: null, sizes: all[role].sizes, how }),
          ]),
        );
      }),
    },
  ),
);

type Settings = Omit<ConvolutionArguments, 'input' | 'weight' | 'bias'>;

function inputGradient(g: Tensor, args: Settings & { input: Described; weight: Tensor }): Tensor {
  const { input, weight, transposed } = args;
  const [image, features] = transposed ? [g, null] : [null, g];
  return contract({ image, weight, features, sizes: input.sizes, how: expandSettings(args, g.ndim - 2) });
}

function weightGradient(g: Tensor, args: Settings & { input: Tensor; weight: Described }): Tensor {
  const { input, weight, transposed } = args;
  const [image, features] = transposed ? [g, input] : [input, g];
  return contract({ image, weight: null, features, sizes: weight.sizes, how: expandSettings(args, g.ndim - 2) });
}

const biasGradient = (g: Tensor): Tensor => g.sum(range(g.ndim).toSpliced(1, 1));

/** The convolution behind `conv1d` to `conv3d` and their transposed kin, on a batch of real images. */
export const convolution: Sig.convolution = op(
  aten(
    'convolution(Tensor input, Tensor weight, Tensor? bias, SymInt[] stride, SymInt[] padding, SymInt[] dilation, bool transposed, SymInt[] output_padding, SymInt groups) -> Tensor',
    {
      forward(given) {
        const { input, weight, transposed } = given;
        const how = expandSettings(given, weight.ndim - 2);
        const args = { ...given, ...how };
        const sizes = checkConvolution(args);
        const keepsFormat = input.ndim === 4 || usesMkldnn(args);
        const format = keepsFormat ? formatFollowing(input, weight) : contiguous_format;
        const bias = given.bias && castTo(given.bias, input.dtype);
        if (!transposed) return computeMissing({ image: input, weight, features: null, sizes, how }, format, bias);
        const out = computeMissing({ image: null, weight, features: input, sizes, how }, format);
        return bias ? out.add_(bias.view([sizes[1], ...how.stride.map(() => 1)])) : out;
      },
      backward: {
        input: saving('weight', inputGradient),
        weight: saving('input', weightGradient),
        bias: (g, { bias }) => (g.numel() === 0 && bias ? g.new_zeros(bias.sizes) : biasGradient(g)),
      },
    },
  ),
);

function withoutTuning({
  input,
  weight,
  bias,
  stride,
  padding,
  dilation,
  transposed,
  output_padding,
  groups,
}: ConvolutionArguments): Tensor {
  return convolution(input, weight, bias, stride, padding, dilation, transposed, output_padding, groups);
}

/** `convolution` with switches for cuDNN, which do not bear on the result. */
export const _convolution: Sig._convolution = op(
  aten(
    '_convolution(Tensor input, Tensor weight, Tensor? bias, SymInt[] stride, SymInt[] padding, SymInt[] dilation, bool transposed, SymInt[] output_padding, SymInt groups, bool benchmark, bool deterministic, bool cudnn_enabled, bool allow_tf32) -> Tensor',
    { forward: withoutTuning },
  ),
);

/** The gradients of `convolution` for its input, weight and bias. Those that `output_mask` leaves out are null. */
export const convolution_backward: Sig.convolution_backward = op(
  aten(
    'convolution_backward(Tensor grad_output, Tensor input, Tensor weight, SymInt[]? bias_sizes, SymInt[] stride, SymInt[] padding, SymInt[] dilation, bool transposed, SymInt[] output_padding, SymInt groups, bool[3] output_mask) -> (Tensor, Tensor, Tensor)',
    {
      forms: [],
      forward(args) {
        const { grad_output, input, weight, output_mask } = args;
        checkHasShape(grad_output, checkConvolution({ ...args, ...expandSettings(args, weight.ndim - 2), bias: null }));
        checkScalarType(grad_output.dtype, input.dtype);
        const gradients: ((g: Tensor, given: typeof args) => Tensor)[] = [inputGradient, weightGradient, biasGradient];
        return gradients.map((gradient, i) => (output_mask[i] ? gradient(grad_output, args) : null)) as [
          Tensor,
          Tensor,
          Tensor,
        ];
      },
    },
  ),
);
