import {
  Category,
  DTYPES,
  type DType,
  type ElementArray,
  type ScalarLike,
  Storage,
  Tensor,
  TypeError,
  ValueError,
  allocate,
  categoryOf,
  check,
  checkType,
  checkValue,
  contiguousStrides,
  copyOf,
  defaultDTypeOf,
  firstElement,
  int64,
  isPlainObject,
  isScalar,
  numelOf,
  overflows,
  promoteTypes,
  typeName,
  uint8,
  writeElement,
} from '../../core/index.js';
import { requiresGrad, setRequiresGrad } from '../../autograd/history.js';
import { type Sig, op, python } from '../../dispatch/index.js';

const MAX_DEPTH = 128;
const INVALID_STRING = "new(): invalid data type 'str'";

type Sequence = ArrayLike<unknown>;

const isTypedArray = (value: unknown): value is ElementArray => ArrayBuffer.isView(value) && 'length' in value;
const isSequence = (value: unknown): value is Sequence => Array.isArray(value) || isTypedArray(value);

function dtypeOfArray(array: ElementArray): DType {
  const kind = array[Symbol.toStringTag] as string;
  if (kind === 'Uint8Array' || kind === 'Uint8ClampedArray') return uint8;
  const dtype = DTYPES.find(
    ({ ArrayType, itemsize }) => ArrayType.name === kind && (itemsize > 2 || kind !== 'Uint16Array'),
  );
  checkType(dtype, `can't convert a ${kind} without a dtype, since tensors have no such element type`);
  return dtype;
}

/** The shape that the first element at each depth implies. */
function sizesOf(data: unknown): number[] {
  checkType(typeof data !== 'string', INVALID_STRING);
  const sizes: number[] = [];
  for (let level = data; isSequence(level); level = level[0]) {
    sizes.push(level.length);
    checkValue(sizes.length <= MAX_DEPTH, "too many dimensions 'list'");
    checkValue(typeof level[0] !== 'string', "too many dimensions 'str'");
  }
  return sizes;
}

/** Calls `visit` with each innermost sequence, refusing ragged data. */
function forEachRow(given: unknown, sizes: readonly number[], visit: (row: Sequence) => void, dim = 0): void {
  const data = given instanceof Tensor && given.ndim > 0 ? given.unbind() : given;
  if (!isSequence(data)) throw new TypeError('not a sequence');
  if (data.length !== sizes[dim]) {
    throw new ValueError(`expected sequence of length ${sizes[dim]} at dim ${dim} (got ${data.length})`);
  }
  if (dim === sizes.length - 1) visit(data);
  else for (let i = 0; i < data.length; i++) forEachRow(data[i], sizes, visit, dim + 1);
}

function kindOf(value: unknown): string {
  if (isSequence(value)) return 'list';
  return isScalar(value) ? 'complex' : isPlainObject(value) ? 'dict' : typeName(value);
}

/** Reads one element as Python reads an int, a float or a complex number. */
function elementOf(given: unknown, dtype: DType): ScalarLike {
  const isInteger = dtype.category === Category.integer;
  if (given instanceof Tensor) {
    const isIndex = given.numel() === 1 && given.dtype.category <= Category.integer;
    checkType(!isInteger || isIndex, 'only integer tensors of a single element can be converted to an index');
    checkValue(given.numel() === 1, 'only one element tensors can be converted to Python scalars');
  }
  const value = given instanceof Tensor ? firstElement(given) : given;
  const takesComplex = dtype.is_complex || dtype.category === Category.bool;
  if (!isScalar(value) || (!takesComplex && categoryOf(value) === Category.complex)) {
    const kind = kindOf(value);
    throw new TypeError(
      isInteger ? `'${kind}' object cannot be interpreted as an integer` : `must be real number, not ${kind}`,
    );
  }
  if (isInteger && overflows(value, dtype)) {
    checkValue(typeof value !== 'bigint' || !overflows(value, int64), 'Overflow when unpacking long long');
    check(false, `value cannot be converted to type ${dtype.name} without overflow`);
  }
  return value;
}

function categoryOfItem(value: unknown): Category {
  if (isScalar(value)) return categoryOf(value);
  checkType(typeof value !== 'string', INVALID_STRING);
  // A list where a number belongs is refused when it is read.
  check(isSequence(value), () => `Could not infer dtype of ${kindOf(value)}`);
  return isScalar(value[0]) ? categoryOf(value[0]) : Category.bool;
}

function inferDType(data: unknown, sizes: readonly number[]): DType {
  let category: Category | undefined;
  let typed: DType | undefined;
  const include = (dtype: DType): void => void (typed = promoteTypes(typed ?? dtype, dtype));
  forEachRow(data, sizes, (row) => {
    if (isTypedArray(row)) return include(dtypeOfArray(row));
    for (let i = 0; i < row.length; i++) {
      const value = row[i];
      if (value instanceof Tensor) include(value.dtype);
      else category = Math.max(category ?? 0, categoryOfItem(value)) as Category;
    }
  });
  if (category !== undefined) include(defaultDTypeOf(category));
  return typed ?? defaultDTypeOf(Category.floating);
}

/** The tensor behind the NumPy array of a translated program, or behind a list of them. */
export function fromArrays(data: unknown): Tensor | undefined {
  let first = data;
  for (let depth = 0; Array.isArray(first) && depth < MAX_DEPTH; depth++) first = first[0];
  return Object(first).__as_tensor__?.(data);
}

/** A new tensor from a number, nested arrays, a typed array or a tensor. */
export function fromData(given: unknown, wanted: DType | null): Tensor {
  const data = fromArrays(given) ?? given;
  if (data instanceof Tensor) return copyOf(data, wanted ?? data.dtype);
  const sizes = sizesOf(data);
  const [rows, rowSizes] = sizes.length > 0 ? [data, sizes] : [[data], [1]];
  const dtype = wanted ?? inferDType(rows, rowSizes);
  const array = allocate(dtype, numelOf(sizes));
  const isChecked = dtype.category === Category.integer;
  let position = 0;
  forEachRow(rows, rowSizes, (row) => {
    if (row instanceof dtype.ArrayType && !dtype.is_complex && !dtype.encoding && (dtype.itemsize > 2 || isChecked)) {
      array.set(row as never, position);
      position += row.length;
      return;
    }
    for (let i = 0; i < row.length; i++) {
      const value = row[i];
      const isPlain = typeof value === 'number' && (!isChecked || (value >= 0 && value < 128));
      writeElement(array, dtype, position++, isPlain ? value : elementOf(value, dtype));
    }
  });
  return new Tensor(Storage.of(array, dtype), dtype, sizes, contiguousStrides(sizes), 0);
}

/**
 * Copies a number, nested arrays, a typed array or a tensor into a new tensor.
 * Whole numbers give int64, even when written `1.0`: pass `dtype` to get floats. A typed array keeps its type.
 */
export const tensor: Sig.tensor = op(
  python('tensor(Data data, *, ScalarType? dtype=None, Device? device=None, bool? pin_memory=None) -> Tensor', {
    forward: ({ data, dtype }) => fromData(data, dtype),
    backward: null,
  }),
);

/** `tensor`, by default of this tensor's dtype. */
export const new_tensor: Sig.new_tensor = op(
  python(
    'new_tensor(Tensor self, Data data, *, ScalarType? dtype=None, Device? device=None, bool? pin_memory=None) -> Tensor',
    {
      forms: ['method'],
      forward: ({ self, data, dtype }) => fromData(data, dtype ?? self.dtype),
      backward: null,
    },
  ),
);

/** `tensor`, except that a tensor is kept, with its history, and converted only if need be. */
export const as_tensor: Sig.as_tensor = op(
  python('as_tensor(Data data, ScalarType? dtype=None, Device? device=None) -> Tensor', {
    forward({ data, dtype }) {
      const kept = fromArrays(data) ?? data;
      return kept instanceof Tensor ? kept.to(dtype ?? kept.dtype) : fromData(data, dtype);
    },
  }),
);

/** `as_tensor`, where `copy` demands or forbids a copy. */
export const asarray: Sig.asarray = op(
  python(
    'asarray(Data obj, *, ScalarType? dtype=None, Device? device=None, bool? copy=None, bool? requires_grad=None) -> Tensor',
    {
      forward({ obj, dtype, copy, requires_grad }) {
        if (copy === false) {
          checkValue(obj instanceof Tensor, "can't alias arbitrary sequence into a tensor.");
          checkValue(
            (dtype ?? obj.dtype) === obj.dtype,
            () => `can't alias tensor with dtype '${obj.dtype.scalarName}' into dtype '${dtype?.scalarName}'.`,
          );
        }
        const converted = as_tensor(obj, dtype);
        const result = copy && converted === obj ? converted.clone() : converted;
        if (requires_grad === false) return requiresGrad(result) ? result.detach() : result;
        if (requires_grad && !requiresGrad(result)) setRequiresGrad(result, true);
        return result;
      },
    },
  ),
);

/** A vector with a copy of a typed array, which stands for NumPy's. */
export const from_numpy: Sig.from_numpy = op(
  python('from_numpy(Data ndarray) -> Tensor', {
    forward({ ndarray }) {
      const shared = fromArrays(ndarray);
      if (shared) return shared.detach();
      checkType(isTypedArray(ndarray), () => `expected a typed array (got ${typeName(ndarray)})`);
      return fromData(ndarray, null);
    },
  }),
);
