import type { Tensor } from '../core/index.js';
import { autograd_grad } from '../ops/autograd.js';
import type { Gradients } from '../autograd/node.js';

/** `autograd.grad` that keeps the graph, skips outputs with no history, and gives null for an input that is not used. */
export function gradientsOf(
  outputs: Gradients,
  inputs: readonly Tensor[],
  seeds: Gradients,
  createGraph: boolean,
): Gradients {
  const isLive = (_: unknown, i: number): boolean => outputs[i]?.requires_grad === true;
  const live = outputs.filter(isLive) as Tensor[];
  if (live.length === 0) return inputs.map(() => null);
  return autograd_grad(live, inputs, seeds.filter(isLive), true, createGraph, { allow_unused: true });
}
