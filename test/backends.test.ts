import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import '@tensorflow/tfjs-backend-wasm';
import * as tf from '@tensorflow/tfjs-core';
import { beforeAll, describe, expect, test } from 'vitest';
import { at } from '#at';
import { expectSoundPasses } from './backends/expectations.js';
import { MODEL_NAMES, measure } from './backends/models.js';
import { groupByOp, readCases, recordingsIn } from './cases.js';
import { perform, runCase } from './replay/run.js';

tf.enableProdMode();

const use = async (backend) => expect(await tf.setBackend(backend)).toBe(true);
const tensorCount = () => tf.memory().numTensors;
const FREED = "this tensor's memory was freed";

describe.each(['cpu', 'wasm'])('on %s', (backend) => {
  beforeAll(() => use(backend));

  test("tfjs's traps are avoided", () => {
    const reports = readCases('test/cases', 'tfjs_traps').map((recorded) => runCase(recorded)?.report);
    expect(reports.filter(Boolean)).toEqual([]);
  });

  test('long sums and running totals do not drift', () => {
    const tenths = at.full([2e6], 0.1);
    expect(tenths.sum().item()).toBeCloseTo(2e5, 0);
    expect(tenths.narrow(0, 0, 1e5).cumsum(0).select(0, -1).item()).toBeCloseTo(1e4, 2);
    expect(at.arange(0, 1000, 0.1).select(0, -1).item()).toBeCloseTo(999.9, 3);
  });

  test('float32 work shows in tf.profile', async () => {
    const x = at.randn(2, 3, 3);
    const { kernelNames } = await tf.profile(() => void at.bmm(x, x).add(1).exp());
    expect(kernelNames).toEqual(expect.arrayContaining(['BatchMatMul', 'Add', 'Exp']));
  });

  test('writing one element runs no kernel over the whole tensor', async () => {
    const large = at.zeros(1e5);
    const { kernels } = await tf.profile(() => void large.select(0, 7).fill_(3).add_(1));
    const made = kernels.filter(({ name }) => name !== 'Reshape').flatMap(({ outputShapes }) => outputShapes.flat());
    expect(Math.max(...made)).toBe(1);
    expect(large.sum().item()).toBe(4);
  });

  test('a report names what fell back, and why', () => {
    const x = at.randn(4);
    const report = at.backend_report(() => [x.add(x), x.mul(x), x.neg(), x.argsort(), x.double()].length);
    expect(report).toMatchObject({ result: 5, float32_calls: 4, tfjs_share: 0.75 });
    expect(report.fallbacks).toContainEqual({ primitive: 'argSort', reason: 'tfjs misplaces NaN and ties', calls: 1 });
    expect(report.fallbacks).toContainEqual({ primitive: 'copy', reason: 'tfjs has no float64', calls: 1 });
  });

  test('a kernel that fails leaves the call to the host', () => {
    const stock = tf.getKernel('Neg', backend);
    tf.unregisterKernel('Neg', backend);
    at.set_warning_handler(() => {});
    try {
      const { result, fallbacks } = at.backend_report(() => at.ones(2).neg());
      expect([result.tolist(), fallbacks[0].reason.slice(0, 11)]).toEqual([[-1, -1], 'tfjs failed']);
    } finally {
      tf.registerKernel(stock);
    }
  });

  // The host would give the right answer all the same, and so hide a broken lowering.
  test('no lowering throws on the first case of each op', () => {
    at.set_warning_handler(() => {});
    const sample = groupByOp(recordingsIn('test/cases').flatMap((family) => readCases('test/cases', family)));
    const { fallbacks } = at.backend_report(() => sample.forEach(([, [first]]) => at.scope(() => runCase(first))));
    expect(fallbacks.filter(({ reason }) => reason.startsWith('tfjs failed'))).toEqual([]);
  });

  test.each(MODEL_NAMES)('a %s runs as tfjs ops, and trains in flat memory', async (name) => {
    await use('aten');
    const reference = await measure(name);
    await use(backend);
    expectSoundPasses(await measure(name), reference);
  });
});

test('a lowering that throws warns once, and one that declines does not warn', async () => {
  await use('cpu');
  const warnings = [];
  at.set_warning_handler((message) => warnings.push(message));
  const stock = tf.getKernel('Sqrt', 'cpu');
  tf.unregisterKernel('Sqrt', 'cpu');
  try {
    const roots = [at.full([2], 4.5).sub(0.5).sqrt(), at.ones(3).sqrt(), at.ones(1).double().exp().floor()];
    expect(roots.map((root) => root.tolist())).toEqual([[2, 2], [1, 1, 1], [2]]);
    expect(warnings).toEqual([expect.stringMatching(/^sqrt runs on the host.*tfjs failed: Kernel 'Sqrt' not/)]);
  } finally {
    tf.registerKernel(stock);
    at.set_warning_handler(null);
  }
});

test('on cpu nobody disposes anything', async () => {
  await use('cpu');
  const before = tensorCount();
  at.randn(3, 3).matmul(at.ones(3, 3)).softmax(0);
  expect(tensorCount()).toBe(before);
});

test('a tensor that nobody freed leaves the wasm heap once it is collected', async () => {
  await use('wasm');
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  const held = new WeakRef(at.ones(1e6).add(1));
  const peak = tf.memory().numBytes;
  await expect.poll(() => (collect(), peak - tf.memory().numBytes), { timeout: 10_000 }).toBeGreaterThanOrEqual(8e6);
  expect(held.deref()).toBeUndefined();
});

test('a full wasm heap leaves the work to the host', async () => {
  await use('wasm');
  const { state } = tf.engine();
  state.numBytes += 2 ** 31;
  const { result, fallbacks } = at.backend_report(() => at.ones(2).add(1));
  state.numBytes -= 2 ** 31;
  expect([result.tolist(), fallbacks[0].reason]).toEqual([[2, 2], expect.stringContaining('heap is full')]);
});

test('no op or backward pass needs a tensor that the scope of an earlier step has freed', async () => {
  await use('aten');
  at.set_warning_handler(() => {});
  const cases = recordingsIn('test/cases').flatMap((family) => readCases('test/cases', family));
  const sample = groupByOp(cases.filter(({ id }) => /^(grad|program)/.test(id))).map(([, [first]]) => first);
  const broken = sample.filter(({ steps }) => {
    const results = [];
    for (const step of steps) {
      try {
        results.push(at.scope(() => perform(step, results)));
      } catch (error) {
        if (error.message.includes(FREED)) return true;
        results.push(undefined);
      }
    }
    return false;
  });
  expect(broken.map(({ op }) => op)).toEqual([]);
});

test('live tensors and their views stay valid when the backend changes', async () => {
  const total = at.zeros(2, 2);
  const row = total.select(0, 1);
  for (const backend of ['wasm', 'cpu', 'wasm', 'aten', 'wasm']) {
    await use(backend);
    total.add_(1);
    row.mul_(2);
    total.add_(0);
  }
  await use('aten');
  expect(total.tolist()).toEqual([
    [5, 5],
    [62, 62],
  ]);
});

test('a backend that is still starting leaves the work to the host', async () => {
  let finish;
  tf.registerBackend('slow', () => new Promise((resolve) => (finish = resolve)), 0);
  const starting = tf.setBackend('slow');
  expect(at.ones(2).add(1).tolist()).toEqual([2, 2]);
  finish(new tf.KernelBackend());
  await starting;
  expect(at.backend_report(() => at.ones(2)).fallbacks[0].reason).toContain('the slow backend');
});

describe.each(['aten', 'wasm'])('memory on %s', (backend) => {
  beforeAll(() => use(backend));
  const perTensor = backend === 'wasm' ? 1 : 0;

  test('a scope frees all but what it returns or keeps, also when it throws', () => {
    const before = tensorCount();
    let lost, kept;
    const { nested } = at.scope(() => {
      lost = at.ones(2).add(1);
      kept = at.keep(lost.mul(2));
      return { nested: [new Map([[0, at.scope(() => lost.add(1))]])] };
    });
    expect(() => at.scope(() => at.ones(2).add(at.ones(3)))).toThrow(at.RuntimeError);
    expect(tensorCount()).toBe(before + 2 * perTensor);
    expect([nested[0].get(0).tolist(), kept.tolist()]).toEqual([
      [3, 3],
      [4, 4],
    ]);
    for (const misuse of [() => lost.tolist(), () => lost.add(1), () => lost.zero_()]) expect(misuse).toThrow(FREED);
    expect(() => at.scope(async () => 1)).toThrow(at.TypeError);
  });

  test('older tensors survive, with what was written or assigned to them', () => {
    const [cache, first, second] = [at.zeros(2, 2), at.zeros(2), at.zeros(2)];
    at.scope(() => {
      cache
        .add_(1)
        .select(1, 0)
        .copy_(at.full([2], 7));
      first.data = first.add(1);
      second.data = second.add(2);
    });
    at.scope(() => void ([first.data, second.data] = [second.data, first.data]));
    expect([cache, first, second].map((x) => x.tolist())).toEqual([
      [
        [7, 1],
        [7, 1],
      ],
      [2, 2],
      [1, 1],
    ]);
  });

  test('a result takes along what its backward pass needs, until it is disposed', () => {
    const x = at.tensor([1, 2], { requires_grad: true });
    x.mul(1).dispose();
    const before = tensorCount();
    const forward = () =>
      at.scope(() =>
        at
          .scope(() => x.mul(2).square())
          .square()
          .sum(),
      );
    forward().dispose();
    expect(tensorCount()).toBe(before);
    forward().backward();
    expect(x.grad.tolist()).toEqual([64, 512]);
  });

  test('a gradient lasts as long as its tensor, or until it is replaced', () => {
    const weight = at.ones(2, { requires_grad: true });
    const counts = [0, 1, 2].map(() => {
      weight.grad = null;
      at.scope(() =>
        weight
          .mul(at.ones(2, { requires_grad: true }))
          .sum()
          .backward(),
      );
      return tensorCount();
    });
    expect([counts[2], weight.grad.tolist()]).toEqual([counts[0], [1, 1]]);
  });

  test("parameters made in a scope survive it, and so does the state of a user's optimizer", () => {
    class Averaging extends at.optim.Optimizer {
      step() {
        const state = this.state.get(layer.bias);
        state.sum = layer.bias.detach().add(state.sum ?? 0);
      }
    }
    let layer;
    at.scope(() => void at.nn.init.ones_((layer = new at.nn.Linear(2, 2)).bias));
    const optimizer = new Averaging(layer.parameters(), {});
    const counts = [0, 1, 2].map(() => (at.scope(() => optimizer.step()), tensorCount()));
    expect([counts[2], optimizer.state.get(layer.bias).sum.tolist()]).toEqual([counts[0], [3, 3]]);
  });

  test("a loop over a DataLoader's batches stays flat, and they stay valid", () => {
    const { DataLoader, Dataset } = at.utils.data;
    class Scaled extends Dataset {
      __len__ = () => 8;
      __getitem__ = (i) => ({ x: at.full([3], 0.5).mul(i) });
    }
    const [counts, batches] = [new Set([tensorCount()]), []];
    for (const batch of new DataLoader(new Scaled(), { batch_size: 2 })) {
      counts.add(tensorCount());
      at.scope(() => void batch.x.mul(2));
      batches.push(batch);
    }
    expect(counts.add(tensorCount()).size).toBe(1);
    expect(batches.map(({ x }) => x.sum().item())).toEqual([1.5, 7.5, 13.5, 19.5]);
  });

  test('dispose and using free a result, and an op frees its own temporaries', () => {
    const [x, weight] = [at.ones(2, 2, 3), at.ones(4, 3)];
    const before = tensorCount();
    {
      using y = at.nn.functional.linear(x, weight);
      using z = at.logsumexp(y, 1);
      using view = x.select(0, 1);
      expect([z.shape, view.shape]).toEqual([
        [2, 4],
        [2, 3],
      ]);
    }
    expect(tensorCount()).toBe(before);
    expect(x.tolist().flat(2)).toHaveLength(12);
    x.dispose();
    x.dispose();
    expect(() => x.sum()).toThrow(FREED);
  });

  test('after to_host, reading waits for nothing', async () => {
    const x = await at.ones(2, 3).mul(2).t().to_host();
    expect(at.backend_report(() => [x.tolist(), String(x)])).toMatchObject({ read_backs: 0 });
    const pending = at.ones(2).mul(2);
    const read = pending.to_host();
    pending.add_(1);
    expect((await read).tolist()).toEqual([3, 3]);
  });
});

describe.each(['aten', 'wasm'])('what a scope spares on %s', (backend) => {
  beforeAll(() => use(backend));
  const madeInScope = () => {
    let model;
    at.scope(() => void at.nn.init.ones_((model = new at.nn.Linear(1, 2)).bias));
    return model;
  };

  test('a tensor taken from a parameter outlives the parameter being replaced', () => {
    const replacements = [(model) => model.double(), (model) => at.scope(() => void model.double())];
    const takings = [(model) => model.state_dict().bias, ({ bias }) => bias.data, ({ bias }) => bias.view(2)];
    for (const replace of replacements) {
      for (const take of takings) {
        const model = madeInScope();
        const taken = take(model);
        replace(model);
        at.scope(() => 0);
        expect(taken.tolist()).toEqual([1, 1]);
      }
    }
    const model = madeInScope();
    at.scope(() => {
      const taken = model.bias.detach();
      at.scope(() => void model.double());
      expect(taken.tolist()).toEqual([1, 1]);
    });
  });

  test('a parameter that each step replaces does not pile up', () => {
    const { bias } = madeInScope();
    const counts = [0, 1, 2].map(() => (at.scope(() => void (bias.data = bias.data.add(1))), tensorCount()));
    expect([counts[2], bias.tolist()]).toEqual([counts[0], [4, 4]]);
  });

  test('a checkpoint keeps what its function captured', () => {
    const x = at.tensor([1, 2], { requires_grad: true });
    const loss = at.scope(() => {
      const [factor, number] = [x.detach().add(1), at.ones([]).mul(2)];
      return at.utils.checkpoint.checkpoint((y) => y.mul(factor).mul(number.item()).square(), x).sum();
    });
    loss.backward();
    expect(x.grad.tolist()).toEqual([32, 144]);
  });

  test('a kept result keeps what its backward pass needs, until it is disposed', () => {
    const x = at.tensor([1, 2], { requires_grad: true });
    const forward = () => {
      let loss;
      at.scope(() => {
        const doubled = x.mul(2);
        at.scope(() => void (loss = at.keep(doubled.square().sum())));
      });
      return loss;
    };
    forward().dispose();
    const before = tensorCount();
    forward().dispose();
    expect(tensorCount()).toBe(before);
    forward().backward();
    expect(x.grad.tolist()).toEqual([8, 16]);
  });

  test('a scope inside vmap spares its batched result', () => {
    expect(
      at
        .vmap((x) => at.scope(() => x.add(1).mul(2)))(at.ones(2))
        .tolist(),
    ).toEqual([4, 4]);
  });
});
