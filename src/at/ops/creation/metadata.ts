import {
  Flag,
  type Tensor,
  canCast,
  check,
  firstElement,
  formatShape,
  isContiguousIn,
  promoteTypes,
  resultType,
  sameShape,
  scalarEquals,
  toNumber,
} from '../../core/index.js';
import { type Overload, type Sig, aten, atenOf, op } from '../../dispatch/index.js';

/** For an op that reads no element. */
const OF_ANY_TENSOR = { takesLazyViews: true, takesNames: true } as const;

function predicate(name: string, holds: (tensor: Tensor) => boolean): Overload {
  return atenOf<{ self: Tensor }, boolean>(`${name}(Tensor self) -> bool`, {
    ...OF_ANY_TENSOR,
    forms: ['function', 'method'],
    forward: ({ self }) => holds(self),
  });
}

function isNonzero(tensor: Tensor): boolean {
  check(tensor.numel() > 0, 'Boolean value of Tensor with no values is ambiguous');
  check(tensor.numel() === 1, 'Boolean value of Tensor with more than one value is ambiguous');
  return !scalarEquals(firstElement(tensor), 0);
}

/** Whether the dtype is one of the real floats. */
export const is_floating_point: Sig.is_floating_point = op(
  predicate('is_floating_point', ({ dtype }) => dtype.is_floating_point),
);

/** Whether the dtype is complex. */
export const is_complex: Sig.is_complex = op(predicate('is_complex', ({ dtype }) => dtype.is_complex));

/** Whether the dtype holds negative numbers. */
export const is_signed: Sig.is_signed = op(predicate('is_signed', ({ dtype }) => dtype.is_signed));

/** Whether the tensor is a view that reads as the conjugate of its memory. */
export const is_conj: Sig.is_conj = op(predicate('is_conj', ({ flags }) => (flags & Flag.conjugate) !== 0));

/** Whether the tensor is a view that reads as the negative of its memory. */
export const is_neg: Sig.is_neg = op(predicate('is_neg', ({ flags }) => (flags & Flag.negative) !== 0));

/** Whether the one element is not zero: what Python's `if tensor:` tests. */
export const is_nonzero: Sig.is_nonzero = op(predicate('is_nonzero', isNonzero));

/** Whether two tensors have one shape. */
export const is_same_size: Sig.is_same_size = op(
  aten('is_same_size(Tensor self, Tensor other) -> bool', {
    ...OF_ANY_TENSOR,
    forms: ['function', 'method'],
    forward: ({ self, other }) => sameShape(self.sizes, other.sizes),
  }),
);

/** The number of elements. */
export const numel: Sig.numel = op(
  aten('numel(Tensor self) -> int', { ...OF_ANY_TENSOR, forward: ({ self }) => self.numel() }),
);

/** The dtype of arithmetic between two tensors or numbers. */
export const result_type: Sig.result_type = op(
  aten('result_type.Tensor(Tensor tensor, Tensor other) -> ScalarType', {
    ...OF_ANY_TENSOR,
    takesNumbers: true,
    also: ['Scalar', 'Scalar_Tensor', 'Scalar_Scalar'],
    forward: ({ tensor, other }) => resultType([tensor, other]),
  }),
);

/** The smallest dtype of the wider kind that holds both. */
export const promote_types: Sig.promote_types = op(
  aten('promote_types(ScalarType type1, ScalarType type2) -> ScalarType', {
    forward: ({ type1, type2 }) => promoteTypes(type1, type2),
  }),
);

/** Whether a result of one dtype may be written to a tensor of another. */
export const can_cast: Sig.can_cast = op(
  aten('can_cast(ScalarType from_, ScalarType to) -> bool', { forward: ({ from_, to }) => canCast(from_, to) }),
);

// The rest serve exported programs.

const INTERNAL = { ...OF_ANY_TENSOR, forms: [] } as const;

/** The size of one dimension. */
export const sym_size: Sig.sym_size = op(
  aten('sym_size.int(Tensor self, int dim) -> SymInt', { ...INTERNAL, forward: ({ self, dim }) => self.size(dim) }),
);

/** The stride of one dimension. */
export const sym_stride: Sig.sym_stride = op(
  aten('sym_stride.int(Tensor self, int dim) -> SymInt', { ...INTERNAL, forward: ({ self, dim }) => self.stride(dim) }),
);

/** The number of elements. */
export const sym_numel: Sig.sym_numel = op(
  aten('sym_numel(Tensor self) -> SymInt', { ...INTERNAL, forward: ({ self }) => self.numel() }),
);

/** The position of the first element in the storage. */
export const sym_storage_offset: Sig.sym_storage_offset = op(
  aten('sym_storage_offset(Tensor self) -> SymInt', { ...INTERNAL, forward: ({ self }) => self.offset }),
);

/** Whether the elements lie in order in memory, without gaps. */
export const sym_is_contiguous: Sig.sym_is_contiguous = op(
  aten('sym_is_contiguous(Tensor self, MemoryFormat memory_format=contiguous_format) -> bool', {
    ...INTERNAL,
    forward: ({ self, memory_format }) => isContiguousIn(self, memory_format),
  }),
);

/** The first element. */
export const _local_scalar_dense: Sig._local_scalar_dense = op(
  aten('_local_scalar_dense(Tensor self) -> Scalar', {
    ...INTERNAL,
    forward({ self }) {
      check(self.numel() > 0, '_local_scalar_dense: Empty tensor not supported');
      return firstElement(self);
    },
  }),
);

/** The one element. */
export const item: Sig.item = op(
  aten('item(Tensor self) -> Scalar', { ...INTERNAL, forward: ({ self }) => self.item() }),
);

/** Drops a tensor's history. */
export const detach_: Sig.detach_ = op(
  aten('detach_(Tensor(a!) self) -> Tensor(a!)', {
    ...INTERNAL,
    forms: ['function'],
    forward: ({ self }) => self.detach_(),
  }),
);

/** Sets whether a leaf collects a gradient. */
export const requires_grad_: Sig.requires_grad_ = op(
  aten('requires_grad_(Tensor(a!) self, bool requires_grad=True) -> Tensor(a!)', {
    ...INTERNAL,
    forward: ({ self, requires_grad }) => self.requires_grad_(requires_grad),
  }),
);

const FAILED = 'Assertion is failed';

/** Throws unless the one element is not zero. */
export const _assert_async: Sig._assert_async = op(
  aten('_assert_async(Tensor self) -> ()', {
    forward: ({ self }) => check(isNonzero(self), 'Expected Tensor with single nonzero value, but got zero'),
  }),
  aten('_assert_async.msg(Tensor self, str assert_msg) -> ()', {
    forward: ({ self, assert_msg }) => check(isNonzero(self), assert_msg || FAILED),
  }),
);

/** Throws if a number is zero. */
export const _assert_scalar: Sig._assert_scalar = op(
  aten('_assert_scalar(Scalar self, str assert_msg) -> ()', {
    forms: [],
    forward: ({ self, assert_msg }) => check(!scalarEquals(self, 0), assert_msg || FAILED),
  }),
);

/** Throws unless a tensor has the given sizes, strides and dtype. */
export const _assert_tensor_metadata: Sig._assert_tensor_metadata = op(
  aten(
    '_assert_tensor_metadata(Tensor a, SymInt[]? size=None, SymInt[]? stride=None, ScalarType? dtype=None, *, Device? device=None, Layout? layout=None) -> ()',
    {
      ...INTERNAL,
      forward({ a, size, stride, dtype }) {
        for (const [name, expected, got] of [
          ['sizes', size, a.sizes],
          ['strides', stride, a.strides],
        ] as const) {
          if (expected === null) continue;
          check(
            sameShape(expected, got),
            () => `Tensor ${name} mismatch! Expected: ${formatShape(expected)}, Got: ${formatShape(got)}`,
          );
        }
        check(
          (dtype ?? a.dtype) === a.dtype,
          () => `Tensor dtype mismatch! Expected: ${dtype?.scalarName}, Got: ${a.dtype.cppName}`,
        );
      },
    },
  ),
);

function checkRange(value: number, min: number | bigint, max: number | bigint): void {
  check(max >= min, () => `Max must be greater than or equal to min. Got min=${min} max=${max}`);
  check(value >= min && value <= max, () => `Invalid value range for ${value} between [${min}, ${max}].`);
}

const INT64_LIMIT = 2n ** 63n;

/** Throws unless a number is within the bounds. */
export const sym_constrain_range: Sig.sym_constrain_range = op(
  aten('sym_constrain_range(Scalar size, *, int? min=None, int? max=None) -> ()', {
    forms: [],
    forward: ({ size, min, max }) => checkRange(toNumber(size), min ?? -INT64_LIMIT, max ?? INT64_LIMIT - 1n),
  }),
);

/** Throws unless a size is within the bounds. */
export const sym_constrain_range_for_size: Sig.sym_constrain_range_for_size = op(
  aten('sym_constrain_range_for_size(Scalar size, *, int? min=None, int? max=None) -> ()', {
    forms: [],
    forward({ size, min, max }) {
      check(max === null || max > 2, () => `Max value to constrain_range_for_size must be greater than 2. got: ${max}`);
      checkRange(toNumber(size), min ?? 0, max ?? INT64_LIMIT - 1n);
    },
  }),
);

/** Whether a tensor's memory was made inside `inference_mode`. */
export const is_inference: Sig.is_inference = op(
  aten('is_inference(Tensor self) -> bool', {
    ...INTERNAL,
    forms: ['function', 'method'],
    forward: ({ self }) => (self.parts?.[0] ?? self).storage.isInference,
  }),
);
