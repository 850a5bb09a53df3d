import { afterAll, beforeAll, expect, test } from 'vitest';
import { at, nn } from '#at';
import { readCases, recordingsIn } from './cases.js';
import { perform } from './replay/run.js';

beforeAll(() => at.set_warning_handler(() => {}));
afterAll(() => at.set_warning_handler(null));

const tensorsIn = (value) => [value].flat(2).filter((item) => item instanceof at.Tensor);
const layoutOf = (value) => tensorsIn(value).map(({ shape, dtype }) => `${dtype}[${shape}]`);
const toMeta = (value) => (value instanceof at.Tensor ? value.to('meta') : value);

test('each function gives meta results of the right sizes, or says that it needs data', () => {
  const [seen, needData] = [new Set(), []];
  for (const { steps } of recordingsIn('test/cases').flatMap((name) => readCases('test/cases', name))) {
    const position = steps.findIndex(({ f }) => f !== 'value');
    const step = steps[position];
    if (!step?.want || !/^(?!repr|same|value|item)[a-z][\w.]*$/.test(step.f) || seen.has(step.f)) continue;
    const inputs = steps.slice(0, position).map((one) => perform(one, []));
    const [onMeta, wanted] = [inputs.map(toMeta), layoutOf(perform(step, inputs))];
    if (wanted.length === 0) continue;
    seen.add(step.f);
    let got;
    try {
      got = at.device('meta', () => perform(step, onMeta));
    } catch (error) {
      expect(error.message, step.f).toMatch(/meta tensor/);
      needData.push(step.f);
      continue;
    }
    expect([step.f, layoutOf(got), tensorsIn(got).every(({ is_meta }) => is_meta)]).toEqual([step.f, wanted, true]);
  }
  expect(needData.length / seen.size).toBeLessThan(0.07);
});

test('a model too large for memory is built, run and differentiated without drawing a number', () => {
  const before = at.get_rng_state();
  const net = at.device(
    'meta',
    () => new nn.Sequential(new nn.Embedding(2 ** 20, 2 ** 16), new nn.TransformerEncoderLayer(2 ** 16, 8)),
  );
  const ids = at.zeros([4, 2], { dtype: at.int64, device: 'meta' });
  nn.functional.cross_entropy(net(ids).flatten(0, 1), ids.flatten()).backward();
  expect(net.parameters().every(({ grad }) => grad.is_meta)).toBe(true);
  expect(at.get_rng_state().equal(before)).toBe(true);
});

test.each([
  ['Linear', 2, 2],
  ['Conv2d', 1, 1, 1],
  ['BatchNorm1d', 2],
  ['InstanceNorm1d', 2, 1e-5, 0.1, true],
  ['PReLU'],
  ['EmbeddingBag', 2, 2],
  ['LSTM', 2, 2],
  ['RNN', 2, 2],
  ['RNNCell', 2, 2],
  ['GRUCell', 2, 2],
  ['MultiheadAttention', 2, 1],
  ['Transformer', 2, 1, 1, 1, 2],
])('%s takes the meta device', (name, ...args) => {
  const before = at.get_rng_state();
  const state = Object.values(new nn[name](...args, { device: 'meta' }).state_dict());
  expect([...new Set(state.map(({ device }) => device.type))]).toEqual(['meta']);
  expect(at.get_rng_state().equal(before)).toBe(true);
});

test('a failed call leaves the primitives and the default device as they were', () => {
  expect(() => at.device('meta', () => at.ones(2).add(at.ones(3)))).toThrow(at.RuntimeError);
  expect(at.ones(2).add(1).tolist()).toEqual([2, 2]);
});

test('a meta tensor cannot be saved', async () => {
  await expect(async () => at.serialize(at.ones(2, { device: 'meta' }))).rejects.toThrow('no data');
});
