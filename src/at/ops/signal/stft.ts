import {
  type Tensor,
  check,
  checkImplemented,
  checkType,
  formatShape,
  iota,
  isFloatingOrComplex,
  sameShape,
  typeString,
  warn,
} from '../../core/index.js';
import { type Sig, aten, op } from '../../dispatch/index.js';
import { ones } from '../creation/filled.js';
import { Scaling, _fft_c2c, _fft_c2r, _fft_r2c } from '../fft/kernels.js';
import { batchOf } from '../linalg/matrices.js';
import { pad } from '../padding/pad.js';
import { view_as_real } from '../views/complex.js';
import { slice } from '../views/slice.js';

interface Framing {
  self: Tensor;
  n_fft: number;
  hop_length: number | null;
  win_length: number | null;
  window: Tensor | null;
  normalized: boolean;
  onesided: boolean | null;
}

const hopOf = ({ hop_length, n_fft }: Framing): number => hop_length ?? Math.floor(n_fft / 4);

/** The call, as PyTorch repeats it before a complaint. */
function describeCall(name: string, args: Framing, flags: Record<string, boolean | number | null>): string {
  const { self, n_fft, win_length, window } = args;
  const shown = window ? `${typeString(window.dtype)}{${formatShape(window.sizes)}}` : 'None';
  const rest = Object.entries(flags).map(([key, value]) => `, ${key}=${value === null ? 'None' : Number(value)}`);
  return (
    `${name}(${typeString(self.dtype)}${formatShape(self.sizes)}, n_fft=${n_fft}, hop_length=${hopOf(args)}, ` +
    `win_length=${win_length ?? n_fft}, window=${shown}${rest.join('')})`
  );
}

/** The window, or ones, centred among `n_fft` points. */
function fullWindow({ self, n_fft, win_length, window }: Framing): Tensor {
  const given = window ?? ones([win_length ?? n_fft], { dtype: self.dtype.to_real() });
  const missing = n_fft - given.size(0);
  return missing === 0 ? given : padded(given, Math.floor(missing / 2), Math.ceil(missing / 2));
}

const padded = (signal: Tensor, before: number, after: number, mode = 'constant'): Tensor =>
  pad(signal, [before, after], mode);

const NOT_ONESIDED = 'Cannot have onesided output if window or input is complex';

interface Analysis extends Framing {
  return_complex: boolean | null;
  align_to_window: boolean | null;
}

function analyse(args: Analysis): Tensor {
  const { self, n_fft, win_length, window, normalized, onesided, align_to_window } = args;
  const return_complex = args.return_complex ?? (self.dtype.is_complex || !!window?.dtype.is_complex);
  check(
    return_complex || args.return_complex !== null,
    'stft requires the return_complex parameter be given for real inputs, and will further require that ' +
      'return_complex=True in a future PyTorch release.',
  );
  const expected = (what: string) => (): string =>
    `${describeCall('stft', args, { normalized, onesided, return_complex: args.return_complex, align_to_window })} : expected ${what}`;
  checkImplemented(isFloatingOrComplex(self.dtype), expected('a tensor of floating point or complex values'));
  check(self.ndim === 1 || self.ndim === 2, expected('a 1D or 2D tensor'));
  const [length, hop, width] = [self.size(-1), hopOf(args), win_length ?? n_fft];
  check(n_fft > 0 && n_fft <= length, expected(`0 < n_fft < ${length}, but got n_fft=${width}`));
  check(hop > 0, expected(`hop_length > 0, but got hop_length=${hop}`));
  check(width > 0 && width <= n_fft, expected(`0 < win_length <= n_fft, but got win_length=${width}`));
  if (window !== null) {
    check(
      sameShape(window.sizes, [width]),
      expected(
        `a 1D window tensor of size equal to win_length=${width}, but got window with size ${formatShape(window.sizes)}`,
      ),
    );
  }
  const margin = n_fft - width;
  const signal = align_to_window ? padded(self, Math.floor(margin / 2), Math.ceil(margin / 2)) : self;
  const frames = signal.unfold(-1, n_fft, hop).mul(fullWindow(args));
  const scaling = normalized ? Scaling.byRoot : Scaling.none;
  check(!frames.dtype.is_complex || !onesided, NOT_ONESIDED);
  const spectra = frames.dtype.is_complex
    ? _fft_c2c(frames, [-1], scaling, true)
    : _fft_r2c(frames, [-1], scaling, onesided ?? true);
  return return_complex ? spectra.mT : view_as_real(spectra.mT);
}

const FRAMING = 'Tensor self, int n_fft, int? hop_length=None, int? win_length=None, Tensor? window=None';
const ANALYSIS =
  'bool normalized=False, bool? onesided=None, bool? return_complex=None, bool? align_to_window=None) -> Tensor';

/** The short-time Fourier transform: the spectrum of a windowed frame every `hop_length` samples, as `[frequency, frame]`. */
export const stft: Sig.stft = op(
  aten(`stft.center(${FRAMING}, bool center=True, str pad_mode="reflect", ${ANALYSIS}`, {
    forms: ['function', 'method'],
    forward(args) {
      const { self, n_fft, center, pad_mode, align_to_window } = args;
      if (!center) return analyse(args);
      check(align_to_window === null, 'stft align_to_window should only be set when center = false');
      const half = Math.floor(n_fft / 2);
      const signal = padded(self.view([...[1, 1, 1].slice(self.ndim), ...self.sizes]), half, half, pad_mode);
      return analyse({ ...args, self: signal.view(signal.sizes.slice(-self.ndim)) });
    },
  }),
  aten(`stft(${FRAMING}, ${ANALYSIS}`, { forms: [], forward: analyse }),
);

/** Sums frames, in the last two dimensions, that start `hop` apart. */
function overlapAdd(frames: Tensor, hop: number): Tensor {
  const [count, width] = frames.sizes.slice(-2);
  const length = width + hop * (count - 1);
  const positions = iota(length).unfold(0, width, hop).flatten();
  return frames.new_zeros([...batchOf(frames), length]).index_add(-1, positions, frames.flatten(-2));
}

/** The inverse of `stft`, given the same framing. `length` cuts or pads the signal. */
export const istft: Sig.istft = op(
  aten(
    `istft(${FRAMING}, bool center=True, bool normalized=False, bool? onesided=None, int? length=None, bool return_complex=False) -> Tensor`,
    {
      forms: ['function', 'method'],
      forward(args) {
        const { self, n_fft, win_length, window, center, normalized, onesided, length, return_complex } = args;
        checkType(
          self.dtype.is_complex,
          'istft requires a complex-valued input tensor matching the output from stft with return_complex=True.',
        );
        const refusal = (why: string) => (): string =>
          `${describeCall('istft', args, { center, normalized, onesided, length, return_complex })} ${why}`;
        const bins = view_as_real(self).size(-3);
        check(self.numel() > 0, refusal(': input tensor cannot be empty.'));
        check(self.ndim <= 3, refusal(`: expected a tensor with 3 or 4 dimensions, but got ${self.ndim + 1}`));
        const [isOnesided, half] = [onesided ?? bins !== n_fft, Math.trunc(n_fft / 2)];
        check(
          bins === (isOnesided ? half + 1 : n_fft),
          refusal(
            ': expected the frequency dimension (3rd to the last) of the input tensor to match n_fft ' +
              `${isOnesided ? '/ 2 + 1 when onesided=True' : 'when onesided=False'}, but got ${bins}`,
          ),
        );
        const [hop, width] = [hopOf(args), win_length ?? n_fft];
        check(hop > 0 && hop <= width, refusal(': expected 0 < hop_length <= win_length'));
        check(width <= n_fft, refusal(': expected 0 < win_length <= n_fft'));
        check(
          window === null || sameShape(window.sizes, [width]),
          refusal(': Invalid window shape. window has to be 1D and length of `win_length`'),
        );
        check(!return_complex || !isOnesided, NOT_ONESIDED);
        check(
          return_complex || !window?.dtype.is_complex,
          'Complex windows are incompatible with return_complex=False',
        );

        const scaling = normalized ? Scaling.byRoot : Scaling.byLength;
        const frames = return_complex
          ? _fft_c2c(self.mT, [-1], scaling, false)
          : _fft_c2r(self.mT, [-1], scaling, n_fft);
        const weights = fullWindow(args);
        const total = overlapAdd(frames.mul(weights), hop);
        const start = center ? half : 0;
        const end = length === null ? total.size(-1) - start : start + length;
        const envelope = slice(overlapAdd(weights.pow(2).expand(self.size(-1), n_fft), hop), 0, start, end);
        check(!envelope.abs().min().lt(1e-11).item(), refusal('window overlap add min: 1\n[ CPUBoolType{} ]'));
        const signal = slice(total, -1, start, end).div(envelope);
        if (end <= total.size(-1)) return signal;
        warn(
          'The length of signal is shorter than the length parameter. Result is being padded with zeros in the tail. ' +
            'Please check your center and hop_length settings.',
        );
        return padded(signal, 0, end - total.size(-1));
      },
    },
  ),
);
