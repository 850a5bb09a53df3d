// What the browser tests run in the page.
import '@tensorflow/tfjs-backend-webgl';
import '@tensorflow/tfjs-backend-webgpu';
import * as tf from '@tensorflow/tfjs-core';
import { at } from '#at';
import { at as overTfjs } from '#tfjs';
import { TRUST } from '../../src/adapters/tfjs/trust.js';
import { compareWithHost } from '../backends/lowerings.js';
import { measure, readsOfSteps } from '../backends/models.js';
import { runCase } from '../replay/run.js';

// Otherwise tfjs runs small tensors on the CPU, and no shader is tested.
tf.env().set('WEBGL_CPU_FORWARD', false);
tf.env().set('WEBGPU_CPU_FORWARD', false);

globalThis.probes = {
  /** Returns the name of the GPU, if the backend has one. */
  async useBackend(name) {
    if (!(await tf.setBackend(name))) throw new Error(`The ${name} backend did not start`);
    const { gpgpu, device } = tf.backend();
    if (device) return `${device.adapterInfo.vendor} ${device.adapterInfo.architecture}`;
    return gpgpu?.gl.getParameter(gpgpu.gl.getExtension('WEBGL_debug_renderer_info').UNMASKED_RENDERER_WEBGL);
  },

  compareWithHost: (kind, runs) => compareWithHost(TRUST[tf.getBackend()], kind, runs),

  measure,

  /** A product with the `tfjs` entry, its gradient, and how often the two read data back. */
  async crossOver() {
    const x = tf.add(
      tf.cast(
        tf.tensor(
          [
            [1, 2],
            [3, 4],
          ],
          undefined,
          'int32',
        ),
        'float32',
      ),
      0,
    );
    const relabelled = tf.cast(tf.greater(x, 2), 'float32');
    const before = tf.memory().numTensors;
    const { result, read_backs } = at.backend_report(() =>
      tf.tidy(() => [
        tf.grad((t) => overTfjs.sum(overTfjs.mm(t, overTfjs.t(t))))(x),
        overTfjs.t(relabelled),
        overTfjs.argmax(x, 1),
        overTfjs.gt(x, 2),
      ]),
    );
    const added = tf.memory().numTensors - before;
    return { read_backs, added, values: await Promise.all(result.map((tensor) => tensor.array())) };
  },

  /** Adds to one tensor on each backend in turn. */
  async switchBetween(names) {
    const total = at.zeros(2, 2);
    for (const name of names) {
      await tf.setBackend(name);
      total.select(1, 0).add_(1);
    }
    return total.tolist();
  },

  /** Loses the GPU between computing a result and reading it, and then computes afresh. */
  async loseGpu(how) {
    const x = at.tensor(Float32Array.of(1, 1, 1));
    const [zeros, doubled] = [x.mul(0).tolist(), x.mul(2)];
    const { gpgpu, device } = tf.backend();
    const lose = () => (device ? device.destroy() : gpgpu.gl.getExtension('WEBGL_lose_context').loseContext());
    if (how !== 'during an async read') lose();
    const reading = how === 'before a read' ? Promise.resolve().then(() => doubled.tolist()) : doubled.to_host();
    if (how === 'during an async read') lose();
    const error = await reading.then(String, String);
    return { zeros, error, afterwards: (await x.mul(3).to_host()).tolist() };
  },

  /** Asks WebGPU for 256 GB, which it refuses, between computing a result and reading it. */
  async exhaustGpu() {
    const x = at.tensor(Float32Array.of(1, 1, 1));
    const doubled = x.mul(2);
    const texture = { size: [8192, 8192, 256], format: 'rgba32float', usage: GPUTextureUsage.COPY_DST };
    tf.backend().device.createTexture(texture);
    return { error: await doubled.to_host().then(String, String), afterwards: x.mul(3).tolist() };
  },

  /** Crosses over and back at a rank for which the GPU has no shaders. */
  crossAtRankSeven() {
    const flags = tf.tensor(Uint8Array.of(1, 0, 0, 1), [2, 1, 1, 1, 1, 1, 2], 'bool');
    const { result, read_backs } = at.backend_report(() => overTfjs.logical_not(flags));
    return { read_backs, shape: result.shape, values: [...result.dataSync()] };
  },

  readsOfSteps,

  /** Works on a table of more than 2^24 elements, as a language model's is. Each result is the table's last four. */
  async pastExactPositions() {
    const table = at.tensor(Float32Array.from({ length: 4100 ** 2 }, (_, i) => i % 4)).view(4100, 4100);
    const ways = {
      row: (x) => x.select(0, -1).mul(1),
      write: (x) => (x.select(0, 0).fill_(7), x),
      reshape: (x) => x.view(-1, 100).mul(1),
      flat: (x) => x.view(-1).mul(1),
    };
    const found = {};
    for (const [name, way] of Object.entries(ways)) {
      const { result, read_backs } = at.backend_report(() => at.scope(() => way(table.mul(1))));
      found[name] = { last: (await result.to_host()).view(-1).narrow(0, -4, 4).tolist(), read_backs };
      result.dispose();
    }
    table.dispose();
    return found;
  },

  longSum: () => at.full([2e6], 0.1).sum().item(),

  /** For each case, its failure or null. */
  replay: (json) => JSON.parse(json).map((recorded) => at.scope(() => runCase(recorded))),
};
