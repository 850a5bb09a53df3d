/** `torchaudio.functional`. Time is the last dimension. */
import { type Tensor, checkValue, float32, warn } from '../at/core/index.js';
import { withSignature } from '../at/dispatch/python-signature.js';
import { pad } from '../at/generated/namespaces/nn.js';
import { arange, linspace, pow, stft } from '../index.js';
import { filtered, filtersFor } from './resampling.js';

/** The short-time Fourier transform, of size [..., frequencies, frames]: its magnitude to `power`, or complex for null. */
export const spectrogram = withSignature(
  'audio.spectrogram',
  `Tensor waveform, int pad, Tensor window, int n_fft, int hop_length, int win_length, float? power, bool|str normalized,
   bool center=True, str pad_mode="reflect", bool onesided=True`,
  ({ waveform, pad: margin, power, normalized, ...framing }): Tensor => {
    checkValue(
      [true, false, 'window', 'frame_length'].includes(normalized),
      `Invalid normalized parameter: ${normalized}`,
    );
    const signals = waveform.reshape(-1, waveform.size(-1));
    let spectra = stft(margin > 0 ? pad(signals, [margin, margin]) : signals, {
      ...framing,
      normalized: normalized === 'frame_length',
      return_complex: true,
    });
    if (normalized === true || normalized === 'window') spectra = spectra.div(framing.window.square().sum().sqrt());
    const result = power === null ? spectra : spectra.abs().pow(power);
    return result.reshape([...waveform.size().slice(0, -1), ...result.size().slice(1)]);
  },
);

/** Slaney's scale is linear up to a knee, and logarithmic above it. */
const [HZ_PER_MEL, KNEE_HZ, KNEE_MEL, LOG_PER_MEL] = [200 / 3, 1000, 15, Math.log(6.4) / 27];

const MEL_SCALES: Readonly<Record<string, { toMel(hz: number): number; toHz(mels: Tensor): Tensor }>> = {
  htk: {
    toMel: (hz) => 2595 * Math.log10(1 + hz / 700),
    toHz: (mels) => pow(10, mels.div(2595)).sub(1).mul(700),
  },
  slaney: {
    toMel: (hz) => (hz < KNEE_HZ ? hz / HZ_PER_MEL : KNEE_MEL + Math.log(hz / KNEE_HZ) / LOG_PER_MEL),
    toHz: (mels) =>
      mels.mul(HZ_PER_MEL).where(mels.lt(KNEE_MEL), mels.sub(KNEE_MEL).mul(LOG_PER_MEL).exp().mul(KNEE_HZ)),
  },
};

/** Triangular filters that are evenly spaced in mels, as a matrix of size [n_freqs, n_mels]. */
export const melscale_fbanks = withSignature(
  'audio.melscale_fbanks',
  'int n_freqs, float f_min, float f_max, int n_mels, float sample_rate, str? norm=None, str mel_scale="htk"',
  ({ n_freqs, f_min, f_max, n_mels, sample_rate, norm, mel_scale }): Tensor => {
    checkValue(norm === null || norm === 'slaney', 'norm must be one of None or "slaney"');
    checkValue(Object.hasOwn(MEL_SCALES, mel_scale), 'mel_scale should be one of "htk" or "slaney".');
    const { toMel, toHz } = MEL_SCALES[mel_scale];
    const corners = toHz(linspace(toMel(f_min), toMel(f_max), n_mels + 2));
    const [left, peak, right] = [0, 1, 2].map((start) => corners.narrow(0, start, n_mels));
    const hz = linspace(0, Math.floor(sample_rate / 2), n_freqs).unsqueeze(1);
    const [rising, falling] = [hz.sub(left).div(peak.sub(left)), right.sub(hz).div(right.sub(peak))];
    const filters = rising.minimum(falling).clamp_min(0);
    if (filters.amax(0).eq(0).any().item<boolean>()) {
      warn(
        `At least one mel filterbank has all zero values. The value for \`n_mels\` (${n_mels}) may be set too high. ` +
          `Or, the value for \`n_freqs\` (${n_freqs}) may be set too low.`,
      );
    }
    return norm === null ? filters : filters.mul(2).div(right.sub(left));
  },
);

/** Decibels. `top_db` sets a floor that far below the peak over the last three dimensions. */
export const amplitude_to_DB = withSignature(
  'audio.amplitude_to_DB',
  'Tensor x, float multiplier, float amin, float db_multiplier, float? top_db=None',
  ({ x, multiplier, amin, db_multiplier, top_db }): Tensor => {
    const decibels = x
      .clamp_min(amin)
      .log10()
      .mul(multiplier)
      .sub(multiplier * db_multiplier);
    return top_db === null
      ? decibels
      : decibels.maximum(decibels.amax(x.ndim > 2 ? [-3, -2, -1] : [-2, -1], true).sub(top_db));
  },
);

/** The inverse of `amplitude_to_DB`: a power with `power` 1, and an amplitude with 0.5. */
export const DB_to_amplitude = withSignature(
  'audio.DB_to_amplitude',
  'Tensor x, float ref, float power',
  ({ x, ref, power }): Tensor => pow(10, x.mul(0.1)).pow(power).mul(ref),
);

/** The matrix of the type-II cosine transform, of size [n_mels, n_mfcc]. */
export const create_dct = withSignature(
  'audio.create_dct',
  'int n_mfcc, int n_mels, str? norm',
  ({ n_mfcc, n_mels, norm }): Tensor => {
    checkValue(norm === null || norm === 'ortho', 'norm must be either "ortho" or None');
    const angles = arange(n_mels, { dtype: float32 })
      .add(0.5)
      .mul(Math.PI / n_mels);
    const basis = angles.outer(arange(n_mfcc, { dtype: float32 })).cos();
    if (norm === null) return basis.mul(2);
    basis.select(1, 0).mul_(Math.SQRT1_2);
    return basis.mul(Math.sqrt(2 / n_mels));
  },
);

/** The same sound at another sample rate. `transforms.Resample` keeps its filters from call to call. */
export const resample = withSignature(
  'audio.resample',
  `Tensor waveform, float orig_freq, float new_freq, int lowpass_filter_width=6, float rolloff=0.99,
   str resampling_method="sinc_interp_hann", float? beta=None`,
  ({ waveform, ...options }): Tensor => {
    if (options.orig_freq === options.new_freq) return waveform;
    return filtered(waveform, filtersFor(options, waveform.is_floating_point() ? waveform.dtype : null), options);
  },
);
