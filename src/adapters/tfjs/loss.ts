// A GPU can be lost at any time, as when its driver restarts. tfjs then reads zeros or waits for ever, and says nothing.
import * as tf from '@tensorflow/tfjs-core';
import { RuntimeError } from '../../at/core/index.js';
import type { Values } from './buffer.js';
import { TRUST } from './trust.js';

type Backend = tf.KernelBackend & {
  readonly gpgpu?: { readonly gl: WebGLRenderingContext };
  makeTensorInfo(shape: number[], dtype: tf.DataType, values: Values): tf.TensorInfo;
};

export const LOST = 'the GPU stopped working';

const lostBackends = new WeakSet<tf.KernelBackend>();

const backendNamed = (name: string): Backend => tf.engine().registry[name] as Backend;

export function isLost(name: string): boolean {
  const backend = backendNamed(name);
  // A restored context has none of tfjs's textures and programs, so it stays lost.
  if (backend.gpgpu?.gl.isContextLost()) lostBackends.add(backend);
  return lostBackends.has(backend);
}

/** Whether 1 × 1 comes back as 1. A product is never forwarded to the CPU, and the backend need not be the active one. */
function computes(name: string): boolean {
  const backend = backendNamed(name);
  const infos = [backend.makeTensorInfo([1, 1, 1], 'float32', Float32Array.of(1))];
  try {
    const call = { inputs: { a: infos[0], b: infos[0] }, attrs: { transposeA: false, transposeB: false }, backend };
    infos.push(tf.getKernel(tf.BatchMatMul, name).kernelFunc(call) as tf.TensorInfo);
    return backend.readSync(infos[1].dataId)[0] === 1;
  } catch {
    return false;
  } finally {
    for (const { dataId } of infos) backend.disposeData(dataId);
  }
}

/** A browser reports a loss only later, so this asks the GPU itself. */
function checkWorks(name: string): void {
  if (TRUST[name]?.memory !== 'gpu' || (!isLost(name) && computes(name))) return;
  lostBackends.add(backendNamed(name));
  throw new RuntimeError(LOST);
}

/** Reads a tensor that the backend `name` holds. */
export function readSync(tensor: tf.Tensor, name: string): Values {
  const values = tensor.dataSync();
  if (TRUST[name]?.memory === 'gpu' && values.every((value) => value === 0)) checkWorks(name);
  return values;
}

/** The same without blocking. */
export async function read(tensor: tf.Tensor, name: string): Promise<Values> {
  const canvas = backendNamed(name).gpgpu?.gl.canvas;
  const done = new AbortController();
  try {
    if (canvas === undefined) return await tensor.data();
    // WebGL's read never settles once the context is lost.
    const lost = new Promise((resolve) => canvas.addEventListener('webglcontextlost', resolve, done));
    if (!isLost(name)) await Promise.race([tensor.data(), lost]);
    return readSync(tensor, name);
  } catch (error) {
    checkWorks(name);
    throw error;
  } finally {
    done.abort();
  }
}
