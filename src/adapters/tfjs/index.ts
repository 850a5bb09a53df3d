// Decides for each call of a primitive whether tfjs ops can be trusted with it.
import * as tf from '@tensorflow/tfjs-core';
import {
  type DType,
  type Primitives,
  Tensor,
  bool,
  float32,
  int32,
  int64,
  isReducedFloat,
  tallies,
} from '../../at/core/index.js';
import { copyAs } from '../host/movement.js';
import { isDeviceOnly } from './buffer.js';
import { NO_SUCH_OP, elementwise } from './elementwise.js';
import { indexing } from './indexing.js';
import { LOST, isLost } from './loss.js';
import { movement } from './movement.js';
import { network } from './network.js';
import { reduction } from './reduction.js';
import { attempt, checkRoom, declineUnless } from './session.js';
import type { Trust } from './trust.js';
import { windows } from './windows.js';

export type PrimitiveName = keyof Primitives;

const lowerings: Partial<Primitives> = {
  ...movement,
  ...elementwise,
  ...reduction,
  ...indexing,
  ...network,
  ...windows,
};

/** The 16-bit floats take several kernels to round, which pays only where reading back would stall. */
const isTfjsType = (dtype: DType, { memory }: Trust): boolean =>
  [float32, bool, int64, int32].includes(dtype) || (memory === 'gpu' && isReducedFloat(dtype));

/** The tensors among a primitive's arguments, which may be in a list or in its settings. */
function tensorsIn(args: readonly unknown[]): Tensor[] {
  const values = args.flatMap((arg) =>
    arg instanceof Tensor || Object(arg) !== arg ? arg : Object.values(arg as object),
  );
  return values.filter((value) => value instanceof Tensor);
}

function checkOperands(name: PrimitiveName, tensors: readonly Tensor[], trust: Trust): void {
  const { memory } = trust;
  declineUnless(memory !== 'gpu' || !isLost(tf.getBackend()), LOST);
  const foreign = tensors.find(({ dtype }) => !isTfjsType(dtype, trust));
  declineUnless(!foreign, `tfjs has no ${foreign?.dtype.name}`);
  const counts = tensors.map((tensor) => tensor.numel());
  declineUnless(name === 'concat' ? counts[0] > 0 : !counts.includes(0), 'tfjs mishandles empty tensors');
  if (!tensors.some(({ storage }) => isDeviceOnly(storage))) {
    declineUnless(
      tensors.some(({ dtype }) => dtype.is_floating_point),
      'integers and bools that are on the host stay there',
    );
    // A step count or a learning rate is soon read, which on a GPU would stall.
    declineUnless(
      memory !== 'gpu' || tensors.some(({ storage }) => storage.length > 1),
      'single numbers stay on the host',
    );
  }
  // The backend's own `floatPrecision` says 16 whenever float32 is enabled.
  declineUnless(
    tf.getBackend() !== 'webgl' || tf.env().getBool('WEBGL_RENDER_FLOAT32_ENABLED'),
    'this GPU computes in float16',
  );
  checkRoom(counts.reduce((a, b) => Math.max(a, b)));
}

/** Converts a source that tfjs cannot hold, where the alternative is to read the target back. */
function withCastSource([out, source]: readonly Tensor[], trust: Trust): Tensor[] {
  const isWorthIt = isDeviceOnly(out.storage) && !isTfjsType(source.dtype, trust);
  return [out, isWorthIt ? copyAs(source, out.dtype) : source];
}

/** An elementwise primitive goes by the name of its function. */
function labelOf(name: PrimitiveName, args: readonly unknown[]): string {
  return name === 'unary' || name === 'binary' || name === 'fused' ? String(args[1]) : name;
}

/** Runs a primitive as tfjs ops. Returns null, or else why it wrote nothing. */
export function lower(trust: Trust, name: PrimitiveName, given: readonly unknown[]): string | null {
  const lowering = lowerings[name];
  const refusal = trust.untrusted[labelOf(name, given)];
  if (refusal !== undefined || lowering === undefined) return refusal ?? NO_SUCH_OP;
  const args = name === 'copy' ? withCastSource(given as Tensor[], trust) : given;
  return attempt(trust, labelOf(name, given), () => {
    checkOperands(name, tensorsIn(args), trust);
    Reflect.apply(lowering, undefined, args);
  });
}

/** Adds a call to the reports that are being taken. */
export function count(name: PrimitiveName, args: readonly unknown[], reason: string | null): void {
  if (tallies.length === 0) return;
  const floats = tensorsIn(args).filter(({ dtype }) => dtype.is_floating_point || dtype.is_complex);
  const isFloat32 = floats.length > 0 && floats.every(({ dtype }) => dtype === float32);
  for (const tally of tallies) tally.count(labelOf(name, args), isFloat32, reason);
}
