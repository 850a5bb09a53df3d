import '@tensorflow/tfjs-backend-wasm';
import * as tf from '@tensorflow/tfjs-core';
import { beforeAll, expect, test } from 'vitest';
import { at } from '#at';
import { readCases } from '../cases.js';
import { type RecordedProgram, argumentsOf, moduleOf, replay } from './replay.js';

const programs = readCases('test/export', 'programs') as unknown as RecordedProgram[];

beforeAll(() => tf.setBackend('wasm'));

test.each(programs)("$op gives PyTorch's answers on a backend with its own heap", async (program) => {
  const module = await moduleOf(program);
  expect(() => at.no_grad(() => replay(module, program))).not.toThrow();
});

test('a run holds few values at a time, and leaves only its result', async () => {
  const program = programs.find(({ op }) => op === 'recurrent decomposed')!;
  const [module, args] = [await moduleOf(program), argumentsOf(program.calls[0])];
  const run = () => (module(...args) as at.Tensor).dispose();
  at.no_grad(run);
  const before = tf.memory().numTensors;
  const peakOf = async (body: () => void) =>
    Math.max(...(await tf.profile(body)).kernels.map((kernel) => kernel.totalTensorsSnapshot)) - before;
  const peak = await peakOf(() => at.no_grad(run));
  expect(tf.memory().numTensors).toBe(before);
  // Autograd keeps every value until the run ends.
  expect(peak).toBeLessThan((await peakOf(run)) / 2);
});
