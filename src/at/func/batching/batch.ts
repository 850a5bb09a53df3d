import { Tensor, mapLeaves } from '../../core/index.js';
import { call } from '../../dispatch/call.js';
import type { Overload } from '../../dispatch/overload.js';
import type { Arguments } from '../../dispatch/signature.js';
import { type Level, batched, isBatched, outside, stackedAt } from './levels.js';

/**
 * Does one op for all examples at once, and gives the batched result. It gives `undefined` for a call that is unusual or
 * wrong, which is then run on each example, and so gets the right answer or error.
 */
export type Rule<Args = Arguments> = (batch: Batch, args: Args) => unknown;

/** Rules by the names of their ops, which a key lists with spaces between. */
export type Rules = Readonly<Record<string, Rule<never>>>;

/** One call inside `vmap`. */
export class Batch {
  readonly tensors: readonly Tensor[];

  constructor(
    readonly overload: Overload,
    readonly args: Arguments,
    readonly level: Level,
  ) {
    this.tensors = overload.schema.tensorNames.flatMap((name) => args[name]).filter((one) => one instanceof Tensor);
  }

  get size(): number {
    return this.level.size;
  }

  /** The first tensor argument. */
  get self(): Tensor {
    return this.tensors[0];
  }

  has(value: unknown): boolean {
    return isBatched(value, this.level);
  }

  /** Whether no argument but `tensor` is batched. */
  hasOnly(tensor: Tensor): boolean {
    return this.tensors.every((one, i) => i === this.tensors.indexOf(tensor) || !this.has(one));
  }

  stacked(tensor: Tensor): Tensor {
    return stackedAt(tensor, this.level);
  }

  /** The arguments, with `change` applied to each tensor. */
  mapTensors(change: (tensor: Tensor) => unknown): Arguments {
    const changed = { ...this.args };
    const one = (value: unknown): unknown => (value instanceof Tensor ? change(value) : value);
    for (const name of this.overload.schema.tensorNames) changed[name] = mapLeaves(changed[name], one);
    return changed;
  }

  /** Calls the op with some of its arguments changed. */
  call(changes: Arguments = {}): unknown {
    return call(this.overload, { ...this.args, ...changes }, false);
  }

  /** Runs `body` on stacked tensors, outside this `vmap`, and batches the tensors that it returns. */
  together(body: () => unknown): unknown {
    return mapLeaves(outside(body), (result) => (result instanceof Tensor ? batched(result, this.level) : result));
  }

  /** Calls the op with every tensor stacked, and with other arguments changed to suit. */
  callStacked(changes: Arguments = {}): unknown {
    return this.together(() => this.call({ ...this.mapTensors((tensor) => this.stacked(tensor)), ...changes }));
  }

  /** Calls the op with its first tensor stacked, if no other is batched. */
  callOnSelf(changes: Arguments = {}): unknown {
    if (!this.hasOnly(this.self)) return undefined;
    return this.together(() => this.call({ [this.overload.schema.selfName]: this.stacked(this.self), ...changes }));
  }

  /** The stacked tensor, with dimensions of size 1 that give each example `rank` dimensions. */
  aligned(tensor: Tensor, rank: number): Tensor {
    const stacked = this.stacked(tensor);
    return tensor.ndim === rank
      ? stacked
      : stacked.view([this.size, ...Array(rank - tensor.ndim).fill(1), ...tensor.sizes]);
  }
}
