import {
  type Tensor,
  castTo,
  checkKernel,
  floatingType,
  isFloatingOrComplex,
  scalarTensor,
  wrapDim,
} from '../../core/index.js';
import { type Sig, alias, aten, checkResultShape, op, saving } from '../../dispatch/index.js';
import { finfo } from '../creation/limits.js';
import { fused } from '../pointwise/fusion.js';
import { fromTheEnd, scan } from './cumulative.js';
import { dropDims, reducedDims, restoreDims } from './reduce.js';

const expOfExcess = fused((x, peak) => x.sub(peak).exp());

/** `log(sum(exp(input)))` along `dim`, computed so that it does not overflow. */
export const logsumexp: Sig.logsumexp = op(
  aten('logsumexp(Tensor self, int[1] dim, bool keepdim=False) -> Tensor', {
    forms: ['function', 'method', 'out'],
    castsToOut: true,
    forward({ self, dim, keepdim }) {
      const input = castTo(self, floatingType(self.dtype));
      if (input.numel() === 0) return input.sum(dim, keepdim).log_();
      if (dim.length === 0 && !keepdim)
        checkResultShape(
          scalarTensor(0, input.dtype),
          input.sizes.map(() => 1),
        );
      const peak = input.real.amax(dim, true);
      peak.masked_fill_(peak.isinf(), 0);
      const dims = reducedDims(dim, self.ndim);
      return dropDims(expOfExcess.sum(dims, input, peak).log_().add_(peak).to(input.dtype), dims, keepdim);
    },
    backward: {
      self: saving(['self', 'result'], (g, { self, dim, result }) =>
        restoreDims(g, self.sizes, dim).mul(expOfExcess(self, restoreDims(result, self.sizes, dim)).conj()),
      ),
    },
  }),
);

/** Another name for `logsumexp`. */
export const special_logsumexp: Sig.special_logsumexp = alias('special_logsumexp', logsumexp, ['function', 'out']);

function logcumsumexpBackward(g: Tensor, self: Tensor, result: Tensor, dim: number): Tensor {
  if (g.ndim === 0 || g.numel() === 0) return g;
  // The sum over later j of g[j] * exp(self - result[j]), kept in logarithms.
  const weighted = (logs: Tensor): Tensor =>
    fromTheEnd(logs.sub(result), dim, (terms) => terms.logcumsumexp(dim))
      .add(self)
      .exp();
  if (g.dtype.is_complex) return weighted(g.conj().log()).conj();
  const lowest = finfo(g.dtype).min;
  const logs = g.abs().log();
  return weighted(logs.where(g.gt(0), lowest)).sub(weighted(logs.where(g.lt(0), lowest)));
}

/** The running `logsumexp` along `dim`. */
export const logcumsumexp: Sig.logcumsumexp = op(
  aten('logcumsumexp(Tensor self, int dim) -> Tensor', {
    forms: ['function', 'method', 'out'],
    forward({ self, dim }) {
      const at = wrapDim(dim, self.ndim);
      checkKernel('logcumsumexp_out_cpu', self.dtype, isFloatingOrComplex);
      return scan('logsumexp', self, at);
    },
    backward: {
      self: saving(['self', 'result'], (g, { self, dim, result }) => logcumsumexpBackward(g, self, result, dim)),
    },
  }),
);
