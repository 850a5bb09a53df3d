import * as tf from '@tensorflow/tfjs-core';
import * as layers from '@tensorflow/tfjs-layers';
import { describe, expect, test } from 'vitest';
import { at } from '#at';
import { from_tfjs } from '#tfjs';
import { chance, expectSame } from './random-tensors.js';

const valuesOf = (count, value) => Float32Array.from({ length: count }, value);
const tensorOf = (shape, value) => tf.tensor(valuesOf(tf.util.sizeFromShape(shape), value), shape);

function on(backend, compute) {
  tf.setBackend(backend);
  try {
    return tf.tidy(() => [compute()].flat().map((result) => ({ shape: result.shape, values: result.dataSync() })));
  } catch (error) {
    return error.message;
  } finally {
    tf.setBackend('aten');
  }
}

function expectAsStock(compute) {
  const [got, want] = [on('aten', compute), on('cpu', compute)];
  if (typeof want === 'string') return expect(got).toBe(want);
  expect(got.map(({ shape }) => shape)).toEqual(want.map(({ shape }) => shape));
  got.forEach(({ values }, i) => expectSame(values, want[i].values, 1e-5, 2e-4));
}

test('importing the package makes aten the backend', async () => {
  await tf.ready();
  expect(tf.getBackend()).toBe('aten');
});

test('a layers model trains alike, and leaves no tensor behind', async () => {
  const { real } = chance(1);
  const [x, y] = [tensorOf([4, 10, 10, 2], real), tensorOf([4, 3], real)];
  const lossesOn = async (backend) => {
    await tf.setBackend(backend);
    const kernelInitializer = layers.initializers.glorotUniform({ seed: 1 });
    const model = layers.sequential({
      layers: [
        layers.layers.conv2d({
          inputShape: [10, 10, 2],
          filters: 4,
          kernelSize: 3,
          activation: 'relu',
          kernelInitializer,
        }),
        layers.layers.maxPooling2d({ poolSize: 2 }),
        layers.layers.flatten(),
        layers.layers.dense({ units: 3, kernelInitializer }),
      ],
    });
    model.compile({ optimizer: 'sgd', loss: 'meanSquaredError' });
    const losses = [await model.trainOnBatch(x, y)];
    const before = tf.backend().numDataIds();
    losses.push(await model.trainOnBatch(x, y));
    expect(tf.backend().numDataIds()).toBe(before);
    return losses;
  };
  const want = await lossesOn('cpu');
  expectSame(await lossesOn('aten'), want, 1e-5, 0);
});

describe("a result's memory", () => {
  const filled = (value) => tf.add(tf.zeros([1000]), value);

  test('is reused only once nothing can show it', () => {
    const [read, reshaped, sliced] = [filled(1), filled(2), filled(3)];
    const [array, view, ours] = [read.dataSync(), tf.reshape(reshaped, [10, 100]), from_tfjs(sliced)];
    tf.dispose([read, reshaped, sliced]);
    for (let i = 0; i < 4; i++) filled(9);
    expect([array[999], view.dataSync()[999], ours.mean().item()]).toEqual([1, 2, 3]);
    expect(array.buffer.byteLength).toBe(4000);
  });

  test('comes from ordinary arrays when the arena is full', () => {
    tf.tidy(() => {
      // Each of these takes 16 MiB of its 256.
      const results = [tf.zeros([2 ** 21 + 1])];
      for (let i = 0; i < 20; i++) results.push(tf.add(results[i], 1));
      expect(results.map((x) => tf.min(x).arraySync())).toEqual([...results.keys()]);
    });
  });
});

test('sums and means stay finite where those of stock cpu do', () => {
  expect(tf.mean(tf.fill([1000], 1e36)).dataSync()[0] / 1e36).toBeCloseTo(1, 5);
  const cancelling = tensorOf([4096], (_, i) => (i < 2048 ? 2 ** 127 : -(2 ** 127)));
  expectAsStock(() => [
    tf.sum(cancelling),
    tf.mean(tf.fill([40, 100], 1e37), 0),
    tf.avgPool(tf.fill([1, 32, 32, 4], 1e38), 4, 2, 'same'),
  ]);
});

describe("a user's kernel", () => {
  const constant = (kernelName, backendName, value) => ({
    kernelName,
    backendName,
    kernelFunc: ({ backend }) => backend.makeTensorInfo([], 'float32', Float32Array.of(value)),
  });
  const run = (name) => tf.engine().runKernel(name, {}).arraySync();

  test('for cpu comes and goes on aten, unless aten has its own', () => {
    tf.registerKernel(constant('Answer', 'cpu', 1));
    expect(run('Answer')).toBe(1);
    tf.unregisterKernel('Answer', 'cpu');
    expect(tf.getKernel('Answer', 'aten')).toBeUndefined();
    tf.registerKernel(constant('Answer', 'aten', 2));
    tf.registerKernel(constant('Answer', 'cpu', 3));
    expect(run('Answer')).toBe(2);
  });

  test('for BatchMatMul serves tfjs, and at.matmul works with it or with none', () => {
    const ours = tf.getKernel('BatchMatMul', 'aten');
    const product = () => at.matmul(at.ones([1, 3]), at.ones([3, 1])).item();
    tf.unregisterKernel('BatchMatMul', 'aten');
    expect(product()).toBe(3);
    tf.registerKernel(constant('BatchMatMul', 'aten', 7));
    expect([run('BatchMatMul'), product()]).toEqual([7, 3]);
    tf.unregisterKernel('BatchMatMul', 'aten');
    tf.registerKernel(ours);
  });
});

test("a write to a tfjs tensor's array shows in the next product", () => {
  const [x, weight] = [tf.ones([4, 80]), tf.ones([80, 80])];
  for (let call = 0; call < 3; call++) tf.matMul(x, weight);
  weight.dataSync().fill(2);
  expect(tf.matMul(x, weight).dataSync()[0]).toBe(160);
});

test('at.bmm is one matmul kernel in tf.profile, and leaves no tfjs tensor', async () => {
  const { kernelNames, newTensors } = await tf.profile(() => void at.bmm(at.ones([2, 3, 4]), at.ones([2, 4, 5])));
  expect([kernelNames, newTensors]).toEqual([['BatchMatMul'], 0]);
});

describe('memory that a scope frees is reused', () => {
  const SIZE = 2 ** 15;

  test('without touching what was returned, or what tfjs holds', () => {
    const ones = at.ones([SIZE]);
    let theirs;
    const ours = at.scope(() => {
      theirs = tf.add(tf.ones([SIZE]), 4);
      return ones.add(1).add(1);
    });
    for (let i = 0; i < 4; i++) at.scope(() => void ones.neg().neg().neg());
    expect([ours.mean().item(), tf.mean(theirs).dataSync()[0]]).toEqual([3, 5]);
  });

  test('as is that of a backward pass, apart from the gradients that the user sees', () => {
    const x = at.full([SIZE], 0.5, { requires_grad: true });
    const hidden = x.mul(2);
    let seen;
    hidden.register_hook((grad) => void (seen = grad));
    const shared = hidden.mul(3);
    const loss = shared.add(shared.view(2, -1).t().t().flatten()).mul(shared).sum();
    const [atShared] = at.autograd.grad(loss, [shared], { retain_graph: true });
    loss.backward();
    for (let i = 0; i < 8; i++) at.ones([SIZE]).neg();
    expect([atShared, seen, x.grad].map((grad) => grad.mean().item())).toEqual([12, 36, 72]);
  });

  test('and never shows through a later tensor', () => {
    at.scope(() => void at.ones([SIZE]).add(1).add(1));
    const [added, padded] = [at.zeros([SIZE]).add_(1), at.nn.functional.pad(at.ones([SIZE / 2]), [0, SIZE / 2])];
    expect([added.sum().item(), padded.sum().item()]).toEqual([SIZE, SIZE / 2]);
  });
});
