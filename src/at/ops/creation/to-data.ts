import {
  type Complex,
  type Element,
  check,
  extendTensor,
  firstElement,
  packed,
  readElement,
} from '../../core/index.js';

export type Nested<Item> = Item | Nested<Item>[];

declare module '../../core/tensor.js' {
  interface Tensor {
    /**
     * The value of a tensor with one element. It is typed as a number, which it is unless the tensor is bool, complex
     * or an int64 beyond 2^53: for those, write `item<boolean>()`, `item<Complex>()` or `item<bigint>()`.
     */
    item<Value extends number | bigint | boolean | Complex = number>(): NoInfer<Value>;
    /** The elements as nested arrays. Name the type where you know the rank: `tolist<number[][]>()`. */
    tolist<List extends Nested<Element> = Nested<Element>>(): List;
  }
}

extendTensor({
  item(): Element {
    check(this.numel() === 1, () => `a Tensor with ${this.numel()} elements cannot be converted to Scalar`);
    return firstElement(this);
  },

  tolist(): Nested<Element> {
    const { storage, dtype, sizes, offset } = packed(this);
    const array = storage.read(dtype);
    let position = offset;
    const nest = (dim: number): Nested<Element> => {
      if (dim === sizes.length) return readElement(array, dtype, position++);
      const items: Nested<Element>[] = [];
      for (let i = 0; i < sizes[dim]; i++) items.push(nest(dim + 1));
      return items;
    };
    return nest(0);
  },
});
