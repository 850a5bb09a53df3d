/** Small helpers whose source reaches into PyTorch's compiler or Python's introspection. */
import * as at from '../../../index.js';
import { Tensor } from '../../../index.js';
import { int } from '../../builtins/index.js';
import {
  type AnyFunction,
  type Arguments,
  type Dynamic,
  ImportError,
  ValueError,
  def,
  joinArguments,
  setSignature,
  signatureOf,
  splitArguments,
} from '../../core/index.js';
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

/** Nothing is ever traced, so both give a whole number. The library's `torch_float` does that too. */
export const torch_int = (value: Dynamic): number => int(value);
export const torch_float = torch_int;

/** Throws, since the Python packages that it asks for are never there. */
export function requires_backends(_user: unknown, backends: string | readonly string[]): void {
  const absent = [backends].flat().filter((name) => name !== 'torch');
  if (absent.length > 0) throw new ImportError(`This needs the Python package ${absent.join(' and ')}.`);
}

/** Decorates a function so that it takes a keyword by its old name too. */
export const deprecate_kwarg = def(
  'deprecate_kwarg(old_name, version, new_name=, **kwargs)',
  (old: string, _version: string, present: string | null = null) =>
    (fn: AnyFunction): AnyFunction => {
      const renaming = (...args: Arguments) => {
        const [positional, { [old]: value, ...keywords }] = splitArguments(args);
        if (present === null || value === undefined) return fn(...args);
        return fn(...joinArguments(positional, { [present]: value, ...keywords }));
      };
      return setSignature(renaming, signatureOf(fn));
    },
);
