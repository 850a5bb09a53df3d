import { type Element, type ScalarLike, type Tensor, check, checkType, extendTensor } from '../core/index.js';
import { fromData } from '../ops/creation/from-data.js';

declare module '../core/tensor.js' {
  interface Tensor {
    /** Replaces each element with what `callable` makes of it. It is slow, and autograd does not see it. */
    apply_<Value extends Element = number>(callable: (value: Value) => ScalarLike): Tensor;
    /** `apply_` with a second argument from `other`, which broadcasts. */
    map_<Value extends Element = number>(other: Tensor, callable: (value: Value, other: Value) => ScalarLike): Tensor;
  }
}

function mapInto(name: string, tensors: readonly Tensor[], callable: (...values: unknown[]) => unknown): Tensor {
  const [self, other = self] = tensors;
  check(
    !self.requires_grad && !other.requires_grad,
    `Can't call ${name}() on Variable that requires grad. Use var.detach().${name}() instead.`,
  );
  checkType(other.dtype === self.dtype, () => `map_: expected ${self.type()} for 'other' (got ${other.type()})`);
  const columns = tensors.map((tensor) => tensor.expand(self.sizes).flatten().tolist<Element[]>());
  const results = columns[0].map((_, i) => callable(...columns.map((column) => column[i])));
  self.data.copy_(fromData(results, self.dtype).view(self.sizes));
  return self;
}

extendTensor({
  apply_(callable: () => unknown): Tensor {
    return mapInto('apply_', [this], callable);
  },
  map_(other: Tensor, callable: () => unknown): Tensor {
    return mapInto('map_', [this, other], callable);
  },
});
