import { host } from './adapters/host/index.js';
import { installPrimitives } from './at/core/primitives/index.js';

installPrimitives(host);

export * from './at/index.js';
export * as at from './at/index.js';
