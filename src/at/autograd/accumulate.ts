import type { History } from '../core/history.js';
import { type Tensor, contiguousStrides, copyOf, isDense } from '../core/index.js';
import { replaceGradient } from '../memory/index.js';
import { is_grad_enabled } from './grad-mode.js';
import { type Gradients, Node } from './node.js';

/** Replaces a tensor's `grad`, which lives as long as the tensor does. */
export function setGrad(tensor: Tensor, history: History, grad: Tensor | null): void {
  replaceGradient(tensor, history.grad, grad);
  history.grad = grad;
}

/** Adds to a tensor's `grad`, which never aliases the gradient that arrives. */
export function accumulate(tensor: Tensor, grad: Tensor): void {
  const { history } = tensor;
  if (history === null) return;
  if (history.grad?.storage.sparse && !grad.storage.sparse) setGrad(tensor, history, grad.add(history.grad));
  else if (is_grad_enabled()) setGrad(tensor, history, history.grad?.add(grad) ?? grad.clone());
  else if (history.grad !== null) history.grad.add_(grad);
  else if (grad.storage.sparse) setGrad(tensor, history, grad.clone());
  else {
    const strides = isDense(tensor) ? tensor.strides : contiguousStrides(tensor.sizes);
    setGrad(tensor, history, copyOf(grad, tensor.dtype, strides));
  }
}

/** The last step for a leaf. */
export class AccumulateGrad extends Node {
  /** @internal Called with the leaf, once its `grad` is complete. */
  readonly afterwards = new Set<(leaf: Tensor) => void>();

  constructor(readonly variable: Tensor) {
    super();
  }

  name(): string {
    return 'torch::autograd::AccumulateGrad';
  }

  /** @internal */
  override kept(): readonly unknown[] {
    return [this.variable];
  }

  /** @internal */
  apply([grad]: Gradients): Gradients {
    if (grad === null || !this.variable.history?.wantsGrad) return [];
    accumulate(this.variable, grad);
    for (const hook of this.afterwards) hook(this.variable);
    return [];
  }
}
