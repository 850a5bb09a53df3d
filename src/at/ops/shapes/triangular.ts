import {
  type DType,
  type Tensor,
  bool,
  check,
  checkKernel,
  checkNoInternalOverlap,
  fromNumbers,
  int32,
  int64,
  isIntegral,
  newTensor,
  prims,
  scalarTensor,
} from '../../core/index.js';
import { type Overload, type Sig, atenOf, op } from '../../dispatch/index.js';
import { OPTIONS } from '../creation/filled.js';

type Side = 'tril' | 'triu';

function positions(count: number, start: number): Tensor {
  const out = newTensor([count], int32);
  prims.iota(out, start, 1);
  return out;
}

function triangle(side: Side): Overload {
  return atenOf<{ self: Tensor; diagonal: number }>(`${side}(Tensor self, SymInt diagonal=0) -> Tensor`, {
    forms: ['function', 'method', 'inplace', 'out'],
    forward({ self, diagonal }, target) {
      check(self.ndim >= 2, `${side}: input tensor must have at least 2 dimensions`);
      const out = target ?? newTensor(self.sizes, self.dtype);
      if (out.numel() === 0) return out;
      checkNoInternalOverlap(out);
      const [rows, columns] = self.sizes.slice(-2);
      const edge = positions(rows, Math.min(Math.max(diagonal, -rows), columns)).unsqueeze(1);
      const isKept = newTensor([rows, columns], bool);
      prims.binary(isKept, side === 'tril' ? 'le' : 'ge', positions(columns, 0), edge);
      prims.where(out, isKept, self, scalarTensor(0, self.dtype));
      return out;
    },
    backward: { self: (g, { diagonal }) => g[side](diagonal) },
  });
}

/** Each matrix with zeros above the given diagonal. */
export const tril: Sig.tril = op(triangle('tril'));

/** Each matrix with zeros below the given diagonal. */
export const triu: Sig.triu = op(triangle('triu'));

function triangleIndices(side: Side): Overload {
  return atenOf<{ row: number; col: number; offset: number; dtype: DType | null }>(
    `${side}_indices(int row, int col, int offset=0, *, ${OPTIONS.replace('None', 'long')}) -> Tensor`,
    {
      forward({ row, col, offset, dtype }) {
        check(row >= 0, () => `row must be non-negative, got${row}`);
        check(col >= 0, () => `col must be non-negative, got${col}`);
        checkKernel(`${side}_indices`, dtype ?? int64, isIntegral);
        const firstIn = (i: number): number => (side === 'tril' ? 0 : Math.max(i + offset, 0));
        const endOf = (i: number): number => (side === 'tril' ? Math.min(i + offset + 1, col) : col);
        let count = 0;
        for (let i = 0; i < row; i++) count += Math.max(endOf(i) - firstIn(i), 0);
        const pairs = new (Math.max(row, col) > 2 ** 31 ? Float64Array : Int32Array)(2 * count);
        for (let i = 0, at = 0; i < row; i++) {
          for (let j = firstIn(i), end = endOf(i); j < end; j++, at++) {
            pairs[at] = i;
            pairs[count + at] = j;
          }
        }
        return fromNumbers(pairs, [2, count], dtype ?? int64);
      },
      backward: null,
    },
  );
}

/** The rows and the columns, as a `[2, n]` tensor, of the elements that `tril` keeps. */
export const tril_indices: Sig.tril_indices = op(triangleIndices('tril'));

/** The rows and the columns, as a `[2, n]` tensor, of the elements that `triu` keeps. */
export const triu_indices: Sig.triu_indices = op(triangleIndices('triu'));
