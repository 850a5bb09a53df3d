import {
  CPU,
  type Device,
  type Layout,
  META,
  type Storage,
  Tensor,
  checkType,
  extendTensor,
  range,
  strided,
  typeName,
} from '../core/index.js';

const addresses = new WeakMap<Storage, number>();
let nextAddress = 4096;

function addressOf(storage: Storage): number {
  if (!addresses.has(storage)) {
    addresses.set(storage, nextAddress);
    nextAddress += 64 * (Math.floor(storage.nbytes / 64) + 1);
  }
  return addresses.get(storage) as number;
}

/** A description of the memory behind a tensor and its views. */
export interface UntypedStorage {
  readonly device: Device;
  nbytes(): number;
  size(): number;
  /** A made-up address, which is equal for tensors that share memory. */
  data_ptr(): number;
}

declare module '../core/tensor.js' {
  interface Tensor {
    /** The CPU device, or else `meta`: tfjs decides where work runs. */
    readonly device: Device;
    /** `strided`, or the layout of a sparse tensor. */
    readonly layout: Layout;
    readonly is_cpu: boolean;
    readonly is_cuda: boolean;
    readonly is_mps: boolean;
    readonly is_meta: boolean;
    /** Whether the layout is `sparse_coo`. */
    readonly is_sparse: boolean;
    readonly is_sparse_csr: boolean;
    readonly is_quantized: boolean;
    readonly is_nested: boolean;
    /** Bytes per element. */
    readonly itemsize: number;
    /** The bytes that the elements would take side by side. */
    readonly nbytes: number;
    /** Bytes per element. */
    element_size(): number;
    /** The number of elements. */
    nelement(): number;
    /** The number of dimensions. */
    ndimension(): number;
    /** The dimensions from the outermost in memory to the innermost. */
    dim_order(): number[];
    /** Always -1, as for a tensor on the CPU. */
    get_device(): number;
    /** Always false. */
    is_pinned(): boolean;
    /** The tensor itself. */
    pin_memory(): Tensor;
    /** The tensor itself, since there are no other processes to share it with. */
    share_memory_(): Tensor;
    /** A made-up address of the first element, for telling whether tensors share memory. */
    data_ptr(): number;
    /** The memory behind the tensor. */
    untyped_storage(): UntypedStorage;
  }
}

const FIXED = {
  is_cuda: false,
  is_mps: false,
  is_quantized: false,
  is_nested: false,
};

extendTensor(Object.freeze(FIXED));

extendTensor({
  get device(): Device {
    return this.is_meta ? META : CPU;
  },
  get layout(): Layout {
    return this.storage.sparse?.layout ?? strided;
  },
  get is_sparse(): boolean {
    return this.layout.name === 'sparse_coo';
  },
  get is_sparse_csr(): boolean {
    return this.layout.name === 'sparse_csr';
  },
  get is_meta(): boolean {
    return this.storage.isMeta;
  },
  get is_cpu(): boolean {
    return !this.is_meta;
  },
  get itemsize(): number {
    return this.dtype.itemsize;
  },
  get nbytes(): number {
    return this.numel() * this.dtype.itemsize;
  },
  element_size(): number {
    return this.dtype.itemsize;
  },
  nelement(): number {
    return this.numel();
  },
  ndimension(): number {
    return this.ndim;
  },
  dim_order(): number[] {
    const { sizes, strides } = this;
    return range(this.ndim).sort((a, b) => (this.is_contiguous() ? 0 : strides[b] - strides[a] || sizes[b] - sizes[a]));
  },
  get_device: (): number => -1,
  is_pinned: (): boolean => false,
  pin_memory(): Tensor {
    return this;
  },
  share_memory_(): Tensor {
    return this;
  },
  data_ptr(): number {
    return this.numel() === 0 ? 0 : addressOf(this.storage) + this.offset * this.dtype.itemsize;
  },
  untyped_storage(): UntypedStorage {
    const { storage } = this;
    const nbytes = (): number => storage.nbytes;
    return { device: this.device, nbytes, size: nbytes, data_ptr: () => addressOf(storage) };
  },
});

/** Whether a value is a tensor. */
export function is_tensor(value: unknown): value is Tensor {
  return value instanceof Tensor;
}

/** A shape, which is a read-only array. */
export type Size = readonly number[];

/** A shape, which is a read-only array. */
export function Size(sizes: Iterable<number> = []): Size {
  const items = [...sizes];
  items.forEach((size, i) =>
    checkType(
      Number.isInteger(size),
      () => `torch.Size() takes an iterable of 'int' (item ${i} is '${typeName(size)}')`,
    ),
  );
  return Object.freeze(items);
}
