// The checks and shapes of pooling with a sliding window.
import { type PoolWindow, type Shape, type Tensor, check, formatShape } from '../../core/index.js';
import { allPositive, isFilledImage, isImage, labelled } from '../resampling/images.js';

export interface WindowArguments {
  readonly kernel_size: Shape;
  readonly stride: Shape;
  readonly padding: Shape;
  readonly dilation?: Shape;
  readonly ceil_mode: boolean;
}

/** A window, and the shape that it pools an image to. */
export interface Pooling extends PoolWindow {
  readonly sizes: Shape;
}

/** How many windows fit along the dimension `d`. With `ceil`, the last one may run over the end. */
export function windowCount(
  size: number,
  { kernel, stride, padding, dilation }: PoolWindow,
  d: number,
  ceil: boolean,
): number {
  const [step, pad, reach] = [stride[d], padding[d], (kernel[d] - 1) * dilation[d] + 1];
  check(step !== 0, 'stride should not be zero');
  check(pad >= 0, () => `pad must be non-negative, but got pad: ${pad}`);
  check(
    pad <= Math.trunc(reach / 2),
    () =>
      `pad should be at most half of effective kernel size, but got pad=${pad}, kernel_size=${kernel[d]} and dilation=${dilation[d]}`,
  );
  const count = Math.floor((size + 2 * pad - reach + (ceil ? step - 1 : 0)) / step) + 1;
  return ceil && (count - 1) * step >= size + pad ? count - 1 : count;
}

/** The window of `max_pool2d`, `avg_pool3d` and so on, with one entry for each dimension. */
export function windowOf(
  name: string,
  spatial: number,
  { kernel_size, stride, padding, dilation = [1] }: WindowArguments,
): PoolWindow {
  const expand = (setting: string, values: Shape): Shape => {
    check(values.length === 1 || values.length === spatial, () => {
      const verb = name === 'avg_pool3d' ? 'be' : setting === 'dilation' ? 'be either' : 'either be';
      return `${name}: ${setting} must ${verb} ${setting === 'stride' ? 'omitted, ' : ''}a single int, or a tuple of ${spatial === 2 ? 'two' : 'three'} ints`;
    });
    return values.length === spatial ? values : Array<number>(spatial).fill(values[0]);
  };
  const kernel = expand('kernel_size', kernel_size);
  return {
    kernel,
    stride: stride.length === 0 ? kernel : expand('stride', stride),
    padding: expand('padding', padding),
    dilation: expand('dilation', dilation),
  };
}

export function checkImageRank(input: Tensor, spatial: number): void {
  check(
    isImage(input, spatial),
    () => `non-empty ${spatial + 1}D or ${spatial + 2}D (batch mode) tensor expected for input`,
  );
}

const named = (prefix: string, values: Shape): string => labelled(prefix, [...'THW'], values);

function checkPlanes(input: Tensor, { kernel: [kH, kW], padding: [padH, padW] }: PoolWindow): void {
  check(
    isFilledImage(input, 2),
    () =>
      `Expected 3D or 4D (batch mode) tensor with optional 0 dim batch size for input, but got:${formatShape(input.sizes)}`,
  );
  check(
    2 * padH <= kH && 2 * padW <= kW,
    () =>
      `pad should be smaller than or equal to half of kernel size, but got padW = ${padW}, padH = ${padH}, kW = ${kW}, kH = ${kH}`,
  );
}

function checkVolumes(caller: string, input: Tensor, { kernel, padding }: PoolWindow): void {
  const image = input.sizes.slice(-3);
  check(
    isFilledImage(input, 3),
    () =>
      `${caller}: Expected input's non-batch dimensions to have positive length, but input has a shape of ${formatShape(input.sizes)} and non-batch dimension 0 has length zero!`,
  );
  check(
    !caller.startsWith('avg') || image.every((size, d) => size >= kernel[d]),
    () => `input image (${named('', image)}) smaller than kernel size (${named('k', kernel)})`,
  );
  const swapped = (prefix: string, [t, h, w]: Shape): string => labelled(prefix, [...'TWH'], [t, w, h]);
  check(
    padding.every((pad, d) => 2 * pad <= kernel[d]),
    () =>
      `pad should be smaller than or equal to half of kernel size, but got ${swapped('k', kernel)} ${swapped('pad', padding)}`,
  );
}

/** Checks a 2-d or 3-d window against its input. `caller` starts some messages. */
export function poolingOf(caller: string, input: Tensor, window: PoolWindow, ceil: boolean): Pooling {
  const { kernel, stride, dilation } = window;
  const channels = input.size(-kernel.length - 1);
  const image = input.sizes.slice(-kernel.length);
  const counts = image.map((size, d) => windowCount(size, window, d, ceil));
  check(allPositive(kernel), () => `kernel size should be greater than zero, but got ${named('k', kernel)}`);
  check(allPositive(stride), () => `stride should be greater than zero, but got ${named('d', stride)}`);
  check(allPositive(dilation), () => `dilation should be greater than zero, but got ${named('dilation', dilation)}`);
  if (kernel.length === 2) checkPlanes(input, window);
  else checkVolumes(caller, input, window);
  check(
    allPositive(counts),
    () =>
      `Given input size: (${channels}x${image.join('x')}). Calculated output size: (${channels}x${counts.join('x')}). Output size is too small`,
  );
  return { ...window, sizes: [...input.sizes.slice(0, -kernel.length), ...counts] };
}

/** The checks of a 1-d op that goes on to run as a 2-d one of height 1. */
export function checkLine(name: string, input: Tensor, lists: Readonly<Record<string, Shape>>): void {
  check(
    isImage(input, 1),
    () =>
      `Expected 2 to 3 dimensions, but got ${input.ndim}-dimensional tensor for argument #1 'self' (while checking arguments for ${name})`,
  );
  for (const [setting, { length }] of Object.entries(lists)) {
    check(length === 1, () => `${name}() argument '${setting}' should contain one int (got ${length})`);
  }
}

/** A 1-d window as a 2-d one. */
export function liftedWindow(name: string, input: Tensor, args: WindowArguments): Required<WindowArguments> {
  const { kernel_size, padding, dilation = [1], ceil_mode } = args;
  const stride = args.stride.length === 0 ? kernel_size : args.stride;
  checkLine(name, input, { kernel_size, stride, padding, dilation });
  return {
    kernel_size: [1, ...kernel_size],
    stride: [1, ...stride],
    padding: [0, ...padding],
    dilation: [1, ...dilation],
    ceil_mode,
  };
}

/** A window that cuts an image into tiles. */
export function tilesOf(kernel: Shape): PoolWindow {
  return { kernel, stride: kernel, padding: kernel.map(() => 0), dilation: kernel.map(() => 1) };
}
