/** NumPy's arrays and scalars. */
import { Scalar, Tensor, firstElement, narrowInt64, permuted } from '../../core/index.js';
import { dataViewOf } from '../bytes.js';
import { arrayFromBytes, nested } from '../numpy.js';
import { isCount } from '../refusal.js';
import { checkedSizes } from '../tensors.js';
import { type Builders, bytesFrom, expect, listOf } from './builder.js';
import { Pending } from './values.js';

/** A dtype's value, once built, is NumPy's short name for it, such as `<f4`. */
function typeOf(dtype: unknown): string {
  expect(dtype instanceof Pending && typeof dtype.value === 'string');
  return dtype.value;
}

function newArray(sizes: unknown, dtype: unknown, isFortran: unknown, data: unknown): unknown {
  const type = typeOf(dtype);
  if (/^.O/.test(type)) return nested(listOf(data), checkedSizes(sizes, 'a NumPy array'), false);
  return arrayFromBytes({ type, sizes, isFortran: Boolean(isFortran) }, () => bytesFrom(data));
}

export const NUMPY_BUILDERS: Builders = {
  'numpy.dtype': ([code]) =>
    new Pending('a NumPy dtype', (state) => {
      const [, order] = listOf(state);
      expect(typeof code === 'string' && typeof order === 'string');
      return order + code;
    }),
  'numpy.core.multiarray._reconstruct': () =>
    new Pending('a NumPy array', (state) => {
      const [, sizes, dtype, isFortran, data] = listOf(state);
      return newArray(sizes, dtype, isFortran, data);
    }),
  'numpy.core.numeric._frombuffer': ([data, dtype, sizes, order, axes = null]) => {
    expect(order === 'C' || order === 'F' || order === 'K');
    const array = newArray(sizes, dtype, order === 'F', data);
    if (axes === null) return array;
    const dims = listOf(axes);
    expect(array instanceof Tensor && dims.every(isCount));
    expect(dims.length === array.ndim && dims.every((_, dim) => dims.includes(dim)));
    return permuted(array, dims);
  },
  'numpy.core.multiarray.scalar': ([dtype, data]) => {
    if (typeOf(dtype).endsWith('u8')) {
      expect(bytesFrom(data).length === 8);
      return narrowInt64(dataViewOf(bytesFrom(data)).getBigUint64(0, typeOf(dtype) !== '>u8'));
    }
    const array = newArray([], dtype, false, data);
    if (!(array instanceof Tensor)) return array;
    const value = firstElement(array);
    return typeof value === 'object' ? Scalar.complex(value.real, value.imag) : value;
  },
};
