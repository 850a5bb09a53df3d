/** Autograd's record on a tensor. `autograd/history.ts` merges in the fields, so the core need not import it. */
// oxlint-disable-next-line no-empty-object-type
export interface History {}
