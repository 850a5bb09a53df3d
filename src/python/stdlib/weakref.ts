/** Python's `weakref`. These hold their objects, since JavaScript does not say when one is freed. */
import type { Dynamic } from '../core/index.js';

export { dict as WeakKeyDictionary, dict as WeakValueDictionary, set as WeakSet } from '../builtins/index.js';

export const ref = (target: Dynamic) => (): Dynamic => target;
export const proxy = (target: Dynamic): Dynamic => target;
