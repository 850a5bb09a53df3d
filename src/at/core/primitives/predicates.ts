const PREDICATES = ['isnan', 'signbit', 'eq', 'ne', 'lt', 'le', 'gt', 'ge'];

/** Whether a unary or binary op gives bools, whatever it is given. */
export const isPredicate = (op: string): boolean => PREDICATES.includes(op);
