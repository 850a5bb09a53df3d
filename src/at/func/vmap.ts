import {
  type Dynamic,
  Tensor,
  check,
  checkType,
  checkValue,
  isNone,
  isTensor,
  leavesOf,
  range,
  withLeaves,
} from '../core/index.js';
import { type Values, signature } from '../dispatch/python-signature.js';
import { isKeywords } from '../dispatch/signature.js';
import { default_generator } from '../ops/random/state.js';
import { cat } from '../ops/shapes/join.js';
import { type Level, type Randomness, batched, isBatched, levels, outside, stackedAt } from './batching/levels.js';
import { withBatching } from './batching/mode.js';
import { classOf, formatSpec, formatTree, leavesLike } from './structure.js';

type Callable = (...args: Dynamic[]) => unknown;

const formatDims = (dims: unknown): string => formatTree(dims, (dim) => (isNone(dim) ? 'None' : String(dim)));
const isDim = (dim: unknown): dim is number | null | undefined => isNone(dim) || Number.isInteger(dim);

export function randomnessOf(given: unknown): Randomness {
  check(
    given === 'error' || given === 'different' || given === 'same',
    `Only allowed values for randomness are 'error', 'different', or 'same'. Got ${given}`,
  );
  return given;
}

/** A tensor of the innermost level, whose examples lie along `dim` of the given one. */
export const addBatchDim = (tensor: Tensor, dim: number): Tensor =>
  outside((level) => batched(dim === 0 ? tensor : tensor.movedim(dim, 0), level));

/** The examples of the innermost level, stacked along `dim`. */
export const removeBatchDim = (tensor: Tensor, dim: number): Tensor =>
  outside((level) => (dim === 0 ? stackedAt(tensor, level) : stackedAt(tensor, level).movedim(0, dim)));

/** Each leaf of the arguments with the dimension to map over, or null. */
function mappedInputs(name: string, args: readonly unknown[], inDims: unknown): [unknown, number | null][] {
  const caller = `vmap(${name}, in_dims=${formatDims(inDims)}, ...)(<inputs>): `;
  checkValue(
    Number.isInteger(inDims) || Array.isArray(inDims),
    `${caller}expected \`in_dims\` to be int or a (potentially nested) tuple matching the structure of inputs, ` +
      `got: ${classOf(inDims)}.`,
  );
  checkValue(
    args.length > 0,
    `vmap(${name})(<inputs>): got no inputs. Maybe you forgot to add inputs, or you are trying to vmap over a function ` +
      'with no inputs. The latter is unsupported.',
  );
  const dims = leavesLike(inDims, args, true);
  checkValue(
    dims,
    () =>
      `${caller}in_dims is not compatible with the structure of \`inputs\`. in_dims has structure ${formatSpec(inDims)} ` +
      `but inputs has structure ${formatSpec(args)}.`,
  );
  return leavesOf(args).map((input, i) => {
    const dim = dims[i];
    checkValue(
      isDim(dim),
      `${caller}Got in_dim=${dim} for an input but in_dim must be either an integer dimension or None.`,
    );
    if (isNone(dim)) return [input, null];
    checkValue(
      input instanceof Tensor,
      () =>
        `${caller}Got in_dim=${dim} for an input but the input is of type ${classOf(input)}. We cannot vmap over ` +
        'non-Tensor arguments, please use None as the respective in_dim',
    );
    const { ndim } = input;
    checkValue(
      dim >= -ndim && dim < ndim,
      `${caller}Got in_dim=${dim} for some input, but that input is a Tensor of dimensionality ${ndim} so expected ` +
        `in_dim to satisfy -${ndim} <= in_dim < ${ndim}.`,
    );
    return [input, dim];
  });
}

function batchSize(inputs: readonly [unknown, number | null][]): number {
  const sizes = inputs.flatMap(([input, dim]) => (dim === null ? [] : (input as Tensor).size(dim)));
  checkValue(sizes.length > 0, 'vmap: Expected at least one Tensor to vmap over');
  checkValue(
    sizes.every((size) => size === sizes[0]),
    `vmap: Expected all tensors to have the same size in the mapped dimension, got sizes [${sizes.join(', ')}] for the ` +
      'mapped dimension',
  );
  return sizes[0];
}

function outputDims(name: string, output: unknown, outDims: unknown): (number | null | undefined)[] {
  const isLone = output instanceof Tensor && Array.isArray(outDims) && outDims.length === 1;
  const dims = leavesLike(isLone ? outDims[0] : outDims, output, true);
  checkValue(
    dims,
    () =>
      `vmap(${name}, ..., out_dims=${formatDims(outDims)})(<inputs>): out_dims is not compatible with the structure of ` +
      `\`outputs\`. out_dims has structure ${formatSpec(outDims)} but outputs has structure ${formatSpec(output)}.`,
  );
  return dims as (number | null)[];
}

function unbatched(name: string, output: unknown, dim: number | null | undefined, level: Level): unknown {
  if (isNone(dim)) {
    checkValue(
      !isBatched(output, level),
      `vmap(${name}, ...): \`${name}\` can not return a BatchedTensor when out_dim is None`,
    );
    return output;
  }
  checkValue(
    output instanceof Tensor,
    () =>
      `vmap(${name}, ...): \`${name}\` must only return Tensors, got type ${classOf(output)}. Did you mean to set ` +
      'out_dims= to None for output?',
  );
  return removeBatchDim(output, dim);
}

/** A last plain object is the function's keywords, unless `in_dims` covers it or it holds tensors to map over. */
function countOfPositional(args: readonly unknown[], inDims: unknown): number {
  const last = args.at(-1);
  const isMapped = Array.isArray(inDims) ? args.length !== inDims.length + 1 : leavesOf(last).some(isTensor);
  return isKeywords(last) && !isMapped ? args.length - 1 : args.length;
}

const bind = signature('vmap', 'Any in_dims=0, Any out_dims=0, str randomness="error", *, int? chunk_size=None');

/**
 * Turns a function of one example into a function of a batch. `func` runs once, on tensors that stand for every example.
 * `in_dims` says which dimension of each argument holds the examples, with `null` for an argument that they share.
 *
 * ```ts
 * const dots = at.vmap(at.dot)(at.ones(5, 3), at.ones(5, 3)); // shape [5]
 * ```
 */
export function vmap<Func extends Callable>(func: Func, ...values: Values<'vmap'>): Func {
  checkType(typeof func === 'function', () => `vmap(): func must be callable, not ${classOf(func)}`);
  const { in_dims, out_dims, chunk_size, ...options } = bind(values);
  const name = func.name || '<lambda>';
  const randomness = randomnessOf(options.randomness);
  checkValue(
    chunk_size === null || chunk_size > 0,
    `vmap: chunk_size should be None or greater than 0. (got ${chunk_size})`,
  );

  function mapped(...given: unknown[]): unknown {
    checkValue(
      leavesOf(out_dims).every(isDim),
      () =>
        `vmap(${name}, ..., out_dims=${formatDims(out_dims)}): \`out_dims\` must be an int, None or a python collection ` +
        'of ints representing where in the outputs the vmapped dimension should appear.',
    );
    const args = given.slice(0, countOfPositional(given, in_dims));
    const inputs = mappedInputs(name, args, in_dims);
    const total = batchSize(inputs);
    const run = (start: number, size: number) =>
      withBatching(() => {
        const part = (input: Tensor, dim: number): Tensor => (size === total ? input : input.narrow(dim, start, size));
        const parts = inputs.map(([input, dim]) => (dim === null ? input : part(input as Tensor, dim)));
        const level = { size, randomness };
        levels.push(level);
        const leaves = inputs.map(([, dim], i) => (dim === null ? parts[i] : addBatchDim(parts[i] as Tensor, dim)));
        const output = func(...(withLeaves(args, leaves) as unknown[]), ...given.slice(args.length));
        const dims = outputDims(name, output, out_dims);
        return { output, dims, leaves: leavesOf(output).map((leaf, i) => unbatched(name, leaf, dims[i], level)) };
      });

    const step = chunk_size ?? Infinity;
    const start = randomness === 'same' && step < total ? default_generator.get_state() : null;
    const chunks = range(Math.max(Math.ceil(total / step), 1)).map((i) => {
      if (start !== null) default_generator.set_state(start);
      return step < total ? run(i * step, Math.min(step, total - i * step)) : run(0, total);
    });
    const [{ output, dims, leaves }] = chunks;
    const whole = (dim: number, i: number): Tensor =>
      cat(
        chunks.map((chunk) => chunk.leaves[i] as Tensor),
        dim,
      );
    return withLeaves(
      output,
      dims.map((dim, i) => (isNone(dim) || chunks.length === 1 ? leaves[i] : whole(dim, i))),
    );
  }
  return Object.defineProperty(mapped, 'name', { value: name }) as Func;
}
