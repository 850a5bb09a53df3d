/** Python's `numbers`, for `isinstance`. */
import { isComplex, isFloat, isReal } from '../core/index.js';
import { abstractType } from './support/abstract.js';

const AnyNumber = abstractType('Number', (value) => isReal(value) || isComplex(value));

export { AnyNumber as Complex, AnyNumber as Number };
export const Real = abstractType('Real', isReal);
export const Integral = abstractType('Integral', (value) => !isFloat(value) && isReal(value));
