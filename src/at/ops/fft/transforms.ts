import {
  type Shape,
  type Tensor,
  check,
  checkImplemented,
  checkType,
  floatingType,
  range,
  wrapDim,
} from '../../core/index.js';
import { type Overload, type Sig, atenOf, op } from '../../dispatch/index.js';
import { isLapackType } from '../linalg/checks.js';
import { resized } from '../linalg/matrices.js';
import { Scaling, _fft_c2c, _fft_c2r, _fft_r2c, checkPointCount } from './kernels.js';

/** What a transform takes and gives: complex to complex, real to half a spectrum, or half a spectrum to real. */
type Kind = 'c2c' | 'r2c' | 'c2r';

interface Transform {
  readonly kind: Kind;
  readonly isForward: boolean;
}

const TRANSFORMS = {
  fft: { kind: 'c2c', isForward: true },
  ifft: { kind: 'c2c', isForward: false },
  rfft: { kind: 'r2c', isForward: true },
  ihfft: { kind: 'r2c', isForward: false },
  hfft: { kind: 'c2r', isForward: true },
  irfft: { kind: 'c2r', isForward: false },
} as const;
type Name = keyof typeof TRANSFORMS;

function promoted(input: Tensor): Tensor {
  const dtype = floatingType(input.dtype);
  checkImplemented(isLapackType(dtype), `Unsupported dtype ${dtype.scalarName}`);
  return input.to(dtype);
}

function scalingOf(norm: string | null, isForward: boolean): number {
  if (norm === 'ortho') return Scaling.byRoot;
  check(norm === null || norm === 'forward' || norm === 'backward', `Invalid normalization mode: "${norm}"`);
  return (norm === 'forward') === isForward ? Scaling.byLength : Scaling.none;
}

/** Transforms signals of `lengths` points along `dims`, cutting or padding the input to fit. */
function run({ kind, isForward }: Transform, input: Tensor, dims: Shape, lengths: Shape, norm: string | null): Tensor {
  lengths.forEach(checkPointCount);
  const scaling = scalingOf(norm, isForward);
  const fitted = dims
    .slice(0, kind === 'c2r' ? -1 : dims.length)
    .reduce((x, dim, i) => resized(x, dim, lengths[i]), input);
  if (kind === 'c2r') {
    const spectrum = fitted.to(fitted.dtype.to_complex());
    return _fft_c2r(isForward ? spectrum.conj() : spectrum, dims, scaling, lengths[lengths.length - 1]);
  }
  if (kind === 'c2c' && (input.dtype.is_complex || dims.length === 0)) {
    return _fft_c2c(fitted.to(fitted.dtype.to_complex()), dims, scaling, isForward);
  }
  const spectrum = _fft_r2c(fitted, dims, scaling, kind === 'r2c');
  return isForward ? spectrum : spectrum.conj_physical();
}

/** The even length of a signal whose half spectrum has `size` frequencies. */
const signalLength = (size: number): number => 2 * (size - 1);

function overOne(name: Name): Overload {
  const transform: Transform = TRANSFORMS[name];
  return atenOf<{ self: Tensor; n: number | null; dim: number; norm: string | null }>(
    `fft_${name}(Tensor self, SymInt? n=None, int dim=-1, str? norm=None) -> Tensor`,
    {
      forms: ['function', 'out'],
      castsToOut: true,
      forward({ self, n, dim, norm }) {
        checkType(
          transform.kind !== 'r2c' || !self.dtype.is_complex,
          `${name} expects a real input tensor, but got ${self.dtype.scalarName}`,
        );
        const input = promoted(self);
        const size = self.size(dim);
        return run(transform, input, [dim], [n ?? (transform.kind === 'c2r' ? signalLength(size) : size)], norm);
      },
    },
  );
}

function overSeveral(name: Name, suffix: '2' | 'n'): Overload {
  const transform: Transform = TRANSFORMS[name];
  const dimParameter = suffix === '2' ? 'int[1] dim=[-2,-1]' : 'int[1]? dim=None';
  return atenOf<{ self: Tensor; s: Shape | null; dim: Shape | null; norm: string | null }>(
    `fft_${name}${suffix}(Tensor self, SymInt[1]? s=None, ${dimParameter}, str? norm=None) -> Tensor`,
    {
      forms: ['function', 'out'],
      castsToOut: true,
      forward({ self, s, dim, norm }) {
        const { ndim, dtype } = self;
        checkType(
          name !== 'rfft' || !dtype.is_complex,
          `rfftn expects a real-valued input tensor, but got ${dtype.scalarName}`,
        );
        const dims = dim?.map((one) => wrapDim(one, ndim, false)) ?? range(ndim).slice(ndim - (s?.length ?? ndim));
        check(new Set(dims).size === dims.length, 'FFT dims must be unique');
        if (s !== null) {
          check(
            dim === null || dim.length === s.length,
            'When given, dim and shape arguments must have the same length',
          );
          check(s.length <= ndim, `Got shape with ${s.length} values but input tensor only has ${ndim} dimensions.`);
        }
        const lengths = dims.map((one, i) => (s === null || s[i] === -1 ? self.sizes[one] : s[i]));
        lengths.forEach(checkPointCount);
        check(transform.kind === 'c2c' || dims.length > 0, `${name}n must transform at least one axis`);
        const last = dims.length - 1;
        if (transform.kind === 'c2r' && (s?.[last] ?? -1) === -1) lengths[last] = signalLength(lengths[last]);
        return run(transform, promoted(self), dims, lengths, norm);
      },
    },
  );
}

/** The discrete Fourier transform of `n` points along `dim`. `norm` says which direction divides by `n`, or is `'ortho'`. */
export const fft_fft: Sig.fft_fft = op(overOne('fft'));

/** `fft` along two dimensions, of sizes `s`. */
export const fft_fft2: Sig.fft_fft2 = op(overSeveral('fft', '2'));

/** `fft` along several dimensions, by default all, of sizes `s`. */
export const fft_fftn: Sig.fft_fftn = op(overSeveral('fft', 'n'));

/** The inverse of `fft`. */
export const fft_ifft: Sig.fft_ifft = op(overOne('ifft'));

/** `ifft` along two dimensions, of sizes `s`. */
export const fft_ifft2: Sig.fft_ifft2 = op(overSeveral('ifft', '2'));

/** `ifft` along several dimensions, by default all, of sizes `s`. */
export const fft_ifftn: Sig.fft_ifftn = op(overSeveral('ifft', 'n'));

/** `fft` of a real signal, without the redundant negative frequencies. */
export const fft_rfft: Sig.fft_rfft = op(overOne('rfft'));

/** `rfft` along two dimensions, of sizes `s`. Only the last is halved. */
export const fft_rfft2: Sig.fft_rfft2 = op(overSeveral('rfft', '2'));

/** `rfft` along several dimensions, by default all, of sizes `s`. Only the last is halved. */
export const fft_rfftn: Sig.fft_rfftn = op(overSeveral('rfft', 'n'));

/** The inverse of `rfft`. An odd length must be given as `n`. */
export const fft_irfft: Sig.fft_irfft = op(overOne('irfft'));

/** `irfft` along two dimensions, of sizes `s`. Only the last is halved. */
export const fft_irfft2: Sig.fft_irfft2 = op(overSeveral('irfft', '2'));

/** `irfft` along several dimensions, by default all, of sizes `s`. Only the last is halved. */
export const fft_irfftn: Sig.fft_irfftn = op(overSeveral('irfft', 'n'));

/** The real spectrum of a Hermitian signal, given its first half. */
export const fft_hfft: Sig.fft_hfft = op(overOne('hfft'));

/** `hfft` along two dimensions, of sizes `s`. Only the last is halved. */
export const fft_hfft2: Sig.fft_hfft2 = op(overSeveral('hfft', '2'));

/** `hfft` along several dimensions, by default all, of sizes `s`. Only the last is halved. */
export const fft_hfftn: Sig.fft_hfftn = op(overSeveral('hfft', 'n'));

/** The inverse of `hfft`. */
export const fft_ihfft: Sig.fft_ihfft = op(overOne('ihfft'));

/** `ihfft` along two dimensions, of sizes `s`. Only the last is halved. */
export const fft_ihfft2: Sig.fft_ihfft2 = op(overSeveral('ihfft', '2'));

/** `ihfft` along several dimensions, by default all, of sizes `s`. Only the last is halved. */
export const fft_ihfftn: Sig.fft_ihfftn = op(overSeveral('ihfft', 'n'));
