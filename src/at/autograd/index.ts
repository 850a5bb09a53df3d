export * from '../generated/namespaces/autograd.js';
export { detect_anomaly, set_detect_anomaly } from './anomaly.js';
export { CustomFunction as Function, type FunctionCtx, once_differentiable } from './function.js';
export * as functional from './functional.js';
export { GradcheckError, gradcheck, gradgradcheck } from './gradcheck.js';
export { enable_grad, inference_mode, no_grad, set_grad_enabled } from './grad-mode.js';
export * as utils from './utils.js';
