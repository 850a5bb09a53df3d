import type { Layout } from './constants.js';
import type { DType, ElementArray } from './dtype.js';
import { NotImplementedError, RuntimeError } from './errors.js';
import { placement } from './placement.js';
import type { Tensor } from './tensor.js';

/** A storage's elements, held by a backend that has its own heap. */
export interface DeviceBuffer {
  /** Copies the elements into a new array of the storage's type. */
  download(): ElementArray;
  /** The same without blocking. It settles even if the buffer is released meanwhile. */
  fetch(): Promise<ElementArray>;
  release(): void;
}

/** Counts in-place ops, so that autograd can tell that a saved tensor has changed. Aliases share one. */
export interface VersionCounter {
  version: number;
}

/** What a sparse tensor's storage has in place of elements. */
export interface SparseContents {
  readonly layout: Layout;
  readonly isCoalesced: boolean;
  /** The indices and then the values, by PyTorch's names for them. */
  parts(): Record<string, Tensor>;
}

const META_HINT = 'give a module memory with to_empty(), or with load_state_dict(state, { assign: true })';

export function allocate(dtype: DType, length: number): ElementArray {
  try {
    return new dtype.ArrayType(dtype.is_complex ? 2 * length : length);
  } catch (cause) {
    if (!(cause instanceof RangeError)) throw cause;
    throw new RuntimeError(
      `not enough memory: you tried to allocate ${BigInt(length) * BigInt(dtype.itemsize)} bytes.`,
    );
  }
}

/** A span of time at whose end its storages are freed. `memory/` decides which one a storage has. */
export interface Span {
  /** A deeper one ends sooner. */
  readonly depth: number;
  readonly isOver: boolean;
  enlist(storage: Storage): void;
  enlistIfRoom(storage: Storage): void;
}

const FREED: Span = { depth: Infinity, isOver: true, enlist() {}, enlistIfRoom() {} };

/** Where storages meet `memory/` and the adapter, which set these. */
export const lifetimes = {
  /** The span that new storages get. */
  current: null as Span | null,
  storagesMade: 0,
  /** Whether this is inside `inference_mode`. */
  isInference: false,
  /** Whether results go to a heap that the garbage collector cannot see. */
  hasOwnHeap: (): boolean => false,
  /** Told of each storage whose array would be reused if it were freed. */
  onReusable: null as ((storage: Storage) => void) | null,
  /** Told of each use of a storage that has a span. */
  onUse: null as ((storage: Storage) => void) | null,
};

/**
 * The flat memory behind tensors. It is allocated, as zeros, on first use, so a kernel that
 * builds its own result can hand it over with `adopt` and nothing is allocated twice.
 */
export class Storage implements VersionCounter {
  version = 0;
  /** Counts every write, also those hidden from autograd. A cache of the contents is stale once it moves. */
  writes = 0;
  /** A backend's copy of the elements. While both exist, it equals the host's. */
  device: DeviceBuffer | null = null;
  lifetime: Span | null = lifetimes.current;
  readonly order = lifetimes.storagesMade++;
  readonly isInference = lifetimes.isInference;
  /** Whether it is on the meta device, and so has no elements to read. */
  isMeta: boolean = placement.isMeta;
  declare sparse?: SparseContents;
  private host: ElementArray | null = null;
  /** Whether a `tf.Tensor` shows `host` too, so that a write must go to a copy. */
  private isShared = false;
  private onFree: (() => void) | null = null;

  constructor(
    readonly dtype: DType,
    /** In elements of `dtype`. */
    public length: number,
  ) {}

  static of(array: ElementArray, dtype: DType): Storage {
    const storage = new Storage(dtype, dtype.is_complex ? array.length / 2 : array.length);
    storage.host = array;
    storage.isMeta = false;
    return storage;
  }

  get nbytes(): number {
    return this.length * this.dtype.itemsize;
  }

  /** Whether `read` needs neither a download nor an allocation. */
  get isOnHost(): boolean {
    return this.host !== null;
  }

  /** Whether nothing has touched the elements yet. */
  get isBlank(): boolean {
    return this.host === null && this.device === null;
  }

  /** The memory as an array that holds `dtype`. Do not write to it. */
  read(dtype: DType): ElementArray {
    this.checkAlive();
    if (this.isMeta) throw new NotImplementedError('Cannot copy out of meta tensor; no data!', META_HINT);
    const host = (this.host ??= this.device?.download() ?? allocate(this.dtype, this.length));
    if (dtype.ArrayType === this.dtype.ArrayType) return host;
    const length = Math.floor(host.byteLength / dtype.ArrayType.BYTES_PER_ELEMENT);
    return new dtype.ArrayType(host.buffer as ArrayBuffer, host.byteOffset, length);
  }

  /** The memory as an array that holds `dtype`, to be written. */
  write(dtype: DType): ElementArray {
    if (this.isShared) this.adopt(this.read(this.dtype).slice());
    const array = this.read(dtype);
    this.replace(this.host, null);
    return array;
  }

  /** Takes `array`, of this storage's type and length, as the whole contents. */
  adopt(array: ElementArray): void {
    this.replace(array, null);
  }

  /** Forgets the contents, so that overwriting them downloads nothing. */
  clear(): void {
    this.replace(null, null);
  }

  /** Takes a backend's buffer as the whole contents. */
  adoptDevice(buffer: DeviceBuffer): void {
    this.replace(null, buffer);
  }

  /** Keeps a backend's copy of the present contents. */
  mirror(buffer: DeviceBuffer): void {
    this.device?.release();
    this.device = buffer;
    this.lifetime?.enlist(this);
  }

  /** Frees the backend's copy, unless it is the only one. */
  unmirror(): void {
    if (this.host === null) return;
    this.device?.release();
    this.device = null;
  }

  /** The memory, for someone who needs it never to change. */
  share(): ElementArray {
    this.isShared = true;
    this.onFree = null;
    return this.read(this.dtype);
  }

  /** Brings the elements to the host without blocking. */
  async fetch(): Promise<void> {
    this.checkAlive();
    while (this.host === null && this.device !== null) {
      const { writes } = this;
      const array = await this.device.fetch();
      this.checkAlive();
      if (writes === this.writes) this.host ??= array;
    }
  }

  moveTo(lifetime: Span | null): void {
    if (this.lifetime?.isOver) return;
    this.lifetime = lifetime;
    if (lifetime?.isOver) this.free();
    else if (this.device !== null) lifetime?.enlist(this);
    else if (this.onFree !== null) lifetime?.enlistIfRoom(this);
  }

  /** Calls `reuse` when the storage is freed, unless its present array has been replaced or shared by then. */
  whenFreed(reuse: () => void): void {
    this.onFree = reuse;
    this.lifetime?.enlistIfRoom(this);
    lifetimes.onReusable?.(this);
  }

  free(): void {
    this.onFree?.();
    this.onFree = null;
    this.device?.release();
    this.host = this.device = null;
    this.lifetime = FREED;
    this.writes++;
  }

  checkAlive(): void {
    if (this.lifetime === null) return;
    if (!this.lifetime.isOver) return lifetimes.onUse?.(this);
    throw new RuntimeError(
      "this tensor's memory was freed, by dispose() or at the end of the at.scope() that made it",
      'return the tensor from the scope, or pass it to at.keep()',
    );
  }

  /** Lengthens the storage to at least `nbytes`, keeping its contents and its aliases. */
  grow(nbytes: number): void {
    if (nbytes <= this.nbytes) return;
    const length = Math.ceil(nbytes / this.dtype.itemsize);
    const larger = allocate(this.dtype, length);
    larger.set(this.read(this.dtype) as never);
    this.length = length;
    this.adopt(larger);
  }

  private replace(host: ElementArray | null, device: DeviceBuffer | null): void {
    this.checkAlive();
    this.device?.release();
    if (host !== this.host) this.onFree = null;
    this.host = host;
    this.device = device;
    this.isShared = false;
    this.writes++;
    if (device !== null) this.lifetime?.enlist(this);
  }
}
