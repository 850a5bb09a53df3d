// What the browser tests run in the page.
import '@tensorflow/tfjs-backend-webgl';
import '@tensorflow/tfjs-backend-webgpu';
import * as tf from '@tensorflow/tfjs-core';
import { at } from '#at';
import { TRUST } from '../../src/adapters/tfjs/trust.js';
import { compareWithHost } from '../backends/lowerings.js';
import { runCase } from '../replay/run.js';

// Otherwise tfjs runs small tensors on the CPU, and no shader is tested.
tf.env().set('WEBGL_CPU_FORWARD', false);
tf.env().set('WEBGPU_CPU_FORWARD', false);

globalThis.probes = {
  async useBackend(name) {
    if (!(await tf.setBackend(name))) throw new Error(`The ${name} backend did not start`);
  },

  compareWithHost: (kind, runs) => compareWithHost(TRUST[tf.getBackend()], kind, runs),

  /** For each case, its failure or null. */
  replay: (json) => JSON.parse(json).map((recorded) => at.scope(() => runCase(recorded))),
};
