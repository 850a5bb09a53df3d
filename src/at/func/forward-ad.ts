// `autograd.forward_ad`: tensors that carry a tangent through ops.
import { isRecording } from '../autograd/grad-mode.js';
import type { Node } from '../autograd/node.js';
import { type Synchronous, type Tensor, check, runBlock } from '../core/index.js';
import { namedTuple } from '../dispatch/index.js';
import { aliasView } from '../ops/views/strided.js';
import { unwrapped } from './batching/levels.js';
import { barriers, carryTangents, checkTangent, hasTangent, stepOf } from './tangents.js';
import { pushForward, reachesBeyond, recording, variableOf, writable, zerosLike } from './trace.js';

interface Dual {
  readonly variable: Tensor;
  readonly tangent: Tensor;
  stop(): void;
}

/** What `make_dual` was given, while a level is open. */
let duals: Dual[] | null = null;
let isPushing = false;

/** Opens the level in which dual tensors live, and returns its number. `dual_level` also closes it. */
export function enter_dual_level(): number {
  check(duals === null, 'Nested forward mode AD is not supported at the moment');
  duals = [];
  return 0;
}

/** Closes the level, and drops every tangent. */
export function exit_dual_level({ level = 0 }: { level?: number | null } = {}): void {
  check(
    duals !== null && !level,
    'Trying to exit a forward AD level that was not the last one that was created. This is not supported.',
  );
  for (const { stop } of duals) stop();
  duals = null;
}

/** Runs `body`, in which `make_dual` and `unpack_dual` work. */
export function dual_level<Result>(body: () => Synchronous<Result>): Result {
  return runBlock('autograd.forward_ad.dual_level', body, (block) => {
    enter_dual_level();
    try {
      return block();
    } finally {
      exit_dual_level();
    }
  });
}

/** A tensor with `tensor`'s values that carries `tangent`. The results of ops on it carry theirs. */
export function make_dual(tensor: Tensor, tangent: Tensor): Tensor {
  check(
    duals,
    'Trying to create a dual Tensor for forward AD but no level exists, make sure to enter_dual_level() first.',
  );
  checkTangent(tensor, tangent);
  const variable = variableOf(tensor);
  duals.push({ variable, tangent, stop: carryTangents([variable]) });
  return writable(variable);
}

/** What `unpack_dual` returns. */
export type UnpackedDualTensor = [Tensor, Tensor | null] & { readonly primal: Tensor; readonly tangent: Tensor | null };

/** Pairs a value with its tangent. */
export function UnpackedDualTensor(primal: Tensor, tangent: Tensor | null): UnpackedDualTensor {
  return namedTuple(['primal', 'tangent'], [primal, tangent]) as UnpackedDualTensor;
}

/** The same tensor for `backward`, but without a tangent. */
function withoutTangent(tensor: Tensor): Tensor {
  if (!tensor.requires_grad) return tensor;
  const alias = recording(() => aliasView(tensor));
  barriers.add(stepOf(alias) as Node);
  unwrapped(alias).register_hook((gradient) => (isPushing ? zerosLike(gradient) : gradient));
  return alias;
}

/** A tensor's value and its tangent, which is null if it has none. */
export function unpack_dual(tensor: Tensor): UnpackedDualTensor {
  if (duals === null || !hasTangent(tensor)) return UnpackedDualTensor(tensor, null);
  const [variables, tangents] = [duals.map(({ variable }) => variable), duals.map(({ tangent }) => tangent)];
  const keepsGraph = isRecording() && reachesBeyond([tensor, ...tangents], variables);
  const release = (result: Tensor): Tensor => (keepsGraph ? withoutTangent(result) : result.detach());
  isPushing = true;
  try {
    const [tangent] = pushForward([tensor], variables)(tangents, keepsGraph);
    return UnpackedDualTensor(release(tensor), release(tangent ?? zerosLike(tensor)));
  } finally {
    isPushing = false;
  }
}
