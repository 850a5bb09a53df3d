// What the differentiating transforms share: one recorded run of a function, and products with its Jacobian.
import { AccumulateGrad } from '../autograd/accumulate.js';
import { inference_mode, isRecording } from '../autograd/grad-mode.js';
import {
  type Dynamic,
  Tensor,
  check,
  checkValue,
  formatTuple,
  isFloatingOrComplex,
  isNone,
  leavesOf,
  mapLeaves,
} from '../core/index.js';
import { autograd_grad } from '../ops/autograd.js';
import { ones } from '../ops/creation/filled.js';
import { _unsafe_view } from '../ops/views/reshape.js';
import { aliasView } from '../ops/views/strided.js';
import { acrossLevels, unwrapped } from './batching/levels.js';
import { classOf } from './structure.js';
import { carryTangents, hasTangent, hasTangents, stepOf } from './tangents.js';

export type Differentiable = (...args: Dynamic[]) => unknown;

/** Runs `body` with ops recorded, whatever the caller's mode. */
export const recording = <Result>(body: () => Result): Result => inference_mode(false, body as () => never);

/** Whether whoever called the transform follows a tensor's gradient or tangent. */
const isFollowed = (tensor: Tensor): boolean =>
  tensor.requires_grad && (isRecording() || (hasTangents() && hasTangent(tensor)));

/**
 * A new variable with a tensor's values. Inside `vmap` it is batched, so that each example has a gradient of its own.
 * Being new, it is told apart from the same tensor where the function captures it, or an outer transform follows it.
 */
export function variableOf(tensor: Tensor): Tensor {
  const keepsHistory = isFollowed(tensor);
  return recording(() =>
    acrossLevels(tensor, (all) => (keepsHistory ? aliasView(all) : all.detach().requires_grad_())),
  );
}

/**
 * A variable as a function that carries tangents gets it. It may be written to, which autograd allows of no leaf. As in
 * PyTorch it keeps the caller's memory, unless its elements share that.
 */
export const writable = (variable: Tensor): Tensor =>
  unwrapped(variable).strides.includes(0) ? variable.clone() : _unsafe_view(variable, variable.sizes);

/** Whether gradients could flow from the tensors to any leaf but `variables`. */
export function reachesBeyond(tensors: readonly Tensor[], variables: readonly Tensor[]): boolean {
  const own = new Set(variables.map(stepOf));
  const found = new Set(tensors.map(stepOf));
  for (const step of found) {
    if (step instanceof AccumulateGrad && !own.has(step)) return true;
    for (const edge of step?.edges ?? []) found.add(edge?.node);
  }
  return false;
}

/** The gradients of `outputs`, weighted by `seeds`, with null for an input that they do not depend on. */
function pullBack(
  outputs: readonly (Tensor | null)[],
  inputs: readonly Tensor[],
  seeds: readonly (Tensor | null)[],
  keepsGraph: boolean,
): (Tensor | null)[] {
  const isLive = (_: unknown, i: number): boolean => outputs[i]?.requires_grad === true && seeds[i] !== undefined;
  const live = outputs.filter(isLive) as Tensor[];
  if (live.length === 0 || inputs.length === 0) return inputs.map(() => null);
  return recording(() => autograd_grad(live, inputs, seeds.filter(isLive), true, keepsGraph, { allow_unused: true }));
}

/** The product of the Jacobian of `outputs` with tangents of `variables`, with null for an output that has none. */
export function pushForward(
  outputs: readonly Tensor[],
  variables: readonly Tensor[],
): (tangents: readonly Tensor[], keepsGraph: boolean) => (Tensor | null)[] {
  const live = outputs.filter((output) => output.requires_grad);
  const seeds = live.map(({ sizes, dtype }) => variableOf(ones(sizes, { dtype })));
  const gradients = pullBack(live, variables, seeds, true);
  return (tangents, keepsGraph) => {
    const cast = tangents.map((tangent, i) => tangent?.to(variables[i].dtype));
    const found = pullBack(gradients, seeds, cast, keepsGraph).values();
    return outputs.map((output) => (output.requires_grad ? (found.next().value ?? null) : null));
  };
}

export interface Tracing {
  /** How errors name the transform. */
  readonly api: string;
  /** The positions of the arguments to differentiate for. */
  readonly positions: readonly number[];
  readonly hasAux: boolean;
  readonly isForward?: boolean;
}

export class Trace {
  /** The chosen arguments, with a variable for each tensor. */
  readonly inputs: readonly unknown[];
  readonly variables: readonly Tensor[];
  readonly output: unknown;
  private readonly aux: unknown[];
  /** Whether the results need their history: for an outer transform, or for parameters that the function uses. */
  private readonly isNested: boolean;

  constructor(func: Differentiable, args: readonly unknown[], { api, positions, hasAux, isForward }: Tracing) {
    this.inputs = positions.map((position) =>
      mapLeaves(args[position], (leaf) => {
        checkValue(leaf instanceof Tensor, () => `Thing passed to transform API must be Tensor, got ${classOf(leaf)}`);
        check(isFloatingOrComplex(leaf.dtype), 'only Tensors of floating point dtype can require gradients');
        return variableOf(leaf);
      }),
    );
    // Gradients take their structure from it, and PyTorch gives them as a tuple.
    Object.freeze(this.inputs);
    this.variables = leavesOf(this.inputs) as Tensor[];
    const stop = isForward ? carryTangents(this.variables) : null;
    let returned: unknown;
    try {
      returned = recording(() => {
        const given = isForward ? (mapLeaves(this.inputs, (one) => writable(one as Tensor)) as unknown[]) : this.inputs;
        return func(...args.map((arg, i) => (positions.includes(i) ? given[positions.indexOf(i)] : arg)));
      });
    } finally {
      stop?.();
    }
    check(
      !hasAux || (Array.isArray(returned) && returned.length === 2),
      `${api}: output of function f should be a tuple: (output, aux) if has_aux is True`,
    );
    [this.output, ...this.aux] = hasAux ? (returned as unknown[]) : [returned];
    const results = leavesOf(returned).filter((leaf) => leaf instanceof Tensor);
    this.isNested = results.some(isFollowed) && reachesBeyond(results, this.variables);
  }

  /** The output's leaves, which must all be tensors. */
  outputs(api: string): Tensor[] {
    const leaves = leavesOf(this.output);
    check(
      leaves.length > 0 && !(leaves.length === 1 && isNone(leaves[0])),
      `${api}: Expected f to be a function that has non-empty output (got output = [${leaves.length > 0 ? 'None' : ''}])`,
    );
    for (const leaf of leaves) {
      check(
        leaf instanceof Tensor,
        () => `${api}: expected f(*primals) to return only tensors, got unsupported type ${classOf(leaf)}`,
      );
    }
    return leaves as Tensor[];
  }

  /** The output as the caller gets it. */
  get value(): unknown {
    return this.released(this.output);
  }

  /** A list of the auxiliary result, if there is one. */
  get extras(): unknown[] {
    return this.released(this.aux) as unknown[];
  }

  private released(tree: unknown): unknown {
    return mapLeaves(tree, (leaf) =>
      leaf instanceof Tensor && leaf.requires_grad && !this.isNested ? leaf.detach() : leaf,
    );
  }

  private keepsGraph(vectors: readonly (Tensor | null)[]): boolean {
    return (this.isNested && (isRecording() || hasTangents())) || vectors.some((one) => one && isFollowed(one));
  }

  /** The gradient for each variable. A seed may be null for a scalar, and an output without one is left out. */
  pullBack(outputs: readonly Tensor[], seeds: readonly (Tensor | null)[]): Tensor[] {
    const found = pullBack(outputs, this.variables, seeds, this.keepsGraph(seeds));
    return found.map((gradient, i) => gradient ?? zerosLike(this.variables[i]));
  }

  /** A function from the variables' tangents to the outputs'. A variable without one is left out. */
  linearized(outputs: readonly Tensor[]): (tangents: readonly Tensor[]) => (Tensor | null)[] {
    const push = pushForward(outputs, this.variables);
    return (tangents) => push(tangents, this.keepsGraph(tangents));
  }
}

export const zerosLike = (tensor: Tensor): Tensor => tensor.new_zeros(tensor.sizes);

/** Checks `argnums`, and gives the positions that it names. */
export function positionsOf(argnums: number | readonly number[], count: number): number[] {
  const positions = [argnums].flat().map((argnum) => {
    check(argnum >= -count && argnum < count, `Got argnum=${argnum}, but only ${count} positional inputs`);
    return argnum < 0 ? argnum + count : argnum;
  });
  check(positions.length > 0, 'argnums must be non-empty');
  check(
    new Set(positions).size === positions.length,
    () => `argnums elements must be unique, got ${formatTuple(positions)}`,
  );
  return positions;
}
