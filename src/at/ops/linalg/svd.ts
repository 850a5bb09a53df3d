import { type Tensor, check, checkKernel } from '../../core/index.js';
import { type Sig, aten, isAbsent, op, saving } from '../../dispatch/index.js';
import { checkFloating, checkInfo, checkIsMatrix, checkTwoDims, isLapackType } from './checks.js';
import { batchOf, blank, chain, diagonalOf, isTracked, omitted, workingCopy } from './matrices.js';
import { checkConverged, gapsOf, ignoresPhase, offDiagonal, recompose, setAsideNonFinite } from './spectra.js';
import * as numerics from './numerics/index.js';

type Factors = [u: Tensor, values: Tensor, vh: Tensor];

function decompose(a: Tensor, isFull: boolean, withVectors: boolean): Factors {
  const isWide = a.size(-2) < a.size(-1);
  const work = workingCopy(isWide ? a.mH : a);
  const batch = batchOf(a);
  const [m, n] = work.sizes.slice(-2);
  const reason = (): string => 'The algorithm failed to converge because the input matrix contained non-finite values.';
  checkInfo(work.isnan().any([-2, -1]), 'linalg.svd', reason);
  const finish = setAsideNonFinite(work);
  const u = blank(batch, withVectors ? m : 0, isFull ? m : n, work.dtype);
  const v = blank(batch, withVectors ? n : 0, n, work.dtype);
  const [values, info] = [blank(batch, n), blank(batch, 1)];
  numerics.svd(work, u, values, v, info);
  checkConverged(info, 'linalg.svd', 'singular values');
  const [left, right] = isWide ? [v, u] : [u, v];
  const vectors = (matrices: Tensor): Tensor => (withVectors ? finish(matrices, a.dtype) : omitted(a.dtype));
  return [vectors(left), finish(values, a.dtype.to_real()).squeeze(-1), vectors(workingCopy(right.mH))];
}

function svdGradient([gFullU, gValues, gFullVh]: Factors, [fullU, values, fullVh]: Factors): Tensor {
  const k = values.size(-1);
  const [u, gU, v, gV] = [fullU, gFullU, fullVh.mH, gFullVh.mH].map((vectors) => vectors.narrow(-1, 0, k));
  if (isAbsent(gFullU) && isAbsent(gFullVh)) return recompose(u, gValues, v.mH);
  const [alongU, alongV] = [u.mH.matmul(gU), v.mH.matmul(gV)];
  const [skewU, skewV] = [alongU, alongV].map((products) => products.sub(products.mH));
  check(
    ignoresPhase(skewU.add(skewV)),
    'svd_backward: The singular vectors in the complex case are specified up to multiplication by e^{i phi}. ' +
      'The specified loss function depends on this phase term, making it ill-defined.',
  );
  const row = values.unsqueeze(-2);
  const turns = offDiagonal(skewU.mul(row).add(skewV.mul(row.mT))).div(gapsOf(values.mul(values)));
  const diagonal = u.dtype.is_complex ? gValues.add(diagonalOf(skewU).div(values.mul(2))) : gValues;
  const inside = chain(u, turns.add(diagonal.diag_embed()), v.mH);
  // The longer vectors can also turn out of the space that they span.
  if (u.size(-2) > k && !isAbsent(gFullU)) return inside.add(gU.sub(u.matmul(alongU)).div(row).matmul(v.mH));
  if (v.size(-2) > k && !isAbsent(gFullVh)) return inside.add(u.matmul(gV.sub(v.matmul(alongV)).div(row).mH));
  return inside;
}

/** `linalg.svd`, with the vectors optional. */
export const _linalg_svd: Sig._linalg_svd = op(
  aten(
    '_linalg_svd(Tensor A, bool full_matrices=False, bool compute_uv=True, *, str? driver=None) -> (Tensor U, Tensor S, Tensor Vh)',
    {
      forms: [],
      forward({ A, full_matrices, compute_uv, driver }) {
        checkIsMatrix(A, 'linalg.svd');
        checkFloating(A, 'linalg.svd');
        check(
          driver === null,
          'torch.linalg.svd: keyword argument `driver=` is only supported on CUDA inputs with cuSOLVER backend.',
        );
        if (A.numel() > 0) checkKernel('linalg_svd_cpu', A.dtype, isLapackType);
        return decompose(A, full_matrices, compute_uv);
      },
      backward: {
        A: saving('result', (g, { result, compute_uv }) => {
          check(compute_uv, 'svd_backward: the singular vectors are needed, but compute_uv was False.');
          return svdGradient(g, [...result]);
        }),
      },
    },
  ),
);

/** `A = U diag(S) Vh`, with `S` descending. Without `full_matrices`, only as many vectors as values are returned. */
export const linalg_svd: Sig.linalg_svd = op(
  aten('linalg_svd(Tensor A, bool full_matrices=True, *, str? driver=None) -> (Tensor U, Tensor S, Tensor Vh)', {
    forms: ['function', 'out'],
    forward: ({ A, full_matrices, driver }) => _linalg_svd(A, full_matrices, true, driver),
  }),
);

/** The singular values, descending. */
export const linalg_svdvals: Sig.linalg_svdvals = op(
  aten('linalg_svdvals(Tensor A, *, str? driver=None) -> Tensor', {
    forms: ['function', 'out'],
    forward: ({ A, driver }) => _linalg_svd(A, false, isTracked(A), driver)[1],
  }),
);

/** The older `linalg.svd`, which returns `V` and not its adjoint. Without `compute_uv`, `U` and `V` are zeros. */
export const svd: Sig.svd = op(
  aten('svd(Tensor self, bool some=True, bool compute_uv=True) -> (Tensor U, Tensor S, Tensor V)', {
    forms: ['function', 'method', 'out'],
    forward({ self, some, compute_uv }) {
      checkTwoDims(self, 'linalg.svd: input should');
      const zeros = (dim: number): Tensor => self.new_zeros([...batchOf(self), self.size(dim), self.size(dim)]);
      if (!compute_uv) return [zeros(-2), linalg_svdvals(self), zeros(-1)];
      const [u, values, vh] = linalg_svd(self, !some);
      return [u, values, vh.mH];
    },
  }),
);
