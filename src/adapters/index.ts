import type { Primitives } from '../at/core/primitives/index.js';
import { registerAtenBackend } from './backend/index.js';
import { relyOn } from './host/fastest.js';
import { host } from './host/index.js';
import { withSimd } from './host/simd/index.js';
import { followingBackend } from './route.js';

export { threadPool } from './host/simd/threads.js';
export { moveHome } from './host/simd/weights.js';

/** Registers the `aten` backend, and returns the primitives that ops run on. */
export function createPrimitives(): Primitives {
  const fast = withSimd(host);
  relyOn(fast);
  return followingBackend(fast, registerAtenBackend(fast));
}
