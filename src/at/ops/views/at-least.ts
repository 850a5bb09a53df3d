import type { Tensor } from '../../core/index.js';
import { type Overload, type Sig, atenOf, op, pythonOf } from '../../dispatch/index.js';

/** The overloads of an op that takes one tensor, a list, or several arguments. */
function forEach(name: string, raised: (tensor: Tensor) => Tensor): Overload[] {
  const forward = ({ tensors }: { tensors: readonly Tensor[] }): Tensor[] => tensors.map(raised);
  return [
    atenOf<{ self: Tensor }>(`${name}(Tensor self) -> Tensor`, {
      takesLazyViews: true,
      forward: ({ self }) => raised(self),
    }),
    atenOf(`${name}.Sequence(Tensor[] tensors) -> Tensor[]`, { forms: [], takesLazyViews: true, forward }),
    pythonOf(`${name}(Tensor... tensors) -> Tensor[]`, { takesLazyViews: true, forward }),
  ];
}

const as1d = (tensor: Tensor): Tensor => (tensor.ndim === 0 ? tensor.reshape([1]) : tensor);
const as2d = (tensor: Tensor): Tensor => (tensor.ndim < 2 ? as1d(tensor).unsqueeze(0) : tensor);
const as3d = (tensor: Tensor): Tensor => (tensor.ndim < 3 ? as2d(tensor).unsqueeze(-1) : tensor);

/** Each tensor with at least one dimension. */
export const atleast_1d: Sig.atleast_1d = op(...forEach('atleast_1d', as1d));

/** Each tensor with at least two dimensions. A vector becomes a row. */
export const atleast_2d: Sig.atleast_2d = op(...forEach('atleast_2d', as2d));

/** Each tensor with at least three dimensions. A vector becomes `[1, n, 1]` and a matrix `[m, n, 1]`. */
export const atleast_3d: Sig.atleast_3d = op(...forEach('atleast_3d', as3d));
