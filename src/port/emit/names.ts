/** Names and attributes. */
import { MODULE_METHODS, TENSOR_MEMBERS, type Kind, isModule, isVague, overloadsOf } from '../infer/index.js';
import type { Attribute, Expression, Node } from '../parse/index.js';
import type { External, Meaning, Variable } from '../resolve/index.js';
import { BUILT_IN_METHODS } from '../tables/builtins.js';
import { TORCH_ENTRY, TUPLE_FIELDS } from '../tables/torch.js';
import type { Mode, Writer } from './context.js';
import { modeOf } from './managers.js';
import { quoted } from './text.js';

/** Whether a variable holds whole floats as plain numbers, as a running total does. */
export function isUnmarked({ knowledge }: Writer, variable: Variable | undefined): boolean {
  if (variable === undefined || variable.writes.length < 2 || variable.scope.node?.type !== 'def') return false;
  const { is, isOptional, isClaimed } = knowledge.ofVariable(variable);
  return is === 'float' && !isOptional && !isClaimed;
}

export function variableName({ file, frame }: Writer, variable: Variable): string {
  if (variable === frame.receiver) return 'this';
  if (variable.scope.node?.type !== 'class') return file.nameOf(variable);
  const owner = frame.scope === variable.scope ? 'this' : variable.scope.node.target.id;
  const isStatic = variable.writes.every((write) => write.type === 'assign' && !write.annotation);
  return isStatic ? `${owner}.${variable.name}` : file.call('getattr', owner, quoted(variable.name));
}

function builtIn(writer: Writer, node: Node, name: string): string {
  const { file, program } = writer;
  const { module } = file;
  if (name === '__name__') return quoted(module === program.entry && program.runsMain ? '__main__' : module.name);
  if (name === '__doc__') return module.parsed.doc === undefined ? 'null' : quoted(module.parsed.doc);
  if (name === '__file__') return quoted(module.file);
  return /^(super|staticmethod|classmethod)$/.test(name)
    ? file.refuse(node, `${name} is translated only in its usual form, as a decorator or a call in a method`)
    : file.py(name);
}

/** Whether a variable that may be `None` is not so here, for a reason that TypeScript may miss. */
function isSurelyThere({ knowledge }: Writer, node: Node, variable: Variable): boolean {
  const { is, isOptional } = knowledge.of(node);
  const isFollowed = variable.writes.length === 1 && !knowledge.tested.has(variable);
  return !isOptional && is !== 'none' && !isFollowed && knowledge.ofVariable(variable).isOptional === true;
}

/** A function that gives a promise may have a twin that does not. */
export const unawaited = (external: External): External => ({
  ...external,
  access: external.standIn.blocking ?? external.access,
});

export function named(writer: Writer, node: Node, meaning: Meaning, mode: Mode): string {
  const { file, frame } = writer;
  switch (meaning.is) {
    case 'variable': {
      const name = variableName(writer, meaning.variable) + (isSurelyThere(writer, node, meaning.variable) ? '!' : '');
      return mode !== 'loose' && isUnmarked(writer, meaning.variable) ? file.call('float', name) : name;
    }
    case 'external':
      if (meaning.path === 'math.inf') return 'Infinity';
      return modeOf(writer, node as Expression) ?? file.external(unawaited(meaning), node.type === 'attribute');
    case 'builtin':
      return builtIn(writer, node, meaning.path);
    case 'constant':
      return JSON.stringify(meaning.value);
    case 'missing': {
      // What a module only stores as it loads may never be used.
      if (frame.definition) return file.refuse(node, meaning.cause);
      return file.call('unavailable', file.report({ file: file.module.file, line: node.line, message: meaning.cause }));
    }
    default:
      return file.py('unchanged');
  }
}

export const isSpecial = (name: string): boolean => /^__\w+__$/.test(name);

const isTensorMethod = (name: string): boolean =>
  name === 'size' || name === 'dim' || (overloadsOf(`Tensor.${name}`).length > 0 && !/^(m?[TH]|real|imag)$/.test(name));

/** Whether reading an attribute may give a method, which must stay bound to its object. */
function mayBeMethod({ knowledge, survey }: Writer, owner: Kind, name: string): boolean {
  const { of } = owner;
  if (of?.ownersOf(name).length && !of.method(name)) return false;
  if (of?.method(name)) return of.overloads(name).some(({ role }) => role !== 'get');
  if (owner.is === 'tensor') return isTensorMethod(name);
  if (owner.is === 'tuple' && owner.item?.is === 'tensor') return false;
  if (isModule(owner) && MODULE_METHODS.has(name)) return true;
  if (owner.is === 'instance' && of?.isPlain) return knowledge.classes.methodNames.has(name);
  if (knowledge.classes.methodNames.has(name) || BUILT_IN_METHODS.has(name) || name === 'args') return true;
  return !survey.fieldNames.has(name) && (isTensorMethod(name) || survey.libraryMethods.has(name));
}

/** Whether TypeScript knows of an attribute. */
function isDeclared({ knowledge, program, frame }: Writer, object: Expression, name: string): boolean {
  const owner = knowledge.of(object);
  const { of } = owner;
  if (owner.is === 'tensor') return TENSOR_MEMBERS.has(name) || /^(dtype|grad|requires_grad|data)$/.test(name);
  if (owner.is === 'layer') return owner.name === undefined || MODULE_METHODS.has(name) || /^(weight|bias)$/.test(name);
  if (owner.is === 'unknown' && program.meanings.get(object)?.is === 'external') return false;
  if (owner.is === 'class')
    return of === undefined ? program.meanings.get(object)?.is !== 'external' : of.hasStatic(name);
  if (of === undefined) return isVague(owner) || owner.is === 'dict' || owner.is === 'set';
  const isOwn = frame.receiver !== undefined && program.variableOf(object) === frame.receiver;
  const role = of.method(name)?.role;
  if (role !== undefined) return isOwn || (role !== 'static' && role !== 'class');
  // The methods of stand-ins take keywords, which their types do not say.
  if (of.inheritsExternally(name))
    return MODULE_METHODS.has(name) || of.inheritedExternals.every(({ from }) => from === TORCH_ENTRY);
  return isOwn || of.ownersOf(name).length > 0;
}

/** `object.name`, as JavaScript reads it. */
export function member(writer: Writer, { object, name }: Attribute): string {
  const owner = writer.present(object);
  return `${isDeclared(writer, object, name) ? owner : `(${owner} as ${writer.file.dynamic})`}.${name}`;
}

export function attribute(writer: Writer, node: Attribute, mode: Mode): string {
  const { object, name } = node;
  const owner = writer.kind(object);
  const isOwnField = (owner.of?.ownersOf(name).length ?? 0) > 0;
  // JavaScript would read a missing attribute as `None`, and a whole part of a complex number as an int.
  const mayBeMissing = name.startsWith('_') && !writer.survey.fieldNames.has(name);
  const isChecked =
    owner.is === 'tensor' ? !isDeclared(writer, object, name) : mayBeMissing || /^(real|imag)$/.test(name);
  const mustRaise = owner.is !== 'tensor' && writer.survey.catches('AttributeError');
  const isPlain = isSpecial(name)
    ? isOwnField && name !== '__doc__'
    : !mayBeMethod(writer, owner, name) && (isOwnField || !(isChecked || writer.frame.isGuarded || mustRaise));
  const { survey, file } = writer;
  const isShown = survey.isScript && !file.module.isLibrary && !isOwnField && mode === 'exact';
  if (isShown && /^(batch|event)_shape$/.test(name)) return file.call('Size', member(writer, node));
  if (isShown && TUPLE_FIELDS.test(name) && owner.is !== 'tensor')
    return file.call('getattr', writer.value(object), quoted(name));
  return isPlain ? member(writer, node) : writer.file.call('getattr', writer.value(object), quoted(name));
}

/** An attribute as the left side of `=`, unless assigning to it needs the runtime. */
export function attributePlace(writer: Writer, node: Attribute): string | undefined {
  const owner = writer.kind(node.object);
  const isIntercepted = owner.of
    ? owner.of.overloads('__setattr__').length + owner.of.ownersOf('__setattr__').length > 0
    : isVague(owner) && writer.knowledge.classes.methodNames.has('__setattr__');
  const isNewStatic = owner.is === 'class' && !owner.of?.hasStatic(node.name);
  return isIntercepted || isNewStatic || node.name === '__proto__' ? undefined : member(writer, node);
}
