import {
  type ScalarLike,
  type Shape,
  type Tensor,
  castTo,
  check,
  computeType,
  isFloatingOrComplex,
  toNumber,
  viewOf,
  warn,
} from '../../core/index.js';
import { type Definition, type Overload, type Sig, atenOf, isAbsent, op, saving } from '../../dispatch/index.js';
import { fused } from '../pointwise/fusion.js';
import { countOver, dropDims, keptSizes, reducedDims, restoreDims } from './reduce.js';
import { meanBackward } from './sum.js';

interface Args {
  readonly self: Tensor;
  readonly dim?: Shape | null;
  readonly keepdim?: boolean;
  readonly unbiased?: boolean;
  readonly correction?: ScalarLike | null;
}

function degreesOfFreedom({ self, dim = null, unbiased, correction }: Args): number {
  return countOver(self.sizes, dim) - toNumber(correction ?? unbiased ?? 1);
}

const difference = fused((x, first) => x.sub(first));
const squaredDeviation = fused((x, first, mean) => x.sub(first).sub(mean).mul(x.sub(first).sub(mean)));

/** The variance of the real or imaginary part, times the degrees of freedom. */
function squaredDeviations(part: Tensor, dims: Shape, keepdim: boolean): Tensor {
  if (part.numel() === 0) return part.mean(dims, keepdim);
  // Measuring from the first element keeps a large mean from swamping the deviations, and equal values at exactly 0.
  const first = viewOf(part, keptSizes(part.sizes, dims), part.strides);
  const mean = difference.sum(dims, part, first).div_(part.numel() / first.numel());
  return dropDims(squaredDeviation.sum(dims, part, first, mean), dims, keepdim);
}

function dispersion(name: string, args: Args): Tensor {
  const { self, dim = null, keepdim = false } = args;
  check(
    isFloatingOrComplex(self.dtype),
    `${name.endsWith('mean') ? name : 'std and var'} only support floating point and complex dtypes`,
  );
  const dims = reducedDims(dim, self.ndim);
  const freedom = degreesOfFreedom(args);
  if (freedom <= 0) {
    warn(
      `${name}(): degrees of freedom is <= 0. Correction should be strictly less than the reduction factor ` +
        '(input numel divided by output numel).',
    );
  }
  const total = self.dtype.is_complex
    ? squaredDeviations(self.real, dims, keepdim).add_(squaredDeviations(self.imag, dims, keepdim))
    : squaredDeviations(castTo(self, computeType(self.dtype)), dims, keepdim);
  const variance = total.div_(Math.max(freedom, 0));
  return castTo(name.startsWith('std') ? variance.sqrt_() : variance, self.dtype.to_real());
}

function varianceBackward(g: Tensor, args: Args): Tensor {
  const { self, dim = null } = args;
  const deviations = self.sub(self.mean(dim, true));
  const freedom = degreesOfFreedom(args);
  const grad = restoreDims(g, self.sizes, dim);
  if (freedom <= 0 && (dim === null || self.ndim === 0)) return grad.mul(deviations.ne(0).to(g.dtype).mul(Infinity));
  return grad.mul(2 / freedom).mul(deviations);
}

function deviationBackward(g: Tensor, args: Args, result: Tensor): Tensor {
  return varianceBackward(g.div(result.mul(2)).masked_fill(result.eq(0), 0), args);
}

function overloads<Result>(name: string, returns: string, definition: Definition<Args, Result>): Overload[] {
  return [
    '.dim(Tensor self, int[1]? dim, bool unbiased=True, bool keepdim=False)',
    '.correction(Tensor self, int[1]? dim=None, *, Scalar? correction=None, bool keepdim=False)',
    '(Tensor self, bool unbiased=True)',
  ].map((rest) => atenOf(`${name}${rest} -> ${returns}`, definition));
}

const single = { forms: ['function', 'method', 'out'], castsToOut: true } as const;

/** The variance, in all or along `dim`. The divisor is the count less `correction`, which defaults to 1. */
export const variance: Sig.variance = op(
  ...overloads<Tensor>('var', 'Tensor', {
    ...single,
    forward: (args) => dispersion('var', args),
    backward: { self: saving('self', varianceBackward) },
  }),
);

/** The standard deviation: the square root of `var`. */
export const std: Sig.std = op(
  ...overloads<Tensor>('std', 'Tensor', {
    ...single,
    forward: (args) => dispersion('std', args),
    backward: { self: saving(['self', 'result'], (g, args) => deviationBackward(g, args, args.result)) },
  }),
);

function withMean(name: string, backward: (g: Tensor, args: Args) => Tensor): Overload[] {
  return overloads<[Tensor, Tensor]>(name, '(Tensor, Tensor)', {
    forward: (args) => [dispersion(name, args), args.self.mean(args.dim ?? null, args.keepdim)],
    backward: {
      // Neither result is saved, so that both may be changed in place.
      self: saving('self', ([ofSpread, ofMean], args) => {
        const throughMean = meanBackward(ofMean, args);
        return isAbsent(ofSpread) ? throughMean : backward(ofSpread, args).add(throughMean);
      }),
    },
  });
}

function recomputedDeviationBackward(g: Tensor, args: Args): Tensor {
  const { self, dim = null, keepdim = false, unbiased, correction } = args;
  return deviationBackward(g, args, self.std(dim, { correction: toNumber(correction ?? unbiased ?? 1), keepdim }));
}

/** `var` and `mean` together. */
export const var_mean: Sig.var_mean = op(...withMean('var_mean', varianceBackward));

/** `std` and `mean` together. */
export const std_mean: Sig.std_mean = op(...withMean('std_mean', recomputedDeviationBackward));
