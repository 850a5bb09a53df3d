// Randomised factorisations, after Halko, Martinsson and Tropp (2009).
import { type Tensor, checkValue } from '../../core/index.js';
import { type Sig, op, python } from '../../dispatch/index.js';
import { randn } from '../random/continuous.js';
import { linalg_qr } from './qr.js';
import { linalg_svd } from './svd.js';

const orthonormal = (columns: Tensor): Tensor => linalg_qr(columns)[0];

/** Projects on `q` random directions, sharpened by power iterations, and factorises what is left. */
function approximateSvd(matrix: Tensor, q: number, iterations: number): [U: Tensor, S: Tensor, V: Tensor] {
  const isWide = matrix.size(-2) < matrix.size(-1);
  const tall = isWide ? matrix.mH : matrix;
  let basis = orthonormal(tall.matmul(randn([tall.size(-1), q], { dtype: tall.dtype })));
  for (let step = 0; step < iterations; step++) basis = orthonormal(tall.matmul(orthonormal(tall.mH.matmul(basis))));
  const [small, values, rows] = linalg_svd(basis.mH.matmul(tall), false);
  const [left, right] = [basis.matmul(small), rows.mH];
  return isWide ? [right, values, left] : [left, values, right];
}

/** About the `q` largest singular values of `A - M`, with their vectors: `[U, S, V]`. */
export const svd_lowrank: Sig.svd_lowrank = op(
  python('svd_lowrank(Tensor A, int? q=6, int? niter=2, Tensor? M=None) -> (Tensor, Tensor, Tensor)', {
    forward: ({ A, q, niter, M }) => approximateSvd(M ? A.sub(M) : A, q ?? 6, niter ?? 2),
  }),
);

/** About the first `q` principal components of the rows of `A`: `[U, S, V]`, with the directions in `V`'s columns. */
export const pca_lowrank: Sig.pca_lowrank = op(
  python('pca_lowrank(Tensor A, int? q=None, bool center=True, int niter=2) -> (Tensor, Tensor, Tensor)', {
    forward({ A, q, center, niter }) {
      const most = Math.min(A.size(-2), A.size(-1));
      checkValue(
        q === null || (q >= 0 && q <= most),
        `q(=${q}) must be non-negative integer and not greater than min(m, n)=${most}`,
      );
      checkValue(niter >= 0, `niter(=${niter}) must be non-negative integer`);
      return approximateSvd(center ? A.sub(A.mean(-2, true)) : A, q ?? Math.min(6, most), niter);
    },
  }),
);
