import { type Attribute, type Call, type Callable, stringIn } from '../parse/index.js';
import { builtInCall, containerMethod, widen } from './builtins.js';
import { type Class, type Method, REGISTERING } from './classes.js';
import {
  type Kind,
  NEVER,
  NONE,
  OUTPUT,
  TENSOR,
  UNKNOWN,
  isModule,
  isTensorLike,
  isVague,
  join,
  joinAll,
} from './kinds.js';
import type { Flow } from './knowledge.js';
import { externalCall, moduleMethod, provesTensor, tensorMethod } from './library.js';
import { usedAsTensor } from './narrowing.js';
import { noteArguments } from './parameters.js';

/** Whether decorators leave a function's arguments and result as they are. */
export function areTransparent({ program }: Flow, decorators: Method['decorators']): boolean {
  return decorators.every((one) =>
    /^torch\..*(_grad|inference_mode|autocast)$/.test(program.pathOf(one.type === 'call' ? one.callee : one)),
  );
}

function run(flow: Flow, definitions: readonly Callable[], call: Call): Kind {
  const { knowledge } = flow;
  knowledge.callees.set(call, definitions);
  for (const definition of definitions) noteArguments(knowledge, definition, call);
  return joinAll(definitions.map((definition) => knowledge.resultOf(definition)));
}

function runMethods(flow: Flow, methods: readonly Method[], call: Call): Kind {
  const result = run(
    flow,
    methods.map(({ definition }) => definition),
    call,
  );
  return methods.every(({ decorators, role }) => role !== 'get' && areTransparent(flow, decorators)) ? result : UNKNOWN;
}

function construct(flow: Flow, of: Class, call: Call): void {
  const method = of.method('__init__');
  if (method) run(flow, [method.definition], call);
}

/** A call of a value, as opposed to one of a method or of a name in a table. */
function callValue(flow: Flow, callee: Kind, call: Call): Kind {
  const [first] = call.args;
  if (callee.definition) return run(flow, [callee.definition], call);
  if (callee.is === 'class' && callee.of) construct(flow, callee.of, call);
  if (callee.result?.isFloating && callee.is === 'layer' && first && first.type !== 'starred')
    usedAsTensor(flow, first);
  if (callee.result) return callee.result;
  const entry = callee.of?.method('__call__') ? '__call__' : 'forward';
  if (callee.of?.method(entry)) {
    const result = runMethods(flow, callee.of.overloads(entry), call);
    return result.is === 'unknown' && isModule(callee) ? OUTPUT : result;
  }
  if (callee.is === 'never') return callee;
  const isInModule = flow.knowledge.classes.of(flow.scope.enclosingClass)?.isModule && call.callee.type !== 'call';
  return isModule(callee) || (isInModule && isTensorLike(flow.knowledge.of(first))) ? OUTPUT : UNKNOWN;
}

function callSuper(flow: Flow, name: string, call: Call): Kind {
  const owner = flow.knowledge.classes.of(flow.scope.enclosingClass);
  const method = owner?.parents[0]?.method(name);
  const result = method ? runMethods(flow, [method], call) : UNKNOWN;
  if (method === undefined) return name === 'forward' && owner?.isModule ? OUTPUT : UNKNOWN;
  return owner?.descendants.some(({ definition }) => definition.bases.length > 1) ? UNKNOWN : result;
}

function callMethod(flow: Flow, callee: Attribute, call: Call): Kind {
  const { knowledge, program } = flow;
  const { object, name } = callee;
  if (object.type === 'call' && program.pathOf(object.callee) === 'super') return callSuper(flow, name, call);
  let receiver = knowledge.of(object);
  if (isVague(receiver) && provesTensor(flow, name)) receiver = usedAsTensor(flow, object);
  if (receiver.is === 'never') return receiver;
  if (receiver.is === 'tensor') return tensorMethod(receiver, name, call, knowledge);
  // A tensor and a module both return their own kind from these.
  if (receiver.is === 'output' && /^(to|float|type|half|contiguous)$/.test(name)) return receiver;
  if (isVague(receiver) && /^(append|insert)$/.test(name)) widen(flow, object, knowledge.of(call.args.at(-1)));
  if (receiver.is === 'str' || receiver.item) return containerMethod(flow, object, name, call);
  const field = stringIn(call.args[0]);
  if (REGISTERING.test(name) && field && isModule(receiver)) {
    const value = knowledge.of(call.args[1]);
    // Loading or resetting fills what was registered as None.
    knowledge.setField(
      receiver,
      field,
      name.endsWith('module') ? value : join(TENSOR, value.is === 'none' || value.isOptional ? NONE : TENSOR),
    );
  }
  const { of } = receiver;
  if (of?.method(name) && of.ownersOf(name).length === 0) {
    const isUnbound = receiver.is === 'class' && of.method(name)?.role === 'method';
    return isUnbound ? UNKNOWN : runMethods(flow, of.overloads(name), call);
  }
  if (receiver.is === 'instance' && of?.ownersOf(name).length) return callValue(flow, knowledge.of(callee), call);
  return isModule(receiver) ? moduleMethod(receiver, name) : UNKNOWN;
}

export function callKind(flow: Flow, call: Call): Kind {
  const { knowledge, program } = flow;
  const { callee, args, keywords } = call;
  const kind = flow.kindOf(callee);
  const given = [...args, ...keywords.map(({ value }) => value)];
  for (const arg of given) flow.kindOf(arg);
  const meaning = program.meanings.get(callee);
  if (meaning?.is === 'builtin') {
    const field = meaning.path === 'setattr' && stringIn(args[1]);
    if (field) knowledge.setField(knowledge.of(args[0]), field, knowledge.of(args[2]));
    const [owner, read] = [knowledge.of(args[0]).of, meaning.path === 'getattr' && stringIn(args[1])];
    const isField = owner && read && knowledge.of(args[0]).is === 'instance' && owner.annotations.has(read);
    if (isField) return join(knowledge.ofField(owner, read), args[2] ? knowledge.of(args[2]) : NEVER);
    return builtInCall(flow, meaning.path, call);
  }
  const isTorch = meaning?.is === 'external' && meaning.path.startsWith('torch.');
  // Whoever gets an empty container may fill it.
  for (const arg of isTorch ? [] : given)
    if (knowledge.of(arg).item?.is === 'never') widen(flow, arg, UNKNOWN, UNKNOWN);
  if (meaning?.is === 'external') return externalCall(flow, meaning, call);
  return callee.type === 'attribute' && meaning === undefined
    ? callMethod(flow, callee, call)
    : callValue(flow, kind, call);
}
