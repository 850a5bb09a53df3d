import {
  type DType,
  type ScalarLike,
  type Shape,
  type Tensor,
  check,
  checkValue,
  formatDouble,
  formatShape,
  newTensor,
  range,
  wrapDim,
} from '../../core/index.js';
import { type Definition, type Sig, aten, atenOf, op, python } from '../../dispatch/index.js';
import { keptSizes } from '../reductions/reduce.js';
import { checkFloating, checkIsMatrix, checkSquare } from './checks.js';
import { batchOf } from './matrices.js';
import { linalg_inv_ex } from './solve.js';
import { linalg_svdvals } from './svd.js';
import { atenNorm, checkNormDType, linalg_vector_norm, orderOf } from './vector-norms.js';

const isMatrixOrder = (p: number | string): boolean => ['fro', 'nuc', 1, 2, Infinity, -1, -2, -Infinity].includes(p);
const spelled = (p: number | string): string => (typeof p === 'string' ? p : formatDouble(p));

function matrixNorm(a: Tensor, ord: ScalarLike | string, dim: Shape, keepdim: boolean, dtype: DType | null): Tensor {
  const caller = 'linalg.matrix_norm';
  const p = typeof ord === 'string' ? ord : orderOf(ord, caller);
  const isSpectral = p === 'nuc' || p === 2 || p === -2;
  check(isMatrixOrder(p), () => `${caller}: Order ${spelled(p)} not supported.`);
  checkIsMatrix(a, caller);
  checkFloating(a, caller, !isSpectral);
  check(dim.length === 2, () => `${caller}: dim must be a 2-tuple. Got ${dim.join(' ')}`);
  const dims = dim.map((one) => wrapDim(one, a.ndim));
  check(dims[0] !== dims[1], () => `${caller}: dims must be different. Got (${dims.join(', ')})`);
  checkNormDType(a, dtype, caller);
  if (p === 'fro') return linalg_vector_norm(a, 2, dims, keepdim, dtype);

  const combined = (values: Tensor, along: number, keep: boolean): Tensor => {
    if (typeof p === 'string' || (p > 0 && values.size(along) === 0)) return values.sum(along, keep);
    return p > 0 ? values.amax(along, keep) : values.amin(along, keep);
  };
  if (isSpectral) {
    const result = combined(linalg_svdvals(a.to(dtype ?? a.dtype).movedim(dims, [-2, -1])), -1, false);
    return keepdim ? result.reshape(keptSizes(a.sizes, dims)) : result;
  }
  const [summed, other] = p === 1 || p === -1 ? dims : dims.reverse();
  const sums = linalg_vector_norm(a, 1, summed, keepdim, dtype);
  return combined(sums, !keepdim && summed < other ? other - 1 : other, keepdim);
}

const REST = 'bool keepdim=False, *, ScalarType? dtype=None) -> Tensor';

interface NormArgs<Order, Dims> {
  self: Tensor;
  ord: Order;
  dim: Dims;
  keepdim: boolean;
  dtype: DType | null;
}

const ofMatrix: Definition<NormArgs<ScalarLike | string, Shape>, Tensor> = {
  forms: ['function', 'out'],
  forward: ({ self, ord, dim, keepdim, dtype }) => matrixNorm(self, ord, dim, keepdim, dtype),
};

/** A norm of matrices: `'fro'`, `'nuc'`, or the extreme column sum (±1), singular value (±2) or row sum (±Infinity). */
export const linalg_matrix_norm: Sig.linalg_matrix_norm = op(
  atenOf(`linalg_matrix_norm(Tensor self, Scalar ord, int[] dim=[-2,-1], ${REST}`, ofMatrix),
  atenOf(`linalg_matrix_norm.str_ord(Tensor self, str ord='fro', int[] dim=[-2,-1], ${REST}`, ofMatrix),
);

const ofEither: Definition<NormArgs<ScalarLike | string | null, Shape | null>, Tensor> = {
  forms: ['function', 'out'],
  forward({ self, ord, dim, keepdim, dtype }) {
    const count = dim?.length ?? self.ndim;
    check(count === 1 || count === 2 || (dim === null && ord === null), () =>
      dim === null
        ? `linalg.norm: If dim is not specified but ord is, the input must be 1D or 2D. Got ${count}D.`
        : `linalg.norm: If dim is specified, it must be of length 1 or 2. Got ${formatShape(dim)}`,
    );
    return typeof ord === 'string' || (ord !== null && count === 2)
      ? matrixNorm(self, ord, dim ?? [0, 1], keepdim, dtype)
      : linalg_vector_norm(self, ord ?? 2, dim, keepdim, dtype);
  },
};

/** A vector norm over one dimension, or a matrix norm over two. With no `ord`, the 2-norm of the elements. */
export const linalg_norm: Sig.linalg_norm = op(
  atenOf(`linalg_norm(Tensor self, Scalar? ord=None, int[1]? dim=None, ${REST}`, ofEither),
  atenOf(`linalg_norm.ord_str(Tensor self, str ord, int[1]? dim=None, ${REST}`, ofEither),
);

const inAten: Definition<
  { self: Tensor; p: ScalarLike | null; dim?: Shape; keepdim?: boolean; dtype?: DType },
  Tensor
> = {
  forms: [],
  forward: ({ self, p, dim, keepdim, dtype }) => atenNorm(self, p, dim, keepdim, dtype),
};

/** The `p`-norm of all elements, or along `dim`. Only `'nuc'` treats the input as matrices. */
export const norm: Sig.norm = op(
  python(`norm(Tensor self, Scalar|str? p='fro', int[1]? dim=None, ${REST}`, {
    forms: ['function', 'method', 'out'],
    forward({ self, p, dim, keepdim, dtype }) {
      const order = p === 'fro' && (dim?.length ?? 0) <= 2 ? 2 : p;
      return typeof order === 'string'
        ? matrixNorm(self, order, dim ?? range(self.ndim), keepdim, dtype)
        : linalg_vector_norm(self, order ?? 2, dim, keepdim, dtype);
    },
  }),
  ...[
    'ScalarOpt_dtype(Tensor self, Scalar? p, *, ScalarType dtype)',
    'Scalar(Tensor self, Scalar p=2)',
    'ScalarOpt_dim_dtype(Tensor self, Scalar? p, int[1] dim, bool keepdim, *, ScalarType dtype)',
    'ScalarOpt_dim(Tensor self, Scalar? p, int[1] dim, bool keepdim=False)',
  ].map((overload) => atenOf(`norm.${overload} -> Tensor`, inAten)),
);

function conditionNumber({ self: a, p: ord }: { self: Tensor; p: ScalarLike | string | null }): Tensor {
  const caller = 'linalg.cond';
  if (typeof ord === 'string') checkSquare(a, `${caller}(ord=${ord})`);
  check(a.ndim >= 2, `${caller}: The input tensor must have at least 2 dimensions.`);
  const p = typeof ord === 'string' ? ord : orderOf(ord ?? 2, caller);
  checkValue(isMatrixOrder(p), () => `${caller} got an invalid norm type: ${spelled(p)}`);
  if (a.numel() === 0) return newTensor(batchOf(a), a.dtype.to_real());
  if (p === 'nuc' || p === 2 || p === -2) {
    const values = linalg_svdvals(a);
    if (p === 'nuc') return values.sum(-1).mul(values.reciprocal().sum(-1));
    return values.select(-1, p > 0 ? 0 : -1).div(values.select(-1, p > 0 ? -1 : 0));
  }
  checkSquare(a, `${caller}(ord=${spelled(p)})`);
  const [inverse, info] = linalg_inv_ex(a);
  const safeInverse = inverse.masked_fill(info.gt(0).view([...info.sizes, 1, 1]), Infinity);
  const [own, ofInverse] = [a, safeInverse].map((matrix) => matrixNorm(matrix, p, [-2, -1], false, null));
  return own.mul(ofInverse).nan_to_num(Infinity, Infinity, -Infinity);
}

/** The condition number in a matrix norm, by default the ratio of the extreme singular values. */
export const linalg_cond: Sig.linalg_cond = op(
  aten('linalg_cond(Tensor self, Scalar? p=None) -> Tensor', { forms: ['function', 'out'], forward: conditionNumber }),
  aten('linalg_cond.p_str(Tensor self, str p) -> Tensor', { forms: ['function', 'out'], forward: conditionNumber }),
);
