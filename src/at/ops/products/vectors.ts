import {
  Category,
  type DType,
  type ScalarLike,
  type Tensor,
  bool,
  categoryOf,
  check,
  checkKernel,
  formatShape,
  isNumber,
  resultType,
  sameShape,
  scalarEquals,
  scalarTensor,
} from '../../core/index.js';
import { type Sig, alias, aten, op, saving } from '../../dispatch/index.js';
import { scaled } from '../pointwise/arithmetic.js';
import { checkExpands, checkInplaceResult, product } from './product.js';

function dotProduct(kernel: string, a: Tensor, b: Tensor): Tensor {
  check(a.ndim === 1 && b.ndim === 1, () => `1D tensors expected, but got ${a.ndim}D and ${b.ndim}D tensors`);
  check(
    a.dtype === b.dtype,
    () => `dot : expected both vectors to have same dtype, but found ${a.dtype.scalarName} and ${b.dtype.scalarName}`,
  );
  const [n, m] = [a.numel(), b.numel()];
  check(
    n === m,
    () =>
      `inconsistent tensor size, expected tensor [${n}] and src [${m}] to have the same number of elements, ` +
      `but got ${n} and ${m} elements respectively`,
  );
  checkKernel(kernel, a.dtype, isNumber);
  return product(a.unsqueeze(0), b.unsqueeze(1)).view([]);
}

/** The sum of the products of two vectors' elements. */
export const dot: Sig.dot = op(
  aten('dot(Tensor self, Tensor tensor) -> Tensor', {
    forms: ['function', 'method', 'out'],
    forward: ({ self, tensor }) => dotProduct('dot', self, tensor),
    backward: {
      self: saving('tensor', (g, { tensor }) => g.mul(tensor.conj())),
      tensor: saving('self', (g, { self }) => g.mul(self.conj())),
    },
  }),
);

/** `dot` with the first vector conjugated. */
export const vdot: Sig.vdot = op(
  aten('vdot(Tensor self, Tensor other) -> Tensor', {
    forms: ['function', 'method', 'out'],
    forward: ({ self, other }) => self.conj().dot(other),
  }),
);

/** `beta * input + alpha * (mat @ vec)`. `input` broadcasts, and is not read when `beta` is 0. */
export const addmv: Sig.addmv = op(
  aten('addmv(Tensor self, Tensor mat, Tensor vec, *, Scalar beta=1, Scalar alpha=1) -> Tensor', {
    forms: ['function', 'method', 'inplace', 'function_', 'out'],
    forward({ self, mat, vec, beta, alpha }, target) {
      check(
        mat.ndim === 2 && vec.ndim === 1 && self.ndim <= 1,
        () => `vector + matrix @ vector expected, got ${self.ndim}, ${mat.ndim}, ${vec.ndim}`,
      );
      const [rows, columns] = mat.sizes;
      check(
        columns === vec.sizes[0] && (rows === self.numel() || self.numel() === 1),
        () => `size mismatch, got input (${self.size(0)}), mat (${rows}x${columns}), vec (${vec.sizes[0]})`,
      );
      check(
        self.dtype === mat.dtype && mat.dtype === vec.dtype,
        () =>
          'addmv input tensors must have the same dtype, but got ' +
          `${self.dtype.scalarName}, ${mat.dtype.scalarName}, and ${vec.dtype.scalarName}`,
      );
      checkInplaceResult(target, [rows], vec.dtype);
      // With nothing to multiply, PyTorch gives `self` scaled, even where it would have broadcast.
      if (mat.numel() === 0 && !scalarEquals(beta, 0)) return self.mul(scalarTensor(beta, self.dtype));
      if (mat.numel() > 0) checkKernel('addmv_impl_cpu', mat.dtype, isNumber);
      return product(mat, vec.unsqueeze(1), { self: self.unsqueeze(-1), beta, alpha }).view(rows);
    },
    backward: {
      self: (g, { beta }) => scaled(g, beta),
      mat: saving('vec', (g, { vec, alpha }) => scaled(g.outer(vec.conj()), alpha)),
      vec: saving('mat', (g, { mat, alpha }) => scaled(mat.mH.mv(g), alpha)),
    },
  }),
);

/** The product of a matrix and a vector. */
export const mv: Sig.mv = op(
  aten('mv(Tensor self, Tensor vec) -> Tensor', {
    forms: ['function', 'method', 'out'],
    forward: ({ self, vec }) => addmv(vec.new_zeros([self.size(0)]), self, vec, 0, 1),
    backward: {
      self: saving('vec', (g, { vec }) => g.outer(vec.conj())),
      vec: saving('self', (g, { self }) => self.mH.mv(g)),
    },
  }),
);

function checkVector(name: string, argument: string, tensor: Tensor): void {
  check(tensor.ndim === 1, () => `${name}: Expected 1-D argument ${argument}, but got ${tensor.ndim}-D`);
}

/** The matrix of the products of each element of one vector with each of another. */
export const outer: Sig.outer = op(
  aten('outer(Tensor self, Tensor vec2) -> Tensor', {
    forms: ['function', 'method', 'out'],
    castsToOut: true,
    forward({ self, vec2 }) {
      checkVector('outer', 'self', self);
      checkVector('outer', 'vec2', vec2);
      return self.unsqueeze(1).mul(vec2);
    },
  }),
);

/** Another name for `outer`. */
export const ger: Sig.ger = alias('ger', outer);

function coefficient(name: string, value: ScalarLike, dtype: DType): Tensor {
  const category = categoryOf(value);
  check(category !== Category.bool || dtype === bool, `Boolean ${name} only supported for Boolean results.`);
  check(
    category <= Category.integer || dtype.category >= Category.floating,
    `For integral input tensors, argument ${name} must not be a floating point number.`,
  );
  return scalarTensor(value, dtype);
}

/** `beta * input + alpha * outer(vec1, vec2)`. `input` broadcasts, and is not read when `beta` is 0. */
export const addr: Sig.addr = op(
  aten('addr(Tensor self, Tensor vec1, Tensor vec2, *, Scalar beta=1, Scalar alpha=1) -> Tensor', {
    forms: ['function', 'method', 'inplace', 'out'],
    castsToOut: true,
    forward({ self, vec1, vec2, beta, alpha }, target) {
      checkVector('addr', 'vec1', vec1);
      checkVector('addr', 'vec2', vec2);
      const sizes = [vec1.numel(), vec2.numel()];
      if (target === undefined) checkExpands(self, sizes);
      check(target === undefined || self.ndim === 2, `2D tensor expected, got ${self.ndim}D tensor for input`);
      check(
        target === undefined || sameShape(self.sizes, sizes),
        () => `size mismatch, input: ${formatShape(self.sizes)}, v1: [${sizes[0]}], v2: [${sizes[1]}]`,
      );
      const addend = self.expand(sizes);
      const dtype = resultType([addend, vec1, vec2]);
      const [selfFactor, productFactor] = [coefficient('beta', beta, dtype), coefficient('alpha', alpha, dtype)];
      const term = vec1.to(dtype).mul(productFactor).outer(vec2.to(dtype));
      return scalarEquals(beta, 0) ? term : term.add_(addend.to(dtype).mul(selfFactor));
    },
    backward: {
      self: (g, { beta }) => scaled(g, beta),
      vec1: saving('vec2', (g, { vec2, alpha }) => scaled(g.mv(vec2.conj().to(g.dtype)), alpha)),
      vec2: saving('vec1', (g, { vec1, alpha }) => scaled(g.t().mv(vec1.conj().to(g.dtype)), alpha)),
    },
  }),
);
