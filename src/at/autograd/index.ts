export * from '../generated/namespaces/autograd.js';
export { enable_grad, no_grad, set_grad_enabled } from './grad-mode.js';
export * as utils from './utils.js';
