import { isRecording } from '../autograd/grad-mode.js';
import { requiresGrad, setRequiresGrad } from '../autograd/history.js';
import { Flag, Tensor, get_default_dtype, int64 } from '../core/index.js';
import { withoutTemporaries, wouldLeaveTemporaries } from '../memory/index.js';
import { compute } from './compute.js';
import { isMetaDevice } from './meta.js';
import { EVERY_CALL, anyWakers, modes } from './modes.js';
import { callInplace, callWithOut } from './mutation.js';
import { setNames } from './names.js';
import type { Names, Overload } from './overload.js';
import type { Arguments } from './signature.js';

const LAZY = Flag.conjugate | Flag.negative;
/** Joins the tensors' flags in a scan of the arguments. */
const NEEDS_GRAD = EVERY_CALL << 1;

function scan(value: unknown): number {
  if (value instanceof Tensor)
    return value.history !== null && requiresGrad(value) ? value.flags | NEEDS_GRAD : value.flags;
  let found = 0;
  if (Array.isArray(value)) for (const item of value) found |= scan(item);
  return found;
}

/** Runs an overload on bound arguments, through the modes from `firstMode` on and all that is the same for every op. */
export function call(overload: Overload, args: Arguments, isInplace: boolean, firstMode = 0): unknown {
  const { schema, definition } = overload;
  let found = EVERY_CALL;
  for (const name of schema.tensorNames) found |= scan(args[name]);
  if (schema.takesDevice && isMetaDevice(args.device)) found |= Flag.meta;
  for (let position = firstMode; found & anyWakers && position < modes.length; position++) {
    if (found & modes[position].wakers) return callInMode(position, overload, args, isInplace);
  }
  if (found & LAZY && !schema.aliases && !definition.takesLazyViews) return callResolved(overload, args, isInplace);

  const isRecorded = (found & NEEDS_GRAD) !== 0 && isRecording();
  if (!isRecorded && wouldLeaveTemporaries() && !definition.runsUserCode) {
    return withoutTemporaries(() => call(overload, args, isInplace, modes.length));
  }
  if (isInplace) return callInplace(overload, args, isRecorded);
  if (schema.isFactory) return callFactory(overload, args, isRecorded);
  const result = args.out ? callWithOut(overload, args, isRecorded) : compute(overload, args, isRecorded);
  return schema.fieldNames === null ? result : namedTuple(schema.fieldNames, result as unknown[], overload.name);
}

function callInMode(position: number, overload: Overload, args: Arguments, isInplace: boolean): unknown {
  return modes[position].handle({ overload, args, isInplace }, (passed) =>
    call(overload, passed, isInplace, position + 1),
  );
}

function callFactory(overload: Overload, args: Arguments, isRecorded: boolean): unknown {
  const make = (given: Arguments): Tensor =>
    (given.out ? callWithOut(overload, given, isRecorded) : compute(overload, given, isRecorded)) as Tensor;
  let result = make(args);
  if (args.requires_grad) {
    // JavaScript cannot tell 1.0 from 1, and only floats can require a gradient.
    const isFromNumbers = args.dtype === null && !args.out && !overload.schema.tensorNames.includes('self');
    if (isFromNumbers && result.dtype === int64) result = make({ ...args, dtype: get_default_dtype() });
    setRequiresGrad(result, true);
  }
  if (args.names) setNames(result, args.names as Names);
  return result;
}

function resolved(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(resolved);
  return value instanceof Tensor && value.flags & LAZY ? value.clone() : value;
}

/** Gives the body plain copies of conjugate and negative views. */
function callResolved(overload: Overload, args: Arguments, isInplace: boolean): unknown {
  const { tensorNames, selfName } = overload.schema;
  const plain = { ...args };
  for (const name of tensorNames) plain[name] = resolved(args[name]);
  const result = call(overload, plain, isInplace, modes.length);
  const self = args[selfName] as Tensor;
  return isInplace && result !== self ? self.copy_(result as Tensor) : result;
}

/** An array whose elements also have names, as Python's named tuples do. */
export function namedTuple<Items extends unknown[]>(names: readonly string[], items: Items, op?: string): Items {
  names.forEach((name, position) => Object.defineProperty(items, name, { value: items[position], configurable: true }));
  return Object.defineProperty(items, '__name__', { value: op, configurable: true });
}
