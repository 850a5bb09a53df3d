export { grad, grad_and_value, jvp, linearize, vjp } from '../func/derivatives.js';
export { hessian, jacfwd, jacrev } from '../func/jacobians.js';
export { vmap } from '../func/vmap.js';
export { functional_call, replace_all_batch_norm_modules_, stack_module_state } from '../nn/utils/stateless.js';
