import { is_grad_enabled } from '../../autograd/grad-mode.js';
import { type Tensor, range, wrapDim } from '../../core/index.js';
import { type Sig, aten, op, saving } from '../../dispatch/index.js';
import { fromTheEnd, laterSums, runningTotal } from './cumulative.js';
import { reduce, reducedDims, requestedType, restoreDims } from './reduce.js';
import { forTotalling } from './sum.js';

/** For each element, the product of those before it along `dim`. */
function earlierProducts(input: Tensor, dim: number): Tensor {
  const products = input.new_ones(input.sizes);
  const count = input.size(dim) - 1;
  products.narrow(dim, 1, count).copy_(input.narrow(dim, 0, count).cumprod(dim));
  return products;
}

/** For each element, the product of all the others along `dim`. Nothing is divided, so zeros need no care. */
function otherProducts(input: Tensor, dim: number): Tensor {
  if (input.numel() <= 1) return input.new_ones(input.sizes);
  return earlierProducts(input, dim).mul(fromTheEnd(input, dim, (flipped) => earlierProducts(flipped, dim)));
}

/** The product of all elements, or along `dim`. */
export const prod: Sig.prod = op(
  aten('prod(Tensor self, *, ScalarType? dtype=None) -> Tensor', {
    forms: ['function', 'method'],
    forward: ({ self, dtype }) => reduce('prod', forTotalling(self, dtype), range(self.ndim), false),
    backward: {
      self: saving('self', (g, { self }) =>
        g.mul(otherProducts(self.to(g.dtype).reshape(-1), 0).view(self.sizes).conj()),
      ),
    },
  }),
  aten('prod.dim_int(Tensor self, int dim, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor', {
    forms: ['function', 'method', 'out'],
    node: 'ProdBackward1',
    forward(args) {
      const { self, dim, keepdim } = args;
      return reduce('prod', forTotalling(self, requestedType(args)), reducedDims([dim], self.ndim), keepdim);
    },
    backward: {
      self: saving('self', (g, { self, dim }) =>
        restoreDims(g, self.sizes, [dim]).mul(otherProducts(self.to(g.dtype), dim).conj()),
      ),
    },
  }),
);

/**
 * Solves `total[k] = g[k] + input[k + 1] * total[k + 1]` by doubling the reach of each step. That takes n log n, but
 * has no cases, so its own derivatives are right at zeros too.
 */
function discountedSums(g: Tensor, input: Tensor, dim: number): Tensor {
  const size = input.size(dim);
  const ahead = (tensor: Tensor, reach: number): Tensor => {
    const shifted = tensor.new_zeros(tensor.sizes);
    shifted.narrow(dim, 0, size - reach).copy_(tensor.narrow(dim, reach, size - reach));
    return shifted;
  };
  let [total, factor] = [g, ahead(input, 1)];
  for (let reach = 1; reach < size; reach *= 2) {
    [total, factor] = [total.add(factor.mul(ahead(total, reach))), factor.mul(ahead(factor, reach))];
  }
  return total;
}

function cumprodBackward(g: Tensor, input: Tensor, result: Tensor, dim: number): Tensor {
  if (input.numel() <= 1) return g;
  if (is_grad_enabled()) return earlierProducts(input, dim).mul(discountedSums(g, input, dim));
  // Before the first zero, dividing takes a factor out. At that zero, a 1 takes its place. Later ones change nothing.
  const isZero = input.eq(0);
  const isFirstZero = isZero.cumsum(dim, { dtype: g.dtype.to_real() }).eq(1).logical_and_(isZero);
  const atFirstZero = laterSums(g.mul(input.masked_fill(isFirstZero, 1).cumprod(dim)), dim);
  return atFirstZero.where(isFirstZero, laterSums(g.mul(result), dim).div(input.masked_fill(isZero, 1)));
}

/** The running product along `dim`. */
export const cumprod: Sig.cumprod = op(
  aten('cumprod(Tensor self, int dim, *, ScalarType? dtype=None) -> Tensor', {
    forms: ['function', 'method', 'inplace', 'out'],
    forward: (args, target) => runningTotal('prod', args, target),
    backward: {
      self: saving(['self', 'result'], (g, { self, dim, result }) =>
        cumprodBackward(g, self.to(g.dtype).conj(), result.conj(), wrapDim(dim, self.ndim)),
      ),
    },
  }),
);
