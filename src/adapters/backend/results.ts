/** The memory of kernels' results. It comes from the arena where that has room, and goes back when tfjs disposes of it. */
import type { DataType, TypedArray } from '@tensorflow/tfjs-core';
import { type DType, float32 } from '../../at/core/dtype.js';
import type { Shape } from '../../at/core/shape.js';
import type { Storage } from '../../at/core/storage.js';
import { type Tensor, newTensor } from '../../at/core/tensor.js';
import { type Lease, currentArena } from '../host/simd/arena/memory.js';
import { inHeap } from '../host/simd/heap.js';

/** The leases that the running kernel has taken, and that no `Result` has yet. */
const leases = new Map<Storage, Lease>();

/** A contiguous tensor for a kernel to fill. It holds old values, and lasts as long as `inArena` unless tfjs gets it. */
export function fresh(sizes: Shape, dtype: DType = float32): Tensor {
  const tensor = newTensor(sizes, dtype);
  const lease = dtype === float32 && currentArena()?.lease(tensor.numel());
  if (lease) {
    tensor.storage.adopt(lease.array);
    leases.set(tensor.storage, lease);
  }
  return tensor;
}

function releaseLeases(): void {
  for (const lease of leases.values()) lease.release();
  leases.clear();
}

export function inArena(kernel: () => void): void {
  try {
    inHeap(currentArena()?.heap, kernel);
  } finally {
    if (leases.size > 0) releaseLeases();
  }
}

/** As on stock cpu, a tensor that nobody disposes of is freed by the garbage collector. */
const forgotten = new FinalizationRegistry<Lease>((lease) => lease.release());

/** The backend's record of a tensor that one of our kernels made. */
export class Result {
  refCount = 1;
  array: TypedArray;
  private lease?: Lease;

  constructor(
    { storage }: Tensor,
    readonly dtype: DataType,
  ) {
    const lease = leases.get(storage);
    this.array = storage.share() as TypedArray;
    if (this.array !== lease?.array) return;
    leases.delete(storage);
    forgotten.register(this, (this.lease = lease), this);
  }

  /** What stock kernels and users see. They may keep it, so it leaves the arena first. */
  get values(): TypedArray {
    if (this.lease) this.values = this.array.slice();
    return this.array;
  }

  set values(array: TypedArray) {
    this.release();
    this.array = array;
  }

  release(): void {
    if (this.lease === undefined) return;
    forgotten.unregister(this);
    this.lease.release();
    this.lease = undefined;
  }
}
