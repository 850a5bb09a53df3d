import type { Tensor } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import * as F from '../functional.js';
import { formatSetting } from '../repr.js';
import { layer, publish } from './layer.js';

/** Merges the dimensions from `start_dim` to `end_dim`: by default, all but the batch. */
export class Flatten extends layer('Flatten', 'int start_dim=1, int end_dim=-1', 'start_dim= end_dim=') {
  override forward(input: Tensor): Tensor {
    return input.flatten(this.start_dim, this.end_dim);
  }
}

/** Splits one dimension into several. */
export class Unflatten extends layer('Unflatten', 'int dim, int[] unflattened_size', 'dim= unflattened_size=') {
  override forward(input: Tensor): Tensor {
    return input.unflatten(this.dim, this.unflattened_size);
  }
}

/** Turns groups of channels into blocks of pixels. */
export class PixelShuffle extends layer('PixelShuffle', 'int upscale_factor', 'upscale_factor=') {
  override forward(input: Tensor): Tensor {
    return F.pixel_shuffle(input, this.upscale_factor);
  }
}

/** Turns blocks of pixels into groups of channels. */
export class PixelUnshuffle extends layer('PixelUnshuffle', 'int downscale_factor', 'downscale_factor=') {
  override forward(input: Tensor): Tensor {
    return F.pixel_unshuffle(input, this.downscale_factor);
  }
}

/** Interleaves the channels of `groups` groups. */
export class ChannelShuffle extends layer('ChannelShuffle', 'int groups', 'groups=') {
  override forward(input: Tensor): Tensor {
    return F.channel_shuffle(input, this.groups);
  }
}

/** Copies each window of an image into a column. */
export class Unfold extends layer(
  'Unfold',
  'int|int[] kernel_size, int|int[] dilation=1, int|int[] padding=0, int|int[] stride=1',
  'kernel_size= dilation= padding= stride=',
) {
  override forward(input: Tensor): Tensor {
    return F.unfold(input, this.kernel_size, this.dilation, this.padding, this.stride);
  }
}

/** Adds each column into its window of an image. */
export class Fold extends layer(
  'Fold',
  'int|int[] output_size, int|int[] kernel_size, int|int[] dilation=1, int|int[] padding=0, int|int[] stride=1',
  'output_size= kernel_size= dilation= padding= stride=',
) {
  override forward(input: Tensor): Tensor {
    return F.fold(input, this.output_size, this.kernel_size, this.dilation, this.padding, this.stride);
  }
}

/** Resamples to a size or by a factor, as `F.interpolate` does. */
export class Upsample extends layer(
  'Upsample',
  `int|int[]? size=None, float|float[]? scale_factor=None, str mode="nearest", bool? align_corners=None,
   bool? recompute_scale_factor=None`,
) {
  override forward(input: Tensor): Tensor {
    const { size, scale_factor, mode, align_corners, recompute_scale_factor } = this;
    return F.interpolate(input, size, scale_factor, mode, align_corners, recompute_scale_factor);
  }

  override extra_repr(): string {
    const { size, scale_factor, mode } = this;
    const target = scale_factor ? `scale_factor=${formatSetting(scale_factor, true)}` : `size=${formatSetting(size)}`;
    return `${target}, mode='${mode}'`;
  }
}

const bindUpsampling = signature('Upsampling', 'int|int[]? size=None, float|float[]? scale_factor=None');

/** `Upsample` of an image to its nearest pixels. */
export class UpsamplingNearest2d extends Upsample {
  constructor(...values: Values<'Upsampling'>) {
    super(bindUpsampling(values, 'new UpsamplingNearest2d'));
  }
}

/** Bilinear `Upsample` of an image, with its corners aligned. */
export class UpsamplingBilinear2d extends Upsample {
  constructor(...values: Values<'Upsampling'>) {
    super({ ...bindUpsampling(values, 'new UpsamplingBilinear2d'), mode: 'bilinear', align_corners: true });
  }
}

publish({
  ChannelShuffle,
  Flatten,
  Fold,
  PixelShuffle,
  PixelUnshuffle,
  Unflatten,
  Unfold,
  Upsample,
  UpsamplingBilinear2d,
  UpsamplingNearest2d,
});
