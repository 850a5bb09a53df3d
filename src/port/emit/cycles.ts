/**
 * Modules that import each other. Python can put an import inside a function, and JavaScript cannot. So where one module
 * of a cycle needs another as it loads, the order of loading is fixed: each imports the one before it first, and the
 * others reach them through small files that start at the last.
 */
import type { Module, Program } from '../resolve/index.js';

type Graph = ReadonlyMap<Module, readonly Module[]>;

function graphOf(program: Program, onlyOnLoad: boolean): Graph {
  return new Map(
    Array.from(program.modules(), ([module, units]) => {
      const uses = units
        .flatMap((unit) => (unit.failure ? [] : unit.uses))
        .filter(({ isOnLoad }) => isOnLoad || !onlyOnLoad);
      const used = uses.flatMap(({ meaning }) => (meaning.is === 'variable' ? meaning.variable.scope.module : []));
      return [module, [...new Set(used)].filter((other) => other !== module)];
    }),
  );
}

/** All that the roots lead to, with each module after those that it leads to, as far as cycles allow. */
function inOrder(graph: Graph, roots: Iterable<Module>): Module[] {
  const [seen, order] = [new Set<Module>(), [] as Module[]];
  const visit = (module: Module): void => {
    if (seen.has(module)) return;
    seen.add(module);
    graph.get(module)?.forEach(visit);
    order.push(module);
  };
  for (const root of roots) visit(root);
  return order;
}

/** For each module of such a cycle, all of the cycle's modules in the order in which they must load. */
export function orderedCycles(program: Program): Map<Module, readonly Module[]> {
  const [all, onLoad] = [graphOf(program, false), graphOf(program, true)];
  const cycles = new Map<Module, readonly Module[]>();
  const leadsTo = (from: Module, to: Module): boolean => inOrder(all, [from]).includes(to);
  for (const [module, needed] of onLoad) {
    if (cycles.has(module) || !needed.some((other) => leadsTo(other, module))) continue;
    const members = inOrder(all, [module]).filter((other) => leadsTo(other, module));
    const order = inOrder(onLoad, members).filter((other) => members.includes(other));
    for (const member of order) cycles.set(member, order);
  }
  return cycles;
}
