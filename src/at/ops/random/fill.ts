import {
  type DTypeSet,
  type Generator,
  type Tensor,
  check,
  checkKernel,
  checkNoInternalOverlap,
  formatDouble,
  isContiguous,
  isFloating,
  isRealNumber,
  prims,
  range,
  viewOf,
} from '../../core/index.js';
import { type Overload, type Sig, atenOf, op, zeroGradient } from '../../dispatch/index.js';
import { newLike } from '../creation/copy.js';
import { finfo } from '../creation/limits.js';
import { view_as_real } from '../views/complex.js';
import { sourceOf } from './state.js';

export const GENERATOR = 'Generator? generator=None';

export interface Drawing {
  readonly generator: Generator | null;
}

/** A view of `tensor` whose row-major order is the order in which PyTorch visits `target`: that of its memory. */
export function inDrawOrder(target: Tensor, tensor: Tensor = target): Tensor {
  if (isContiguous(target)) return tensor;
  checkNoInternalOverlap(target);
  const order = range(target.ndim).sort((a, b) => target.strides[b] - target.strides[a]);
  return viewOf(
    tensor,
    order.map((dim) => tensor.sizes[dim]),
    order.map((dim) => tensor.strides[dim]),
  );
}

/** Runs a kernel on a tensor that has elements, and so needs one for its dtype. */
export function drawInto(target: Tensor, kernel: string, supports: DTypeSet, fill: (out: Tensor) => void): Tensor {
  if (target.numel() === 0) return target;
  const out = inDrawOrder(target);
  checkKernel(kernel, target.dtype, supports);
  fill(out);
  return target;
}

/** An overload that overwrites its tensor with random numbers. */
export function inplaceDraw<Args>(schema: string, fill: (target: Tensor, args: Args & Drawing) => Tensor): Overload {
  return atenOf<Drawing & { self: Tensor }>(schema.replace(/\)$/, `, *, ${GENERATOR}) -> Tensor`), {
    forms: ['inplace'],
    forward: (args, target = newLike(args.self)) => fill(target, args as Args & typeof args),
    backward: { self: zeroGradient },
  });
}

const realParts = (tensor: Tensor): Tensor => (tensor.dtype.is_complex ? view_as_real(tensor) : tensor);

export function fillUniform(target: Tensor, from: number, to: number, generator: Generator | null): Tensor {
  const parts = realParts(target);
  const { dtype } = parts;
  checkKernel('check_uniform_bounds', dtype, isFloating);
  const { max } = finfo(dtype);
  check(Math.abs(from) <= max, () => `from is out of bounds for ${dtype.cppName}`);
  check(Math.abs(to) <= max, () => `to is out of bounds for ${dtype.cppName}`);
  check(
    from <= to,
    () =>
      `uniform_ expects to return a [from, to) range, but found from=${formatDouble(from)} > to=${formatDouble(to)}`,
  );
  check(
    to - from <= max,
    () =>
      `uniform_ expects to-from <= std::numeric_limits<${dtype.scalarName}>::max(), but found to=${formatDouble(to)} ` +
      `and from=${formatDouble(from)} which result in to-from to exceed the limit`,
  );
  prims.uniform(inDrawOrder(parts), sourceOf(generator), from, to);
  return target;
}

export function fillNormal(target: Tensor, mean: number, std: number, generator: Generator | null): Tensor {
  check(std >= 0, () => `normal expects std >= 0.0, but found std ${formatDouble(std)}`);
  const parts = realParts(target);
  const spread = parts === target ? std : std / Math.SQRT2;
  const source = sourceOf(generator);
  drawInto(parts, 'normal_kernel_cpu', isFloating, (out) => {
    if (out.numel() >= 16 && isContiguous(parts)) prims.normal(out, source, mean, spread);
    else prims.sample(out, () => source.normal() * spread + mean);
  });
  return target;
}

/** Fills the tensor with numbers drawn evenly from [`from`, `to`). */
export const uniform: Sig.uniform = op(
  inplaceDraw<{ from: number; to: number }>(
    'uniform(Tensor self, float from=0, float to=1)',
    (target, { from, to, generator }) => fillUniform(target, from, to, generator),
  ),
);

/** Fills the tensor with exponentially distributed numbers, whose mean is `1 / lambd`. */
export const exponential: Sig.exponential = op(
  inplaceDraw<{ lambd: number }>('exponential(Tensor self, float lambd=1)', (target, { lambd, generator }) => {
    check(lambd > 0, () => `exponential_ expects lambda > 0.0, but found lambda=${formatDouble(lambd)}`);
    check(target.numel() === 0 || isFloating(target.dtype), () =>
      notContinuous('Exponential', target.dtype.scalarName),
    );
    const source = sourceOf(generator);
    prims.sample(inDrawOrder(target), () => (-1 / lambd) * Math.log1p(-source.double()));
    return target;
  }),
);

const notContinuous = (name: string, dtype: string): string =>
  `${name} distribution is a continuous probability distribution. dtype must be a floating point but you specified ${dtype}`;

/** Fills the tensor with numbers from a Cauchy distribution. */
export const cauchy: Sig.cauchy = op(
  inplaceDraw<{ median: number; sigma: number }>(
    'cauchy(Tensor self, float median=0, float sigma=1)',
    (target, { median, sigma, generator }) => {
      check(sigma > 0, () => `cauchy_ expects sigma > 0.0, but found sigma=${formatDouble(sigma)}`);
      check(isFloating(target.dtype), () => notContinuous('Cauchy', target.dtype.cppName));
      const source = sourceOf(generator);
      prims.sample(inDrawOrder(target), () => median + sigma * Math.tan(Math.PI * (source.double() - 0.5)));
      return target;
    },
  ),
);

/** Fills the tensor with numbers whose logarithms are normal, with this `mean` and `std`. */
export const log_normal: Sig.log_normal = op(
  inplaceDraw<{ mean: number; std: number }>(
    'log_normal(Tensor self, float mean=1, float std=2)',
    (target, { mean, std, generator }) => {
      check(std > 0, () => `log_normal_ expects std > 0.0, but found std=${formatDouble(std)}`);
      const source = sourceOf(generator);
      return drawInto(target, 'log_normal_cpu', isFloating, (out) =>
        prims.sample(out, () => Math.exp(source.normal() * std + mean)),
      );
    },
  ),
);

/** Fills the tensor with the number of trials up to the first success, each of which has probability `p`. */
export const geometric: Sig.geometric = op(
  inplaceDraw<{ p: number }>('geometric(Tensor self, float p)', (target, { p, generator }) => {
    check(p > 0 && p < 1, () => `geometric_ expects p to be in (0, 1), but got p=${formatDouble(p)}`);
    const source = sourceOf(generator);
    return drawInto(target, 'geometric_cpu', isRealNumber, (out) =>
      prims.sample(out, () => Math.ceil(Math.log(source.double()) / Math.log1p(-p))),
    );
  }),
);
