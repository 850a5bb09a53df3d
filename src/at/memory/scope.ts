import { type Span, type Synchronous, checkType, lifetimes, runBlock } from '../core/index.js';
import { tensorsIn } from './contents.js';
import { extendGraph, steps } from './graphs.js';
import { handOver, isHeld } from './holds.js';
import { Lifetime, inBlock } from './lifetime.js';

/** Lets the tensors in `value` outlive `ending`, with what their gradients need. */
function rescue(value: unknown, ending: Lifetime, outer: Span | null, firstStep: number): void {
  const results = tensorsIn(value);
  for (const { storage } of results) {
    if (storage.lifetime === ending) handOver(storage, outer);
    else if (isHeld(storage) && !results.some(({ history }) => history?.grad?.storage === storage)) {
      handOver(storage, storage.lifetime);
    }
  }
  extendGraph(results, firstStep, (lifetime) => lifetime === ending, outer);
}

/** Runs `body` in `own` and ends it, sparing the result. */
export function freeingAfter<Result>(own: Lifetime, body: () => Result): Result {
  const outer = lifetimes.current;
  const firstStep = steps.made;
  try {
    const result = inBlock(own, body);
    rescue(result, own, outer, firstStep);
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
  return runBlock('scope', body, (block) => freeingAfter(new Lifetime(), block));
}

/** Lets the tensors in `value` outlive every scope, with what `backward` needs from there, and returns `value`. */
export function keep<Value>(value: Value): Value {
  checkType(Object(value) === value, 'keep() takes a tensor, or an array or object that holds tensors');
  const results = tensorsIn(value);
  for (const { storage } of results) handOver(storage, null);
  if (lifetimes.current !== null) extendGraph(results, 0, (lifetime) => (lifetime?.depth ?? 0) > 0, null);
  return value;
}
