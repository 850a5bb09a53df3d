import type { ElementwisePrimitives } from './elementwise.js';
import type { FftPrimitives } from './fft.js';
import type { IndexingPrimitives } from './indexing.js';
import type { LinalgPrimitives } from './linalg.js';
import type { MovementPrimitives } from './movement.js';
import type { NetworkPrimitives } from './network.js';
import type { RandomPrimitives } from './random.js';
import type { ReductionPrimitives } from './reduction.js';
import type { Shortcuts } from './shortcuts.js';

/**
 * What every op lowers to, and all that an adapter implements.
 *
 * - The caller checks, promotes and allocates. A primitive trusts its arguments and fills `out`, its first one.
 * - Every tensor, `out` included, may have any strides and offset, any rank, and no elements.
 * - `out` overlaps no input, except that an elementwise `out` may be exactly one of its inputs.
 * - Index tensors are int64 or int32 and in range; a negative index counts from the end.
 * - float16 and bfloat16 are computed in float32 and rounded once, into `out`.
 * - Primitives know nothing of autograd or of version counts.
 */
export interface Primitives
  extends MovementPrimitives,
    ElementwisePrimitives,
    ReductionPrimitives,
    IndexingPrimitives,
    RandomPrimitives,
    LinalgPrimitives,
    FftPrimitives,
    NetworkPrimitives,
    Shortcuts {}

/** The primitives in use. The package's entry installs them before any op runs. */
export let prims: Primitives;

export function installPrimitives(primitives: Primitives): void {
  prims = primitives;
}
