import {
  type Shape,
  type Tensor,
  check,
  checkImplemented,
  checkKernel,
  checkScalarType,
  checkValue,
  computeType,
  float64,
  formatShape,
  formatSize,
  formatTuple,
  fromNumbers,
  int32,
  int64,
  isFloating,
  numelOf,
  range,
  warn,
} from '../../core/index.js';
import { type Overload, type Sig, aten, atenOf, op, python } from '../../dispatch/index.js';
import { checkSizes } from '../creation/filled.js';
import { constant_pad_nd } from '../padding/pad.js';
import { fused, product } from '../pointwise/fusion.js';
import { cat } from '../shapes/join.js';
import { applyMap, pickMap } from './linear-map.js';

/** ATen numbers the modes by their place in these lists. */
const MODES = ['bilinear', 'nearest', 'bicubic'];
const PADDINGS = ['zeros', 'border', 'reflection'];

interface Sampling {
  readonly input: Tensor;
  readonly grid: Tensor;
  readonly interpolation_mode: number;
  readonly padding_mode: number;
  readonly align_corners: boolean;
}

/** The neighbours of every sample, as [batch, neighbours, samples]: their positions, and their weights unless those are 1. */
interface Neighbours {
  readonly position: Tensor;
  readonly weight: Tensor | null;
}

/** Brings coordinates within an image of `size`, unless the padding is zeros. At an edge, the gradient is zero. */
function confined(x: Tensor, size: number, { input, padding_mode, align_corners }: Sampling): Tensor {
  if (PADDINGS[padding_mode] === 'zeros') return x;
  let inside = x;
  if (PADDINGS[padding_mode] === 'reflection' && size > 1) {
    const [start, span] = align_corners ? [0, size - 1] : [-0.5, size];
    const phase = x
      .sub(start)
      .abs()
      .fmod(2 * span);
    inside = phase.where(phase.lt(span), phase.neg().add(2 * span)).add(start);
  }
  const above = (y: Tensor): Tensor => y.where(y.gt(0), 0);
  const below = (y: Tensor): Tensor => y.where(y.lt(size - 1), size - 1);
  // The order decides the edge to which NaN goes.
  return input.ndim === 4 ? below(above(inside)) : above(below(inside));
}

function cubicWeights(t: Tensor): Tensor[] {
  const a = -0.75;
  const near = (x: Tensor): Tensor =>
    x
      .mul(a + 2)
      .sub(a + 3)
      .mul(x)
      .mul(x)
      .add(1);
  const far = (x: Tensor): Tensor => x.sub(5).mul(x).add(8).mul(x).sub(4).mul(a);
  const rest = t.neg().add(1);
  return [far(t.add(1)), near(t), near(rest), far(rest.add(1))];
}

const inPixels = fused((x, scale, shift) => x.add(1).mul(scale).add(shift));
/** Whatever lies outside reads a zero that is added at the end of each dimension. */
const orPastTheEnd = fused((position, size) => position.where(position.ge(0).bitwise_and(position.lt(size)), size));

/** The neighbours along one dimension of coordinates that run from -1 to 1. They may lie outside the image. */
function neighboursOf(coordinates: Tensor, size: number, sampling: Sampling): Neighbours {
  const [scale, shift] = sampling.align_corners ? [(size - 1) / 2, 0] : [size / 2, -0.5];
  const exact = inPixels(coordinates, scale, shift);
  const mode = MODES[sampling.interpolation_mode];
  const x = mode === 'bicubic' ? exact : confined(exact, size, sampling);
  if (mode === 'nearest') return { position: x.detach().round(), weight: null };
  const floor = x.detach().floor();
  const t = x.sub(floor);
  const each = (...values: number[]): Tensor => fromNumbers(values, [values.length, 1], x.dtype);
  if (mode === 'bilinear') return { position: floor.add(each(0, 1)), weight: each(1, 0).addcmul(t, each(-1, 1)) };
  return { position: confined(floor.add(each(-1, 0, 1, 2)), size, sampling), weight: cat(cubicWeights(t), 1) };
}

/** Each neighbour along some dimensions with each along one more. */
const crossed = (how: 'add' | 'mul', outer: Tensor, inner: Tensor): Tensor =>
  outer.unsqueeze(2)[how](inner.unsqueeze(1)).flatten(1, 2);

function checkSampling(spatial: number, { input, grid, interpolation_mode, padding_mode }: Sampling): void {
  const both = (): string =>
    `input with sizes ${formatShape(input.sizes)} and grid with sizes ${formatShape(grid.sizes)}`;
  check(
    input.size(0) === grid.size(0),
    () => `grid_sampler(): expected grid and input to have same batch size, but got ${both()}`,
  );
  check(
    grid.size(-1) === input.ndim - 2,
    () =>
      `grid_sampler(): expected grid to have size ${input.ndim - 2} in last dimension, but got grid with sizes ${formatShape(grid.sizes)}`,
  );
  const empty = input.sizes.indexOf(0, 2);
  check(
    empty < 0,
    () =>
      `grid_sampler(): expected input to have non-empty spatial dimensions, but input has sizes ${formatShape(input.sizes)} with dimension ${empty} being empty`,
  );
  check(
    input.ndim === spatial + 2 && grid.ndim === input.ndim,
    () => `grid_sampler(): expected ${spatial + 2}D input and grid with same number of dimensions, but got ${both()}`,
  );
  check(
    spatial === 2 || MODES[interpolation_mode] !== 'bicubic',
    'grid_sampler(): bicubic interpolation only supports 4D input',
  );
  check(
    interpolation_mode in MODES && padding_mode in PADDINGS,
    'grid_sampler(): interpolation_mode and padding_mode must be 0, 1 or 2',
  );
  if (spatial === 2 && input.numel() * grid.numel() === 0) return;
  checkKernel(spatial === 2 ? 'grid_sampler_2d_cpu_kernel_impl' : 'grid_sampler3d_cpu', input.dtype, isFloating);
  if (input.numel() * grid.numel() > 0) checkScalarType(grid.dtype, input.dtype);
}

function sampleGrid(spatial: number, sampling: Sampling): Tensor {
  checkSampling(spatial, sampling);
  const { input, grid } = sampling;
  const dtype = input.dtype.is_floating_point ? computeType(input.dtype) : float64;
  const [planes, image] = [input.sizes.slice(0, 2), input.sizes.slice(2)];
  const padded = constant_pad_nd(
    input.to(dtype),
    image.flatMap(() => [0, 1]),
  );
  const area = padded.sizes.slice(2);
  const isSmall = numelOf(area) <= 2 ** 24;
  const coordinates = grid.to(dtype).flatten(1, -2).mT.split(1, 1).toReversed();
  const { position, weight } = image
    .map((size, d): Neighbours => {
      const found = neighboursOf(coordinates[d], size, sampling);
      const kept = orPastTheEnd(found.position, size);
      // A coordinate that is not finite gives NaN in an image, but zero in a volume.
      return {
        position: kept.to(isSmall ? int32 : int64).mul(numelOf(area.slice(d + 1))),
        weight: spatial === 3 && found.weight ? found.weight.where(kept.lt(size), 0) : found.weight,
      };
    })
    .reduce((a, b) => ({
      position: crossed('add', a.position, b.position),
      weight: a.weight && b.weight && crossed('mul', a.weight, b.weight),
    }));
  const values = applyMap('gather', pickMap(position.unsqueeze(1), planes, area), padded);
  // A sum of no elements gives the grid a gradient of zeros where there are no weights.
  const total = weight ? product.sum([2], values, weight.unsqueeze(1)) : values.add(grid.narrow(-1, 0, 0).sum());
  return total
    .contiguous()
    .view([...planes, ...grid.sizes.slice(1, -1)])
    .to(input.dtype);
}

function samplerOverload(suffix: string, spatialOf: (input: Tensor) => number): Overload {
  return atenOf<Sampling>(
    `grid_sampler${suffix}(Tensor input, Tensor grid, int interpolation_mode, int padding_mode, bool align_corners) -> Tensor`,
    {
      forward: (args) => sampleGrid(spatialOf(args.input), args),
    },
  );
}

/** `nn.functional.grid_sample`, with its modes numbered from 0. */
export const grid_sampler: Sig.grid_sampler = op(samplerOverload('', ({ ndim }) => (ndim === 4 ? 2 : 3)));

/** `grid_sampler` for images. */
export const grid_sampler_2d: Sig.grid_sampler_2d = op(samplerOverload('_2d', () => 2));

/** `grid_sampler` for volumes. */
export const grid_sampler_3d: Sig.grid_sampler_3d = op(samplerOverload('_3d', () => 3));

function alignment(given: boolean | null): boolean {
  if (given === null) {
    warn(
      'Default grid_sample and affine_grid behavior has changed to align_corners=False since 1.3.0. Please specify ' +
        'align_corners=True if the old behavior is desired. See the documentation of grid_sample for details.',
    );
  }
  return given ?? false;
}

/**
 * Samples `input` [batch, channels, D?, H, W] at the points of `grid` [batch, …, 2 or 3], whose coordinates come in the
 * order x, y, z and run from -1 to 1. `mode` is `'bilinear'`, `'nearest'` or `'bicubic'`, and `padding_mode`, for points
 * outside, is `'zeros'`, `'border'` or `'reflection'`.
 */
export const nn_grid_sample: Sig.nn_grid_sample = op(
  python(
    'nn_grid_sample(Tensor input, Tensor grid, str mode="bilinear", str padding_mode="zeros", bool? align_corners=None) -> Tensor',
    {
      forward({ input, grid, mode, padding_mode, align_corners }) {
        checkValue(
          MODES.includes(mode),
          () =>
            `nn.functional.grid_sample(): expected mode to be 'bilinear', 'nearest' or 'bicubic', but got: '${mode}'`,
        );
        checkValue(
          PADDINGS.includes(padding_mode),
          () =>
            `nn.functional.grid_sample(): expected padding_mode to be 'zeros', 'border', or 'reflection', but got: '${padding_mode}'`,
        );
        return grid_sampler(input, grid, MODES.indexOf(mode), PADDINGS.indexOf(padding_mode), alignment(align_corners));
      },
    },
  ),
);

/** Each pixel's centre as a row of x, y, perhaps z, and 1. */
function centersOf(image: Shape, alignCorners: boolean): Float64Array {
  const width = image.length + 1;
  const centers = new Float64Array(numelOf(image) * width).fill(1);
  for (const d of range(image.length)) {
    const [size, run] = [image[d], numelOf(image.slice(d + 1))];
    const pitch = size > 1 ? 2 / (size - Number(alignCorners)) : 0;
    for (let pixel = 0; pixel * width < centers.length; pixel++) {
      centers[pixel * width + image.length - 1 - d] = ((Math.floor(pixel / run) % size) - (size - 1) / 2) * pitch;
    }
  }
  return centers;
}

/** The op behind `nn.functional.affine_grid`. */
export const affine_grid_generator: Sig.affine_grid_generator = op(
  aten('affine_grid_generator(Tensor theta, SymInt[] size, bool align_corners) -> Tensor', {
    forward({ theta, size, align_corners }) {
      check(
        size.length === 4 || size.length === 5,
        'AffineGridGenerator needs 4d (spatial) or 5d (volumetric) inputs.',
      );
      const [batch, , ...image] = size;
      checkSizes([batch, ...image, image.length + 1]);
      const centers = fromNumbers(centersOf(image, align_corners), [numelOf(image), image.length + 1], theta.dtype);
      return centers
        .expand([batch, -1, -1])
        .bmm(theta.transpose(1, 2))
        .view([batch, ...image, image.length]);
    },
  }),
);

/** The grid with which `grid_sample` applies the affine maps `theta`, [batch, 2, 3] or [batch, 3, 4], for a result of `size`. */
export const nn_affine_grid: Sig.nn_affine_grid = op(
  python('nn_affine_grid(Tensor theta, int[] size, bool? align_corners=None) -> Tensor', {
    forward({ theta, size, align_corners }) {
      const aligns = alignment(align_corners);
      const spatial = size.length - 2;
      checkValue(
        theta.dtype.is_floating_point,
        () => `Expected theta to have floating point type, but got ${theta.dtype}`,
      );
      checkImplemented(
        spatial === 2 || spatial === 3,
        () =>
          `affine_grid only supports 4D and 5D sizes, for 2D and 3D affine transforms, respectively. Got size ${formatTuple(size)}.`,
      );
      checkValue(
        theta.ndim === 3 && theta.sizes[1] === spatial && theta.sizes[2] === spatial + 1,
        () =>
          `Expected a batch of ${spatial}D affine matrices of shape Nx${spatial}x${spatial + 1} for size ${formatTuple(size)}. Got ${formatSize(theta.sizes)}.`,
      );
      if (aligns && Math.min(...size.slice(2)) === 1) {
        warn(
          'Since version 1.3.0, affine_grid behavior has changed for unit-size grids when align_corners=True. This is not ' +
            'an intended use case of affine_grid. See the documentation of affine_grid for details.',
        );
      } else
        checkValue(Math.min(...size) > 0, () => `Expected non-zero, positive output size. Got ${formatTuple(size)}`);
      return affine_grid_generator(theta, size, aligns);
    },
  }),
);
