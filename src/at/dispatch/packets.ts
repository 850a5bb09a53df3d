export type OpFunction = (...values: unknown[]) => unknown;

/** What `at.ops.aten` holds under a name: a function over all the overloads, with each one as a property. */
export const atenPackets: Record<string, OpFunction & Record<string, OpFunction>> = Object.create(null);
