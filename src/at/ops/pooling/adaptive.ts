// Pooling to a given size. Output `i` of `n` covers the inputs that the interval from i / n to (i + 1) / n touches.
import {
  type Shape,
  type Tensor,
  check,
  checkKernel,
  checkScalarType,
  checkValue,
  contiguous_format,
  formatShape,
  fromNumbers,
  int64,
  isFloating,
  numelOf,
  range,
  stridesInFormat,
} from '../../core/index.js';
import { type Overload, type Sig, aten, atenOf, op, pythonOf } from '../../dispatch/index.js';
import { checkSizes } from '../creation/filled.js';
import { checkFilled, checkHasShape, checkImageKernel, formatOf, isImage, laidOut } from '../resampling/images.js';
import { type LinearMap, adjointOf, applyMap, pickMap } from '../resampling/linear-map.js';
import { separableMap, weightedTaps } from '../resampling/taps.js';
import { averageMap } from './average.js';
import { type Maxima, type MayGiveIndices, _window_maxima, functionalMaxPool, recordMaxima } from './max.js';
import { checkLine, tilesOf } from './window.js';

/** The first input that an output covers, and how many it does. */
function spanOf(inputs: number, outputs: number, output: number): [start: number, length: number] {
  const start = Math.floor((output * inputs) / outputs);
  return [start, Math.ceil(((output + 1) * inputs) / outputs) - start];
}

/** The size of the tiles, where the outputs divide the image evenly. */
function evenKernel(input: Tensor, outputs: Shape): Shape | null {
  const kernel = outputs.map((count, d) => input.size(d - outputs.length) / count);
  return kernel.every(Number.isInteger) ? kernel : null;
}

const pooledShape = (input: Tensor, outputs: Shape): Shape => [...input.sizes.slice(0, -outputs.length), ...outputs];

function checkImage(name: string, input: Tensor, spatial: number, colon: string): void {
  check(
    isImage(input, spatial),
    () => `${name}(): Expected ${spatial + 1}D or ${spatial + 2}D tensor, but got${colon} ${formatShape(input.sizes)}`,
  );
  checkNonBatch(name, input, name === 'adaptive_avg_pool2d' ? input.ndim - 2 : 1);
}

function checkNonBatch(name: string, input: Tensor, from: number): void {
  checkFilled(
    input,
    `${name}(): Expected input to have non-zero size for non-batch dimensions, but input has sizes `,
    '',
    from,
  );
}

function checkAdaptiveKernel(name: string, input: Tensor, spatial: number): void {
  if (spatial === 2) checkImageKernel(name, input, spatial, isFloating);
  else checkKernel(`${name}_cpu`, input.dtype, isFloating);
}

function adaptiveAverageMap(spatial: number, input: Tensor, outputs: Shape): LinearMap {
  const name = `adaptive_avg_pool${spatial}d`;
  check(outputs.length === spatial, () => `${name}: output_size must be ${spatial}`);
  if (spatial === 3) checkNonBatch(name, input, 1);
  checkImage(name, input, spatial, '');
  const sizes = pooledShape(input, outputs);
  checkSizes(sizes);
  if (spatial === 3 || numelOf(sizes) > 0) checkAdaptiveKernel(name, input, spatial);
  const format = spatial === 2 ? formatOf(input, spatial) : contiguous_format;
  const kernel = evenKernel(input, outputs);
  if (kernel) return averageMap(input.sizes, { ...tilesOf(kernel), sizes }, numelOf(kernel), format);
  const taps = input.sizes.slice(-spatial).map((size, d) =>
    weightedTaps(size, outputs[d], (output) => {
      const [start, length] = spanOf(size, outputs[d], output);
      return range(length).map((step) => [start + step, 1 / length]);
    }),
  );
  return separableMap(taps, format);
}

export function adaptiveAverage(spatial: number, input: Tensor, outputs: Shape): Tensor {
  const name = `adaptive_avg_pool${spatial}d`;
  if (spatial === 1) {
    checkLine(name, input, { output_size: outputs });
    return adaptiveAverage(2, input.unsqueeze(-2), [1, ...outputs]).squeeze(-2);
  }
  check(outputs.length === spatial, () => `${name}: output_size must be ${spatial}`);
  check(
    Math.min(...outputs) >= 0,
    () =>
      `${name}: elements of output_size must be greater than or equal to 0 but received {${outputs[0]}, ${outputs.slice(1)}}`,
  );
  if (outputs.some((count) => count !== 1)) return applyMap(name, adaptiveAverageMap(spatial, input, outputs), input);
  const means = input.mean(
    range(spatial).map((d) => -1 - d),
    true,
  );
  const format = formatOf(input, spatial);
  return format === contiguous_format ? means : means.as_strided(means.sizes, stridesInFormat(means.sizes, format));
}

/**
 * Max pooling over windows that lie anywhere. Each of `axes` lists, for one spatial dimension, the coordinates of all
 * its windows end to end, `kernel[d]` for each, in a tensor whose leading dimensions broadcast to the input's planes.
 */
export function findMaximaAt(input: Tensor, axes: readonly Tensor[], kernel: Shape): Maxima {
  const spatial = kernel.length;
  const [planes, image] = [input.sizes.slice(0, -spatial), input.sizes.slice(-spatial)];
  const positions = axes
    .map((axis, d) =>
      axis.reshape([...axis.sizes.slice(0, -1), ...kernel.map((_, e) => (e === d ? axis.size(-1) : 1))]),
    )
    .reduce((outer, axis, d) => outer.mul(image[d]).add(axis));
  const tiled = positions.sizes.slice(-spatial);
  const windows = applyMap('gather', pickMap(positions, planes, image), input.detach());
  const [values, found] = _window_maxima(windows, tilesOf(kernel), [
    ...planes,
    ...tiled.map((size, d) => size / kernel[d]),
  ]);
  const everyPlane = positions.flatten(planes.length).expand([...planes, -1]);
  return [values, applyMap('gather', pickMap(found, planes, tiled), everyPlane)];
}

function adaptiveMax(spatial: number, input: Tensor, outputs: Shape): Maxima {
  const name = `adaptive_max_pool${spatial}d`;
  if (spatial === 1) {
    checkLine(name, input, { output_size: outputs });
    checkNonBatch(name, input, 1);
    const [values, indices] = adaptiveMax(2, input.unsqueeze(-2), [1, ...outputs]);
    return [values.squeeze(-2), indices.squeeze(-2)];
  }
  checkImage(name, input, spatial, ':');
  check(outputs.length === spatial, () => `${name}(): internal error: output_size.size() must be ${spatial}`);
  const sizes = pooledShape(input, outputs);
  checkSizes(sizes);
  checkAdaptiveKernel(name, input, spatial);
  const even = evenKernel(input, outputs);
  if (even) return recordMaxima(name, input, spatial, _window_maxima(input, tilesOf(even), sizes));
  const spans = outputs.map((count, d) => range(count).map((output) => spanOf(input.size(d - spatial), count, output)));
  const kernel = spans.map((each) => each.reduce((longest, [, length]) => Math.max(longest, length), 1));
  // A short window repeats its last element.
  const axes = spans.map((each, d) => {
    const coordinates = new Float64Array(each.length * kernel[d]).map((_, i) => {
      const [start, length] = each[Math.floor(i / kernel[d])];
      return start + Math.min(i % kernel[d], length - 1);
    });
    return fromNumbers(coordinates, [...sizes.slice(0, -spatial).map(() => 1), coordinates.length], int64);
  });
  const [values, indices] = findMaximaAt(input, axes, kernel).map((found) => laidOut(found, formatOf(input, spatial)));
  return recordMaxima(name, input, spatial, [values, indices]);
}

/** An output size of `nn.functional`, in which null keeps the input's. */
type LooseSize = number | readonly (number | null)[];

function resolvedSize(spatial: number, input: Tensor, given: LooseSize): Shape {
  if (typeof given === 'number') return Array<number>(spatial).fill(given);
  checkValue(
    spatial === 1 || input.ndim > given.length,
    () => `Input dimension should be at least ${given.length + 1}`,
  );
  return given.map((size, d) => size ?? input.size(d - given.length));
}

interface AtenArguments {
  readonly self: Tensor;
  readonly output_size: Shape;
}

function averageOverload(spatial: number): Overload {
  return atenOf<AtenArguments>(`adaptive_avg_pool${spatial}d(Tensor self, SymInt[${spatial}] output_size) -> Tensor`, {
    forms: [],
    forward: ({ self, output_size }) => adaptiveAverage(spatial, self, output_size),
  });
}

function kernelOverload(spatial: number): Overload {
  const name = `_adaptive_avg_pool${spatial}d`;
  return atenOf<AtenArguments>(`${name}(Tensor self, SymInt[${spatial}] output_size) -> Tensor`, {
    forward: ({ self, output_size }) => applyMap(name, adaptiveAverageMap(spatial, self, output_size), self),
  });
}

function backwardOverload(spatial: number): Overload {
  const name = `_adaptive_avg_pool${spatial}d_backward`;
  return atenOf<{ grad_output: Tensor; self: Tensor }>(`${name}(Tensor grad_output, Tensor self) -> Tensor`, {
    forms: [],
    forward({ grad_output, self }) {
      const outputs = grad_output.sizes.slice(-spatial);
      const map = adaptiveAverageMap(spatial, self, outputs);
      checkHasShape(grad_output, pooledShape(self, outputs));
      checkScalarType(grad_output.dtype, self.dtype);
      return applyMap(name, adjointOf(map), grad_output);
    },
  });
}

function functionalAverage(spatial: number): Overload {
  return pythonOf<{ input: Tensor; output_size: LooseSize }>(
    `nn_adaptive_avg_pool${spatial}d(Tensor input, int|int?[] output_size) -> Tensor`,
    {
      forward: ({ input, output_size }) => adaptiveAverage(spatial, input, resolvedSize(spatial, input, output_size)),
    },
  );
}

function maxOverload(spatial: number): Overload {
  return atenOf<AtenArguments, Maxima>(
    `adaptive_max_pool${spatial}d(Tensor self, int[${spatial}] output_size) -> (Tensor, Tensor)`,
    {
      forms: spatial === 1 ? ['function'] : [],
      forward: ({ self, output_size }) => adaptiveMax(spatial, self, output_size),
    },
  );
}

function functionalMax(spatial: number, suffix = ''): Overload {
  return functionalMaxPool<{ input: Tensor; output_size: LooseSize; return_indices: boolean }>(
    `adaptive_max_pool${spatial}d${suffix}`,
    `${spatial === 1 ? 'int[1]' : 'int|int?[]'} output_size, bool return_indices=False`,
    ({ input, output_size }) => adaptiveMax(spatial, input, resolvedSize(spatial, input, output_size)),
  );
}

/** Averages the last dimension down, or up, to `output_size`. */
export const adaptive_avg_pool1d: Sig.adaptive_avg_pool1d = op(
  aten('adaptive_avg_pool1d(Tensor self, int[1] output_size) -> Tensor', {
    forms: ['function', 'nn'],
    forward: ({ self, output_size }) => adaptiveAverage(1, self, output_size),
  }),
);

/** Averages the last 2 dimensions down, or up, to `output_size`, in which null keeps a size. */
export const nn_adaptive_avg_pool2d: Sig.nn_adaptive_avg_pool2d = op(functionalAverage(2));

/** The op behind `nn.functional.adaptive_avg_pool2d`. */
export const adaptive_avg_pool2d: Sig.adaptive_avg_pool2d = op(averageOverload(2));

/** `adaptive_avg_pool2d` without its shortcut for a single output. */
export const _adaptive_avg_pool2d: Sig._adaptive_avg_pool2d = op(kernelOverload(2));

/** The gradient of `_adaptive_avg_pool2d`. */
export const _adaptive_avg_pool2d_backward: Sig._adaptive_avg_pool2d_backward = op(backwardOverload(2));

/** Averages the last 3 dimensions down, or up, to `output_size`, in which null keeps a size. */
export const nn_adaptive_avg_pool3d: Sig.nn_adaptive_avg_pool3d = op(functionalAverage(3));

/** The op behind `nn.functional.adaptive_avg_pool3d`. */
export const adaptive_avg_pool3d: Sig.adaptive_avg_pool3d = op(averageOverload(3));

/** `adaptive_avg_pool3d` without its shortcut for a single output. */
export const _adaptive_avg_pool3d: Sig._adaptive_avg_pool3d = op(kernelOverload(3));

/** The gradient of `_adaptive_avg_pool3d`. */
export const _adaptive_avg_pool3d_backward: Sig._adaptive_avg_pool3d_backward = op(backwardOverload(3));

/** Max pools the last dimension to `output_size`, and gives each maximum's row-major position within its channel. */
export const adaptive_max_pool1d: Sig.adaptive_max_pool1d = op(maxOverload(1));

/** Max pools the last dimension to `output_size`. With `return_indices`, a pair that also has the positions. */
export const nn_adaptive_max_pool1d: MayGiveIndices<Sig.nn_adaptive_max_pool1d> = op(functionalMax(1));

/** `adaptive_max_pool1d`, and each maximum's row-major position within its channel. */
export const nn_adaptive_max_pool1d_with_indices: Sig.nn_adaptive_max_pool1d_with_indices = op(
  functionalMax(1, '_with_indices'),
);

/** Max pools the last 2 dimensions to `output_size`, and gives each maximum's row-major position within its channel. */
export const adaptive_max_pool2d: Sig.adaptive_max_pool2d = op(maxOverload(2));

/** Max pools the last 2 dimensions to `output_size`. With `return_indices`, a pair that also has the positions. */
export const nn_adaptive_max_pool2d: MayGiveIndices<Sig.nn_adaptive_max_pool2d> = op(functionalMax(2));

/** `adaptive_max_pool2d`, and each maximum's row-major position within its channel. */
export const nn_adaptive_max_pool2d_with_indices: Sig.nn_adaptive_max_pool2d_with_indices = op(
  functionalMax(2, '_with_indices'),
);

/** Max pools the last 3 dimensions to `output_size`, and gives each maximum's row-major position within its channel. */
export const adaptive_max_pool3d: Sig.adaptive_max_pool3d = op(maxOverload(3));

/** Max pools the last 3 dimensions to `output_size`. With `return_indices`, a pair that also has the positions. */
export const nn_adaptive_max_pool3d: MayGiveIndices<Sig.nn_adaptive_max_pool3d> = op(functionalMax(3));

/** `adaptive_max_pool3d`, and each maximum's row-major position within its channel. */
export const nn_adaptive_max_pool3d_with_indices: Sig.nn_adaptive_max_pool3d_with_indices = op(
  functionalMax(3, '_with_indices'),
);
