import { createPrimitives, threadPool } from './adapters/index.js';
import { installPrimitives } from './at/core/primitives/index.js';
import { installThreadPool } from './at/core/threads.js';

installPrimitives(createPrimitives());
installThreadPool(threadPool);

export * from './at/index.js';
export * as at from './at/index.js';
