import {
  type Geometry,
  type MemoryFormat,
  type ScalarLike,
  type Shape,
  type Tensor,
  check,
  checkFits,
  checkNoInternalOverlap,
  checkNoPartialOverlap,
  copyOf,
  float64,
  isReducedFloat,
  infer_size,
  isSameView,
  applyFlags,
  newTensor,
  preserve_format,
  preservedStrides,
  prims,
  sameShape,
  stridesInFormat,
  warn,
  withoutRepeats,
} from '../../core/index.js';
import { type Sig, aten, checkResultShape, op, overwrite, zeroGradient } from '../../dispatch/index.js';

/** The strides of a new tensor like `model`. */
export function stridesLike(model: Geometry, format: MemoryFormat | null): Shape {
  return format === null || format === preserve_format ? preservedStrides(model) : stridesInFormat(model.sizes, format);
}

export function newLike(model: Tensor): Tensor {
  return newTensor(model.sizes, model.dtype, preservedStrides(model));
}

/** PyTorch fills a single 16-bit float by way of a double, so there a large value becomes infinite. */
export function checkFill(value: ScalarLike, target: Tensor): void {
  checkFits(value, isReducedFloat(target.dtype) && target.numel() === 1 ? float64 : target.dtype);
}

export function warnIfImaginaryIsLost(from: Tensor, to: Tensor['dtype']): void {
  if (from.dtype.is_complex && !to.is_complex && to.name !== 'bool') {
    warn('Casting complex values to real discards the imaginary part');
  }
}

/** A copy with memory of its own. Gradients flow through it. */
export const clone: Sig.clone = op(
  aten('clone(Tensor self, *, MemoryFormat? memory_format=None) -> Tensor', {
    forms: ['function', 'method'],
    takesLazyViews: true,
    forward: ({ self, memory_format }) => copyOf(self, self.dtype, stridesLike(self, memory_format)),
    backward: { self: (g) => g },
  }),
);

/** Copies in the elements of `src`, which is broadcast and cast. */
export const copy: Sig.copy = op(
  aten('copy(Tensor self, Tensor src, bool non_blocking=False) -> Tensor', {
    forms: ['inplace'],
    takesNumbers: true,
    takesLazyViews: true,
    node: 'torch::autograd::CopyBackwards',
    forward({ self, src }, target = newLike(self)) {
      if (isSameView(target, src) && target.dtype === src.dtype && target.flags === src.flags) return target;
      checkNoInternalOverlap(target);
      checkNoPartialOverlap(target, src);
      if (!sameShape(target.sizes, src.sizes)) checkResultShape(target, infer_size(target.sizes, src.sizes));
      warnIfImaginaryIsLost(src, target.dtype);
      overwrite(target, src);
      return target;
    },
    backward: { self: zeroGradient, src: (g) => g },
  }),
);

/** Sets every element to a number, or to the value of a 0-d tensor. */
export const fill: Sig.fill = op(
  aten('fill.Tensor(Tensor self, Tensor value) -> Tensor', {
    forms: ['function', 'inplace', 'function_'],
    takesLazyViews: true,
    node: 'FillBackward3',
    forward({ self, value }, target = newLike(self)) {
      check(
        value.ndim === 0,
        () => `fill_ only supports 0-dimension value tensor but got tensor with ${value.ndim} dimensions.`,
      );
      overwrite(withoutRepeats(target), value);
      return target;
    },
    backward: { self: zeroGradient, value: (g) => g },
  }),
  aten('fill.Scalar(Tensor self, Scalar value) -> Tensor', {
    forms: ['function', 'inplace', 'function_'],
    takesLazyViews: true,
    node: 'FillBackward2',
    forward({ self, value }, target = newLike(self)) {
      checkFill(value, target);
      const cells = withoutRepeats(target);
      prims.fill(cells, value);
      applyFlags(cells, cells.flags);
      return target;
    },
    backward: { self: zeroGradient },
  }),
);

/** Sets every element to zero. */
export const zero: Sig.zero = op(
  aten('zero(Tensor self) -> Tensor', {
    forms: ['inplace', 'function_'],
    takesLazyViews: true,
    forward({ self }, target = newLike(self)) {
      prims.fill(withoutRepeats(target), 0);
      return target;
    },
    backward: { self: zeroGradient },
  }),
);
