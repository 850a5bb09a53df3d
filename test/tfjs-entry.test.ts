import '@tensorflow/tfjs-backend-wasm';
import * as tf from '@tensorflow/tfjs-core';
import * as tfl from '@tensorflow/tfjs-layers';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { at as torch } from '#at';
import { at, from_tfjs, lift, to_layer, to_tfjs } from '#tfjs';

tf.enableProdMode();

/** Runs `body` in a `tidy`, and checks that no tensor is left. */
function withoutLeaks(body) {
  const before = tf.memory().numTensors;
  tf.tidy(() => void body());
  expect(tf.memory().numTensors).toBe(before);
}

const expectClose = (got, want) => tf.test_util.expectArraysClose(got.dataSync(), want.dataSync(), 1e-5);
const matrix = () => tf.tensor([1, -2, 3, 4, 5, -6], [2, 3]);

describe.each(['aten', 'cpu', 'wasm'])('on %s', (backend) => {
  beforeAll(async () => expect(await tf.setBackend(backend)).toBe(true));

  test('ops take and return tf.Tensor, and leave only their results', () =>
    withoutLeaks(() => {
      const x = matrix();
      const before = tf.memory().numTensors;
      const product = at.matmul(x, at.t(x));
      const maxima = at.max(x, { dim: 1 });
      expect(tf.memory().numTensors).toBe(before + 4);
      expectClose(product, tf.matMul(x, x, false, true));
      expect([maxima.values.arraySync(), maxima.indices.arraySync(), maxima.indices.dtype]).toEqual([
        [3, 5],
        [2, 1],
        'int32',
      ]);
      expect(at.expand(at.select(x, 1, 0), [2, 2]).arraySync()).toEqual([
        [1, 4],
        [1, 4],
      ]);
      expect(at.cat([at.gt(x, 0), at.zeros([1, 3], { dtype: at.bool })]).arraySync()).toEqual([
        [1, 0, 1],
        [1, 1, 0],
        [0, 0, 0],
      ]);
      expect(at.gather(x, 1, tf.tensor([[2], [0]], undefined, 'int32')).arraySync()).toEqual([[3], [4]]);
    }));

  test('errors are ours, and leak nothing', () =>
    withoutLeaks(() => {
      const large = tf.tensor([2 ** 31 - 1], [1], 'int32');
      expect(at.add(large, 0).arraySync()).toEqual([2 ** 31 - 1]);
      expect(() => at.add(large, 1)).toThrow('2147483648 does not fit in int32');
      expect(() => at.bmm(matrix(), matrix())).toThrow(at.RuntimeError);
      expect(() => at.add(matrix(), 1, { out: matrix() })).toThrow(at.TypeError);
      expect(() => at.ones([1], { dtype: at.float64 })).toThrow('tfjs has no float64');
      expect(() => from_tfjs(tf.tensor(['text']))).toThrow(at.TypeError);
      expect(() => from_tfjs([1])).toThrow(at.TypeError);
      large.dispose();
      expect(() => at.neg(large)).toThrow('this tf.Tensor was disposed');
    }));

  test('a write on our side never reaches a tf.Tensor, and our tensors outlive a tidy', () => {
    const original = matrix();
    const ours = from_tfjs(original);
    ours.select(0, 1).zero_();
    const snapshot = to_tfjs(ours);
    ours.add_(1);
    expect(original.arraySync()).toEqual(matrix().arraySync());
    expect(snapshot.arraySync()).toEqual([
      [1, -2, 3],
      [0, 0, 0],
    ]);
    let survivor;
    tf.tidy(() => void (survivor = from_tfjs(matrix()).mul(2)));
    expect(survivor.sum().item()).toBe(10);
    expect(from_tfjs(tf.tensor([7], [1], 'int32')).dtype).toBe(torch.int32);
  });

  test('crossing over and back copies nothing', () => {
    const original = matrix();
    const back = to_tfjs(from_tfjs(original));
    if (backend === 'wasm') expect(back.dataId).toBe(original.dataId);
    else expect(back.dataSync().buffer).toBe(original.dataSync().buffer);
  });

  test('tf.grad differentiates our ops, to the second order and through several results', () =>
    withoutLeaks(() => {
      const x = matrix();
      const [ours, theirs] = [at, tf].map((library) => tf.grad((t) => library.sum(library.mul(library.sin(t), t))));
      expectClose(ours(x), theirs(x));
      expectClose(tf.grad((t) => tf.sum(ours(t)))(x), tf.grad((t) => tf.sum(theirs(t)))(x));
      const rows = (t) => at.unbind(t).reduce((first, second) => tf.mul(first, second));
      expect(tf.grad(rows)(x).arraySync()).toEqual([
        [4, 5, -6],
        [1, -2, 3],
      ]);
      expect(
        tf
          .grad(lift((t) => t.mul_(2).relu_()))(x)
          .arraySync(),
      ).toEqual([
        [2, 0, 2],
        [2, 2, 0],
      ]);
    }));

  test('a gradient passes through complex results, or tfjs says that it cannot', () =>
    withoutLeaks(() => {
      const spectral = (ops) => (t) => {
        const z = ops.fft.rfft(t);
        return ops.add(ops.sum(ops.abs(ops.mul(z, ops.exp(ops.div(z, 9))))), ops.sum(ops.mul(t, t)));
      };
      const want = tf.grad(lift(spectral(torch)))(matrix());
      const first = (t) => at.sum(at.abs(at.fft.rfft(t)));
      if (backend === 'wasm') return expect(() => first(matrix())).toThrow('has no complex tensors');
      expectClose(tf.grad(spectral(at))(matrix()), want);
      const twice = (loss) => tf.grad((t) => at.sum(at.square(tf.grad(loss)(t))))(matrix());
      expectClose(twice(spectral(at)), twice(lift(spectral(torch))));
      const mixed = [(t) => tf.real(at.fft.fft(t)), (t) => at.abs(tf.complex(t, t))];
      for (const part of mixed) expect(() => tf.grad((t) => at.add(t, part(t)))(matrix())).toThrow('gradient');
    }));

  test('from_tfjs warns where it cuts a gradient', () =>
    withoutLeaks(() => {
      const warnings = [];
      torch.set_warning_handler((message) => warnings.push(message));
      onTestFinished(() => torch.set_warning_handler(null));
      const copy = (t) => torch.scope(() => to_tfjs(from_tfjs(t)));
      copy(matrix());
      expect(warnings).toEqual([]);
      expectClose(tf.grad((t) => tf.add(t, copy(t)))(matrix()), tf.ones([2, 3]));
      expect(warnings).toEqual([expect.stringContaining('lift()')]);
    }));

  test('a tf.grad that throws leaves nothing behind', () =>
    withoutLeaks(() => {
      expect(() => tf.grad((t) => at.mm(at.exp(t), t))(matrix())).toThrow(at.RuntimeError);
    }));

  test('a tf.Tensor given to the main entry is named, with the way out', () =>
    withoutLeaks(() => {
      const hint = expect.stringContaining('from_tfjs');
      for (const call of [() => torch.exp(matrix()), () => torch.cat([matrix(), matrix()])]) {
        expect(call).toThrow(expect.objectContaining({ message: expect.stringContaining('tf.Tensor'), hint }));
      }
    }));

  test('an argument that has no derivative may still be a float tf.Tensor', () =>
    withoutLeaks(() => {
      const [mean, variance, target] = [tf.zeros([3]), tf.ones([3]), tf.tensor([0, 2], [2], 'int32')];
      const { batch_norm, nll_loss } = at.nn.functional;
      const loss = (t) => nll_loss(batch_norm(t, mean, variance, { eps: 3 }), target, variance);
      expectClose(
        tf.grad(loss)(matrix()),
        tf.tensor([
          [-0.25, 0, 0],
          [0, 0, -0.25],
        ]),
      );
    }));

  test("tfjs's optimizers train a lifted module as ours do", () => {
    const [lifted, plain] = [0, 1].map(() => (torch.manual_seed(0), new torch.nn.Linear(3, 2)));
    const [forward, x, optimizer] = [lift(lifted), matrix(), tf.train.sgd(0.01)];
    const counts = [0, 1, 2].map(() => {
      optimizer.minimize(() => tf.mean(tf.square(forward(x))), false, forward.variables);
      const count = tf.memory().numTensors;
      torch.scope(() => {
        plain.zero_grad();
        plain(from_tfjs(x)).square().mean().backward();
        torch.no_grad(() => plain.parameters().forEach((p) => p.sub_(p.grad, { alpha: 0.01 })));
      });
      return count;
    });
    torch.testing.assert_close(lifted.weight, plain.weight);
    expect(counts[2]).toBe(counts[1]);
    torch.no_grad(() => lifted.bias.zero_());
    forward(x);
    expect(forward.variables[1].arraySync()).toEqual([0, 0]);
  });

  test("a layer lists a module's nested results, and shows its present weights", () => {
    const lstm = new torch.nn.LSTM(3, 2, { batch_first: true });
    const inputs = tfl.input({ shape: [4, 3] });
    const model = tfl.model({ inputs, outputs: to_layer(lstm, tfl.layers.Layer).apply(inputs) });
    torch.nn.init.ones_(lstm.parameters()[0]);
    expectClose(model.getWeights()[0], tf.ones([8, 3]));
    const x = tf.ones([5, 4, 3]);
    const want = lstm(from_tfjs(x)).flat();
    expect(model.outputShape).toHaveLength(3);
    model.apply(x).forEach((output, position) => expectClose(output, to_tfjs(want[position])));
  });

  test('a module trains inside a tfjs-layers model', async () => {
    torch.manual_seed(0);
    const module = new torch.nn.Sequential(
      new torch.nn.Linear(1, 8),
      new torch.nn.Dropout(0.01),
      new torch.nn.Linear(8, 1),
    );
    const layers = [
      to_layer(module, tfl.layers.Layer, { inputShape: [1] }),
      tfl.layers.activation({ activation: 'linear' }),
    ];
    const model = tfl.sequential({ layers });
    model.compile({ loss: 'meanSquaredError', optimizer: tf.train.sgd(0.05) });
    expect([model.outputShape, model.countParams()]).toEqual([[null, 1], 25]);
    const x = tf.tensor([[-1], [0], [1], [2]]);
    const { history } = await model.fit(x, tf.sub(tf.mul(x, 2), 1), { epochs: 30, shuffle: false, verbose: 0 });
    expect(history.loss.at(-1)).toBeLessThan(history.loss[0] / 20);
    expectClose(model.predict(x), to_tfjs(module.eval()(from_tfjs(x))));
  });
});
