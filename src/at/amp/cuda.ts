import { type Autocast, autocastFor, scalerFor } from './by-device.js';

/** `amp.autocast` for `'cuda'`. */
export const autocast: Autocast = autocastFor('cuda');

/** `amp.GradScaler` for `'cuda'`. */
export class GradScaler extends scalerFor('cuda') {}
