/** `torch.vmap` leaves marks in a graph. The nodes between them run once for each example. */
import { Tensor } from '../core/index.js';
import { stack } from '../generated/namespaces/torch.js';
import { checkIntact } from '../io/refusal.js';
import { type Frame } from '../memory/index.js';

export const VMAP_PREFIX = 'torch._functorch.predispatch.';

/** A value for each example of one `vmap`. An outer `vmap` has the lower level, and holds the inner one's. */
class Batch {
  constructor(
    readonly level: number,
    readonly examples: readonly unknown[],
  ) {}
}

function addBatch(value: unknown, dim: number, level: number): Batch {
  if (value instanceof Batch)
    return new Batch(
      value.level,
      value.examples.map((one) => addBatch(one, dim, level)),
    );
  checkIntact(value instanceof Tensor, 'vmap is given no tensor');
  // An empty batch gets one example of zeros, from which the results take their shapes.
  return new Batch(level, value.size(dim) > 0 ? value.unbind(dim) : [value.sum(dim, { dtype: value.dtype })]);
}

function removeBatch(value: unknown, level: number, size: number, dim: number): unknown {
  if (value instanceof Batch && value.level < level) {
    return new Batch(
      value.level,
      value.examples.map((one) => removeBatch(one, level, size, dim)),
    );
  }
  const examples = value instanceof Batch ? value.examples : [value];
  checkIntact(
    examples.every((one) => one instanceof Tensor),
    'vmap returns no tensor',
  );
  const stacked = stack(examples, dim);
  return examples.length === size ? stacked : stacked.expand(stacked.sizes.with(dim, size));
}

const nothing = (): null => null;

/** The marks, by their names after `VMAP_PREFIX`. */
export const VMAP_MARKS: ReadonlyMap<string, (value: unknown, ...numbers: number[]) => unknown> = new Map(
  Object.entries({
    lazy_load_decompositions: nothing,
    _vmap_increment_nesting: nothing,
    _vmap_decrement_nesting: nothing,
    _add_batch_dim: addBatch,
    _remove_batch_dim: removeBatch,
  }),
);

/** The flat results of a node that reads `slots`, some of which may hold batches. */
export function overExamples(evaluate: (frame: Frame) => unknown, slots: readonly number[], frame: Frame): unknown[] {
  const { values } = frame;
  const batches = slots.flatMap((slot) => (values[slot] instanceof Batch ? { slot, batch: values[slot] } : []));
  if (batches.length === 0) return [evaluate(frame)].flat(2);
  const level = Math.min(...batches.map(({ batch }) => batch.level));
  const outermost = batches.filter(({ batch }) => batch.level === level);
  const rows = outermost[0].batch.examples.map((_, i) => {
    for (const { slot, batch } of outermost) values[slot] = batch.examples[i];
    return overExamples(evaluate, slots, frame);
  });
  for (const { slot, batch } of outermost) values[slot] = batch;
  // A size is the same for every example.
  return rows[0].map((first, i) =>
    first instanceof Tensor || first instanceof Batch
      ? new Batch(
          level,
          rows.map((row) => row[i]),
        )
      : first,
  );
}
