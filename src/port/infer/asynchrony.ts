/** Which calls are awaited, and which functions become `async` for that. */
import { type Call, type Callable, type Node, ownNodes } from '../parse/index.js';
import { type Variable, isListed } from '../resolve/index.js';
import type { Knowledge } from './knowledge.js';
import { isGenerator } from './statements.js';

const callsIn = ({ body }: Callable): Call[] => ownNodes(body).filter((node) => node.type === 'call');

export class Asynchrony {
  private readonly functions = new Set<Callable>();
  /** The calls in functions that must give their result at once. */
  private readonly hurried = new Set<Call>();
  private readonly definitions: readonly Callable[];

  constructor(private readonly knowledge: Knowledge) {
    this.definitions = [...knowledge.program.scopes.keys()].filter(
      (one) => one.type === 'def' || one.type === 'lambda',
    );
    const prompt = new Set(this.definitions.filter((one) => !this.mayWait(one)));
    // A set's loop also visits what is added during it.
    for (const definition of prompt) {
      for (const call of callsIn(definition)) {
        this.hurried.add(call);
        if (!this.isInLibrary(definition)) for (const callee of this.calleesOf(call)) prompt.add(callee);
      }
    }
    const candidates = this.definitions
      .filter((one) => !prompt.has(one))
      .map((definition) => ({ definition, calls: callsIn(definition) }));
    for (let count = -1; count < this.functions.size; ) {
      count = this.functions.size;
      for (const { definition, calls } of candidates)
        if (calls.some((call) => this.isAwaited(call))) this.functions.add(definition);
    }
  }

  private isInLibrary(definition: Callable): boolean {
    return this.knowledge.program.scopeOf(definition).module.isLibrary;
  }

  /** What the library, the runtime or a decorator calls must give its result at once, and so must a callback. */
  private mayWait(definition: Callable): boolean {
    if (definition.type === 'lambda' || this.isInLibrary(definition) || isGenerator(definition)) return false;
    const { classes, program, escaping } = this.knowledge;
    const method = classes.methodOf(definition);
    if (method === undefined)
      return definition.decorators.length === 0 && !escaping.has(program.variableOf(definition.target) as Variable);
    const isCalledForUs = /^(__.*__|forward)$/.test(definition.target.id) || /^[gs]et$/.test(method.role);
    return !isCalledForUs && method.decorators.length === 0;
  }

  /** The translated functions that a call may run. */
  private calleesOf(call: Call): readonly Callable[] {
    const { program, callees, classes } = this.knowledge;
    const { callee } = call;
    const definition = program.variableOf(callee)?.definition;
    const known = callees.get(call) ?? (definition?.type === 'def' ? [definition] : undefined);
    if (known || callee.type !== 'attribute' || program.meanings.has(callee)) return known ?? [];
    if (!classes.methodNames.has(callee.name)) return [];
    return classes.all.flatMap((one) => one.ownMethod(callee.name)?.definition ?? []);
  }

  isAsync(definition: Callable): boolean {
    return this.functions.has(definition);
  }

  isAwaited(node: Node): boolean {
    if (node.type !== 'call') return false;
    const { program, callees } = this.knowledge;
    const meaning = program.meanings.get(node.callee);
    if (meaning?.is === 'external')
      return isListed(meaning.standIn.async, meaning.access) && !(meaning.standIn.blocking && this.hurried.has(node));
    const name = node.callee.type === 'attribute' && !meaning && !callees.has(node) ? node.callee.name : '';
    if (program.names.standIns.asyncMethods.has(name)) return true;
    return this.functions.size > 0 && this.calleesOf(node).some((one) => this.functions.has(one));
  }
}
