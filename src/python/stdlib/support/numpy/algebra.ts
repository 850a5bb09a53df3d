/** Products, and `np.linalg`. */
import * as at from '../../../../index.js';
import { type Dynamic, asTuple, def, isNone, unsupported } from '../../../core/index.js';
import { common, inexact, intsOf, operands, toTensor } from './operands.js';

const ofTwo =
  (op: (a: at.Tensor, b: at.Tensor) => at.Tensor) =>
  (a: Dynamic, b: Dynamic): at.Tensor => {
    const [first, second] = common([a, b]);
    return op(first, second);
  };

export const matmul = ofTwo(at.matmul);
export const inner = ofTwo(at.inner);
export const kron = ofTwo((a, b) => at.kron(a.contiguous(), b.contiguous()));
export const cross = ofTwo((a, b) => at.linalg.cross(a, b));
export const outer = ofTwo((a, b) => a.flatten().outer(b.flatten()));

export function dot(a: Dynamic, b: Dynamic): at.Tensor {
  const [first, second] = common([a, b]);
  if (first.ndim === 0 || second.ndim === 0) return operands(a, b).reduce((x, y) => x.mul(y));
  return second.ndim > 2 ? first.inner(second.mT) : first.matmul(second);
}

export const einsum = (equation: string, ...arrays: Dynamic[]): at.Tensor => at.einsum(equation, common(arrays));
export const trace = (value: Dynamic): at.Tensor => toTensor(value).diagonal().sum(-1);

export const convolve = def('convolve(a, v, mode=)', (a: Dynamic, b: Dynamic, mode: string = 'full'): at.Tensor => {
  const [long, short] = common([a, b]).sort((x, y) => y.numel() - x.numel());
  const reach = short.numel() - 1;
  const margins = { full: [reach, reach], same: [Math.ceil(reach / 2), Math.floor(reach / 2)], valid: [0, 0] }[mode];
  return at
    .constant_pad_nd(long, margins ?? unsupported(`the mode '${mode}'`))
    .unfold(0, reach + 1, 1)
    .matmul(short.flip(0));
});

/** Each row is a variable. */
function variables(first: Dynamic, second: Dynamic, rowvar = true): at.Tensor {
  const parts = (isNone(second) ? [first] : [first, second]).map((part) => toTensor(part, at.float64));
  return at.vstack(parts.map((part) => (rowvar ? part : part.t())));
}

export const cov = def(
  'cov(m, y=, rowvar=, *, ddof=)',
  (m, y, rowvar, correction = 1): at.Tensor => variables(m, y, rowvar).cov({ correction }),
);
export const corrcoef = def(
  'corrcoef(x, y=, rowvar=)',
  (x, y, rowvar): at.Tensor => variables(x, y, rowvar).corrcoef(),
);

const matrixOf = (value: Dynamic): at.Tensor => inexact(toTensor(value));

export function polyfit(x: Dynamic, y: Dynamic, degree: number): at.Tensor {
  return at.linalg.pinv(at.vander(toTensor(x, at.float64), degree + 1)).matmul(toTensor(y, at.float64));
}

export function polyval(coefficients: Dynamic, points: Dynamic): at.Tensor {
  const [factors, x] = common([coefficients, points]);
  return [...factors].reduce((total, factor) => total.mul(x).add(factor), at.zeros_like(x));
}

export const trapezoid = def(
  'trapezoid(y, x=, dx=, axis=)',
  (y, x, dx = 1, dim = -1): at.Tensor =>
    isNone(x) ? at.trapezoid(matrixOf(y), { dx, dim }) : at.trapezoid(matrixOf(y), matrixOf(x), { dim }),
);

export const linalg = {
  norm: def(
    'norm(x, ord=, axis=, keepdims=)',
    (value, ord, axis, keepdim = false): at.Tensor =>
      at.linalg.norm(matrixOf(value), ord ?? null, isNone(axis) ? null : intsOf(axis), keepdim),
  ),
  inv: (value: Dynamic): at.Tensor => at.linalg.inv(matrixOf(value)),
  pinv: (value: Dynamic): at.Tensor => at.linalg.pinv(matrixOf(value)),
  det: (value: Dynamic): at.Tensor => at.linalg.det(matrixOf(value)),
  slogdet: (value: Dynamic): at.Tensor[] => asTuple([...at.linalg.slogdet(matrixOf(value))]),
  cholesky: (value: Dynamic): at.Tensor => at.linalg.cholesky(matrixOf(value)),
  qr: (value: Dynamic): at.Tensor[] => asTuple([...at.linalg.qr(matrixOf(value))]),
  eigh: (value: Dynamic): at.Tensor[] => asTuple([...at.linalg.eigh(matrixOf(value))]),
  eigvalsh: (value: Dynamic): at.Tensor => at.linalg.eigvalsh(matrixOf(value)),
  matrix_rank: (value: Dynamic): at.Tensor => at.linalg.matrix_rank(matrixOf(value)),
  matrix_power: (value: Dynamic, n: number): at.Tensor => at.linalg.matrix_power(toTensor(value), n),
  solve: ofTwo((a, b) => at.linalg.solve(inexact(a), inexact(b))),
  svd: def(
    'svd(a, full_matrices=, compute_uv=)',
    (value, isFull = true, hasVectors = true): Dynamic =>
      hasVectors ? asTuple([...at.linalg.svd(matrixOf(value), isFull)]) : at.linalg.svdvals(matrixOf(value)),
  ),
  lstsq: def('lstsq(a, b, rcond=)', (a, b): at.Tensor[] => {
    const [matrix, targets] = common([a, b]).map(inexact);
    const [solution, rank] = [at.linalg.pinv(matrix).matmul(targets), at.linalg.matrix_rank(matrix)];
    const isOverdetermined = rank.item() === matrix.size(1) && matrix.size(0) > matrix.size(1);
    const residuals = matrix.matmul(solution).sub(targets).square().sum(0).flatten();
    return asTuple([
      solution,
      isOverdetermined ? residuals : residuals.narrow(0, 0, 0),
      rank,
      at.linalg.svdvals(matrix),
    ]);
  }),
};

export const tensordot = def('tensordot(a, b, axes=)', (a: Dynamic, b: Dynamic, axes: Dynamic = 2): at.Tensor => {
  const [first, second] = common([a, b]);
  return at.tensordot(first, second, Array.isArray(axes) ? axes.map(intsOf) : axes);
});
