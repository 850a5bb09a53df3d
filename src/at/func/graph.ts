// `autograd.graph`: hooks on what a graph saves and on the gradients that it computes.
import { runningPass } from '../autograd/engine.js';
import { edgeOf } from '../autograd/history.js';
import type { RemovableHandle } from '../autograd/node.js';
import { withPacking } from '../autograd/saved.js';

import { type Synchronous, Tensor, checkValue, runBlock } from '../core/index.js';
import { unmirror } from '../memory/index.js';

/** Runs `body`. Its ops keep `pack_hook(tensor)` in place of each tensor, and `backward` gets it back by `unpack_hook`. */
export function saved_tensors_hooks<Packed, Result>(
  pack_hook: (tensor: Tensor) => Packed,
  unpack_hook: (packed: Packed) => Tensor,
  body: () => Synchronous<Result>,
): Result {
  const packing = { pack: (tensor: Tensor) => pack_hook(tensor), unpack: unpack_hook };
  return runBlock('autograd.graph.saved_tensors_hooks', body, (block) => withPacking(packing, block));
}

/** Runs `body`, and moves the tensors that its ops save from the backend's heap to the host. */
export function save_on_cpu<Result>(body: () => Synchronous<Result>): Result {
  function pack(tensor: Tensor): Tensor {
    tensor.storage.read(tensor.dtype);
    unmirror(tensor);
    return tensor;
  }
  return saved_tensors_hooks(pack, (tensor) => tensor, body);
}

/** Tells autograd that tensors were changed in place behind its back. */
export function increment_version(tensor: Tensor | Iterable<Tensor>): void {
  for (const one of tensor instanceof Tensor ? [tensor] : tensor) one.counter.version++;
}

/** Calls `fn` in each backward pass: with the gradients of all `tensors` once they are known, or with the first one. */
export function register_multi_grad_hook(
  tensors: readonly Tensor[],
  fn: (grads: (Tensor | null)[]) => void,
  keywords?: { mode?: 'all' },
): RemovableHandle;
export function register_multi_grad_hook(
  tensors: readonly Tensor[],
  fn: (grad: Tensor) => void,
  keywords: { mode: 'any' },
): RemovableHandle;
export function register_multi_grad_hook(
  tensors: readonly Tensor[],
  fn: (grads: never) => void,
  { mode = 'all' }: { mode?: string } = {},
): RemovableHandle {
  checkValue(mode === 'all' || mode === 'any', `Expects mode to be one of ('all', 'any') but got ${mode}`);
  const arrivals = new WeakMap<object, { grads: (Tensor | null)[]; awaited: number }>();
  const steps = tensors.map((tensor) => edgeOf(tensor)?.node);
  const onGradient =
    (position: number) =>
    (grad: Tensor): void => {
      const pass = runningPass();
      const isFirst = !arrivals.has(pass);
      const arrival = arrivals.get(pass) ?? {
        grads: tensors.map(() => null),
        awaited: steps.filter((step) => step && pass.has(step)).length,
      };
      arrivals.set(pass, arrival);
      arrival.grads[position] = grad;
      if (mode === 'any' ? isFirst : --arrival.awaited === 0) fn((mode === 'any' ? grad : arrival.grads) as never);
    };
  const handles = tensors.flatMap((tensor, i) =>
    mode === 'any' && !tensor.requires_grad ? [] : tensor.register_hook(onGradient(i)),
  );
  return { remove: () => handles.forEach((handle) => handle.remove()) };
}
