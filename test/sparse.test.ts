// What the recorded cases in test/cases/sparse.jsonl.gz cannot show.
import { readFileSync } from 'node:fs';
import '@tensorflow/tfjs-backend-wasm';
import * as tf from '@tensorflow/tfjs-core';
import fc from 'fast-check';
import { afterEach, describe, expect, test } from 'vitest';
import { at } from '#at';

const { assert_close } = at.testing;
const recording = JSON.parse(readFileSync('test/files/sparse.json', 'utf8'));
const bytesOf = (name) => Buffer.from(recording[name], 'base64');
const textsOf = (tensors) => Object.fromEntries(Object.entries(tensors).map(([name, one]) => [name, String(one)]));

describe('checkpoints', () => {
  test.each(['zip', 'legacy'])("load from PyTorch's %s format, and survive saving", async (format) => {
    const loaded = await at.load(bytesOf(format));
    expect(textsOf(loaded)).toEqual(recording.texts);
    const again = await at.load(await at.serialize(loaded));
    expect(textsOf(again)).toEqual(recording.texts);
    expect([again.coo.is_coalesced(), again.loose.is_coalesced()]).toEqual([true, false]);
    expect(again.narrow.crow_indices().dtype).toBe(at.int32);
  });

  test('give whole tensors to map, and convert their values', async () => {
    const loaded = await at.load(bytesOf('zip'), { dtype: at.float16, map: (_, one) => one.to_dense() });
    for (const name of ['coo', 'csr', 'csc']) assert_close(loaded[name], loaded.dense);
  });

  test('are refused where an index lies outside the tensor', async () => {
    await expect(at.load(bytesOf('outside'))).rejects.toThrow('size is 2 but found index 5');
  });

  test('hold the sparse buffer of a module', async () => {
    const graphWith = (adjacency) => {
      const module = new at.nn.Module();
      module.register_buffer('adjacency', adjacency.to_sparse());
      return module;
    };
    const [saved, fresh] = [graphWith(at.eye(3)), graphWith(at.ones(3, 3))];
    fresh.load_state_dict(await at.load(await at.serialize(saved.state_dict())));
    assert_close(fresh.double().adjacency.to_dense(), at.eye(3).double());
  });
});

const matrices = fc.tuple(fc.nat(), fc.integer({ min: 0, max: 30 }), fc.constantFrom('coo', 'csr', 'csc'));

test('ops agree with their dense forms', () => {
  const property = fc.property(matrices, ([seed, count, layout]) => {
    at.manual_seed(seed);
    const random = () =>
      at.sparse_coo_tensor(at.randint(5, [2, count]), at.randn([count]), [5, 5])[`to_sparse_${layout}`]();
    const [a, b, dense] = [random(), random(), at.randn([2, 5, 5])];
    for (const step of [
      (x, y) => x.sub(y, { alpha: 2 }).tanh(),
      (x, y) => x.mul(y).t(),
      (x, y) => x.mm(y),
      (x) => x.matmul(dense),
      (x) => dense.matmul(x),
      (x) => x.sum(0),
      (x, y) => at.cat([x, y], 1).index_select(1, at.tensor([7, 0, 7])),
    ]) {
      assert_close(step(a, b).to_dense(), step(a.to_dense(), b.to_dense()), { rtol: 1e-4, atol: 1e-4 });
    }
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
});

test('a product in several stretches is right, and so is its gradient', () => {
  at.manual_seed(0);
  const [dense, features] = [at.randn([80, 80]), at.randn([80, 400])];
  const sparse = dense.to_sparse().requires_grad_();
  const product = at.sparse.mm(sparse, features);
  assert_close(product, dense.mm(features), { rtol: 1e-4, atol: 1e-4 });
  product.sum().backward();
  assert_close(sparse.grad.to_dense(), features.sum(1).expand(80, 80), { rtol: 1e-4, atol: 1e-3 });
});

test('a matrix far too large to be dense works', () => {
  const huge = at.sparse_coo_tensor(
    [
      [5, 2e9, 5],
      [1e9, 3, 1e9],
    ],
    [1.5, 2, 3],
    [3e9, 3e9],
  );
  expect(huge.add(huge.t()).coalesce().values().tolist()).toEqual([2, 4.5, 4.5, 2]);
});

test('attention over edges has right first and second derivatives', () => {
  at.manual_seed(0);
  const edges = at.tensor([
    [0, 0, 1, 2, 0],
    [1, 2, 0, 2, 1],
  ]);
  const attend = (scores, features) =>
    at.sparse.mm(at.sparse.softmax(at.sparse_coo_tensor(edges, scores, [3, 3]).tanh(), 1), features);
  const inputs = [[5], [3, 2]].map((size) => at.randn(size, { dtype: at.float64, requires_grad: true }));
  expect(at.autograd.gradcheck(attend, inputs)).toBe(true);
  expect(at.autograd.gradgradcheck(attend, inputs)).toBe(true);
});

test('a write to the values is noticed by a gradient that needs them', () => {
  const sparse = at.eye(2).to_sparse();
  const loss = sparse.mm(at.ones([2, 1], { requires_grad: true })).sum();
  sparse.values().mul_(2);
  expect(() => loss.backward()).toThrow('modified by an inplace operation');
});

describe('on a backend with its own heap', () => {
  afterEach(() => tf.setBackend('aten'));

  function train(steps) {
    at.manual_seed(0);
    const layer = new at.nn.Embedding(6, 3, { sparse: true });
    const optimizer = new at.optim.SparseAdam([layer.weight], 0.1);
    const adjacency = at.scope(() => at.eye(4).roll(1, 0).mul(2).to_sparse());
    const counts = [];
    for (let step = 0; step < steps; step++) {
      at.scope(() => {
        optimizer.zero_grad();
        for (const words of [
          [1, 2, 1, 5],
          [0, 1, 3, 3],
        ])
          adjacency
            .mm(layer(at.tensor(words)))
            .square()
            .sum()
            .backward();
        optimizer.step();
      });
      counts.push(tf.memory().numTensors);
    }
    return { weight: layer.weight.detach(), grad: layer.weight.grad.to_dense(), counts };
  }

  test('training in scopes gives the same weights, and does not grow', async () => {
    await tf.setBackend('aten');
    const expected = train(5);
    await tf.setBackend('wasm');
    const { weight, grad, counts } = train(5);
    assert_close([weight, grad], [expected.weight, expected.grad], { rtol: 1e-4, atol: 1e-4 });
    expect(counts[4]).toBe(counts[2]);
  });
});
