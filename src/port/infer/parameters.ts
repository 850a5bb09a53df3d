/** The kinds of a function's parameters, from its annotations, its defaults and its callers. */
import { type Call, type Callable, type Node, type Parameter, descendants } from '../parse/index.js';
import type { Variable } from '../resolve/index.js';
import { type Kind, NEVER, NUMBER, STR, TENSOR, UNKNOWN, claimed, container, isVague, join } from './kinds.js';
import type { Knowledge } from './knowledge.js';

/** Records a call's arguments as what the function's parameters may be. */
export function noteArguments(knowledge: Knowledge, definition: Callable, { args, keywords }: Call): void {
  const parameters = definition.parameters.slice(knowledge.classes.methodOf(definition)?.receiver ? 1 : 0);
  const spreadAt = args.findIndex(({ type }) => type === 'starred');
  const isSpread = spreadAt >= 0 || keywords.some(({ name }) => name === undefined);
  if (isSpread || keywords.length > 0) knowledge.looselyCalled.add(definition);
  parameters.forEach((parameter, i) => {
    const isPlaced = parameter.kind.startsWith('positional') && (spreadAt < 0 || i < spreadAt);
    const given = (isPlaced ? args[i] : undefined) ?? keywords.find(({ name }) => name === parameter.target.id)?.value;
    const kind = given ? knowledge.of(given) : isSpread ? UNKNOWN : NEVER;
    if (kind.is === 'unknown' || kind.is === 'output') knowledge.facts.add(parameter, kind, 'vague');
    else knowledge.facts.add(parameter, claimed(kind));
  });
}

/** What a default says of the other values that a parameter may get. */
function likeDefault(kind: Kind): Kind {
  if (kind.is === 'float') return claimed(NUMBER);
  if (kind.is === 'class')
    return kind.result?.is === 'layer' || kind.of?.isModule
      ? claimed({ is: 'class', result: { is: 'layer', result: { is: 'output' } } })
      : UNKNOWN;
  if (kind.is === 'tuple' || kind.is === 'list')
    return claimed(container('sequence', kind.item?.is === 'int' ? kind.item : UNKNOWN));
  return ['int', 'bool', 'str', 'none', 'never'].includes(kind.is) ? claimed(kind) : UNKNOWN;
}

const uses = new WeakMap<Callable, { tested: Set<Variable | undefined>; opened: Set<Variable | undefined> }>();

/** The variables whose type a function asks for, and those that it treats as containers. */
function usesIn(definition: Callable, { program }: Knowledge): NonNullable<ReturnType<typeof uses.get>> {
  const known = uses.get(definition);
  if (known) return known;
  const nodes = descendants(definition.body);
  const argumentOf = (names: RegExp) => (node: Node) =>
    node.type === 'call' && names.test(program.pathOf(node.callee)) ? node.args : [];
  const opened = (node: Node): Node[] => {
    if (node.type === 'subscript') return node.index.type === 'tuple' ? [] : [node.object];
    if (node.type === 'assign') return node.value && node.targets[0].type === 'tuple' ? [node.value] : [];
    if (node.type === 'attribute') return TENSOR_WORD.test(node.name) ? [] : [node.object];
    if (node.type === 'starred') return [node.value];
    return node.type === 'for' || node.type === 'clause'
      ? [node.iterable]
      : argumentOf(/^(len|zip|enumerate|list|tuple|torch\.(cat|stack))$/)(node);
  };
  const variables = (found: Node[]): Set<Variable | undefined> =>
    new Set(found.map((node) => program.variableOf(node)));
  const found = {
    tested: variables(nodes.flatMap(argumentOf(/^(isinstance|type|callable|torch\.is_tensor)$/))),
    opened: variables(nodes.flatMap(opened)),
  };
  uses.set(definition, found);
  return found;
}
const TENSOR_WORD =
  /^(shape|size|dtype|device|ndim|dim|view|reshape|permute|transpose|flatten|mean|float|to|contiguous)$/;

/** Whether every call of a function is one that inference sees. */
function isClosed(definition: Callable, knowledge: Knowledge): boolean {
  const method = knowledge.classes.methodOf(definition);
  if (definition.type === 'lambda' || definition.decorators.length > 0) return false;
  if (method && (definition.target.id !== '__init__' || method.owner.children.length > 0)) return false;
  const variable = knowledge.program.variableOf((method?.owner.definition ?? definition).target) as Variable;
  return knowledge.called.has(variable) && !knowledge.escaping.has(variable);
}

export function parameterKind(knowledge: Knowledge, definition: Callable, parameter: Parameter): Kind {
  const { facts, program } = knowledge;
  const [scope, variable, method] = [
    program.scopeOf(definition),
    program.variableOf(parameter.target),
    knowledge.classes.methodOf(definition),
  ];
  if (parameter.kind === 'var_positional') return container('tuple', UNKNOWN);
  if (parameter.kind === 'var_keyword') return container('dict', UNKNOWN, STR);
  if (method && variable === method.receiver) {
    const instance: Kind = { is: 'instance', of: method.owner };
    return method.role === 'class' ? { is: 'class', of: method.owner, result: instance } : instance;
  }
  const { tested, opened } = usesIn(definition, knowledge);
  if (tested.has(variable)) return UNKNOWN;
  const given = facts.read(parameter);
  const fallback = parameter.default ? facts.expect(parameter, 'default') : NEVER;
  const vague = facts.read(parameter, 'vague');
  if (parameter.annotation) {
    const claim = join(join(knowledge.annotations.claim(parameter.annotation, scope), claimed(fallback)), given);
    // A wrong guess at a flag would not throw: JavaScript takes an empty list for true.
    return claim.is === 'bool' && !scope.module.isLibrary ? join(claim, vague) : claim;
  }
  const suggested = likeDefault(fallback);
  if (!isVague(suggested) && suggested.is !== 'none')
    return join(join(suggested, given), scope.module.isLibrary ? NEVER : vague);
  const isInput =
    method?.owner.isModule && method.definition.target.id === 'forward' && definition.parameters[1] === parameter;
  if (isInput && !parameter.default && !opened.has(variable)) return join(claimed(TENSOR), given);
  if (!isClosed(definition, knowledge)) return UNKNOWN;
  const all = join(join(given, vague), suggested);
  if (all.is === 'none') return UNKNOWN;
  facts.add(parameter, all, 'all');
  return facts.expect(parameter, 'all');
}
