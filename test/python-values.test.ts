// Translated Python passes dicts as Maps, any iterable for a list, frozen arrays for tuples, and boxed whole floats.
import { describe, expect, test } from 'vitest';
import { at, nn } from '#at';
import * as py from 'tfjs-aten/python';
import { OrderedDict, namedtuple } from 'tfjs-aten/python/stdlib/collections';

const [{ optim }, { data }, one] = [at, at.utils, at.Scalar.float(1)];
const { lr_scheduler } = optim;
const dict = (fields) => new py.Dict(fields);
const tuple = (...items) => Object.freeze(items);
function* each(...items) {
  yield* items;
}

/** The same state as translated code holds it. */
function pythonic(value) {
  if (Array.isArray(value)) return tuple(...value.map(pythonic));
  if (value?.constructor !== Object) return value;
  return new py.Dict(Object.entries(value).map(([key, item]) => [key, pythonic(item)]));
}

const weights = () => [at.ones(2, { requires_grad: true }), at.ones(2, { requires_grad: true })];

test.each([
  [
    () => new nn.Conv2d(1, 1, each(1, 2), { stride: tuple(2, 1), bias: 0 }),
    () => new nn.Conv2d(1, 1, [1, 2], { stride: [2, 1], bias: false }),
  ],
  [() => new nn.Linear(2, 2, { bias: null }), () => new nn.Linear(2, 2, false)],
  [() => new nn.LayerNorm(new Set([2, 3]), one), () => new nn.LayerNorm([2, 3], 1)],
  [
    () => new nn.Sequential(new OrderedDict([tuple('b', new nn.Tanh())])),
    () => new nn.Sequential({ b: new nn.Tanh() }),
  ],
  [() => new nn.ModuleDict(dict({ b: new nn.Tanh() })), () => new nn.ModuleDict({ b: new nn.Tanh() })],
  [() => new nn.ModuleList({ modules: each(new nn.Tanh()) }), () => new nn.ModuleList([new nn.Tanh()])],
  [() => new nn.ParameterDict(dict({ b: at.ones(1), a: at.ones(1) })).keys(), () => ['a', 'b']],
  [() => new nn.ParameterDict(new OrderedDict({ b: at.ones(1), a: at.ones(1) })).keys(), () => ['b', 'a']],
  [() => nn.init.constant_(at.empty(2), one), () => at.ones(2)],
  [
    () => nn.utils.rnn.pad_sequence(each(at.ones(1), at.ones(2))),
    () => nn.utils.rnn.pad_sequence([at.ones(1), at.ones(2)]),
  ],
  [() => [...new nn.PReLU().state_dict({ destination: dict({}) }).keys()], () => ['weight']],
  [
    () => new optim.Adam({ params: each(...weights()), lr: one, betas: tuple(0.5, 0.6) }),
    () => new optim.Adam(weights(), 1, [0.5, 0.6]),
  ],
  [() => new optim.SGD(each(dict({ params: each(...weights()), lr: one }))), () => new optim.SGD(weights(), 1)],
  [() => [...new data.DataLoader({ dataset: tuple(1, 2, 3), batch_size: 2, drop_last: 1 })], () => at.tensor([1, 2])],
  [() => [...new data.Subset({ dataset: tuple(4, 5, 6), indices: py.range(1, 3) })], () => [5, 6]],
  [() => data.random_split({ dataset: tuple(4, 5), lengths: each(1, 1) }).map(({ length }) => length), () => [1, 1]],
  [() => [...new data.WeightedRandomSampler(each(0, one), 2)], () => [1, 1]],
  [() => new data.DataLoader(tuple(1, 2), { sampler: new Set([1]) }).length, () => 1],
])('%s', (translated, byHand) => {
  expect(String(translated())).toBe(String(byHand()));
});

test('a module takes its members and its state by keyword, and a whole checkpoint is still refused', () => {
  const net = new nn.PReLU();
  net.register_buffer({ name: 'count', tensor: at.ones(1), persistent: false });
  net.load_state_dict({ state_dict: dict({ weight: at.ones(1) }), strict: true });
  expect([net.weight.item(), net.count.item()]).toEqual([1, 1]);
  expect(() => net.load_state_dict({ state_dict: net.state_dict(), epoch: 1 })).toThrow('Unexpected key(s)');
});

test.each([
  ['StepLR', { step_size: one, gamma: 0.5 }, { step_size: 1, gamma: 0.5 }],
  ['MultiStepLR', { milestones: each(one, 2.5) }, { milestones: [1] }],
  ['LambdaLR', { lr_lambda: each(() => one) }, { lr_lambda: () => 1 }],
  ['CosineAnnealingWarmRestarts', { T_0: 3, eta_min: at.Scalar.float(0) }, { T_0: 3 }],
  ['OneCycleLR', { max_lr: tuple(one), total_steps: 9 }, { max_lr: 1, total_steps: 9 }],
])('%s schedules, saves and resumes as it does with plain values', (name, translated, byHand) => {
  const [ours, theirs] = [new optim.SGD(weights(), 1), new optim.SGD(weights(), 1)];
  ours.param_groups[0].lr = one;
  const [scheduler, twin] = [
    new lr_scheduler[name]({ optimizer: ours, ...translated }),
    new lr_scheduler[name](theirs, byHand),
  ];
  for (let step = 0; step < 3; step++) twin.step();
  scheduler.step(null);
  const saved = [ours.state_dict(), scheduler.state_dict()].map(pythonic);
  scheduler.step({ epoch: null });
  ours.load_state_dict(saved[0]);
  scheduler.load_state_dict(saved[1]);
  for (let step = 0; step < 2; step++) scheduler.step();
  expect(scheduler.get_last_lr()).toEqual(twin.get_last_lr());
});

test('schedulers are chained from any iterable, and a metric may be a whole float', () => {
  const optimizer = new optim.SGD(weights(), 1);
  const halving = () => new lr_scheduler.ExponentialLR(optimizer, 0.5);
  new lr_scheduler.ChainedScheduler({ schedulers: each(halving(), halving()) }).step();
  const plateau = new lr_scheduler.ReduceLROnPlateau({ optimizer, patience: 0, factor: 0.5 });
  for (const metric of [one, { metrics: one }]) plateau.step(metric);
  expect(optimizer.param_groups[0].lr).toBe(0.125);
  expect(new lr_scheduler.SequentialLR(optimizer, each(halving(), halving()), tuple(1)).get_last_lr()).toEqual([1]);
});

test('a batch keeps the classes of its dicts and named tuples', () => {
  const Pair = namedtuple('Pair', 'x y');
  const batch = data.default_collate([1, 2].map((x) => new OrderedDict({ pair: new Pair(x, one) })));
  expect(batch).toBeInstanceOf(OrderedDict);
  expect(String(batch.get('pair').y)).toBe('tensor([1., 1.], dtype=torch.float64)');
  expect(() => data.default_collate([dict({ a: 1 }), dict({})])).toThrow(at.KeyError);
});

describe('an asynchronous dataset', () => {
  class Slow extends data.Dataset {
    __len__ = () => 5;
    async __getitem__(index) {
      await new Promise((resolve) => setTimeout(resolve, 5 - index));
      return [at.tensor([index]), index];
    }
  }
  const collected = async (loader) => {
    const batches = [];
    for await (const batch of loader) batches.push(String(batch));
    return batches;
  };

  test('is read with for await, in the order that a synchronous one has', async () => {
    const rows = new data.TensorDataset(at.arange(5).view(5, 1), at.arange(5));
    const [slow, plain] = [new Slow(), rows].map(
      (dataset) => new data.DataLoader(new data.ConcatDataset([new data.Subset(dataset, [4, 2]), dataset]), 3, true),
    );
    at.manual_seed(0);
    const expected = Array.from(plain, String);
    at.manual_seed(0);
    expect(await collected(slow)).toEqual(expected);
  });

  test('may be a stream', async () => {
    class Stream extends data.IterableDataset {
      async *[Symbol.asyncIterator]() {
        yield* [1, 2, 3];
      }
    }
    expect(await collected(new data.DataLoader(new Stream(), 2))).toEqual(['tensor([1, 2])', 'tensor([3])']);
  });

  test('passes its errors on, and refuses a plain for', async () => {
    const failing = { __len__: () => 2, __getitem__: () => Promise.reject(new Error('no such file')) };
    await expect(collected(new data.DataLoader(failing, 2))).rejects.toThrow('no such file');
    expect(() => [...new data.DataLoader(failing)]).toThrow('asynchronous');
  });
});
