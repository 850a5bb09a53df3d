import {
  Category,
  Scalar,
  type ScalarLike,
  type Tensor,
  bool,
  categoryOf,
  check,
  checkImplemented,
  toNumber,
  wrapDim,
} from '../../core/index.js';
import { type Sig, aten, op } from '../../dispatch/index.js';
import { slice } from '../views/slice.js';

const pairSums = (y: Tensor, dim: number): Tensor => slice(y, dim, 0, -1).add(slice(y, dim, 1));

/** Twice the area of each trapezoid. */
function doubledAreas(name: string, y: Tensor, x: Tensor, dim: number): Tensor {
  checkImplemented(
    y.dtype !== bool && x.dtype !== bool,
    `${name}: received a bool input for \`x\` or \`y\`, but bool is not supported`,
  );
  let points = x;
  if (x.ndim === 1) {
    check(x.sizes[0] === y.size(dim), `${name}: There must be one \`x\` value for each sample point`);
    points = x.view(y.sizes.map((size, each) => (each === dim ? size : 1)));
  } else if (x.ndim < y.ndim) points = x.view([...y.sizes.slice(x.ndim).fill(1), ...x.sizes]);
  const widths = slice(points, dim, 1).sub(slice(points, dim, 0, -1));
  return pairSums(y, dim).mul(widths);
}

function checkedStep(name: string, y: Tensor, dx: ScalarLike): number {
  checkImplemented(y.dtype !== bool, `${name}: received a bool input for \`y\`, but bool is not supported`);
  const category = categoryOf(dx);
  check(
    category !== Category.bool && category !== Category.complex,
    `${name}: Currently, we only support dx as a real number.`,
  );
  return toNumber(dx);
}

function overPoints({ y, x, dim }: { y: Tensor; x: Tensor; dim: number }): Tensor {
  const at = wrapDim(dim, y.ndim);
  if (y.size(at) === 0) return y.new_zeros(y.sizes.toSpliced(at, 1));
  return doubledAreas('trapezoid', y, x, at).sum(at).div(2);
}

function overSteps({ y, dx, dim }: { y: Tensor; dx: ScalarLike; dim: number }): Tensor {
  if (y.size(dim) === 0) return y.new_zeros(y.sizes.toSpliced(dim, 1));
  const step = checkedStep('trapezoid', y, dx);
  return y
    .sum(dim)
    .sub(y.select(dim, 0).add(y.select(dim, -1)).mul(0.5))
    .mul(step);
}

/** The integral along `dim` by the trapezoidal rule, of samples at the points `x` or `dx` apart. */
export const trapezoid: Sig.trapezoid = op(
  aten('trapezoid.x(Tensor y, Tensor x, *, int dim=-1) -> Tensor', { forward: overPoints }),
  aten('trapezoid.dx(Tensor y, *, Scalar dx=1, int dim=-1) -> Tensor', { forward: overSteps }),
);

/** Another name for `trapezoid`. */
export const trapz: Sig.trapz = op(
  aten('trapz.x(Tensor y, Tensor x, *, int dim=-1) -> Tensor', { forward: overPoints }),
  aten('trapz.dx(Tensor y, *, float dx=1, int dim=-1) -> Tensor', { forward: overSteps }),
);

/** `trapezoid` from the first sample to each later one. */
export const cumulative_trapezoid: Sig.cumulative_trapezoid = op(
  aten('cumulative_trapezoid.x(Tensor y, Tensor x, *, int dim=-1) -> Tensor', {
    forward({ y, x, dim }) {
      const at = wrapDim(dim, y.ndim);
      return doubledAreas('cumulative_trapezoid', y, x, at).cumsum(at).div(2);
    },
  }),
  aten('cumulative_trapezoid.dx(Tensor y, *, Scalar dx=1, int dim=-1) -> Tensor', {
    forward({ y, dx, dim }) {
      const step = checkedStep('cumulative_trapezoid', y, dx);
      return pairSums(y, dim)
        .mul(Scalar.float(step / 2))
        .cumsum(dim);
    },
  }),
);
