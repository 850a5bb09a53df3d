// The bodies of the ops that src/at/ops/sparse.ts declares.
import {
  type DType,
  Layout,
  type Shape,
  type Tensor,
  aliasOf,
  check,
  checkImplemented,
  checkIndex,
  checkType,
  formatShape,
  sameShape,
  sparse_coo,
  sparse_csc,
  sparse_csr,
  strided,
  typeName,
} from '../core/index.js';
import { saving } from '../dispatch/index.js';
import * as torch from '../generated/namespaces/torch.js';
import {
  addInto,
  coalesced,
  coordinates,
  countOf,
  inLayout,
  nonzeroEntries,
  picked,
  positionsOf,
  sparseDims,
} from './entries.js';
import { type Unary, layoutName, unsupported } from './rule.js';
import { type SparseStorage, entriesOf, isSparse, newSparse } from './storage.js';
import { masked, sparseOf, sparseOp } from './tracking.js';

export function checkLayout(name: string, { layout }: Tensor, expected: Layout): void {
  const kind = expected === sparse_coo ? 'coordinate' : `${expected === sparse_csr ? 'row' : 'column'} compressed`;
  check(layout === expected, `${name} expected sparse ${kind} tensor layout but got ${layoutName(layout)}`);
}

/** One of the tensors that a sparse one consists of. A write to it counts as one to the whole. */
function partOf(self: Tensor, name: string): Tensor {
  entriesOf(self);
  const part = aliasOf((self.storage as SparseStorage).sparse.parts()[name]);
  part.counter = self.counter;
  return part;
}

function checkCoalesced(name: string, self: Tensor): void {
  check(
    self.layout !== sparse_coo || entriesOf(self).isCoalesced,
    `Cannot get ${name} on an uncoalesced tensor, please call .coalesce() first`,
  );
}

const valuesOf = sparseOp<Unary>('values(Tensor(a) self) -> Tensor(a)', {
  forward({ self }) {
    const values = aliasOf(entriesOf(self).values);
    values.counter = self.counter;
    return values;
  },
  backward: { self: saving('self', (values, { self }) => sparseOf({ ...entriesOf(self), values })) },
});

const coalesce = sparseOp<Unary>('coalesce(Tensor self) -> Tensor', {
  forward: ({ self }) => newSparse(coalesced(entriesOf(self))),
  backward: { self: (g) => g },
});

const densify = sparseOp<Unary & { readonly isMasked: boolean }>('to_dense(Tensor self, bool isMasked) -> Tensor', {
  forward: ({ self }) => addInto(torch.zeros(self.sizes, { dtype: self.dtype }), entriesOf(self)),
  backward: {
    self: saving('self', (g, { self, isMasked }) =>
      isMasked
        ? masked(g, inLayout(coalesced(entriesOf(self)), self.layout))
        : toLayout(g, self.layout, self.sparse_dim()),
    ),
  },
});

interface Conversion extends Unary {
  readonly layout: Layout;
  readonly sparse: number;
  readonly before: Layout;
  readonly label: string;
}

const convert = sparseOp<Conversion>(
  'to_sparse(Tensor self, Any layout, int sparse, Any before, str label) -> Tensor',
  {
    node: ({ label }) => label,
    forward({ self, layout, sparse }) {
      const entries = isSparse(self) ? entriesOf(self) : nonzeroEntries(self, sparse);
      return newSparse(inLayout(entries, layout));
    },
    backward: { self: (g, { before, sparse }) => (before === strided ? g.to_dense() : toLayout(g, before, sparse)) },
  },
);

function toLayout(self: Tensor, layout: Layout, sparse: number, label = 'ToSparseBackward1'): Tensor {
  if (isSparse(self)) {
    const [from, to] = [layoutName(self.layout), layoutName(layout)];
    check(
      sparse === self.sparse_dim(),
      layout === sparse_coo
        ? `to_sparse: conversion from ${from} to ${to} with sparse_dim argument !=self.sparse_dim() is not supported`
        : `coo_to_${layout.name}: conversion from ${from} to ${to} for input tensors with sparse_dim()!=2 is not supported`,
    );
  }
  return layout === self.layout ? self : convert({ self, layout, sparse, before: self.layout, label });
}

interface ToSparse extends Unary {
  readonly layout?: unknown;
  readonly dense_dim?: number | null;
  readonly sparse_dim?: number;
}

function toSparse({ self, layout: given, dense_dim, sparse_dim }: ToSparse, label?: string): Tensor {
  const layout = given ?? sparse_coo;
  checkType(layout instanceof Layout, `to_sparse(): argument 'layout' must be torch.layout, not ${typeName(layout)}`);
  checkImplemented(
    [sparse_coo, sparse_csr, sparse_csc].includes(layout),
    `to_sparse(): ${layout} is not implemented in tfjs-aten`,
  );
  const name = sparse_dim === undefined ? label : 'ToSparseBackward0';
  if (isSparse(self))
    return toLayout(self, layout, sparse_dim ?? (layout === sparse_coo ? self.sparse_dim() : 2), name);
  const sparse = sparse_dim ?? self.ndim - (dense_dim ?? 0);
  check(sparse !== 0 || self.ndim === 0, 'dense_to_sparse: sparse_dim argument must be in >0 when self.dim()>0');
  check(
    sparse >= 0 && sparse <= self.ndim,
    `dense_to_sparse: sparse_dim argument must be in [0,${self.ndim}] range, but ${sparse} is given`,
  );
  checkIndex(layout === sparse_coo || sparse >= 2, `to_sparse(): ${layout} needs a matrix`);
  checkImplemented(layout === sparse_coo || sparse === 2, `batches of ${layout} are not implemented in tfjs-aten`);
  return toLayout(self, layout, sparse, name);
}

const sparseMask = sparseOp<Unary & { readonly mask: Tensor }>('sparse_mask(Tensor self, Tensor mask) -> Tensor', {
  forward({ self, mask }) {
    if (!isSparse(mask)) throw unsupported('sparse_mask', mask);
    check(
      sameShape(self.sizes, mask.sizes),
      `sparse_mask(): operands have incompatible sizes; self has size ${formatShape(self.sizes)} but mask has size ${formatShape(mask.sizes)}`,
    );
    return masked(self, entriesOf(mask));
  },
  backward: {
    self: saving(['self', 'mask'], (g, { self, mask }) => {
      const kept = masked(g, entriesOf(mask));
      return isSparse(self) ? kept : kept.to_dense();
    }),
    mask: null,
  },
});

interface EmbeddingGradient {
  readonly grad: Tensor;
  readonly indices: Tensor;
  readonly num_weights: number;
  readonly padding_idx: number;
  readonly scale_grad_by_freq: boolean;
}

function embeddingGradient({ grad, indices, num_weights, padding_idx, scale_grad_by_freq }: EmbeddingGradient): Tensor {
  check(!scale_grad_by_freq, 'embedding_backward: scale_grad_by_freq not supported with sparse gradients');
  const [rows, width] = [indices.reshape(-1).long(), grad.size(-1)];
  const all = coordinates(rows.unsqueeze(0), grad.reshape(rows.numel(), width), [num_weights, width]);
  return sparseOf(picked(all, positionsOf(rows.ne(padding_idx))));
}

interface GatherGradient {
  readonly sizes: Shape;
  readonly dim: number;
  readonly index: Tensor;
  readonly grad: Tensor;
}

function gatherGradient({ sizes, dim, index, grad }: GatherGradient): Tensor {
  const places = torch
    .ones(index.sizes)
    .reshape(index.ndim === 0 ? [1] : index.sizes)
    .nonzero()
    .t();
  places.select(0, dim).copy_(index.reshape(-1));
  return sparseOf(coordinates(places.narrow(0, 0, sizes.length), grad.reshape(-1), sizes));
}

/** A method that only one layout has. */
const ofLayout =
  <Result>(name: string, layout: Layout, read: (self: Tensor) => Result) =>
  ({ self }: Unary): Result => {
    if (name.startsWith('_') && self.layout !== layout) throw unsupported(name, self);
    checkLayout(name, self, layout);
    return read(self);
  };

const part = (name: string, layout: Layout): ((args: Unary) => Tensor) =>
  ofLayout(name, layout, (self) => partOf(self, name.replace(/^_/, '')));

export const METHODS: Readonly<Record<string, (args: never) => unknown>> = {
  to_sparse: toSparse,
  to_sparse_coo: toSparse,
  to_sparse_csr: (args: ToSparse) => toSparse({ ...args, layout: sparse_csr }, 'ToSparseCsrBackward0'),
  to_sparse_csc: (args: ToSparse) => toSparse({ ...args, layout: sparse_csc }, 'ToSparseCscBackward0'),
  to_dense: ({ self, dtype, masked_grad }: Unary & { dtype: DType | null; masked_grad: boolean | null }) => {
    check(dtype === null, 'dtype argument is not supported by sparse_to_dense');
    return densify({ self, isMasked: masked_grad ?? true });
  },
  coalesce: ofLayout('coalesce', sparse_coo, (self) => (entriesOf(self).isCoalesced ? self : coalesce({ self }))),
  is_coalesced: ofLayout('is_coalesced', sparse_coo, (self) => entriesOf(self).isCoalesced),
  indices: ofLayout('indices', sparse_coo, (self) => {
    checkCoalesced('indices', self);
    return partOf(self, 'indices');
  }),
  values({ self }: Unary) {
    check(isSparse(self), 'values expected sparse tensor layout but got Strided');
    checkCoalesced('values', self);
    return valuesOf({ self });
  },
  _indices: part('_indices', sparse_coo),
  _values: part('_values', sparse_coo),
  crow_indices: part('crow_indices', sparse_csr),
  col_indices: part('col_indices', sparse_csr),
  ccol_indices: part('ccol_indices', sparse_csc),
  row_indices: part('row_indices', sparse_csc),
  _nnz({ self }: Unary) {
    if (!isSparse(self)) throw unsupported('_nnz', self);
    return countOf(entriesOf(self));
  },
  sparse_dim: ({ self }: Unary) => sparseDims(entriesOf(self)),
  sparse_mask: ({ self, mask }: Unary & { readonly mask: Tensor }) => sparseMask({ self, mask }),
  embedding_sparse_backward: embeddingGradient,
  _gather_sparse_backward: gatherGradient,
};
