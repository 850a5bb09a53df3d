import { type Tensor, contiguousStrides, copyOf, isDense } from '../core/index.js';
import { is_grad_enabled } from './grad-mode.js';
import { type Gradients, Node } from './node.js';

/** Adds to a tensor's `grad`, which never aliases the gradient that arrives. */
export function accumulate(tensor: Tensor, grad: Tensor): void {
  const { history } = tensor;
  if (history === null) return;
  if (is_grad_enabled()) history.grad = history.grad?.add(grad) ?? grad.clone();
  else if (history.grad !== null) history.grad.add_(grad);
  else history.grad = copyOf(grad, tensor.dtype, isDense(tensor) ? tensor.strides : contiguousStrides(tensor.sizes));
}

/** The last step for a leaf. */
export class AccumulateGrad extends Node {
  constructor(readonly variable: Tensor) {
    super();
  }

  name(): string {
    return 'torch::autograd::AccumulateGrad';
  }

  /** @internal */
  apply([grad]: Gradients): Gradients {
    if (grad !== null && this.variable.history?.wantsGrad) accumulate(this.variable, grad);
    return [];
  }
}
