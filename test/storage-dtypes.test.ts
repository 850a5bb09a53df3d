import { expect, test } from 'vitest';
import { at } from '#at';
import { readCases, recordingsIn } from './cases.js';
import { perform } from './replay/run.js';

/** One plain call of each op. */
const calls = new Map(
  recordingsIn('test/cases')
    .flatMap((family) => readCases('test/cases', family))
    .filter(({ id, steps }) => id.startsWith('plain') && steps.every(({ raises }) => !raises))
    .map(({ op, steps }) => [op, steps]),
);

// These round between their products, as they do in PyTorch.
for (const op of ['linalg.multi_dot', 'linalg.matrix_power', 'nn.functional.affine_grid']) calls.delete(op);

/** The tensors that the call gives when each float32 input is first changed. */
function resultsOf(steps, change) {
  const results = [];
  at.manual_seed(0);
  for (const step of steps.slice(0, steps.findIndex(({ want }) => want !== undefined) + 1)) {
    const result = perform(step, results);
    results.push(step.f === 'value' && step.args[0]?.tensor?.dtype === 'float32' ? change(result) : result);
  }
  return [results.at(-1)].flat().filter((one) => one instanceof at.Tensor);
}

const ERRORS = [at.RuntimeError, at.TypeError, at.ValueError, at.IndexError, at.AssertionError];

/** Why the call is wrong, unless it refuses the dtype or answers as it does for a wide one. */
function faultOf(steps, narrowed, wide) {
  let got;
  try {
    got = resultsOf(steps, narrowed);
  } catch (error) {
    return ERRORS.some((kind) => error instanceof kind) ? null : String(error);
  }
  try {
    const wanted = resultsOf(steps, (x) => narrowed(x).to(wide));
    const comparable = (x) => x.to(x.is_complex() ? at.complex128 : at.float64);
    got.forEach((x, i) =>
      at.testing.assert_close(comparable(x), comparable(wanted[i].to(x.dtype)), { equal_nan: true }),
    );
    return null;
  } catch (error) {
    return String(error);
  }
}

test.each([
  // Half of the unsigned numbers have their top bit set.
  ['uint16', (x) => x.abs().mul(30000).long().to(at.uint16), at.int64],
  ['float8_e4m3fn', (x) => x.to(at.float8_e4m3fn), at.float32],
])('no op gives a wrong answer for %s', (_, narrowed, wide) => {
  at.set_warning_handler(() => {});
  const faults = [...calls].map(([op, steps]) => [op, faultOf(steps, narrowed, wide)]);
  at.set_warning_handler(null);
  expect(faults.filter(([, fault]) => fault !== null).map(String)).toEqual([]);
});

test('numpy() gives an unsigned array, and tensor() takes one', () => {
  const elements = Uint32Array.of(1, 2 ** 32 - 1);
  expect(at.tensor(elements, { dtype: at.uint32 }).numpy()).toEqual(elements);
  expect(at.tensor([2n ** 64n - 1n], { dtype: at.uint64 }).numpy()).toEqual(BigUint64Array.of(2n ** 64n - 1n));
});
