// scripts/record/autocast.py ran the plain cases under PyTorch's autocast, on float32 inputs and on bfloat16 ones.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { at } from '#at';
import { readCases, recordingsIn } from './cases.js';
import { perform } from './replay/run.js';

beforeAll(() => at.set_warning_handler(() => {}));
afterAll(() => at.set_warning_handler(null));

function resultDtypes(steps, dtype) {
  const results = [];
  try {
    for (const step of steps) {
      const result = at.autocast('cpu', () => perform(step, results));
      if ('want' in step && step.f !== 'value')
        return [result]
          .flat(3)
          .filter(at.is_tensor)
          .map((one) => one.dtype)
          .join(' ');
      results.push(step.f === 'value' && result?.dtype === at.float32 ? result.to(dtype) : result);
    }
  } catch (error) {
    return String(error);
  }
}

// docs/differences.md gives the reasons.
const DIFFERING = /^(linalg\.(pinv|polar)|_convolution|conv_transpose1d|fake_quantize_per_tensor_affine) /;

test("every op's result has PyTorch's dtype under autocast", () => {
  const recorded = JSON.parse(gunzipSync(readFileSync('test/scenarios/autocast.json.gz')).toString());
  const compared = recordingsIn('test/cases').flatMap((family) =>
    readCases('test/cases', family).flatMap(({ id, op, steps }) =>
      (recorded[op]?.[`${family} ${id}`] ?? []).flatMap((wanted, i) => {
        const dtype = [at.float32, at.bfloat16][i];
        return wanted === null ? [] : { call: `${op} ${id} ${dtype}`, wanted, got: resultDtypes(steps, dtype) };
      }),
    ),
  );
  expect(compared.length).toBeGreaterThan(1000);
  expect(compared.filter(({ call, wanted, got }) => wanted !== got && !DIFFERING.test(call))).toEqual([]);
});
