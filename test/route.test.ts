import * as tf from '@tensorflow/tfjs-core';
import { expect, test, vi } from 'vitest';
import { registerAtenBackend } from '../src/adapters/backend/index.js';
import { host } from '../src/adapters/host/index.js';
import { followingBackend } from '../src/adapters/route.js';

registerAtenBackend(host);

test.each(['aten', 'cpu'])('on %s a primitive gets every argument, however many', async (backend) => {
  await tf.setBackend(backend);
  const sample = vi.fn();
  const args = [1, 2, 3, 4, 5, 6, 7, 8, 9];
  followingBackend({ ...host, sample }, { ...host, sample }).sample(...args);
  expect(sample.mock.calls).toEqual([args]);
});
