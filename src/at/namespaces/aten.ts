import { type AtenOps, atenPackets } from '../generated/packets.js';

/** Ops by their ATen names and overloads, such as `at.ops.aten.add.Tensor`. */
export const ops: { readonly aten: AtenOps } = { aten: atenPackets as unknown as AtenOps };
