/** NumPy's `testing`. Its messages are shorter than NumPy's. */
import { AssertionError, type Dynamic, def } from '../core/index.js';
import { allclose } from './support/numpy/elementwise.js';

export const assert_allclose = def(
  'assert_allclose(actual, desired, rtol=, atol=, equal_nan=, err_msg=)',
  (actual: Dynamic, desired: Dynamic, rtol = 1e-7, atol = 0, equal_nan = true, message = ''): void => {
    if (allclose(actual, desired, rtol, atol, equal_nan).item()) return;
    throw new AssertionError(`\nNot equal to tolerance rtol=${rtol}, atol=${atol}\n${message}`);
  },
);

export const assert_array_equal = def(
  'assert_array_equal(actual, desired, err_msg=)',
  (actual: Dynamic, desired: Dynamic, message = ''): void => {
    if (!allclose(actual, desired, 0, 0, true).item()) throw new AssertionError(`\nArrays are not equal\n${message}`);
  },
);
