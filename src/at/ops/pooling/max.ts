import {
  type MemoryFormat,
  type PoolWindow,
  type Shape,
  type Tensor,
  check,
  checkKernel,
  checkScalarType,
  formatShape,
  int64,
  isFloating,
  isRealNumber,
  newTensor,
  numbersToCheck,
  numelOf,
  prims,
  stridesInFormat,
} from '../../core/index.js';
import { type Overload, type Sig, atenOf, op, python, pythonOf } from '../../dispatch/index.js';
import { batched, checkHasShape, checkImageKernel, formatOf, isFilledImage, laidOut } from '../resampling/images.js';
import { type LinearMap, adjointOf, applyMap, isRecording, pickMap } from '../resampling/linear-map.js';
import {
  type Pooling,
  type WindowArguments,
  checkImageRank,
  liftedWindow,
  poolingOf,
  windowCount,
  windowOf,
} from './window.js';

export type Maxima = [values: Tensor, indices: Tensor];

/** A pooling function that also gives indices when its keywords ask for them. */
export type MayGiveIndices<Plain> = ((
  input: Tensor,
  ...rest: [...unknown[], { readonly return_indices: true; readonly [keyword: string]: unknown }]
) => Maxima) &
  Plain;

export function checkMaxIndices(indices: Tensor, image: Shape): void {
  const area = numelOf(image);
  const positions = numbersToCheck(indices);
  let last = positions.length - 1;
  while (last >= 0 && positions[last] >= 0 && positions[last] < area) last--;
  const invalid = last < 0 ? undefined : positions[last];
  check(
    invalid === undefined,
    () => `Found an invalid max index: ${invalid} (output volumes are of size ${image.join('x')})`,
  );
}

/** What a max pooling does to an input of shape `sizes` once its indices are known. */
export function maximaMap(indices: Tensor, sizes: Shape, spatial: number, format: MemoryFormat): LinearMap {
  const map = pickMap(indices, sizes.slice(0, -spatial), sizes.slice(-spatial));
  return { ...map, adjoint: (grad) => laidOut(map.adjoint(grad), format) };
}

/** Each window's maximum and, if wanted, its position. No gradient flows through it. */
export const _window_maxima: Sig._window_maxima = op(
  python('_window_maxima(Tensor self, Any window, int[] sizes, bool wants_indices=True) -> (Tensor, Tensor)', {
    forms: [],
    forward({ self, window, sizes, wants_indices }) {
      const spatial = (window as PoolWindow).kernel.length;
      const strides = stridesInFormat(sizes, formatOf(self, spatial));
      const [values, indices] = [newTensor(sizes, self.dtype, strides), newTensor(sizes, int64, strides)];
      const positions = wants_indices ? batched(indices, spatial) : null;
      prims.maxPool(batched(values, spatial), positions, batched(self, spatial), window as PoolWindow);
      return [values, indices];
    },
    backward: null,
  }),
);

export function recordMaxima(name: string, input: Tensor, spatial: number, [values, indices]: Maxima): Maxima {
  return [applyMap(name, maximaMap(indices, input.sizes, spatial, formatOf(input, spatial)), input, values), indices];
}

function checkedPooling(spatial: number, input: Tensor, args: WindowArguments): Pooling {
  const window = windowOf(`max_pool${spatial}d`, spatial, args);
  checkImageRank(input, spatial);
  const pooling = poolingOf('max_pool3d_with_indices_out_cpu_template()', input, window, args.ceil_mode);
  checkImageKernel(`max_pool${spatial}d`, input, spatial, isRealNumber);
  return pooling;
}

/** The checks that `max_pool1d` makes only when it gives no indices. */
function checkPlainLine(
  input: Tensor,
  { kernel_size, stride, padding, dilation = [1], ceil_mode }: WindowArguments,
): void {
  check(
    isFilledImage(input, 1),
    () =>
      `max_pool1d: Expected 2D or 3D (batch mode) tensor with optional 0 dim batch size for input, but got:${formatShape(input.sizes)}`,
  );
  const window = { kernel: kernel_size, stride: stride.length === 0 ? kernel_size : stride, padding, dilation };
  const checkSingle = (name: string, { length }: Shape, comma: string): void =>
    check(
      length === 1,
      () =>
        `max_pool1d() ${name} must be ${name === 'stride' ? 'None, ' : ''}an int, list of ints${comma} or tuple of ints of size 1 but got size ${length}`,
    );
  const checkPositive = (name: string, [value]: Shape): void =>
    check(value > 0, () => `max_pool1d() ${name} must be greater than zero, but got ${value}`);
  checkSingle('kernel_size', kernel_size, '');
  checkSingle('stride', window.stride, ',');
  checkSingle('padding', padding, ',');
  checkSingle('dilation', dilation, '');
  checkPositive('kernel_size', kernel_size);
  checkPositive('stride', window.stride);
  check(padding[0] >= 0, () => `max_pool1d() padding must be non-negative, but got ${padding}`);
  check(
    2 * padding[0] <= kernel_size[0],
    () =>
      `max_pool1d() padding should be at most half of kernel size, but got padding=${padding} and kernel_size=${kernel_size}`,
  );
  checkPositive('dilation', dilation);
  const count = windowCount(input.size(-1), window, 0, ceil_mode);
  check(count > 0, () => `max_pool1d() Invalid computed output size: ${count}`);
  checkKernel('max_pool1d_impl', input.dtype, isFloating);
}

/** Without `wantsIndices`, the indices that it gives may be blank. */
export function maxPool(spatial: number, input: Tensor, args: WindowArguments, wantsIndices: boolean): Maxima {
  if (spatial === 1) {
    if (!wantsIndices) checkPlainLine(input, args);
    const lifted = liftedWindow('max_pool1d', input, args);
    const [values, indices] = maxPool(2, input.unsqueeze(-2), lifted, wantsIndices);
    const line = values.squeeze(-2);
    return [wantsIndices || isRecording(input) ? line : line.contiguous(), indices.squeeze(-2)];
  }
  const pooling = checkedPooling(spatial, input, args);
  const [values, indices] = _window_maxima(input, pooling, pooling.sizes, wantsIndices || isRecording(input));
  const [{ sizes }, format] = [input, formatOf(input, spatial)];
  // Knowing the windows spares a GPU the scatter.
  const adjoint = (grad: Tensor): Tensor => {
    const out = newTensor(sizes, grad.dtype, stridesInFormat(sizes, format));
    prims.maxPoolGrad(batched(out, spatial), batched(grad, spatial), batched(indices, spatial), pooling);
    return out;
  };
  const map = { ...maximaMap(indices, sizes, spatial, format), adjoint };
  return [applyMap(`max_pool${spatial}d_with_indices`, map, input, values), indices];
}

type AtenArguments = WindowArguments & { readonly self: Tensor };

function parameters(spatial: number, stride = `int[${spatial}] stride=[]`): string {
  const ints = `int[${spatial}]`;
  return `${ints} kernel_size, ${stride}, ${ints} padding=0, ${ints} dilation=1, bool ceil_mode=False`;
}

function plainOverload(spatial: number): Overload {
  return atenOf<AtenArguments>(`max_pool${spatial}d(Tensor self, ${parameters(spatial)}) -> Tensor`, {
    forward: (args) => maxPool(spatial, args.self, args, false)[0],
  });
}

function indicesOverload(spatial: number): Overload {
  return atenOf<AtenArguments, Maxima>(
    `max_pool${spatial}d_with_indices(Tensor self, ${parameters(spatial)}) -> (Tensor, Tensor)`,
    {
      forms: spatial === 1 ? ['function'] : [],
      forward: (args) => maxPool(spatial, args.self, args, true),
    },
  );
}

/** A function of `nn.functional` that has `return_indices`, or its twin that gives the indices regardless. */
export function functionalMaxPool<Args extends { readonly return_indices: boolean }>(
  name: string,
  parameterText: string,
  pool: (args: Args, wantsIndices: boolean) => Maxima,
): Overload {
  const always = name.endsWith('_with_indices');
  return pythonOf<Args, Maxima | Tensor>(
    `nn_${name}(Tensor input, ${parameterText}) -> ${always ? '(Tensor, Tensor)' : 'Tensor'}`,
    {
      forward: (args) => (always || args.return_indices ? pool(args, true) : pool(args, false)[0]),
    },
  );
}

function functionalOverload(spatial: number, suffix = ''): Overload {
  return functionalMaxPool<
    Omit<WindowArguments, 'stride'> & { input: Tensor; stride: Shape | null; return_indices: boolean }
  >(
    `max_pool${spatial}d${suffix}`,
    `${parameters(spatial, `int[${spatial}]? stride=None`)}, bool return_indices=False`,
    (args, wantsIndices) => maxPool(spatial, args.input, { ...args, stride: args.stride ?? [] }, wantsIndices),
  );
}

function backwardOverload(spatial: number): Overload {
  const name = `max_pool${spatial}d_with_indices_backward`;
  return atenOf<AtenArguments & { grad_output: Tensor; indices: Tensor }>(
    `${name}(Tensor grad_output, Tensor self, ${parameters(spatial).replace(/=[^,]+/g, '')}, Tensor indices) -> Tensor`,
    {
      forms: [],
      forward(args) {
        const { grad_output, self, indices } = args;
        const { sizes } = checkedPooling(spatial, self, args);
        for (const tensor of [grad_output, indices]) checkHasShape(tensor, sizes);
        checkScalarType(grad_output.dtype, self.dtype);
        checkScalarType(indices.dtype, int64);
        checkMaxIndices(indices, self.sizes.slice(-spatial));
        return applyMap(name, adjointOf(maximaMap(indices, self.sizes, spatial, formatOf(self, spatial))), grad_output);
      },
    },
  );
}

/** The maximum of each window over the last dimension. `stride` defaults to `kernel_size`. */
export const max_pool1d: Sig.max_pool1d = op(plainOverload(1));

/** `max_pool1d`, and each maximum's row-major position within its channel. */
export const max_pool1d_with_indices: Sig.max_pool1d_with_indices = op(indicesOverload(1));

/** The maximum of each window over the last dimension. With `return_indices`, a pair that also has their positions. */
export const nn_max_pool1d: MayGiveIndices<Sig.nn_max_pool1d> = op(functionalOverload(1));

/** `max_pool1d`, and each maximum's row-major position within its channel. */
export const nn_max_pool1d_with_indices: Sig.nn_max_pool1d_with_indices = op(functionalOverload(1, '_with_indices'));

/** The maximum of each window over the last 2 dimensions. `stride` defaults to `kernel_size`. */
export const max_pool2d: Sig.max_pool2d = op(plainOverload(2));

/** `max_pool2d`, and each maximum's row-major position within its channel. */
export const max_pool2d_with_indices: Sig.max_pool2d_with_indices = op(indicesOverload(2));

/** The maximum of each window over the last 2 dimensions. With `return_indices`, a pair that also has their positions. */
export const nn_max_pool2d: MayGiveIndices<Sig.nn_max_pool2d> = op(functionalOverload(2));

/** `max_pool2d`, and each maximum's row-major position within its channel. */
export const nn_max_pool2d_with_indices: Sig.nn_max_pool2d_with_indices = op(functionalOverload(2, '_with_indices'));

/** The gradient of `max_pool2d_with_indices`. */
export const max_pool2d_with_indices_backward: Sig.max_pool2d_with_indices_backward = op(backwardOverload(2));

/** The maximum of each window over the last 3 dimensions. `stride` defaults to `kernel_size`. */
export const max_pool3d: Sig.max_pool3d = op(plainOverload(3));

/** `max_pool3d`, and each maximum's row-major position within its channel. */
export const max_pool3d_with_indices: Sig.max_pool3d_with_indices = op(indicesOverload(3));

/** The maximum of each window over the last 3 dimensions. With `return_indices`, a pair that also has their positions. */
export const nn_max_pool3d: MayGiveIndices<Sig.nn_max_pool3d> = op(functionalOverload(3));

/** `max_pool3d`, and each maximum's row-major position within its channel. */
export const nn_max_pool3d_with_indices: Sig.nn_max_pool3d_with_indices = op(functionalOverload(3, '_with_indices'));

/** The gradient of `max_pool3d_with_indices`. */
export const max_pool3d_with_indices_backward: Sig.max_pool3d_with_indices_backward = op(backwardOverload(3));
