// A tensor on the meta device has sizes and a dtype, and no data. Ops on one run their checks and skip their primitives.
import {
  CPU,
  type Device,
  Flag,
  META,
  type Primitives,
  RuntimeError,
  Tensor,
  installPrimitives,
  newTensor,
  placement,
  prims,
} from '../core/index.js';
import { type Call, EVERY_CALL, Mode } from './modes.js';
import type { Arguments } from './signature.js';

export const isMetaDevice = (device: unknown): boolean => (device as Device | null)?.type === META.type;

const isMeta = (tensor: Tensor): boolean => tensor.storage.isMeta;

/** `nonzero` alone makes its result, whose size is in the data. */
const SKIPPED = new Proxy({} as Primitives, {
  get: (_, name) => (first: Tensor) => name !== 'nonzero' || first.storage.read(first.dtype),
});

/** A factory may build its result on the host. */
function withoutData(made: Tensor): Tensor {
  return isMeta(made) ? made : newTensor(made.sizes, made.dtype, made.strides).requires_grad_(made.requires_grad);
}

function onMeta(run: () => unknown): unknown {
  const real = prims;
  installPrimitives(SKIPPED);
  placement.isMeta = true;
  try {
    return metaMode.suspended(run);
  } finally {
    placement.isMeta = false;
    installPrimitives(real);
  }
}

/** A result without data must not pass for one of real operands, nor be written to one. */
function checkOneDevice({ overload: { name }, args, isInplace }: Call, tensors: Tensor[]): void {
  const written = [args.out ?? (isInplace ? tensors[0] : [])].flat() as Tensor[];
  const isReal = (tensor: Tensor): boolean => !isMeta(tensor) && tensor.ndim > 0 && tensor.dtype.is_floating_point;
  const isMixed = !/^(copy|to)$|_as$/.test(name) && tensors.some(isMeta) && tensors.some(isReal);
  if (!isMixed && written.every(isMeta)) return;
  if (name === 'copy') tensors[1].storage.read(tensors[1].dtype);
  const [found, expected] = isMeta(written[0] ?? tensors[0]) ? ['cpu', 'meta'] : ['meta', 'cpu'];
  throw new RuntimeError(`Tensor on device ${found} is not on the expected device ${expected}!`);
}

function handle(call: Call, passOn: (args: Arguments) => unknown): unknown {
  const { args, overload } = call;
  const { schema, name } = overload;
  const tensors = schema.tensorNames.flatMap((key) => args[key] ?? []).filter((one) => one instanceof Tensor);
  // In `to(other)` and `view_as(other)`, one tensor alone decides.
  const deciding =
    name === 'to' || name === 'type_as' ? tensors.slice(-1) : name.endsWith('_as') ? [tensors[0]] : tensors;
  const isByDefault = tensors.length === 0 && schema.takesDevice;
  const device = args.device ?? (name === 'cpu' || name === 'cuda' ? CPU : null);
  if (device ? isMetaDevice(device) : isByDefault || deciding.some(isMeta)) {
    checkOneDevice(call, tensors);
    return onMeta(() => (schema.takesDevice ? withoutData(passOn(args) as Tensor) : passOn(args)));
  }
  // `zeros_like` and its kin want only the geometry. A conversion wants the data, and fails when it reads them.
  const { self } = args;
  const isModel = self instanceof Tensor && isMeta(self) && /_like$|^new_/.test(name);
  const given = isModel ? { ...args, self: newTensor(self.sizes, self.dtype, self.strides) } : args;
  return metaMode.wakingOn(Flag.meta, () => passOn(given));
}

const metaMode: Mode = new Mode('meta', Flag.meta, handle);

/** Whether factories make meta tensors unless they are given a device. */
export const isMetaByDefault = (): boolean => metaMode.wakers === EVERY_CALL;

export function setDefaultDevice(device: Device | null): void {
  metaMode.wakeOn(isMetaDevice(device) ? EVERY_CALL : Flag.meta);
}

export function withDefaultDevice<Result>(device: Device | null, body: () => Result): Result {
  return device === null ? body() : metaMode.wakingOn(isMetaDevice(device) ? EVERY_CALL : Flag.meta, body);
}
