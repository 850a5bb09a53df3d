export { autocast, is_autocast_available } from '../amp/autocast.js';
export { custom_bwd, custom_fwd } from '../amp/custom.js';
export { GradScaler, type GradScalerState } from '../amp/grad-scaler.js';
