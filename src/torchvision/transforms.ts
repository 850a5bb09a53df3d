/** The classes of `torchvision.transforms`. Random ones draw as torchvision does, so a seed gives the same images. */
import { type Dynamic, type Tensor, checkValue } from '../at/core/index.js';
import { layer } from '../at/nn/layers/layer.js';
import { Module } from '../at/nn/module.js';
import { empty, rand, randint, tensor } from '../index.js';
import * as F from './functional.js';
import { type Box, centreCropped, cropped, padded, pairOf, planeOf, resized, rounded } from './geometry.js';
import { type Image, type Like, type Picture, type PixelSource, changed } from './picture.js';
import { publish } from './publish.js';

export type Step = (input: Dynamic) => Dynamic;

/** Applies transforms, or any functions, one after another. */
export class Compose extends Module {
  readonly transforms: Step[];

  constructor(transforms: readonly Step[] | { transforms: readonly Step[] }) {
    super();
    this.transforms = [...('transforms' in transforms ? transforms.transforms : transforms)];
  }

  /** Gives what the last step gives. */
  override forward(img: Image): Dynamic {
    return this.transforms.reduce<Dynamic>((image, step) => step(image), img);
  }

  override extra_repr(): string {
    return this.transforms.map((step) => (step instanceof Module ? String(step) : 'Lambda()')).join('\n');
  }
}

/** Any function as a transform. */
export class Lambda extends layer('vision.Lambda', 'Callable lambd') {
  override forward(img: Dynamic): Dynamic {
    return (this.lambd as Step)(img);
  }
}

/** Resizes to `[height, width]`, or so that the shorter side has the length `size`. */
export class Resize extends layer(
  'vision.Resize',
  'int|int[]? size, str|int interpolation="bilinear", int? max_size=None, bool? antialias=True',
  'size= interpolation= max_size= antialias=',
) {
  /** @internal */
  protected readonly version: number = 1;

  override forward<Given extends Image>(img: Given): Like<Given> {
    return resized(img, this, this.version);
  }
}

/** The middle of the image. */
export class CenterCrop extends layer('vision.CenterCrop', 'int|int[] size', 'size=') {
  override forward<Given extends Image>(img: Given): Like<Given> {
    return changed(img, (pixels) => centreCropped(pixels, this.size));
  }
}

/** Adds a border. */
export class Pad extends layer(
  'vision.Pad',
  'int|int[] padding, float|float[]? fill=0, str padding_mode="constant"',
  'padding= fill= padding_mode=',
) {
  override forward<Given extends Image>(img: Given): Like<Given> {
    return changed(img, (pixels) => padded(pixels, this));
  }
}

/** The brightness of each pixel, in one channel or three. */
export class Grayscale extends layer('vision.Grayscale', 'int num_output_channels=1', 'num_output_channels=') {
  override forward<Given extends Image>(img: Given): Like<Given> {
    return F.rgb_to_grayscale(img, this.num_output_channels);
  }
}

/** `(image - mean) / std`, with a mean and a deviation for each channel. */
export class Normalize extends layer('vision.Normalize', 'Data mean, Data std, bool inplace=False', 'mean= std=') {
  override forward(img: Tensor): Tensor {
    return F.normalize(img, this.mean, this.std, this.inplace);
  }
}

/** Converts and rescales: white is 1 in a floating dtype, and the largest value in an integer one. */
export class ConvertImageDtype extends layer('vision.ConvertImageDtype', 'ScalarType dtype') {
  declare dtype: Tensor['dtype'];

  /** @internal */
  protected override build({ dtype }: Pick<Tensor, 'dtype'>): void {
    this.dtype = dtype;
  }

  override forward(image: Tensor): Tensor {
    return F.convert_image_dtype(image, this.dtype);
  }
}

/** A picture as a floating tensor of size [channels, height, width], with values from 0 to 1. */
export class ToTensor extends layer('vision.ToTensor', '') {
  override forward(pic: Picture | PixelSource): Tensor {
    return F.to_tensor(pic);
  }
}

/** A picture's bytes, as a tensor of size [channels, height, width]. */
export class PILToTensor extends layer('vision.PILToTensor', '') {
  override forward(pic: Picture | PixelSource): Tensor {
    return F.pil_to_tensor(pic);
  }
}

/** The inverse of `ToTensor` and of `PILToTensor`. */
export class ToPILImage extends layer('vision.ToPILImage', '') {
  override forward(pic: Image): Picture {
    return F.to_pil_image(pic);
  }
}

const happens = (p: number): boolean => rand([1]).lt(p).item<boolean>();
const upTo = (most: number): number => randint(0, most + 1, [1]).item();

/** Swaps left and right with probability `p`. */
export class RandomHorizontalFlip extends layer('vision.RandomHorizontalFlip', 'float p=0.5', 'p=') {
  override forward<Given extends Image>(img: Given): Like<Given> {
    return changed(img, (pixels) => (happens(this.p) ? F.hflip(pixels) : pixels));
  }
}

/** Swaps top and bottom with probability `p`. */
export class RandomVerticalFlip extends layer('vision.RandomVerticalFlip', 'float p=0.5', 'p=') {
  override forward<Given extends Image>(img: Given): Like<Given> {
    return changed(img, (pixels) => (happens(this.p) ? F.vflip(pixels) : pixels));
  }
}

/** A rectangle of the given size, from a random place in the padded image. */
export class RandomCrop extends layer(
  'vision.RandomCrop',
  'int|int[] size, int|int[]? padding=None, bool pad_if_needed=False, float|float[]? fill=0, str padding_mode="constant"',
  'size= padding=',
) {
  /** @internal */
  protected readonly version: number = 1;

  override forward<Given extends Image>(img: Given): Like<Given> {
    const [[height, width], { fill, padding_mode }] = [pairOf(this.size), this];
    return changed(img, (pixels) => {
      let whole = this.padding === null ? pixels : padded(pixels, { padding: this.padding, fill, padding_mode });
      const missing = [width - whole.size(-1), height - whole.size(-2)].map((length) => Math.max(length, 0));
      if (this.pad_if_needed) whole = padded(whole, { padding: missing, fill, padding_mode });
      const spare = [whole.size(-2) - height, whole.size(-1) - width];
      checkValue(
        Math.min(...spare) >= 0,
        `Required crop size (${height}, ${width}) is larger than input image size (${planeOf(whole).join(', ')})`,
      );
      // Version 1 draws for both directions or for neither.
      const [top, left] = spare.map((most) =>
        most > 0 || (this.version === 1 && spare.some(Boolean)) ? upTo(most) : 0,
      );
      return cropped(whole, { top, left, height, width });
    });
  }
}

const ATTEMPTS = 10;

/** A rectangle with a random share of the area and a random aspect, resized. */
export class RandomResizedCrop extends layer(
  'vision.RandomResizedCrop',
  `int|int[] size, float[] scale=[0.08,1], float[] ratio=[0.75,1.3333333333333333], str|int interpolation="bilinear",
   bool? antialias=True`,
  'size= scale= ratio= interpolation= antialias=',
) {
  /** @internal */
  protected readonly version: number = 1;

  override forward<Given extends Image>(img: Given): Like<Given> {
    const { interpolation, antialias } = this;
    const part = changed(img, (pixels) => cropped(pixels, this.boxIn(planeOf(pixels))));
    return resized(part, { size: pairOf(this.size), interpolation, antialias }, this.version) as Like<Given>;
  }

  private boxIn([rows, columns]: readonly number[]): Box {
    const between = ([low, high]: readonly number[]): Tensor => empty([1]).uniform_(low, high);
    const logRatios = tensor(this.ratio).log().tolist<number[]>();
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const [area, aspect] = [rows * columns * between(this.scale).item(), between(logRatios).exp().item()];
      const [height, width] = [area / aspect, area * aspect].map((square) => rounded(Math.sqrt(square)));
      if (height > 0 && height <= rows && width > 0 && width <= columns)
        return { top: upTo(rows - height), left: upTo(columns - width), height, width };
    }
    const [narrowest, widest] = [Math.min(...this.ratio), Math.max(...this.ratio)];
    const height = columns / rows < narrowest ? rounded(columns / narrowest) : rows;
    const width = columns / rows > widest ? rounded(rows * widest) : columns;
    return { top: (rows - height) >> 1, left: (columns - width) >> 1, height, width };
  }
}

publish({
  CenterCrop,
  Compose,
  ConvertImageDtype,
  Grayscale,
  Lambda,
  Normalize,
  PILToTensor,
  Pad,
  RandomCrop,
  RandomHorizontalFlip,
  RandomResizedCrop,
  RandomVerticalFlip,
  Resize,
  ToPILImage,
  ToTensor,
});
