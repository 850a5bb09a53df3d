import {
  type Shape,
  type Tensor,
  check,
  checkKernel,
  checkScalarType,
  isNumber,
  sameShape,
  scalarEquals,
} from '../../core/index.js';
import { type Sig, aten, op, resize, saving } from '../../dispatch/index.js';
import { formatNames, hasDuplicates, namesOf, quoted, unifyNames } from '../../dispatch/names.js';
import { type Names } from '../../dispatch/overload.js';
import { scaled } from '../pointwise/arithmetic.js';
import { checkAddmmDTypes, checkMatrixKernel } from './matrices.js';
import { type Sum, checkExpands, checkInplaceResult, product } from './product.js';

function checkBatchRanks(batch1: Tensor, batch2: Tensor): void {
  check(batch1.ndim === 3, 'batch1 must be a 3D tensor');
  check(batch2.ndim === 3, 'batch2 must be a 3D tensor');
}

function checkBatchShapes(batch1: Tensor, batch2: Tensor): void {
  checkBatchRanks(batch1, batch2);
  const [count, , depth] = batch1.sizes;
  check(
    batch2.sizes[0] === count && batch2.sizes[1] === depth,
    () =>
      `Expected size for first two dimensions of batch2 tensor to be: [${count}, ${depth}] ` +
      `but got: [${batch2.sizes[0]}, ${batch2.sizes[1]}].`,
  );
}

/** PyTorch looks at the dtypes only in its kernels, which an empty product never reaches. */
function checkedProduct(kernel: string, batch1: Tensor, batch2: Tensor, sum?: Sum): Tensor {
  if (batch1.numel() === 0 || batch2.numel() === 0) {
    const zeros = batch2.new_zeros(resultSizes(batch1, batch2));
    const isUnread = sum === undefined || zeros.numel() === 0 || scalarEquals(sum.beta, 0);
    return isUnread ? zeros : zeros.copy_(sum.self).mul_(sum.beta);
  }
  checkKernel(kernel, batch1.dtype, isNumber);
  checkScalarType(batch2.dtype, batch1.dtype);
  return product(batch1, batch2, sum);
}

const resultSizes = (batch1: Tensor, batch2: Tensor): Shape => [batch1.size(0), batch1.size(1), batch2.size(2)];

/** The contracted dimensions' names are not compared. */
function productNames(batch1: Tensor, batch2: Tensor): Names {
  checkBatchRanks(batch1, batch2);
  const [first, second] = [namesOf(batch1), namesOf(batch2)];
  const located = (names: Names): string => `${quoted(names[0])} (index 0 of ${formatNames(names)})`;
  check(
    first[0] === null || second[0] === null || first[0] === second[0],
    () => `matmul: Expected ${located(first)} to match ${located(second)} but they do not match.`,
  );
  const [named, other] = first[0] === null ? [second, first] : [first, second];
  check(
    named[0] === other[0] || !other.includes(named[0]),
    () =>
      `matmul: Cannot match ${located(named)} with ${located(other)} because the latter names already have ` +
      `'${named[0]}'. Are your tensors misaligned?`,
  );
  const names = [first[0] ?? second[0], first[1], second[2]];
  check(
    !hasDuplicates(names),
    () =>
      `Matrix multiplying Tensor${formatNames(first)} with Tensor${formatNames(second)} would produce output tensor ` +
      `with duplicate names ${formatNames(names)}. Please rename the input tensors with \`Tensor.rename\` to prevent this.`,
  );
  return names;
}

/** The products of two batches of matrices, [b, n, k] and [b, k, m], without broadcasting. */
export const bmm: Sig.bmm = op(
  aten('bmm(Tensor self, Tensor mat2) -> Tensor', {
    forms: ['function', 'method', 'out'],
    names: ({ self, mat2 }) => productNames(self, mat2),
    forward({ self, mat2 }) {
      checkBatchShapes(self, mat2);
      return checkedProduct('bmm', self, mat2);
    },
    backward: {
      self: saving('mat2', (g, { mat2 }) => g.bmm(mat2.mH)),
      mat2: saving('self', (g, { self }) => self.mH.bmm(g)),
    },
  }),
);

/** Batched `beta * input + alpha * (batch1 @ batch2)`. `input` broadcasts, and is not read when `beta` is 0. */
export const baddbmm: Sig.baddbmm = op(
  aten('baddbmm(Tensor self, Tensor batch1, Tensor batch2, *, Scalar beta=1, Scalar alpha=1) -> Tensor', {
    forms: ['function', 'method', 'inplace', 'out'],
    names: ({ self, batch1, batch2 }) => unifyNames(namesOf(self), productNames(batch1, batch2)),
    forward(args, target) {
      const { self, batch1, batch2 } = args;
      // PyTorch expands before it checks ranks, so a 2-D batch usually fails here.
      const sizes = resultSizes(batch1, batch2);
      checkExpands(self, sizes);
      check(
        self.dtype === batch1.dtype,
        () =>
          `Input dtypes must be the same, got: input ${self.dtype.cppName}, ` +
          `batch1: ${batch1.dtype.cppName}, batch2: ${batch2.dtype.cppName}`,
      );
      checkBatchShapes(batch1, batch2);
      checkInplaceResult(target, sizes, batch2.dtype);
      return checkedProduct('baddbmm', batch1, batch2, args);
    },
    backward: {
      self: (g, { beta }) => scaled(g, beta),
      batch1: saving('batch2', (g, { batch2, alpha }) => scaled(g.bmm(batch2.mH), alpha)),
      batch2: saving('batch1', (g, { batch1, alpha }) => scaled(batch1.mH.bmm(g), alpha)),
    },
  }),
);

/** `beta * input + alpha * (batch1 @ batch2).sum(0)`. `input` broadcasts, and is not read when `beta` is 0. */
export const addbmm: Sig.addbmm = op(
  aten('addbmm(Tensor self, Tensor batch1, Tensor batch2, *, Scalar beta=1, Scalar alpha=1) -> Tensor', {
    forms: ['function', 'method', 'inplace', 'out'],
    forward(args, target) {
      const { self, batch1, batch2 } = args;
      const sizes = [batch1.size(1), batch2.size(2)];
      checkExpands(self, sizes);
      checkBatchRanks(batch1, batch2);
      const [count, rows, depth] = batch1.sizes;
      check(
        count === batch2.sizes[0],
        () => `batch1 and batch2 must have same number of batches, got ${count} and ${batch2.sizes[0]}`,
      );
      check(
        depth === batch2.sizes[1],
        () => `Incompatible matrix sizes for bmm (${rows}x${depth} and ${batch2.sizes.slice(1).join('x')})`,
      );
      if (count > 0) checkAddmmDTypes(self, batch1, batch2);
      checkMatrixKernel(batch1, batch2);
      // The sum over the batch is one product with a longer inner dimension.
      const left = batch1.transpose(0, 1).reshape(rows, count * depth);
      const result = product(left.to(self.dtype), batch2.flatten(0, 1).to(self.dtype), args);
      // In place, PyTorch grows an input that broadcasts.
      if (target !== undefined && !sameShape(target.sizes, sizes)) resize(target, sizes);
      return result;
    },
    backward: {
      self: (g, { beta }) => scaled(g, beta),
      batch1: saving('batch2', (g, { batch2, alpha }) => scaled(g.matmul(batch2.mH), alpha)),
      batch2: saving('batch1', (g, { batch1, alpha }) => scaled(batch1.mH.matmul(g), alpha)),
    },
  }),
);
