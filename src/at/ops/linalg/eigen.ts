import { type Tensor, check, checkKernel, complex128, isFloatingOrComplex } from '../../core/index.js';
import { type Sig, aten, isAbsent, op, saving } from '../../dispatch/index.js';
import { checkSquare, isLapackType } from './checks.js';
import { batchOf, blank, chain, diagonalOf, isTracked, omitted, workingCopy } from './matrices.js';
import { solveMatrices } from './solve.js';
import { checkConverged, gapsOf, ignoresPhase, offDiagonal, recompose, setAsideNonFinite } from './spectra.js';
import * as numerics from './numerics/index.js';

function checkPhase(products: Tensor, caller: string): void {
  check(
    ignoresPhase(products),
    `${caller}_backward: The eigenvectors in the complex case are specified up to multiplication by e^{i phi}. ` +
      'The specified loss function depends on this quantity, so it is ill-defined.',
  );
}

/** `linalg.eigh`, with the vectors optional. */
export const _linalg_eigh: Sig._linalg_eigh = op(
  aten('_linalg_eigh(Tensor A, str UPLO="L", bool compute_v=True) -> (Tensor eigenvalues, Tensor eigenvectors)', {
    forms: [],
    forward({ A, UPLO, compute_v }) {
      checkSquare(A, 'linalg.eigh');
      check(/^[LU]$/i.test(UPLO), `Expected UPLO argument to be 'L' or 'U', but got ${UPLO}`);
      if (A.numel() > 0) checkKernel('linalg_eigh_cpu', A.dtype, isLapackType);
      const work = workingCopy((/U/i.test(UPLO) ? A.mH : A).tril());
      const finish = setAsideNonFinite(work);
      const [batch, n] = [batchOf(A), A.size(-1)];
      const [values, vectors, info] = [
        blank(batch, n),
        blank(batch, compute_v ? n : 0, n, work.dtype),
        blank(batch, 1),
      ];
      numerics.eigh(work, values, vectors, info);
      checkConverged(info, 'linalg.eigh', 'eigenvalues');
      return [finish(values, A.dtype.to_real()).squeeze(-1), compute_v ? finish(vectors, A.dtype) : omitted(A.dtype)];
    },
    backward: {
      A: saving('result', ([gValues, gVectors], { result: [values, vectors], compute_v }) => {
        check(compute_v, 'linalg_eig_backward: torch.symeig(A, eigenvectors=False) is not differentiable. ');
        if (isAbsent(gVectors)) return recompose(vectors, gValues, vectors.mH);
        const products = vectors.mH.matmul(gVectors);
        checkPhase(products, 'linalg_eigh');
        const skew = offDiagonal(products.sub(products.mH)).mul(0.5);
        return chain(vectors, skew.div(gapsOf(values)).add(gValues.diag_embed()), vectors.mH);
      }),
    },
  }),
);

/** The ascending eigenvalues and the eigenvectors, in columns, of Hermitian matrices. Only the `UPLO` triangle is read. */
export const linalg_eigh: Sig.linalg_eigh = op(
  aten('linalg_eigh(Tensor self, str UPLO="L") -> (Tensor eigenvalues, Tensor eigenvectors)', {
    forms: ['function', 'out'],
    forward: ({ self, UPLO }) => _linalg_eigh(self, UPLO),
  }),
);

/** The eigenvalues of `linalg.eigh` alone. */
export const linalg_eigvalsh: Sig.linalg_eigvalsh = op(
  aten('linalg_eigvalsh(Tensor self, str UPLO="L") -> Tensor', {
    forms: ['function', 'out'],
    forward: ({ self, UPLO }) => _linalg_eigh(self, UPLO, isTracked(self))[0],
  }),
);

function eigenpairs(a: Tensor, withVectors: boolean): [values: Tensor, vectors: Tensor] {
  check(isFloatingOrComplex(a.dtype), `Unknown Complex ScalarType for ${a.dtype.scalarName}`);
  check(!withVectors || a.isfinite().all().item(), 'torch.linalg.eig: input tensor should not contain infs or NaNs.');
  const caller = withVectors ? 'linalg.eig' : 'linalg.eigvals';
  checkSquare(a, caller);
  checkKernel('linalg_eig_out_cpu', a.dtype, isLapackType);
  const work = workingCopy(a, complex128);
  const finish = setAsideNonFinite(work);
  const [batch, n, dtype] = [batchOf(a), a.size(-1), a.dtype.to_complex()];
  const [values, vectors, info] = [
    blank(batch, n, 1, complex128),
    blank(batch, withVectors ? n : 0, n, complex128),
    blank(batch, 1),
  ];
  numerics.eig(work, values, vectors, info, !a.dtype.is_complex);
  checkConverged(info, `torch.${caller}`, 'eigenvalues');
  return [finish(values, dtype).squeeze(-1), finish(vectors, dtype)];
}

/** The complex eigenvalues, in no set order, and the unit eigenvectors, in columns, of square matrices. */
export const linalg_eig: Sig.linalg_eig = op(
  aten('linalg_eig(Tensor self) -> (Tensor eigenvalues, Tensor eigenvectors)', {
    forms: ['function', 'out'],
    forward: ({ self }) => eigenpairs(self, true),
    backward: {
      self: saving('result', ([gValues, gVectors], { self, result: [values, vectors] }) => {
        let inner = gValues.diag_embed();
        if (!isAbsent(gVectors)) {
          const products = vectors.mH.matmul(gVectors);
          if (self.dtype.is_complex) checkPhase(products, 'linalg_eig');
          // The vectors keep their length, so the part of the gradient along each is dropped.
          const along = vectors.mH.matmul(vectors.mul(diagonalOf(products).real.unsqueeze(-2)));
          inner = inner.add(offDiagonal(products.sub(along)).div(gapsOf(values.conj())));
        }
        const gradient = solveMatrices(vectors.mH, inner.matmul(vectors.mH));
        return self.dtype.is_complex ? gradient : gradient.real;
      }),
    },
  }),
);

/** The eigenvalues of `linalg.eig` alone. */
export const linalg_eigvals: Sig.linalg_eigvals = op(
  aten('linalg_eigvals(Tensor self) -> Tensor', {
    forms: ['function', 'out'],
    forward: ({ self }) => (isTracked(self) ? linalg_eig(self)[0] : _linalg_eigvals(self)),
  }),
);

/** `linalg.eigvals` without the eigenvectors that its gradient needs. */
export const _linalg_eigvals: Sig._linalg_eigvals = op(
  aten('_linalg_eigvals(Tensor self) -> Tensor', {
    forms: [],
    forward: ({ self }) => eigenpairs(self, false)[0],
    backward: null,
  }),
);
