import { Tensor, checkImplemented, checkValue, float32, float64, uint8 } from '../at/core/index.js';
import { interpolate, pad as padTensor } from '../at/generated/namespaces/nn.js';
import { arange } from '../index.js';
import { type Image, type Like, changed } from './picture.js';
import { resizeAsPillow } from './pillow.js';

/** How `resize` finds the values between pixels. */
export const InterpolationMode = {
  NEAREST: 'nearest',
  NEAREST_EXACT: 'nearest-exact',
  BILINEAR: 'bilinear',
  BICUBIC: 'bicubic',
  BOX: 'box',
  HAMMING: 'hamming',
  LANCZOS: 'lanczos',
} as const;

/** By Pillow's number for each. */
const NUMBERED_MODES = ['nearest', 'lanczos', 'bilinear', 'bicubic', 'box', 'hamming'];

export type Sizes = number | readonly number[];

export const planeOf = (pixels: Tensor): number[] => pixels.size().slice(-2);

export function pairOf(size: Sizes): number[] {
  const sizes = [size].flat();
  checkValue(sizes.length === 1 || sizes.length === 2, 'Please provide only two dimensions (h, w) for size.');
  return [sizes[0], sizes[1] ?? sizes[0]];
}

/** Python's `round`, which takes a half to the even side. */
export const rounded = (x: number): number => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x));

export interface Resizing {
  readonly size: Sizes | null;
  readonly interpolation: string | number;
  readonly max_size?: number | null;
  readonly antialias: boolean | null;
}

function resizedPlane(plane: readonly number[], { size, max_size = null }: Resizing): readonly number[] {
  const sizes = size === null ? [] : [size].flat();
  checkValue(
    sizes.length === 1 || sizes.length === 2 || (size === null && max_size !== null),
    `Size must be an int or a 1 or 2 element tuple/list, not a ${sizes.length} element tuple/list`,
  );
  if (sizes.length === 2) {
    checkValue(
      max_size === null,
      'max_size should only be passed if size specifies the length of the smaller edge, i.e. size should be an int ' +
        'or a sequence of length 1 in torchscript mode.',
    );
    return sizes;
  }
  let [short, long] = [Math.min(...plane), Math.max(...plane)];
  if (size !== null) [short, long] = [sizes[0], Math.trunc((sizes[0] * long) / short)];
  checkValue(
    max_size === null || size === null || max_size > short,
    `max_size = ${max_size} must be strictly greater than the requested size for the smaller edge size = [${short}]`,
  );
  if (max_size !== null && (size === null || long > max_size))
    [short, long] = [Math.trunc((max_size * short) / long), max_size];
  return plane[1] <= plane[0] ? [long, short] : [short, long];
}

/** Version 2 of the transforms resizes bytes as they are, and version 1 by way of floats. */
export function resized<Given extends Image>(image: Given, options: Resizing, version: number): Like<Given> {
  const { interpolation, antialias } = options;
  const mode = typeof interpolation === 'number' ? NUMBERED_MODES[interpolation] : interpolation;
  checkValue(Object.values<string>(InterpolationMode).includes(mode), `unknown interpolation: ${interpolation}`);
  return changed(image, (pixels) => {
    const size = resizedPlane(planeOf(pixels), options);
    if (String(size) === String(planeOf(pixels))) return pixels;
    if (!(image instanceof Tensor)) {
      checkValue(
        size.every((length) => length > 0),
        'height and width must be > 0',
      );
      checkImplemented(pixels.size(0) !== 4, 'resizing a picture with alpha is not implemented in tfjs-aten');
      return resizeAsPillow(pixels, size, mode);
    }
    const { dtype } = pixels;
    const isKept = dtype === float64 || (dtype === uint8 && version === 2);
    const batch = pixels.reshape(-1, pixels.size(-3), ...planeOf(pixels)).to(isKept ? dtype : float32);
    const smoothing = mode.startsWith('nearest') ? {} : { align_corners: false, antialias: antialias ?? false };
    let result = interpolate(batch, { size, mode, ...smoothing });
    if (!isKept && !dtype.is_floating_point) result = (dtype === uint8 ? result.clamp(0, 255) : result).round();
    return result.to(dtype).reshape([...pixels.size().slice(0, -2), ...size]);
  });
}

export interface Padding {
  /** One number for all sides; two for left and right, top and bottom; or left, top, right, bottom. */
  readonly padding: Sizes;
  readonly fill: Sizes | null;
  readonly padding_mode: string;
}

/** For each mode but `constant`, the position inside that a position outside shows. */
const SOURCES: Readonly<Record<string, (places: Tensor, size: number) => Tensor>> = {
  edge: (places, size) => places.clamp(0, size - 1),
  reflect(places, size) {
    const turned = places.remainder(Math.max(2 * size - 2, 1));
    return turned.minimum(turned.neg().add(2 * size - 2));
  },
  symmetric(places, size) {
    const turned = places.remainder(2 * size);
    return turned.minimum(turned.neg().add(2 * size - 1));
  },
};

export function padded(pixels: Tensor, { padding, fill, padding_mode }: Padding): Tensor {
  const sides = [padding].flat();
  checkValue(
    [1, 2, 4].includes(sides.length),
    `Padding must be an int or a 1, 2, or 4 element tuple, not a ${sides.length} element tuple`,
  );
  const [left, top = left, right = left, bottom = top] = sides;
  if (padding_mode === 'constant') {
    const filled = (planes: Tensor, value: number): Tensor => padTensor(planes, [left, right, top, bottom], { value });
    const colour = [fill ?? 0].flat();
    if (colour.length === 1) return filled(pixels, colour[0]);
    checkValue(colour.length === pixels.size(-3), `fill has ${colour.length} values for ${pixels.size(-3)} channels`);
    const result = filled(pixels, 0);
    colour.forEach((value, channel) => result.select(-3, channel).copy_(filled(pixels.select(-3, channel), value)));
    return result;
  }
  checkValue(
    Object.hasOwn(SOURCES, padding_mode),
    'Padding mode should be either constant, edge, reflect or symmetric',
  );
  const along = (planes: Tensor, dim: number, before: number, after: number): Tensor =>
    planes.index_select(dim, SOURCES[padding_mode](arange(-before, planes.size(dim) + after), planes.size(dim)));
  return along(along(pixels, -2, top, bottom), -1, left, right);
}

export type Box = Readonly<Record<'top' | 'left' | 'height' | 'width', number>>;

/** What lies outside the image is zero. */
export function cropped(pixels: Tensor, { top, left, height, width }: Box): Tensor {
  const [rows, columns] = planeOf(pixels);
  const padding = [-left, -top, left + width - columns, top + height - rows].map((side) => Math.max(side, 0));
  const whole = padding.some(Boolean) ? padded(pixels, { padding, fill: 0, padding_mode: 'constant' }) : pixels;
  return whole.narrow(-2, Math.max(top, 0), height).narrow(-1, Math.max(left, 0), width);
}

export function centreCropped(pixels: Tensor, size: Sizes): Tensor {
  const [height, width] = pairOf(size);
  const startFor = (spare: number): number => (spare < 0 ? Math.ceil(spare / 2) : rounded(spare / 2));
  return cropped(pixels, {
    top: startFor(pixels.size(-2) - height),
    left: startFor(pixels.size(-1) - width),
    height,
    width,
  });
}
