import { RuntimeError, Tensor, TypeError, stack } from '../index.js';
import { EinopsError, expandEllipsis, isNamed, parseSide, showShape } from './pattern.js';
import { type AxesLengths, type Operation, type Reduction, nameOf, transform } from './plan.js';

/** A tensor, or a list of tensors that is stacked along a new first dimension. */
type Input = Tensor | readonly Tensor[];

function tensorOf(input: Input): Tensor {
  if (input instanceof Tensor) return input;
  if (!Array.isArray(input)) throw new RuntimeError(`Tensor type unknown to einops ${typeof input}`);
  if (input.length === 0) throw new TypeError("Rearrange/Reduce/Repeat can't be applied to an empty list");
  return stack(input);
}

function apply(input: Input, pattern: string, operation: Operation, lengths: AxesLengths): Tensor {
  const tensor = tensorOf(input);
  try {
    return transform(tensor, pattern, operation, lengths);
  } catch (error) {
    if (!(error instanceof EinopsError)) throw error;
    const given = Object.entries(lengths).map(([name, length]) => `'${name}': ${length}`);
    throw new EinopsError(
      ` Error while processing ${nameOf(operation)}-reduction pattern "${pattern}".\n` +
        ` Input tensor shape: ${showShape(tensor.shape)}. Additional info: {${given.join(', ')}}.\n ${error.message}`,
    );
  }
}

/** Reorders, splits and merges axes: `rearrange(x, 'b n (h d) -> b h n d', { h: 8 })`. A view where one is possible. */
export function rearrange(tensor: Input, pattern: string, axes_lengths: AxesLengths = {}): Tensor {
  return apply(tensor, pattern, 'rearrange', axes_lengths);
}

/** As `rearrange`, and repeats along axes that are new on the right: `repeat(x, 'd -> b d', { b: 4 })`. */
export function repeat(tensor: Input, pattern: string, axes_lengths: AxesLengths = {}): Tensor {
  return apply(tensor, pattern, 'repeat', axes_lengths);
}

/** As `rearrange`, and reduces axes that are missing on the right: `reduce(x, 'b c h w -> b c', 'mean')`. */
export function reduce(tensor: Input, pattern: string, reduction: Reduction, axes_lengths?: AxesLengths): Tensor;
export function reduce(
  tensor: Input,
  pattern: string,
  keywords: { reduction: Reduction; [axis: string]: Reduction | number },
): Tensor;
export function reduce(tensor: Input, pattern: string, ...rest: ReductionArguments): Tensor {
  return apply(tensor, pattern, ...bindReduction(rest));
}

export type ReductionArguments = [
  reduction: Reduction | { reduction: Reduction; [axis: string]: Reduction | number },
  axes_lengths?: AxesLengths,
];

/** The reduction may come by position, or as a keyword among the lengths. */
export function bindReduction([first, lengths = {}]: ReductionArguments): [Reduction, AxesLengths] {
  if (typeof first !== 'object') return [first, lengths];
  const { reduction, ...rest } = first;
  return [reduction, rest as AxesLengths];
}

/** The length of each named axis: `parse_shape(x, 'b _ h w')` gives `{ b, h, w }`. */
export function parse_shape(x: Tensor, pattern: string): Record<string, number> {
  const side = parseSide(pattern, { underscore: true });
  const refuse = (why: string) => new RuntimeError(`${why}: ${pattern} ${showShape(x.shape)}`);
  if (side.dims.some((dim) => dim.length > 1)) throw refuse("Can't parse shape with composite axes");
  const spare = x.ndim - side.dims.length + 1;
  if (side.ellipsis ? spare < 0 : spare !== 1) {
    throw refuse(`Can't parse shape with ${side.ellipsis ? 'this' : 'different'} number of dimensions`);
  }
  const named = expandEllipsis(side, spare).dims.flatMap(([axis], i): [string, number][] => {
    const size = x.shape[i];
    if (axis === undefined) {
      if (size !== 1) throw refuse('Length of axis is not 1');
    } else if (!isNamed(axis)) {
      if (size !== axis.length) throw refuse('Length of anonymous axis does not match');
    } else if (axis !== '_' && side.axes.includes(axis)) return [[axis, size]];
    return [];
  });
  return Object.fromEntries(named);
}
