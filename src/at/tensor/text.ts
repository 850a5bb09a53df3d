import { INSPECT, TypeError, extendTensor } from '../core/index.js';
import { formatTensor } from '../printing/tensor.js';

declare module '../core/tensor.js' {
  interface Tensor {
    /** The text that PyTorch prints. */
    toString(): string;
  }
}

extendTensor({
  toString(): string {
    return formatTensor(this);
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
