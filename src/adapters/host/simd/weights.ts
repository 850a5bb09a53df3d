/**
 * Gives weights a home inside a heap, so that a product reads them where they lie and they are held only once.
 * They keep their dtype and their layout, and to everything else they are ordinary typed arrays. Only the newest can
 * give its room back. The garbage collector takes a whole heap when the last array in it has gone.
 */
import { type DType, float16 } from '../../../at/core/dtype.js';
import type { Storage } from '../../../at/core/storage.js';
import type { Tensor } from '../../../at/core/tensor.js';
import { borrowed } from '../../../at/core/weights.js';
import { formatOf } from './convert.js';
import { Heap, SCRATCH_BYTES, currentHeap, roundUp } from './heap.js';
import { hasSimd } from './support.js';
import { FINITE_F16 } from './wasm/halves.js';
import type { Format } from './wasm/lanes.js';

/** A smaller weight is copied in for each product, and so is a larger one, which would pass the kernels' addresses. */
const [MIN_BYTES, MAX_BYTES] = [2 ** 14, 2 ** 31 - 2 ** 26];
/**
 * A heap has room for several weights like its first, within these bounds. Small heaps are freed sooner, but a browser
 * allows only about a hundred.
 */
const [MIN_ROOM, MAX_ROOM] = [2 ** 25, 2 ** 27];

interface Place {
  readonly home: Heap;
  readonly room: number;
  used: number;
}

const homes = new WeakMap<ArrayBufferLike, Heap>();
/** The heap that is being filled with each dtype. Kept apart, a converted model's old weights hold no new ones' heap. */
const filling = new Map<DType, Place>();

/** The heap that holds an array. */
export const homeOf = ({ buffer }: ArrayBufferView): Heap | undefined => homes.get(buffer);

/** Whether a storage has no home, or one that threads which have started since cannot see. */
function needsHome(storage: Storage): boolean {
  const home = storage.isOnHost ? homeOf(storage.read(storage.dtype)) : undefined;
  return home === undefined || (currentHeap.isShared && !home.isShared);
}

/** The system has refused a memory, which takes it several full collections. */
let isRefused = false;

/** Moves a storage into a heap. Where it cannot, products go on copying it in. */
export function moveHome(storage: Storage): void {
  const { dtype, nbytes } = storage;
  const fits = nbytes >= MIN_BYTES && nbytes <= MAX_BYTES && storage.device === null && !borrowed.has(storage);
  if (!fits || isRefused || !hasSimd() || !needsHome(storage)) return;
  let place = filling.get(dtype);
  if (place === undefined || place.used + nbytes > place.room || place.home.isShared !== currentHeap.isShared) {
    const room = Math.max(nbytes, MIN_ROOM, Math.min(4 * nbytes, MAX_ROOM));
    try {
      place = { home: new Heap(currentHeap.isShared, room), used: 0, room };
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      isRefused = true;
      return;
    }
    homes.set(place.home.memory.buffer, place.home);
    if (room <= MAX_ROOM) filling.set(dtype, place);
  }
  settleIn(place, storage);
}

function settleIn(place: Place, storage: Storage): void {
  const { dtype, nbytes, length, isBlank } = storage;
  const [start, end] = [place.used, (place.used += roundUp(nbytes, 64))];
  const array = new dtype.ArrayType(place.home.memory.buffer, SCRATCH_BYTES + start, length);
  if (!isBlank) array.set(storage.read(dtype) as never);
  storage.adopt(array);
  // Layers that are each made, converted and freed in turn then use the same pages.
  if (isBlank)
    storage.whenFreed(() => {
      if (place.used !== end) return;
      new Uint8Array(array.buffer, array.byteOffset, nbytes).fill(0);
      place.used = start;
    });
}

/** What is known of float16 weights, for as long as nothing writes to them. */
const inspected = new WeakMap<Storage, { writes: number; uses: number; isFinite?: boolean }>();
/** More than a training step makes between two writes. */
const USES_BEFORE_INSPECTION = 4;

function areFinite(halves: Uint16Array): boolean {
  for (let i = 0; i < halves.length; i++) if ((halves[i] & 0x7c00) === 0x7c00) return false;
  return true;
}

/** The format in which a product reads `weight` where it lies. */
export function formatOfWeight(weight: Tensor): Format {
  const { storage, dtype } = weight;
  if (dtype === float16 && weight.numel() >= storage.length) {
    const known = inspected.get(storage);
    if (known?.writes !== storage.writes) inspected.set(storage, { writes: storage.writes, uses: 1 });
    else if (++known.uses > USES_BEFORE_INSPECTION) known.isFinite ??= areFinite(storage.read(dtype) as Uint16Array);
    if (inspected.get(storage)?.isFinite) return FINITE_F16;
  }
  return formatOf(dtype);
}
