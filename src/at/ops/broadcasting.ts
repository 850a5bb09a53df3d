import { type Shape, type Tensor, infer_size, sameShape } from '../core/index.js';
import { type Sig, op, python } from '../dispatch/index.js';

const expandedTo = (tensor: Tensor, sizes: Shape): Tensor =>
  sameShape(tensor.sizes, sizes) ? tensor : tensor.expand(sizes);

/** The tensors as views of their common broadcast shape, as an out-of-place op sees them. */
export const expand_outplace: Sig.expand_outplace = op(
  python('expand_outplace(Tensor... tensors) -> Tensor[]', {
    takesLazyViews: true,
    forward({ tensors }) {
      const sizes = tensors.reduce<Shape>((common, tensor) => infer_size(common, tensor.sizes), []);
      return tensors.map((tensor) => expandedTo(tensor, sizes));
    },
  }),
);

/** `others` as views of `tensor`'s shape, as an op that writes to `tensor` sees them. */
export const expand_inplace: Sig.expand_inplace = op(
  python('expand_inplace(Tensor tensor, Tensor... others) -> Tensor[]', {
    takesLazyViews: true,
    forward: ({ tensor, others }) => others.map((other) => expandedTo(other, tensor.sizes)),
  }),
);
