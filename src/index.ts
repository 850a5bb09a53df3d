import { createPrimitives, moveHome, threadPool } from './adapters/index.js';
import { installPrimitives } from './at/core/primitives/index.js';
import { installThreadPool } from './at/core/threads.js';
import { installWeightHome } from './at/core/weights.js';

// In two steps, since webpack 5.114's minifier turns the nested calls into a syntax error.
const primitives = createPrimitives();
installPrimitives(primitives);
installThreadPool(threadPool);
installWeightHome(moveHome);

export * from './at/index.js';
export * as at from './at/index.js';
