import * as tf from '@tensorflow/tfjs-core';

async function loadWasm(): Promise<void> {
  const { setWasmPaths } = await import('@tensorflow/tfjs-backend-wasm');
  const plain = new URL('@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm.wasm', import.meta.url);
  const simd = new URL('@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm-simd.wasm', import.meta.url);
  const threaded = new URL('@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm-threaded-simd.wasm', import.meta.url);
  setWasmPaths({
    'tfjs-backend-wasm.wasm': plain.href,
    'tfjs-backend-wasm-simd.wasm': simd.href,
    'tfjs-backend-wasm-threaded-simd.wasm': threaded.href,
  });
}

/** Importing tfjs-aten registers the first two. */
const LOADERS = {
  aten: null,
  cpu: null,
  wasm: loadWasm,
  webgl: () => import('@tensorflow/tfjs-backend-webgl'),
  webgpu: () => import('@tensorflow/tfjs-backend-webgpu'),
};

export type Backend = keyof typeof LOADERS;

export async function useBackend(name: Backend): Promise<void> {
  await LOADERS[name]?.();
  // The webgpu package registers nothing in a browser that lacks WebGPU.
  if (tf.findBackendFactory(name) !== null && (await tf.setBackend(name))) return;
  throw new DOMException(`${name} is not available in this browser. Pick another backend.`, 'NotSupportedError');
}
