import {
  type Shape,
  type Tensor,
  check,
  checkKernel,
  checkValue,
  contiguous_format,
  formatShape,
  fromNumbers,
  int64,
  isFloating,
  numbersOf,
  numelOf,
  readElement,
  writeElement,
} from '../../core/index.js';
import { type Overload, type Sig, atenOf, op } from '../../dispatch/index.js';
import { checkSizes } from '../creation/filled.js';
import { allPositive, checkFilled, isImage, laidOut, lastOf } from '../resampling/images.js';
import { findMaximaAt } from './adaptive.js';
import { type Maxima, type MayGiveIndices, functionalMaxPool, recordMaxima } from './max.js';

function checkFractional(spatial: number, input: Tensor, kernel: Shape, outputs: Shape): void {
  const name = `fractional_max_pool${spatial}d`;
  const caller = `${name}${spatial === 3 ? '_out' : ''}()`;
  for (const [setting, { length }] of Object.entries({ kernel_size: kernel, output_size: outputs })) {
    check(
      length === spatial,
      () => `${name}: ${setting} must either be a single Int or tuple of ${spatial === 3 ? 'three ' : ''}Ints`,
    );
  }
  check(allPositive(kernel), () => `${name}(): kernel size should be greater than zero, but got ${kernel.join('x')}`);
  check(
    isImage(input, spatial),
    () => `${caller}: Expected ${spatial + 1}D or ${spatial + 2}D tensor, but got: ${formatShape(input.sizes)}`,
  );
  checkFilled(input, `${caller}: Expected input to have non-zero size for non-batch dimensions, but got`, '.');
  const names = lastOf(['time', 'height', 'width'], spatial);
  for (const d of spatial === 2 ? [0, 1] : [0, 2, 1]) {
    const size = input.size(d - spatial);
    // The 3-d op wants one element more than it needs.
    check(
      outputs[d] + kernel[d] + spatial - 3 <= size,
      () => `${caller}: pool ${names[d]} ${kernel[d]} too large relative to input ${names[d]} ${size}`,
    );
  }
  checkSizes([...input.sizes.slice(0, -spatial), ...outputs]);
}

function checkSamples(spatial: number, input: Tensor, samples: Tensor): void {
  check(samples.dtype === input.dtype, 'Expect _random_samples to have the same dtype as input');
  check(samples.ndim === 3, () => `Expect _random_samples to have 3 dimensions, got ${samples.ndim}`);
  const [batch, channels, count] = samples.sizes;
  check(batch >= (input.sizes.at(-spatial - 2) ?? 1), 'Expect _random_samples.size(0) no less then input batch size.');
  check(channels === input.size(-spatial - 1), 'Expect _random_samples.size(1) equals to input channel size.');
  check(count === spatial, () => `Expect _random_samples.size(2) equals to ${spatial}; got ${count}.`);
}

function fractionalMax(spatial: number, input: Tensor, kernel: Shape, outputs: Shape, samples: Tensor): Maxima {
  const name = `fractional_max_pool${spatial}d`;
  const { dtype } = input;
  checkFractional(spatial, input, kernel, outputs);
  checkSamples(spatial, input, samples);
  if (input.numel() > 0 && numelOf(outputs) > 0) checkKernel(`${name}_out_frame`, dtype, isFloating);
  // Where a window starts depends on each step being rounded to the input's dtype.
  const cell = new dtype.ArrayType(2);
  const rounded = (value: number): number => {
    writeElement(cell, dtype, 0, value);
    return Number(readElement(cell, dtype, 0));
  };
  const planes = input.sizes.slice(0, -spatial);
  const shifts = numbersOf(samples);
  const axes = outputs.map((count, d) => {
    const room = input.size(d - spatial) - kernel[d];
    const pitch = rounded(rounded(room) / rounded(count - 1));
    const coordinates = new Float64Array(numelOf(planes) * count * kernel[d]);
    for (let plane = 0, at = 0; at < coordinates.length; plane++) {
      const shift = shifts[plane * spatial + (spatial === 2 ? 1 - d : d)];
      const place = (i: number): number => Math.trunc(rounded(rounded(i + shift) * pitch));
      for (let i = 0; i < count; i++) {
        const start = i === count - 1 ? room : place(i) - place(0);
        check(start >= 0 && start <= room, () => `${name}: the random sample ${shift} puts a window outside the input`);
        for (let step = 0; step < kernel[d]; step++) coordinates[at++] = start + step;
      }
    }
    return fromNumbers(coordinates, [...planes, count * kernel[d]], int64);
  });
  const [values, indices] = findMaximaAt(input, axes, kernel).map((found) => laidOut(found, contiguous_format));
  return recordMaxima(name, input, spatial, [values, indices]);
}

function atenOverload(spatial: number): Overload {
  return atenOf<{ self: Tensor; kernel_size: Shape; output_size: Shape; random_samples: Tensor }, Maxima>(
    `fractional_max_pool${spatial}d(Tensor self, int[${spatial}] kernel_size, int[${spatial}] output_size, Tensor random_samples) -> (Tensor, Tensor)`,
    {
      forms: [],
      forward: ({ self, kernel_size, output_size, random_samples }) =>
        fractionalMax(spatial, self, kernel_size, output_size, random_samples),
    },
  );
}

interface FunctionalArguments {
  readonly input: Tensor;
  readonly kernel_size: Shape;
  readonly output_size: Shape | null;
  readonly output_ratio: readonly number[] | null;
  readonly return_indices: boolean;
  readonly _random_samples: Tensor | null;
}

function sizesFromRatios(spatial: number, { input, output_ratio: ratios }: FunctionalArguments): Shape {
  const name = `fractional_max_pool${spatial}d`;
  checkValue(ratios !== null, () => `${name} requires specifying either an output_size or an output_ratio`);
  checkValue(
    ratios.length === spatial,
    () => `${name} requires output_ratio to either be a single Int or tuple of Ints.`,
  );
  return ratios.map((ratio, d) => Math.trunc(input.size(d - spatial) * ratio));
}

function functionalOverload(spatial: number, suffix = ''): Overload {
  return functionalMaxPool<FunctionalArguments>(
    `fractional_max_pool${spatial}d${suffix}`,
    `int[${spatial}] kernel_size, int[${spatial}]? output_size=None, float[${spatial}]? output_ratio=None, bool return_indices=False, Tensor? _random_samples=None`,
    (args) => {
      const { input, kernel_size, output_size, _random_samples } = args;
      const outputs = output_size ?? sizesFromRatios(spatial, args);
      const batch = input.ndim === spatial + 1 ? 1 : input.size(0);
      const samples = _random_samples ?? input.new_empty([batch, input.size(-spatial - 1), spatial]).uniform_();
      return fractionalMax(spatial, input, kernel_size, outputs, samples);
    },
  );
}

/** Max pools the last 2 dimensions with windows at steps that `random_samples` jitters, and gives the positions too. */
export const fractional_max_pool2d: Sig.fractional_max_pool2d = op(atenOverload(2));

/** Max pools the last 2 dimensions to `output_size`, or by `output_ratio`, with windows at randomly uneven steps. */
export const nn_fractional_max_pool2d: MayGiveIndices<Sig.nn_fractional_max_pool2d> = op(functionalOverload(2));

/** `fractional_max_pool2d`, and each maximum's row-major position within its channel. */
export const nn_fractional_max_pool2d_with_indices: Sig.nn_fractional_max_pool2d_with_indices = op(
  functionalOverload(2, '_with_indices'),
);

/** Max pools the last 3 dimensions with windows at steps that `random_samples` jitters, and gives the positions too. */
export const fractional_max_pool3d: Sig.fractional_max_pool3d = op(atenOverload(3));

/** Max pools the last 3 dimensions to `output_size`, or by `output_ratio`, with windows at randomly uneven steps. */
export const nn_fractional_max_pool3d: MayGiveIndices<Sig.nn_fractional_max_pool3d> = op(functionalOverload(3));

/** `fractional_max_pool3d`, and each maximum's row-major position within its channel. */
export const nn_fractional_max_pool3d_with_indices: Sig.nn_fractional_max_pool3d_with_indices = op(
  functionalOverload(3, '_with_indices'),
);
