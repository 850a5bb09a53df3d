import {
  type DType,
  type Shape,
  type Tensor,
  castTo,
  check,
  float64,
  get_default_dtype,
  iota,
  isFloatingOrComplex,
  range,
  wrapDim,
} from '../../core/index.js';
import { type Overload, type Sig, atenOf, op } from '../../dispatch/index.js';
import { OPTIONS, checkSizes } from '../creation/filled.js';

function frequencies(name: string, cycles: (n: number) => Tensor): Overload {
  return atenOf<{ n: number; d: number; dtype: DType | null }>(
    `fft_${name}(int n, float d=1.0, *, ${OPTIONS}) -> Tensor`,
    {
      forms: ['function', 'out'],
      forward({ n, d, dtype }) {
        const counts = castTo(cycles(n), float64);
        check(dtype === null || isFloatingOrComplex(dtype), `${name} requires a floating point or complex dtype`);
        return castTo(counts.mul(1 / (n * d)), dtype ?? get_default_dtype());
      },
      backward: null,
    },
  );
}

function positions(count: number): Tensor {
  checkSizes([count]);
  return iota(count);
}

/** The frequency of each output of `fft`, for `n` samples that are `d` apart. */
export const fft_fftfreq: Sig.fft_fftfreq = op(
  frequencies('fftfreq', (n) => fft_ifftshift(positions(n).sub(Math.floor(n / 2)))),
);

/** The frequency of each output of `rfft`, for `n` samples that are `d` apart. */
export const fft_rfftfreq: Sig.fft_rfftfreq = op(frequencies('rfftfreq', (n) => positions(Math.trunc(n / 2) + 1)));

function shift(name: string, round: (half: number) => number): Overload {
  return atenOf<{ self: Tensor; dim: Shape | null }>(`fft_${name}(Tensor self, int[1]? dim=None) -> Tensor`, {
    forward({ self, dim }) {
      const dims = dim?.map((one) => wrapDim(one, self.ndim, false)) ?? range(self.ndim);
      return self.roll(
        dims.map((one) => round(self.sizes[one] / 2)),
        dims,
      );
    },
  });
}

/** Rolls a spectrum so that frequency zero is in the middle. */
export const fft_fftshift: Sig.fft_fftshift = op(shift('fftshift', Math.floor));

/** The inverse of `fftshift`. */
export const fft_ifftshift: Sig.fft_ifftshift = op(shift('ifftshift', Math.ceil));
