import type { Tensor } from '../tensor.js';

/** On the host alone. */
export interface FftPrimitives {
  /**
   * `scale` times the discrete Fourier transform of `length` points along the last dimension. Both tensors are
   * contiguous, in single or double precision. A short `out` takes the first frequencies; a real `out` means that
   * `input` is the first half of a Hermitian spectrum.
   */
  fft(out: Tensor, input: Tensor, length: number, isInverse: boolean, scale: number): void;
}
