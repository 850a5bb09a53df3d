export {
  InstanceNorm as _InstanceNorm,
  InstanceNorm1d,
  InstanceNorm2d,
  InstanceNorm3d,
} from '../layers/normalization.js';
