/** `torchvision.transforms.v2.functional`, for images. */
import { type Tensor, float32 } from '../at/core/index.js';
import { type Values, signature } from '../at/dispatch/python-signature.js';
import { convert_image_dtype, get_dimensions } from './functional.js';
import { cropped, resized } from './geometry.js';
import { type Image, type Like, changed, tensorOf } from './picture.js';
import { bindResize, bindResizedCrop } from './signatures.js';

export * from './functional.js';
export { hflip as horizontal_flip, vflip as vertical_flip } from './functional.js';

/** Resizes to `[height, width]`, or so that the shorter side has the length `size`. */
export function resize<Given extends Image>(inpt: Given, ...values: Values<'vision.resize'>): Like<Given> {
  return resized(inpt, bindResize(values), 2);
}

/** `crop`, and then `resize`. */
export function resized_crop<Given extends Image>(inpt: Given, ...values: Values<'vision.resized_crop'>): Like<Given> {
  const args = bindResizedCrop(values);
  return resized(
    changed(inpt, (pixels) => cropped(pixels, args)),
    args,
    2,
  ) as Like<Given>;
}

const bindToDtype = signature('vision.to_dtype', 'ScalarType? dtype=None, bool scale=False');

/** Converts, and with `scale` rescales as `convert_image_dtype` does. */
export function to_dtype(inpt: Tensor, ...values: Values<'vision.to_dtype'>): Tensor {
  const { dtype, scale } = bindToDtype(values);
  return scale ? convert_image_dtype(inpt, dtype) : inpt.to(dtype ?? float32);
}

/** An image as a tensor with a dimension for channels. Its values are not rescaled. */
export function to_image(inpt: Image): Tensor {
  const pixels = tensorOf(inpt);
  return pixels.ndim === 2 ? pixels.unsqueeze(0) : pixels;
}

/** Three channels in place of one. */
export function grayscale_to_rgb<Given extends Image>(inpt: Given): Like<Given> {
  return changed(inpt, (pixels) => (pixels.size(-3) === 1 ? pixels.repeat_interleave(3, -3) : pixels));
}

/** `[height, width]`. */
export const get_size = (inpt: Image): number[] => get_dimensions(inpt).slice(1);
