import * as tf from '@tensorflow/tfjs-core';
import '@tensorflow/tfjs-backend-cpu';
import '@tensorflow/tfjs-backend-wasm';
import { beforeAll, describe, expect, test } from 'vitest';
import { TRUST } from '../src/adapters/tfjs/trust.js';
import { CALLS, GPU_KINDS, HALF_KINDS, compareWithHost } from './backends/lowerings.js';

tf.enableProdMode();

describe.each([
  ['cpu', 'cpu'],
  ['wasm', 'wasm'],
  // Checks the logic of the GPU's lowerings without a browser.
  ['webgl', 'cpu'],
])("%s's lowerings, run on %s", (entry, backend) => {
  beforeAll(async () => expect(await tf.setBackend(backend)).toBe(true));
  const trust = TRUST[entry];
  const isOnHeap = trust.memory !== 'shared';
  const kinds = Object.keys(CALLS).filter(
    (kind) =>
      !trust.untrusted[kind] &&
      (isOnHeap || !/^bitwise|count/.test(kind)) &&
      (trust.memory === 'gpu' || !GPU_KINDS.includes(kind)),
  );

  test.each(kinds)('%s agrees with the host', async (kind) => {
    const { lowered, failures } = await compareWithHost(trust, kind, Number(process.env.RUNS ?? 12));
    expect(failures.slice(0, 3)).toEqual([]);
    expect(lowered).toBeGreaterThan(0);
  });
});

describe.each(['float16', 'bfloat16'])("a GPU's lowerings on %s", (floats) => {
  test.each(HALF_KINDS)('%s agrees with the host', async (kind) => {
    await tf.setBackend('cpu');
    const { lowered, failures } = await compareWithHost(TRUST.webgl, kind, 8, { floats });
    expect(failures.slice(0, 3)).toEqual([]);
    expect(lowered).toBeGreaterThan(0);
  });
});

test('folding long axes changes no answer', async () => {
  await tf.setBackend('cpu');
  const trust = { ...TRUST.webgl, longestAxis: 12 };
  for (const kind of ['copy', 'fill', 'add', 'where', 'sum', 'prod', 'max', 'flip', 'take']) {
    const { lowered, failures } = await compareWithHost(trust, kind, 200);
    expect(failures.slice(0, 3)).toEqual([]);
    expect(lowered).toBeGreaterThan(20);
  }
});

// WebGPU would drop all the work around such a tensor, and say nothing.
test('no lowering makes a tensor larger than one buffer', async () => {
  await tf.setBackend('cpu');
  const backend = tf.backend();
  const tooLarge = new Set();
  for (const room of [30, 200]) {
    backend.device = Object.assign(new EventTarget(), { limits: { maxStorageBufferBindingSize: 4 * room } });
    for (const kind of Object.keys(CALLS)) {
      const { kernels } = await tf.profile(() => compareWithHost(TRUST.webgpu, kind, 12, { startsOnHost: true }));
      for (const { name, outputShapes } of kernels) {
        if (tf.util.sizeFromShape(outputShapes[0]) > room) tooLarge.add(`${name} in ${kind}`);
      }
    }
  }
  delete backend.device;
  expect([...tooLarge]).toEqual([]);
});
