import { withGradMode } from '../autograd/grad-mode.js';
import { markViews } from '../autograd/history.js';
import { OpNode } from '../autograd/op-node.js';
import { Tensor, aliasOf } from '../core/index.js';
import { claim } from '../memory/index.js';
import type { Overload } from './overload.js';
import type { Arguments } from './signature.js';

/** The functional call: the body, and its record for autograd. */
export function compute(overload: Overload, args: Arguments, isRecorded: boolean): unknown {
  const { definition, schema } = overload;
  const { backward } = definition;
  if (backward === undefined) return definition.forward(args, undefined);
  const raw = isRecorded
    ? withGradMode(false, () => definition.forward(args, undefined))
    : definition.forward(args, undefined);
  const result = withoutHistory(raw, overload, args);
  if (schema.aliases) claim((args[schema.selfName] as Tensor).storage);
  if (backward === null) return result;
  if (schema.aliases) markViews(result as Tensor | Tensor[], args[schema.selfName] as Tensor);
  if (isRecorded)
    OpNode.record(overload.nodeName(args), backward, args, schema.tensorNames).attach(
      result,
      definition.firstResultOnly,
    );
  return result;
}

/** A body may return a view of a temporary, or an argument. Neither may carry its history out. */
function withoutHistory(result: unknown, overload: Overload, args: Arguments): unknown {
  if (Array.isArray(result)) return result.map((item) => withoutHistory(item, overload, args));
  if (!(result instanceof Tensor)) return result;
  return result.history !== null || result === args[overload.schema.selfName] ? aliasOf(result) : result;
}
