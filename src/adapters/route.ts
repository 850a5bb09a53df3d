import { engine } from '@tensorflow/tfjs-core';
import { type Primitives, type Tensor, float32, lifetimes, placement, tallies } from '../at/core/index.js';
import { BACKEND_NAME as ATEN } from './backend/index.js';
import { NO_SHORTCUTS } from './host/index.js';
import { type PrimitiveName, count, lower } from './tfjs/index.js';
import { TRUST } from './tfjs/trust.js';

type Primitive = (...args: unknown[]) => unknown;

const STARTS_LATE = ['wasm', 'webgpu'];

/** Null until the backend has started. */
function activeBackend(): string | null {
  const { backendName, registryFactory } = engine();
  // Asking tfjs would start the best backend, and while one of these starts, even setting another makes tfjs throw.
  if (!backendName && STARTS_LATE.some((name) => name in registryFactory)) return null;
  try {
    return engine().backend && engine().backendName;
  } catch {
    return null;
  }
}

function whyNotLowered(backend: string | null, name: PrimitiveName, args: readonly unknown[]): string | null {
  if (backend === null) return 'the backend is not ready: await tf.ready()';
  const trust = TRUST[backend];
  return trust ? lower(trust, name, args) : `the ${backend} backend is not one whose kernels are known`;
}

/** Primitives that follow tfjs's choice of backend: `onAten` there, and elsewhere tfjs ops, or failing those `host`. */
export function followingBackend(host: Primitives, onAten: Primitives): Primitives {
  const tfjs = engine();
  lifetimes.hasOwnHeap = () => tfjs.backendName !== ATEN && (TRUST[tfjs.backendName]?.memory ?? 'shared') !== 'shared';

  const routed = (name: PrimitiveName): Primitive => {
    const [fallback, direct] = [host[name], onAten[name]] as Primitive[];
    const route = (...args: unknown[]): unknown => {
      const backend = activeBackend();
      if (backend === ATEN) {
        const isKernel = name === 'matmul' && (args[0] as Tensor).dtype === float32;
        count(name, args, isKernel ? null : "the aten backend's memory is the host's");
        return direct(...args);
      }
      // A shortcut would bring its operands to the host, where its steps can stay on the backend.
      if (name in NO_SHORTCUTS) return false;
      const reason = placement.whyOnHost ?? whyNotLowered(backend, name, args);
      count(name, args, reason);
      return reason === null ? undefined : fallback(...args);
    };
    return (...args) => (tfjs.backendName === ATEN && tallies.length === 0 ? direct : route)(...args);
  };
  const names = Object.keys(host) as PrimitiveName[];
  return { ...host, ...Object.fromEntries(names.map((name) => [name, routed(name)])) };
}
