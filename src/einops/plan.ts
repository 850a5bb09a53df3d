/** Turns a pattern into steps for tensors of one rank, and runs them. */
import { NotImplementedError, type Tensor } from '../index.js';
import {
  type Axis,
  check,
  checkNone,
  expandEllipsis,
  faultInName,
  isNamed,
  parseSide,
  patternCache,
  product,
  type Side,
  splitAtArrow,
  without,
} from './pattern.js';

/** The lengths of axes that the input's shape does not settle, by name. */
export type AxesLengths = Readonly<Record<string, number>>;

type Reducer = (tensor: Tensor, dims: number[]) => Tensor;

/** The name of a reduction, or a function that reduces a tensor over the given dimensions. */
export type Reduction = 'min' | 'max' | 'sum' | 'mean' | 'prod' | 'any' | 'all' | Reducer;
export type Operation = Reduction | 'rearrange' | 'repeat';

const REDUCERS: Readonly<Record<string, Reducer>> = {
  min: (x, dims) => x.amin(dims),
  max: (x, dims) => x.amax(dims),
  sum: (x, dims) => x.sum(dims),
  mean: (x, dims) => {
    if (!x.is_floating_point()) throw new NotImplementedError('reduce_mean is not available for non-floating tensors');
    return x.mean(dims);
  },
  prod: (x, dims) => dims.reduceRight((partial, dim) => partial.prod(dim), x),
  any: (x, dims) => x.any(dims),
  all: (x, dims) => x.all(dims),
};

interface Plan {
  readonly left: Side;
  readonly right: Side;
  /** For each input dimension, the axis whose length follows from it, if there is one. */
  readonly inferred: readonly (Axis | undefined)[];
  /** Puts the input's axes in the output's order, with those to be reduced last. */
  readonly permutation: number[];
  readonly reduced: number[];
}

export const nameOf = (operation: Operation): string =>
  typeof operation === 'function' ? `<function ${operation.name}>` : operation;

function checkSides(left: Side, right: Side, operation: Operation, given: readonly string[]): void {
  const [lost, added] = [without(left.axes, right.axes), without(right.axes, left.axes)];
  if (operation === 'rearrange') {
    check(
      [...lost, ...added].every(isNamed),
      () => 'Non-unitary anonymous axes are not supported in rearrange (exception is length 1)',
    );
    checkNone([...lost, ...added], 'Identifiers only on one side of expression (should be on both): {}');
  } else if (operation === 'repeat') {
    checkNone(lost, 'Unexpected identifiers on the left side of repeat: {}');
    checkNone(without(added.filter(isNamed), given), 'Specify sizes for new axes in repeat: {}');
  } else {
    check(
      typeof operation === 'function' || Object.hasOwn(REDUCERS, operation),
      () => `Unknown reduction ${operation}. Expect one of ('${Object.keys(REDUCERS).join("', '")}').`,
    );
    checkNone(added, `Unexpected identifiers on the right side of reduce ${nameOf(operation)}: {}`);
  }
}

function makePlan(pattern: string, operation: Operation, given: readonly string[], rank: number | undefined): Plan {
  let [left, right] = splitAtArrow(pattern).map((side) => parseSide(side));
  check(
    left.ellipsis || !right.ellipsis,
    () => `Ellipsis found in right side, but not left side of a pattern ${pattern}`,
  );
  check(left.ellipsis !== 'merged', () => `Ellipsis inside parenthesis in the left side is not allowed: ${pattern}`);
  checkSides(left, right, operation, given);

  const fixed = left.dims.length - (left.ellipsis ? 1 : 0);
  const spare = (rank ?? fixed) - fixed;
  check(
    left.ellipsis ? spare >= 0 : spare === 0,
    () => `Wrong shape: expected ${left.ellipsis ? '>=' : ''}${fixed} dims. Received ${rank}-dim tensor.`,
  );
  [left, right] = [expandEllipsis(left, spare), expandEllipsis(right, spare)];

  for (const name of given) {
    check(!faultInName(name), () => `('Invalid name for an axis', '${name}')`);
    check(left.axes.includes(name) || right.axes.includes(name), () => `Axis ${name} is not used in transform`);
  }
  const inferred = left.dims.map((dim) => {
    const unknown = without(dim.filter(isNamed), given);
    if (unknown.length > 1) checkNone(unknown, 'Could not infer sizes for {}');
    return unknown.at(0);
  });
  const kept = right.axes.filter((axis) => left.axes.includes(axis));
  const lost = without(left.axes, kept);
  const permutation = [...kept, ...lost].map((axis) => left.axes.indexOf(axis));
  return { left, right, inferred, permutation, reduced: lost.map((_, i) => kept.length + i) };
}

const plans = patternCache<Plan>();

/** The plan for inputs of `rank` dimensions. Without a rank, it only checks the pattern. */
export function planFor(pattern: string, operation: Operation, lengths: AxesLengths, rank?: number): Plan {
  const given = Object.keys(lengths);
  const key = `${pattern}\n${nameOf(operation)}\n${given}\n${rank}`;
  return plans(key, () => makePlan(pattern, operation, given, rank));
}

/** Each axis's length, for an input of this shape. */
function measure({ left, inferred }: Plan, shape: readonly number[], given: AxesLengths): (axis: Axis) => number {
  const lengths = new Map<Axis, number>(Object.entries(given));
  const lengthOf = (axis: Axis) => (isNamed(axis) ? (lengths.get(axis) ?? 1) : axis.length);
  shape.forEach((size, i) => {
    const known = product(left.dims[i].map(lengthOf));
    const axis = inferred[i];
    if (axis === undefined) return check(size === known, () => `Shape mismatch, ${size} != ${known}`);
    check(size % known === 0, () => `Shape mismatch, can't divide axis of length ${size} in chunks of ${known}`);
    lengths.set(axis, size / known);
  });
  return lengthOf;
}

const isFlat = (side: Side) => side.dims.every((dim) => dim.length === 1);

/** Splits, permutes, reduces, repeats and merges, leaving out each step that would change nothing. */
export function transform(input: Tensor, pattern: string, operation: Operation, lengths: AxesLengths): Tensor {
  const plan = planFor(pattern, operation, lengths, input.ndim);
  const { left, right, permutation, reduced } = plan;
  const lengthOf = measure(plan, input.shape, lengths);
  let x = isFlat(left) ? input : input.reshape(left.axes.map(lengthOf));
  if (permutation.some((from, to) => from !== to)) x = x.permute(permutation);
  if (reduced.length > 0) x = (typeof operation === 'function' ? operation : REDUCERS[operation])(x, [...reduced]);
  if (right.axes.length > left.axes.length) {
    x = right.axes.reduce((grown, axis, i) => (left.axes.includes(axis) ? grown : grown.unsqueeze(i)), x);
    x = x.expand(right.axes.map(lengthOf));
  }
  return isFlat(right) ? x : x.reshape(right.dims.map((dim) => product(dim.map(lengthOf))));
}
