import { type Shape, type Tensor, range, viewOf, wrapDim, wrapDims } from '../../core/index.js';
import { type Sig, aten, op } from '../../dispatch/index.js';
import { reshapeBackward } from './reshape.js';

function squeezed(self: Tensor, dims: Shape): Tensor {
  const isKept = (_: number, dim: number): boolean => self.sizes[dim] !== 1 || !dims.includes(dim);
  return viewOf(self, self.sizes.filter(isKept), self.strides.filter(isKept));
}

/** A view without the dimensions of size 1: all of them, or those among `dim`. */
export const squeeze: Sig.squeeze = op(
  aten('squeeze(Tensor(a) self) -> Tensor(a)', {
    forms: ['function', 'method', 'inplace'],
    forward: ({ self }) => squeezed(self, range(self.ndim)),
    backward: reshapeBackward,
  }),
  aten('squeeze.dim(Tensor(a) self, int dim) -> Tensor(a)', {
    forms: ['function', 'method', 'inplace'],
    node: 'SqueezeBackward1',
    forward: ({ self, dim }) => squeezed(self, [wrapDim(dim, self.ndim)]),
    backward: reshapeBackward,
  }),
  aten('squeeze.dims(Tensor(a) self, int[] dim) -> Tensor(a)', {
    forms: ['function', 'method', 'inplace'],
    node: 'SqueezeBackward2',
    forward: ({ self, dim }) => squeezed(self, wrapDims(dim, self.ndim)),
    backward: reshapeBackward,
  }),
);
