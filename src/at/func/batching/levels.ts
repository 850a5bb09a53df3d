// Inside `vmap`, a batched tensor has the shape of one example, and stands for all of them stacked along dimension 0.
import { Flag, RuntimeError, Storage, Tensor } from '../../core/index.js';

export type Randomness = 'error' | 'same' | 'different';

/** One running `vmap`. */
export interface Level {
  readonly size: number;
  readonly randomness: Randomness;
}

/** Outermost first. */
export const levels: Level[] = [];

/** What a batched tensor cannot do. An op that meets this within its body is run once for each example instead. */
export class NeedsExamples extends RuntimeError {}

/** Whatever reads a batched tensor's elements would get one example's at best, so it throws. */
class Unreadable extends Storage {
  override lifetime = null;

  override get isBlank(): boolean {
    return false;
  }

  override checkAlive(): never {
    throw new NeedsExamples(
      "vmap: It looks like you're calling .item() on a Tensor. We don't support vmap over calling .item() on a Tensor, " +
        "please try to rewrite what you're doing with other operations. If error is occurring somewhere inside PyTorch " +
        'internals, please file a bug report.',
    );
  }
}

export const isUnreadable = (tensor: Tensor): boolean => tensor.storage instanceof Unreadable;

// An intersection, since TypeScript would compare a subclass with Tensor method by method.
export type Batched = Tensor & { readonly level: Level; parts: readonly [stacked: Tensor] };

function refuseGradient(): never {
  throw new RuntimeError(
    'You are attempting to call Tensor.requires_grad_() (or perhaps using torch.autograd.functional.* APIs) inside of ' +
      'a function being transformed by a functorch transform. This is unsupported, please attempt to use the functorch ' +
      'transforms (e.g. grad, vjp, jacrev, jacfwd, hessian) or call requires_grad_() outside of a function being ' +
      'transformed instead.',
  );
}

/** Autograd records the stacked tensor, and knows nothing of the batched one. */
const BATCHED = Object.setPrototypeOf(
  {
    get requires_grad(): boolean {
      return this.parts[0].requires_grad;
    },
    set requires_grad(_: boolean) {
      refuseGradient();
    },
    requires_grad_: refuseGradient,
    get data(): Tensor {
      return this.detach();
    },
    toString(): string {
      const value = String(this.parts[0]).replaceAll('\n', '\n    ');
      return `BatchedTensor(lvl=${levels.indexOf(this.level) + 1}, bdim=0, value=\n    ${value}\n)`;
    },
  } satisfies ThisType<Batched>,
  Tensor.prototype,
) as object;

/** Makes `tensor` stand for the examples of `stacked`. */
export function standFor(tensor: Tensor, stacked: Tensor, level: Level): Batched {
  const { dtype, sizes, strides, offset, flags, counter, storage } = stacked;
  Object.assign(tensor, {
    storage: new Unreadable(storage.dtype, storage.length),
    dtype,
    sizes: sizes.slice(1),
    strides: strides.slice(1),
    offset,
    flags: flags | Flag.batched,
    counter,
    history: null,
    parts: [stacked] as const,
    level,
  });
  return tensor as Batched;
}

export const batched = (stacked: Tensor, level: Level): Batched => standFor(Object.create(BATCHED), stacked, level);

export function isBatched(value: unknown, level: Level): value is Batched {
  if (!(value instanceof Tensor) || !(value.flags & Flag.batched)) return false;
  const own = (value as Batched).level;
  if (own !== level && !levels.includes(own)) {
    throw new NeedsExamples(
      'Either your tensor may have escaped from inside a function being vmapped and this is a user error (see ' +
        'https://pytorch.org/functorch/stable/ux_limitations.html), or there is an internal functorch error in ' +
        '`gen_vmap_plumbing` Please file an issue if it looks like the latter',
    );
  }
  return own === level;
}

/** A tensor's examples along dimension 0. One that is not batched is the same in all. Call this outside the level. */
export function stackedAt(tensor: Tensor, level: Level): Tensor {
  return isBatched(tensor, level) ? tensor.parts[0] : tensor.expand([level.size, ...tensor.sizes]);
}

/** The ordinary tensor beneath every level. */
export const unwrapped = (tensor: Tensor): Tensor =>
  tensor.flags & Flag.batched ? unwrapped((tensor as Batched).parts[0]) : tensor;

/** Runs `body` as if the innermost `vmap` had ended. */
export function outside<Result>(body: (level: Level) => Result): Result {
  const level = levels.pop() as Level;
  try {
    return body(level);
  } finally {
    levels.push(level);
  }
}

/** Applies `change` to the tensor's examples at every level together, and gives a tensor that is batched at all. */
export function acrossLevels(tensor: Tensor, change: (stacked: Tensor) => Tensor): Tensor {
  if (levels.length === 0) return change(tensor);
  return outside((level) => batched(acrossLevels(stackedAt(tensor, level), change), level));
}
