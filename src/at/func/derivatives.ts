// The transforms that give one gradient, or one product with a Jacobian.
import { withGradMode } from '../autograd/grad-mode.js';
import { type Dynamic, Tensor, check, isFloatingOrComplex, leavesOf, range, withLeaves } from '../core/index.js';
import { type Values, signature } from '../dispatch/python-signature.js';
import { isKeywords } from '../dispatch/signature.js';
import { classOf, formatSpec, formatTree, leavesLike } from './structure.js';
import { checkTangent } from './tangents.js';
import { type Differentiable, Trace, positionsOf, zerosLike } from './trace.js';

const bindGrad = signature('grad', 'int|int[] argnums=0, bool has_aux=False');

/** Like `grad`, but the new function returns `[gradient, value]`, or `[gradient, [value, aux]]` with `has_aux`. */
export function grad_and_value<Args extends Dynamic[]>(
  func: (...args: Args) => Tensor,
): (...args: Args) => [Args[0], Tensor];
export function grad_and_value<Args extends Dynamic[]>(
  func: (...args: Args) => unknown,
  ...values: Values<'grad'>
): (...args: Args) => [Dynamic, Dynamic];
export function grad_and_value(func: Differentiable, ...values: Values<'grad'>): Differentiable {
  const { argnums, has_aux } = bindGrad(values, 'grad_and_value');
  const api = 'grad_and_value(f)(*args)';
  return (...args) => {
    const trace = new Trace(func, args, { api, positions: positionsOf(argnums, args.length), hasAux: has_aux });
    const { output } = trace;
    check(output instanceof Tensor, () => `${api}: Expected f(*args) to return a Tensor, got ${classOf(output)}`);
    check(
      output.ndim === 0,
      `${api}: Expected f(*args) to return a scalar Tensor, got tensor with ${output.ndim} dims. Maybe you wanted to use ` +
        'the vjp or jacrev APIs instead?',
    );
    check(
      !output.dtype.is_complex,
      `grad can be implicitly created only for real scalar outputs but got ${output.dtype}`,
    );
    const gradients = withLeaves(trace.inputs, trace.pullBack([output], [null])) as unknown[];
    return Object.freeze([
      typeof argnums === 'number' ? gradients[0] : gradients,
      has_aux ? Object.freeze([trace.value, ...trace.extras]) : trace.value,
    ]);
  };
}

/**
 * Turns a function that returns a scalar into one that returns its gradient for the first argument, or for `argnums`.
 * An argument may be a tensor, or nested arrays and objects of tensors. With `has_aux`, `func` returns `[value, aux]`
 * and the new function `[gradient, aux]`.
 *
 * ```ts
 * const slope = at.func.grad((x: at.Tensor) => x.sin())(at.tensor(0.5));
 * ```
 */
export function grad<Args extends Dynamic[]>(func: (...args: Args) => Tensor): (...args: Args) => Args[0];
export function grad<Args extends Dynamic[]>(
  func: (...args: Args) => unknown,
  ...values: Values<'grad'>
): (...args: Args) => Dynamic;
export function grad(func: Differentiable, ...values: Values<'grad'>): Differentiable {
  const { argnums, has_aux } = bindGrad(values, 'grad');
  const both = grad_and_value(func, argnums, has_aux);
  return (...args) => {
    const [gradient, value] = both(...args);
    return has_aux ? Object.freeze([gradient, value[1]]) : gradient;
  };
}

const bindPull = signature('vjp_fn', 'bool retain_graph=True, bool? create_graph=None');

/** Calls `func`, and returns its result with a function from the result's cotangents to those of the `primals`. */
export function vjp<Args extends Dynamic[], Result>(
  func: (...args: Args) => Result,
  ...primals: Args
): [Result, (cotangents: Result, ...values: Values<'vjp_fn'>) => Args];
export function vjp<Args extends Dynamic[], Result, Aux>(
  func: (...args: Args) => readonly [Result, Aux],
  ...primals: [...Args, keywords: { has_aux: true }]
): [Result, (cotangents: Result, ...values: Values<'vjp_fn'>) => Args, Aux];
export function vjp(func: Differentiable, ...values: unknown[]): unknown[] {
  const last = values.at(-1);
  const keywords =
    isKeywords(last) && typeof last.has_aux === 'boolean' && Object.keys(last).length === 1 ? last : null;
  const primals = keywords ? values.slice(0, -1) : values;
  const api = 'vjp(f, *primals)';
  const trace = new Trace(func, primals, { api, positions: range(primals.length), hasAux: keywords?.has_aux === true });
  const outputs = trace.outputs(api);
  for (const { dtype } of outputs) {
    check(
      isFloatingOrComplex(dtype),
      `vjp(f, ...): All outputs of f must be floating-point or complex Tensors, got Tensor with dtype ${dtype}`,
    );
  }
  function pull(cotangents: unknown, ...options: Values<'vjp_fn'>): unknown {
    const { create_graph } = bindPull(options);
    const seeds = leavesLike(cotangents, trace.output) as Tensor[] | null;
    check(
      seeds,
      () =>
        'Expected pytree structure of cotangents to be the same as pytree structure of outputs to the function. ' +
        `cotangents: ${formatTree(cotangents)}, primal output: ${formatTree(trace.output)}`,
    );
    const run = (): Tensor[] => trace.pullBack(outputs, seeds);
    return withLeaves(trace.inputs, create_graph === null ? run() : withGradMode(create_graph, run));
  }
  return [trace.value, pull, ...trace.extras];
}

const JVP = 'jvp(f, primals, tangents)';

/** The tangents in the order of the primals' tensors. `misfit` is the error for a structure that differs. */
function tangentsFor(primals: unknown, tangents: unknown, misfit: () => string): Tensor[] {
  const found = leavesLike(tangents, primals);
  check(found, misfit);
  const all = { primals: leavesOf(primals), tangents: found };
  for (const [name, leaves] of Object.entries(all)) {
    check(leaves.length > 0, `${JVP}: Expected ${name} to contain at least one Tensor.`);
    for (const leaf of leaves)
      check(leaf instanceof Tensor, () => `${JVP}: Expected ${name} to only contain Tensors, got ${classOf(leaf)}`);
  }
  found.forEach((tangent, i) => checkTangent(all.primals[i] as Tensor, tangent as Tensor));
  return found as Tensor[];
}

/** Runs `func` once, and gives a function from tangents of all its arguments to the tangent of its result. */
function linearized(func: Differentiable, primals: readonly unknown[], hasAux: boolean, isStrict: boolean) {
  const trace = new Trace(func, primals, { api: JVP, positions: range(primals.length), hasAux, isForward: true });
  const outputs = trace.outputs(JVP);
  const push = trace.linearized(outputs);
  const orZeros = (tangent: Tensor | null, i: number): Tensor => {
    check(
      tangent || !isStrict,
      'jvp(f, primals, tangents, strict=True): The output of f is independent of the inputs. This is not allowed with strict=True.',
    );
    return tangent ?? zerosLike(outputs[i]);
  };
  return { trace, push: (tangents: readonly Tensor[]) => withLeaves(trace.output, push(tangents).map(orZeros)) };
}

const bindJvp = signature('func.jvp', '*, bool strict=False, bool has_aux=False');

/** Calls `func(...primals)`, and returns its result with that result's derivative along `tangents`. */
export function jvp<Args extends Dynamic[], Result, Aux>(
  func: (...args: Args) => readonly [Result, Aux],
  primals: readonly Args[number][],
  tangents: readonly Args[number][],
  keywords: { strict?: boolean; has_aux: true },
): [Result, Result, Aux];
export function jvp<Args extends Dynamic[], Result>(
  func: (...args: Args) => Result,
  primals: readonly Args[number][],
  tangents: readonly Args[number][],
  ...values: Values<'func.jvp'>
): [Result, Result];
export function jvp(
  func: Differentiable,
  primals: readonly unknown[],
  tangents: readonly unknown[],
  ...values: unknown[]
): unknown[] {
  const { strict, has_aux } = bindJvp(values, 'jvp');
  check(Array.isArray(primals), `${JVP}: Expected primals to be a tuple. E.g. it should be valid to call f(*primals).`);
  const flat = tangentsFor(
    primals,
    tangents,
    () =>
      `${JVP}: Expected primals and tangents to have the same python structure. For example, if primals is a tuple of 3 ` +
      `tensors, tangents also must be. Got primals with structure ${formatSpec(primals)} and tangents with structure ` +
      formatSpec(tangents),
  );
  const { trace, push } = linearized(func, primals, has_aux, strict);
  return [trace.value, push(flat), ...trace.extras];
}

/** Calls `func(...primals)`, and returns its result with a function that does `jvp` there without calling it again. */
export function linearize<Args extends Dynamic[], Result>(
  func: (...args: Args) => Result,
  ...primals: Args
): [Result, (...tangents: Args) => Result] {
  const { trace, push } = linearized(func, primals, false, false);
  const misfit = (tangents: unknown) => (): string =>
    `Expected the tangents ${formatSpec(tangents)} to have the same argspec as the primals ${formatSpec(primals)}`;
  return [trace.value as Result, (...tangents) => push(tangentsFor(primals, tangents, misfit(tangents))) as Result];
}
