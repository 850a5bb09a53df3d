/// <reference lib="esnext.disposable" preserve="true" />
import { type Synchronous, runBlock } from './autograd/grad-mode.js';
import { type Node, nodesMade } from './autograd/node.js';
import {
  Lifetime,
  Storage,
  Tensor,
  checkType,
  extendTensor,
  handOver,
  isHeld,
  lifetimes,
  withLifetime,
} from './core/index.js';

declare module './core/tensor.js' {
  interface Tensor extends Disposable {
    /** Frees the memory of this tensor, its views and its gradient. Disposing of a view leaves its base alone. */
    dispose(): void;
    /** Fetches the elements from the GPU without blocking, so that `item`, `tolist` and printing need not wait. */
    to_host(): Promise<this>;
  }
}

/** The tensors in a value and in its fields, items and entries, at any depth, with their gradients. */
function tensorsIn(value: unknown): Tensor[] {
  const found = new Set([value]);
  for (const item of found) {
    if (item instanceof Tensor) found.add(item.history?.grad);
    else if (Object(item) === item && !ArrayBuffer.isView(item)) {
      const children = item instanceof Map || item instanceof Set ? item.values() : Object.values(item as object);
      for (const child of children) if (Object(child) === child) found.add(child);
    }
  }
  return [...found].filter((item) => item instanceof Tensor);
}

/** What a backward pass from `results` would read in the nodes from `firstNode` on. */
function savedFor(results: readonly Tensor[], firstNode: number): Tensor[] {
  const nodes = new Set<Node>();
  const visit = (node: Node | null | undefined): unknown => node && node.order >= firstNode && nodes.add(node);
  for (const { history } of results) {
    visit(history?.node);
    visit(history?.base?.history?.node);
  }
  for (const node of nodes) for (const edge of node.edges) visit(edge?.node);
  return [...nodes].flatMap((node) => node.savedTensors());
}

/** The saved tensors of results that left every scope. They last until all those results are disposed. */
interface Graph {
  readonly lifetime: Lifetime;
  results: number;
}

const graphs = new WeakMap<Storage, Graph>();

function graphLifetime(results: readonly Tensor[]): Lifetime {
  const storages = new Set(results.filter(({ history }) => history?.node).map(({ storage }) => storage));
  const graph = { lifetime: new Lifetime(0), results: storages.size };
  for (const storage of storages) graphs.set(storage, graph);
  return graph.lifetime;
}

/** Lets the tensors in `value` outlive `ending`, with what their gradients need. */
function rescue(value: unknown, ending: Lifetime, outer: Lifetime | null, firstNode: number): void {
  const results = tensorsIn(value);
  for (const { storage } of results) {
    if (storage.lifetime === ending) handOver(storage, outer);
    else if (isHeld(storage) && !results.some(({ history }) => history?.grad?.storage === storage)) {
      handOver(storage, storage.lifetime);
    }
  }
  const saved = savedFor(results, firstNode).filter(({ storage }) => storage.lifetime === ending);
  if (saved.length === 0) return;
  const lifetime = outer ?? graphLifetime(results);
  for (const { storage } of saved) storage.moveTo(lifetime);
}

/** Runs a user's code, whose tensors get `lifetime`. */
export function inBlock<Result>(lifetime: Lifetime, body: () => Result): Result {
  const before = lifetimes.block;
  lifetimes.block = lifetime;
  try {
    return withLifetime(lifetime, body);
  } finally {
    lifetimes.block = before;
  }
}

/** Runs `body` in `own` and ends it, sparing the result. */
export function freeingAfter<Result>(own: Lifetime, body: () => Result): Result {
  const outer = lifetimes.current;
  const firstNode = nodesMade();
  try {
    const result = inBlock(own, body);
    rescue(result, own, outer, firstNode);
    return result;
  } finally {
    own.end();
  }
}

/**
 * Runs `body`, then frees every tensor that it made, except those that it returns or passes to `keep`. Parameters,
 * gradients, optimizer state and older tensors written in place all survive. Only the `wasm`, `webgl` and `webgpu`
 * backends need this.
 */
export function scope<Result>(body: () => Synchronous<Result>): Result {
  return runBlock('scope', body, (block) => {
    const outer = lifetimes.current;
    const own = outer === null ? lifetimes.next : new Lifetime(outer.depth + 1);
    if (outer === null) lifetimes.next = new Lifetime(1);
    return freeingAfter(own, block);
  });
}

/** Lets the tensors in `value` outlive every scope, and returns `value`. */
export function keep<Value>(value: Value): Value {
  checkType(Object(value) === value, 'keep() takes a tensor, or an array or object that holds tensors');
  for (const { storage } of tensorsIn(value)) handOver(storage, null);
  return value;
}

/** Frees what a backend's heap has of the tensors in `value`, where the host has them too. They stay valid. */
export function unmirror(value: unknown): void {
  if (lifetimes.hasOwnHeap()) for (const { storage } of tensorsIn(value)) storage.unmirror();
}

/** Views of temporaries, which are all that the user has of that memory. */
const soleViews = new WeakSet<Tensor>();

/** Runs an op that autograd does not record, and frees its temporaries. */
export function withoutTemporaries(op: () => unknown): unknown {
  const outer = lifetimes.current;
  const own = new Lifetime((outer?.depth ?? 0) + 1);
  try {
    const result = withLifetime(own, op);
    if (result instanceof Tensor && result.history?.base && result.storage.lifetime === own) soleViews.add(result);
    for (const item of [result].flat(2)) {
      if (item instanceof Tensor && item.storage.lifetime === own) item.storage.moveTo(outer);
    }
    return result;
  } finally {
    own.end();
  }
}

function dispose(this: Tensor): void {
  if (this.history?.base && !soleViews.has(this)) this.storage = new Storage(this.storage.dtype, this.storage.length);
  const graph = graphs.get(this.storage);
  if (graphs.delete(this.storage) && graph && --graph.results === 0) graph.lifetime.end();
  this.storage.free();
  this.history?.grad?.dispose();
}

extendTensor({
  dispose,
  // Compilers lower `using` to this symbol where the engine has none.
  [Symbol.dispose ?? Symbol.for('Symbol.dispose')]: dispose,
  async to_host(): Promise<Tensor> {
    await this.storage.fetch();
    return this;
  },
});
