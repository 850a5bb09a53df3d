import { Conv, ConvTranspose } from '../layers/convolution.js';

export {
  Conv1d,
  Conv2d,
  Conv3d,
  ConvTranspose as _ConvTransposeNd,
  ConvTranspose1d,
  ConvTranspose2d,
  ConvTranspose3d,
} from '../layers/convolution.js';

/** For `instanceof`: any convolution, transposed or not. */
export const _ConvNd = {
  [Symbol.hasInstance]: (value: unknown): value is Conv | ConvTranspose =>
    value instanceof Conv || value instanceof ConvTranspose,
};
