import { describe, expect, test } from 'vitest';
import { host } from '../src/adapters/host/index.js';
import { withSimd } from '../src/adapters/host/simd/index.js';
import { broadcastStrides } from '../src/at/core/strides.js';
import { Storage } from '../src/at/core/storage.js';
import { Tensor, viewOf } from '../src/at/core/tensor.js';
import { chance, expectSame, property } from './random-tensors.js';

/** With no threshold and no plain loop behind it, every call has to reach a kernel. */
const simd = withSimd({}, 0);

const contents = (tensor) => tensor.storage.read(tensor.dtype);
const expanded = (tensor, sizes) => viewOf(tensor, sizes, broadcastStrides(tensor, sizes));
const twin = (t) => new Tensor(Storage.of(contents(t).slice(), t.dtype), t.dtype, t.sizes, t.strides, t.offset);

/** Compares whole storages, so a write outside an output shows too. */
function expectAsPlain(outs, run, absolute = 0, relative = 1e-6) {
  const twins = outs.map(twin);
  run(simd, ...outs);
  run(host, ...twins);
  outs.forEach((out, i) => expectSame(contents(out), contents(twins[i]), relative, absolute));
}

describe('matmul', () => {
  function checkProduct({ int, pick, real, rarelySpecial, tensor }, batch, n, k, m) {
    const value = n * k * m < 1e4 ? rarelySpecial : real;
    const operand = (sizes) =>
      expanded(tensor([...batch.map((size) => pick([1, size])), ...sizes], value), [...batch, ...sizes]);
    const [a, b] = [operand([n, k]), operand([k, m])];
    const addend = pick([null, tensor([pick([1, n]), pick([1, m])])]);
    const epilogue = int(0, 2) ? { alpha: real(), beta: pick([1, real()]), addend } : undefined;
    // The second call packs `b` for the cache, and the third finds it there.
    const out = tensor([...batch, n, m]);
    const want = twin(out);
    host.matmul(want, a, b, epilogue);
    for (const got of [twin(out), twin(out), out]) {
      simd.matmul(got, a, b, epilogue);
      expectSame(contents(got), contents(want), 1e-5, 1e-5 * Math.sqrt(k));
    }
  }

  property('any shape, batch and layout', 150, (random) => {
    const size = () => random.pick([1, 2, random.int(1, 20), random.int(1, 90)]);
    checkProduct(random, random.pick([[], [], [3], [2, 2]]), size(), size(), size());
  });

  property('operands of several blocks', 14, (random) => {
    const shapes = [
      [3, 4201, 37],
      [1, 301, 333],
      [1100, 9, 17],
      [2, 9, 4200],
      [520, 2, 2100],
      [3, 1030, 1030],
      [700, 300, 1],
    ];
    checkProduct(random, [], ...random.pick(shapes));
  });

  test('a write to a cached weight shows in the next product', () => {
    const { tensor } = chance(1);
    const [a, b] = [tensor([5, 70]), tensor([70, 70])];
    for (let call = 0; call < 8; call++) {
      if (call % 3 === 0) host.binary(b, 'add', b, b);
      expectAsPlain([tensor([5, 70])], (prims, out) => prims.matmul(out, a, b), 1e-3);
    }
  });
});
