/**
 * The memory that kernels work in. Tensors stay in garbage-collected arrays and pass through it a block at a time,
 * so the scratch regions have a fixed size. Weights may lie after them. Addresses count elements of four bytes.
 */
import { type DType, type ElementArray, computeType } from '../../../at/core/dtype.js';

const PAGE_BYTES = 2 ** 16;

/** The most elements that a region holds. */
export const BLOCK = 2 ** 20;

// The slack lets a kernel run past the end of its data, and keeps the regions from sharing cache sets.
const region = (index: number): number => index * (BLOCK + 2 ** 16 + 272);

/** Never written. */
export const ZEROS = region(0);
export const FIRST = region(1);
export const SECOND = region(2);
export const THIRD = region(3);
export const FOURTH = region(4);
export const FIFTH = region(5);
export const RESULT = region(6);
/** Tables of offsets, and statistics. */
export const ROW_TABLE = region(7);
export const COLUMN_TABLE = region(8);
/** Where `load` and `store` change a block's layout. */
export const STAGING = region(9);
/** Divided among the threads. */
export const WORKSPACES = region(10);
export const SCRATCH_BYTES = 4 * region(11);

/** A memory of a fixed size, so that its views stay valid. Only threads need a shared one, into which copies are slower. */
export class Heap {
  readonly memory: WebAssembly.Memory;
  readonly floats: Float32Array;
  readonly ints: Int32Array;
  readonly views = new Map<DType, ElementArray>();
  /** The function of each compiled module that has run here. */
  readonly kernels = new Map<WebAssembly.Module, (...args: number[]) => void>();

  /** `room` is the number of bytes for weights. Pages cost nothing until they are touched. */
  constructor(
    readonly isShared: boolean,
    room = 0,
  ) {
    // Kernels read a little past an operand's end.
    const pages = Math.ceil((SCRATCH_BYTES + room) / PAGE_BYTES) + 1;
    this.memory = new WebAssembly.Memory({ initial: pages, maximum: pages, shared: isShared });
    this.floats = new Float32Array(this.memory.buffer, 0, SCRATCH_BYTES / 4);
    this.ints = new Int32Array(this.memory.buffer, 0, SCRATCH_BYTES / 4);
  }
}

/** The heap that kernels run in, and two views of it. They change together, so keep none. */
export let currentHeap: Heap;
export let heap: Float32Array;
export let heapInts: Int32Array;

/** The heap as an array that holds `dtype`. */
export function heapAs(dtype: DType): ElementArray {
  const { views, memory } = currentHeap;
  let view = views.get(dtype);
  if (view === undefined)
    views.set(dtype, (view = new dtype.ArrayType(memory.buffer, 0, SCRATCH_BYTES / dtype.ArrayType.BYTES_PER_ELEMENT)));
  return view;
}

export function useHeap(next: Heap): void {
  currentHeap = next;
  heap = next.floats;
  heapInts = next.ints;
}

/** Runs `body` in another heap, if one is given. */
export function inHeap(other: Heap | undefined, body: () => void): void {
  const usual = currentHeap;
  useHeap(other ?? usual);
  try {
    body();
  } finally {
    useHeap(usual);
  }
}

/** How many four-byte words an element takes in the heap, where it has the dtype that it is computed in. */
export const wordsOf = (dtype: DType): number => computeType(dtype).itemsize / 4;

export function roundUp(count: number, multiple: number): number {
  return Math.ceil(count / multiple) * multiple;
}
