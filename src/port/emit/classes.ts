/** Classes. docs/translator.md shows the form that they take. */
import type { Class, Method } from '../infer/index.js';
import {
  type Assign,
  type ClassDefinition,
  type Expression,
  type Statement,
  descendants,
  isName,
} from '../parse/index.js';
import { assign } from './assignments.js';
import type { Writer } from './context.js';
import {
  constants,
  defaultsOf,
  partsOf,
  signatureOf,
  storeDefaults,
  takesKeywords,
  temporariesOf,
} from './functions.js';
import { keepsInit } from './inheritance.js';
import { isSpecial } from './names.js';
import { array, braced, docComment, grouped, keyed, lineMark, lines, quoted, record, withTrivia } from './text.js';
import { typeOf } from './types.js';

/** The JavaScript classes that stand for built-in types as bases. */
const BUILT_IN_BASES: Readonly<Record<string, string>> = { dict: 'Dict', list: 'List', set: 'Set' };

const REFUSED_METHODS = /^__(new|getattribute)__$/;

function heritage(writer: Writer, owner: Class): string {
  const { file, program } = writer;
  const nameOf = (base: Expression): string =>
    Object.hasOwn(BUILT_IN_BASES, program.pathOf(base))
      ? file.py(BUILT_IN_BASES[program.pathOf(base)])
      : writer.value(base);
  const bases = owner.definition.bases.filter((base) => program.pathOf(base) !== 'object').map(nameOf);
  const runsInit = keepsInit(program, owner);
  // The type of a dict of modules allows no other members.
  if (owner.externalBases.some(({ access }) => /^nn\.\w+Dict$/.test(access)))
    bases[0] = `(${bases[0]} as ${file.dynamic})`;
  if (bases.length === 0) return runsInit ? ` extends ${file.py('object')}` : '';
  return ` extends ${bases.length > 1 || (runsInit && owner.parents.length === 0) ? file.call('bases', ...bases) : bases[0]}`;
}

const parametersOf = ({ definition, receiver }: Method): Method['definition']['parameters'] =>
  definition.parameters.slice(receiver ? 1 : 0);

const isConstructor = ({ program }: Writer, { definition, owner }: Method): boolean =>
  definition.target.id === '__init__' && !keepsInit(program, owner);

function methodText(writer: Writer, method: Method, className: string): string {
  const { file } = writer;
  const { definition, role, owner } = method;
  const name = definition.target.id;
  const { parameters, returns, body, isAsync, isGenerator } = partsOf(writer, definition, method);
  const [doc, mark] = [docComment(definition.doc), lineMark(definition.line)];
  if (role === 'get' && !isGenerator) return lines([doc, mark, `get ${name}(): ${returns} ${braced(body)}`]);
  if (role === 'get')
    return lines([
      doc,
      mark,
      `get ${name}(): ${returns} { return (function* (this: ${file.dynamic}) ${braced(body)}).call(this); }`,
    ]);
  if (role === 'set') return lines([doc, mark, `set ${name}${parameters} ${braced(body)}`]);
  const anyCall = (): string => `(...args: ${file.py('Arguments')})`;
  if (isConstructor(writer, method)) {
    const binding = `if (${file.call('needsBinding', className, 'arguments')}) return ${file.call('bindNew', className, 'arguments', 'new.target')};`;
    const overload =
      parametersOf(method).length > 0 && takesKeywords(writer, parametersOf(method)) && `constructor${anyCall()};`;
    return lines([
      doc,
      overload,
      mark,
      `constructor${parameters} ${braced(lines([parametersOf(method).length > 0 && binding, body]))}`,
    ]);
  }
  const head = `${role === 'method' ? '' : 'static '}`;
  const key = name === 'constructor' ? "['constructor']" : name;
  const isOverridden = owner.parents.some((parent) => parent.method(name)) || owner.overloads(name).length > 1;
  const isLoose =
    writer.knowledge.isGivenKeywords(definition) ||
    isOverridden ||
    (name !== 'forward' && owner.inheritsExternally(name));
  const promised = isAsync ? `Promise<${file.dynamic}>` : undefined;
  const overload =
    isLoose &&
    `${head}${key}${anyCall()}: ${isOverridden || (name !== 'forward' && owner.inheritsExternally(name)) ? (promised ?? file.dynamic) : returns};`;
  return lines([
    doc,
    overload,
    mark,
    `${head}${isAsync ? 'async ' : ''}${isGenerator ? '*' : ''}${key}${parameters}: ${returns} ${braced(body)}`,
  ]);
}

/** What `py.define` is told of a method. */
function methodEntry(writer: Writer, method: Method): string[] {
  const { definition, decorators, role } = method;
  const parameters = parametersOf(method);
  if (role === 'get' || role === 'set' || (parameters.length === 0 && decorators.length === 0)) return [];
  const key = isConstructor(writer, method) ? 'constructor' : definition.target.id;
  const signature = quoted(signatureOf(parameters));
  const defaults = decorators.length > 0 || writer.survey.readsDefaults ? defaultsOf(writer, parameters) : [];
  if (decorators.length + defaults.length === 0) return [keyed(key, signature)];
  const entries = [
    `parameters: ${signature}`,
    ...(defaults.length > 0 ? [`defaults: ${record(defaults)}`] : []),
    ...(decorators.length > 0 ? [`decorators: ${array(decorators.map((one) => writer.value(one)))}`] : []),
  ];
  return [keyed(key, record(entries))];
}

/** The attributes that TypeScript has to be told of. */
function fieldDeclarations(writer: Writer, owner: Class): string[] {
  const isInherited = (name: string): boolean =>
    name === 'training' ||
    owner.inheritsExternally(name) ||
    owner.ancestors.slice(1).some(({ fields, reads }) => fields.has(name) || reads.has(name));
  const isMethod = (name: string): boolean => ['method', 'get'].includes(owner.method(name)?.role ?? '');
  const isBelow = (name: string): boolean => owner.descendants.some((one) => one.ownMethod(name)?.role === 'get');
  const names = [...new Set([...owner.fields, ...owner.reads])].filter(
    (name) =>
      !isInherited(name) &&
      !isMethod(name) &&
      !isBelow(name) &&
      name !== 'constructor' &&
      (!isSpecial(name) || owner.fields.has(name)),
  );
  return names.map(
    (name) =>
      `declare ${name}: ${typeOf(writer, owner.fields.has(name) ? writer.knowledge.ofField(owner, name) : undefined)};`,
  );
}

const isAttribute = (statement: Statement): statement is Assign =>
  statement.type === 'assign' && statement.targets.length === 1 && isName(statement.targets[0]);

const attributeName = ({ targets: [target] }: Assign): string => (isName(target) ? target.id : '');

/** What `py.fields` is told of the annotations that change how a dataclass treats a field. */
function marksOf(fields: readonly Assign[]): string[] {
  const marks = fields.flatMap((one) => {
    const head = one.annotation?.type === 'subscript' ? one.annotation.object : one.annotation;
    const name = head?.type === 'attribute' ? head.name : head?.type === 'name' ? head.id : '';
    return /^(ClassVar|InitVar|KW_ONLY)$/.test(name) ? keyed(attributeName(one), quoted(name)) : [];
  });
  return marks.length > 0 ? [record(marks)] : [];
}

/** The members and the steps of the `static` block that come of a class body's other statements. */
function attributes(
  writer: Writer,
  owner: Class,
  statements: readonly Statement[],
): [members: string[], steps: string[]] {
  const { file, program } = writer;
  const scope = program.scopeOf(owner.definition);
  const readsSibling = (value: Expression | undefined): boolean =>
    descendants(value ?? []).some((node) => program.variableOf(node)?.scope === scope);
  const isOrdered = statements.some((one) =>
    isAttribute(one) ? readsSibling(one.value) : one.type !== 'pass' && one.type !== 'expression',
  );
  const annotated = (one: Assign): string =>
    withTrivia(
      { ...one, trailingComment: undefined },
      keyed(attributeName(one), one.value ? writer.value(one.value) : 'undefined'),
    );
  const fields = (all: readonly Assign[]): string =>
    `${file.call('fields', 'this', `{${all.some((one) => one.comments?.length) ? '\n' : ''}${all.map(annotated).join(',\n')}}`, ...marksOf(all))};`;
  const isAnnotated = (one: Statement): one is Assign & { annotation: Expression } =>
    isAttribute(one) && one.annotation !== undefined;
  const isMember = (one: Statement): one is Assign & { annotation: undefined } =>
    !isOrdered && isAttribute(one) && !one.annotation && writer.kind(one.value).is !== 'function';
  const member = (one: Assign): string =>
    withTrivia(
      one,
      lines([
        lineMark(one.line),
        `static ${attributeName(one)}: ${file.dynamic} = ${writer.value(one.value as Expression)};`,
      ]),
    );
  const together = isOrdered ? [] : statements.filter(isAnnotated);
  const others: Statement[] = statements.filter((one) => !isMember(one) && (isOrdered || !isAnnotated(one)));
  const steps = others.map((one) => (isAnnotated(one) ? fields([one]) : writer.block([one])));
  const late = others
    .filter(isAttribute)
    .filter((one) => !one.annotation)
    .map((one) => `declare static ${attributeName(one)}: ${file.dynamic};`);
  return [
    [...new Set(late), ...statements.filter(isMember).map(member)],
    [together.length > 0 ? fields(together) : '', ...steps],
  ];
}

function classBody(outer: Writer, owner: Class, className: string): string {
  const { definition } = owner;
  const { file, program } = outer;
  const writer = outer.within({
    scope: program.scopeOf(definition),
    temporaries: [],
    receiver: undefined,
    hasSuper: false,
    canAwait: false,
  });
  const isLast = (method: Method): boolean =>
    owner.methods.findLast(
      ({ definition: { target }, role }) =>
        target.id === method.definition.target.id && (role === 'set') === (method.role === 'set') && role !== 'delete',
    ) === method;
  const methods = owner.methods.filter(isLast);
  const [members, steps] = attributes(
    writer,
    owner,
    definition.body.filter(({ type }) => type !== 'def'),
  );
  const texts = methods.map(
    (method) => `\n${withTrivia(method.definition, methodText(writer, method, className)).trimStart()}`,
  );
  const entries = methods.flatMap((method) => methodEntry(writer, method));
  const decorators = definition.decorators.map((one) => outer.value(one));
  const finishing = `${file.call('define', 'this', ...(entries.length + decorators.length > 0 ? [record(entries)] : []), ...decorators)};`;
  const block = `\nstatic ${braced(lines([temporariesOf(writer), ...steps, lineMark(definition.line), finishing]))}`;
  // Such an attribute takes the place of the class's name in JavaScript.
  const ownName =
    members.some((one) => /^static name:/m.test(one)) && `static __name__ = ${quoted(definition.target.id)};`;
  return lines([...fieldDeclarations(writer, owner), ownName, ...members, ...texts, block]);
}

function refusalOf({ program }: Writer, { definition, methods }: Class): string | undefined {
  const special = methods.find(({ definition: { target } }) => REFUSED_METHODS.test(target.id));
  const accessor = methods.find(({ role, decorators }) => (role === 'get' || role === 'set') && decorators.length > 0);
  if (definition.keywords.length > 0 || definition.bases.some((base) => program.pathOf(base) === 'type'))
    return 'a metaclass, or any other keyword of a class, is not translated. Use a decorator';
  if (definition.bases.some((base) => program.pathOf(base) === 'torch.Tensor'))
    return 'a subclass of Tensor is not translated. Keep the tensor in a field';
  if (accessor)
    return `the property ${accessor.definition.target.id} has a second decorator. Move its body to a method`;
  return (
    special &&
    `a class with ${special.definition.target.id} is not translated. Do its work in __init__ or in a function`
  );
}

/** `finish` puts the documentation and the `export` before it. */
export function classDefinition(writer: Writer, node: ClassDefinition, finish: (code: string) => string): string {
  const { file, frame, program, knowledge } = writer;
  const owner = knowledge.classes.of(node) as Class;
  const variable = program.variableOf(node.target);
  const name = variable ? file.nameOf(variable) : node.target.id;
  const keyword = frame.declarations.keywords.get(node);
  const bind = (value: string): string =>
    keyword ? `${keyword} ${name}: ${file.dynamic} = ${value};` : assign(writer, node.target, grouped(value));
  const refusal = refusalOf(writer, owner);
  if (refusal) {
    const missing = file.call(
      'unavailable',
      file.report({ file: file.module.file, line: node.line, message: refusal }),
    );
    return lines([
      keyword && `${frame.scope.parent ? '' : 'export '}type ${name} = ${file.dynamic};`,
      finish(bind(missing)),
    ]);
  }
  const defaults = constants(owner.methods.flatMap((method) => storeDefaults(writer, method.definition)));
  const [parent, body] = [heritage(writer, owner), braced(classBody(writer, owner, name))];
  // In `class A(A)` the base is the earlier A, which JavaScript's `extends` cannot see.
  const code = descendants(node.bases).some((one) => variable && program.variableOf(one) === variable)
    ? `((Base: ${file.dynamic}) => class ${name} extends Base ${body})(${parent.replace(' extends ', '')})`
    : `class ${name}${parent} ${body}`;
  return lines([defaults, finish(keyword === 'const' ? code : bind(code))]);
}
