import {
  type DType,
  type Layout,
  type Shape,
  Tensor,
  type TensorData,
  checkType,
  float32,
  float64,
  int64,
  sparse_csc,
  sparse_csr,
} from '../core/index.js';
import { type Bound, withSignature } from '../dispatch/python-signature.js';
import * as torch from '../generated/namespaces/torch.js';
import { checkedCompressed, checkedCoordinates } from './checks.js';
import type { Entries } from './entries.js';
import { enableSparse } from './mode.js';
import { sparseOf } from './tracking.js';

enableSparse();

interface Options {
  readonly dtype?: DType | null;
  readonly requires_grad?: boolean;
}

function valuesFrom(data: TensorData, { dtype, requires_grad }: Options): Tensor {
  if (data instanceof Tensor)
    return torch.atleast_1d(
      data
        .to(dtype ?? data.dtype)
        .resolve_conj()
        .resolve_neg(),
    );
  // With `requires_grad`, whole numbers are floats.
  return torch.atleast_1d(torch.tensor(data, { dtype, requires_grad }).detach());
}

/** The result shares its memory with `entries.values`. */
function construct(entries: Entries, { requires_grad }: Options, label?: string): Tensor {
  const result = sparseOf(entries, label, true);
  return requires_grad ? result.requires_grad_() : result;
}

/**
 * A sparse tensor that has `values[k]` at the position `indices[:, k]`. Values at one position add up. Given only a
 * size, it has no entries.
 */
export const sparse_coo_tensor = withSignature(
  'sparse_coo_tensor',
  `Data? indices=None, Data? values=None, int[]? size=None, *, ScalarType? dtype=None, Device? device=None,
   bool pin_memory=False, bool requires_grad=False, bool? check_invariants=None, bool? is_coalesced=None`,
  (args): Tensor => {
    const { indices, values, size, dtype, is_coalesced } = args;
    if (indices !== null && values !== null) {
      const places = torch.as_tensor(indices, { dtype: int64 });
      return construct(checkedCoordinates(places, valuesFrom(values, args), size, is_coalesced ?? false), args);
    }
    const sizes = size ?? indices;
    checkType(
      values === null && (size === null || indices === null) && Array.isArray(sizes) && sizes.every(Number.isInteger),
      'sparse_coo_tensor() takes indices and values, or a size alone',
    );
    const none = torch.empty([sizes.length, 0], { dtype: int64 });
    return construct(checkedCoordinates(none, torch.empty([0], { dtype }), sizes as Shape, true), args);
  },
);

type Compressed = Omit<Bound<'sparse_csr_tensor'>, 'crow_indices' | 'col_indices'>;

function compressedTensor(layout: Layout, indices: readonly TensorData[], args: Compressed): Tensor {
  const parts = indices.map((data) => (data instanceof Tensor ? data : torch.tensor(data, { dtype: int64 })));
  const entries = checkedCompressed(
    layout,
    [...parts, valuesFrom(args.values, args)],
    args.size,
    args.check_invariants ?? false,
  );
  return construct(entries, args, 'SparseCompressedTensorBackward0');
}

/** A sparse matrix whose row `i` has the columns and values from position `crow_indices[i]` up to `crow_indices[i + 1]`. */
export const sparse_csr_tensor = withSignature(
  'sparse_csr_tensor',
  `Data crow_indices, Data col_indices, Data values, int[]? size=None, *, ScalarType? dtype=None, Device? device=None,
   bool pin_memory=False, bool requires_grad=False, bool? check_invariants=None`,
  (args): Tensor => compressedTensor(sparse_csr, [args.crow_indices, args.col_indices], args),
);

/** As `sparse_csr_tensor`, by columns. */
export const sparse_csc_tensor = withSignature(
  'sparse_csc_tensor',
  `Data ccol_indices, Data row_indices, Data values, int[]? size=None, *, ScalarType? dtype=None, Device? device=None,
   bool pin_memory=False, bool requires_grad=False, bool? check_invariants=None`,
  (args): Tensor => compressedTensor(sparse_csc, [args.ccol_indices, args.row_indices], args),
);

type LegacyArguments = number[] | [size: Shape] | [indices: Tensor, values: Tensor, size?: Shape];

/** One of PyTorch's older constructors of COO tensors. It works with or without `new`. */
export interface SparseType {
  (...args: LegacyArguments): Tensor;
  new (...args: LegacyArguments): Tensor;
}

function legacyType(dtype: DType): SparseType {
  return function (...args: LegacyArguments): Tensor {
    const [indices, values, size] = args as [Tensor, Tensor, Shape?];
    if (values instanceof Tensor) return sparse_coo_tensor(indices, values, size ?? null);
    return sparse_coo_tensor({ size: args.flat() as Shape, dtype });
  } as SparseType;
}

/** A COO tensor of float32, from its indices, values and size, or an empty one from a size. */
export const FloatTensor: SparseType = legacyType(float32);
/** A COO tensor of float64, from its indices, values and size, or an empty one from a size. */
export const DoubleTensor: SparseType = legacyType(float64);
/** A COO tensor of int64, from its indices, values and size, or an empty one from a size. */
export const LongTensor: SparseType = legacyType(int64);
