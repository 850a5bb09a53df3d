import { afterAll, beforeAll, expect, test } from 'vitest';
import { at } from '#at';
import { groupByOp, readCases, recordingsIn } from './cases.js';
import { perform } from './replay/run.js';

beforeAll(() => at.set_warning_handler(() => {}));
afterAll(() => at.set_warning_handler(null));

const isFloating = (value) => at.is_tensor(value) && value.is_floating_point();
const tensorsIn = (value) => [value].flat(3).filter(at.is_tensor);

/** What PyTorch refuses too: random numbers, running statistics, and results whose shape or type depends on values. */
const REFUSAL = /^(vmap:|Batch norm got|Batching rule not implemented)/;

/** A case's first call as a function of its floating inputs, with those inputs. */
function firstCall({ steps }) {
  const count = steps.findIndex(({ f }) => f !== 'value');
  const values = steps.slice(0, count).reduce((results, step) => [...results, perform(step, results)], []);
  const inputs = values.filter(isFloating);
  const run = (...given) =>
    tensorsIn(
      perform(
        steps[count],
        values.map((value) => given[inputs.indexOf(value)] ?? value),
      ),
    );
  return { inputs, run };
}

test('under vmap, every op gives what it gives for each example', () => {
  const cases = recordingsIn('test/cases').flatMap((family) => readCases('test/cases', family));
  const plain = cases.filter(
    ({ id, op, steps }) => id.startsWith('plain') && !steps.some((step) => step.raises) && !/empty|strided/.test(op),
  );
  const wrong = [];
  let compared = 0;
  for (const [op, [first]] of groupByOp(plain)) {
    const { inputs, run } = firstCall(first);
    // Each input alone is mapped, and then all of them.
    for (const mapped of new Set([...inputs.map((input) => [input]), inputs].filter((one) => one.length > 0))) {
      const examples = [1, 0.875].map((factor) =>
        inputs.map((input) => (mapped.includes(input) ? input.mul(factor) : input.clone())),
      );
      const stacked = inputs.map((input, i) =>
        mapped.includes(input) ? at.stack(examples.map((one) => one[i])) : input.clone(),
      );
      let wanted;
      try {
        wanted = examples.map((example) => run(...example));
      } catch {
        continue;
      }
      try {
        const got = at.vmap(
          run,
          inputs.map((input) => (mapped.includes(input) ? 0 : null)),
        )(...stacked);
        got.forEach((result, i) =>
          at.testing.assert_close(result, at.stack(wanted.map((one) => one[i])), {
            equal_nan: true,
            rtol: 1e-4,
            atol: 1e-4,
          }),
        );
        compared++;
      } catch (error) {
        if (!REFUSAL.test(error.message)) wrong.push(`${op} ${first.id}: ${error.message.slice(0, 100)}`);
      }
    }
  }
  expect(wrong).toEqual([]);
  expect(compared).toBeGreaterThan(900);
});
