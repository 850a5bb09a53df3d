import {
  type DType,
  type ScalarLike,
  type Tensor,
  check,
  checkFits,
  checkImplemented,
  checkKernel,
  isNumber,
  isReal,
  isRealNumber,
  prims,
  resultType,
  scalarTensor,
  wrapNumber,
} from '../../core/index.js';
import { type Sig, alias, op, saving } from '../../dispatch/index.js';
import {
  ALL_FORMS,
  type Binary,
  type Computation,
  NOT_INPLACE,
  type Rule,
  type Unary,
  binary,
  checkOutLikeInput,
  composed,
  pointwise,
} from './rule.js';
import { noDerivative } from './slopes.js';
import { where } from './where.js';

const refusingComplex =
  (name: string) =>
  ({ self, other }: Binary): void =>
    check(isReal(self.dtype) && isReal(other.dtype), () => `${name} not implemented for complex tensors.`);

/** The gradient for one of two rivals: none where it lost, and half of a tie. */
const share = (g: Tensor, hasLost: Tensor, isTied: Tensor): Tensor => where(hasLost, 0, where(isTied, g.div(2), g));
const shareOfMaximum = (g: Tensor, own: Tensor, rival: Tensor): Tensor => share(g, own.lt(rival), own.eq(rival));
const shareOfMinimum = (g: Tensor, own: Tensor, rival: Tensor): Tensor => shareOfMaximum(g, rival, own);

function extremum<Signatures>(
  name: string,
  compute: Rule<Binary>['compute'],
  shareOf: typeof shareOfMaximum,
): Signatures {
  return binary(name, {
    forms: NOT_INPLACE,
    check: refusingComplex(name),
    compute,
    backward: {
      self: saving(['self', 'other'], (g, { self, other }) => shareOf(g, self, other)),
      other: saving(['self', 'other'], (g, { self, other }) => shareOf(g, other, self)),
    },
  });
}

/** The larger of each pair of elements, or NaN where either is. */
export const maximum: Sig.maximum = extremum('maximum', 'maximum', shareOfMaximum);

/** The smaller of each pair of elements, or NaN where either is. */
export const minimum: Sig.minimum = extremum('minimum', 'minimum', shareOfMinimum);

const skippingNaN =
  (beats: 'ge' | 'le'): Computation<Binary> =>
  (_, [a, b]) =>
    where(a[beats](b).logical_or_(b.isnan()), a, b);

/** `maximum`, but a number wins over NaN. */
export const fmax: Sig.fmax = extremum('fmax', skippingNaN('ge'), shareOfMaximum);

/** `minimum`, but a number wins over NaN. */
export const fmin: Sig.fmin = extremum('fmin', skippingNaN('le'), shareOfMinimum);

type Clamping<Bound> = Unary & { min?: Bound | null; max?: Bound | null };

export function checkClampable(dtype: DType): void {
  checkImplemented(!dtype.is_complex, 'clamp is not supported for complex types');
}

function checkClamping({ self, min = null, max = null }: Clamping<unknown>): void {
  check(min !== null || max !== null, "torch.clamp: At least one of 'min' or 'max' must not be None");
  checkClampable(self.dtype);
}

function clampInto(out: Tensor, x: Tensor, low: Tensor | null, high: Tensor | null): Tensor {
  if (low && high) prims.fused(out, 'clamp', [x, low, high], 1);
  else if (high) prims.binary(out, 'minimum', x, high);
  else prims.binary(out, 'maximum', x, low as Tensor);
  return out;
}

/** Clamps between numbers, which must fit the dtype. */
export function clampToNumbers(out: Tensor, x: Tensor, min: ScalarLike | null, max: ScalarLike | null): Tensor {
  const bound = (value: ScalarLike | null): Tensor | null => {
    if (value === null) return null;
    checkFits(value, x.dtype);
    return scalarTensor(value, x.dtype);
  };
  return clampInto(out, x, bound(min), bound(max));
}

/** No gradient passes at a bound that is a number. */
function gradientWithin(g: Tensor, { self, min = null, max = null }: Clamping<ScalarLike>): Tensor {
  const kept = min === null ? g : where(self.gt(min), g, 0);
  return max === null ? kept : where(self.lt(max), kept, 0);
}

/** A bound that is a tensor shares a tie with the input, unless it meets or crosses the other bound. */
function clampGradients(
  g: Tensor,
  x: Tensor,
  min: Tensor | null,
  max: Tensor | null,
): Partial<Record<'self' | 'min' | 'max', Tensor>> {
  if (!max) return { self: shareOfMaximum(g, x, min as Tensor), min: shareOfMaximum(g, min as Tensor, x) };
  if (!min) return { self: shareOfMinimum(g, x, max), max: shareOfMinimum(g, max, x) };
  const [isOpen, isOrdered, isBelow, isAbove] = [min.lt(max), min.le(max), x.lt(min), x.gt(max)];
  const [tiesMin, tiesMax] = [min, max].map((bound) => x.eq(bound).logical_and(isOpen));
  const won = (hasWon: Tensor, isTied: Tensor): Tensor => where(hasWon, g, where(isTied, g.div(2), 0));
  return {
    self: share(g, isBelow.logical_or(isAbove), tiesMin.logical_or(tiesMax)),
    min: won(isBelow.logical_and(isOrdered), tiesMin),
    max: won(isAbove.logical_and(isOrdered).logical_or(max.lt(min)), tiesMax),
  };
}

function clampedType({ self, min = null, max = null }: Clamping<ScalarLike>): DType {
  if (self.dtype.is_floating_point) return self.dtype;
  return resultType([self, ...[min, max].flatMap((bound) => (bound === null ? [] : wrapNumber(bound)))]);
}

const BETWEEN_NUMBERS: Rule<Clamping<ScalarLike>> = {
  forms: ALL_FORMS,
  checkOut: (args, out) => checkOutLikeInput({ self: { dtype: clampedType(args) } }, out),
  check(args, target) {
    checkClamping(args);
    const dtype = clampedType(args);
    check(
      !target || target.dtype === dtype,
      () => `result type ${dtype.scalarName} can't be cast to the desired output type ${args.self.dtype.cppName}`,
    );
    checkClampable(dtype);
  },
  promote: (_, args) => clampedType(args),
  compute(out, [x], { min = null, max = null }) {
    checkKernel(`clamp${min === null ? '_max' : max === null ? '_min' : ''}_scalar_cpu`, x.dtype, isNumber);
    return clampToNumbers(out, x, min, max);
  },
  backward: { self: saving('self', (g, args) => gradientWithin(g, args)) },
};

/** Limits each element to the range from `min` to `max`, which are numbers or tensors. Where they cross, `max` wins. */
export const clamp: Sig.clamp = op(
  pointwise('clamp.Tensor(Tensor self, Tensor? min=None, Tensor? max=None) -> Tensor', {
    forms: ALL_FORMS,
    check: checkClamping,
    compute(out, [x, first, second], { min, max }) {
      if (min && max) checkKernel('clamp_cpu', x.dtype, isRealNumber);
      else checkKernel(min ? 'maximum_cpu' : 'minimum_cpu', x.dtype, isReal);
      return min ? clampInto(out, x, first, second ?? null) : clampInto(out, x, null, first);
    },
    backward: saving(['self', 'min', 'max'], (g, { self, min, max }) => clampGradients(g, self, min, max)),
  }),
  pointwise('clamp(Tensor self, Scalar? min=None, Scalar? max=None) -> Tensor', {
    ...BETWEEN_NUMBERS,
    node: 'ClampBackward1',
  }),
);

/** Another name for `clamp`. */
export const clip: Sig.clip = alias('clip', clamp);

/** Raises each element to at least `min`. */
export const clamp_min: Sig.clamp_min = op(
  pointwise('clamp_min.Tensor(Tensor self, Tensor min) -> Tensor', {
    forms: ALL_FORMS,
    node: 'ClampMinBackward1',
    kernel: ['maximum_cpu', isReal],
    compute: 'maximum',
    backward: {
      self: saving(['self', 'min'], (g, { self, min }) => shareOfMaximum(g, self, min)),
      min: saving(['self', 'min'], (g, { self, min }) => shareOfMaximum(g, min, self)),
    },
  }),
  pointwise('clamp_min(Tensor self, Scalar min) -> Tensor', BETWEEN_NUMBERS),
);

/** Lowers each element to at most `max`. */
export const clamp_max: Sig.clamp_max = op(
  pointwise('clamp_max.Tensor(Tensor self, Tensor max) -> Tensor', {
    forms: ALL_FORMS,
    node: 'ClampMaxBackward1',
    kernel: ['minimum_cpu', isReal],
    compute: 'minimum',
    backward: {
      self: saving(['self', 'max'], (g, { self, max }) => shareOfMinimum(g, self, max)),
      max: saving(['self', 'max'], (g, { self, max }) => shareOfMinimum(g, max, self)),
    },
  }),
  pointwise('clamp_max(Tensor self, Scalar max) -> Tensor', BETWEEN_NUMBERS),
);

function checkHeaviside(...tensors: Tensor[]): void {
  check(
    tensors.every(({ dtype }) => isReal(dtype)),
    'heaviside is not yet implemented for complex tensors.',
  );
  check(
    tensors.every(({ dtype }) => dtype === tensors[0].dtype),
    'heaviside is not yet implemented for tensors with different dtypes.',
  );
}

/** 0 below zero and 1 above it; at zero, `values`. */
export const heaviside: Sig.heaviside = op(
  pointwise('heaviside(Tensor self, Tensor values) -> Tensor', {
    node: 'torch::autograd::NotImplemented',
    checkOut: ({ self, values }, out) => checkHeaviside(self, values, out),
    check: ({ self, values }) => checkHeaviside(self, values),
    compute: composed(([x, values]) => where(x.eq(0), values, x.gt(0))),
    backward: noDerivative('heaviside'),
  }),
);
