import {
  type Shape,
  type Tensor,
  channels_last,
  channels_last_3d,
  check,
  checkKernel,
  copyOf,
  float64,
  formatShape,
  isContiguousIn,
  isReducedFloat,
  sameShape,
  suggestedFormat,
  uint8,
} from '../../core/index.js';
import { type Overload, type Sig, atenOf, op } from '../../dispatch/index.js';
import {
  type Filter,
  LANCZOS,
  TRIANGLE,
  antialiasedRows,
  cubic,
  fixedPointTaps,
  interpolatingRows,
  nearestTaps,
} from './filters.js';
import { allPositive, checkLength, labelled, laidOut, lastOf } from './images.js';
import { applyMap } from './linear-map.js';
import { type Taps, resample, separableMap, weightedTaps } from './taps.js';

/** What sets one `upsample` op apart. Those without a filter copy the nearest input. */
interface Method {
  readonly name: string;
  readonly spatial: number;
  readonly filter?: Filter;
}

interface Target {
  readonly sizes: Shape;
  readonly scales: readonly (number | null)[];
  readonly alignCorners: boolean;
}

const isAntialiased = ({ name }: Method): boolean => name.endsWith('_aa');

function checkTarget({ spatial }: Method, input: Tensor, { sizes }: Target): void {
  checkLength('output_size', sizes, spatial);
  checkLength('input_size', input.sizes, spatial + 2);
  const image = input.sizes.slice(2);
  const named = (values: Shape): string => labelled('', [...'DHW'], values, ', ');
  check(
    allPositive(image) && allPositive(sizes),
    () =>
      `Input and output sizes should be greater than 0, but got input (${named(image)})${spatial === 1 ? ' and' : ''} output (${named(sizes)})`,
  );
  check(
    input.sizes[1] > 0,
    () => `Non-empty ${spatial + 2}D data tensor expected but got a tensor with sizes ${formatShape(input.sizes)}`,
  );
}

/** Whether PyTorch would use its kernel for channels-last images, as it also does for small results. */
function goesByPixel(method: Method, input: Tensor, { sizes }: Target): boolean {
  if (method.spatial === 1 || isAntialiased(method) || method.filter?.radius === 2) return false;
  const isChannelsLast =
    input.sizes[1] > 3 && isContiguousIn(input, method.spatial === 2 ? channels_last : channels_last_3d);
  return isChannelsLast || (method.spatial === 2 && sizes[0] + sizes[1] <= 128);
}

function checkDType(method: Method, input: Tensor, target: Target): void {
  const { name, spatial, filter } = method;
  const general = `compute_indices_weights_${['nearest', 'linear', 'cubic'][filter?.radius ?? 0]}`;
  const byPixel = `${name.replace(/^_|_exact/g, '')}_channels_last`;
  checkKernel(
    isAntialiased(method) ? 'compute_index_ranges_weights' : goesByPixel(method, input, target) ? byPixel : general,
    input.dtype,
    (dtype) =>
      dtype === uint8
        ? !filter || spatial === 2
        : dtype.is_floating_point && !(isAntialiased(method) && isReducedFloat(dtype)),
  );
}

/** Resizes one dimension at a time, the last first, and rounds to bytes after each. */
function resizeBytes(input: Tensor, taps: readonly Taps[]): Tensor {
  const resized = taps.reduceRight(
    (part, each, d) =>
      each.inputs === each.outputs
        ? part
        : resample(part, 2 + d, each)
            .add_(0.5)
            .floor_()
            .clamp_(0, 255),
    copyOf(input, float64),
  );
  return laidOut(resized, suggestedFormat(input), uint8);
}

function upsample(method: Method, input: Tensor, target: Target): Tensor {
  const { name, filter } = method;
  const { sizes, scales, alignCorners } = target;
  checkTarget(method, input, target);
  if (!isAntialiased(method) || !sameShape(input.sizes.slice(2), sizes)) checkDType(method, input, target);
  const isDouble = input.dtype === float64 || (input.dtype === uint8 && filter !== undefined);
  const byPixel = !filter && goesByPixel(method, input, target);
  const round = isDouble && !byPixel ? Number : Math.fround;
  const isExact = name.includes('exact');
  const taps = sizes.map((outputs, d) => {
    const inputs = input.sizes[2 + d];
    // That kernel forgets the scale factor where a size stays or doubles.
    const scale = byPixel && !isExact && (outputs === inputs || outputs === 2 * inputs) ? null : scales[d];
    const axis = { inputs, outputs, scale, alignCorners, round };
    if (!filter) return nearestTaps(axis, isExact);
    const rows = (isAntialiased(method) ? antialiasedRows : interpolatingRows)(axis, filter);
    return (input.dtype === uint8 ? fixedPointTaps : weightedTaps)(inputs, outputs, rows);
  });
  if (filter && input.dtype === uint8) return resizeBytes(input, taps);
  if (isAntialiased(method) && sameShape(input.sizes.slice(2), sizes))
    return input.clone({ memory_format: suggestedFormat(input) });
  return applyMap(name, separableMap(taps, suggestedFormat(input)), input);
}

interface VectorArguments {
  readonly input: Tensor;
  readonly output_size: Shape | null;
  readonly align_corners?: boolean;
  readonly scale_factors: readonly number[] | null;
}

type ScalarArguments = {
  readonly self: Tensor;
  readonly output_size: Shape;
  readonly align_corners?: boolean;
} & Readonly<Record<`scales${string}`, number | null>>;

function targetOf({ input, output_size, align_corners = false, scale_factors }: VectorArguments): Target {
  check(
    (output_size === null) !== (scale_factors === null),
    'Must specify exactly one of output_size and scale_factors',
  );
  const scales = scale_factors ?? [];
  const sizes = output_size ?? scales.map((scale, d) => Math.trunc((input.sizes[2 + d] ?? 0) * scale));
  return { sizes, scales: sizes.map((_, d) => scales[d] ?? null), alignCorners: align_corners };
}

/** An op's two overloads: with a size or with scale factors, and with a size and the factors that led to it. */
function overloadsOf(name: string, filter?: Filter): Overload[] {
  const spatial = Number(/\d/.exec(name));
  const method = { name, spatial, filter };
  const align = filter ? ' bool align_corners,' : '';
  const scaleNames =
    spatial === 1 ? (['scales'] as const) : lastOf([...'dhw'], spatial).map((letter) => `scales_${letter}` as const);
  return [
    atenOf<VectorArguments>(
      `${name}.vec(Tensor input, SymInt[]? output_size,${align} float[]? scale_factors) -> Tensor`,
      {
        forms: [],
        forward: (args) => upsample(method, args.input, targetOf(args)),
      },
    ),
    atenOf<ScalarArguments>(
      `${name}(Tensor self, SymInt[${spatial}] output_size,${align} ${scaleNames.map((each) => `float? ${each}=None`).join(', ')}) -> Tensor`,
      {
        forms: [],
        forward(args) {
          const { self, output_size, align_corners = false } = args;
          return upsample(method, self, {
            sizes: output_size,
            scales: scaleNames.map((each) => args[each]),
            alignCorners: align_corners,
          });
        },
      },
    ),
  ];
}

/** `interpolate` of lines in mode `nearest`. */
export const upsample_nearest1d: Sig.upsample_nearest1d = op(...overloadsOf('upsample_nearest1d'));

/** `interpolate` of images in mode `nearest`. */
export const upsample_nearest2d: Sig.upsample_nearest2d = op(...overloadsOf('upsample_nearest2d'));

/** `interpolate` of volumes in mode `nearest`. */
export const upsample_nearest3d: Sig.upsample_nearest3d = op(...overloadsOf('upsample_nearest3d'));

/** `interpolate` of lines in mode `nearest-exact`. */
export const _upsample_nearest_exact1d: Sig._upsample_nearest_exact1d = op(...overloadsOf('_upsample_nearest_exact1d'));

/** `interpolate` of images in mode `nearest-exact`. */
export const _upsample_nearest_exact2d: Sig._upsample_nearest_exact2d = op(...overloadsOf('_upsample_nearest_exact2d'));

/** `interpolate` of volumes in mode `nearest-exact`. */
export const _upsample_nearest_exact3d: Sig._upsample_nearest_exact3d = op(...overloadsOf('_upsample_nearest_exact3d'));

/** `interpolate` in mode `linear`. */
export const upsample_linear1d: Sig.upsample_linear1d = op(...overloadsOf('upsample_linear1d', TRIANGLE));

/** `interpolate` in mode `bilinear`. */
export const upsample_bilinear2d: Sig.upsample_bilinear2d = op(...overloadsOf('upsample_bilinear2d', TRIANGLE));

/** `interpolate` in mode `trilinear`. */
export const upsample_trilinear3d: Sig.upsample_trilinear3d = op(...overloadsOf('upsample_trilinear3d', TRIANGLE));

/** `interpolate` in mode `bicubic`. */
export const upsample_bicubic2d: Sig.upsample_bicubic2d = op(...overloadsOf('upsample_bicubic2d', cubic(-0.75)));

/** `interpolate` in mode `bilinear`, with `antialias`. */
export const _upsample_bilinear2d_aa: Sig._upsample_bilinear2d_aa = op(
  ...overloadsOf('_upsample_bilinear2d_aa', TRIANGLE),
);

/** `interpolate` in mode `bicubic`, with `antialias`. */
export const _upsample_bicubic2d_aa: Sig._upsample_bicubic2d_aa = op(
  ...overloadsOf('_upsample_bicubic2d_aa', cubic(-0.5)),
);

/** `interpolate` in mode `lanczos`. */
export const _upsample_lanczos2d_aa: Sig._upsample_lanczos2d_aa = op(...overloadsOf('_upsample_lanczos2d_aa', LANCZOS));
