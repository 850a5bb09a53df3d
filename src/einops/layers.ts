import { type Tensor, einsum, empty, nn } from '../index.js';
import { equationOf } from './einsum.js';
import { type ReductionArguments, bindReduction } from './functions.js';
import {
  type Axis,
  ELLIPSIS,
  EinopsError,
  type Side,
  check,
  checkNone,
  isNamed,
  parseSide,
  product,
  splitAtArrow,
  without,
} from './pattern.js';
import { type AxesLengths, type Operation, type Reduction, nameOf, planFor, transform } from './plan.js';

function showArguments(texts: readonly (string | null)[], lengths: AxesLengths): string {
  const quoted = texts.flatMap((text) => (text === null ? [] : [`'${text}'`]));
  return [...quoted, ...Object.entries(lengths).map(([name, length]) => `${name}=${length}`)].join(', ');
}

/** Reports a wrong pattern when the layer is made, and not at its first call. */
function prepare(layer: Rearrange | Reduce, operation: Operation): void {
  try {
    planFor(layer.pattern, operation, layer.axes_lengths);
  } catch (error) {
    throw error instanceof EinopsError ? new EinopsError(` Error while preparing ${layer}\n ${error.message}`) : error;
  }
}

/** `rearrange` as a module, for `nn.Sequential`. */
export class Rearrange extends nn.Module {
  constructor(
    readonly pattern: string,
    readonly axes_lengths: AxesLengths = {},
  ) {
    super();
    prepare(this, 'rearrange');
  }

  override forward(input: Tensor): Tensor {
    return transform(input, this.pattern, 'rearrange', this.axes_lengths);
  }

  override extra_repr(): string {
    return showArguments([this.pattern], this.axes_lengths);
  }
}

/** `reduce` as a module, for `nn.Sequential`. */
export class Reduce extends nn.Module {
  readonly reduction: Reduction;
  readonly axes_lengths: AxesLengths;

  constructor(
    readonly pattern: string,
    ...rest: ReductionArguments
  ) {
    super();
    [this.reduction, this.axes_lengths] = bindReduction(rest);
    prepare(this, this.reduction);
  }

  override forward(input: Tensor): Tensor {
    return transform(input, this.pattern, this.reduction, this.axes_lengths);
  }

  override extra_repr(): string {
    return showArguments([this.pattern, nameOf(this.reduction)], this.axes_lengths);
  }
}

/** The lengths of axes, with whichever shapes were not given by position. */
export interface EinMixKeywords {
  readonly weight_shape?: string;
  readonly bias_shape?: string | null;
  readonly [axis: string]: number | string | null | undefined;
}

function checkMix(pattern: string, left: Side, right: Side, weight: Side, weight_shape: string): void {
  checkNone(without(right.axes, left.axes, weight.axes), 'Unrecognized identifiers on the right side of EinMix {}');
  check(!weight.ellipsis, () => 'Ellipsis is not supported in weight, as its shape should be fully specified');
  check(!left.ellipsis === !right.ellipsis, () => `Ellipsis in EinMix should be on both sides, ${pattern}`);
  check(left.ellipsis !== 'merged', () => `Ellipsis on left side can't be in parenthesis, got ${pattern}`);
  check([...left.axes, ...weight.axes].every(isNamed), () => 'Anonymous axes (numbers) are not allowed in EinMix');
  check(!weight_shape.includes('('), () => `Parenthesis is not allowed in weight shape: ${weight_shape}`);
}

/** The bias's sizes, such that it broadcasts against the output's axes before they are merged. */
function biasSizes(bias: readonly Axis[], output: readonly Axis[], lengths: AxesLengths): number[] {
  checkNone(without(bias, output), 'Bias axes {} not present in output');
  checkNone(without(bias, Object.keys(lengths)), 'Sizes not provided for bias axes {}');
  check(
    bias.every((axis) => output.indexOf(axis) > output.indexOf(ELLIPSIS)),
    () => 'all bias dimensions should go after ellipsis in the output',
  );
  return without(output, [ELLIPSIS]).map((axis) => (bias.includes(axis) ? lengths[axis as string] : 1));
}

const spelled = (side: Side) => side.axes.join(' ').replace(ELLIPSIS, '...');
const hasGroups = (side: Side) => side.ellipsis === 'merged' || side.dims.some((dim) => dim.length !== 1);
const uniform = (sizes: number[], bound: number) => new nn.Parameter(empty(sizes).uniform_(-bound, bound));

/** A linear layer over any axes: `new EinMix('b t c -> b t d', 'c d', 'd', { c: 16, d: 32 })`. */
export class EinMix extends nn.Module {
  readonly weight_shape: string;
  readonly bias_shape: string | null;
  readonly axes_lengths: AxesLengths;
  readonly einsum_pattern: string;
  weight: nn.Parameter;
  bias: nn.Parameter | null = null;
  pre_rearrange: Rearrange | null = null;
  post_rearrange: Rearrange | null = null;

  constructor(
    readonly pattern: string,
    ...rest: [...shapes: (string | null)[], keywords: EinMixKeywords]
  ) {
    super();
    const [first = '', second = null] = rest.slice(0, -1) as (string | undefined)[];
    const { weight_shape = first, bias_shape = second, ...keywords } = rest.at(-1) as EinMixKeywords;
    const lengths = keywords as AxesLengths;
    [this.weight_shape, this.bias_shape, this.axes_lengths] = [weight_shape, bias_shape, lengths];

    const [from, to] = splitAtArrow(pattern);
    const [left, right, weight] = [from, to, weight_shape].map((side) => parseSide(side));
    checkMix(pattern, left, right, weight, weight_shape);
    if (hasGroups(left)) {
      const onLeft = Object.entries(lengths).filter(([name]) => left.axes.includes(name));
      this.pre_rearrange = new Rearrange(`${from}-> ${spelled(left)}`, Object.fromEntries(onLeft));
    }
    if (hasGroups(right)) this.post_rearrange = new Rearrange(`${spelled(right)} ->${to}`);

    const lengthOf = (axis: Axis) => {
      check(Object.hasOwn(lengths, axis as string), () => `Dimension ${axis} of weight should be specified`);
      return lengths[axis as string];
    };
    const weightSizes = weight.axes.map(lengthOf);
    checkNone(without(Object.keys(lengths), left.axes, weight.axes), 'Axes {} are not used in pattern');
    checkNone(without(weight.axes, left.axes, right.axes), 'Weight axes {} are redundant');
    const sizes = bias_shape === null ? null : biasSizes(parseSide(bias_shape).axes, right.axes, lengths);
    const fanIn = product(without(weight.axes, right.axes).map(lengthOf));
    this.weight = uniform(weightSizes, Math.sqrt(3 / fanIn));
    if (sizes) this.bias = uniform(sizes, Math.sqrt(1 / fanIn));
    this.einsum_pattern = equationOf([left.axes, weight.axes], right.axes);
  }

  override forward(input: Tensor): Tensor {
    const mixed = einsum(this.einsum_pattern, [this.pre_rearrange?.(input) ?? input, this.weight]);
    const shifted = this.bias ? mixed.add(this.bias) : mixed;
    return this.post_rearrange?.(shifted) ?? shifted;
  }

  override toString(): string {
    const texts = [this.pattern, this.weight_shape, this.bias_shape];
    return `${this._get_name()}(${showArguments(texts, this.axes_lengths)})`;
  }
}

// These names are printed, so they must survive a minifier.
for (const [value, layer] of Object.entries({ Rearrange, Reduce, EinMix }))
  Object.defineProperty(layer, 'name', { value });
