export { type Described, isAbsent, saving, savingLater, zeroGradient } from '../autograd/derivative.js';
export type * as Sig from '../generated/signatures.js';
export { namedTuple } from './call.js';
export { alias, aten, atenOf, op, python, pythonOf } from './declare.js';
export { checkResultShape, overwrite, resize } from './mutation.js';
export type { Definition, Form, Overload } from './overload.js';
