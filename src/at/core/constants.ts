export const INSPECT: unique symbol = Symbol.for('nodejs.util.inspect.custom');

/** A named constant that prints as it does in Python, such as `torch.strided`. */
export abstract class Constant<Name extends string = string> {
  constructor(readonly name: Name) {}

  toString(): string {
    return `torch.${this.name}`;
  }

  /** @internal */
  [INSPECT](): string {
    return this.toString();
  }
}

/** How a tensor's elements are stored. The block layouts, `sparse_bsr` and `sparse_bsc`, are not implemented. */
export class Layout extends Constant<'strided' | `sparse_${'coo' | 'csr' | 'csc' | 'bsr' | 'bsc'}`> {}

/** The order of a tensor's dimensions in memory. */
export class MemoryFormat extends Constant<
  'contiguous_format' | 'preserve_format' | 'channels_last' | 'channels_last_3d'
> {}

export const strided: Layout = new Layout('strided');
export const sparse_coo: Layout = new Layout('sparse_coo');
export const sparse_csr: Layout = new Layout('sparse_csr');
export const sparse_csc: Layout = new Layout('sparse_csc');
export const sparse_bsr: Layout = new Layout('sparse_bsr');
export const sparse_bsc: Layout = new Layout('sparse_bsc');

export const contiguous_format: MemoryFormat = new MemoryFormat('contiguous_format');
export const preserve_format: MemoryFormat = new MemoryFormat('preserve_format');
export const channels_last: MemoryFormat = new MemoryFormat('channels_last');
export const channels_last_3d: MemoryFormat = new MemoryFormat('channels_last_3d');
