import {
  type DType,
  type Tensor,
  castTo,
  check,
  checkKernel,
  checkType,
  checkValue,
  float32,
  float64,
  formatNumber,
  get_default_dtype,
  iota,
  isFloating,
  isFloatingOrComplex,
  scalarTensor,
} from '../../core/index.js';
import { type Definition, type Overload, type Sig, atenOf, op, pythonOf } from '../../dispatch/index.js';
import { OPTIONS } from '../creation/filled.js';

/** A window's values in float64, at positions that run from -1 to 1 over `span` steps. */
type Profile = (x: Tensor, span: number) => Tensor;

/** A periodic window is a symmetric one that is a point longer, less that point. A single point is the middle. */
function sample(profile: Profile, count: number, isSymmetric: boolean, dtype: DType): Tensor {
  const span = isSymmetric || count === 1 ? count - 1 : count;
  const x = castTo(iota(count), float64)
    .mul(2)
    .sub(span)
    .div(span || 1);
  return castTo(profile(x, span), dtype);
}

const cosineSum =
  (...weights: number[]): Profile =>
  (x, span) =>
    span === 0 ? x.add(1) : weights.reduce((sum, weight, k) => sum.add(x.mul(k * Math.PI).cos(), weight), x.mul(0));

const triangle: Profile = (x) => x.abs().neg().add(1);
const BLACKMAN = [0.42, 0.5, 0.08];

const kaiser =
  (beta: number): Profile =>
  (x) =>
    x.mul(x).neg().add(1).sqrt().mul(beta).i0().div(scalarTensor(beta, float64).i0());

interface AtenArgs {
  window_length: number;
  periodic?: boolean;
  alpha?: number;
  beta?: number;
  dtype: DType | null;
}

/** The overloads of an ATen window, each of which takes one more of `periodic` and the `extra` parameters. */
function atenWindow(
  name: string,
  profileOf: (args: AtenArgs) => Profile,
  extra: Record<string, string> = {},
): Overload[] {
  const definition: Definition<AtenArgs, Tensor> = {
    forward(args) {
      const { window_length: count, periodic = true } = args;
      const dtype = args.dtype ?? get_default_dtype();
      check(
        isFloatingOrComplex(dtype),
        `${name} expects floating point dtypes, got: TensorOptions(dtype=${dtype.cppName}, device=cpu, layout=Strided (default), ` +
          'requires_grad=false (default), pinned_memory=false, memory_format=(nullopt))',
      );
      check(count >= 0, `${name} requires non-negative window_length, got window_length=${count}`);
      if (count > 1) checkKernel('arange_cpu', dtype, isFloating);
      return sample(profileOf(args), count, !periodic, dtype);
    },
    backward: null,
  };
  const overloads = Object.entries({ periodic: '', ...extra }).map(
    ([key, more]) => `.${key}(int window_length, bool periodic${more}`,
  );
  return ['(int window_length', ...overloads].map((start) =>
    atenOf(`${name}${start}, *, ${OPTIONS}) -> Tensor`, definition),
  );
}

/** The triangular window. It is periodic by default, as `stft` wants. */
export const bartlett_window: Sig.bartlett_window = op(...atenWindow('bartlett_window', () => triangle));

/** The Blackman window. It is periodic by default, as `stft` wants. */
export const blackman_window: Sig.blackman_window = op(...atenWindow('blackman_window', () => cosineSum(...BLACKMAN)));

/** The Hann window. It is periodic by default, as `stft` wants. */
export const hann_window: Sig.hann_window = op(...atenWindow('hann_window', () => cosineSum(0.5, 0.5)));

/** The Hamming window, `alpha - beta * cos`. It is periodic by default, as `stft` wants. */
export const hamming_window: Sig.hamming_window = op(
  ...atenWindow('hamming_window', ({ alpha = 0.54, beta = 0.46 }) => cosineSum(alpha, beta), {
    periodic_alpha: ', float alpha',
    periodic_alpha_beta: ', float alpha, float beta',
  }),
);

/** The Kaiser window, which narrows as `beta` grows. It is periodic by default, as `stft` wants. */
export const kaiser_window: Sig.kaiser_window = op(
  ...atenWindow('kaiser_window', ({ beta = 12 }) => kaiser(beta), { beta: ', float beta' }),
);

/** A window of `at.signal.windows`, whose checks speak as `speaker`. */
function signalWindow<Own>(
  name: string,
  parameters: string,
  profileOf: (args: Own & { sym: boolean }) => Profile,
  speaker = name,
): Overload {
  return pythonOf<Own & { M: number; sym: boolean; dtype: DType | null }>(
    `windows_${name}(int M, *, ${parameters}bool sym=True, ${OPTIONS}) -> Tensor`,
    {
      forward(args) {
        const dtype = args.dtype ?? get_default_dtype();
        checkValue(args.M >= 0, `${speaker} requires non-negative window length, got M=${args.M}`);
        checkValue(
          dtype === float32 || dtype === float64,
          `${speaker} expects float32 or float64 dtypes, got: ${dtype}`,
        );
        return sample(profileOf(args), args.M, args.sym, dtype);
      },
      backward: null,
    },
  );
}

const cosineWindow = (name: string, ...weights: number[]): Overload =>
  signalWindow(name, '', () => cosineSum(...weights), 'general_cosine');

/** The triangular window of `M` points. */
export const windows_bartlett: Sig.windows_bartlett = op(signalWindow('bartlett', '', () => triangle));

/** The Blackman window of `M` points. */
export const windows_blackman: Sig.windows_blackman = op(signalWindow('blackman', '', () => cosineSum(...BLACKMAN)));

/** Half a period of a sine, in `M` points. */
export const windows_cosine: Sig.windows_cosine = op(
  signalWindow('cosine', '', () => (x, span) => x.mul(((Math.PI / 2) * span) / (span + 1)).cos()),
);

/** The window `exp(-|n - center| / tau)` of `M` points. */
export const windows_exponential: Sig.windows_exponential = op(
  signalWindow<{ center: number | null; tau: number }>(
    'exponential',
    'float? center=None, float tau=1, ',
    ({ center, tau, sym }) => {
      checkValue(tau > 0, `Tau must be positive, got: ${formatNumber(tau)} instead.`);
      checkValue(!sym || center === null, 'Center must be None for symmetric windows');
      return (x, span) =>
        x
          .add(1)
          .mul(span / 2)
          .sub(center ?? span / 2)
          .abs()
          .div(-tau)
          .exp();
    },
  ),
);

/** The Gaussian window of `M` points, with `std` counted in points. */
export const windows_gaussian: Sig.windows_gaussian = op(
  signalWindow<{ std: number }>('gaussian', 'float std=1, ', ({ std }) => {
    checkValue(std > 0, `Standard deviation must be positive, got: ${formatNumber(std)} instead.`);
    return (x, span) =>
      x
        .mul(span / 2 / std)
        .square()
        .div(-2)
        .exp();
  }),
);

/** The window of `M` points that sums cosines with weights `a`, in alternating signs. */
export const windows_general_cosine: Sig.windows_general_cosine = op(
  signalWindow<{ a: number[] | null }>('general_cosine', 'float[]? a, ', ({ a }) => (x, span) => {
    if (span === 0 || x.numel() === 0) return x.add(1);
    checkType(a !== null, 'Coefficients must be a list/tuple');
    checkValue(a.length > 0, 'Coefficients cannot be empty');
    return cosineSum(...a)(x, span);
  }),
);

/** The window `alpha - (1 - alpha) * cos` of `M` points. */
export const windows_general_hamming: Sig.windows_general_hamming = op(
  signalWindow<{ alpha: number }>(
    'general_hamming',
    'float alpha=0.54, ',
    ({ alpha }) => cosineSum(alpha, 1 - alpha),
    'general_cosine',
  ),
);

/** The Hamming window of `M` points. */
export const windows_hamming: Sig.windows_hamming = op(cosineWindow('hamming', 0.54, 0.46));

/** The Hann window of `M` points. */
export const windows_hann: Sig.windows_hann = op(cosineWindow('hann', 0.5, 0.5));

/** The Kaiser window of `M` points, which narrows as `beta` grows. */
export const windows_kaiser: Sig.windows_kaiser = op(
  signalWindow<{ beta: number }>('kaiser', 'float beta=12, ', ({ beta }) => {
    checkValue(beta >= 0, `beta must be non-negative, got: ${formatNumber(beta)} instead.`);
    return kaiser(beta);
  }),
);

/** Nuttall's four-term window of `M` points. */
export const windows_nuttall: Sig.windows_nuttall = op(
  cosineWindow('nuttall', 0.3635819, 0.4891775, 0.1365995, 0.0106411),
);
