export { orthogonal } from './orthogonal.js';
export { parametrizedSpectralNorm as spectral_norm } from './spectral-norm.js';
export { parametrizedWeightNorm as weight_norm } from './weight-norm.js';
