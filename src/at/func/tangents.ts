// Forward-mode derivatives, from the reverse-mode ones. A backward pass is linear in its seed, so differentiating it
// with respect to the seed multiplies by the Jacobian itself.
import { inference_mode, isRecording } from '../autograd/grad-mode.js';
import { edgeOf } from '../autograd/history.js';
import type { Node } from '../autograd/node.js';
import { Tensor, check, formatShape, isFloatingOrComplex, sameShape, checkValue } from '../core/index.js';
import { EVERY_CALL, Mode } from '../dispatch/modes.js';
import { checkWithinSelf } from '../ops/views/strided.js';
import { unwrapped } from './batching/levels.js';

/** The steps of the variables that carry tangents now. */
const sources = new Set<Node>();
/** Whether a step leads to one of them. */
let known = new WeakMap<Node, boolean>();
/** Steps that tangents do not pass. */
export const barriers = new WeakSet<Node>();

export const stepOf = (tensor: Tensor): Node | undefined => edgeOf(unwrapped(tensor))?.node;

export function hasTangent(tensor: Tensor): boolean {
  const root = stepOf(tensor);
  if (root === undefined) return false;
  const unknown = new Set([root]);
  for (const step of unknown) {
    if (!known.has(step)) for (const edge of step.edges) if (edge !== null) unknown.add(edge.node);
  }
  for (const step of [...unknown].filter((one) => !known.has(one)).sort((a, b) => a.order - b.order)) {
    known.set(
      step,
      sources.has(step) || (!barriers.has(step) && step.edges.some((edge) => edge && known.get(edge.node))),
    );
  }
  return known.get(root) as boolean;
}

/** Tangents flow under `no_grad` too, so an op on a tensor that has one is recorded there. */
const dualMode: Mode = new Mode('dual', 0, ({ overload: { name: op, definition, schema }, args }, passOn) => {
  const carries = (value: unknown): boolean => value instanceof Tensor && hasTangent(value);
  const isDual = (): boolean => schema.tensorNames.some((name) => [args[name]].flat().some(carries));
  // A tangent follows the backward pass, which sees only the part of a view's base that the view shows.
  if (op === 'as_strided' && carries((args.self as Tensor)._base)) checkWithinSelf(args as never, 'jvp');
  const isGradient = 'create_graph' in args;
  const run = (): unknown => passOn(isGradient && isDual() ? { ...args, create_graph: true } : args);
  const isOpaque = isGradient || definition.backward !== undefined || definition.runsUserCode;
  const inner = isOpaque ? () => dualMode.suspended(run) : run;
  return !isRecording() && isDual() ? inference_mode(false, inner) : inner();
});

export const hasTangents = (): boolean => dualMode.wakers !== 0;

/** Makes variables carry tangents, until the function that it returns is called. */
export function carryTangents(variables: readonly Tensor[]): () => void {
  const steps = variables.map(stepOf) as Node[];
  const update = (): void => {
    known = new WeakMap();
    dualMode.wakeOn(sources.size > 0 ? EVERY_CALL : 0);
  };
  for (const step of steps) sources.add(step);
  update();
  return () => {
    for (const step of steps) sources.delete(step);
    update();
  };
}

export function checkTangent(primal: Tensor, tangent: Tensor): void {
  checkValue(
    isFloatingOrComplex(primal.dtype),
    `Expected primal to be floating point or complex, but got: ${primal.dtype}`,
  );
  checkValue(
    isFloatingOrComplex(tangent.dtype),
    `Expected tangent to be floating point or complex, but got: ${tangent.dtype}`,
  );
  check(
    sameShape(primal.sizes, tangent.sizes),
    () =>
      'Trying to set a forward gradient that has a different size than that of the original Tensor, this is not ' +
      `supported. Tensor is of size ${formatShape(primal.sizes)} while the given forward gradient is of size ` +
      `${formatShape(tangent.sizes)}.`,
  );
}
