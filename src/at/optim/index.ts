export { Adam, AdamW, Adamax, NAdam, RAdam } from './adam.js';
export { Adadelta, Adafactor, Adagrad, RMSprop } from './adaptive.js';
export { ASGD, Rprop, SGD } from './descent.js';
export { LBFGS } from './lbfgs.js';
export { Optimizer, type OptimizerStateDict, type ParamGroup, type Params } from './optimizer.js';
export * as lr_scheduler from './schedulers/index.js';
export { Muon } from './muon.js';
export { SparseAdam } from './sparse-adam.js';
export * as swa_utils from './swa.js';
