import {
  Category,
  type DType,
  Scalar,
  type ScalarLike,
  Tensor,
  categoryOf,
  check,
  checkFits,
  checkKernel,
  complex128,
  firstElement,
  float64,
  get_default_dtype,
  imagOf,
  isIntegral,
  isNumber,
  newTensor,
  prims,
  roundingTo,
  scalarTensor,
  toNumber,
} from '../../core/index.js';
import { type Overload, type Sig, atenOf, op } from '../../dispatch/index.js';
import { view_as_real } from '../views/complex.js';
import { OPTIONS, filled } from './filled.js';

interface Spacing<Bound = ScalarLike> {
  readonly start: Bound;
  readonly end: Bound;
  readonly steps: number;
  readonly base: number;
}

/** The points from `start` to `end` as a function of position. Each half counts from its own end, so both are exact. */
function evenly(start: number, end: number, steps: number, dtype: DType): (position: number) => number {
  const round = roundingTo(dtype);
  const step = round(round(end - start) / round(steps - 1));
  // The 16-bit floats round each product too.
  const times =
    dtype.itemsize === 2
      ? (count: number): number => round(step * round(count))
      : (count: number): number => step * count;
  return (i) => (i < Math.floor(steps / 2) ? start + times(i) : end - times(steps - 1 - i));
}

function asElement(value: ScalarLike, dtype: DType): ScalarLike {
  checkFits(value, dtype);
  return firstElement(scalarTensor(value, dtype));
}

function linear({ start, end, steps }: Spacing, dtype: DType): Tensor {
  if (steps < 2) return filled([steps], steps === 0 ? 0 : start, dtype);
  checkKernel('linspace_cpu', dtype, isNumber);
  const [from, to] = [asElement(start, dtype), asElement(end, dtype)];
  const out = newTensor([steps], dtype);
  (dtype.is_complex ? view_as_real(out).unbind(1) : [out]).forEach((part, position) => {
    const read = position === 0 ? toNumber : imagOf;
    prims.sample(part, evenly(read(from), read(to), steps, isIntegral(dtype) ? float64 : part.dtype));
  });
  return out;
}

function logarithmic(spacing: Spacing, dtype: DType): Tensor {
  const { start, end, steps, base } = spacing;
  if (steps > 1) checkKernel('logspace_cpu', dtype, isNumber);
  if (dtype.is_complex) return scalarTensor(base, complex128).pow(linear(spacing, dtype).to(complex128)).to(dtype);
  if (steps < 2) return filled([steps], steps === 0 ? 0 : Scalar.float(base ** toNumber(start)), dtype);
  const exponent = evenly(toNumber(asElement(start, dtype)), toNumber(asElement(end, dtype)), steps, float64);
  const out = newTensor([steps], dtype);
  prims.sample(out, (i) => base ** exponent(i));
  return out;
}

function dtypeFor(name: string, bounds: readonly ScalarLike[], wanted: DType | null): DType {
  if (!bounds.some((bound) => categoryOf(bound) === Category.complex)) return wanted ?? get_default_dtype();
  const inferred = get_default_dtype().to_complex();
  check(
    wanted === null || wanted.is_complex,
    () =>
      `torch.${name}(): inferred dtype ${inferred.cppName} can't be safely cast to passed dtype ${wanted?.scalarName}`,
  );
  return wanted ?? inferred;
}

function checkBounds(name: string, bounds: Record<string, Tensor | ScalarLike>): void {
  const tensors = Object.entries(bounds).flatMap(([label, bound]) =>
    bound instanceof Tensor ? { label, rank: bound.ndim } : [],
  );
  check(
    tensors.every(({ rank }) => rank === 0),
    () =>
      `${name} only supports 0-dimensional start and end tensors, but got ` +
      `${tensors.map(({ label, rank }) => `${label} with ${rank} dimension(s)`).join(' and ')}.`,
  );
}

/** An overload for each way in which the two ends may be tensors or numbers. */
function spaced(name: string, extra: string, make: (spacing: Spacing, dtype: DType) => Tensor): Overload[] {
  return ['Tensor_Tensor', 'Tensor_Scalar', 'Scalar_Tensor', 'Scalar_Scalar'].map((kinds) => {
    const [first, second] = kinds.split('_');
    const suffix = kinds.includes('Tensor') ? `.${kinds}` : '';
    return atenOf<Spacing<Tensor | ScalarLike> & { dtype: DType | null }>(
      `${name}${suffix}(${first} start, ${second} end, int steps${extra}, *, ${OPTIONS}) -> Tensor`,
      {
        forms: ['function', 'out'],
        forward(args) {
          checkBounds(name, { start: args.start, end: args.end });
          const [start, end] = [args.start, args.end].map((bound) =>
            bound instanceof Tensor ? firstElement(bound) : bound,
          );
          check(args.steps >= 0, 'number of steps must be non-negative');
          return make({ ...args, start, end }, dtypeFor(name, [start, end], args.dtype));
        },
        backward: null,
      },
    );
  });
}

/** `steps` evenly spaced numbers from `start` to `end`, both included. */
export const linspace: Sig.linspace = op(...spaced('linspace', '', linear));

/** `base` to the power of each number in `linspace(start, end, steps)`. */
export const logspace: Sig.logspace = op(...spaced('logspace', ', float base=10.0', logarithmic));
