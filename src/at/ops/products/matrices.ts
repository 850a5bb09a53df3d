import { type Tensor, check, checkKernel, isNumber } from '../../core/index.js';
import { type Described, type Sig, aten, op, saving } from '../../dispatch/index.js';
import { scaled } from '../pointwise/arithmetic.js';
import { checkExpands, checkInplaceResult, product } from './product.js';

function checkMultipliable(a: Tensor, b: Tensor): void {
  check(
    a.sizes[1] === b.sizes[0],
    () => `mat1 and mat2 shapes cannot be multiplied (${a.sizes.join('x')} and ${b.sizes.join('x')})`,
  );
}

export function checkAddmmDTypes(self: Tensor, mat1: Tensor, mat2: Tensor): void {
  const both = (first: Tensor): string => `${first.dtype.scalarName} and ${mat2.dtype.scalarName}`;
  check(self.dtype === mat2.dtype, () => `self and mat2 must have the same dtype, but got ${both(self)}`);
  check(mat1.dtype === mat2.dtype, () => `mat1 and mat2 must have the same dtype, but got ${both(mat1)}`);
}

/** A bool product fails only where there is something to multiply. */
export function checkMatrixKernel(a: Tensor, b: Tensor): void {
  if (a.numel() > 0 && b.numel() > 0) checkKernel('addmm_impl_cpu_', a.dtype, isNumber);
}

/** The gradient of `a @ b` for `b`, laid out like `b`, so that a transposed weight needs no transposing copy. */
function secondFactorGrad(grad: Tensor, a: Tensor, b: Described): Tensor {
  return b.strides[0] === 1 && b.strides[1] === b.sizes[0] ? grad.t().mm(a.conj()).t() : a.mH.mm(grad);
}

/** The product of two matrices, without broadcasting. */
export const mm: Sig.mm = op(
  aten('mm(Tensor self, Tensor mat2) -> Tensor', {
    forms: ['function', 'method', 'out'],
    forward({ self, mat2 }) {
      check(self.ndim === 2, 'self must be a matrix');
      check(mat2.ndim === 2, 'mat2 must be a matrix');
      checkMultipliable(self, mat2);
      check(
        self.dtype === mat2.dtype,
        () => `expected m1 and m2 to have the same dtype, but got: ${self.dtype.cppName} != ${mat2.dtype.cppName}`,
      );
      checkMatrixKernel(self, mat2);
      return product(self, mat2);
    },
    backward: {
      self: saving('mat2', (g, { mat2 }) => g.mm(mat2.mH)),
      mat2: saving('self', (g, { self, mat2 }) => secondFactorGrad(g, self, mat2)),
    },
  }),
);

/** `beta * input + alpha * (mat1 @ mat2)`. `input` broadcasts, and is not read when `beta` is 0. */
export const addmm: Sig.addmm = op(
  aten('addmm(Tensor self, Tensor mat1, Tensor mat2, *, Scalar beta=1, Scalar alpha=1) -> Tensor', {
    forms: ['function', 'method', 'inplace', 'out'],
    forward(args, target) {
      const { self, mat1, mat2 } = args;
      checkAddmmDTypes(self, mat1, mat2);
      check(mat1.ndim === 2, () => `mat1 must be a matrix, got ${mat1.ndim}-D tensor`);
      check(mat2.ndim === 2, () => `mat2 must be a matrix, got ${mat2.ndim}-D tensor`);
      checkMultipliable(mat1, mat2);
      const sizes = [mat1.sizes[0], mat2.sizes[1]];
      checkInplaceResult(target, sizes, mat1.dtype);
      checkExpands(self, sizes);
      checkMatrixKernel(mat1, mat2);
      return product(mat1, mat2, args);
    },
    backward: {
      self: (g, { beta }) => scaled(g, beta),
      mat1: saving('mat2', (g, { mat2, alpha }) => scaled(g.mm(mat2.mH), alpha)),
      mat2: saving('mat1', (g, { mat1, mat2, alpha }) => scaled(secondFactorGrad(g, mat1, mat2), alpha)),
    },
  }),
);
