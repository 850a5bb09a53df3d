// A GPU can be lost at any time, as when its driver restarts, or run out of memory.
// tfjs then reads zeros or stale numbers, or waits for ever, and says nothing.
import * as tf from '@tensorflow/tfjs-core';
import { RuntimeError, check } from '../../at/core/index.js';
import { TRUST } from './trust.js';

/** The elements of a tfjs tensor. */
export type Values = Float32Array | Int32Array | Uint8Array;

type Backend = tf.KernelBackend & {
  readonly gpgpu?: { readonly gl: WebGLRenderingContext };
  readonly device?: EventTarget;
  makeTensorInfo(shape: number[], dtype: tf.DataType, values: Values): tf.TensorInfo;
};

export const LOST = 'the GPU stopped working';

const lostBackends = new WeakSet<tf.KernelBackend>();
const exhaustedDevices = new WeakSet<EventTarget>();

/** WebGPU drops all the work that was sent along with a buffer it could not make, and tfjs goes on reusing that one. */
function noteExhaustion(event: Event): void {
  const { error, target } = event as Event & { error: object; target: EventTarget };
  if (error.constructor.name === 'GPUOutOfMemoryError') exhaustedDevices.add(target);
}

const backendNamed = (name: string): Backend => tf.engine().registry[name] as Backend;

/** It knows of what happened since it was first asked, which is before any work of ours. */
function isExhausted(name: string): boolean {
  const { device } = backendNamed(name);
  device?.addEventListener('uncapturederror', noteExhaustion);
  return device !== undefined && exhaustedDevices.has(device);
}

function checkNotExhausted(name: string): void {
  check(!isExhausted(name), 'the GPU ran out of memory');
}

export function isLost(name: string): boolean {
  const backend = backendNamed(name);
  // A restored context has none of tfjs's textures and programs, so it stays lost.
  if (backend.gpgpu?.gl.isContextLost()) lostBackends.add(backend);
  return lostBackends.has(backend) || isExhausted(name);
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
  checkNotExhausted(name);
  if (TRUST[name]?.memory !== 'gpu' || (!isLost(name) && computes(name))) return;
  lostBackends.add(backendNamed(name));
  throw new RuntimeError(LOST);
}

/** Reads a tensor that the backend `name` holds. */
export function readSync(tensor: tf.Tensor, name: string): Values {
  checkNotExhausted(name);
  const values = tensor.dataSync();
  if (TRUST[name]?.memory === 'gpu' && values.every((value) => value === 0)) checkWorks(name);
  return values;
}

/** The same without blocking. */
export async function read(tensor: tf.Tensor, name: string): Promise<Values> {
  const canvas = backendNamed(name).gpgpu?.gl.canvas;
  const done = new AbortController();
  try {
    if (canvas === undefined) return await tensor.data().finally(() => checkNotExhausted(name));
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
