/** Calls: of classes, of functions, of methods, and of values that may be any of them. */
import { type Kind, isModule, isTensorLike, isVague, overloadsOf } from '../infer/index.js';
import type { Attribute, Call } from '../parse/index.js';
import type { External } from '../resolve/index.js';
import { BUILT_IN_METHODS } from '../tables/builtins.js';
import { PROMOTING_OPS, TORCH_ENTRY, TUPLE_RESULTS } from '../tables/torch.js';
import { type Passing, argumentsOf } from './arguments.js';
import { builtInCall, containerMethod } from './builtins.js';
import type { Mode, Writer } from './context.js';
import { isSuperCall, superCall } from './inheritance.js';
import { sizesOrData, withFactorLast } from './legacy.js';
import { blockFunction, modeOf } from './managers.js';
import { isSpecial, member, unawaited } from './names.js';
import { grouped, listed, quoted } from './text.js';
import { typeOf } from './types.js';

/** How an op takes its arguments. Only a few can tell `2.0` from `2`, and then not beside a floating tensor. */
function passingTo(path: string, receiver?: Kind): Passing {
  const name = path.replace(/.*\.|_$/g, '');
  const overloads = overloadsOf(path);
  const isNullable = (position: number | string): boolean =>
    overloads.some(({ parameters }) =>
      (typeof position === 'number'
        ? parameters[position]
        : parameters.find((one) => one.startsWith(`${position}:`))
      )?.includes('?'),
    );
  const isLoose =
    overloads.length > 0
      ? !PROMOTING_OPS.has(name) || receiver?.isFloating
      : /^(nn\.(init\.|functional\.|[A-Z])|optim\.[A-Z])/.test(path);
  return {
    mode: isLoose ? 'loose' : overloads.length > 0 ? 'items' : 'exact',
    isEager: true,
    takesDTypes: overloads.length > 0 || path.startsWith('Tensor.'),
    isOp: overloads.length > 0,
    needsValue: (position) => !isNullable(position),
  };
}

/** A translated function's types allow for all of its callers, and the library's do not. */
const passingOn = ({ knowledge }: Writer, call: Call): Passing => ({ needsValue: () => !knowledge.callees.has(call) });

/** TypeScript takes a spread only for a rest parameter, such as the sizes of `view`. */
function isSpreadBadly(path: string, { args, keywords }: Call): boolean {
  const takesAny =
    path.endsWith('Sequential') ||
    overloadsOf(path).some(({ parameters }) => /^\w+:\w*int\[/i.test(parameters[0] ?? ''));
  return args.some(({ type }) => type === 'starred') && (!takesAny || keywords.length > 0);
}

function externalCall(writer: Writer, external: External, call: Call, isUsed: boolean): string {
  const { from, access, exported } = external;
  const { file } = writer;
  const isSwitch = !isUsed && access.endsWith('set_grad_enabled');
  if (blockFunction(writer, call) && !isSwitch) return modeOf(writer, call) as string;
  const chosen = writer.asynchrony.isAwaited(call) ? external : unawaited(external);
  const callee = file.external(chosen, call.callee.type === 'attribute');
  const legacy = from === TORCH_ENTRY && /^([A-Z]\w*)?Tensor$/.test(access) && sizesOrData(writer, call);
  const args = legacy ? [legacy] : argumentsOf(writer, call, from === TORCH_ENTRY ? passingTo(access) : {});
  const isPlain = from === TORCH_ENTRY || exported.isModule || !exported.answersCalls;
  if (!isPlain || exported.form === 'value' || (from === TORCH_ENTRY && isSpreadBadly(access, call)))
    return file.call('call', callee, ...args);
  return exported.form === 'class' ? grouped(`new ${callee}(${listed(args)})`) : `${callee}(${listed(args)})`;
}

/** Names such as these usually hold classes, which JavaScript calls in another way. */
const CLASS_LIKE = /^_*[A-Z]|(class|cls|type|_layer|klass)$/;

/** Whether a value can be called as a function. A wrong guess throws. */
function isFunctionLike(writer: Writer, { callee, args }: Call): boolean {
  const kind = writer.kind(callee);
  if (kind.is === 'function' || isModule(kind)) return true;
  const definition = writer.program.variableOf(callee)?.definition;
  if (definition?.type === 'def') return true;
  const name = callee.type === 'name' ? callee.id : callee.type === 'attribute' ? callee.name : '';
  const isInForward = writer.knowledge.classes.methodOf(writer.frame.definition)?.definition.target.id === 'forward';
  const isOwnField = callee.type === 'attribute' && isModule(writer.kind(callee.object));
  return (
    isVague(kind) &&
    isInForward &&
    (isOwnField || (isTensorLike(writer.kind(args[0])) && !/dist/i.test(name))) &&
    !CLASS_LIKE.test(name)
  );
}

function valueCall(writer: Writer, call: Call): string {
  const { callee } = call;
  const kind = writer.kind(callee);
  const isNamedClass =
    kind.is === 'class' && kind.result?.is === 'instance' && writer.knowledge.classes.named(callee) !== undefined;
  const isDirect = isFunctionLike(writer, call);
  const code =
    isDirect && callee.type === 'attribute' && !writer.program.meanings.has(callee)
      ? member(writer, callee) + (kind.isOptional ? '!' : '')
      : writer.present(callee);
  const args = argumentsOf(writer, call, kind.is === 'class' || kind.is === 'layer' ? passingOn(writer, call) : {});
  if (isNamedClass) return grouped(`new ${code}(${listed(args)})`);
  // TypeScript cannot tell what a subclass's `forward` takes.
  if (code === 'this' && isDirect) return `(this as ${typeOf(writer, kind)})(${listed(args)})`;
  return isDirect ? `${code}(${listed(args)})` : writer.file.call('call', code, ...args);
}

/** Whether JavaScript's own `object.name(…)` does what Python's does. */
function isPlainMethod({ knowledge, survey }: Writer, receiver: Kind, name: string): boolean {
  const { of } = receiver;
  const method = of?.method(name);
  if (receiver.is === 'class') return method ? method.role === 'static' || method.role === 'class' : false;
  if (method) return method.role !== 'get';
  if (isSpecial(name)) return false;
  if (receiver.is === 'layer' || of?.inheritsExternally(name)) return !CLASS_LIKE.test(name);
  const mayHoldClass =
    CLASS_LIKE.test(name) ||
    (survey.fieldNames.has(name) && !knowledge.classes.methodNames.has(name) && !survey.libraryMethods.has(name));
  return (isVague(receiver) || receiver.is === 'instance') && !BUILT_IN_METHODS.has(name) && !mayHoldClass;
}

function methodCall(writer: Writer, callee: Attribute, call: Call, mode: Mode, isUsed: boolean): string {
  const { object, name } = callee;
  const { file } = writer;
  const receiver = writer.kind(object);
  if (isSuperCall(writer, object))
    return superCall(writer, object, name, () => argumentsOf(writer, call, passingOn(writer, call)));
  if (name === '__init__' && receiver.is !== 'instance')
    return file.call('init', writer.value(object), ...argumentsOf(writer, call));
  const isNew = name === 'new' && !writer.knowledge.classes.methodNames.has(name);
  const legacy = isNew && sizesOrData(writer, call);
  if (legacy) return `${member(writer, callee)}(${legacy})`;
  const readsNumbers = (name === 'item' || name === 'tolist') && call.args.length === 0;
  if (readsNumbers && (receiver.is === 'tensor' || isVague(receiver))) {
    return receiver.is === 'tensor' && mode === 'loose' && name === 'item'
      ? `${writer.present(object)}.item()`
      : file.call(name, writer.value(object));
  }
  if (
    name === 'numpy' &&
    (receiver.is === 'tensor' || (isVague(receiver) && !writer.knowledge.classes.methodNames.has(name)))
  ) {
    const conversion = writer.program.names.member('numpy', 'from_tensor') as External;
    return `${file.external(conversion, true)}(${listed([writer.present(object), ...argumentsOf(writer, call)])})`;
  }
  if (receiver.is === 'tensor' && !isSpecial(name) && !isSpreadBadly(`Tensor.${name}`, call))
    return `${member(writer, callee)}(${listed(argumentsOf(writer, call, passingTo(`Tensor.${name}`, receiver)))})`;
  const isField =
    receiver.is === 'instance' && (receiver.of?.ownersOf(name).length ?? 0) > 0 && !receiver.of?.method(name);
  if (isField) return valueCall(writer, call);
  const own = containerMethod(writer, callee, call, isUsed);
  if (own) return own;
  if (!isPlainMethod(writer, receiver, name))
    return file.call(
      'invoke',
      writer.value(object),
      quoted(name),
      ...argumentsOf(writer, call, { isEager: name === 'join' || name === 'extend' }),
    );
  // As a last argument, the library's object literal would be taken for keywords.
  return name === 'state_dict' && mode === 'exact' && isUsed && call.args.length + call.keywords.length === 0
    ? file.call('state_dict', writer.value(object))
    : `${member(writer, callee)}(${listed(argumentsOf(writer, call, isVague(receiver) ? {} : passingOn(writer, call)))})`;
}

function called(writer: Writer, node: Call, mode: Mode, isUsed: boolean): string {
  const { callee } = node;
  const meaning = writer.program.meanings.get(callee);
  if (meaning?.is === 'missing') return writer.file.refuse(callee, meaning.cause);
  if (isSuperCall(writer, node)) return superCall(writer, node);
  if (meaning?.is === 'builtin') return builtInCall(writer, meaning.path, node, mode);
  if (meaning?.is === 'external') return externalCall(writer, meaning, node, isUsed);
  return callee.type === 'attribute' && meaning === undefined
    ? methodCall(writer, callee, withFactorLast(writer, node), mode, isUsed)
    : valueCall(writer, node);
}

/** A script may print what the tensor library gives, so there its arrays become the tuples that PyTorch gives. */
function withTuples(writer: Writer, node: Call, code: string): string {
  const { callee } = node;
  const { survey, program, file } = writer;
  if (!survey.isScript || file.module.isLibrary) return code;
  const path = program.pathOf(callee);
  const method = callee.type === 'attribute' && !program.meanings.has(callee) ? callee.name : '';
  const isOfLibrary =
    path.startsWith('torch.') ||
    writer.kind(callee).is === 'layer' ||
    (callee.type === 'attribute' && writer.kind(callee.object).is === 'tensor');
  if (method === 'size' && node.args.length + node.keywords.length === 0 && writer.kind(node).isSize)
    return file.call('Size', code);
  if (path === 'torch.broadcast_shapes') return file.call('Size', code);
  if (path === 'einops.pack') return file.call('packed', code);
  if (method === 'stride' && node.args.length === 0) return file.call('tuple', code);
  const givesTuples =
    (TUPLE_RESULTS.test(path || `torch.${method}`) && writer.kind(node).is !== 'tensor') ||
    (isOfLibrary && writer.kind(node).is === 'tuple');
  return givesTuples && !writer.kind(node).isSize ? file.call('frozen', code) : code;
}

export function call(writer: Writer, node: Call, mode: Mode, isUsed = true): string {
  if (!writer.asynchrony.isAwaited(node)) {
    const code = called(writer, node, mode, isUsed);
    return mode === 'exact' ? withTuples(writer, node, code) : code;
  }
  if (writer.frame.canAwait) return grouped(`await ${called(writer, node, mode, isUsed)}`);
  return writer.file.refuse(
    node,
    'this call has to wait for a file, which JavaScript cannot do here. Make the call outside, and pass its result in',
  );
}
