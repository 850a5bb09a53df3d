import {
  type Shape,
  type Tensor,
  check,
  contiguous_format,
  formatShape,
  numelOf,
  suggestedFormat,
} from '../../core/index.js';
import { type Sig, alias, aten, op } from '../../dispatch/index.js';

/** A copy of shape `sizes`, made by splitting the input into the dimensions `parts` and putting those in `order`. */
function shuffled(input: Tensor, parts: Shape, order: Shape, sizes: Shape): Tensor {
  const copy = input.reshape(parts).permute(order).clone({ memory_format: contiguous_format });
  const format = suggestedFormat(input);
  return format === contiguous_format ? copy.view(sizes) : copy.view(sizes).clone({ memory_format: format });
}

function checkFactor(name: string, input: Tensor, factorName: string, factor: number): void {
  check(
    input.ndim >= 3,
    () => `${name} expects input to have at least 3 dimensions, but got input with ${input.ndim} dimension(s)`,
  );
  check(factor > 0, () => `${name} expects a positive ${factorName}, but got ${factor}`);
}

/** Trades channels for resolution: […, C * r², H, W] becomes […, C, H * r, W * r]. */
export const pixel_shuffle: Sig.pixel_shuffle = op(
  aten('pixel_shuffle(Tensor self, int upscale_factor) -> Tensor', {
    forms: ['function', 'nn'],
    forward({ self, upscale_factor: r }) {
      checkFactor('pixel_shuffle', self, 'upscale_factor', r);
      const [channels, height, width] = self.sizes.slice(-3);
      check(
        channels % (r * r) === 0,
        () =>
          `pixel_shuffle expects its input's 'channel' dimension to be divisible by the square of upscale_factor, but input.size(-3)=${channels} is not divisible by ${r * r}`,
      );
      const planes = [...self.sizes.slice(0, -3), channels / (r * r)];
      return shuffled(
        self,
        [numelOf(planes), r, r, height, width],
        [0, 3, 1, 4, 2],
        [...planes, height * r, width * r],
      );
    },
  }),
);

/** The inverse of `pixel_shuffle`: […, C, H * r, W * r] becomes […, C * r², H, W]. */
export const pixel_unshuffle: Sig.pixel_unshuffle = op(
  aten('pixel_unshuffle(Tensor self, int downscale_factor) -> Tensor', {
    forms: ['function', 'nn'],
    forward({ self, downscale_factor: r }) {
      checkFactor('pixel_unshuffle', self, 'downscale_factor', r);
      const [height, width] = ['height', 'width'].map((name, d) => {
        const size = self.size(d - 2);
        check(
          size % r === 0,
          () =>
            `pixel_unshuffle expects ${name} to be divisible by downscale_factor, but input.size(${d - 2})=${size} is not divisible by ${r}`,
        );
        return size / r;
      });
      // PyTorch leaves the shape of an empty input as it is.
      if (self.numel() === 0) return self.clone();
      const sizes = [...self.sizes.slice(0, -3), self.size(-3) * r * r, height, width];
      return shuffled(self, [numelOf(self.sizes.slice(0, -2)), height, r, width, r], [0, 2, 4, 1, 3], sizes);
    },
  }),
);

/** Cuts the channels of `input` [batch, channels, …] into `groups`, and interleaves them. */
export const channel_shuffle: Sig.channel_shuffle = op(
  aten('channel_shuffle(Tensor self, SymInt groups) -> Tensor', {
    forms: ['function', 'nn'],
    forward({ self, groups }) {
      check(
        self.ndim > 2,
        () => `channel_shuffle expects input with > 2 dims, but got input with sizes ${formatShape(self.sizes)}`,
      );
      check(groups > 0, () => `Number of groups to divide channels in must be positive. Value of groups:${groups}`);
      const [batch, channels, ...image] = self.sizes;
      check(
        channels % groups === 0,
        () => `Number of channels must be divisible by groups. Got ${channels} channels and ${groups} groups.`,
      );
      return shuffled(self, [batch, groups, channels / groups, numelOf(image)], [0, 2, 1, 3], self.sizes);
    },
  }),
);

/** Another name for `channel_shuffle`. */
export const native_channel_shuffle: Sig.native_channel_shuffle = alias('native_channel_shuffle', channel_shuffle);
