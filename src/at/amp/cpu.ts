import { type Autocast, autocastFor, scalerFor } from './by-device.js';

/** `amp.autocast` for `'cpu'`. */
export const autocast: Autocast = autocastFor('cpu');

/** `amp.GradScaler` for `'cpu'`. */
export class GradScaler extends scalerFor('cpu') {}
