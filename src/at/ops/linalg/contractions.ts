import {
  type Shape,
  Tensor,
  check,
  checkKernel,
  checkScalarType,
  checkValue,
  formatShape,
  infer_size,
  isIntegral,
  isNumber,
  numbersOf,
  numelOf,
  range,
  wrapDims,
  warn,
} from '../../core/index.js';
import { type Sig, aten, op, python } from '../../dispatch/index.js';
import { cat, stack } from '../shapes/join.js';
import { checkFloating, checkSameDType, isLapackType } from './checks.js';

function contractDims(a: Tensor, b: Tensor, dimsA: Shape, dimsB: Shape): Tensor {
  check(dimsA.length === dimsB.length, 'both dimension lists should have same length');
  check(a.dtype === b.dtype, 'both inputs should have same dtype');
  let [left, right] = [a, b];
  dimsA.forEach((dimA, i) => {
    const [sizeA, sizeB] = [a.size(dimA), b.size(dimsB[i])];
    if (sizeB === 1) left = left.sum(dimA, true, a.dtype);
    else if (sizeA === 1) right = right.sum(dimsB[i], true, a.dtype);
    else {
      check(
        sizeA === sizeB,
        `contracted dimensions need to match, but first has size ${sizeA} in dim ${dimA} and second has size ${sizeB} in dim ${dimsB[i]}`,
      );
    }
  });
  const asMatrix = (tensor: Tensor, dims: Shape): [Tensor, number[]] => {
    const inner = wrapDims(dims, tensor.ndim);
    const groups = [range(tensor.ndim).filter((dim) => !inner.includes(dim)), inner];
    const sizes = groups.map((group) => group.map((dim) => tensor.sizes[dim]));
    return [tensor.permute(groups.flat()).reshape(sizes.map(numelOf)), sizes[0]];
  };
  const [[rows, sizesA], [columns, sizesB]] = [asMatrix(left, dimsA), asMatrix(right, dimsB)];
  return rows.mm(columns.t()).reshape([...sizesA, ...sizesB]);
}

/** Sums products over the last `dims` dimensions of `a` and the first of `b`, or over two lists of dimensions. */
export const tensordot: Sig.tensordot = op(
  python('tensordot(Tensor a, Tensor b, int|int[][]|Tensor dims=2) -> Tensor', {
    forms: ['function', 'out'],
    forward({ a, b, dims: given }) {
      const dims = given instanceof Tensor && given.numel() === 1 ? numbersOf(given)[0] : given;
      if (typeof dims === 'number') {
        check(dims >= 0, `tensordot expects dims >= 0, but got dims=${dims}`);
        check(dims <= Math.min(a.ndim, b.ndim), `tensordot expects dims < ndim_a or ndim_b, but got dims=${dims}`);
        return contractDims(
          a,
          b,
          range(dims).map((dim) => dim - dims),
          range(dims),
        );
      }
      const lists = dims instanceof Tensor ? dims.unbind().map((row) => [...numbersOf(row)]) : dims;
      checkValue(lists.length === 2, 'tensordot expects dims to hold two lists');
      return contractDims(a, b, lists[0], lists[1]);
    },
  }),
  aten('tensordot(Tensor self, Tensor other, int[] dims_self, int[] dims_other) -> Tensor', {
    forms: [],
    forward: ({ self, other, dims_self, dims_other }) => contractDims(self, other, dims_self, dims_other),
  }),
);

/** The Kronecker product: a copy of `other` for each element of `input`, times that element. */
export const kron: Sig.kron = op(
  aten('kron(Tensor self, Tensor other) -> Tensor', {
    forms: ['function', 'method', 'out'],
    castsToOut: true,
    forward({ self, other }) {
      const rank = Math.max(self.ndim, other.ndim);
      const [outer, inner] = [self, other].map(({ sizes }) => [...range(rank - sizes.length).fill(1), ...sizes]);
      const blocks = self
        .reshape(outer.flatMap((size) => [size, 1]))
        .mul(other.reshape(inner.flatMap((size) => [1, size])));
      return blocks.reshape(outer.map((size, dim) => size * inner[dim]));
    },
  }),
);

/** The cross product of 3-vectors along `dim`, broadcast. */
export const linalg_cross: Sig.linalg_cross = op(
  aten('linalg_cross(Tensor self, Tensor other, *, int dim=-1) -> Tensor', {
    forms: ['function', 'out'],
    forward({ self, other, dim }) {
      check(self.ndim === other.ndim, 'linalg.cross: inputs must have the same number of dimensions.');
      check(
        self.size(dim) === 3 && other.size(dim) === 3,
        () => `linalg.cross: inputs dimension ${dim} must have length 3. Got ${self.size(dim)} and ${other.size(dim)}`,
      );
      infer_size(self.sizes, other.sizes);
      checkKernel('cross', self.dtype, isNumber);
      checkScalarType(other.dtype, self.dtype);
      const [a, b] = [self.unbind(dim), other.unbind(dim)];
      const minor = (i: number, j: number): Tensor => a[i].mul(b[j]).sub(a[j].mul(b[i]));
      return stack([minor(1, 2), minor(2, 0), minor(0, 1)], dim);
    },
  }),
);

/** `linalg.cross`, by default along the first dimension of size 3. */
export const cross: Sig.cross = op(
  aten('cross(Tensor self, Tensor other, int? dim=None) -> Tensor', {
    forms: ['function', 'method', 'out'],
    forward({ self, other, dim }) {
      check(dim !== null || self.sizes.includes(3), 'no dimension of size 3 in input');
      return linalg_cross(self, other, dim ?? self.sizes.indexOf(3));
    },
  }),
);

/** The dot products of vectors along `dim`, broadcast, with `x` conjugated. */
export const linalg_vecdot: Sig.linalg_vecdot = op(
  aten('linalg_vecdot(Tensor x, Tensor y, *, int dim=-1) -> Tensor', {
    forms: ['function', 'out'],
    forward({ x, y, dim }) {
      checkFloating(x, 'linalg.vecdot');
      checkSameDType('linalg.vecdot: ', { x, y });
      return x.ndim === 1 && y.ndim === 1 ? x.vdot(y) : x.conj().mul(y).sum(dim);
    },
  }),
);

/** Multiplies matrices in the order that takes the fewest multiplications. */
function cheapestProduct(matrices: readonly Tensor[]): Tensor {
  const plans = matrices.map(() => matrices.map(() => ({ cost: 0, split: 0 })));
  for (let last = 1; last < matrices.length; last++) {
    for (let first = last - 1; first >= 0; first--) {
      const area = matrices[first].size(0) * matrices[last].size(1);
      for (let split = first; split < last; split++) {
        const cost = plans[first][split].cost + plans[split + 1][last].cost + area * matrices[split].size(1);
        if (split === first || cost < plans[first][last].cost) plans[first][last] = { cost, split };
      }
    }
  }
  const product = (first: number, last: number): Tensor => {
    const { split } = plans[first][last];
    return first === last ? matrices[first] : product(first, split).mm(product(split + 1, last));
  };
  return product(0, matrices.length - 1);
}

/** The product of two or more matrices, in the cheapest order. The first and the last may be vectors. */
export const linalg_multi_dot: Sig.linalg_multi_dot = op(
  aten('linalg_multi_dot(Tensor[] tensors) -> Tensor', {
    forms: ['function', 'out'],
    forward({ tensors }) {
      check(tensors.length >= 2, `multi_dot(): expected at least 2 tensors but got ${tensors.length}`);
      const [first, last] = [tensors[0], tensors[tensors.length - 1]];
      for (const [name, { ndim }] of Object.entries({ first, last })) {
        check(ndim === 1 || ndim === 2, `multi_dot(): the ${name} tensor must be 1D or 2D but got ${ndim}D`);
      }
      const matrices = tensors.map((tensor, i) => {
        if (tensor.ndim === 2) return tensor;
        check(i === 0 || i === tensors.length - 1, `multi_dot(): tensor ${i} must be 2D but got ${tensor.ndim}D`);
        return tensor.unsqueeze(i && 1);
      });
      for (let i = 1; i < tensors.length; i++) {
        const { dtype, sizes } = tensors[i];
        check(
          dtype === first.dtype,
          `multi_dot(): all tensors must have be the same dtype but tensor 0 is ${first.dtype.cppName} and tensor ${i} ${dtype.cppName}`,
        );
        check(
          matrices[i - 1].size(1) === sizes[0],
          () =>
            `multi_dot(): tensors ${i - 1} and ${i} with shapes ${formatShape(tensors[i - 1].sizes)} and ${formatShape(sizes)} cannot be multiplied`,
        );
      }
      return cheapestProduct(matrices).view([...first.sizes.slice(0, -1), ...last.sizes.slice(1)]);
    },
  }),
);

/** `1, x, x², …` along a new last dimension. */
function powersOf(x: Tensor, count: number): Tensor {
  const powers = x
    .unsqueeze(-1)
    .expand([...x.sizes, Math.max(count - 1, 0)])
    .cumprod(-1);
  return cat([powers.new_ones([...x.sizes, Math.min(count, 1)]), powers], -1);
}

/** The Vandermonde matrix, whose `N` columns are the rising powers of `x`. */
export const linalg_vander: Sig.linalg_vander = op(
  aten('linalg_vander(Tensor x, *, SymInt? N=None) -> Tensor', {
    forward({ x, N }) {
      check(
        isLapackType(x.dtype) || isIntegral(x.dtype),
        `linalg.vander supports floating point, complex, and integer tensors, but got ${x.dtype.scalarName}`,
      );
      const points = x.ndim === 0 ? x.unsqueeze(0) : x;
      const count = N ?? points.size(-1);
      check(count > 1, 'N must be greater than 1.');
      return powersOf(points, count);
    },
  }),
);

/** The Vandermonde matrix of a vector, by default with falling powers. */
export const vander: Sig.vander = op(
  aten('vander(Tensor x, int? N=None, bool increasing=False) -> Tensor', {
    forward({ x, N, increasing }) {
      check(x.ndim === 1, 'x must be a one-dimensional tensor.');
      check((N ?? 0) >= 0, 'N must be non-negative.');
      const powers = powersOf(x, N ?? x.size(0));
      return increasing ? powers : powers.flip([1]);
    },
  }),
);

/** The older name of `linalg.multi_dot`, for matrices alone. */
export const chain_matmul: Sig.chain_matmul = op(
  python('chain_matmul(Tensor... matrices) -> Tensor', {
    forms: ['function', 'out'],
    forward({ matrices }) {
      warn('torch.chain_matmul is deprecated. Use torch.linalg.multi_dot instead.');
      for (const { ndim } of matrices) check(ndim === 2, `Tensor dimension is ${ndim}, expected 2 instead.`);
      check(matrices.length > 0, 'chain_matmul(): Expected one or more matrices');
      return matrices.length === 1 ? matrices[0].clone() : linalg_multi_dot(matrices);
    },
  }),
);
