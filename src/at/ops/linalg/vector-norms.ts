import {
  Category,
  type DType,
  type ScalarLike,
  type Shape,
  type Tensor,
  castTo,
  categoryOf,
  check,
  computeType,
  formatDouble,
  isFloatingOrComplex,
  promoteTypes,
  range,
  toNumber,
  wrapDim,
} from '../../core/index.js';
import { type Sig, aten, op, python, saving } from '../../dispatch/index.js';
import { squared } from '../pointwise/fusion.js';
import { nonZero } from '../pointwise/slopes.js';
import { dropDims, perTie, reduce, reducedDims, restoreDims } from '../reductions/reduce.js';
import { checkFloating } from './checks.js';

export function checkNormDType({ dtype: own }: Tensor, dtype: DType | null, caller: string): void {
  if (dtype === null) return;
  const kind = own.is_complex ? 'complex' : 'real';
  const name = dtype.scalarName;
  check(isFloatingOrComplex(dtype), `${caller}: dtype should be floating point or complex, but got ${name}`);
  check(own.is_complex === dtype.is_complex, `${caller}: dtype should be ${kind} for ${kind} inputs, but got ${name}`);
  check(
    promoteTypes(own, dtype) === dtype,
    `${caller}: the dtype of the input (${own.scalarName}) should be convertible without narrowing to the specified dtype (${name})`,
  );
}

export function orderOf(ord: ScalarLike, caller: string): number {
  check(categoryOf(ord) !== Category.complex, `${caller}: Expected a non-complex scalar as the order of norm.`);
  return toNumber(ord);
}

/** The `p`-norm over sorted `dims`, unchecked and unrecorded. */
export function pNorm(input: Tensor, p: number, dims: Shape, keepdim: boolean): Tensor {
  const size = p === 2 && !input.dtype.is_complex ? input : input.abs();
  const total = (terms: Tensor): Tensor => reduce('sum', terms, dims, keepdim);
  if (p === 2) return dropDims(squared.sum(dims, size).sqrt(), dims, keepdim).to(size.dtype);
  if (p === 1) return total(size);
  if (p === 0) return total(castTo(size.ne(0), size.dtype));
  if (Math.abs(p) === Infinity) return reduce(p > 0 ? 'max' : 'min', size, dims, keepdim);
  return total(size.pow(p)).pow(1 / p);
}

/** Where the elements are as large as their infinity norm. */
const isExtreme = (input: Tensor, norm: Tensor): Tensor => input.abs().eq(norm).logical_or(input.isnan());

/** The gradient of a norm, with `grad` and `norm` broadcasting against the input. It is 0 at a kink. */
export function normGradient(grad: Tensor, input: Tensor, norm: Tensor, p: number): Tensor {
  if (p === 0) return input.new_zeros(input.sizes);
  if (p === 1) return input.sgn().mul(grad);
  if (Math.abs(p) === Infinity) return input.sgn().mul(grad).mul(isExtreme(input, norm));
  const live = grad.masked_fill(norm.eq(0), 0);
  if (p === 2) return input.mul(live.div(nonZero(norm)));
  return input
    .sgn()
    .mul(
      nonZero(input.abs())
        .div(nonZero(norm))
        .pow(p - 1),
    )
    .mul(live);
}

function checkHasIdentity(input: Tensor, p: number, dims: Shape | null): void {
  if (input.numel() > 0 || !(p < 0 || p === Infinity)) return;
  const refusal = (what: string): string =>
    `linalg.vector_norm cannot compute the ${formatDouble(p)} norm on ${what} the operation does not have an identity`;
  check(dims?.length, refusal('an empty tensor because'));
  for (const dim of dims)
    check(input.size(dim) > 0, refusal(`the dimension ${dim}because this dimension is empty and`));
}

/** The `ord`-norm of all elements, or along `dim`. Order 0 counts the nonzero elements. */
export const linalg_vector_norm: Sig.linalg_vector_norm = op(
  aten(
    'linalg_vector_norm(Tensor self, Scalar ord=2, int[1]? dim=None, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor',
    {
      forms: ['function', 'out'],
      forward({ self, ord, dim, keepdim, dtype }) {
        checkFloating(self, 'linalg.vector_norm');
        const p = orderOf(ord, 'linalg.vector_norm');
        checkHasIdentity(self, p, dim);
        checkNormDType(self, dtype, 'linalg.vector_norm');
        const type = dtype ?? self.dtype;
        return castTo(pNorm(castTo(self, computeType(type)), p, reducedDims(dim, self.ndim), keepdim), type.to_real());
      },
      backward: {
        self: saving(['self', 'result'], (g, { self, ord, dim, result }) => {
          const p = toNumber(ord);
          const [grad, norm] = [g, result].map((reduced) => restoreDims(reduced, self.sizes, dim));
          const share = Math.abs(p) === Infinity ? perTie(grad, isExtreme(self, norm), dim) : grad;
          return normGradient(share, self, norm, p);
        }),
      },
    },
  ),
);

/** ATen's older `norm`, which words its dtype check in its own way. */
export function atenNorm(
  input: Tensor,
  p: ScalarLike | null,
  dim: Shape | null = null,
  keepdim = false,
  dtype: DType | null = null,
): Tensor {
  const type = dtype ?? input.dtype;
  check(
    isFloatingOrComplex(type),
    () =>
      `norm(): ${dtype ? 'the desired output' : 'input'} dtype should be either floating point or complex. Got ${type.scalarName} instead.`,
  );
  return linalg_vector_norm(input, p ?? 2, dim, keepdim, dtype);
}

/** Scales down each slice along `dim` whose `p`-norm is above `maxnorm`. */
export const renorm: Sig.renorm = op(
  aten('renorm(Tensor self, Scalar p, int dim, Scalar maxnorm) -> Tensor', {
    forms: ['function', 'method', 'inplace', 'out'],
    forward({ self, p, dim, maxnorm }) {
      const limit = toNumber(maxnorm);
      check(categoryOf(p) !== Category.complex, 'renorm: p must be real-valued');
      check(toNumber(p) > 0, 'renorm: non-positive-norm not supported');
      check(categoryOf(maxnorm) !== Category.complex, 'renorm: maxnorm must be real-valued');
      check(limit >= 0, () => `renorm: expected maxnorm to be >= 0 but got ${formatDouble(limit)}`);
      check(self.ndim > 1, () => `renorm: input needs at least 2 dimensions, got ${self.ndim} dimensions`);
      const others = range(self.ndim).toSpliced(wrapDim(dim, self.ndim), 1);
      const norm = linalg_vector_norm(self.to(computeType(self.dtype)), p, others, true);
      const factor = norm.add(1e-7).reciprocal().mul(limit).masked_fill(norm.gt(limit).logical_not(), 1);
      return self.mul(factor.to(self.dtype.to_real())).contiguous();
    },
  }),
);

/** Divides by the `p`-norm along `dim`, or by `eps` where that is larger. */
export const nn_normalize: Sig.nn_normalize = op(
  python('nn_normalize(Tensor input, float p=2, int[1]? dim=1, float eps=1e-12) -> Tensor', {
    forms: ['function', 'out'],
    castsToOut: true,
    forward: ({ input, p, dim, eps }) => input.div(linalg_vector_norm(input, p, dim, true).clamp_min(eps)),
  }),
);

/** The `pow`-norm of each slice along `dim`, shaped to broadcast. With -1 it is that of the whole tensor. */
export const norm_except_dim: Sig.norm_except_dim = op(
  aten('norm_except_dim(Tensor v, int pow=2, int dim=0) -> Tensor', {
    forward({ v, pow, dim }) {
      if (dim === -1) return atenNorm(v, pow);
      const others = range(v.ndim + 1).toSpliced(wrapDim(dim, v.ndim), 1);
      return atenNorm(v.unsqueeze(-1), pow, others, true).squeeze(-1);
    },
  }),
);

/** Gives each slice of `v` along `dim` the length `g`. */
export const _weight_norm: Sig._weight_norm = op(
  aten('_weight_norm(Tensor v, Tensor g, int dim=0) -> Tensor', {
    forward: ({ v, g, dim }) => v.mul(g.div(norm_except_dim(v, 2, dim))),
  }),
);
