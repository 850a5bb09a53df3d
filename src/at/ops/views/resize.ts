import { is_grad_enabled } from '../../autograd/grad-mode.js';
import { checkInplace, requiresGrad } from '../../autograd/history.js';
import {
  type MemoryFormat,
  type Shape,
  type Tensor,
  check,
  checkImplemented,
  contiguousStrides,
  contiguous_format,
  formatShape,
  isContiguous,
  isSameView,
  newTensor,
  preserve_format,
  sameShape,
  spanOf,
  stridesInFormat,
  suggestedFormat,
  viewOf,
} from '../../core/index.js';
import { repoint } from '../../memory/index.js';
import { type Sig, aten, op, resize } from '../../dispatch/index.js';

function resized(self: Tensor, sizes: Shape, format: MemoryFormat | null): Tensor {
  check(!requiresGrad(self), 'cannot resize variables that require grad');
  check(
    sizes.every((size) => size >= 0),
    'numel: integer multiplication overflow',
  );
  check(format !== preserve_format, 'Unsupported memory formatPreserve');
  const strides = stridesInFormat(sizes, format ?? contiguous_format);
  if (!sameShape(self.sizes, sizes)) self.counter.version++;
  else if (format === null) return self;
  resize(self, sizes, strides);
  return self;
}

/** Reads the storage in a new shape, in place, and lengthens it if need be. The strides are ignored. */
export const resize_: Sig.resize_ = op(
  aten('resize_(Tensor(a!) self, SymInt[] size, *, MemoryFormat? memory_format=None) -> Tensor(a!)', {
    forms: ['method'],
    forward: ({ self, size, memory_format }) => resized(self, size, memory_format),
  }),
);

/** `resize_` to another tensor's shape. */
export const resize_as_: Sig.resize_as_ = op(
  aten('resize_as_(Tensor(a!) self, Tensor the_template, *, MemoryFormat? memory_format=None) -> Tensor(a!)', {
    forms: ['function', 'method'],
    forward: ({ self, the_template: model, memory_format: format }) =>
      resized(self, model.sizes, format === preserve_format ? suggestedFormat(model) : format),
  }),
);

function pointed(
  self: Tensor,
  source: Tensor,
  { sizes, strides, offset }: Pick<Tensor, 'sizes' | 'strides' | 'offset'> = source,
): Tensor {
  check(
    source.dtype === self.dtype,
    () => `Could not set tensor of type ${source.dtype.cppName} to a tensor of type ${self.dtype.cppName}`,
  );
  if (is_grad_enabled()) {
    checkInplace(self);
    checkImplemented(
      !requiresGrad(self) && !requiresGrad(source),
      'the derivative of set_ is not implemented in tfjs-aten',
    );
  }
  const span = spanOf(sizes, strides);
  if (span > 0) source.storage.grow((offset + span) * self.dtype.itemsize);
  repoint(self, viewOf(source, sizes, strides, offset));
  self.counter.version++;
  return self;
}

/** Makes the tensor a view of `source`'s memory, in place. Without a source it becomes empty. */
export const set_: Sig.set_ = op(
  aten('set_(Tensor(a!) self) -> Tensor(a!)', {
    forms: ['method'],
    forward: ({ self }) => pointed(self, newTensor([0], self.dtype)),
  }),
  aten('set_.source_Tensor(Tensor(a!) self, Tensor source) -> Tensor(a!)', {
    forms: ['method'],
    forward: ({ self, source }) => pointed(self, source),
  }),
  aten(
    'set_.source_Tensor_storage_offset(Tensor(a!) self, Tensor source, SymInt storage_offset, SymInt[] size, SymInt[] stride=[]) -> Tensor(a!)',
    {
      forms: ['method'],
      forward({ self, source, storage_offset, size, stride }) {
        const [strides, offset] = [
          stride.length > 0 ? stride : contiguousStrides(size),
          source.offset + storage_offset,
        ];
        check(isContiguous(source), 'passed in tensor to be used as storage must be contiguous');
        check(
          size.length === strides.length,
          () => `unequal size length (${size.length}) and stride length (${strides.length})`,
        );
        check(offset >= 0, () => `Tensor: invalid storage offset ${offset}`);
        check(
          [...size, ...strides].every((length) => length >= 0),
          () =>
            `Storage size calculation overflowed with sizes=${formatShape(size)} and strides=${formatShape(strides)}`,
        );
        return pointed(self, source, { sizes: size, strides, offset });
      },
    },
  ),
);

/** Whether two tensors show the same memory with the same offset, sizes and strides. */
export const is_set_to: Sig.is_set_to = op(
  aten('is_set_to(Tensor self, Tensor tensor) -> bool', {
    forms: ['method'],
    takesLazyViews: true,
    forward: ({ self, tensor }) => isSameView(self, tensor),
  }),
);
