import { isRecording } from '../autograd/grad-mode.js';
import {
  type DType,
  type Synchronous,
  Tensor,
  bfloat16,
  check,
  device,
  float16,
  float32,
  float64,
  runBlock,
  warn,
} from '../core/index.js';
import { EVERY_CALL, Mode } from '../dispatch/modes.js';
import type { Overload } from '../dispatch/overload.js';
import { type Values, signature } from '../dispatch/python-signature.js';
import type { Arguments } from '../dispatch/signature.js';
import { type Policy, policyOf } from './lookup.js';

interface Settings {
  readonly isEnabled: boolean;
  readonly dtype: DType;
  readonly isCaching: boolean;
}

/** By device type. Every tensor is on the CPU, so only that one casts. */
let settings: Readonly<Record<string, Settings | undefined>> = {};

/** The parameters that the outermost block has cast, so that a loop casts each once. */
let cache: Map<Tensor, { readonly cast: Tensor; readonly writes: number }> | null = null;

const DEVICE_TYPES = ['cpu', 'cuda', 'mtia', 'maia', 'xpu', 'ipu', 'hpu', 'xla', 'mps'];

/** Whether `autocast` knows a device type. */
export const is_autocast_available = (device_type: string): boolean => DEVICE_TYPES.includes(device(device_type).type);

/** Whether this is inside an enabled `autocast` block for the device type. */
export const is_autocast_enabled = (device_type: string = 'cuda'): boolean =>
  settings[device(device_type).type]?.isEnabled ?? false;

/** The dtype that `autocast` casts to on a device type. */
export function get_autocast_dtype(device_type: string): DType {
  const { type } = device(device_type);
  return settings[type]?.dtype ?? (type === 'cpu' ? bfloat16 : float16);
}

const isEligible = (value: unknown): value is Tensor =>
  value instanceof Tensor && value.dtype.is_floating_point && value.dtype !== float64;

function castCached(tensor: Tensor, dtype: DType, isCaching: boolean): Tensor {
  if (
    !isCaching ||
    tensor.dtype !== float32 ||
    !tensor.requires_grad ||
    !tensor.is_leaf ||
    tensor._base ||
    tensor.parts
  ) {
    return tensor.to(dtype);
  }
  const { cast, writes } = cache?.get(tensor) ?? {};
  const isFresh = cast?.dtype === dtype && writes === tensor.storage.writes && !cast.storage.lifetime?.isOver;
  if (isFresh && cast.requires_grad === isRecording()) return cast;
  const made = tensor.to(dtype);
  cache?.set(tensor, { cast: made, writes: tensor.storage.writes });
  return made;
}

function widestOf(tensors: readonly Tensor[], lower: DType): DType {
  let widest = lower;
  for (const { dtype } of tensors) {
    check(
      widest === float32 || dtype === float32 || dtype === lower,
      'Unexpected floating ScalarType in at::autocast::prioritize',
    );
    if (dtype === float32) widest = float32;
  }
  return widest;
}

function castArguments({ schema }: Overload, args: Arguments, policy: Policy): Arguments {
  const { dtype: lower, isCaching } = settings.cpu as Settings;
  const given = schema.tensorNames.flatMap((name) => args[name]).filter(isEligible);
  const dtype = policy === 'widest' ? widestOf(given, lower) : policy === 'lower' ? lower : float32;
  const cast = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(cast);
    return isEligible(value) && value.dtype !== dtype ? castCached(value, dtype, isCaching) : value;
  };
  return { ...args, ...Object.fromEntries(schema.tensorNames.map((name) => [name, cast(args[name])])) };
}

const autocastMode: Mode = /* @__PURE__ */ new Mode('autocast', 0, ({ overload, args, isInplace }, passOn) => {
  const writes = isInplace || Boolean(args.out);
  const policy = writes ? undefined : policyOf(overload, args);
  // A composite that the table leaves out is cast op by op, as in PyTorch.
  if (policy === undefined && !writes && overload.definition.backward === undefined) return passOn(args);
  return autocastMode.suspended(() => passOn(policy ? castArguments(overload, args, policy) : args));
});

function withSettings<Result>(wanted: typeof settings, body: () => Result): Result {
  const before = { settings, cache };
  settings = wanted;
  cache ??= new Map();
  try {
    return autocastMode.wakingOn(wanted.cpu?.isEnabled ? EVERY_CALL : 0, body);
  } finally {
    ({ settings, cache } = before);
  }
}

/** Gives a function that runs its block with the settings that hold now. */
export function captureAutocast(): <Result>(body: () => Result) => Result {
  const now = settings;
  return (body) => withSettings(now, body);
}

const bind = signature(
  'autocast',
  'str device_type, ScalarType? dtype=None, bool enabled=True, bool? cache_enabled=None',
);

/** Why PyTorch would turn autocast off, if it would. */
function objectionTo(type: string, dtype: DType): string | null {
  if (type === 'cuda') return 'CUDA is not available or torch_xla is imported. Disabling autocast.';
  if (dtype === bfloat16 || dtype === float16) return null;
  const name = type.toUpperCase();
  return (
    `In ${name} autocast, but the target dtype is not supported. Disabling autocast.\n` +
    `${name} Autocast only supports dtypes of torch.bfloat16, torch.float16 currently.`
  );
}

export function withAutocast<Result>(values: readonly unknown[], body: () => Result): Result {
  const { device_type: type, enabled, cache_enabled, ...given } = bind(values);
  check(is_autocast_available(type), `User specified an unsupported autocast device_type '${type}'`);
  const dtype = given.dtype ?? get_autocast_dtype(type);
  const objection = enabled ? objectionTo(type, dtype) : null;
  if (objection !== null) warn(objection);
  const isCaching = cache_enabled ?? settings[type]?.isCaching ?? true;
  return withSettings({ ...settings, [type]: { isEnabled: enabled && objection === null, dtype, isCaching } }, body);
}

/**
 * Runs the last argument, a function, in mixed precision: products and convolutions in bfloat16 or `dtype`, and ops that
 * need range in float32. For `'cuda'` it warns and runs in float32, as PyTorch does where there is no CUDA.
 *
 * ```ts
 * const loss = at.autocast('cpu', () => F.mse_loss(model(x), y));
 * ```
 */
export function autocast<Result>(...values: [...Values<'autocast'>, body: () => Synchronous<Result>]): Result {
  return runBlock('autocast', values.at(-1) as () => Result, (block) => withAutocast(values.slice(0, -1), block));
}
