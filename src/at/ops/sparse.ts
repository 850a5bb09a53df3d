// The members that sparse tensors need. Their bodies are in src/at/sparse, which most bundles leave out.
import { NotImplementedError, type Tensor } from '../core/index.js';
import { type Overload, type Sig, aten, atenOf, op, pythonOf } from '../dispatch/index.js';

/** By the op's name. `enableSparse` fills it. */
export const sparseBodies: Record<string, ((args: never) => unknown) | undefined> = {};

export function runSparse<Result = Tensor>(name: string, args: object): Result {
  const body = sparseBodies[name];
  if (body) return body(args as never) as Result;
  throw new NotImplementedError('this bundle was built without sparse tensors', "add: import 'tfjs-aten/sparse'");
}

function method(schema: string, declare = atenOf): Overload {
  const [name] = schema.split(/[.(]/);
  return declare<object, unknown>(schema, { forms: ['method'], forward: (args) => runSparse(name, args) });
}

/** The elements that are not zero, as a COO tensor or in another sparse layout. */
export const to_sparse: Sig.to_sparse = op(
  method('to_sparse(Tensor self, int sparse_dim) -> Tensor', pythonOf),
  method('to_sparse(Tensor self, *, Any layout=None, int? dense_dim=None) -> Tensor', pythonOf),
);

/** The elements that are not zero, as a COO tensor. */
export const to_sparse_coo: Sig.to_sparse_coo = op(method('to_sparse_coo(Tensor self) -> Tensor', pythonOf));

/** A matrix's elements that are not zero, compressed by rows. */
export const to_sparse_csr: Sig.to_sparse_csr = op(method('to_sparse_csr(Tensor self, int? dense_dim=None) -> Tensor'));

/** A matrix's elements that are not zero, compressed by columns. */
export const to_sparse_csc: Sig.to_sparse_csc = op(method('to_sparse_csc(Tensor self, int? dense_dim=None) -> Tensor'));

/** A sparse tensor with its zeros filled in. A dense one is returned as it is. */
export const to_dense: Sig.to_dense = op(
  aten('to_dense(Tensor self, ScalarType? dtype=None, *, bool? masked_grad=None) -> Tensor', {
    forms: ['method'],
    takesLazyViews: true,
    takesNames: true,
    forward: (args) =>
      args.self.storage.sparse ? runSparse('to_dense', args) : args.self.to(args.dtype ?? args.self.dtype),
  }),
);

/** A COO tensor with its indices in order, and the values at equal indices added up. */
export const coalesce: Sig.coalesce = op(method('coalesce(Tensor(a) self) -> Tensor(a)'));

/** Whether a COO tensor's indices are known to be distinct and in order. */
export const is_coalesced: Sig.is_coalesced = op(method('is_coalesced(Tensor self) -> bool'));

/** The indices of a coalesced COO tensor, with a row for each sparse dimension. */
export const indices: Sig.indices = op(method('indices(Tensor(a) self) -> Tensor(a)'));

/** The stored elements of a sparse tensor. A COO tensor must be coalesced. */
export const values: Sig.values = op(method('values(Tensor(a) self) -> Tensor(a)'));

/** The indices of any COO tensor. */
export const _indices: Sig._indices = op(method('_indices(Tensor(a) self) -> Tensor(a)'));

/** The values of any COO tensor, with no gradient. */
export const _values: Sig._values = op(method('_values(Tensor(a) self) -> Tensor(a)'));

/** The number of stored entries. */
export const _nnz: Sig._nnz = op(method('_nnz(Tensor self) -> int'));

/** Where each row of a CSR tensor starts among its values. */
export const crow_indices: Sig.crow_indices = op(method('crow_indices(Tensor(a) self) -> Tensor(a)'));

/** The column of each value of a CSR tensor. */
export const col_indices: Sig.col_indices = op(method('col_indices(Tensor(a) self) -> Tensor(a)'));

/** Where each column of a CSC tensor starts among its values. */
export const ccol_indices: Sig.ccol_indices = op(method('ccol_indices(Tensor(a) self) -> Tensor(a)'));

/** The row of each value of a CSC tensor. */
export const row_indices: Sig.row_indices = op(method('row_indices(Tensor(a) self) -> Tensor(a)'));

/** The number of dimensions that the indices address. */
export const sparse_dim: Sig.sparse_dim = op(
  aten('sparse_dim(Tensor self) -> int', {
    forms: ['method'],
    forward: (args) => (args.self.storage.sparse ? runSparse<number>('sparse_dim', args) : 0),
  }),
);

/** The number of dimensions that each value has. */
export const dense_dim: Sig.dense_dim = op(
  aten('dense_dim(Tensor self) -> int', { forms: ['method'], forward: ({ self }) => self.ndim - self.sparse_dim() }),
);

/** A sparse tensor with the indices of `mask`, and this tensor's elements there. */
export const sparse_mask: Sig.sparse_mask = op(method('sparse_mask(Tensor self, Tensor mask) -> Tensor'));
