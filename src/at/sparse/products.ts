import {
  type ScalarLike,
  type Tensor,
  check,
  checkImplemented,
  range,
  scalarEquals,
  sparse_coo,
} from '../core/index.js';
import { saving } from '../dispatch/index.js';
import * as torch from '../generated/namespaces/torch.js';
import { scaled } from '../ops/pointwise/arithmetic.js';
import { type Entries, coalesced, coordinates, inLayout, matches, sparseDims, transposed } from './entries.js';
import { type Rules, type Unary, composite, kernel, unsupported } from './rule.js';
import { entriesOf, isSparse } from './storage.js';
import { sparseOf, sparseOp, tracked } from './tracking.js';

/** The most elements that a product gathers at once. */
const GATHERED = 2 ** 20;

/** The rows, columns and values of a matrix, in stretches for which gathering rows of `width` takes little memory. */
function stretchesOf(entries: Entries, width: number): Tensor[][] {
  const length = Math.ceil(GATHERED / Math.max(width, 1));
  const parts = [...entries.indices.unbind(), entries.values].map((part) => part.split(length));
  return range(parts[0].length).map((position) => parts.map((part) => part[position]));
}

function checkFactors(a: Entries, b: Tensor): void {
  check(sparseDims(a) === 2, `addmm: matrices expected, got ${sparseDims(a)}D tensor`);
  check(a.values.ndim === 1, `addmm: scalar values expected, got ${a.values.ndim - 1}D values`);
  b.size(1);
  check(b.ndim === 2, `addmm: matrices expected, got ${b.ndim}D tensor`);
  check(
    a.sizes[1] === b.sizes[0],
    a.layout === sparse_coo && !isSparse(b)
      ? `addmm: Argument #3 (dense): Expected dim 0 size ${a.sizes[1]}, got ${b.sizes[0]}`
      : `mat1 and mat2 shapes cannot be multiplied (${a.sizes.join('x')} and ${b.sizes.join('x')})`,
  );
  check(
    a.values.dtype === b.dtype,
    `expected scalar type ${a.values.dtype.scalarName} but found ${b.dtype.scalarName}`,
  );
}

function timesDense(a: Entries, b: Tensor): Tensor {
  checkFactors(a, b);
  const [dense, result] = [b.contiguous(), b.new_zeros([a.sizes[0], b.sizes[1]])];
  for (const [rows, columns, values] of stretchesOf(a, b.sizes[1])) {
    result.index_add_(0, rows, dense.index_select(0, columns).mul_(values.unsqueeze(1)));
  }
  return result;
}

/** `b` is coalesced. */
function timesSparse(a: Entries, b: Entries): Entries {
  check(b.values.ndim === 1, `addmm: scalar values expected, got ${b.values.ndim - 1}D values`);
  const [[rows, inner], [innerOfB, columns]] = [a.indices.unbind(), b.indices.unbind()];
  const [ofA, ofB] = matches(inner, innerOfB);
  const indices = torch.stack([rows.index_select(0, ofA), columns.index_select(0, ofB)]);
  const values = a.values.index_select(0, ofA).mul(b.values.index_select(0, ofB));
  const product = coalesced(coordinates(indices, values, [a.sizes[0], b.sizes[1]]));
  return inLayout({ ...product, indexType: a.indexType }, a.layout);
}

function times(a: Tensor, b: Tensor): Tensor | Entries {
  if (!isSparse(a)) {
    check(a.ndim === 2 && b.ndim === 2, `addmm: matrices expected, got ${a.ndim}D and ${b.ndim}D tensors`);
    return timesDense(transposed(entriesOf(b)), a.t())
      .t()
      .contiguous();
  }
  if (!isSparse(b)) return timesDense(entriesOf(a), b);
  checkFactors(entriesOf(a), b);
  return timesSparse(entriesOf(a), coalesced(entriesOf(b)));
}

export interface Addmm extends Unary {
  readonly mat1: Tensor;
  readonly mat2: Tensor;
  readonly beta: ScalarLike;
  readonly alpha: ScalarLike;
}

function addmm({ self, mat1, mat2, beta, alpha }: Addmm): Tensor {
  if (isSparse(self) || (isSparse(mat1) && isSparse(mat2))) throw unsupported('addmm', isSparse(self) ? self : mat1);
  const product = mat1.mm(mat2);
  check(
    self.dtype === product.dtype,
    `expected scalar type ${product.dtype.scalarName} but found ${self.dtype.scalarName}`,
  );
  const addend = self.expand(product.sizes);
  product.mul_(alpha);
  return scalarEquals(beta, 0) ? product : product.add_(addend, { alpha: beta });
}

/** `a @ bᵀ` at the entries of `mask` alone. */
function sampled(mask: Entries, a: Tensor, b: Tensor): Tensor {
  const values = stretchesOf(mask, a.sizes[1]).map(([rows, columns]) =>
    a.index_select(0, rows).mul(b.index_select(0, columns)).sum(1),
  );
  return sparseOf(inLayout({ ...mask, values: torch.cat(values) }, mask.layout));
}

/** `addmm` whose gradient for a sparse `mat1` is sparse too. */
export const sparseAddmm: (args: Addmm) => Tensor = sparseOp<Addmm>(
  '_sparse_addmm(Tensor self, Tensor mat1, Tensor mat2, Scalar beta, Scalar alpha) -> Tensor',
  {
    forward: ({ self, mat1, mat2, beta, alpha }) => self.addmm(mat1, mat2, { beta, alpha }),
    backward: {
      self: (g, { beta }) => scaled(g, beta),
      mat1: saving(['mat1', 'mat2'], (g, { mat1, mat2, alpha }) =>
        isSparse(mat1)
          ? sampled(coalesced(entriesOf(mat1)), scaled(g, alpha), mat2.conj())
          : scaled(g, alpha).mm(mat2.mH),
      ),
      mat2: saving('mat1', (g, { mat1, alpha }) => mat1.mH.mm(scaled(g, alpha))),
    },
  },
);

export function sparseMm(a: Tensor, b: Tensor): Tensor {
  if (isSparse(a) && isSparse(b)) {
    checkFactors(entriesOf(a), b);
    return sparseOf(timesSparse(tracked(a), tracked(b)), 'SparseSparseMatmulBackward0');
  }
  if (isSparse(b)) return sparseMm(b.transpose(0, 1), a.transpose(0, 1)).transpose(0, 1);
  return sparseAddmm({ self: b.new_zeros([]), mat1: a, mat2: b, beta: 0, alpha: 1 });
}

/** One product, with the sparse matrices along a diagonal. */
function bmm({ self, mat2 }: Unary & { readonly mat2: Tensor }): Tensor {
  if (isSparse(mat2)) throw unsupported('bmm', mat2);
  const entries = entriesOf(self);
  check(sparseDims(entries) === 3 && self.ndim === 3, "bmm_sparse: Tensor 'self' must have 3 sparse dims");
  check(mat2.ndim === 3, `bmm_sparse: Tensor 'mat2' must have 3 dims, but has ${mat2.ndim}`);
  const [count, height, width] = self.sizes;
  check(count === mat2.sizes[0], "bmm_sparse: 'self.size(0)' and 'mat2.size(0)' must match");
  check(width === mat2.sizes[1], "bmm_sparse: 'self.size(2)' and 'mat2.size(1)' must match");
  const [batches, rows, columns] = entries.indices.unbind();
  const indices = torch.stack([batches.mul(height).add(rows), batches.mul(width).add(columns)]);
  const diagonal = coordinates(indices, entries.values, [count * height, count * width]);
  return timesDense(diagonal, mat2.flatten(0, 1)).unflatten(0, [count, height]);
}

function matmul({ self: a, other: b }: Unary & { readonly other: Tensor }): Tensor {
  check(
    a.ndim > 0 && b.ndim > 0,
    `both arguments to matmul need to be at least 1D, but they are ${a.ndim}D and ${b.ndim}D`,
  );
  if (a.ndim === 2 && b.ndim <= 2) return b.ndim === 1 ? a.mv(b) : a.mm(b);
  if (a.ndim === 3 && b.ndim === 3) return a.bmm(b);
  const [sparse, dense] = isSparse(a) ? [a, b] : [b, a];
  checkImplemented(sparse.ndim === 2 && !isSparse(dense), unsupported('matmul', sparse).message);
  if (sparse === a) return matmul({ self: b.mT, other: a.t() }).mT.contiguous();
  const rows = a.ndim === 1 ? a.unsqueeze(0) : a.flatten(0, -2);
  return rows.mm(b).reshape(a.sizes.with(-1, b.sizes[1]));
}

function mv({ self, vec }: Unary & { readonly vec: Tensor }): Tensor {
  if (isSparse(vec)) throw unsupported('mv', vec);
  check(
    self.ndim === 2 && vec.ndim === 1,
    `mv: two tensor dim should be 2 and 1, but got SparseTensor Dim: ${self.ndim}Tensor Dim: ${vec.ndim}`,
  );
  check(self.sizes[1] === vec.sizes[0], 'mv: expected self.size(-1) == vec.size(-1)');
  return timesDense(entriesOf(self), vec.unsqueeze(1)).squeeze(1);
}

export const PRODUCT_RULES: Rules = {
  mm: kernel<Unary & { readonly mat2: Tensor }>(({ self, mat2 }) => times(self, mat2)),
  addmm: kernel(addmm),
  bmm: kernel(bmm),
  mv: kernel(mv),
  matmul: composite(matmul),
};
