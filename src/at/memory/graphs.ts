// A result that leaves its scope takes along the tensors that its backward pass will read.
import { type Span, Storage, type Tensor, lifetimes } from '../core/index.js';
import { contentsOf } from './contents.js';
import { claim } from './holds.js';
import { Lifetime } from './lifetime.js';

/** A step of a backward pass, as far as memory is concerned. */
export interface Step {
  readonly order: number;
  readonly edges: readonly ({ readonly node: Step } | null)[];
  kept(): readonly unknown[];
}

/** `made` is the `order` that the next step will have. */
export const steps = { made: 0 };

/** What a backward pass from `results` would read in the steps from `firstStep` on. */
function keptFor(results: readonly Tensor[], firstStep: number): (Tensor | Storage)[] {
  const found = new Set<Step>();
  const visit = (step: Step | null | undefined): unknown => step && step.order >= firstStep && found.add(step);
  for (const { history } of results) {
    visit(history?.node);
    visit(history?.base?.history?.node);
  }
  for (const step of found) for (const edge of step.edges) visit(edge?.node);
  return contentsOf([...found].flatMap((step) => step.kept()));
}

/** The saved tensors of results that left every scope. They last until all those results are disposed. */
interface Graph {
  readonly lifetime: Lifetime;
  results: number;
}

const graphs = new WeakMap<Storage, Graph>();

function graphLifetime(results: readonly Tensor[]): Lifetime {
  const storages = new Set(results.filter(({ history }) => history?.node).map(({ storage }) => storage));
  // A result that is kept and then returned has its graph already.
  const known = [...storages].map((storage) => graphs.get(storage)).find(Boolean);
  const graph = known ?? { lifetime: new Lifetime(0), results: 0 };
  for (const storage of storages) {
    if (graphs.get(storage) !== graph) graph.results++;
    graphs.set(storage, graph);
  }
  return graph.lifetime;
}

/** Moves what the gradients of `results` need, and what `isEnding` says would go, to `outer` or out of every scope. */
export function extendGraph(
  results: readonly Tensor[],
  firstStep: number,
  isEnding: (lifetime: Span | null) => boolean,
  outer: Span | null,
): void {
  let lifetime = outer;
  for (const item of keptFor(results, firstStep)) {
    const storage = item instanceof Storage ? item : item.storage;
    if (isEnding(storage.lifetime)) storage.moveTo((lifetime ??= graphLifetime(results)));
    else if (!(item instanceof Storage) && item.history?.base) claim(storage, (lifetime ??= graphLifetime(results)));
  }
}

/** Frees a graph's saved tensors with the last of its results. */
export function leaveGraph(result: Storage): void {
  const graph = graphs.get(result);
  if (graphs.delete(result) && graph && --graph.results === 0) graph.lifetime.end();
}

/** Runs `body`, and adds to `found` each older storage of a scope that it uses, such as one that a closure captured. */
export function notingUses<Result>(found: Set<Storage>, body: () => Result): Result {
  const { onUse: outer, storagesMade } = lifetimes;
  lifetimes.onUse = (storage) => {
    if (storage.order < storagesMade) found.add(storage);
    outer?.(storage);
  };
  try {
    return body();
  } finally {
    lifetimes.onUse = outer;
  }
}
