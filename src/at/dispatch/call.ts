import { isRecording, withGradMode } from '../autograd/grad-mode.js';
import { markViews, requiresGrad, setRequiresGrad } from '../autograd/history.js';
import { OpNode } from '../autograd/op-node.js';
import { Flag, Tensor, aliasOf, get_default_dtype, int64, lifetimes } from '../core/index.js';
import { withoutTemporaries } from '../memory.js';
import { callLegacy, legacy } from './legacy.js';
import { callInplace, callWithOut } from './mutation.js';
import { type Names, areNamesSuspended, callWithNames, setNames } from './names.js';
import type { Overload } from './overload.js';
import type { Arguments } from './signature.js';

const LAZY = Flag.conjugate | Flag.negative;
/** Joins the tensors' flags in a scan of the arguments. */
const NEEDS_GRAD = 1 << 8;

function scan(value: unknown): number {
  if (value instanceof Tensor)
    return value.history !== null && requiresGrad(value) ? value.flags | NEEDS_GRAD : value.flags;
  let found = 0;
  if (Array.isArray(value)) for (const item of value) found |= scan(item);
  return found;
}

/** Runs an overload on bound arguments, with everything that is the same for all ops. */
export function call(overload: Overload, args: Arguments, isInplace: boolean): unknown {
  const { schema, definition } = overload;
  if ((legacy.warns || legacy.fallsBack) && !legacy.isSuspended) {
    return callLegacy(overload, args, isInplace, (fitted) => call(overload, fitted, isInplace));
  }
  let found = 0;
  for (const name of schema.tensorNames) found |= scan(args[name]);
  if (found & Flag.named && !definition.takesNames && !areNamesSuspended()) {
    return callWithNames(overload, args, () => call(overload, args, isInplace));
  }
  if (found & LAZY && !schema.aliases && !definition.takesLazyViews) return callResolved(overload, args, isInplace);

  const isRecorded = (found & NEEDS_GRAD) !== 0 && isRecording();
  if (!isRecorded && lifetimes.current === lifetimes.block && lifetimes.hasOwnHeap()) {
    return withoutTemporaries(() => call(overload, args, isInplace));
  }
  if (isInplace) return callInplace(overload, args, isRecorded);
  if (schema.isFactory) return callFactory(overload, args, isRecorded);
  const result = args.out ? callWithOut(overload, args, isRecorded) : compute(overload, args, isRecorded);
  return schema.fieldNames === null ? result : namedTuple(schema.fieldNames, result as unknown[]);
}

/** The functional call: the body, and its record for autograd. */
export function compute(overload: Overload, args: Arguments, isRecorded: boolean): unknown {
  const { definition, schema } = overload;
  const { backward } = definition;
  if (backward === undefined) return definition.forward(args, undefined);
  const raw = isRecorded
    ? withGradMode(false, () => definition.forward(args, undefined))
    : definition.forward(args, undefined);
  const result = withoutHistory(raw, overload, args);
  if (backward === null) return result;
  if (schema.aliases) markViews(result as Tensor | Tensor[], args[schema.selfName] as Tensor);
  if (isRecorded)
    OpNode.record(overload.nodeName, backward, args, schema.tensorNames).attach(result, definition.firstResultOnly);
  return result;
}

/** A body may return a view of a temporary, or an argument. Neither may carry its history out. */
function withoutHistory(result: unknown, overload: Overload, args: Arguments): unknown {
  if (Array.isArray(result)) return result.map((item) => withoutHistory(item, overload, args));
  if (!(result instanceof Tensor)) return result;
  return result.history !== null || result === args[overload.schema.selfName] ? aliasOf(result) : result;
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
  const result = call(overload, plain, isInplace);
  const self = args[selfName] as Tensor;
  return isInplace && result !== self ? self.copy_(result as Tensor) : result;
}

/** An array whose elements also have names, as Python's named tuples do. */
export function namedTuple<Items extends unknown[]>(names: readonly string[], items: Items): Items {
  names.forEach((name, position) => Object.defineProperty(items, name, { value: items[position], configurable: true }));
  return items;
}
