import * as tf from '@tensorflow/tfjs-core';
import { no_grad } from '../at/autograd/grad-mode.js';
import { type DType, type Generator, type Scalar, type Storage, Tensor, checkType, float32 } from '../at/core/index.js';
import { withoutTemporaries } from '../at/memory/index.js';
import { Module } from '../at/nn/module.js';
import { from_tfjs, to_tfjs } from './convert.js';
import { type Pair, cross } from './crossing.js';

/** A type with `tf.Tensor` wherever it has our `Tensor`. */
export type OverTfjs<Value> = Value extends Tensor
  ? tf.Tensor
  : Value extends DType | Scalar | Generator | CallableFunction
    ? Value
    : { [Key in keyof Value]: OverTfjs<Value[Key]> };

/** A function over `tf.Tensor`s, as `lift` returns it. */
export interface Lifted<Args extends unknown[], Result> {
  (...args: { [Key in keyof Args]: OverTfjs<Args[Key]> }): OverTfjs<Result>;
  /** One for each trainable parameter. Assigning to one, as tfjs's optimizers do, changes the parameter. */
  readonly variables: tf.Variable[];
}

/** Keeps a `tf.Variable` and a parameter equal. */
export class Weight implements Pair {
  private seen!: [storage: Storage, writes: number];
  private readonly assign: (value: tf.Tensor) => void;

  constructor(
    readonly theirs: tf.Variable,
    readonly ours: Tensor,
  ) {
    this.assign = theirs.assign.bind(theirs);
    theirs.assign = (value) => {
      this.assign(value);
      withoutTemporaries(() => no_grad(() => ours.copy_(from_tfjs(theirs))));
      this.remember();
    };
    this.remember();
  }

  /** Passes on any change that was made to the parameter itself. */
  refresh(): this {
    const { storage } = this.ours;
    if (storage !== this.seen[0] || storage.writes !== this.seen[1]) tf.tidy(() => this.assign(to_tfjs(this.ours)));
    this.remember();
    return this;
  }

  private remember(): void {
    this.seen = [this.ours.storage, this.ours.storage.writes];
  }
}

export function isTrainable(parameter: Tensor): boolean {
  checkType(parameter instanceof Tensor, 'lift(): the parameters must be tfjs-aten Tensors');
  checkType(
    !parameter.requires_grad || parameter.dtype === float32,
    () => `tfjs trains float32 only, not ${parameter.dtype}`,
  );
  return parameter.requires_grad;
}

export function callWithWeights(fn: CallableFunction, args: unknown[], weights: readonly Weight[]): unknown {
  return cross(
    fn,
    args,
    weights.filter(({ theirs }) => !theirs.isDisposed).map((weight) => weight.refresh()),
  );
}

/**
 * Turns a function or a module over our tensors into a function over `tf.Tensor`s, which `tf.grad` differentiates and
 * which frees whatever else it makes. int32 arguments arrive as int64.
 * @param parameters The tensors that tfjs should train. For a module they default to its own.
 */
export function lift<Args extends unknown[] = Tensor[], Result = Tensor>(
  fn: (...args: Args) => Result,
  parameters: Iterable<Tensor> = fn instanceof Module ? fn.parameters() : [],
): Lifted<Args, Result> {
  checkType(typeof fn === 'function', 'lift() takes a function or a module');
  const trained = [...new Set(parameters)].filter(isTrainable);
  const variables = trained.map((parameter) => tf.tidy(() => tf.variable(to_tfjs(parameter))));
  const weights = variables.map((variable, position) => new Weight(variable, trained[position]));
  return Object.assign((...args: unknown[]) => callWithWeights(fn, args, weights) as OverTfjs<Result>, { variables });
}
