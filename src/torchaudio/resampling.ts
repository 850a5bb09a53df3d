// Band-limited resampling: each output is the input under a windowed sinc, whose phases repeat with the rates' ratio.
import { type DType, type Tensor, checkType, checkValue, float32, float64 } from '../at/core/index.js';
import { conv1d, pad } from '../at/generated/namespaces/nn.js';
import { arange, tensor } from '../index.js';

export interface Resampling {
  readonly orig_freq: number;
  readonly new_freq: number;
  readonly lowpass_filter_width: number;
  readonly rolloff: number;
  readonly resampling_method: string;
  readonly beta: number | null;
}

const KAISER_BETA = 14.769656459379492;

const gcd = (a: number, b: number): number => (b === 0 ? a : gcd(b, a % b));

/** The fewest inputs that give a whole number of outputs, and that number. */
function periodOf({ orig_freq, new_freq }: Resampling): [inputs: number, outputs: number] {
  checkValue(orig_freq > 0 && new_freq > 0, 'Original frequency and desired frequecy should be positive');
  checkValue(
    Number.isInteger(orig_freq) && Number.isInteger(new_freq),
    'Frequencies must be of integer type to ensure quality resampling computation.',
  );
  const divisor = gcd(orig_freq, new_freq);
  return [orig_freq / divisor, new_freq / divisor];
}

/** `times` count the sinc's zero crossings from its centre. */
function windowAt(times: Tensor, { resampling_method: method, lowpass_filter_width: zeros, beta }: Resampling): Tensor {
  if (method === 'sinc_interp_hann')
    return times
      .mul(Math.PI)
      .div(2 * zeros)
      .cos()
      .square();
  checkValue(method === 'sinc_interp_kaiser', `Invalid resampling method: ${method}`);
  const shape = tensor(beta ?? KAISER_BETA, { dtype: float32 });
  return times.div(zeros).square().neg().add(1).sqrt().mul(shape).i0().div(shape.i0());
}

/** A filter for each output of a period, of size [outputs, 1, taps]. Without `dtype` it is worked out in float64. */
export function filtersFor(options: Resampling, dtype: DType | null): Tensor {
  const [inputs, outputs] = periodOf(options);
  const zeros = options.lowpass_filter_width;
  checkValue(zeros > 0, 'Low pass filter width should be positive.');
  const cutoff = Math.min(inputs, outputs) * options.rolloff;
  const margin = Math.ceil((zeros * inputs) / cutoff);
  const taps = arange(-margin, margin + inputs, { dtype: dtype ?? float64 }).div(inputs);
  const phases = arange(outputs, { dtype }).div(outputs).view(-1, 1, 1);
  const times = taps.sub(phases).mul(cutoff).clamp(-zeros, zeros);
  return times
    .sinc()
    .mul(windowAt(times, options).mul(cutoff / inputs))
    .to(dtype ?? float32);
}

export function filtered(waveform: Tensor, filters: Tensor, options: Resampling): Tensor {
  checkType(
    waveform.is_floating_point(),
    `Expected floating point type for waveform tensor, but received ${waveform.dtype}.`,
  );
  const [[inputs, outputs], length] = [periodOf(options), waveform.size(-1)];
  const margin = (filters.size(-1) - inputs) / 2;
  const periods = conv1d(pad(waveform.reshape(-1, 1, length), [margin, margin + inputs]), filters, { stride: inputs });
  // torchaudio rounds the length to float32 before it rounds up.
  const wanted = Math.ceil(Math.fround((outputs * length) / inputs));
  return periods.mT.flatten(1).index`:, :${wanted}`.reshape(waveform.size().with(-1, -1));
}
