import type { Primitives } from '../../at/core/primitives/index.js';

/** The best primitives that the host has. The plain ones use them for their own conversions and bulk steps. */
export let fastest: Primitives;

export function relyOn(primitives: Primitives): void {
  fastest = primitives;
}
