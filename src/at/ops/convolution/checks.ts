// PyTorch checks a convolution once in general, and again in the kernel that it picks, each in its own words.
import {
  type Convolution,
  type DType,
  type Shape,
  type Tensor,
  check,
  checkKernel,
  checkScalarType,
  float32,
  formatShape,
  inferShape,
  int64,
  isRealNumber,
  numelOf,
  typeString,
} from '../../core/index.js';
import { DIMENSION_NAMES, allPositive, labelled } from '../resampling/images.js';

export interface ConvolutionArguments {
  readonly input: Tensor;
  readonly weight: Tensor;
  readonly bias: Tensor | null;
  readonly stride: Shape;
  readonly padding: Shape;
  readonly dilation: Shape;
  readonly transposed: boolean;
  readonly output_padding: Shape;
  readonly groups: number;
}

type Settings = Pick<ConvolutionArguments, 'stride' | 'padding' | 'dilation' | 'output_padding' | 'groups'>;

/** The settings with one entry for each of `spatial` dimensions. */
export function expandSettings(given: Settings, spatial: number): Convolution & Settings {
  check(spatial > 0, 'weight should have at least three dimensions');
  check(given.groups > 0, 'non-positive groups is not supported');
  const [stride, padding, dilation, output_padding] = (
    ['stride', 'padding', 'dilation', 'output_padding'] as const
  ).map((name) => {
    const values = given[name];
    check(
      values.length === 1 || values.length === spatial,
      () =>
        `expected ${name} to be a single integer value or a list of ${spatial} values to match the convolution dimensions, but got ${name}=${formatShape(values)}`,
    );
    return values.length === spatial ? values : Array<number>(spatial).fill(values[0]);
  });
  return { stride, padding, dilation, output_padding, groups: given.groups };
}

export function checkSameRank(input: Tensor, weight: Tensor, gap: string): void {
  check(
    input.ndim === weight.ndim,
    () =>
      `Expected ${weight.ndim}-dimensional input for ${weight.ndim}-dimensional weight${gap}${formatShape(weight.sizes)}, but got ${input.ndim}-dimensional input of size ${formatShape(input.sizes)} instead`,
  );
}

export function checkParameterTypes(input: Tensor, weight: Tensor, bias: Tensor | null, isMkldnn = false): void {
  for (const [name, parameter] of [
    ['weight', weight],
    ['bias', bias],
  ] as const) {
    if (parameter === null) continue;
    check(
      parameter.dtype === input.dtype,
      () =>
        `Input type (${typeString(input.dtype)}) and ${name} type (${typeString(parameter.dtype)}) should be the same` +
        (isMkldnn ? ` or input should be a MKLDNN tensor and ${name} is a dense tensor` : ''),
    );
  }
}

/** Makes the general checks, and gives the result's shape. */
function resultShape(args: ConvolutionArguments): number[] {
  const { input, weight, bias, stride, padding, dilation, transposed, output_padding, groups } = args;
  check(Math.min(...padding) >= 0, 'negative padding is not supported');
  check(Math.min(...output_padding) >= 0, 'negative output_padding is not supported');
  check(allPositive(stride), 'non-positive stride is not supported');
  check(Math.min(...dilation) >= 0, 'dilation should be greater than zero');
  checkSameRank(input, weight, ' ');
  const [filters, depth, ...kernel] = weight.sizes;
  const size = (): string => `weight of size ${formatShape(weight.sizes)}`;
  check(
    filters >= groups,
    () => `Given groups=${groups}, expected weight to be at least ${groups} at dimension 0, but got ${size()} instead`,
  );
  check(
    filters % groups === 0,
    () =>
      `Given groups=${groups}, expected weight to be divisible by ${groups} at dimension 0, but got weight of size [${formatShape(weight.sizes)}] instead`,
  );
  const [ins, outs] = transposed ? [filters, depth * groups] : [depth * groups, filters];
  const [batch, channels, ...image] = input.sizes;
  check(
    channels === ins,
    () =>
      `Given ${transposed ? 'transposed=1' : `groups=${groups}`}, ${size()}, expected input${formatShape(input.sizes)} to have ${ins} channels, but got ${channels} channels instead`,
  );
  check(
    bias === null || (bias.ndim === 1 && bias.sizes[0] === outs),
    () =>
      `Given ${transposed ? 'transposed=1, ' : ''}${size()}, expected bias to be 1-dimensional with ${outs} elements, but got bias of size ${formatShape(bias?.sizes ?? [])} instead`,
  );
  const reach = kernel.map((length, d) => dilation[d] * (length - 1) + 1);
  if (transposed)
    return [
      batch,
      outs,
      ...image.map((length, d) => (length - 1) * stride[d] - 2 * padding[d] + reach[d] + output_padding[d]),
    ];
  const padded = image.map((length, d) => length + 2 * padding[d]);
  check(
    padded.every((length, d) => length >= reach[d]),
    () =>
      `Calculated padded input size per channel: (${padded.join(' x ')}). Kernel size: (${reach.join(' x ')}). Kernel size can't be greater than actual input size`,
  );
  return [batch, channels && outs, ...padded.map((length, d) => Math.floor((length - reach[d]) / stride[d]) + 1)];
}

/** The kernels treat a 1-d convolution as a 2-d one of height 1. */
const lifted = (values: Shape, height = 1): Shape => (values.length === 1 ? [height, ...values] : values);

/** Whether PyTorch, on one thread, would hand the convolution to MKLDNN. */
export function usesMkldnn({
  input,
  weight,
  stride,
  dilation,
  transposed,
  output_padding,
  groups,
}: ConvolutionArguments): boolean {
  if (input.dtype !== float32 || (transposed && output_padding.some((extra, d) => extra >= stride[d]))) return false;
  const [height, width] = lifted(weight.sizes.slice(2)).slice(-2);
  const batch = input.sizes[0];
  const isPointwise = [height, width, ...stride, ...dilation].every((value) => value === 1);
  return (
    (!isPointwise || batch >= 16) &&
    (groups > 1 || Math.min(height, width) > 3 || batch > 1 || numelOf(input.sizes.slice(0, 4)) > 20480)
  );
}

const isFloatingOrLong = (dtype: DType): boolean => dtype.is_floating_point || dtype === int64;
const sizesOf = (name: string, values: Shape, separator = ' '): string =>
  labelled(`${name}_`, DIMENSION_NAMES, values, separator);

function checkTransposedKernel(args: ConvolutionArguments, kernel: Shape, places: Shape): void {
  const { input, weight, bias, groups } = args;
  const [stride, dilation, extra] = [lifted(args.stride), lifted(args.dilation), lifted(args.output_padding, 0)];
  const is3d = kernel.length === 3;
  check(
    is3d || allPositive(kernel),
    () => `kernel size should be greater than zero, but got ${sizesOf('kernel', kernel)}`,
  );
  check(
    allPositive(dilation),
    () => `dilation should be greater than zero, but got ${sizesOf('dilation', dilation, ', ')}`,
  );
  check(
    extra.every((value, d) => value < stride[d] || value < dilation[d]),
    () =>
      `output padding must be smaller than either stride or dilation, but got ${sizesOf('output_padding', extra)} ${sizesOf('stride', stride)} ${sizesOf('dilation', dilation)}`,
  );
  check(weight.numel() > 0, () => {
    const expected = is3d
      ? '5D (n_output_plane x n_input_plane x kernel_depth x kernel_height x kernel_width) tensor expected for weight'
      : '2D or 4D weight tensor expected';
    return `non-empty ${expected}, but got: ${formatShape([weight.sizes[0] / groups, weight.sizes[1], ...kernel])}`;
  });
  check(
    allPositive(places),
    () =>
      `Given input size per channel: (${lifted(input.sizes.slice(2)).join(' x ')}). Calculated output size per channel: (${places.join(' x ')}). Output size is too small`,
  );
  checkKernel(`slow_conv_transpose${kernel.length}d_out_cpu`, input.dtype, isFloatingOrLong);
  checkScalarType(weight.dtype, input.dtype);
  if (is3d && bias) checkScalarType(bias.dtype, input.dtype);
}

function checkDirectKernel(args: ConvolutionArguments, kernel: Shape): void {
  const { input, weight, stride, padding, dilation, groups } = args;
  const isDilated = dilation.some((step) => step !== 1);
  const is3d = kernel.length === 3;
  check(allPositive(kernel), () => {
    const got = isDilated
      ? ` ${formatShape(kernel)}`
      : is3d
        ? `: ${kernel.join(' x ')} (TxHxW)`
        : ` ${sizesOf('kernel', kernel)}`;
    return `kernel size should be greater than zero, but got${got}`;
  });
  check(allPositive(dilation), () => `dilation should be greater than zero, but got ${formatShape(lifted(dilation))}`);
  const unfolds = is3d && ([...kernel, ...stride, groups].some((value) => value !== 1) || Math.max(...padding) > 0);
  if (isDilated) checkKernel('slow_conv_dilated<>', input.dtype, isFloatingOrLong);
  else checkKernel(unfolds ? 'compute_columns3d' : `slow_conv${kernel.length}d_cpu`, input.dtype, isRealNumber);
  checkScalarType(weight.dtype, input.dtype);
}

/** Makes every check of a convolution whose settings are expanded, and gives the result's shape. */
export function checkConvolution(args: ConvolutionArguments): Shape {
  const { input, weight, bias, dilation, transposed } = args;
  const sizes = resultShape(args);
  const [batch, channels, ...image] = input.sizes;
  if (batch === 0 || channels === 0) return inferShape(sizes, 0);
  check(
    input.numel() > 0,
    () =>
      `Only zero batch or zero channel inputs are supported, but got input shape: ${formatShape([batch, channels, ...lifted(image)])}`,
  );
  check(image.length <= 3, 'unsupported ConvNd parameters');
  if (usesMkldnn(args)) {
    checkParameterTypes(input, weight, bias, true);
    check(transposed || allPositive(dilation), 'non-positive dilation is not supported');
    // Unlike the plain kernels, it gives a transposed convolution an empty result.
    if (transposed && Math.min(...sizes.slice(2)) === 0) return sizes;
  }
  const kernel = lifted(weight.sizes.slice(2));
  if (transposed) checkTransposedKernel(args, kernel, lifted(sizes.slice(2)));
  else checkDirectKernel(args, kernel);
  return sizes;
}
