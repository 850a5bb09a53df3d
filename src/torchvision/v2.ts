/** `torchvision.transforms.v2`, for images. */
import { type DType, Tensor } from '../at/core/index.js';
import { layer } from '../at/nn/layers/layer.js';
import * as F from './functional-v2.js';
import type { Image, Like, Picture } from './picture.js';
import { publish } from './publish.js';
import * as v1 from './transforms.js';

export * from './transforms.js';
export * as functional from './functional-v2.js';
export { InterpolationMode } from './geometry.js';

/** Resizes to `[height, width]`, or so that the shorter side has the length `size`. */
export class Resize extends v1.Resize {
  /** @internal */
  protected override readonly version: number = 2;
}

/** A rectangle of the given size, from a random place in the padded image. */
export class RandomCrop extends v1.RandomCrop {
  /** @internal */
  protected override readonly version: number = 2;
}

/** A rectangle with a random share of the area and a random aspect, resized. */
export class RandomResizedCrop extends v1.RandomResizedCrop {
  /** @internal */
  protected override readonly version: number = 2;
}

/** A picture as a floating tensor with values from 0 to 1. A tensor is left as it is. */
export class ToTensor extends v1.ToTensor {
  override forward(inpt: Image): Tensor {
    return inpt instanceof Tensor ? inpt : F.to_tensor(inpt);
  }
}

/** An image as a tensor with a dimension for channels. Its values are not rescaled. */
export class ToImage extends layer('vision.ToImage', '') {
  override forward(inpt: Image): Tensor {
    return F.to_image(inpt);
  }
}

/** Converts a tensor, and with `scale` rescales it as `ConvertImageDtype` does. A picture is left as it is. */
export class ToDtype extends layer('vision.ToDtype', 'ScalarType dtype, bool scale=False', 'scale=') {
  declare dtype: DType;

  /** @internal */
  protected override build({ dtype }: Pick<Tensor, 'dtype'>): void {
    this.dtype = dtype;
  }

  override forward<Given extends Tensor | Picture>(inpt: Given): Given {
    return inpt instanceof Tensor ? (F.to_dtype(inpt, this.dtype, this.scale) as Given) : inpt;
  }
}

/** Three channels in place of one. */
export class RGB extends layer('vision.RGB', '') {
  override forward<Given extends Image>(inpt: Given): Like<Given> {
    return F.grayscale_to_rgb(inpt);
  }
}

/** Gives its input. Images are plain tensors here, so it serves as `ToPureTensor` too. */
export class Identity extends layer('vision.Identity', '') {
  override forward<Given>(inpt: Given): Given {
    return inpt;
  }
}

export { Identity as ToPureTensor };

publish({ Identity, RGB, RandomCrop, RandomResizedCrop, Resize, ToDtype, ToImage, ToTensor });
