import {
  Scalar,
  type ScalarLike,
  type Shape,
  Tensor,
  bool,
  check,
  range,
  uint8,
  wrapDim,
  wrapDims,
} from '../../core/index.js';
import { type Sig, aten, atenOf, op } from '../../dispatch/index.js';
import { cat } from '../shapes/join.js';
import { slice } from '../views/slice.js';

function checkEdge(self: Tensor, edge: Tensor, dim: number): void {
  const at = wrapDim(dim, self.ndim, false);
  check(edge.ndim === self.ndim, 'diff expects prepend or append to be the same dimension as input');
  edge.sizes.forEach((size, each) =>
    check(
      each === at || size === self.sizes[each],
      () =>
        'diff expects the shape of tensor to prepend or append to match that of input except along the differencing ' +
        `dimension; input.size(${each}) = ${self.sizes[each]}, but got tensor.size(${each}) = ${size}`,
    ),
  );
}

/** Each element less the one before it along `dim`, `n` times over. `prepend` and `append` are joined on first. */
export const diff: Sig.diff = op(
  aten('diff(Tensor self, int n=1, int dim=-1, Tensor? prepend=None, Tensor? append=None) -> Tensor', {
    forms: ['function', 'method', 'out'],
    castsToOut: true,
    forward({ self, n, dim, prepend, append }) {
      check(self.ndim >= 1, 'diff expects input to be at least one-dimensional');
      check(n >= 0, `order must be non-negative but got ${n}`);
      for (const edge of [prepend, append]) if (edge !== null) checkEdge(self, edge, dim);
      if (n === 0) return self.clone();
      const parts = [prepend, self, append].filter((part) => part !== null);
      let result = parts.length > 1 ? cat(parts, dim) : self;
      for (let left = Math.min(n, result.size(dim)); left > 0; left--) {
        const [earlier, later] = [slice(result, dim, 0, -1), slice(result, dim, 1)];
        result = result.dtype === bool ? later.logical_xor(earlier) : later.sub(earlier);
      }
      return result;
    },
  }),
);

/** Weights for three neighbouring samples. */
type Stencil = readonly (Tensor | ScalarLike)[];

/** The weighted sum of the samples from `start`, `start + 1` and `start + 2` on, `length` of each. */
function applied(stencil: Stencil, self: Tensor, dim: number, start: number, length = 1): Tensor {
  return stencil.map((weight, k) => self.narrow(dim, start + k, length).mul(weight)).reduce((a, b) => a.add(b));
}

function slope(self: Tensor, dim: number, start: number, step: Tensor | ScalarLike): Tensor {
  return self
    .narrow(dim, start + 1, 1)
    .sub(self.narrow(dim, start, 1))
    .div(step);
}

function evenGradient(self: Tensor, dim: number, step: ScalarLike, edgeOrder: number): Tensor {
  const size = self.sizes[dim];
  const inner = slice(self, dim, 2)
    .sub(slice(self, dim, 0, -2))
    .div(step)
    .div(2);
  if (edgeOrder === 1) return cat([slope(self, dim, 0, step), inner, slope(self, dim, size - 2, step)], dim);
  const first = applied([-1.5, Scalar.float(2), -0.5], self, dim, 0).div(step);
  return cat([first, inner, applied([0.5, Scalar.float(-2), 1.5], self, dim, size - 3).div(step)], dim);
}

/** The slopes at the middle and at the first of three points, `a` and then `b` apart, of the parabola through them. */
function middleStencil(a: Tensor, b: Tensor): Tensor[] {
  return [b.neg().div(a.mul(a.add(b))), b.sub(a).div(a.mul(b)), a.div(b.mul(a.add(b)))];
}

function edgeStencil(a: Tensor, b: Tensor): Tensor[] {
  const span = a.add(b);
  return [a.add(span).neg().div(a.mul(span)), span.div(a.mul(b)), a.neg().div(b.mul(span))];
}

function unevenGradient(self: Tensor, dim: number, coordinates: Tensor, edgeOrder: number): Tensor {
  check(
    coordinates.ndim === 1,
    `torch.gradient expected each element of spacing to have one dimension, but got an element with ${coordinates.ndim} dimensions!`,
  );
  const size = self.sizes[dim];
  const steps = coordinates.diff();
  const alongDim = self.sizes.map((_, each) => (each === dim ? -1 : 1));
  const weights = middleStencil(slice(steps, 0, 0, -1), slice(steps, 0, 1)).map((weight) => weight.reshape(alongDim));
  const inner = weights.map((weight, k) => weight.mul(self.narrow(dim, k, size - 2))).reduce((a, b) => a.add(b));
  const step = (index: number): Tensor => steps.select(0, index);
  if (edgeOrder === 1) return cat([slope(self, dim, 0, step(0)), inner, slope(self, dim, size - 2, step(-1))], dim);
  const second = step(1);
  const first = applied(edgeStencil(step(0), second), self, dim, 0);
  const last = applied(edgeStencil(step(-1), step(-2)).reverse(), self, dim, size - 3).neg();
  return cat([first, inner, last], dim);
}

interface Gradient {
  readonly self: Tensor;
  readonly spacing?: ScalarLike | readonly ScalarLike[] | readonly Tensor[] | null;
  readonly dim: number | Shape | null;
  readonly edge_order: number;
}

function gradientOf({ self, spacing, dim, edge_order }: Gradient): Tensor[] {
  const dims = typeof dim === 'number' ? [dim] : (dim ?? range(self.ndim));
  const spacings: readonly (Tensor | ScalarLike)[] = Array.isArray(spacing)
    ? spacing
    : dims.map(() => (spacing as ScalarLike) ?? 1);
  check(self.dtype !== uint8, 'torch.gradient does not support uint8 input.');
  check(
    spacings.length === dims.length,
    dim === null
      ? `torch.gradient expected spacing to be unspecified, a scalar, or a list of length equal to 'self.dim() = ${self.ndim}', ` +
          `since dim argument was not given, but got a list of length ${spacings.length}`
      : "torch.gradient expected spacing to be unspecified, a scalar or it's spacing and dim arguments to have the same " +
          `length, but got a spacing argument of length ${spacings.length} and a dim argument of length ${dims.length}.`,
  );
  check(edge_order === 1 || edge_order === 2, 'torch.gradient only supports edge_order=1 and edge_order=2.');
  const wrapped = wrapDims(dims, self.ndim);
  check(
    dims.every((each) => self.size(each) > edge_order),
    'torch.gradient expected each dimension size to be at least edge_order+1',
  );
  return spacings.map((step, k) =>
    step instanceof Tensor
      ? unevenGradient(self, wrapped[k], step, edge_order)
      : evenGradient(self, wrapped[k], step, edge_order),
  );
}

/**
 * Estimates the derivative of sampled values along each `dim`, by central differences. `spacing` is the step between
 * samples, one step for each dimension, or their coordinates. At the edges the error is of order `edge_order`.
 */
export const gradient: Sig.gradient = op(
  ...[
    'scalarint(Tensor self, *, Scalar? spacing=None, int? dim=None',
    'scalararray(Tensor self, *, Scalar spacing, int[] dim',
    'array(Tensor self, *, int[] dim',
    'scalarrayint(Tensor self, *, Scalar[] spacing, int? dim=None',
    'scalarrayarray(Tensor self, *, Scalar[] spacing, int[] dim',
    'tensorarrayint(Tensor self, *, Tensor[] spacing, int? dim=None',
    'tensorarray(Tensor self, *, Tensor[] spacing, int[] dim',
  ].map((start) => atenOf(`gradient.${start}, int edge_order=1) -> Tensor[]`, { forward: gradientOf })),
);
