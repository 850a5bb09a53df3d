// A call with a sparse tensor runs its op with the body of a rule in place of the dense one.
import { Flag, Tensor, checkCanCast, checkImplemented, isTensor, sameShape } from '../core/index.js';
import { call } from '../dispatch/call.js';
import { type Call, Mode, modes } from '../dispatch/modes.js';
import { Overload } from '../dispatch/overload.js';
import type { Arguments } from '../dispatch/signature.js';
import { sparseBodies } from '../ops/sparse.js';
import type { Entries } from './entries.js';
import { unfinished } from './file.js';
import { METHODS } from './methods.js';
import { POINTWISE_RULES } from './pointwise.js';
import { PRODUCT_RULES } from './products.js';
import { REDUCTION_RULES } from './reductions.js';
import { type Rule, type Rules, unsupported } from './rule.js';
import { SHAPE_RULES } from './shapes.js';
import { type SparseStorage, entriesOf, isSparse } from './storage.js';
import { sparseAware, sparseOf } from './tracking.js';

const RULES: Rules = { ...POINTWISE_RULES, ...SHAPE_RULES, ...PRODUCT_RULES, ...REDUCTION_RULES };

/** The ops whose own bodies will do, since they read no element or only call other ops. */
const AS_THEY_ARE = new Set(
  `to type_as float double half bfloat16 long int short char byte bool cfloat cdouble cpu cuda detach conj resolve_conj
  resolve_neg positive square linear T mT H mH adjoint swapdims dense_dim is_floating_point is_complex is_signed is_conj
  is_neg is_inference is_same_size numel result_type backward autograd_backward autograd_grad`.split(/\s+/),
);

/** Makes a sparse tensor hold other entries. Where only the values differ, those that the user has read follow. */
function overwrite(target: Tensor, entries: Entries): Tensor {
  checkCanCast(entries.values.dtype, target.dtype);
  checkImplemented(sameShape(entries.sizes, target.sizes), 'resizing a sparse tensor is not implemented in tfjs-aten');
  const storage = target.storage as SparseStorage;
  const { indices, values } = entriesOf(target);
  if (!indices.equal(entries.indices)) storage.set({ ...entries, values: entries.values.to(target.dtype) });
  else {
    values.copy_(entries.values);
    storage.sparse = { ...storage.sparse, isCoalesced: entries.isCoalesced };
  }
  return target;
}

/** What a write over all of a tensor leaves of its earlier gradient. */
const OVERWRITING = { self: (g: Tensor): Tensor => g.mul(0), src: (g: Tensor): Tensor => g };

function withRule(overload: Overload, rule: Rule): Overload {
  const { text, definition, isAten, name } = overload;
  const forward = (args: Arguments, target: Tensor | undefined): Tensor => {
    const result = rule.forward(args as never, target);
    if (result instanceof Tensor) return result;
    return target && isSparse(target) ? overwrite(target, result) : sparseOf(result, overload.nodeName(args));
  };
  const backward = rule.isComposite ? undefined : /^(copy|zero)$/.test(name) ? OVERWRITING : definition.backward;
  // No result is a view.
  return new Overload(
    text.replaceAll('(a)', ''),
    { ...definition, forward, backward } as Overload['definition'],
    isAten,
    name,
  );
}

const sparseOverloads = new WeakMap<Overload, Overload>();

function handle({ overload, args, isInplace }: Call, passOn: (args: Arguments) => unknown): unknown {
  const { name, definition, schema } = overload;
  const isRefused = args.out || (isInplace && schema.aliases);
  const isAware = AS_THEY_ARE.has(name) || name in METHODS || sparseAware.has(definition) || definition.runsUserCode;
  if (isAware && !isRefused) return passOn(args);
  if (isRefused || !Object.hasOwn(RULES, name)) {
    const tensors = schema.tensorNames.flatMap((key) => args[key]).filter(isTensor);
    throw unsupported(`${name}${isInplace ? '_' : ''}${args.out ? '.out' : ''}`, tensors.find(isSparse) as Tensor);
  }
  if (!sparseOverloads.has(overload)) sparseOverloads.set(overload, withRule(overload, RULES[name]));
  return call(sparseOverloads.get(overload) as Overload, args, isInplace, modes.length);
}

let mode: Mode | undefined;

/** Whatever calls this brings sparse tensors into a bundle. */
export function enableSparse(): void {
  mode ??= new Mode('sparse', Flag.sparse, handle);
  Object.assign(sparseBodies, METHODS, { unfinished });
}
