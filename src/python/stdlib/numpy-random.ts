/** NumPy's `random`. A seed gives the numbers that NumPy gives. */
import { getattr } from '../builtins/index.js';
import { type AnyFunction, type Dynamic, def } from '../core/index.js';
import { Generator, RandomState } from './support/numpy/generators.js';

export { Generator, RandomState };

export const default_rng = def(
  'default_rng(seed=)',
  (seed?: Dynamic): Generator => (seed instanceof Generator ? seed : new Generator(seed)),
);

const shared = new RandomState();
const method = (name: keyof RandomState): AnyFunction => getattr(shared, name);

export const seed = method('seed');
export const get_state = method('get_state');
export const set_state = method('set_state');
export const rand = method('rand');
export const randn = method('randn');
export const randint = method('randint');
export const random = method('random');
export const random_sample = method('random_sample');
export const choice = method('choice');
export const permutation = method('permutation');
export const shuffle = method('shuffle');
export const uniform = method('uniform');
export const normal = method('normal');
export const standard_normal = method('standard_normal');
export const lognormal = method('lognormal');
export const exponential = method('exponential');
export const gamma = method('gamma');
export const beta = method('beta');
export const dirichlet = method('dirichlet');
export const binomial = method('binomial');
export const poisson = method('poisson');
export const multinomial = method('multinomial');
