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
  categoryOf,
  check,
  checkFits,
  checkType,
  checkValue,
  contiguousStrides,
  copyOf,
  defaultDTypeOf,
  firstElement,
  isScalar,
  newTensor,
  promoteTypes,
  uint8,
  writeElement,
} from '../../core/index.js';
import { type Sig, op, python } from '../../dispatch/index.js';
import { typeName } from '../../dispatch/signature.js';

const MAX_DEPTH = 128;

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
  const sizes: number[] = [];
  for (let level = data; isSequence(level); level = level[0]) {
    sizes.push(level.length);
    checkValue(sizes.length <= MAX_DEPTH, "too many dimensions 'list'");
  }
  return sizes;
}

/** Calls `visit` with each innermost sequence, refusing ragged data. */
function forEachRow(data: unknown, sizes: readonly number[], visit: (row: Sequence) => void, dim = 0): void {
  if (!isSequence(data)) throw new TypeError('not a sequence');
  if (data.length !== sizes[dim]) {
    throw new ValueError(`expected sequence of length ${sizes[dim]} at dim ${dim} (got ${data.length})`);
  }
  if (dim === sizes.length - 1) visit(data);
  else for (let i = 0; i < data.length; i++) forEachRow(data[i], sizes, visit, dim + 1);
}

function scalarOf(value: unknown): ScalarLike {
  if (isScalar(value)) return value;
  if (value instanceof Tensor) {
    checkValue(value.numel() === 1, 'only one element tensors can be converted to Python scalars');
    return firstElement(value);
  }
  checkType(!isSequence(value), 'must be real number, not list');
  checkType(typeof value !== 'string', "new(): invalid data type 'str'");
  check(false, `Could not infer dtype of ${typeName(value)}`);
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
      else category = Math.max(category ?? 0, categoryOf(scalarOf(value))) as Category;
    }
  });
  if (category !== undefined) include(defaultDTypeOf(category));
  return typed ?? defaultDTypeOf(Category.floating);
}

/** A new tensor from a number, nested arrays, a typed array or a tensor. */
export function fromData(data: unknown, wanted: DType | null): Tensor {
  if (data instanceof Tensor) return copyOf(data, wanted ?? data.dtype);
  const sizes = sizesOf(data);
  const [rows, rowSizes] = sizes.length > 0 ? [data, sizes] : [[data], [1]];
  const dtype = wanted ?? inferDType(rows, rowSizes);
  const array = newTensor(sizes, dtype).storage.write(dtype);
  const isChecked = dtype.category === Category.integer;
  let position = 0;
  forEachRow(rows, rowSizes, (row) => {
    if (row instanceof dtype.ArrayType && !dtype.is_complex && dtype.itemsize > 2) {
      array.set(row as never, position);
      position += row.length;
      return;
    }
    for (let i = 0; i < row.length; i++) {
      const value = scalarOf(row[i]);
      if (typeof value === 'object' && categoryOf(value) === Category.complex) {
        checkType(dtype.is_complex || dtype.category === Category.bool, 'must be real number, not complex');
      }
      if (isChecked && !(typeof value === 'number' && value >= 0 && value < 128)) checkFits(value, dtype);
      writeElement(array, dtype, position++, value);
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
