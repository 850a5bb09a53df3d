// Wrappers that make an `autograd.Function` follow `autocast`.
import { type DType, type Dynamic, Tensor, checkValue, float64, mapLeaves } from '../core/index.js';
import { get_autocast_dtype, is_autocast_enabled, withAutocast } from './autocast.js';

type Method = (ctx: Dynamic, ...args: Dynamic[]) => unknown;

/** The arguments of the `autocast` in which each context's `forward` ran. */
const forwardSettings = new WeakMap<object, [device_type: string, dtype: DType, enabled: boolean]>();

/** Wraps a Function's `forward`. With `cast_inputs`, inside `autocast` it gets inputs of that dtype and runs without it. */
export function custom_fwd<Forward extends Method>(
  fwd: Forward,
  { device_type, cast_inputs = null }: { device_type: string; cast_inputs?: DType | null },
): Forward {
  checkValue(typeof device_type === 'string', 'Expected `device_type` of type `str`');
  const cast = (value: unknown): unknown =>
    value instanceof Tensor && value.dtype.is_floating_point && value.dtype !== float64
      ? value.to(cast_inputs as DType)
      : value;
  return function (this: unknown, ctx, ...args) {
    const isEnabled = is_autocast_enabled(device_type);
    forwardSettings.set(ctx, [device_type, get_autocast_dtype(device_type), isEnabled && cast_inputs === null]);
    if (!isEnabled || cast_inputs === null) return fwd.call(this, ctx, ...args);
    return withAutocast([device_type, null, false], () => fwd.call(this, ctx, ...(mapLeaves(args, cast) as unknown[])));
  } as Forward;
}

/** Wraps a Function's `backward`, so that it runs in the precision that `forward` ran in. */
export function custom_bwd<Backward extends Method>(bwd: Backward, _keywords: { device_type: string }): Backward {
  return function (this: unknown, ctx, ...grads) {
    const settings = forwardSettings.get(ctx);
    checkValue(settings, 'custom_bwd needs a forward that is wrapped in custom_fwd');
    return withAutocast(settings, () => bwd.call(this, ctx, ...grads));
  } as Backward;
}
