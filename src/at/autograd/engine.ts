import {
  Tensor,
  aliasOf,
  check,
  checkType,
  formatShape,
  is_expandable_to,
  sameShape,
  typeName,
  typeString,
} from '../core/index.js';
import { PassMemory, asScratch, openBlock, withLifetime } from '../memory/index.js';
import { applyWatched } from './anomaly.js';
import { AccumulateGrad, accumulate } from './accumulate.js';
import { withGradMode } from './grad-mode.js';
import { type Described, type Edge, type Node, anomaly } from './node.js';
import { OpNode } from './op-node.js';

export interface Pass {
  readonly roots: readonly Edge[];
  readonly grads: readonly Tensor[];
  /** Where gradients are wanted, or null for every leaf. */
  readonly targets: readonly Edge[] | null;
  /** Whether leaves add to their `grad`. */
  readonly accumulates: boolean;
  readonly retainGraph: boolean;
  readonly createGraph: boolean;
}

/** Every node behind the roots. A loop, since graphs can be far deeper than the stack. */
function behind(roots: readonly Edge[]): Set<Node> {
  const found = new Set(roots.map(({ node }) => node));
  for (const node of found) for (const edge of node.edges) if (edge !== null) found.add(edge.node);
  return found;
}

/** Latest first, but each leaf right after the last step that feeds it, as in PyTorch. */
function schedule(nodes: ReadonlySet<Node>): Node[] {
  const reversed = new Set<Node>();
  for (const node of [...nodes].sort((a, b) => a.order - b.order)) {
    if (node instanceof AccumulateGrad) continue;
    for (const edge of node.edges.toReversed()) if (edge?.node instanceof AccumulateGrad) reversed.add(edge.node);
    reversed.add(node);
  }
  // What remains are leaves that are roots.
  return [...[...nodes].filter((node) => !reversed.has(node)), ...[...reversed].reverse()];
}

/** The nodes through which a gradient can reach a target, the targets included. */
function leadingTo(targets: readonly Edge[], nodes: readonly Node[]): Set<Node> {
  const useful = new Set(targets.map(({ node }) => node));
  for (const node of nodes.toReversed()) {
    if (node.edges.some((edge) => edge !== null && useful.has(edge.node))) useful.add(node);
  }
  return useful;
}

/** Undoes the broadcasting and promotion that the forward step applied to an input. */
function fitted(grad: Tensor, input: Described, source: Node, index: number): Tensor {
  let result = grad;
  if (!sameShape(grad.sizes, input.sizes)) {
    check(
      is_expandable_to(input.sizes, grad.sizes),
      () =>
        `Function ${source.name()} returned an invalid gradient at index ${index} - got ${formatShape(grad.sizes)} ` +
        `but expected shape compatible with ${formatShape(input.sizes)}`,
    );
    result = result.sum_to_size(input.sizes);
  }
  if (result.dtype === input.dtype) return result;
  return (result.dtype.is_complex && !input.dtype.is_complex ? result.real : result).to(input.dtype);
}

/** A sparse tensor can be added to a dense one, but not the other way round. */
const sumOf = (a: Tensor, b: Tensor): Tensor => (a.storage.sparse ? b.add(a) : a.add(b));

function runHooks(node: Node, grads: (Tensor | null)[]): void {
  for (const [index, hooks] of node.hooks ?? []) {
    for (const hook of hooks) {
      const grad = grads[index];
      if (grad === null) continue;
      const replacement = hook(grad) ?? grad;
      checkType(replacement instanceof Tensor, () => `expected Variable, but hook returned '${typeName(replacement)}'`);
      check(
        replacement.dtype === grad.dtype,
        () =>
          `hook '${hook.name}' has changed the type of value (was ${typeString(grad.dtype)} got ${typeString(replacement.dtype)})`,
      );
      check(sameShape(replacement.sizes, grad.sizes), () => `hook '${hook.name}' has changed the size of value`);
      grads[index] = replacement;
    }
  }
  for (const [index, tensor] of node.retainers ?? []) {
    const grad = grads[index];
    if (grad !== null) accumulate(tensor, grad);
  }
}

let running: ReadonlySet<Node> = new Set();

/** The nodes that the present backward pass will reach. Each pass has a set of its own. */
export const runningPass = (): ReadonlySet<Node> => running;

function propagate(pass: Pass, memory: PassMemory): (Tensor | null)[] {
  const { roots, grads, targets, accumulates, retainGraph, createGraph } = pass;
  const reached = behind(roots);
  const nodes = schedule(reached);
  const useful = targets && leadingTo(targets, nodes);
  running = useful ?? reached;
  const targetNodes = new Set(targets?.map(({ node }) => node));
  const pending = new Map<Node, (Tensor | null)[]>();
  const send = ({ node, index }: Edge, grad: Tensor): void => {
    let arrived = pending.get(node);
    if (arrived === undefined) pending.set(node, (arrived = node.outputs.map(() => null)));
    const earlier = arrived[index];
    arrived[index] = earlier === null ? grad : asScratch(() => sumOf(earlier, grad));
    memory.count([arrived[index]], 1);
    memory.count([earlier], -1);
  };
  roots.forEach((root, position) => send(root, fitted(grads[position], outputAt(root), root.node, position)));

  for (const node of nodes) {
    const arrived = pending.get(node);
    if (arrived === undefined || useful?.has(node) === false) continue;
    if (!targetNodes.has(node)) pending.delete(node);
    const isBuiltIn = node instanceof OpNode || node instanceof AccumulateGrad;
    if (!isBuiltIn || node.hooks !== null || targetNodes.has(node)) memory.expose(arrived);
    const received = [...arrived];
    runHooks(node, arrived);
    const needed = node.edges.map((edge) => edge !== null && (useful?.has(edge.node) ?? true));
    if (node instanceof AccumulateGrad ? !accumulates : !needed.includes(true)) continue;
    // As in PyTorch, a target whose own step runs gives its gradient as it was before the hooks.
    if (targetNodes.has(node)) pending.set(node, received);
    const found = anomaly.isEnabled ? applyWatched(node, arrived, needed, nodes) : node.apply(arrived, needed);
    found.forEach((grad, position) => {
      const edge = node.edges[position];
      if (edge !== null && needed[position] && grad !== null) send(edge, fitted(grad, outputAt(edge), node, position));
    });
    if (!retainGraph) node.release();
    memory.count(received, -1);
    memory.freeUnused();
  }
  return (targets ?? []).map(({ node, index }) => {
    const grad = pending.get(node)?.[index] ?? null;
    return grad === null || createGraph ? grad : aliasOf(grad);
  });
}

const outputAt = ({ node, index }: Edge): Described => node.outputs[index] as Described;

/** Runs a backward pass, and returns the gradient at each target. */
export function runBackward(pass: Pass): (Tensor | null)[] {
  // Hooks are the user's code, so what they make is no temporary of the `backward` op.
  const run = (): (Tensor | null)[] => PassMemory.during(pass.createGraph, (memory) => propagate(pass, memory));
  const outer = running;
  try {
    return withLifetime(openBlock, () => withGradMode(pass.createGraph, run));
  } finally {
    running = outer;
  }
}
