/** NumPy's `ndarray`, its float scalars and its dtypes, as wrappers of tensors. */
import * as at from '../../../../index.js';
import { int, tolist } from '../../../builtins/index.js';
import {
  type AnyFunction,
  type Arguments,
  type Dynamic,
  TypeError,
  ValueError,
  asFloat,
  asTuple,
  define,
  isNone,
  isTuple,
  named,
  setMember,
} from '../../../core/index.js';
import * as operators from '../../../operators/index.js';
import { format } from '../../../text/index.js';
import * as algebra from './algebra.js';
import { copy } from './creation.js';
import * as elementwise from './elementwise.js';
import { DTYPES, detached, dtypeOf, nameOf, toTensor } from './operands.js';
import { arrayRepr, arrayText } from './printing.js';
import * as reductions from './reductions.js';
import * as shaping from './shaping.js';
import { getitem, setitem } from './subscripts.js';

export class ndarray {
  /** The methods that `addMethods` attaches. */
  [method: string]: Dynamic;

  constructor(readonly tensor: at.Tensor) {}

  get shape(): number[] {
    return asTuple([...this.tensor.shape]);
  }

  get ndim(): number {
    return this.tensor.ndim;
  }

  get size(): number {
    return this.tensor.numel();
  }

  get dtype(): Dynamic {
    return SCALAR_TYPES[nameOf(this.tensor.dtype)];
  }

  get nbytes(): number {
    return this.size * this.tensor.dtype.itemsize;
  }

  get T(): ndarray {
    return this.transpose();
  }

  astype(dtype: Dynamic, copies = true): Dynamic {
    return wrapped(this.tensor.to(dtypeOf(dtype) as at.DType, { copy: copies }));
  }

  reshape(...shape: Dynamic[]): ndarray {
    return new ndarray(shaping.reshape(this, shape.length === 1 ? shape[0] : shape));
  }

  transpose(...axes: Dynamic[]): ndarray {
    return new ndarray(shaping.transpose(this, axes.length > 1 ? axes : axes[0]));
  }

  flatten(): ndarray {
    return new ndarray(copy(this).flatten());
  }

  fill(value: Dynamic): void {
    this.tensor.copy_(toTensor(value));
  }

  sort(...args: Arguments): void {
    this.tensor.copy_(reductions.sort(this, ...args));
  }

  tolist(): Dynamic {
    return tolist(this.tensor);
  }

  item(): Dynamic {
    if (this.size !== 1) throw new ValueError('can only convert an array of size 1 to a Python scalar');
    return tolist(this.tensor.reshape([]));
  }

  /** How the tensor library reads an array, or a list of them. */
  __as_tensor__(data: unknown): at.Tensor {
    return toTensor(data);
  }

  __getitem__(key: Dynamic): Dynamic {
    return wrapped(getitem(this.tensor, key));
  }

  __setitem__(key: Dynamic, value: Dynamic): void {
    setitem(this.tensor, key, value);
  }

  __len__(): number {
    if (this.ndim === 0) throw new TypeError('len() of unsized object');
    return this.tensor.size(0);
  }

  __iter__(): Dynamic[] {
    return [...this.tensor].map(wrapped);
  }

  __contains__(value: Dynamic): boolean {
    return elementwise.equal(this, value).any().item();
  }

  __bool__(): boolean {
    if (this.size === 1) return this.tensor.is_nonzero();
    throw new ValueError('The truth value of an array with more than one element is ambiguous. Use a.any() or a.all()');
  }

  __float__(): number {
    return asFloat(Number(this.item()));
  }

  __int__(): number {
    return int(this.item());
  }

  __index__(): number {
    return operators.asIndex(this.item());
  }

  __deepcopy__(): ndarray {
    return new ndarray(copy(this));
  }

  __format__(spec: string): string {
    if (this.ndim === 0) return format(this.item(), spec);
    if (spec !== '') throw new TypeError('unsupported format string passed to numpy.ndarray.__format__');
    return this.__str__();
  }

  __str__(): string {
    return arrayText(this.tensor);
  }

  __repr__(): string {
    return arrayRepr(this.tensor);
  }

  static {
    define(named('ndarray', this), { astype: 'dtype, *, copy=' });
    setMember(this, '__module__', 'numpy');
  }
}

/** Tensors, also within a list or a tuple, as NumPy's values. A 0-d one is a scalar. */
export function wrapped(value: Dynamic): Dynamic {
  if (isTuple(value)) return asTuple(value.map(wrapped));
  if (Array.isArray(value)) return value.map(wrapped);
  if (!(value instanceof at.Tensor)) return value;
  if (value.ndim > 0) return new ndarray(value);
  if (value.is_complex()) return at.Scalar.complex(value.real.item(), value.imag.item());
  if (!value.is_floating_point()) return value.item();
  return Object.setPrototypeOf(at.Scalar.float(value.item()), SCALAR_TYPES[nameOf(value.dtype)].prototype);
}

/** A function over tensors as one of NumPy's, which raises a `ValueError` where PyTorch has its `RuntimeError`. */
export const lifted =
  (fn: AnyFunction): AnyFunction =>
  (...args) => {
    try {
      return wrapped(fn(...args));
    } catch (error) {
      throw (error as Error).name === 'RuntimeError' && !args.some((arg) => arg?.requires_grad)
        ? new ValueError((error as Error).message)
        : error;
    }
  };

/** `tensor.numpy()`, which shares the tensor's memory. */
export const numpyOf = (tensor: at.Tensor, { force = false } = {}): ndarray =>
  new ndarray(detached(force ? tensor.detach() : tensor));

const { add, subtract, multiply, divide, floor_divide, mod, power, bitwise_and, bitwise_or, bitwise_xor } = elementwise;

const ARITHMETIC = {
  add,
  sub: subtract,
  mul: multiply,
  truediv: divide,
  floordiv: floor_divide,
  mod,
  pow: power,
  matmul: algebra.matmul,
  and: bitwise_and,
  or: bitwise_or,
  xor: bitwise_xor,
  lshift: elementwise.left_shift,
  rshift: elementwise.right_shift,
};

const chosen = (functions: Dynamic, names: string): Record<string, AnyFunction> =>
  Object.fromEntries(names.split(' ').map((name) => [name, functions[name]]));

function methodTable(): Record<string, AnyFunction> {
  const { equal, not_equal } = elementwise;
  return {
    ...chosen(reductions, 'sum prod mean std max min argmax argmin all any cumsum cumprod argsort'),
    ...chosen(shaping, 'ravel squeeze swapaxes repeat take diagonal'),
    ...chosen(elementwise, 'round clip nonzero conj'),
    ...chosen(algebra, 'dot trace'),
    var: reductions.variance,
    copy,
    __neg__: elementwise.negative,
    __abs__: elementwise.abs,
    __invert__: elementwise.invert,
    __eq__: (self, other) => (isNone(other) ? at.zeros(self.shape, { dtype: at.bool }) : equal(self, other)),
    __ne__: (self, other) => (isNone(other) ? at.ones(self.shape, { dtype: at.bool }) : not_equal(self, other)),
    __lt__: elementwise.less,
    __le__: elementwise.less_equal,
    __gt__: elementwise.greater,
    __ge__: elementwise.greater_equal,
  };
}

function addMethods(): void {
  const add = (name: string, method: AnyFunction) =>
    setMember(ndarray.prototype, name, function (this: unknown, ...args: Arguments) {
      return method(this, ...args);
    });
  for (const [name, fn] of Object.entries(methodTable())) add(name, lifted(fn));
  for (const [name, fn] of Object.entries(ARITHMETIC)) {
    const apply = lifted(fn);
    const withTensor = (operators as Dynamic)[/^(and|or)$/.test(name) ? `${name}_` : name];
    add(`__${name}__`, apply);
    add(`__r${name}__`, (self, other) =>
      other instanceof at.Tensor ? withTensor(other, self.tensor) : apply(other, self),
    );
    add(`__i${name}__`, (self, other) => (elementwise.store(name, self.tensor, fn(self, other)), self));
  }
}
addMethods();

/** A float scalar is a boxed Python float, which the tensor library accepts, with the members of a 0-d array. */
function scalarPrototype(Kind: AnyFunction, dtype: at.DType): object {
  const members = Object.getOwnPropertyDescriptors(ndarray.prototype);
  const isForArrays = /^(__(i(?!n[dtv])\w+|len|[gs]etitem|contains|deepcopy|eq|ne|[lg][te])__|toString)$/;
  const prototype = Object.create(at.Scalar.prototype, {
    ...Object.fromEntries(Object.entries(members).filter(([name]) => !isForArrays.test(name))),
    constructor: { value: Kind },
    tensor: {
      get() {
        return at.scalar_tensor(this.real, { dtype });
      },
    },
  });
  return Object.assign(prototype, {
    __repr__(this: ndarray): string {
      return `np.${nameOf(dtype)}(${this.__str__()})`;
    },
    __round__(this: ndarray, digits?: number): Dynamic {
      return digits === undefined ? int(this.round()) : this.round(digits);
    },
  });
}

/** `np.float32` and its like: a cast, a type for `isinstance`, and what `array.dtype` gives. */
function scalarType(name: string, stored: at.DType): Dynamic {
  const Kind = named(name, (value: Dynamic = 0) => wrapped(toTensor(value, stored).clone()));
  return Object.assign(Kind, {
    stored,
    itemsize: stored.itemsize,
    kind: name[0],
    prototype: stored.is_floating_point ? scalarPrototype(Kind, stored) : undefined,
    __instancecheck__: (value: Dynamic) => value?.constructor === Kind,
    __eq__: (other: Dynamic) => !isNone(other) && dtypeOf(other) === stored,
    __str__: () => name,
    __repr__: () => `dtype('${name}')`,
  });
}

export const SCALAR_TYPES: Readonly<Record<string, Dynamic>> = Object.fromEntries(
  Object.entries(DTYPES).map(([name, stored]) => [name, scalarType(name, stored)]),
);
