import { is_grad_enabled } from '../../autograd/grad-mode.js';
import { Scalar, type Tensor, castTo, iota } from '../../core/index.js';
import { type Sig, aten, op, saving } from '../../dispatch/index.js';
import { checkFloating, checkSquare } from './checks.js';
import { factorLU } from './lu.js';
import { diagonalOf, identityLike } from './matrices.js';
import { linalg_inv_ex } from './solve.js';
import { linalg_svd } from './svd.js';

/** Numbers whose product is the determinant, in double precision. */
function pivotValues(a: Tensor): Tensor {
  const [factors, pivots] = factorLU(a);
  const isSwapped = pivots.ne(iota(a.size(-1)).add(1));
  return diagonalOf(factors).mul(isSwapped.mul(-2).add(1));
}

const perMatrix = (values: Tensor): Tensor => values.unsqueeze(-1).unsqueeze(-1);

/** The conjugated cofactors, which a singular matrix has too. */
function cofactors(a: Tensor): Tensor {
  const [u, values, vh] = linalg_svd(a);
  const others = values
    .unsqueeze(-2)
    .masked_fill(identityLike(values, a.size(-1)).ne(0), 1)
    .prod(-1);
  return u
    .mul(others.unsqueeze(-2))
    .matmul(vh)
    .mul(perMatrix(linalg_det(u).mul(linalg_det(vh)).conj()));
}

function determinantGradient(g: Tensor, a: Tensor, determinant: Tensor): Tensor {
  if (a.size(-1) === 1) return perMatrix(g);
  const isSingular = perMatrix(determinant.eq(0));
  const invertible = identityLike(a).where(isSingular, a);
  const regular = linalg_inv_ex(invertible)[0].mH.mul(perMatrix(g.mul(determinant.conj())));
  // As in PyTorch, a singular matrix gets its true gradient only where a graph of the gradient is wanted.
  if (!is_grad_enabled() || !isSingular.any().item()) return regular;
  // The other matrices are replaced by one with distinct singular values, whose SVD has a derivative.
  const singular = a.where(isSingular, identityLike(a).mul(iota(a.size(-1)).add(1)));
  return cofactors(singular).mul(perMatrix(g)).where(isSingular, regular);
}

/** The determinant of each square matrix. */
export const linalg_det: Sig.linalg_det = op(
  aten('linalg_det(Tensor A) -> Tensor', {
    forms: ['function', 'out'],
    forward({ A }) {
      checkSquare(A, 'linalg.det');
      checkFloating(A, 'linalg.det');
      return castTo(pivotValues(A).prod(-1), A.dtype);
    },
    backward: { A: saving(['A', 'result'], (g, { A, result }) => determinantGradient(g, A, result)) },
  }),
);

/** Another name for `linalg.det`. */
export const det: Sig.det = op(
  aten('det(Tensor self) -> Tensor', { forms: ['function', 'method'], forward: ({ self }) => linalg_det(self) }),
);

/** The sign of the determinant and the logarithm of its size, which cannot overflow. */
export const linalg_slogdet: Sig.linalg_slogdet = op(
  aten('linalg_slogdet(Tensor A) -> (Tensor sign, Tensor logabsdet)', {
    forms: ['function', 'out'],
    forward({ A }) {
      checkSquare(A, 'linalg.slogdet');
      checkFloating(A, 'linalg.slogdet', false);
      const values = pivotValues(A);
      return [castTo(values.sgn().prod(-1), A.dtype), castTo(values.abs().log().sum(-1), A.dtype.to_real())];
    },
    backward: {
      A: saving(['A', 'result'], ([gSign, gLog], { A, result: [sign] }) => {
        const g = A.dtype.is_complex ? gLog.add(gSign.mul(sign.conj()).imag.mul(Scalar.complex(0, 1))) : gLog;
        return linalg_inv_ex(A)[0].mH.mul(perMatrix(g));
      }),
    },
  }),
);

/** Another name for `linalg.slogdet`. */
export const slogdet: Sig.slogdet = op(
  aten('slogdet(Tensor self) -> (Tensor sign, Tensor logabsdet)', {
    forms: ['function', 'method', 'out'],
    forward: ({ self }) => linalg_slogdet(self),
  }),
);

/** The logarithm of the determinant. It is NaN for a negative real one. */
export const logdet: Sig.logdet = op(
  aten('logdet(Tensor self) -> Tensor', {
    forms: ['function', 'method'],
    forward({ self }) {
      checkSquare(self, 'logdet');
      checkFloating(self, 'logdet', false);
      const [sign, logSize] = linalg_slogdet(self);
      return self.dtype.is_complex ? sign.log().add(logSize) : logSize.masked_fill(sign.lt(0), NaN);
    },
  }),
);
