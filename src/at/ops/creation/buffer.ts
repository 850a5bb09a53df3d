import { setRequiresGrad } from '../../autograd/history.js';
import { Storage, Tensor, borrowed, checkType, checkValue, typeName } from '../../core/index.js';
import { type Sig, op, python } from '../../dispatch/index.js';

/**
 * A 1-d tensor over the bytes of an `ArrayBuffer` or a typed array. It shares them, unless `offset` is no multiple of the
 * element's size.
 */
export const frombuffer: Sig.frombuffer = op(
  python(
    'frombuffer(Any buffer, *, ScalarType dtype, int count=-1, int offset=0, bool requires_grad=False) -> Tensor',
    {
      forward({ buffer, dtype, count, offset, requires_grad }) {
        const view = buffer instanceof ArrayBuffer ? new Uint8Array(buffer) : buffer;
        checkType(ArrayBuffer.isView(view), () => `a bytes-like object is required, not '${typeName(buffer)}'`);
        const [{ byteLength }, { itemsize, ArrayType }] = [view, dtype];
        checkValue(
          byteLength > 0 && count !== 0,
          `both buffer length (${byteLength}) and count (${count}) must not be 0`,
        );
        checkValue(
          offset >= 0 && offset < byteLength,
          `offset (${offset} bytes) must be non-negative and no greater than buffer length (${byteLength} bytes) minus 1`,
        );
        const length = count < 0 ? (byteLength - offset) / itemsize : count;
        checkValue(
          Number.isInteger(length),
          `buffer length (${byteLength - offset} bytes) after offset (${offset} bytes) must be a multiple of element size (${itemsize})`,
        );
        checkValue(
          offset + length * itemsize <= byteLength,
          `requested buffer length (${length} * ${itemsize} bytes) after offset (${offset} bytes) must not be greater than ` +
            `actual buffer length (${byteLength} bytes)`,
        );
        const given = new Uint8Array(view.buffer, view.byteOffset + offset, length * itemsize);
        const bytes = given.byteOffset % ArrayType.BYTES_PER_ELEMENT === 0 ? given : given.slice();
        const array = new ArrayType(
          bytes.buffer as ArrayBuffer,
          bytes.byteOffset,
          bytes.length / ArrayType.BYTES_PER_ELEMENT,
        );
        const tensor = new Tensor(Storage.of(array, dtype), dtype, [length], [1], 0);
        borrowed.add(tensor.storage);
        setRequiresGrad(tensor, requires_grad);
        return tensor;
      },
    },
  ),
);
