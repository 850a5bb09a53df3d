/** `torchaudio.transforms`. Buffers have torchaudio's names, so checkpoints that hold them load. */
import { type DType, type Tensor, checkValue, keepNames } from '../at/core/index.js';
import { layer } from '../at/nn/layers/layer.js';
import { hann_window } from '../index.js';
import * as F from './functional.js';
import { filtered, filtersFor } from './resampling.js';

/** Keywords that are given as an object, or by translated code as a dict. */
const keywordsOf = (given: unknown): object =>
  given instanceof Map ? Object.fromEntries(given) : { ...(given as object) };

/** The power of each frequency in each frame: [..., time] becomes [..., n_fft / 2 + 1, frames]. */
export class Spectrogram extends layer(
  'audio.Spectrogram',
  `int n_fft=400, int? win_length=None, int? hop_length=None, int pad=0, Callable? window_fn=None, float? power=2.0,
   bool|str normalized=False, Any? wkwargs=None, bool center=True, str pad_mode="reflect", bool onesided=True`,
) {
  declare win_length: number;
  declare hop_length: number;
  declare window: Tensor;

  /** @internal */
  protected override build(): void {
    this.win_length ??= this.n_fft;
    this.hop_length ??= this.win_length >> 1;
    const keywords = this.wkwargs === null ? [] : [keywordsOf(this.wkwargs)];
    this.register_buffer('window', Reflect.apply(this.window_fn ?? hann_window, null, [this.win_length, ...keywords]));
  }

  override forward(waveform: Tensor): Tensor {
    const { pad, window, n_fft, hop_length, win_length, power, normalized, center, pad_mode, onesided } = this;
    return F.spectrogram(
      waveform,
      pad,
      window,
      n_fft,
      hop_length,
      win_length,
      power,
      normalized,
      center,
      pad_mode,
      onesided,
    );
  }
}

/** Gathers a spectrogram's frequencies into mel bands. */
export class MelScale extends layer(
  'audio.MelScale',
  `int n_mels=128, float sample_rate=16000, float f_min=0.0, float? f_max=None, int n_stft=201, str? norm=None,
   str mel_scale="htk"`,
) {
  declare f_max: number;
  declare fb: Tensor;

  /** @internal */
  protected override build(): void {
    this.f_max ??= Math.floor(this.sample_rate / 2);
    const { n_stft, f_min, f_max, n_mels, sample_rate, norm, mel_scale } = this;
    checkValue(f_min <= f_max, `Require f_min: ${f_min} <= f_max: ${f_max}`);
    this.register_buffer('fb', F.melscale_fbanks(n_stft, f_min, f_max, n_mels, sample_rate, norm, mel_scale));
  }

  override forward(specgram: Tensor): Tensor {
    return specgram.mT.matmul(this.fb).mT;
  }
}

/** `Spectrogram`, and then `MelScale`: [..., time] becomes [..., n_mels, frames]. */
export class MelSpectrogram extends layer(
  'audio.MelSpectrogram',
  `float sample_rate=16000, int n_fft=400, int? win_length=None, int? hop_length=None, float f_min=0.0, float? f_max=None,
   int pad=0, int n_mels=128, Callable? window_fn=None, float power=2.0, bool|str normalized=False, Any? wkwargs=None,
   bool center=True, str pad_mode="reflect", bool? onesided=None, str? norm=None, Any<string> mel_scale="htk"`,
) {
  declare win_length: number;
  declare hop_length: number;
  declare spectrogram: Spectrogram;

  /** @internal */
  protected override build(): void {
    const { n_fft, win_length, hop_length, pad, window_fn, power, normalized, wkwargs, center, pad_mode } = this;
    const spectrogram = new Spectrogram({
      n_fft,
      win_length,
      hop_length,
      pad,
      window_fn,
      power,
      normalized,
      wkwargs,
      center,
      pad_mode,
    });
    const { n_mels, sample_rate, f_min, f_max, norm } = this;
    // As in torchaudio, the layer takes the name of the option.
    const mel_scale = new MelScale(n_mels, sample_rate, f_min, f_max, (n_fft >> 1) + 1, norm, this.mel_scale);
    Object.assign(this, {
      win_length: spectrogram.win_length,
      hop_length: spectrogram.hop_length,
      spectrogram,
      mel_scale,
    });
  }

  override forward(waveform: Tensor): Tensor {
    return (this.mel_scale as unknown as MelScale)(this.spectrogram(waveform));
  }
}

/** A spectrogram of powers, or with `stype: 'magnitude'` of amplitudes, in decibels. */
export class AmplitudeToDB extends layer('audio.AmplitudeToDB', 'str stype="power", float? top_db=None') {
  amin = 1e-10;
  db_multiplier = 0;
  multiplier: number = this.stype === 'power' ? 10 : 20;

  /** @internal */
  protected override build(): void {
    checkValue((this.top_db ?? 0) >= 0, 'top_db must be positive value');
  }

  override forward(x: Tensor): Tensor {
    return F.amplitude_to_DB(x, this.multiplier, this.amin, this.db_multiplier, this.top_db);
  }
}

/** Mel-frequency cepstral coefficients: [..., time] becomes [..., n_mfcc, frames]. */
export class MFCC extends layer(
  'audio.MFCC',
  'float sample_rate=16000, int n_mfcc=40, int dct_type=2, str? norm="ortho", bool log_mels=False, Any? melkwargs=None',
) {
  declare amplitude_to_DB: AmplitudeToDB;
  declare MelSpectrogram: MelSpectrogram;
  declare dct_mat: Tensor;

  /** @internal */
  protected override build(): void {
    checkValue(this.dct_type === 2, `DCT type not supported: ${this.dct_type}`);
    this.amplitude_to_DB = new AmplitudeToDB('power', 80);
    this.MelSpectrogram = new MelSpectrogram(this.sample_rate, keywordsOf(this.melkwargs));
    checkValue(this.n_mfcc <= this.MelSpectrogram.n_mels, 'Cannot select more MFCC coefficients than # mel bins');
    this.register_buffer('dct_mat', F.create_dct(this.n_mfcc, this.MelSpectrogram.n_mels, this.norm));
  }

  override forward(waveform: Tensor): Tensor {
    const mels = this.MelSpectrogram(waveform);
    return (this.log_mels ? mels.add(1e-6).log() : this.amplitude_to_DB(mels)).mT.matmul(this.dct_mat).mT;
  }
}

/** The same sound at another sample rate. */
export class Resample extends layer(
  'audio.Resample',
  `float orig_freq=16000, float new_freq=16000, str resampling_method="sinc_interp_hann", int lowpass_filter_width=6,
   float rolloff=0.99, float? beta=None, *, ScalarType? dtype=None`,
) {
  /** Absent where the rates are equal. */
  declare kernel?: Tensor;

  /** @internal */
  protected override build({ dtype }: { dtype: DType | null }): void {
    if (this.orig_freq !== this.new_freq) this.register_buffer('kernel', filtersFor(this, dtype));
  }

  override forward(waveform: Tensor): Tensor {
    return this.kernel ? filtered(waveform, this.kernel, this) : waveform;
  }
}

keepNames({ AmplitudeToDB, MFCC, MelScale, MelSpectrogram, Resample, Spectrogram });
