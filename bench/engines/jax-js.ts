/** jax-js on its wasm device, under `jit`. Every use of an array consumes it, and `ref` keeps it alive. */
import { defaultDevice, init, jit, lax, nn, numpy as np, tree } from '@jax-js/jax';
import { mapValues } from '../data.js';
import type { Ops, Prepare } from '../engine.js';
import { OPERATIONS, TINY_ADDS } from '../workloads.js';

type T = np.Array;

// Its einsum calls `Iterator.prototype.map`, which Node 20 lacks.
Object.getPrototypeOf(Object.getPrototypeOf([].values())).map ??= function (
  this: Iterable<unknown>,
  map: () => unknown,
) {
  return Array.from(this, map);
};

const swapHeads = (x: T): T => x.ref.transpose([0, 2, 1, 3]);

function unused(): never {
  throw new Error('jax-js runs no whole job, as a single one of its convolutions takes a second');
}

const ops: Ops<T> = {
  add: (a, b) => a.ref.add(b.ref),
  gelu: (x, approximate) => nn.gelu(x.ref, { approximate: approximate === 'tanh' }),
  softmax: (x) => nn.softmax(x.ref, -1),
  sumRows: (x) => x.ref.sum(0),
  transpose: (x) => x.ref.transpose(),
  matmul: (a, b) => np.matmul(a.ref, b.ref),
  baddbmm: (c, a, b, beta, alpha) => np.matmul(a.ref, b.ref).mul(alpha).add(c.ref.mul(beta)),
  linear: (x, weight, bias) => np.matmul(x.ref, weight.ref.transpose()).add(bias?.ref ?? 0),
  layerNorm: (x, weight, bias) => nn.standardize(x.ref, -1, { epsilon: 1e-5 }).mul(weight.ref).add(bias.ref),
  causalAttention: (q, k, v) =>
    swapHeads(nn.dotProductAttention(swapHeads(q), swapHeads(k), swapHeads(v), { isCausal: true })),
  selfAttention(qkv, tokens, isCausal) {
    const [q, k, v] = np.split(qkv.ref.reshape([1, tokens, 36, 64]), 3, 2);
    return nn.dotProductAttention(q, k, v, { isCausal }).reshape([tokens, 768]);
  },
  conv: (x, weight, { groups = 1 }) =>
    lax.convGeneralDilated(x.ref, weight.ref, [1, 1], 'SAME', { featureGroupCount: groups }),
  relu: unused,
  batchNorm: unused,
  maxPool: unused,
  meanPool: unused,
};

function tinyAdds({ x, b }: Record<string, T>): T {
  for (let i = 0; i < TINY_ADDS; i++) x = x.add(b.ref);
  b.dispose();
  return x;
}

export async function load(): Promise<Prepare<T>> {
  await init('wasm');
  defaultDevice('wasm');
  return async (name, inputs) => {
    const forward = OPERATIONS[name]?.forward;
    if (forward === undefined) return null;
    const arrays = mapValues(inputs, ({ data, shape }) => np.array(data, { shape }));
    const compute = name === 'tiny_adds' ? tinyAdds : jit((p: Record<string, T>) => forward(ops, p));
    return {
      run: () => compute(tree.ref(arrays)).blockUntilReady(),
      read: (y) => y.ref.data(),
      release: (y) => y.dispose(),
    };
  };
}
