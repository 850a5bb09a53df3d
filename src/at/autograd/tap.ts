/** A step that changes no value, and shows the gradients of several tensors together. */
import { Tensor, aliasOf } from '../core/index.js';
import { edgeOf, historyOf, requiresGrad, setGradFn } from './history.js';
import { type Gradients, Node, describe } from './node.js';

export const isTracked = (value: unknown): value is Tensor => value instanceof Tensor && requiresGrad(value);

class Tap extends Node {
  constructor(readonly apply: (grads: Gradients) => Gradients) {
    super();
  }

  name(): string {
    return 'BackwardHookFunctionBackward';
  }
}

/** The values, whose gradients now pass through `change` together. */
export function tapped(values: unknown[], change: (grads: Gradients) => Gradients): unknown[] {
  if (!values.some(isTracked)) return values;
  // Before the node, which must be younger than those that it leads to.
  const edges = values.map((value) => (isTracked(value) ? edgeOf(value) : null));
  const node = Object.assign(new Tap(change), { edges });
  node.outputs = values.map((value) => (isTracked(value) ? describe(value) : null));
  return values.map((value, i) => {
    if (!isTracked(value)) return value;
    const alias = aliasOf(value);
    Object.assign(historyOf(alias), { base: value._base ?? value, restriction: 'ofCustomFunction' });
    setGradFn(alias, node, i);
    return alias;
  });
}
