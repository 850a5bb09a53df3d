/** `torchvision.transforms.functional`. An image is a tensor of size [..., channels, height, width], or a picture. */
import {
  type DType,
  Tensor,
  check,
  checkType,
  checkValue,
  float32,
  float64,
  get_default_dtype,
  int32,
  int64,
} from '../at/core/index.js';
import { type Values, signature } from '../at/dispatch/python-signature.js';
import { as_tensor, iinfo } from '../index.js';
import { centreCropped, cropped, padded, resized } from './geometry.js';
import {
  type Image,
  type Like,
  type Picture,
  type PixelSource,
  changed,
  from_pixels,
  pictureOf,
  tensorOf,
} from './picture.js';
import { bindResize, bindResizedCrop } from './signatures.js';

export { InterpolationMode } from './geometry.js';

/** Resizes to `[height, width]`, or so that the shorter side has the length `size`. */
export function resize<Given extends Image>(img: Given, ...values: Values<'vision.resize'>): Like<Given> {
  return resized(img, bindResize(values), 1);
}

const bindCrop = signature('vision.crop', 'int top, int left, int height, int width');

/** A rectangle of the image, with zeros where it reaches outside. */
export function crop<Given extends Image>(img: Given, ...values: Values<'vision.crop'>): Like<Given> {
  return changed(img, (pixels) => cropped(pixels, bindCrop(values)));
}

const bindCenterCrop = signature('vision.center_crop', 'int|int[] output_size');

/** The middle of the image. */
export function center_crop<Given extends Image>(img: Given, ...values: Values<'vision.center_crop'>): Like<Given> {
  return changed(img, (pixels) => centreCropped(pixels, bindCenterCrop(values).output_size));
}

/** `crop`, and then `resize`. */
export function resized_crop<Given extends Image>(img: Given, ...values: Values<'vision.resized_crop'>): Like<Given> {
  const args = bindResizedCrop(values);
  return resized(
    changed(img, (pixels) => cropped(pixels, args)),
    args,
    1,
  ) as Like<Given>;
}

const bindPad = signature('vision.pad', 'int|int[] padding, float|float[]? fill=0, str padding_mode="constant"');

/** Adds a border. */
export function pad<Given extends Image>(img: Given, ...values: Values<'vision.pad'>): Like<Given> {
  return changed(img, (pixels) => padded(pixels, bindPad(values)));
}

/** Swaps left and right. */
export const hflip = <Given extends Image>(img: Given): Like<Given> => changed(img, (pixels) => pixels.flip(-1));

/** Swaps top and bottom. */
export const vflip = <Given extends Image>(img: Given): Like<Given> => changed(img, (pixels) => pixels.flip(-2));

/** `[channels, height, width]`. */
export const get_dimensions = (img: Image): number[] => [1, ...tensorOf(img).size()].slice(-3);

/** `[width, height]`. */
export const get_image_size = (img: Image): number[] => get_dimensions(img).slice(1).reverse();

const bindGrayscale = signature('vision.rgb_to_grayscale', 'int num_output_channels=1');

/** The brightness of each pixel, in one channel or three. */
export function rgb_to_grayscale<Given extends Image>(
  img: Given,
  ...values: Values<'vision.rgb_to_grayscale'>
): Like<Given> {
  const { num_output_channels: count } = bindGrayscale(values);
  checkValue(count === 1 || count === 3, 'num_output_channels should be either 1 or 3');
  return changed(img, (pixels) => {
    checkType(pixels.ndim >= 3, `Input image tensor should have at least 3 dimensions, but found ${pixels.ndim}`);
    const channels = pixels.size(-3);
    checkType(
      channels === 1 || channels === 3,
      `Input image tensor permitted channel values are [1, 3], but found ${channels}`,
    );
    const mixed = (planes: Tensor, weights: number[]): Tensor =>
      planes
        .split(1, -3)
        .map((plane, i) => plane.mul(weights[i]))
        .reduce((sum, term) => sum.add(term));
    let grey = pixels.clone();
    // Pillow's weights are in 65536ths, and it rounds.
    if (channels === 3 && img instanceof Tensor) grey = mixed(pixels, [0.2989, 0.587, 0.114]);
    else if (channels === 3) grey = mixed(pixels.int(), [19595, 38470, 7471]).add(0x8000).bitwise_right_shift(16);
    return grey.to(pixels.dtype).expand(pixels.size().with(-3, count));
  });
}

const bindNormalize = signature('vision.normalize', 'Data mean, Data std, bool inplace=False');

/** `(tensor - mean) / std`, with a mean and a deviation for each channel. */
export function normalize(tensor: Tensor, ...values: Values<'vision.normalize'>): Tensor {
  const { mean, std, inplace } = bindNormalize(values);
  checkType(tensor instanceof Tensor, 'img should be Tensor Image. Put ToTensor before Normalize');
  const { dtype } = tensor;
  checkType(dtype.is_floating_point, `Input tensor should be a float tensor. Got ${dtype}.`);
  checkValue(
    tensor.ndim >= 3,
    `Expected tensor to be a tensor image of size (..., C, H, W). Got tensor.size() = torch.Size([${tensor.size().join(', ')}])`,
  );
  const [centre, spread] = [mean, std]
    .map((data) => as_tensor(data, { dtype }))
    .map((one) => (one.ndim === 1 ? one.view(-1, 1, 1) : one));
  checkValue(
    spread.ne(0).all().item(),
    `std evaluated to zero after conversion to ${dtype}, leading to division by zero.`,
  );
  return (inplace ? tensor : tensor.clone()).sub_(centre).div_(spread);
}

const bindConvert = signature('vision.convert_image_dtype', 'ScalarType? dtype=None');

/** The number of values from black to white, in an integer dtype. */
const levelsOf = (dtype: DType): number => Number(iinfo(dtype).max) + 1;

/** Converts and rescales: white is 1 in a floating dtype, and the largest value in an integer one. */
export function convert_image_dtype(image: Tensor, ...values: Values<'vision.convert_image_dtype'>): Tensor {
  checkType(image instanceof Tensor, 'Input img should be Tensor Image');
  const [from, to] = [image.dtype, bindConvert(values).dtype ?? float32];
  if (from === to || (from.is_floating_point && to.is_floating_point)) return image.to(to);
  if (to.is_floating_point) return image.to(to).div(levelsOf(from) - 1);
  if (from.is_floating_point) {
    const isUnsafe = (from === float32 && (to === int32 || to === int64)) || (from === float64 && to === int64);
    check(!isUnsafe, `The cast from ${from} to ${to} cannot be performed safely.`);
    // A little less than the number of levels, so that 1 becomes the largest.
    return image.mul(levelsOf(to) - 1e-3).to(to);
  }
  const shift = Math.round(Math.log2(levelsOf(to) / levelsOf(from)));
  return shift < 0 ? image.bitwise_right_shift(-shift).to(to) : image.to(to).bitwise_left_shift(shift);
}

/** A picture's bytes, as a tensor of size [channels, height, width]. */
export const pil_to_tensor = (pic: Picture | PixelSource): Tensor => from_pixels(pic);

/** A picture as a floating tensor of size [channels, height, width], with values from 0 to 1. */
export const to_tensor = (pic: Picture | PixelSource): Tensor => from_pixels(pic).to(get_default_dtype()).div(255);

/** The inverse of `to_tensor` and of `pil_to_tensor`. */
export const to_pil_image = (pic: Image): Picture => pictureOf(pic);
