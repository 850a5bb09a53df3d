import {
  type Expression,
  type Node,
  type Statement,
  descendants,
  isName,
  ownNodes,
  rootOf,
  targetsOf,
} from '../parse/index.js';
import type { Module, Variable } from './model.js';

/** The names whose values a node changes: `table[key] = …`, `table.update(…)`, `setattr(table, …)`. */
function changedBy(node: Node): string[] {
  if (node.type === 'global') return node.names;
  const places: Expression[] = targetsOf(node).filter((target) => !isName(target));
  // `@registry.add("name")`
  const decorators = 'decorators' in node ? node.decorators.map((one) => (one.type === 'call' ? one.callee : one)) : [];
  places.push(...decorators.filter(({ type }) => type === 'attribute'));
  const call = node.type === 'expression' && node.value.type === 'call' ? node.value : undefined;
  if (call?.callee.type === 'attribute') places.push(call.callee);
  if (isName(call?.callee) && call.callee.id === 'setattr') places.push(...call.args.slice(0, 1));
  return places.map(rootOf).flatMap((root) => (isName(root) ? root.id : []));
}

/** The functions that a top-level statement calls by name, its decorators among them. */
function calledBy(statement: Statement): string[] {
  const callees = 'decorators' in statement ? statement.decorators : [];
  const calls =
    statement.type === 'expression' || callees.length > 0 ? ownNodes(callees.length > 0 ? callees : statement) : [];
  return [...callees, ...calls.flatMap((node) => (node.type === 'call' ? node.callee : []))].flatMap((one) =>
    isName(one) ? one.id : [],
  );
}

/** What a loop changes through its variable: the tables that it goes through, also by way of a tuple of them. */
function changedThrough(node: Node, { scope }: Module): string[] {
  if (node.type !== 'for' || !isName(node.target) || !ownNodes(node.body).flatMap(changedBy).includes(node.target.id))
    return [];
  const namesIn = (nodes: Node | Node[]): string[] => descendants(nodes).flatMap((one) => (isName(one) ? one.id : []));
  return namesIn(node.iterable).flatMap((name) => {
    const definition = scope.variables.get(name)?.definition;
    return [
      name,
      ...namesIn(
        definition?.type === 'assign' && definition.value && 'items' in definition.value ? definition.value : [],
      ),
    ];
  });
}

const changedByCalling = (variable: Variable | undefined): string[] =>
  variable?.definition?.type === 'def' ? descendants(variable.definition.body).flatMap(changedBy) : [];

/** The variables of other modules that a top-level statement fills. `lookUp` follows a name through its import. */
export function filledElsewhere(
  statement: Statement,
  module: Module,
  lookUp: (name: string) => Variable | undefined,
): Variable[] {
  const foreign = (names: readonly string[]): Variable[] =>
    names.flatMap((name) => lookUp(name) ?? []).filter(({ scope }) => scope.module !== module);
  const throughCalls = foreign(calledBy(statement)).flatMap((callee) =>
    changedByCalling(callee).flatMap((name) => callee.scope.variables.get(name) ?? []),
  );
  return [...foreign(changedBy(statement)), ...throughCalls];
}

/** For each variable of a module, the top-level statements that make its value, directly or by filling a registry. */
export function makersIn(module: Module): Map<string, Statement[]> {
  const makers = new Map<string, Statement[]>();
  const effects = new Map<string, string[]>();
  const effectsOf = (name: string): string[] => {
    if (!effects.has(name)) effects.set(name, changedByCalling(module.scope.variables.get(name)));
    return effects.get(name) as string[];
  };
  for (const statement of module.body) {
    const nodes = ownNodes(statement).filter(({ type }) => type !== 'clause');
    const assigned = nodes.flatMap(targetsOf).flatMap((target) => (isName(target) ? target.id : []));
    for (const name of new Set([
      ...assigned,
      ...nodes.flatMap(changedBy),
      ...nodes.flatMap((node) => changedThrough(node, module)),
      ...calledBy(statement).flatMap(effectsOf),
    ])) {
      makers.set(name, [...(makers.get(name) ?? []), statement]);
    }
  }
  return makers;
}
