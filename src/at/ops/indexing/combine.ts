// What `scatter_reduce` and `index_reduce` share: they differ only in how an index names elements.
import {
  type Combine,
  type ScalarLike,
  type Tensor,
  check,
  computeType,
  isIntegralOrBool,
  scalarTensor,
} from '../../core/index.js';
import { nonZero } from '../pointwise/slopes.js';

/** An index, as the ways to read and write the elements that it names. */
export interface Selection {
  read(from: Tensor): Tensor;
  /** Out of place, as autograd needs it. */
  fill(into: Tensor, value: ScalarLike): Tensor;
  add(into: Tensor, values: Tensor): Tensor;
  multiply(into: Tensor, values: Tensor): Tensor;
}

interface Reduction {
  readonly self: Tensor;
  readonly reduce: string;
  readonly include_self: boolean;
}

const COMBINES: Readonly<Record<string, Combine>> = {
  sum: 'sum',
  mean: 'sum',
  prod: 'prod',
  amax: 'max',
  amin: 'min',
  max: 'max',
  min: 'min',
};

export function combineOf(reduce: string): Combine {
  check(Object.hasOwn(COMBINES, reduce), `reduce argument must be either sum, prod, mean, amax or amin, got ${reduce}`);
  return COMBINES[reduce];
}

/** Reduces `source` into `out`. `write` puts values, or one 0-d value, at the indexed places. */
export function reduceInto(
  out: Tensor,
  source: Tensor,
  { reduce, include_self }: Reduction,
  write: (target: Tensor, values: Tensor, combine: Combine) => Tensor,
): Tensor {
  const combine = combineOf(reduce);
  if (!include_self) {
    // Any one of the values starts a search for their extreme as well as an identity would.
    const isExtreme = combine === 'max' || combine === 'min';
    write(out, isExtreme ? source : scalarTensor(Number(combine === 'prod'), out.dtype), 'replace');
  }
  write(out, source, combine);
  if (reduce !== 'mean') return out;
  const counts = write(out.new_full(out.sizes, Number(include_self)), scalarTensor(1, out.dtype), 'sum');
  return out.div_(counts.masked_fill_(counts.eq(0), 1), {
    rounding_mode: isIntegralOrBool(out.dtype) ? 'floor' : null,
  });
}

function productGradients(g: Tensor, { self, include_self }: Reduction, source: Tensor, at: Selection): Tensor[] {
  // Each factor's gradient is the product of the others, which a division gives unless the factor is zero.
  const start = include_self ? self : at.fill(self, 1);
  const isZero = source.eq(0);
  const zeroCounts = at.add(g.new_zeros(g.sizes), isZero.to(g.dtype));
  const others = source.masked_fill(isZero.logical_and(at.read(zeroCounts).eq(1)), 1);
  const ofSelf = g.mul(at.multiply(g.new_ones(g.sizes), source).conj());
  const share = (factors: Tensor): Tensor => at.read(g.mul(at.multiply(start, factors).conj()));
  return [ofSelf, share(others).where(isZero, share(source).div(nonZero(source).conj()))];
}

function gradients(g: Tensor, args: Reduction, source: Tensor, result: Tensor, at: Selection): Tensor[] {
  const { self, reduce, include_self } = args;
  if (reduce === 'sum') return [g, at.read(g)];
  if (reduce === 'prod') return productGradients(g, args, source, at);
  if (reduce === 'mean') {
    const counts = at.add(g.new_full(g.sizes, Number(include_self)), g.new_ones(source.sizes));
    const share = g.div(nonZero(counts));
    return [share, at.read(share)];
  }
  // Elements that tie for the extreme share its gradient.
  const selfWins = self.eq(result).to(computeType(g.dtype));
  const sourceWins = source.eq(at.read(result)).to(selfWins.dtype);
  const share = g.div(at.add(selfWins, sourceWins));
  return [selfWins.mul(share), sourceWins.mul(at.read(share))];
}

/** The gradients of `self` and of `source`. */
export function reduceBackward(g: Tensor, args: Reduction, source: Tensor, result: Tensor, at: Selection): Tensor[] {
  const [ofSelf, ofSource] = gradients(g, args, source, result, at);
  return [args.include_self ? ofSelf : at.fill(ofSelf, 0), ofSource];
}
