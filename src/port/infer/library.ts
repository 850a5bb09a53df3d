/** The kinds of what the tensor library and the stand-ins give. */
import { ENTRIES, OPS } from '../generated/library.js';
import type { Call } from '../parse/index.js';
import type { External } from '../resolve/index.js';
import { BUILT_IN_METHODS } from '../tables/builtins.js';
import type { OpOverload } from '../tables/exported.js';
import {
  DTYPE_KEEPING,
  FLOATING_OPS,
  LAYER_RESULTS,
  TENSOR_RESULTS,
  TORCH_ENTRY,
  TORCH_ONLY,
  TORCH_RESULTS,
  byName,
} from '../tables/torch.js';
import { MODULE_METHODS } from './classes.js';
import {
  ANY_LAYER,
  FLOATING,
  type Kind,
  NATURAL,
  NEVER,
  NUMBER,
  OUTPUT,
  SIZE,
  STR,
  TENSOR,
  UNKNOWN,
  claimed,
  container,
  isNumeric,
  iterated,
  joinAll,
  required,
  tupleOf,
} from './kinds.js';
import type { Flow, Knowledge } from './knowledge.js';
import { usedAsTensor } from './narrowing.js';

const [torchResults, tensorResults, layerResults] = [TORCH_RESULTS, TENSOR_RESULTS, LAYER_RESULTS].map(byName);

export const TENSOR_MEMBERS: ReadonlySet<string> = new Set(ENTRIES[TORCH_ENTRY].members?.Tensor.methods?.split(' '));

export const overloadsOf = (path: string): readonly OpOverload[] => (Object.hasOwn(OPS, path) ? OPS[path] : []);

/** Whether only a tensor is likely to have this member. */
export function provesTensor({ knowledge, scope }: Flow, name: string): boolean {
  if (knowledge.classes.methodNames.has(name)) return false;
  if (knowledge.hasNumPy(scope.module)) return TORCH_ONLY.has(name);
  const isShared =
    MODULE_METHODS.has(name) ||
    BUILT_IN_METHODS.has(name) ||
    /^(add|log|mean|entropy|mode|round|resize|where)$/.test(name);
  return name === 'size' || (overloadsOf(`Tensor.${name}`).length > 0 && !isShared) || TORCH_ONLY.has(name);
}

function fits({ parameters }: OpOverload, { args, keywords }: Call, knowledge: Knowledge): boolean {
  if (args.some(({ type }) => type === 'starred') || keywords.some(({ name }) => name === undefined)) return true;
  const names = parameters.map((parameter) => parameter.split(':')[0]);
  const named = keywords.map(({ name }) => (name === 'axis' ? 'dim' : name));
  const isMisplaced = args.some((arg, i) => {
    const kind = knowledge.of(arg);
    return kind.is === 'tensor'
      ? /:(int|bool)/.test(parameters[i]) && i > 0
      : isNumeric(kind) && parameters[i]?.endsWith(':Tensor');
  });
  const isComplete = parameters.every(
    (one, i) => i < args.length || one.endsWith('=') || named.includes(names[i]) || names[i] === 'self',
  );
  return (
    args.length <= parameters.length && isComplete && !isMisplaced && (!named.includes('dim') || names.includes('dim'))
  );
}

function opResult(path: string, call: Call, knowledge: Knowledge): Kind {
  const all = overloadsOf(path);
  const fitting = all.filter((overload) => fits(overload, call, knowledge));
  const results = new Set((fitting.length > 0 ? fitting : all).map(({ returns }) => returns));
  const kind = all.length === 0 ? UNKNOWN : joinAll(Array.from(results, (text) => knowledge.annotations.fact(text)));
  return kind.is === 'tensor' && FLOATING_OPS.has(path.replace(/.*\./, '')) ? FLOATING : kind;
}

export function tensorAttribute(tensor: Kind, name: string, knowledge: Knowledge): Kind {
  if (name === 'ndim') return NATURAL;
  if (DTYPE_KEEPING.has(name) && /^m?T$/.test(name)) return required(tensor);
  return /^(m?H|real|imag|data|grad|shape|requires_grad|is_leaf)$/.test(name)
    ? knowledge.annotations.fact(tensorResults.get(name) ?? 'Tensor')
    : UNKNOWN;
}

export function tensorMethod(tensor: Kind, name: string, call: Call, knowledge: Knowledge): Kind {
  const hasArguments = call.args.length + call.keywords.length > 0;
  if (name === 'size') return hasArguments ? NATURAL : SIZE;
  if (name === 'item') return tensor.isFloating ? { is: 'float' } : NUMBER;
  const listed = tensorResults.get(name);
  const kind = listed ? knowledge.annotations.fact(listed) : opResult(`Tensor.${name}`, call, knowledge);
  if (kind.is === 'int' && listed) return NATURAL;
  return kind.is === 'tensor' && DTYPE_KEEPING.has(name) && tensor.isFloating ? FLOATING : kind;
}

export function moduleMethod(module: Kind, name: string): Kind {
  const member = /parameters$|buffers$/.test(name) ? TENSOR : /modules$|children$/.test(name) ? UNKNOWN : undefined;
  if (member && MODULE_METHODS.has(name) && !name.startsWith('reset')) {
    return container('sequence', name.startsWith('named_') ? tupleOf([STR, member]) : member);
  }
  return /^(to|cpu|cuda|train|eval|float|double|half|bfloat16|requires_grad_|apply)$/.test(name)
    ? required(module)
    : UNKNOWN;
}

function layerOf({ access }: External, knowledge: Knowledge): Kind {
  const name = access.replace(/^nn\./, '');
  const listed = layerResults.get(name);
  const passesOn = /^(Identity|Sequential|\w*MaxPool\w+)$/.test(name) || name === access;
  const isCounting = /^(Linear|Conv\w+|Embedding|\w+Norm\w*)$/.test(name);
  return {
    is: 'layer',
    name: name === access ? undefined : access,
    result: listed ? knowledge.annotations.fact(listed) : passesOn ? OUTPUT : isCounting ? FLOATING : TENSOR,
  };
}

const listedKind = ({ access, from, standIn }: External, knowledge: Knowledge): Kind =>
  knowledge.annotations.fact((from === TORCH_ENTRY ? torchResults : byName(standIn.kinds)).get(access));

export function externalValue(external: External, knowledge: Knowledge): Kind {
  const { form, isModule } = external.exported;
  if (form === 'class')
    return {
      is: 'class',
      result: isModule
        ? external.from === TORCH_ENTRY
          ? layerOf(external, knowledge)
          : ANY_LAYER
        : listedKind(external, knowledge),
    };
  return form === 'value' ? listedKind(external, knowledge) : UNKNOWN;
}

export function externalCall(flow: Flow, external: External, call: Call): Kind {
  const { knowledge } = flow;
  const { access, exported, from } = external;
  const [first] = call.args;
  if (access === 'Size') return SIZE;
  if (access === 'nn.ModuleList' || access === 'nn.ParameterList') {
    const item = first ? iterated(knowledge.of(first)) : call.keywords.length > 0 ? UNKNOWN : NEVER;
    return { ...layerOf(external, knowledge), item: access === 'nn.ModuleList' ? item : TENSOR };
  }
  if (exported.form === 'class') return externalValue(external, knowledge).result ?? UNKNOWN;
  const overloads = from === TORCH_ENTRY ? overloadsOf(access) : [];
  if (overloads.length === 0) {
    const kind = listedKind(external, knowledge);
    // einops and its like also take NumPy's arrays and lists.
    return kind.is === 'tensor' && from !== TORCH_ENTRY
      ? knowledge.hasNumPy(flow.scope.module)
        ? OUTPUT
        : claimed(kind)
      : kind;
  }
  const needsTensor =
    access.startsWith('nn.') && overloads.every(({ parameters }) => parameters[0]?.endsWith(':Tensor'));
  if (needsTensor && first && first.type !== 'starred') usedAsTensor(flow, first);
  return opResult(access, call, knowledge);
}
