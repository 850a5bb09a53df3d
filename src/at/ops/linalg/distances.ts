import {
  Scalar,
  type Tensor,
  check,
  checkKernel,
  checkScalarType,
  checkValue,
  formatDouble,
  infer_size,
  iota,
  isIntegralOrBool,
  newTensor,
  numelOf,
  range,
  resultType,
} from '../../core/index.js';
import { type Sig, alias, aten, op, python, saving } from '../../dispatch/index.js';
import { fused, squaredDistance } from '../pointwise/fusion.js';
import { cat } from '../shapes/join.js';
import { isLapackType } from './checks.js';
import { broadcastBatch, expandBatch } from './matrices.js';
import { atenNorm, linalg_vector_norm, normGradient, pNorm } from './vector-norms.js';

/** The `p`-norm of `input - other`. */
export const dist: Sig.dist = op(
  aten('dist(Tensor self, Tensor other, Scalar p=2) -> Tensor', {
    forms: ['function', 'method'],
    forward: ({ self, other, p }) => atenNorm(self.sub(other), p),
  }),
);

/** The `p`-norm of `x1 - x2 + eps` along the last dimension. */
export const pairwise_distance: Sig.pairwise_distance = op(
  aten('pairwise_distance(Tensor x1, Tensor x2, float p=2, float eps=1e-06, bool keepdim=False) -> Tensor', {
    forms: ['function', 'nn'],
    forward: ({ x1, x2, p, eps, keepdim }) => atenNorm(x1.sub(x2).add(Scalar.float(eps)), p, [-1], keepdim),
  }),
);

/** The cosine of the angle between vectors along `dim`. A length below `eps` counts as `eps`. */
export const cosine_similarity: Sig.cosine_similarity = op(
  aten('cosine_similarity(Tensor x1, Tensor x2, int dim=1, float eps=1e-08) -> Tensor', {
    forms: ['function', 'nn'],
    forward({ x1, x2, dim, eps }) {
      const dtype = resultType([x1, x2]);
      check(
        dtype.is_floating_point,
        () => `expected common dtype to be floating point, yet common dtype is ${dtype.scalarName}`,
      );
      check(eps >= 0, () => `eps must be non-negative, got: ${formatDouble(eps)}`);
      const sizes = infer_size(x1.sizes, x2.sizes);
      const [a, b] = [x1, x2].map((x) => {
        const vectors = (isIntegralOrBool(x.dtype) ? x.to(dtype) : x).expand(sizes);
        const length = linalg_vector_norm(vectors, 2, dim, true).clone();
        // The floor changes the value and leaves the gradient alone.
        length.detach().clamp_min_(eps);
        return vectors.div(length);
      });
      return a.mul(b).sum(dim);
    },
  }),
);

/** Roughly how many differences are held at once. */
const BLOCK = 2 ** 18;

/** Maps blocks of `x1`'s rows, each beside all rows of `x2`, and joins the results. */
function mapPairs(
  x1: Tensor,
  x2: Tensor,
  body: (a: Tensor, b: Tensor, rowsOf: (all: Tensor) => Tensor) => Tensor,
): Tensor {
  const count = x1.size(-2);
  const step = Math.ceil(BLOCK / (numelOf(broadcastBatch(x1, x2)) * x2.size(-2) * x2.size(-1) || 1));
  const blocks = range(Math.ceil(count / step) || 1).map((block) => {
    const rowsOf = (all: Tensor): Tensor => all.narrow(-2, block * step, Math.min(step, count - block * step));
    return body(rowsOf(x1).unsqueeze(-2), x2.unsqueeze(-3), rowsOf);
  });
  return cat(blocks, -2);
}

const separation = fused((a, b) => a.sub(b).abs());

function distanceGradient(grad: Tensor, x1: Tensor, x2: Tensor, distances: Tensor, p: number): Tensor {
  return mapPairs(x1, x2, (a, b, rowsOf) =>
    normGradient(rowsOf(grad).unsqueeze(-1), a.sub(b), rowsOf(distances).unsqueeze(-1), p).sum(-2),
  );
}

/** `cdist`, by subtracting every pair of rows. */
export const _cdist_forward: Sig._cdist_forward = op(
  aten('_cdist_forward(Tensor x1, Tensor x2, float p, int? compute_mode) -> Tensor', {
    forms: [],
    forward({ x1, x2, p, compute_mode }) {
      checkPoints(x1, x2, p, compute_mode);
      const sizes = [...broadcastBatch(x1, x2), x1.size(-2), x2.size(-2)];
      if (numelOf(sizes) * x1.size(-1) === 0) return newTensor(sizes, x1.dtype);
      checkKernel('cdist', x1.dtype, isLapackType);
      checkScalarType(x2.dtype, x1.dtype);
      const last = [sizes.length];
      return mapPairs(x1, x2, (a, b) => {
        if (p === 1) return separation.sum(last, a, b).squeeze(-1);
        return p === 2 ? squaredDistance.sum(last, a, b).squeeze(-1).sqrt() : pNorm(a.sub(b), p, last, false);
      });
    },
    backward: {
      x1: saving(['x1', 'x2', 'result'], (g, { x1, x2, result, p }) => distanceGradient(g, x1, x2, result, p)),
      x2: saving(['x1', 'x2', 'result'], (g, { x1, x2, result, p }) => distanceGradient(g.mT, x2, x1, result.mT, p)),
    },
  }),
);

function checkPoints(x1: Tensor, x2: Tensor, p: number, mode: number | null): void {
  const both = Object.entries({ X1: x1, X2: x2 });
  for (const [name, { ndim }] of both)
    check(ndim >= 2, `cdist only supports at least 2D tensors, ${name} got: ${ndim}D`);
  check(
    x1.size(-1) === x2.size(-1),
    `X1 and X2 must have the same number of columns. X1: ${x1.size(-1)} X2: ${x2.size(-1)}`,
  );
  for (const [name, { dtype }] of both) {
    check(dtype.is_floating_point, `cdist only supports floating-point dtypes, ${name} got: ${dtype.scalarName}`);
  }
  check(p >= 0, 'cdist only supports non-negative p values');
  check([0, 1, 2].includes(mode ?? 0), `possible modes: 0, 1, 2, but was: ${mode}`);
}

/** `cdist` for `p = 2` as one matrix product, which is fast but loses digits for near points. */
export const _euclidean_dist: Sig._euclidean_dist = op(
  aten('_euclidean_dist(Tensor x1, Tensor x2) -> Tensor', {
    forms: [],
    forward({ x1, x2 }) {
      const [squares1, squares2] = [x1, x2].map((x) => x.mul(x).sum(-1, true));
      const left = cat([x1.mul(-2), squares1, squares1.new_ones(squares1.sizes)], -1);
      const right = cat([x2, squares2.new_ones(squares2.sizes), squares2], -1);
      return left.matmul(right.mT).clamp_min_(0).sqrt_();
    },
    backward: saving(['x1', 'x2', 'result'], (g, { x1, x2, result }) => {
      const isZero = result.eq(0);
      const ratio = g.div(result.masked_fill(isZero, 1)).masked_fill(isZero, 0);
      const pull = (own: Tensor, other: Tensor, weights: Tensor): Tensor =>
        own.mul(weights.sum(-1, true)).sub(weights.matmul(other));
      return { x1: pull(x1, x2, ratio), x2: pull(x2, x1, ratio.mT) };
    }),
  }),
);

function allDistances(x1: Tensor, x2: Tensor, p: number, mode: number | null): Tensor {
  checkPoints(x1, x2, p, mode);
  const prefersProduct = mode === 1 || (!mode && Math.max(x1.size(-2), x2.size(-2)) > 25);
  if (p !== 2 || !prefersProduct || x1.numel() * x2.numel() === 0) return _cdist_forward(x1, x2, p, mode);
  const batch = broadcastBatch(x1, x2);
  const [a, b] = [x1, x2].map((x) => expandBatch(x, batch).reshape(-1, x.size(-2), x.size(-1)));
  return _euclidean_dist(a, b).view([...batch, a.size(1), b.size(1)]);
}

const COMPUTE_MODES = ['use_mm_for_euclid_dist_if_necessary', 'use_mm_for_euclid_dist', 'donot_use_mm_for_euclid_dist'];

/** The `p`-norm distance from each row of `x1` to each row of `x2`. */
export const cdist: Sig.cdist = op(
  python("cdist(Tensor x1, Tensor x2, float p=2, str compute_mode='use_mm_for_euclid_dist_if_necessary') -> Tensor", {
    forward({ x1, x2, p, compute_mode }) {
      checkValue(COMPUTE_MODES.includes(compute_mode), `${compute_mode} is not a valid value for compute_mode`);
      return allDistances(x1, x2, p, COMPUTE_MODES.indexOf(compute_mode));
    },
  }),
  aten('cdist(Tensor x1, Tensor x2, float p=2, int? compute_mode=None) -> Tensor', {
    forms: [],
    forward: ({ x1, x2, p, compute_mode }) => allDistances(x1, x2, p, compute_mode),
  }),
);

/** The `p`-norm distances between all pairs of rows, as the upper triangle of their matrix, row by row. */
export const pdist: Sig.pdist = op(
  aten('pdist(Tensor self, float p=2) -> Tensor', {
    forms: ['function', 'nn'],
    forward({ self, p }) {
      check(self.ndim === 2, `pdist only supports 2D tensors, got: ${self.ndim}D`);
      check(self.dtype.is_floating_point, 'pdist only supports floating-point dtypes');
      check(p >= 0, 'pdist only supports non-negative p values');
      if (self.size(0) > 1 && self.size(1) > 0) checkKernel('pdist', self.dtype, isLapackType);
      const rows = iota(self.size(0));
      return _cdist_forward(self, self, p, null).masked_select(rows.unsqueeze(1).lt(rows));
    },
  }),
);

/** The name that `pdist` has in exported programs. */
export const _pdist_forward: Sig._pdist_forward = alias('_pdist_forward', pdist, []);
