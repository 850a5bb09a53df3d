export * as constraints from './constraints.js';
export { Normal, Uniform } from './continuous.js';
export { Bernoulli, Categorical } from './discrete.js';
export { Distribution } from './distribution.js';
export { Independent } from './independent.js';
export { kl_divergence, register_kl } from './kl.js';
export { MultivariateNormal } from './multivariate-normal.js';
