// The parameters that both versions of the functions have.
import { signature } from '../at/dispatch/python-signature.js';

export const bindResize = signature(
  'vision.resize',
  'int|int[]? size, str|int interpolation="bilinear", int? max_size=None, bool? antialias=True',
);

export const bindResizedCrop = signature(
  'vision.resized_crop',
  'int top, int left, int height, int width, int|int[] size, str|int interpolation="bilinear", bool? antialias=True',
);
