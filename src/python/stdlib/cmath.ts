/** Python's `cmath`, for phases and amplitudes. */
import { type Tensor, complex128, scalar_tensor } from '../../index.js';
import { complex } from '../builtins/index.js';
import { type Dynamic, asFloat, asTuple } from '../core/index.js';
import { abs, mul } from '../operators/index.js';

export { e, inf, nan, pi, tau } from './math.js';

const tensorOf = (value: Dynamic): Tensor => scalar_tensor(value, { dtype: complex128 });

const applying =
  (op: 'exp' | 'log' | 'sqrt' | 'sin' | 'cos') =>
  (value: Dynamic): Dynamic => {
    const { real, imag } = tensorOf(value)[op]();
    return complex(real.item(), imag.item());
  };

export const exp = applying('exp');
export const log = applying('log');
export const sqrt = applying('sqrt');
export const sin = applying('sin');
export const cos = applying('cos');

export const phase = (value: Dynamic): number => asFloat(tensorOf(value).angle().item());
export const polar = (value: Dynamic): number[] => asTuple([asFloat(Number(abs(value))), phase(value)]);
export const rect = (length: number, angle: number): Dynamic => mul(length, exp(complex(0, angle)));
