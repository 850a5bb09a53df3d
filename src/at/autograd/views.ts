import { Flag, type Tensor, newTensor } from '../core/index.js';
import { type Described, type Edge, type Gradients, Node, describe } from './node.js';

type Placement = Described & { readonly flags: number };

export const AS_REAL = Symbol();
export const AS_COMPLEX = Symbol();

declare module '../core/tensor.js' {
  interface Tensor {
    /** @internal `view_as_real`. */
    [AS_REAL](): Tensor;
    /** @internal `view_as_complex`. */
    [AS_COMPLEX](): Tensor;
  }
}

const withFlags = (tensor: Tensor, flags: number): Tensor => {
  const differing = tensor.flags ^ flags;
  const conjugated = differing & Flag.conjugate ? tensor.conj() : tensor;
  return differing & Flag.negative ? conjugated._neg_view() : conjugated;
};

/** Takes from `source`, which is laid out and flagged like `base`, the elements that `view` takes from `base`. */
export function replayView(base: Placement, view: Placement, source: Tensor): Tensor {
  const { sizes, strides, dtype } = view;
  const offset = view.offset + ((source.offset - base.offset) * base.dtype.itemsize) / dtype.itemsize;
  const stored = withFlags(source, 0);
  const picked =
    dtype.is_complex && !base.dtype.is_complex
      ? stored.as_strided([...sizes, 2], [...strides.map((stride) => 2 * stride), 1], 2 * offset)[AS_COMPLEX]()
      : (dtype === base.dtype ? stored : stored[AS_REAL]()).as_strided(sizes, strides, offset);
  return withFlags(picked, view.flags);
}

/** The backward step of a base whose view was changed in place: the op's step on that part, and identity elsewhere. */
export class CopySlices extends Node {
  private readonly base: Placement;
  private readonly view: Placement;

  constructor(
    base: Tensor,
    baseEdge: Edge | null,
    view: Tensor,
    private readonly inner: Node,
  ) {
    super();
    this.base = { ...describe(base), flags: base.flags };
    this.view = { ...describe(view), flags: view.flags };
    this.edges = [baseEdge, ...inner.edges.slice(1)];
    this.outputs = [this.base];
  }

  name(): string {
    return 'torch::autograd::CopySlices';
  }

  /** @internal */
  apply([grad]: Gradients, needed: readonly boolean[]): Gradients {
    const { base, view, inner } = this;
    const whole = newTensor(base.sizes, base.dtype, base.strides);
    whole.flags |= base.flags & (Flag.conjugate | Flag.negative);
    whole.copy_(grad as Tensor);
    const part = replayView(base, view, whole);
    const [ofPart, ...others] = inner.apply([part.clone()], [needed[0] && inner.edges[0] !== null, ...needed.slice(1)]);
    if (ofPart === null) part.zero_();
    else part.copy_(ofPart);
    return [whole, ...others];
  }

  /** @internal */
  override kept(): readonly unknown[] {
    return this.inner.kept();
  }

  /** @internal */
  override release(): void {
    this.inner.release();
  }
}
