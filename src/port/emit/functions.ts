/** Functions: their parameters, their bodies, and how they take keywords. */
import { type Kind, type Method, isGenerator } from '../infer/index.js';
import {
  type Callable,
  type Expression,
  type FunctionDefinition,
  type Lambda,
  type Parameter,
  descendants,
  numberIn,
  rootOf,
  targetsOf,
} from '../parse/index.js';
import { assign, declared } from './assignments.js';
import { onlyAssignment } from './blocks.js';
import type { Writer } from './context.js';
import { Declarations } from './declarations.js';
import { braced, grouped, keyed, lines, listed, quoted, record } from './text.js';
import { typeOf } from './types.js';

/** The parameters as the runtime reads them: `x, dim=, *, eps=`. */
export function signatureOf(parameters: readonly Parameter[]): string {
  const words = parameters.flatMap(({ target, kind, default: fallback }, i) => {
    const [before, after] = [parameters[i - 1]?.kind, parameters[i + 1]?.kind];
    const stars = kind === 'var_positional' ? '*' : kind === 'var_keyword' ? '**' : '';
    const opens = kind === 'keyword_only' && before !== 'keyword_only' && before !== 'var_positional';
    const closes = kind === 'positional_only' && after !== kind;
    return [...(opens ? ['*'] : []), `${stars}${target.id}${fallback ? '=' : ''}`, ...(closes ? ['/'] : [])];
  });
  return listed(words);
}

/** Whether evaluating a default at each call, as JavaScript does, gives what evaluating it once would. */
function isConstant(writer: Writer, definition: Callable, parameter: Parameter): boolean {
  const { program } = writer;
  const own = program.scopeOf(definition).variables;
  const isFixed = (node: Expression): boolean => {
    const variable = program.variableOf(node);
    if (variable) return variable.definition !== undefined && !variable.scope.parent && !own.has(variable.name);
    if (program.meanings.has(node) || node.type === 'constant' || numberIn(node) !== undefined) return true;
    if (node.type === 'binary') return isFixed(node.left) && isFixed(node.right);
    if (node.type === 'unary') return isFixed(node.operand);
    if (node.type === 'call') return /^(float|int)$/.test(program.pathOf(node.callee)) && node.args.every(isFixed);
    return node.type === 'tuple'
      ? node.items.every(isFixed)
      : node.type === 'list' && node.items.length > 0 && node.items.every(isFixed) && !isChanged();
  };
  const isChanged = (): boolean =>
    descendants(definition.body).some((node) => {
      const changed =
        node.type === 'call' && node.callee.type === 'attribute'
          ? [node.callee]
          : node.type === 'assign'
            ? targetsOf(node).filter(({ type }) => type !== 'name')
            : targetsOf(node);
      return changed.some((one) => program.variableOf(rootOf(one)) === program.variableOf(parameter.target));
    });
  return isFixed(parameter.default as Expression);
}

/** Gives a name to each default that Python evaluates once, and lists them with their values. */
export function storeDefaults(writer: Writer, definition: Callable): [name: string, value: string][] {
  return definition.parameters.flatMap((parameter): [string, string][] => {
    if (!parameter.default || isConstant(writer, definition, parameter)) return [];
    const [name, value] = [writer.file.fresh(`default_${parameter.target.id}`), writer.value(parameter.default)];
    writer.stored.set(parameter.default, name);
    return [[name, value]];
  });
}

/** The defaults as entries of an object literal, for the runtime. */
export const defaultsOf = (writer: Writer, parameters: readonly Parameter[]): string[] =>
  parameters.flatMap(({ target, default: value }) => (value ? keyed(target.id, writer.value(value)) : []));

export interface Parts {
  /** `(x: Tensor, dim = 1)`. */
  readonly parameters: string;
  readonly returns: string;
  readonly body: string;
  readonly isAsync: boolean;
  readonly isGenerator: boolean;
}

function parameterText(outer: Writer, { target, default: fallback }: Parameter): string {
  const variable = outer.program.variableOf(target) as NonNullable<ReturnType<Writer['program']['variableOf']>>;
  const kind = outer.knowledge.ofVariable(variable);
  const type = typeOf(outer, kind);
  const name = outer.file.nameOf(variable);
  if (fallback === undefined) return `${name}: ${type}`;
  const isEvident = /^(number|string|boolean)$/.test(type) && typeOf(outer, outer.kind(fallback)) === type;
  return `${name}${isEvident ? '' : `: ${type}`} = ${outer.value(fallback)}`;
}

function resultType(writer: Writer, definition: Callable, result: Kind): string {
  if (isGenerator(definition)) return `Generator<${typeOf(writer, result.item)}>`;
  const type =
    result.is === 'none' && definition.type === 'def' && !returnsValue(definition) ? 'void' : typeOf(writer, result);
  return writer.asynchrony.isAsync(definition) ? `Promise<${type}>` : type;
}

const returnsValue = ({ body }: Callable): boolean =>
  descendants(body, ({ type }) => type === 'def' || type === 'lambda').some(
    (node) => node.type === 'return' && node.value,
  );

/** Whether `this` would mean something else in some place where a method uses `self`. */
function needsOwnName({ program }: Writer, { definition, receiver }: Method): boolean {
  const rebinding = descendants(definition.body).filter(
    (node) => node.type === 'class' || (node.type === 'def' && isGenerator(node)),
  );
  return receiver?.writes.length !== 1 || descendants(rebinding).some((node) => program.variableOf(node) === receiver);
}

export function enter(outer: Writer, definition: Callable, method?: Method): Writer {
  const { program, frame } = outer;
  const scope = program.scopeOf(definition);
  const ownThis = method?.receiver && !needsOwnName(outer, method) ? method.receiver : undefined;
  return outer.within({
    scope,
    definition,
    declarations: new Declarations(
      program,
      scope,
      definition.body,
      (statement) => onlyAssignment(outer, statement) ?? statement,
    ),
    temporaries: [],
    receiver: method ? ownThis : frame.receiver,
    hasSuper: method !== undefined || (frame.hasSuper && !isGenerator(definition)),
    canAwait: outer.asynchrony.isAsync(definition),
    returnsValues: returnsValue(definition),
    // A loop over an object ends when its `__getitem__` raises.
    isGuarded: method?.definition.target.id === '__getitem__',
    exit: undefined,
    resume: undefined,
    isEnclosed: false,
    caught: undefined,
  });
}

export const temporariesOf = ({ frame, file }: Writer): string =>
  frame.temporaries.length > 0 ? `let ${listed(frame.temporaries.map((name) => `${name}: ${file.dynamic}`))};` : '';

export function partsOf(outer: Writer, definition: Callable, method?: Method): Parts {
  const { knowledge, file } = outer;
  const writer = enter(outer, definition, method);
  const parameters = definition.parameters.slice(method?.receiver ? 1 : 0).map((one) => parameterText(outer, one));
  const result = knowledge.resultOf(definition);
  const returns = resultType(
    outer,
    definition,
    result.is === 'instance' ? knowledge.facts.read(definition, 'result') : result,
  );
  const statements = writer.block(definition.body);
  const self =
    method?.receiver && !writer.frame.receiver ? `let ${file.nameOf(method.receiver)}: ${file.dynamic} = this;` : '';
  const ending =
    knowledge.fallingThrough.has(definition) && returnsValue(definition) && !isGenerator(definition) && 'return null;';
  return {
    parameters: grouped(listed(parameters)),
    returns,
    body: lines([temporariesOf(writer), self, statements, ending]),
    isAsync: writer.frame.canAwait,
    isGenerator: isGenerator(definition),
  };
}

/** Whether some call may need its arguments put in their places. */
export function takesKeywords({ knowledge }: Writer, parameters: readonly Parameter[]): boolean {
  return parameters.some(
    ({ target, kind, default: fallback }) => fallback || kind !== 'positional' || knowledge.keywords.has(target.id),
  );
}

export function lambda(outer: Writer, node: Lambda): string {
  const defaults = storeDefaults(outer, node);
  const writer = enter(outer, node);
  const [{ value }] = node.body as [{ value: Expression }] & Lambda['body'];
  const parameters = listed(node.parameters.map((one) => parameterText(outer, one)));
  const result = writer.value(value);
  const locals = [...writer.frame.declarations.before.values()].flat().map((variable) => outer.file.nameOf(variable));
  writer.frame.temporaries.push(...locals);
  const arrow = grouped(
    `(${parameters}) => ${writer.frame.temporaries.length > 0 ? braced(`${temporariesOf(writer)} return ${result};`) : grouped(result)}`,
  );
  const bound = takesKeywords(outer, node.parameters)
    ? outer.file.call('def', quoted(`<lambda>(${signatureOf(node.parameters)})`), arrow)
    : arrow;
  if (defaults.length === 0) return bound;
  return `((${listed(defaults.map(([name]) => `${name}: ${outer.file.dynamic}`))}) => ${bound})(${listed(defaults.map(([, one]) => one))})`;
}

export const constants = (pairs: readonly [string, string][]): string =>
  lines(pairs.map(([name, value]) => `const ${name} = ${value};`));

/** A `def` outside a class body. `prefix` has its documentation, which goes below the defaults. */
export function definition(writer: Writer, node: FunctionDefinition, prefix: (declaration: string) => string): string {
  const { file, frame } = writer;
  const defaults = constants(storeDefaults(writer, node));
  const { parameters, returns, body, isAsync, isGenerator: yields } = partsOf(writer, node);
  const code = yields
    ? `function* ${parameters}: ${returns} ${braced(body)}`
    : `${isAsync ? 'async ' : ''}${parameters}: ${returns} => ${braced(body)}`;
  const isPlain =
    frame.definition !== undefined &&
    node.decorators.length === 0 &&
    !takesKeywords(writer, node.parameters) &&
    node.parameters[0]?.target.id !== 'self';
  const header = quoted(`${node.target.id}(${signatureOf(node.parameters)})`);
  const shown = writer.survey.readsDefaults ? defaultsOf(writer, node.parameters) : [];
  const bound = isPlain ? code : file.call('def', header, code, ...(shown.length > 0 ? [record(shown)] : []));
  const decorated = node.decorators.reduceRight(
    (inner, decorator) => file.call('call', writer.value(decorator), inner),
    bound,
  );
  const declaration = declared(writer, node, node.target);
  const isRebound = declaration?.startsWith('let');
  return lines([
    defaults,
    prefix(
      declaration
        ? `${declaration}${isRebound ? `: ${file.dynamic}` : ''} = ${decorated};`
        : assign(writer, node.target, grouped(decorated)),
    ),
  ]);
}
