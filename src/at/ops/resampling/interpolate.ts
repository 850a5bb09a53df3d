import {
  NotImplementedError,
  type Shape,
  type Tensor,
  checkImplemented,
  checkValue,
  formatShape,
  formatTuple,
  warn,
} from '../../core/index.js';
import { type Sig, op, python } from '../../dispatch/index.js';
import { adaptiveAverage } from '../pooling/adaptive.js';
import {
  _upsample_bicubic2d_aa,
  _upsample_bilinear2d_aa,
  _upsample_lanczos2d_aa,
  _upsample_nearest_exact1d,
  _upsample_nearest_exact2d,
  _upsample_nearest_exact3d,
  upsample_bicubic2d,
  upsample_bilinear2d,
  upsample_linear1d,
  upsample_nearest1d,
  upsample_nearest2d,
  upsample_nearest3d,
  upsample_trilinear3d,
} from './upsample.js';

const LINEAR_MODES = ['linear', 'bilinear', 'trilinear'];
const LINEAR = [upsample_linear1d, upsample_bilinear2d, upsample_trilinear3d];
const NEAREST = [upsample_nearest1d, upsample_nearest2d, upsample_nearest3d];
const NEAREST_EXACT = [_upsample_nearest_exact1d, _upsample_nearest_exact2d, _upsample_nearest_exact3d];

/** A size or a scale factor for each spatial dimension. */
function perDimension(input: Tensor, given: number | Shape | null, isSize: boolean): Shape | null {
  const image = input.sizes.slice(2);
  if (typeof given === 'number') return image.map(() => given);
  checkValue(given === null || given.length === input.ndim - 2, () => {
    const [subject, got, wanted] = isSize
      ? ['output', 'output size of', 'output size in (o1, o2, ...,oK)']
      : ['scale_factor', 'scale_factor of shape', 'scale_factor in (s1, s2, ...,sK)'];
    return (
      `Input and ${subject} must have the same number of spatial dimensions, but got input with spatial dimensions of ` +
      `${formatShape(image)} and ${got} ${formatTuple(given ?? [])}. Please provide input tensor in (N, C, d1, d2, ...,dK) format and ${wanted} format.`
    );
  });
  return given;
}

function resize(
  input: Tensor,
  sizes: Shape | null,
  scales: Shape | null,
  mode: string,
  align: boolean,
  antialias: boolean,
): Tensor {
  const spatial = input.ndim - 2;
  checkValue(
    !antialias || (spatial === 2 && ['bilinear', 'bicubic', 'lanczos'].includes(mode)),
    'Anti-alias option is restricted to bilinear, bicubic, and lanczos modes and requires a 4-D tensor as input',
  );
  if (spatial >= 1 && spatial <= 3) {
    if (mode === 'nearest') return NEAREST[spatial - 1](input, sizes, scales);
    if (mode === 'nearest-exact') return NEAREST_EXACT[spatial - 1](input, sizes, scales);
    if (mode === 'area') return adaptiveAverage(spatial, input, sizes ?? []);
    if (LINEAR_MODES.includes(mode)) {
      const rank = LINEAR_MODES.indexOf(mode) + 3;
      checkImplemented(input.ndim === rank, () => `Got ${input.ndim}D input, but ${mode} mode needs ${rank}D input`);
      return (antialias ? _upsample_bilinear2d_aa : LINEAR[spatial - 1])(input, sizes, align, scales);
    }
  }
  if (spatial === 2 && mode === 'bicubic')
    return (antialias ? _upsample_bicubic2d_aa : upsample_bicubic2d)(input, sizes, align, scales);
  if (spatial === 2 && mode === 'lanczos') {
    checkValue(!align, 'Lanczos mode does not support align_corners=True');
    checkValue(antialias, 'Lanczos mode requires antialias=True');
    return _upsample_lanczos2d_aa(input, sizes, align, scales);
  }
  throw new NotImplementedError(
    `Input Error: Only 3D, 4D and 5D input Tensors supported (got ${input.ndim}D) for the modes: nearest | linear | ` +
      `bilinear | bicubic | trilinear | lanczos | area | nearest-exact (got ${mode})`,
  );
}

/**
 * Resizes the spatial dimensions of `input` [batch, channels, …] to `size`, or by `scale_factor`. `mode` is `'nearest'`,
 * `'nearest-exact'`, `'area'`, `'linear'`, `'bilinear'`, `'trilinear'`, `'bicubic'` or `'lanczos'`. `align_corners` lines
 * up the centres of the corner pixels instead of their outer edges, and `antialias` blurs as it shrinks.
 */
export const nn_interpolate: Sig.nn_interpolate = op(
  python(
    'nn_interpolate(Tensor input, int|int[]? size=None, float|float[]? scale_factor=None, str mode="nearest", bool? align_corners=None, bool? recompute_scale_factor=None, bool antialias=False) -> Tensor',
    {
      forward({ input, size, scale_factor, mode, align_corners, recompute_scale_factor, antialias }) {
        checkValue(
          align_corners === null || !['nearest', 'area', 'nearest-exact'].includes(mode),
          'align_corners option can only be set with the interpolating modes: linear | bilinear | bicubic | trilinear',
        );
        checkValue(size === null || scale_factor === null, 'only one of size or scale_factor should be defined');
        checkValue(size !== null || scale_factor !== null, 'either size or scale_factor should be defined');
        let [sizes, scales] = [perDimension(input, size, true), perDimension(input, scale_factor, false)];
        checkValue(
          !recompute_scale_factor || size === null,
          'recompute_scale_factor is not meaningful with an explicit size.',
        );
        if (scales !== null && (recompute_scale_factor || mode === 'area')) {
          [sizes, scales] = [scales.map((scale, d) => Math.trunc(input.sizes[2 + d] * scale)), null];
        }
        return resize(input, sizes, scales, mode, align_corners ?? false, antialias);
      },
    },
  ),
);

function deprecated(name: string): typeof nn_interpolate {
  warn(`\`nn.functional.${name}\` is deprecated. Use \`nn.functional.interpolate\` instead.`);
  return nn_interpolate;
}

/** An old name for `interpolate`. */
export const nn_upsample: Sig.nn_upsample = op(
  python(
    'nn_upsample(Tensor input, int|int[]? size=None, float|float[]? scale_factor=None, str mode="nearest", bool? align_corners=None) -> Tensor',
    { forward: ({ input, ...settings }) => deprecated('upsample')(input, settings) },
  ),
);

/** An old name for `interpolate` in mode `nearest`. */
export const nn_upsample_nearest: Sig.nn_upsample_nearest = op(
  python('nn_upsample_nearest(Tensor input, int|int[]? size=None, float|float[]? scale_factor=None) -> Tensor', {
    forward: ({ input, size, scale_factor }) => deprecated('upsample_nearest')(input, size, scale_factor),
  }),
);

/** An old name for `interpolate` in mode `bilinear`, with `align_corners`. */
export const nn_upsample_bilinear: Sig.nn_upsample_bilinear = op(
  python('nn_upsample_bilinear(Tensor input, int|int[]? size=None, float|float[]? scale_factor=None) -> Tensor', {
    forward: ({ input, size, scale_factor }) =>
      deprecated('upsample_bilinear')(input, size, scale_factor, 'bilinear', true),
  }),
);
