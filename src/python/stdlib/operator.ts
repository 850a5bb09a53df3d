/** Python's `operator`. */
import { getattr, invoke } from '../builtins/index.js';
import { type AnyFunction, type Arguments, type Dynamic, asTuple } from '../core/index.js';
import { bool, getitem } from '../operators/index.js';

export {
  abs,
  add,
  add as __add__,
  add as concat,
  and_,
  asIndex as index,
  bool as truth,
  contains,
  delitem,
  eq,
  floordiv,
  ge,
  getitem,
  gt,
  iadd,
  iand,
  ifloordiv,
  imul,
  invert,
  ior,
  isub,
  itruediv,
  le,
  lshift,
  lt,
  matmul,
  mod,
  mul,
  mul as __mul__,
  ne,
  neg,
  or_,
  pos,
  pow,
  rshift,
  setitem,
  sub,
  truediv,
  xor,
} from '../operators/index.js';

export const not_ = (value: Dynamic): boolean => !bool(value);

const getter =
  (get: AnyFunction) =>
  (...keys: Dynamic[]): AnyFunction =>
  (value) =>
    keys.length === 1 ? get(value, keys[0]) : asTuple(keys.map((key) => get(value, key)));

export const itemgetter = getter(getitem);
export const attrgetter = getter((value, path: string) =>
  path.split('.').reduce((owner, name) => getattr(owner, name), value),
);

export const methodcaller =
  (name: string, ...args: Arguments): AnyFunction =>
  (value) =>
    invoke(value, name, ...args);
