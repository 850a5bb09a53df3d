import { type Shape, type Tensor, check, copyOf, numelOf } from '../../core/index.js';
import { type Sig, aten, op, saving } from '../../dispatch/index.js';
import {
  checkFloating,
  checkInfo,
  checkSameDType,
  checkSquare,
  checkSystem,
  notInvertible,
  notSolvable,
} from './checks.js';
import { factorLU, solveLU } from './lu.js';
import { broadcastBatch, chain, expandBatch, identityLike, isVectorSide } from './matrices.js';

/** `linalg.solve` that reports, instead of throwing, the position of the first zero pivot. */
export const linalg_solve_ex: Sig.linalg_solve_ex = op(
  aten(
    'linalg_solve_ex(Tensor A, Tensor B, *, bool left=True, bool check_errors=False) -> (Tensor result, Tensor info)',
    {
      forms: ['function', 'out'],
      forward({ A, B, left, check_errors }) {
        checkFloating(A, 'linalg.solve');
        checkSameDType('linalg.solve: ', { A, B });
        const isVector = isVectorSide(A, B);
        const b = isVector ? B.unsqueeze(-1) : B;
        checkSystem(A, b, left, 'linalg.solve');
        broadcastBatch(b, A);
        check(
          left || !isVector,
          'linalg.solve: Vector broadcasting of the left hand side is not supported for left=False. In this case ' +
            'linalg.solve is equivalent to B / A.squeeze(-1)',
        );
        const [factors, pivots, info] = factorLU(A);
        if (check_errors) checkInfo(info, 'torch.linalg.solve_ex', notSolvable);
        const x = left ? solveLU(factors, pivots, b) : solveLU(factors, pivots, b.mH, true).mH;
        return [copyOf(isVector ? x.squeeze(-1) : x, A.dtype), info];
      },
      backward: saving(['A', 'result'], ([g], { A, B, left, result: [x] }, needs) => {
        const isVector = isVectorSide(A, B);
        const gB = solveMatrices(A.mH, isVector ? g.unsqueeze(-1) : g, left);
        const xH = (isVector ? x.unsqueeze(-1) : x).mH;
        return { A: needs.A ? (left ? gB.matmul(xH) : xH.matmul(gB)).neg() : null, B: isVector ? gB.squeeze(-1) : gB };
      }),
    },
  ),
);

/** Solves with `b` read as matrices whatever its shape, and never throws for a singular `a`. */
export function solveMatrices(a: Tensor, b: Tensor, left = true): Tensor {
  return linalg_solve_ex(a, b.ndim < a.ndim ? expandBatch(b, broadcastBatch(a, b)) : b, left)[0];
}

/** Solves `AX = B`, or with `left: false` `XA = B`, for an invertible `A`. `B` may be a vector or a batch of them. */
export const linalg_solve: Sig.linalg_solve = op(
  aten('linalg_solve(Tensor A, Tensor B, *, bool left=True) -> Tensor', {
    forms: ['function', 'out'],
    forward({ A, B, left }) {
      const [x, info] = linalg_solve_ex(A, B, left);
      checkInfo(info, 'torch.linalg.solve', notSolvable);
      return x;
    },
  }),
);

/** `linalg.inv` that reports, instead of throwing, the position of the first zero pivot. */
export const linalg_inv_ex: Sig.linalg_inv_ex = op(
  aten('linalg_inv_ex(Tensor A, *, bool check_errors=False) -> (Tensor inverse, Tensor info)', {
    forms: ['function', 'out'],
    forward({ A, check_errors }) {
      checkSquare(A, 'linalg.inv');
      checkFloating(A, 'linalg.inv', false);
      const [inverse, info] = linalg_solve_ex(A, identityLike(A).expand(A.sizes));
      if (check_errors) checkInfo(info, 'linalg.inv_ex', notInvertible);
      return [inverse, info];
    },
    backward: { A: saving('result', ([g], { result: [inverse] }) => chain(inverse.mH, g, inverse.mH).neg()) },
  }),
);

function invert(a: Tensor): Tensor {
  const [result, info] = linalg_inv_ex(a);
  checkInfo(info, 'linalg.inv', notInvertible);
  return result;
}

/** The inverse of each square matrix. A singular one throws a `LinAlgError`. */
export const linalg_inv: Sig.linalg_inv = op(
  aten('linalg_inv(Tensor A) -> Tensor', { forms: ['function', 'out'], forward: ({ A }) => invert(A) }),
);

/** Another name for `linalg.inv`. */
export const inverse: Sig.inverse = op(
  aten('inverse(Tensor self) -> Tensor', { forms: ['function', 'method', 'out'], forward: ({ self }) => invert(self) }),
);

function checkSides(columns: number, rows: number, name: string): void {
  check(
    columns === rows,
    `Expected self to satisfy the requirement prod(self.shape[${name}:]) == prod(self.shape[:${name}]), but got ${columns} != ${rows}`,
  );
}

function sizesFrom({ sizes }: Tensor, start: number): Shape {
  check(start <= sizes.length, `ArrayRef: invalid slice, N = ${start}; size = ${sizes.length}`);
  return sizes.slice(start);
}

/** The inverse under `tensordot` over `ind` dimensions. */
export const linalg_tensorinv: Sig.linalg_tensorinv = op(
  aten('linalg_tensorinv(Tensor self, int ind=2) -> Tensor', {
    forms: ['function', 'out'],
    forward({ self, ind }) {
      check(ind > 0, `Expected a strictly positive integer for 'ind', but got ${ind}`);
      const [rows, columns] = [self.sizes.slice(0, ind), sizesFrom(self, ind)];
      const n = numelOf(columns);
      checkSides(n, numelOf(rows), 'ind');
      return invert(self.reshape(n, n)).reshape([...columns, ...rows]);
    },
  }),
);

/** The `X` for which `tensordot(input, X, X.ndim)` is `other`, after `dims` of `input` are moved to the end. */
export const linalg_tensorsolve: Sig.linalg_tensorsolve = op(
  aten('linalg_tensorsolve(Tensor self, Tensor other, int[]? dims=None) -> Tensor', {
    forms: ['function', 'out'],
    forward({ self, other, dims }) {
      const a = dims
        ? self.movedim(
            dims,
            dims.map((_, i) => self.ndim - dims.length + i),
          )
        : self;
      const sizes = sizesFrom(a, other.ndim);
      const n = numelOf(sizes);
      checkSides(n, other.numel(), 'other.ndim');
      return linalg_solve(a.reshape(n, n), other.flatten()).reshape(sizes);
    },
  }),
);
