// `torch.nn.parameter`.
export { Buffer, Parameter } from './parameter.js';
export { UninitializedBuffer, UninitializedParameter, is_lazy } from './uninitialized.js';
