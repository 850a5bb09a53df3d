export * from '../generated/namespaces/autograd.js';
export { detect_anomaly, set_detect_anomaly } from '../autograd/anomaly.js';
export { CustomFunction as Function, type FunctionCtx, once_differentiable } from '../autograd/function.js';
export * as functional from '../func/functional.js';
export { GradcheckError, gradcheck, gradgradcheck } from '../func/gradcheck.js';
export { enable_grad, inference_mode, no_grad, set_grad_enabled } from '../autograd/grad-mode.js';
export * as utils from '../autograd/utils.js';
