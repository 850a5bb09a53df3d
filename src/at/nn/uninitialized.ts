/** Parameters and buffers whose sizes are not known yet. */
import { type DType, type Device, RuntimeError, type Tensor, ValueError, keepNames } from '../core/index.js';
import { type Values, signature } from '../dispatch/python-signature.js';
import { empty } from '../generated/namespaces/torch.js';
import { Buffer, Parameter } from './parameter.js';

/** What an uninitialized tensor has besides a tensor's members. */
export interface Uninitialized {
  /** Gives it sizes and memory. It is an ordinary parameter or buffer from then on. */
  materialize(...values: Values<'materialize'>): void;
}

const bindMaterialize = signature('materialize', 'int[] shape, Device? device=None, ScalarType? dtype=None');

function refuse(): never {
  throw new ValueError(
    'Attempted to use an uninitialized parameter. When using LazyModules Call `forward` with a dummy batch to ' +
      'initialize the parameters before calling torch functions',
  );
}

const BLANKS = new WeakSet<object>();

/** Hides the flags, which every op reads first. */
function markBlank(tensor: object): void {
  BLANKS.add(Object.defineProperty(tensor, 'flags', { get: refuse }));
}

/** Whether a value is a parameter or buffer that has yet to be materialized. */
export const is_lazy = (value: unknown): value is Tensor & Uninitialized => BLANKS.has(value as object);

type Remake = (tensor: Tensor, device: Device, dtype: DType) => Tensor;

/** Makes the instances of a subclass of `Parameter` or `Buffer` refuse all but conversion, copying and `materialize`. */
function withoutSizes(prototype: Tensor, remake: Remake): void {
  const standIn = ({ device, dtype }: Tensor): Tensor => empty([0], { device, dtype });
  const members: ThisType<Tensor> = {
    materialize(...values: unknown[]): void {
      const { shape, device, dtype } = bindMaterialize(values);
      const data = empty(shape, { device: device ?? this.device, dtype: dtype ?? this.dtype });
      Object.defineProperty(this, 'flags', { value: 0, writable: true });
      Object.setPrototypeOf(this, Object.getPrototypeOf(prototype));
      BLANKS.delete(this);
      this.data = data;
    },
    get data(): Tensor {
      return standIn(this);
    },
    set data({ storage, dtype }: Tensor) {
      Object.assign(this, { storage, dtype });
    },
    to(...values: Parameters<Tensor['to']>): Tensor {
      const { device, dtype } = standIn(this).to(...values);
      return remake(this, device, dtype);
    },
    __deepcopy__(): Tensor {
      return remake(this, this.device, this.dtype);
    },
    copy_(source: Tensor): Tensor {
      return is_lazy(source) ? this : refuse();
    },
    numel: refuse,
    get shape(): never {
      throw new RuntimeError(
        "Can't access the shape of an uninitialized parameter or buffer. This error usually happens in " +
          '`load_state_dict` when trying to load an uninitialized parameter into an initialized one. Call `forward` to ' +
          'initialize the parameters before accessing their attributes.',
      );
    },
    toString(): string {
      return `<${this.constructor.name}>`;
    },
  };
  Object.defineProperties(prototype, Object.getOwnPropertyDescriptors(members));
}

type Maker<Made> = new (...values: unknown[]) => Made;

const bindParameter = signature(
  'UninitializedParameter',
  'bool requires_grad=True, Device? device=None, ScalarType? dtype=None',
);

/** A parameter that a lazy module gives sizes on its first call. */
export type UninitializedParameter = Parameter & Uninitialized;
export const UninitializedParameter = class extends (Parameter as Maker<object>) {
  constructor(...values: unknown[]) {
    const { requires_grad, device, dtype } = bindParameter(values);
    super(empty([0], { device, dtype }), requires_grad);
    markBlank(this);
  }
} as unknown as new (
  ...values: Values<'UninitializedParameter'>
) => UninitializedParameter;

const bindBuffer = signature(
  'UninitializedBuffer',
  'bool requires_grad=False, Device? device=None, ScalarType? dtype=None, bool persistent=True',
);

/** A buffer that a lazy module gives sizes on its first call. */
export type UninitializedBuffer = Buffer & Uninitialized;
export const UninitializedBuffer = class extends (Buffer as Maker<object>) {
  constructor(...values: unknown[]) {
    const { persistent, ...options } = bindBuffer(values);
    super(empty([0], options), { persistent });
    markBlank(this);
  }
} as unknown as new (
  ...values: Values<'UninitializedBuffer'>
) => UninitializedBuffer;

withoutSizes(
  UninitializedParameter.prototype,
  ({ requires_grad }, device, dtype) => new UninitializedParameter(requires_grad, device, dtype),
);
withoutSizes(
  UninitializedBuffer.prototype,
  (buffer, device, dtype) =>
    new UninitializedBuffer(buffer.requires_grad, device, dtype, (buffer as Buffer).persistent),
);
keepNames({ UninitializedBuffer, UninitializedParameter });
