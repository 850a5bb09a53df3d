export { parametrizedWeightNorm as weight_norm } from './reparametrize.js';
