import { is_grad_enabled } from '../autograd/grad-mode.js';
import {
  type Complex,
  type Dynamic,
  type Element,
  type ElementArray,
  bfloat16,
  check,
  checkType,
  computeType,
  extendTensor,
  firstElement,
  packed,
  readElement,
} from '../core/index.js';

export type Nested<Item> = Item | Nested<Item>[];

declare module '../core/tensor.js' {
  interface Tensor {
    /**
     * The value of a tensor with one element. It is typed as a number, which it is unless the tensor is bool, complex
     * or an int64 beyond 2^53: for those, write `item<boolean>()`, `item<Complex>()` or `item<bigint>()`.
     */
    item<Value extends number | bigint | boolean | Complex = number>(): NoInfer<Value>;
    /** The elements as nested arrays. Name the type where you know the rank: `tolist<number[][]>()`. */
    tolist<List extends Nested<Element> = Dynamic[]>(): List;
    /**
     * A copy of the elements in row-major order, as the dtype's typed array. bool gives a `Uint8Array`, float16 a
     * `Float32Array`, and a complex dtype alternating parts. `force` also reads a tensor that requires a gradient.
     */
    numpy<Elements extends ElementArray | Uint32Array | BigUint64Array = ElementArray>(keywords?: {
      force?: boolean;
    }): Elements;
  }
}

extendTensor({
  item(): Element {
    check(this.numel() === 1, () => `a Tensor with ${this.numel()} elements cannot be converted to Scalar`);
    check(!this.is_meta, 'Tensor.item() cannot be called on meta tensors');
    return firstElement(this);
  },

  tolist(): Nested<Element> {
    const { storage, dtype, sizes, strides, offset } = this.flags === 0 ? this : packed(this);
    const array = storage.read(dtype);
    const nest = (dim: number, position: number): Nested<Element> => {
      if (dim === sizes.length) return readElement(array, dtype, position);
      const items: Nested<Element>[] = [];
      for (let i = 0; i < sizes[dim]; i++) items.push(nest(dim + 1, position + i * strides[dim]));
      return items;
    };
    return nest(0, offset);
  },

  numpy({ force = false }: { force?: boolean } = {}): ArrayBufferView {
    const refuse = (isSo: unknown, state: string, remedy: string): void =>
      check(force || !isSo, `Can't call numpy() on Tensor that ${state}. Use tensor.${remedy}().numpy() instead.`);
    refuse(this.requires_grad && is_grad_enabled(), 'requires grad', 'detach');
    refuse(this.is_conj(), 'has conjugate bit set', 'resolve_conj');
    refuse(this.is_neg(), 'has negative bit set', 'resolve_neg');
    const { is_floating_point, encoding, scalarName } = this.dtype;
    checkType(this.dtype !== bfloat16 && !(encoding && is_floating_point), `Got unsupported ScalarType ${scalarName}`);
    const { storage, dtype, offset } = packed(this, computeType(this.dtype));
    const width = dtype.is_complex ? 2 : 1;
    const copy = storage.read(dtype).slice(width * offset, width * (offset + this.numel()));
    if (!encoding) return copy;
    return new (dtype.itemsize === 2 ? Uint16Array : dtype.itemsize === 4 ? Uint32Array : BigUint64Array)(
      copy.buffer as ArrayBuffer,
    );
  },
});
