/** Which calls are awaited, and which functions become `async` for that. */
import { type Call, type Callable, type Node, ownNodes } from '../parse/index.js';
import { isListed } from '../resolve/index.js';
import type { Knowledge } from './knowledge.js';
import { isGenerator } from './statements.js';

export class Asynchrony {
  private readonly functions = new Set<Callable>();

  constructor(private readonly knowledge: Knowledge) {
    const candidates = [...knowledge.program.scopes]
      .flatMap(([node, { module }]) => (node.type === 'def' && !module.isLibrary && this.mayWait(node) ? node : []))
      .map((definition) => ({ definition, nodes: ownNodes(definition.body).filter(({ type }) => type === 'call') }));
    for (let count = -1; count < this.functions.size; ) {
      count = this.functions.size;
      for (const { definition, nodes } of candidates)
        if (nodes.some((node) => this.isAwaited(node))) this.functions.add(definition);
    }
  }

  /** What the library or the runtime calls must give its result at once. */
  private mayWait(definition: Callable & { type: 'def' }): boolean {
    const method = this.knowledge.classes.methodOf(definition);
    const isCalledForUs =
      method !== undefined &&
      (/^(__.*__|forward)$/.test(definition.target.id) || method.role === 'get' || method.role === 'set');
    return !isCalledForUs && !isGenerator(definition);
  }

  isAsync(definition: Callable): boolean {
    return this.functions.has(definition);
  }

  isAwaited(node: Node): node is Call {
    if (node.type !== 'call') return false;
    const { program, callees } = this.knowledge;
    const meaning = program.meanings.get(node.callee);
    if (meaning?.is === 'external') return isListed(meaning.standIn.async, meaning.access);
    const definition = meaning?.is === 'variable' ? meaning.variable.definition : undefined;
    const known = callees.get(node) ?? (definition?.type === 'def' ? [definition] : undefined);
    if (known) return known.some((one) => this.functions.has(one));
    const name = node.callee.type === 'attribute' && meaning === undefined ? node.callee.name : undefined;
    const isOwn = (one: Callable): boolean =>
      one.type === 'def' && one.target.id === name && this.knowledge.classes.methodOf(one) !== undefined;
    return name !== undefined && (program.names.standIns.asyncMethods.has(name) || [...this.functions].some(isOwn));
  }
}
