import { INSPECT, TypeError, extendTensor } from '../core/index.js';
import { formatTensor } from '../printing/tensor.js';

declare module '../core/tensor.js' {
  interface Tensor {
    /** The text that PyTorch prints. */
    toString(): string;
    /** What `JSON.stringify` writes: the elements as `tolist` gives them, with an int64 beyond 2^53 as text. */
    toJSON(): unknown;
  }
}

const forJSON = (value: unknown): unknown =>
  Array.isArray(value) ? value.map(forJSON) : typeof value === 'bigint' ? String(value) : value;

extendTensor({
  toString(): string {
    return formatTensor(this);
  },
  toJSON(): unknown {
    return forJSON(this.tolist());
  },
  [INSPECT](): string {
    return this.toString();
  },
  [Symbol.toPrimitive](hint: string): string {
    if (hint === 'string') return this.toString();
    throw new TypeError(
      'JavaScript operators do not work on tensors. Write a.add(b), a.sub(b), a.mul(b), a.div(b), a.pow(b), a.neg(), ' +
        'a.lt(b) or a.eq(b); a.item() gives a number, and String(a) the text.',
    );
  },
});
