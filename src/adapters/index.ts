import { engine } from '@tensorflow/tfjs-core';
import type { Primitives } from '../at/core/primitives/index.js';
import { BACKEND_NAME, registerAtenBackend } from './backend/index.js';
import { host } from './host/index.js';
import { withSimd } from './host/simd/index.js';

export { threadPool } from './host/simd/index.js';

/** Registers the `aten` backend, and returns the primitives that ops run on. */
export function createPrimitives(): Primitives {
  const fast = withSimd(host);
  const onAten = registerAtenBackend(fast);
  const isAten = (): boolean => (engine().backendName ?? (engine().backend && engine().backendName)) === BACKEND_NAME;
  return { ...fast, matmul: (...args) => (isAten() ? onAten : fast).matmul(...args) };
}
