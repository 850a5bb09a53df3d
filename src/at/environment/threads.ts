import { check } from '../core/errors.js';
import { threadPool } from '../core/threads.js';
import { typeName } from '../core/index.js';

let threadCount = 1;

/**
 * Sets how many threads share each large product, convolution or attention. Calls stay synchronous.
 * Where workers or shared memory are denied, as on a page that is not cross-origin isolated, it warns and there is one.
 */
export function set_num_threads(count: number): void {
  check(Number.isInteger(count), () => `set_num_threads expects an int, but got ${typeName(count)}`);
  check(count > 0, 'set_num_threads expects a positive integer');
  threadCount = threadPool.resize(count);
}

/** The number of threads in use. It starts as 1. */
export function get_num_threads(): number {
  return threadCount;
}

let interopCount = 1;

/** Records a number that changes nothing: ops run one after another. */
export function set_num_interop_threads(count: number): void {
  check(Number.isInteger(count) && count > 0, 'set_num_interop_threads expects a positive integer');
  interopCount = count;
}

/** What `set_num_interop_threads` was last given. It starts as 1. */
export const get_num_interop_threads = (): number => interopCount;
