export * from './gradients.js';
export * as parametrizations from './parametrizations.js';
export * as parametrize from './parametrize.js';
export { remove_weight_norm, weight_norm } from './weight-norm.js';
export * as rnn from './rnn.js';
export { remove_spectral_norm, spectral_norm } from './spectral-norm.js';
