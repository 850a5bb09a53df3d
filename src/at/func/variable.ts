import { type Tensor, checkType, isTensor, typeName } from '../core/index.js';
import { type Values, signature } from '../dispatch/python-signature.js';

const bind = signature('Variable', 'bool requires_grad=False');

function variable(data: Tensor, ...values: Values<'Variable'>): Tensor {
  checkType(isTensor(data), () => `Variable data has to be a tensor, but got ${typeName(data)}`);
  return data.detach().requires_grad_(bind(values).requires_grad);
}

/** What older code wraps tensors in: a new leaf on the same memory. Every tensor is an instance of it. */
export const Variable = Object.defineProperty(variable, Symbol.hasInstance, {
  value: isTensor,
}) as typeof variable & (new (...args: Parameters<typeof variable>) => Tensor);
