/**
 * The memory that kernels work in. Tensors stay in garbage-collected arrays and pass through it a block at a time,
 * so the scratch regions have a fixed size. Packed weights lie after them. Addresses count elements of four bytes.
 */
import type { DType, ElementArray } from '../../../at/core/dtype.js';
import { MAX_PAGES } from './wasm/module.js';

const PAGE = 2 ** 14;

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
export const SCRATCH_END = region(11);

export let memory: WebAssembly.Memory;
export let isShared = false;
/** Views of `memory`. They are replaced when it grows, so keep none. */
export let heap: Float32Array;
export let heapInts: Int32Array;
let typedViews: Map<DType, ElementArray>;

function viewMemory(): void {
  heap = new Float32Array(memory.buffer);
  heapInts = new Int32Array(memory.buffer);
  typedViews = new Map();
}

/** The heap as an array that holds `dtype`. */
export function heapAs(dtype: DType): ElementArray {
  let view = typedViews.get(dtype);
  if (view === undefined) {
    const length = Math.min(heap.byteLength / dtype.ArrayType.BYTES_PER_ELEMENT, 2 ** 32 - 1);
    typedViews.set(dtype, (view = new dtype.ArrayType(memory.buffer, 0, length)));
  }
  return view;
}

const forgetters: (() => void)[] = [];

/** Calls `forget` when the memory is replaced, so that nothing keeps the old one alive. */
export function untilNewHeap(forget: () => void): void {
  forgetters.push(forget);
}

/** Starts afresh with a new memory. Only threads need a shared one, into which copies are slower. */
export function createHeap(shared: boolean): void {
  memory = new WebAssembly.Memory({ initial: Math.ceil(SCRATCH_END / PAGE), maximum: MAX_PAGES, shared });
  isShared = shared;
  for (const forget of forgetters.splice(0)) forget();
  viewMemory();
}

/** Makes the heap reach `end`, and says whether the system allowed it. */
export function growHeap(end: number): boolean {
  if (end <= heap.length) return true;
  try {
    // Growing can set off a full collection, and pages cost nothing until touched, so it takes large steps.
    memory.grow(Math.min(roundUp(end, 2 ** 25) / PAGE, MAX_PAGES) - heap.length / PAGE);
  } catch (error) {
    if (error instanceof RangeError) return false;
    throw error;
  }
  viewMemory();
  return true;
}

export function roundUp(count: number, multiple: number): number {
  return Math.ceil(count / multiple) * multiple;
}
