import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { at } from '#at';

const { autograd } = at;

test('anomaly mode names the op and the line where a NaN began', () => {
  const warnings = [];
  at.set_warning_handler((message) => warnings.push(message));
  const x = at.tensor([-1, 2], { requires_grad: true });
  const takeLog = () => x.log();
  const takeSquare = (y) => y.mul(y);
  let hint = '';
  try {
    autograd.detect_anomaly(() => takeSquare(takeLog()).sum().backward());
  } catch (error) {
    hint = error.hint;
  }
  at.set_warning_handler(null);
  expect(hint).toMatch(
    /result of Log, called\n +at takeLog .*training\.test\.ts[^]*gradient of Mul, called\n +at takeSquare/,
  );
  expect(warnings.at(-1)).toMatch(/^Error detected in MulBackward0\..*\n +at takeSquare/);
  expect(at.is_anomaly_enabled()).toBe(false);
});

test('a checkpoint runs once more in the backward pass, also after its scope has ended', () => {
  class Cube extends autograd.Function {
    static forward = (ctx, x) => ctx.save_for_backward(x) ?? x.pow(3);
    static backward = (ctx, grad) => grad.mul(ctx.saved_tensors[0].square()).mul(3);
  }
  const x = at.randn(3, { requires_grad: true });
  let runs = 0;
  const body = (y) => (runs++, Cube.apply(y.sin()).exp().sum());
  const [expected] = autograd.grad(body(x.mul(2)), x);
  const loss = at.scope(() => at.utils.checkpoint.checkpoint(body, x.mul(2)));
  at.testing.assert_close(autograd.grad(loss, x)[0], expected);
  expect(runs).toBe(3);
});

test('a checkpoint refuses a second run that differs from the first', () => {
  const { checkpoint } = at.utils.checkpoint;
  const x = at.randn(3, { requires_grad: true }).mul(2);
  let runs = 0;
  expect(() =>
    checkpoint((y) => (runs++ ? y.exp() : y.sin()), x)
      .sum()
      .backward(),
  ).toThrow('different tensors');
  const loss = checkpoint((y) => y.add(1).sin(), x).sum();
  x.add_(1);
  expect(() => loss.backward()).toThrow('modified by an inplace operation');
});

test('a subclass of TensorDataset has its own __getitem__ called', () => {
  class Doubled extends at.utils.data.TensorDataset {
    __getitem__(index) {
      return super.__getitem__(index).map((row) => row.mul(2));
    }
  }
  const [[batch]] = new at.utils.data.DataLoader(new at.utils.data.Subset(new Doubled(at.arange(4)), [3, 1]), 2);
  expect(batch.tolist()).toEqual([6, 2]);
});

test('5,000 steps in one synchronous loop keep no more memory than 500, within 20%', () => {
  const script = `
    import { at } from '#at';
    const net = new at.nn.Linear(32, 32, false);
    const optimizer = new at.optim.SGD(net.parameters(), { lr: 0.01, momentum: 0.9 });
    const x = at.randn(8, 32);
    for (let step = 1; step <= 5000; step++) {
      optimizer.zero_grad();
      net(x).square().mean().backward();
      optimizer.step();
      if (step !== 500 && step !== 5000) continue;
      gc();
      gc();
      const { heapUsed, arrayBuffers } = process.memoryUsage();
      console.log(heapUsed + arrayBuffers);
    }`;
  const { stdout } = spawnSync(process.execPath, ['--expose-gc', '--input-type=module', '-e', script], {
    encoding: 'utf8',
  });
  const [early, late] = stdout.split('\n').map(Number);
  expect(late / early).toBeLessThan(1.2);
});

test.each([
  (out) => at.add(out, 1, { out }),
  (out) => at.mm(at.eye(2), at.eye(2), { out }),
  (out) => at.cat([at.ones(1, 2), at.ones(1, 2)], { out }),
  (out) => at.sort(at.eye(2), { out: [out, at.zeros(2, 2, { dtype: at.int64 })] }),
  (out) => at.zeros([2], { out: out.index(0) }),
])('%s counts as a change to a saved tensor', (write) => {
  const saved = at.ones(2, 2);
  const loss = at.ones(2, 2, { requires_grad: true }).mul(saved).sum();
  write(saved);
  expect(saved._version).toBeGreaterThan(0);
  expect(() => loss.backward()).toThrow('modified by an inplace operation');
});
