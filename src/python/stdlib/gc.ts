/** Python's `gc`. JavaScript collects when it sees fit. */
export const collect = (): number => 0;
