// The two ops through which gradients pass between a sparse tensor and its values. Each is the other's derivative.
import { is_grad_enabled } from '../autograd/grad-mode.js';
import type { Tensor } from '../core/index.js';
import { type Definition, op, pythonOf, saving } from '../dispatch/index.js';
import { type Entries, type Form, coalesced, denseValuesAt, inLayout, sparseDims, sparseValuesAt } from './entries.js';
import { entriesOf, isSparse, newSparse } from './storage.js';

/** The definitions whose bodies deal with sparse tensors themselves. */
export const sparseAware = new WeakSet<object>();

/** Declares an op that the mode leaves alone. It is called with its arguments by name. */
export function sparseOp<Args>(schema: string, definition: Definition<Args, Tensor>): (args: Args) => Tensor {
  sparseAware.add(definition);
  return op(pythonOf(schema, definition));
}

export const formOf = ({ sizes, layout, isCoalesced, indexType }: Form): Form => ({
  sizes,
  layout,
  isCoalesced,
  indexType,
});

interface Assembly {
  readonly indices: Tensor;
  readonly values: Tensor;
  readonly form: Form;
  readonly label: string;
  readonly sharesValues: boolean;
}

const assemble: (args: Assembly) => Tensor = sparseOp<Assembly>(
  '_assemble(Tensor values, Tensor indices, Any form, str label, bool sharesValues) -> Tensor',
  {
    node: ({ label }) => label,
    forward: ({ indices, values, form, sharesValues }) => newSparse({ ...form, indices, values }, sharesValues),
    backward: { values: saving('indices', (g, { indices }) => valuesAt(g, indices)), indices: null },
  },
);

/** The sparse tensor of some entries. Where their values have a history, `label` names its `grad_fn`. */
export function sparseOf(
  entries: Entries,
  label = 'SparseCooTensorWithDimsAndTensorsBackward0',
  sharesValues = false,
): Tensor {
  return assemble({ indices: entries.indices, values: entries.values, form: formOf(entries), label, sharesValues });
}

interface Lookup {
  readonly self: Tensor;
  readonly indices: Tensor;
  readonly form: Form;
}

const lookUp: (args: Lookup) => Tensor = sparseOp<Lookup>('_look_up(Tensor self, Tensor indices, Any form) -> Tensor', {
  node: 'ValuesBackward0',
  forward: ({ self, indices }) => sparseValuesAt(entriesOf(self), indices),
  backward: {
    self: saving('indices', (values, { indices, form }) =>
      sparseOf(inLayout({ ...form, indices, values }, form.layout)),
    ),
    indices: null,
  },
});

/** What a tensor of any layout has at some indices. */
export function valuesAt(self: Tensor, indices: Tensor, areCoalesced = false): Tensor {
  if (!isSparse(self)) return denseValuesAt(self, indices);
  const entries = entriesOf(self);
  if (sparseDims(entries) !== indices.sizes[0]) return denseValuesAt(self.to_dense(), indices);
  return lookUp({ self, indices, form: { ...formOf(entries), isCoalesced: areCoalesced } });
}

/** A sparse tensor's coalesced entries, whose values lead a gradient back to it. */
export function tracked(self: Tensor): Entries {
  const entries = coalesced(entriesOf(self));
  const isTracked = self.requires_grad && is_grad_enabled();
  return isTracked ? { ...entries, values: valuesAt(self, entries.indices, true) } : entries;
}

/** `source` where `mask` has entries, in the mask's layout and order. */
export function masked(source: Tensor, mask: Entries, label?: string): Tensor {
  return sparseOf({ ...mask, values: valuesAt(source, mask.indices, mask.isCoalesced) }, label);
}
