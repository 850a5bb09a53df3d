export {
  BatchNorm as _BatchNorm,
  BatchNorm1d,
  BatchNorm2d,
  BatchNorm3d,
  RunningNorm as _NormBase,
} from '../layers/normalization.js';
export { SyncBatchNorm } from '../layers/parallel.js';
