// Pixels from and to the platform. A `Picture` stands where Python has a PIL image.
import { Tensor, checkType, checkValue, keepNames, typeName, uint8 } from '../at/core/index.js';
import { tensor } from '../index.js';

/** Rows of pixels with one, three or four bytes each, as `ImageData` and image decoders have them. */
export interface Pixels {
  readonly width: number;
  readonly height: number;
  readonly data: ArrayLike<number>;
}

/** What `tf.browser.fromPixels` gives. */
interface TfjsPixels {
  readonly shape: readonly number[];
  dataSync(): ArrayLike<number>;
}

/** A canvas, an `ImageBitmap`, or an image or video element. */
interface Drawable {
  readonly width: number;
  readonly height: number;
}

export type PixelSource = Pixels | TfjsPixels | Drawable;

/** An 8-bit image. Transforms give it the pixels that they give a PIL image in Python. */
export class Picture {
  /** `pixels` is uint8, of size [channels, height, width]. */
  constructor(readonly pixels: Tensor) {}

  get width(): number {
    return this.pixels.size(2);
  }

  get height(): number {
    return this.pixels.size(1);
  }

  /** The width and the height, as in PIL. */
  get size(): [number, number] {
    return [this.width, this.height];
  }
}

keepNames({ Picture });

export type Image = Tensor | Picture | PixelSource;

/** A tensor stays one, and any other image becomes a `Picture`. */
export type Like<Given> = Given extends Tensor ? Tensor : Picture;

function pixelsOf(source: PixelSource): Pixels {
  checkType(
    Object(source) === source && !(source instanceof Tensor) && ('width' in source || 'dataSync' in source),
    () => `expected an image such as ImageData or a canvas, but got ${typeName(source)}`,
  );
  if ('dataSync' in source) return { height: source.shape[0], width: source.shape[1], data: source.dataSync() };
  if ('data' in source) return source;
  // An element's `width` is how large the page shows it.
  const { naturalWidth, naturalHeight, videoWidth, videoHeight } = source as HTMLImageElement & HTMLVideoElement;
  const [width, height] = [naturalWidth ?? videoWidth ?? source.width, naturalHeight ?? videoHeight ?? source.height];
  checkValue(
    width > 0 && height > 0,
    'the image has no pixels. Wait until it has loaded, as with await image.decode()',
  );
  const context = new OffscreenCanvas(width, height).getContext('2d') as OffscreenCanvasRenderingContext2D;
  context.drawImage(source as CanvasImageSource, 0, 0, width, height);
  return context.getImageData(0, 0, width, height);
}

/** A uint8 tensor of size [channels, height, width]. Alpha is dropped, unless `alpha` is true. */
export function from_pixels(source: Picture | PixelSource, { alpha = false }: { alpha?: boolean } = {}): Tensor {
  if (source instanceof Picture) return source.pixels.clone();
  const { width, height, data } = pixelsOf(source);
  const channels = data.length / (width * height);
  checkValue(
    [1, 3, 4].includes(channels),
    `an image of ${width}x${height} has 1, 3 or 4 values a pixel, but got ${data.length} values in all`,
  );
  const bytes = new Uint8Array(data);
  const isBytes = data instanceof Uint8Array || data instanceof Uint8ClampedArray;
  checkValue(isBytes || bytes.every((byte, i) => byte === data[i]), 'pixels must be whole numbers from 0 to 255');
  const planes = tensor(bytes).view(height, width, channels).permute(2, 0, 1);
  return planes.narrow(0, 0, alpha ? channels : Math.min(channels, 3)).contiguous();
}

/** The tensor itself, or a picture's pixels. */
export const tensorOf = (image: Image): Tensor =>
  image instanceof Tensor ? image : image instanceof Picture ? image.pixels : from_pixels(image);

/** Applies `change` to the image's tensor, and gives an image of the same kind. */
export function changed<Given extends Image>(image: Given, change: (pixels: Tensor) => Tensor): Like<Given> {
  const pixels = tensorOf(image);
  checkType(pixels.ndim >= 2, 'Tensor is not a torch image.');
  const result = change(pixels);
  return (image instanceof Tensor ? result : new Picture(result)) as Like<Given>;
}

/** A picture of a uint8 tensor, or of a floating one whose values lie between 0 and 1. */
export function pictureOf(image: Image): Picture {
  const given = tensorOf(image).detach();
  checkValue(given.ndim === 2 || given.ndim === 3, `pic should be 2/3 dimensional. Got ${given.ndim} dimensions.`);
  const planes = given.ndim === 2 ? given.unsqueeze(0) : given;
  checkValue([1, 3, 4].includes(planes.size(0)), `pic should have 1, 3 or 4 channels. Got ${planes.size(0)} channels.`);
  checkType(planes.dtype === uint8 || planes.is_floating_point(), `Input type ${planes.dtype.name} is not supported`);
  return new Picture(planes.dtype === uint8 ? planes.clone() : planes.mul(255).clamp(0, 255).to(uint8));
}

/** RGBA pixels. In a browser they are an `ImageData`, for a canvas's `putImageData`. */
export function to_image_data(image: Image): ImageData {
  const { pixels, width, height } = pictureOf(image);
  const rgba = pixels.new_full([height, width, 4], 255);
  rgba.narrow(2, 0, Math.max(pixels.size(0), 3)).copy_(pixels.permute(1, 2, 0));
  const data = new Uint8ClampedArray(rgba.numpy<Uint8Array>());
  return globalThis.ImageData ? new ImageData(data, width, height) : ({ data, width, height } as ImageData);
}
