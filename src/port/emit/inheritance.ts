/** `super()`, and the choice between a constructor and an `__init__` method. */
import type { Class, Method } from '../infer/index.js';
import { type Call, type Expression, type Node, type Statement, descendants, ownNodes } from '../parse/index.js';
import type { Program } from '../resolve/index.js';
import type { Writer } from './context.js';
import { isSpecial, variableName } from './names.js';
import { listed } from './text.js';

type Resolved = Pick<Writer, 'program'>;

export const isSuperCall = ({ program }: Resolved, node: Node): node is Call & { isSuper: true } =>
  node.type === 'call' && program.pathOf(node.callee) === 'super';

const callsInit = (node: Node): node is Call & { callee: { object: Expression } } =>
  node.type === 'call' && node.callee.type === 'attribute' && node.callee.name === '__init__';

/** Whether `super(Class, self)` names the class that it stands in, as `super()` does. */
const isOwnSuper = ({ program }: Resolved, { args }: Call, owner: Class): boolean =>
  args.length === 0 || program.variableOf(args[0])?.definition === owner.definition;

/** The statement `super().__init__(…)` directly in a method's body. */
export function superInit(program: Program, { definition, owner }: Method): Statement | undefined {
  return definition.body.find((statement) => {
    const base = statement.type === 'expression' && callsInit(statement.value) && statement.value.callee.object;
    return base && isSuperCall({ program }, base) && isOwnSuper({ program }, base, owner);
  });
}

/** Whether JavaScript's constructor can express an `__init__`. */
function fitsConstructor(program: Program, method: Method): boolean {
  const { definition, owner, receiver, decorators } = method;
  const first = superInit(program, method);
  const initCalls = descendants(definition.body).filter(callsInit);
  if (decorators.length > 0 || !receiver || initCalls.length !== Number(first !== undefined)) return false;
  if (first === undefined) return owner.definition.bases.length === 0;
  const { args, keywords } = (first as Statement & { value: Call }).value;
  const earlier = [...definition.body.slice(0, definition.body.indexOf(first)), ...args, ...keywords];
  const isEarlyUse = (node: Node): boolean => program.variableOf(node) === receiver || isSuperCall({ program }, node);
  return !descendants(earlier).some(isEarlyUse) && !ownNodes(earlier).some(({ type }) => type === 'return');
}

function needsInitMethod(program: Program, one: Class): boolean {
  const { bases, decorators } = one.definition;
  const init = one.ownMethod('__init__');
  const has =
    (name: string) =>
    ({ exported }: Class['externalBases'][number]): boolean =>
      exported.methods?.split(' ').includes(name) === true;
  return (
    (init ? !fitsConstructor(program, init) : one.annotations.size > 0) ||
    decorators.length > 0 ||
    (one.ownMethod('__call__') !== undefined && !one.isModule) ||
    one.externalBases.some(has('__init__')) ||
    bases.some((base) => program.meanings.get(base)?.is !== 'builtin' && one.hasOtherBase) ||
    (bases.length > 1 && one.ancestors.slice(1).some((above) => above.ownMethod('__init__')))
  );
}

const choices = new WeakMap<Class, boolean>();

/** Whether a class keeps `__init__` as a method. Classes that are related by inheritance all do, or none. */
export function keepsInit(program: Program, start: Class): boolean {
  if (!choices.has(start)) {
    const family = new Set([start]);
    for (const one of family) for (const relative of [...one.parents, ...one.children]) family.add(relative);
    const choice = [...family].some((one) => needsInitMethod(program, one));
    for (const one of family) choices.set(one, choice);
  }
  return choices.get(start) as boolean;
}

/** `super()` as a value, or a call of one of its methods. */
export function superCall(writer: Writer, node: Call, name?: string, given: () => string[] = () => []): string {
  const { program, knowledge, file, frame } = writer;
  const owner = knowledge.classes.of(frame.scope.enclosingClass);
  let scope = frame.scope;
  while (scope.parent && scope.parent.node?.type !== 'class') scope = scope.parent;
  const method = scope.node?.type === 'def' ? knowledge.classes.methodOf(scope.node) : undefined;
  const [kind, self] = [program.variableOf(owner?.definition.target), method?.receiver];
  if (node.args.length !== 2 && !(kind && self))
    return file.refuse(node, 'super() is used outside a method. Give it the class and the object');
  if (owner && name && frame.hasSuper && frame.receiver && isOwnSuper(writer, node, owner)) {
    const isConstructor = name === '__init__' && method?.definition.target.id === name && !keepsInit(program, owner);
    const hasBase = owner.definition.bases.some((base) => program.pathOf(base) !== 'object');
    if (isConstructor) return hasBase ? `super(${listed(given())})` : '';
    // In a mixin, what comes next depends on the class that mixes it in.
    const isMixedIn = owner.descendants.slice(1).some(({ definition }) => definition.bases.length > 1);
    const isInherited =
      owner.parents.some((parent) => parent.method(name)?.role === method?.role) ||
      (owner.inheritsExternally(name) && method?.role === 'method');
    if (!isMixedIn && !isSpecial(name) && isInherited) return `super.${name}(${listed(given())})`;
  }
  const pair =
    node.args.length === 2
      ? node.args.map((arg) => writer.value(arg))
      : [kind, self].map((one) => variableName(writer, one as NonNullable<typeof one>));
  return file.call('super', ...pair) + (name ? `.${name}(${listed(given())})` : '');
}
