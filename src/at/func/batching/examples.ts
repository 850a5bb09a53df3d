// The way that is right for every op: one call for each example.
import { type Generator, RuntimeError, Tensor, check, range, sameShape, withLeaves } from '../../core/index.js';
import type { Arguments } from '../../dispatch/signature.js';
import { watchingDraws } from '../../ops/random/state.js';
import { stack } from '../../ops/shapes/join.js';
import type { Batch } from './batch.js';
import type { Level } from './levels.js';

export function checkMayDraw({ randomness }: Level): void {
  check(
    randomness !== 'error',
    "vmap: called random operation while in randomness error mode. Please either use the 'same' or 'different' " +
      'randomness flags on vmap or perform the randomness operation out of vmap',
  );
}

/** Joins the examples' results, which may be tuples. */
function joined(results: readonly unknown[], name: string, size: number): unknown {
  const [first] = results;
  if (Array.isArray(first)) {
    const columns = first.map((_, i) =>
      joined(
        results.map((result) => (result as unknown[])[i]),
        name,
        size,
      ),
    );
    // The first result has the tuple's field names.
    return withLeaves(first, columns);
  }
  if (first === null || first === undefined) return first;
  if (!(first instanceof Tensor)) {
    throw new RuntimeError(
      name === 'is_nonzero'
        ? "vmap: It looks like you're attempting to use a Tensor in some data-dependent control flow. We don't support " +
            'that yet, please file an issue at https://github.com/pytorch/pytorch/issues .'
        : `Batching rule not implemented for aten::${name}. We could not generate a fallback.`,
    );
  }
  const tensors = results as Tensor[];
  check(
    tensors.every(({ sizes }) => sameShape(sizes, first.sizes)),
    `vmap: We do not support batching operators that can output dynamic shape. Attempted to vmap over aten::${name}. ` +
      'Please file an issue at https://github.com/pytorch/pytorch/issues if you need this feature.',
  );
  return size === 0 ? stack(tensors).narrow(0, 0, 0) : stack(tensors);
}

function examplesOf(stacked: Tensor, isWritten: boolean): Tensor[] {
  // An empty batch gets one example of zeros, from which the results take their shapes.
  if (stacked.size(0) === 0) return [stacked.sum(0, { dtype: stacked.dtype })];
  // One step for autograd, but its results may not be written to.
  return isWritten ? range(stacked.size(0)).map((i) => stacked.select(0, i)) : stacked.unbind(0);
}

export function overExamples(batch: Batch, run: (args: Arguments) => unknown = (args) => batch.call(args)): unknown {
  const { level, overload, args } = batch;
  const starts = new Map<Generator, Tensor>();
  function onDraw(generator: Generator): void {
    checkMayDraw(level);
    if (level.randomness === 'same' && !starts.has(generator)) starts.set(generator, generator.get_state());
  }
  const isWritten = args.inplace === true || overload.definition.runsUserCode === true;
  return batch.together(() => {
    const ours = batch.tensors.filter((tensor) => batch.has(tensor));
    const examples = new Map(ours.map((tensor) => [tensor, examplesOf(batch.stacked(tensor), isWritten)]));
    const results = range(Math.max(level.size, 1)).map((i) => {
      for (const [generator, state] of starts) generator.set_state(state);
      return watchingDraws(onDraw, () => run(batch.mapTensors((tensor) => examples.get(tensor)?.[i] ?? tensor)));
    });
    return joined(results, overload.schemaName, level.size);
  });
}
