export { ChainedScheduler, SequentialLR } from './composite.js';
export { CosineAnnealingLR, CosineAnnealingWarmRestarts, CyclicLR, OneCycleLR } from './cycles.js';
export {
  ConstantLR,
  ExponentialLR,
  LambdaLR,
  LinearLR,
  MultiStepLR,
  MultiplicativeLR,
  PolynomialLR,
  StepLR,
} from './decay.js';
export { ReduceLROnPlateau } from './plateau.js';
export { LRScheduler, LRScheduler as _LRScheduler, type SchedulerStateDict } from './scheduler.js';
