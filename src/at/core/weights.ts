import { uint8 } from './dtype.js';
import type { Storage } from './storage.js';
import type { Tensor } from './tensor.js';

/** Moves a storage's elements to where products read them in place. The package's entry installs it. */
let moveHome: (storage: Storage) => void = () => {};

export function installWeightHome(move: typeof moveHome): void {
  moveHome = move;
}

/**
 * Says that a tensor will be an operand of many products. Its storage may get another array, so never call this
 * while holding the old one. It is cheapest before the elements are written.
 */
export function settle(tensor: Tensor): void {
  const { ndim, dtype, storage } = tensor;
  // Quantized matrices are bytes.
  if (ndim === 2 && (dtype.is_floating_point || dtype === uint8) && !storage.isMeta && !storage.sparse)
    moveHome(storage);
}

/** Storages whose memory is a caller's buffer too, and which therefore never move. */
export const borrowed: WeakSet<Storage> = new WeakSet();

/** More products than a training step makes with one activation. */
const USES_OF_A_WEIGHT = 8;
const uses = new WeakMap<Storage, number>();

/** Counts a product with `operand`, and takes it for a weight once it has been in many. */
export function noteOperand(operand: Tensor): void {
  const { storage } = operand;
  if (storage.length < 2 ** 12 || storage.isMeta) return;
  const count = (uses.get(storage) ?? 0) + 1;
  uses.set(storage, count);
  if (count % USES_OF_A_WEIGHT === 0) moveHome(storage);
}
