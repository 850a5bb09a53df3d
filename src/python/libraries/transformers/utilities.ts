/** Small helpers whose source reaches into PyTorch's compiler or Python's introspection. */
import * as at from '../../../index.js';
import { Tensor } from '../../../index.js';
import { type AnyFunction, type Dynamic, ValueError, def } from '../../core/index.js';
import { bool } from '../../operators/index.js';

/** Throws unless `cond` holds, for a tensor in every element. */
export const torch_compilable_check = def(
  'torch_compilable_check(cond, msg, error_type=)',
  (cond: Dynamic, message: string | (() => string), Failure = ValueError) => {
    const value = typeof cond === 'function' ? cond() : cond;
    if (!bool(value instanceof Tensor ? value.all() : value))
      throw new Failure(typeof message === 'function' ? message() : message);
  },
);

/** Runs a function on pieces of its inputs, `size` long along `dim`, or on the whole if that is 0. */
export function apply_chunking_to_forward(
  forward: AnyFunction,
  size: number,
  dim: number,
  ...inputs: Tensor[]
): Tensor {
  if (size <= 0) return forward(...inputs);
  const length = inputs[0].size(dim);
  if (length % size !== 0)
    throw new ValueError(`The dimension to be chunked ${length} has to be a multiple of the chunk size ${size}`);
  const pieces = inputs.map((input) => input.split(size, dim));
  return at.cat(
    pieces[0].map((_, i) => forward(...pieces.map((one) => one[i]))),
    dim,
  );
}

/** Marks a config's field with its allowed range, as in `interval(min=0)(default=1)`. Only the default is kept. */
export const interval = (..._range: unknown[]) => def('field(default)', (value: unknown) => value);
export const is_divisible_by = interval;
