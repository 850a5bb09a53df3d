import { existsSync, realpathSync } from 'node:fs';
import { Tensor, ValueError, checkValue } from '../at/core/index.js';
import { Reference } from '../at/export/format.js';
import type { Input } from '../at/export/inputs.js';
import { type TensorSummary, leavesOf, summarize } from '../at/inspect/file.js';
import { at } from '../index.js';

/** `batch['x'][0]` as a checkpoint's path to the same place, `batch.x.0`. */
const dotted = (path: string): string => path.replace(/\['?(.*?)'?\]/g, '.$1');

/** A file's values in the order that their names count, or null where they do not count from 0. */
function inCountedOrder(given: ReadonlyMap<string, unknown>): unknown[] | null {
  const [first = ''] = given.keys();
  const names = Array.from({ length: given.size }, (_, i) => first.replace(/\d{0,9}$/, '') + i);
  return names.every((name) => given.has(name)) ? names.map((name) => given.get(name)) : null;
}

/** The value of each input. One that was a constant on export may be left out. */
function match(inputs: readonly Input[], file: unknown): unknown[] {
  const given = new Map(leavesOf(file));
  const varying = inputs.filter(({ arg }) => arg instanceof Reference);
  const filled = (values: ReadonlyMap<Input, unknown>): unknown[] =>
    inputs.map((input) => {
      const value = values.has(input) ? values.get(input) : input.arg;
      // Only a pickle can hold a number that is no tensor.
      return input.dtype === null && value instanceof Tensor ? value.item() : value;
    });

  const nameOf = ({ path }: Input): string => (given.has(path) ? path : dotted(path));
  const named = inputs.filter((input) => given.has(nameOf(input)));
  if (named.length === given.size && varying.every((input) => named.includes(input))) {
    return filled(new Map(named.map((input) => [input, given.get(nameOf(input))])));
  }
  const isOrdered = Array.isArray(file) || (given.size === 1 && named.length === 0);
  const values = isOrdered ? [...given.values()] : inCountedOrder(given);
  const targets = [inputs, varying].find(({ length }) => length === values?.length);
  if (values && targets) return filled(new Map(targets.map((input, i) => [input, values[i]])));
  throw new ValueError(
    `the program takes [${varying.map(({ path }) => dotted(path)).join(', ')}], ` +
      `but the file of inputs holds [${[...given.keys()].slice(0, 50).join(', ')}]`,
    'give each input under its name, or all in order: as a tuple, or as input0, input1 and so on',
  );
}

function asTensor(value: unknown): Tensor {
  if (value instanceof Tensor) return value.detach();
  checkValue(
    typeof value !== 'string',
    'safetensors cannot hold the string that the program returns: write a .pt file',
  );
  const isFloat = typeof value === 'number' && !Number.isSafeInteger(value);
  return at.tensor(value as at.ScalarLike, isFloat ? { dtype: at.float64 } : {});
}

/** Runs a program on a file of inputs, writes its outputs, and lists the tensors written. */
export async function runProgram(model: string, inputs: string, output: string): Promise<readonly TensorSummary[]> {
  const isOutput = (path: string): boolean =>
    existsSync(path) && existsSync(output) && realpathSync(path) === realpathSync(output);
  checkValue(![model, inputs].some(isOutput), 'the output would replace the program or its inputs');

  const program = await at.export.load(model);
  const signature = program.executable.inputs;
  const args = signature.argumentsFrom(match(signature.leaves, await at.load(inputs)));
  const result = at.no_grad(() => ({ output: program.module<unknown>()(...args) }));
  const flat = (): [string, Tensor][] =>
    leavesOf(result).flatMap(([name, value]) => (value === null ? [] : [[name, asTensor(value)]]));
  const saved = /\.safetensors$/i.test(output) ? Object.fromEntries(flat()) : result.output;
  await at.save(saved, output);
  return summarize(saved).tensors;
}
