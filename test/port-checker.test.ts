// Ports of `Original` in scripts/record/scenarios.py, each with a planted slip.
import { expect, test } from 'vitest';
import { at } from '#at';

const { nn } = at;
const F = nn.functional;
const [evaluated, trained] = await Promise.all(
  ['eval', 'training'].map((name) => at.load(`test/scenarios/${name}.safetensors`)),
);

class Port extends nn.Module {
  embed = new nn.Linear(8, 8);
  relu = new nn.ReLU({ inplace: true });
  norm = new nn.BatchNorm1d(8, { eps: 1e-3 });
  drop = new nn.Dropout(0.25);
  gelu = new nn.GELU();
  rnn = new nn.LSTM(8, 4);
  head = new nn.Linear(4, 2);
  between = (x) => F.gelu(x);

  forward(input, { floor, mask }) {
    const hidden = this.gelu(this.drop(this.norm(this.relu(this.embed(input)))));
    const [x, state] = this.rnn(this.between(this.embed(hidden)));
    return { logits: this.head(x).masked_fill(mask, floor), state };
  }
}

const check = (port, recording = evaluated, options = {}) =>
  at.testing.compare_modules(port, recording, { load_weights: true, print: false, ...options });
const withSlip = (fields) => check(Object.assign(new Port(), fields).eval());

test('a right port matches, through tuples, dicts, keywords and a module that is called twice', () => {
  const { first, layers, report } = withSlip({});
  expect(first).toBeNull();
  expect(report).toMatch(/The port matches\.$/);
  expect(layers.map(({ layer, call, part }) => `${layer} ${call} ${part}`)).toEqual(
    expect.arrayContaining(['embed 2 output', 'rnn 1 output[1][0]', ' 1 output.logits', ' 1 output.state[1]']),
  );
});

test('in training mode it gets the same dropout, and leaves the buffers and the generator alone', () => {
  const port = new Port();
  const random = at.get_rng_state();
  expect(check(port, trained).first).toBeNull();
  expect(port.norm.running_mean.equal(trained['state.norm.running_mean'])).toBe(true);
  expect(at.get_rng_state().equal(random)).toBe(true);
});

test('a transposed weight', () => {
  const port = new Port().eval();
  check(port);
  port.embed.weight.data = port.embed.weight.data.t();
  const { first } = check(port, evaluated, { load_weights: false });
  expect(first).toMatchObject({
    layer: 'embed',
    part: 'weight',
    how: 'values',
    detail: expect.stringContaining('transpose'),
  });
});

test('the wrong GELU, as a module or as a function', () => {
  expect(withSlip({ gelu: new nn.GELU('tanh') }).first).toMatchObject({ layer: 'gelu', part: 'output', how: 'values' });
  const { first } = withSlip({ between: (x) => F.gelu(x, { approximate: 'tanh' }) });
  expect(first).toMatchObject({ layer: 'rnn', part: 'input[0]', how: 'values' });
});

test('a wrong eps', () => {
  const { first, report } = withSlip({ norm: new nn.BatchNorm1d(8) });
  expect(first).toMatchObject({ layer: 'norm', part: 'output', how: 'values' });
  expect(report).toMatch(/norm is BatchNorm1d\(8, eps=1e-05.* here and BatchNorm1d\(8, eps=0\.001/);
});

test('a missing eval()', () => {
  const { first, report } = check(new Port());
  expect(first).toMatchObject({ layer: 'norm', how: 'values' });
  expect(report).toContain('call eval()');
});

test('a wrong shape, a wrong dtype, a NaN, a missing output and an error', () => {
  expect(withSlip({ between: (x) => F.gelu(x).unsqueeze(1) }).first).toMatchObject({ layer: 'rnn', how: 'shape' });
  expect(withSlip({ between: (x) => F.gelu(x).double() }).first).toMatchObject({ layer: 'rnn', how: 'dtype' });
  expect(withSlip({ between: (x) => x.mul(NaN) }).first).toMatchObject({ layer: 'rnn', how: 'values' });
  expect(withSlip({ forward: () => ({}) }).first).toMatchObject({ layer: '', part: 'output.logits', how: 'missing' });
  expect(withSlip({ between: (x) => x.view(7) }).first).toMatchObject({ layer: '', how: 'threw' });
});

test('refuses what is no recording', () => {
  expect(() => check(new Port(), 'eval.safetensors')).toThrow('not a recording');
  expect(() => check(new Port(), evaluated, { tolerance: 1 })).toThrow("unexpected keyword argument 'tolerance'");
});
