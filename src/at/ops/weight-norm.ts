import { type Tensor, range, wrapDim } from '../core/index.js';
import { type Sig, aten, op } from '../dispatch/index.js';

/** The `pow`-norm of each slice along `dim`, keeping the rank. With a `dim` of -1, that of the whole tensor. */
export const norm_except_dim: Sig.norm_except_dim = op(
  aten('norm_except_dim(Tensor v, int pow=2, int dim=0) -> Tensor', {
    forward({ v, pow, dim }): Tensor {
      if (dim === -1) return v.norm(pow);
      const kept = wrapDim(dim, v.ndim);
      const others = range(v.ndim).filter((other) => other !== kept);
      return others.length === 0 ? v.abs() : v.norm(pow, others, true);
    },
  }),
);

/** `v`, with each slice along `dim` scaled to the length in `g`. */
export const _weight_norm: Sig._weight_norm = op(
  aten('_weight_norm(Tensor v, Tensor g, int dim=0) -> Tensor', {
    forward: ({ v, g, dim }) => v.mul(g.div(norm_except_dim(v, 2, dim))),
  }),
);
