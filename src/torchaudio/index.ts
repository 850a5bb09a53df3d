/** The `tfjs-aten/torchaudio` entry: torchaudio's spectrograms and resampling. */
export * as functional from './functional.js';
export * as transforms from './transforms.js';
