/**
 * The arena: room in a heap for arrays that their owner frees, as tfjs frees its tensors. A kernel reads and writes
 * them where they lie. To everything else they are ordinary typed arrays.
 */
import { float32 } from '../../../../at/core/dtype.js';
import type { Tensor } from '../../../../at/core/tensor.js';
import { Heap, SCRATCH_BYTES, currentHeap, heap } from '../heap.js';
import { hasSimd } from '../support.js';
import { variants } from '../wasm/kernel.js';

/** In elements: 256 MiB, whose pages cost nothing until they are used. */
const ROOM = 2 ** 26;
/** A shorter array is copied as fast as it is leased. */
const MIN_LENGTH = 256;
/** Lets a kernel write past an array's end, and keeps the arrays from sharing cache sets. */
const SLACK = 272;

export interface Lease {
  /** It holds old values at first. */
  readonly array: Float32Array;
  release(): void;
}

class Arena {
  readonly heap: Heap;
  private used = 0;
  /** The addresses of free blocks, by the logarithm of their length. The last one is the likeliest to be in a cache. */
  private readonly vacant: number[][] = [];

  constructor(isShared: boolean) {
    this.heap = new Heap(isShared, 4 * ROOM);
  }

  lease(length: number): Lease | undefined {
    if (length < MIN_LENGTH || length > ROOM) return undefined;
    const order = 32 - Math.clz32(length - 1);
    const [vacant, span] = [(this.vacant[order] ??= []), 2 ** order + SLACK];
    if (vacant.length === 0 && this.used + span <= ROOM) vacant.push(SCRATCH_BYTES / 4 + (this.used += span) - span);
    const at = vacant.pop();
    if (at === undefined) return undefined;
    return { array: new Float32Array(this.heap.memory.buffer, 4 * at, length), release: () => void vacant.push(at) };
  }
}

const arenaFor = variants((isShared: boolean) => {
  try {
    return new Arena(isShared);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return undefined;
  }
});

/** The arena that the present threads can see. There is none without SIMD, or if the system refuses the memory. */
export const currentArena = (): Arena | undefined => (hasSimd() ? arenaFor(currentHeap.isShared) : undefined);

/** Where a contiguous tensor lies in the current heap, or 0 if it lies elsewhere. */
export function addressOf({ storage, dtype, offset }: Tensor): number {
  if (dtype !== float32 || storage.isBlank) return 0;
  const { buffer, byteOffset } = storage.read(dtype);
  return buffer === heap?.buffer ? byteOffset / 4 + offset : 0;
}
