/** Goes through a reached statement: opens its scopes, and notes what each name in it means. */
import {
  type Attribute,
  type Call,
  type Callable,
  type ClassDefinition,
  type Comprehension,
  type Entry,
  type Expression,
  type Name,
  type Node,
  type Statement,
  descendants,
  ownNodes,
  placesIn,
  replaceChildren,
  targetsOf,
} from '../parse/index.js';
import { NEVER_INSTANTIATED } from '../tables/torch.js';
import type { Branches, Known } from './branches.js';
import { type Meaning, Scope, pathOf } from './model.js';
import type { Names } from './names.js';

/** One use of something from outside a statement. */
export interface Use {
  readonly meaning: Meaning;
  readonly line: number;
  /** Whether it is read as the module loads. */
  readonly isOnLoad: boolean;
  /** Whether the module cannot load without it: it is called, extended or computed with at the top level. */
  readonly isNeededToLoad: boolean;
}

export interface Bindings {
  /** For each name and dotted name, and each import that assigns. */
  readonly meanings: Map<Node, Meaning>;
  /** For each function, class and comprehension. */
  readonly scopes: Map<Node, Scope>;
}

/** The nodes that only store their children's values or pass them on. */
const HOLDERS = new Set(['list', 'tuple', 'set', 'entry', 'keyword', 'parameter', 'assign']);

/** The functions that return an argument, and say something of its type. */
const CASTS = /^(typing(_extensions)?\.cast|torch\.jit\.annotate)$/;

function literalOf({ value }: Known, line: number): Expression {
  if (typeof value !== 'number') return { type: 'constant', line, value };
  return { type: 'number', line, text: String(value), kind: Number.isInteger(value) ? 'int' : 'float' };
}

/** The variables that may be set by a line, as a dict for `locals`. A method that uses `super` has `__class__` too. */
function variablesOf({ variables, node, enclosingClass }: Scope, line: number): Expression {
  const names = [...variables.values()].filter(
    ({ writes: [first] }) => first && (first.line < line || first.type === 'parameter'),
  );
  const entry = (key: string, id: string): Entry => ({
    type: 'entry',
    line,
    key: { type: 'constant', line, value: key },
    value: { type: 'name', line, id },
  });
  const hasClass = enclosingClass && descendants(node ?? []).some((one) => one.type === 'name' && one.id === 'super');
  const entries = [
    ...names.map(({ name }) => entry(name, name)),
    ...(hasClass ? [entry('__class__', enclosingClass.target.id)] : []),
  ];
  return { type: 'dict', line, entries };
}

/** Python puts the class's name before one that starts with two underscores. */
function mangled(name: string, scope: Scope): string {
  const owner = name.startsWith('__') && !name.endsWith('__') ? scope.enclosingClass : undefined;
  return owner ? `_${owner.target.id.replace(/^_+/, '')}${name}` : name;
}

export class Binder {
  readonly uses: Use[] = [];
  /** The parts of conditions, which are needed even where they are only passed on. */
  private readonly deciding = new Set<Node>();

  constructor(
    private readonly names: Names,
    private readonly branches: Branches,
    private readonly bindings: Bindings,
  ) {}

  /** Gives what takes the node's place. */
  bind(node: Node, scope: Scope, isHeld = false): Node {
    const simpler = this.simplified(node, scope);
    if (simpler) return this.bind(simpler, scope, isHeld);
    const meaning = this.meaningOf(node, scope);
    if (meaning) this.note(node, meaning, scope, isHeld);
    if (meaning && node.type !== 'import') return node;
    if (node.type === 'attribute') node.name = mangled(node.name, scope);
    if (node.type === 'attribute' && node.name === '__dict__')
      node.object = this.asNamespace(node.object, scope) ?? node.object;
    if (node.type === 'def' || node.type === 'lambda') this.bindFunction(node, scope);
    else if (node.type === 'class') this.bindClass(node, scope);
    else if (node.type === 'comprehension') this.bindComprehension(node, scope);
    else this.bindChildren(node, scope);
    return node;
  }

  private bindChildren(node: Node, scope: Scope): void {
    const written = new Set<Node>(targetsOf(node));
    const bindChild = (child: Node, parent: Node): Node => {
      if (child.type === 'name' && written.has(child)) return this.bindTarget(child, scope);
      const isPattern = written.size > 0 && 'items' in child && placesIn(child).some((place) => written.has(place));
      if (isPattern || (child.type === 'starred' && written.has(child.value))) {
        replaceChildren(child, (item) => bindChild(item, child));
        return child;
      }
      return this.bind(child, scope, HOLDERS.has(parent.type) || (parent.type === 'call' && parent.callee !== child));
    };
    if (node.type === 'if') for (const part of descendants(node.test)) this.deciding.add(part);
    if (node.type !== 'assign' || node.value || node.targets[0].type !== 'name')
      replaceChildren(node, (child) => bindChild(child, node));
  }

  private bindTarget(target: Expression & { type: 'name' }, scope: Scope): Node {
    const variable = scope.find(target.id) ?? scope.declare(target.id);
    variable.isCaptured ||= variable.scope.frame !== scope.frame;
    this.bindings.meanings.set(target, { is: 'variable', variable });
    if (variable.scope.parent === undefined && scope.parent)
      this.note(target, { is: 'variable', variable }, scope, true);
    if (scope.node?.type === 'class') target.id = mangled(target.id, scope);
    return target;
  }

  private meaningOf(node: Node, scope: Scope): Meaning | undefined {
    if (node.type === 'name' || node.type === 'attribute') return this.names.meaningOf(node, scope);
    const isAssignment =
      node.type === 'import' && node.target && scope.find(node.target.id)?.writes.some(({ type }) => type !== 'import');
    return isAssignment ? this.names.imported(node, scope.module) : undefined;
  }

  private note(node: Node, found: Meaning, scope: Scope, isHeld: boolean): void {
    const meaning = this.names.asValue(found);
    this.bindings.meanings.set(node, meaning);
    const isOnLoad = scope.frame.parent === undefined;
    this.uses.push({
      meaning,
      line: node.line,
      isOnLoad,
      isNeededToLoad: isOnLoad && (!isHeld || this.deciding.has(node)),
    });
    if (meaning.is === 'variable') meaning.variable.isCaptured ||= meaning.variable.scope.frame !== scope.frame;
  }

  /** The model or function that a call such as `torch.compile(model)` gives back. */
  private wrappedBy(node: Expression, scope: Scope): Expression | undefined {
    if (node.type !== 'call' || !pathOf(this.names.meaningOf(node.callee, scope)).startsWith('torch.'))
      return undefined;
    return node.args[0] ?? node.keywords.find(({ name }) => /^(model|obj|fn|fwd|bwd)$/.test(name ?? ''))?.value;
  }

  private isErased(node: Expression, scope: Scope): boolean {
    const inner = node.type === 'call' ? node.callee : node.type === 'subscript' ? node.object : undefined;
    if (node.type === 'call' && this.wrappedBy(node.callee, scope)) return false;
    return inner ? this.isErased(inner, scope) : this.names.meaningOf(node, scope)?.is === 'erased';
  }

  private simplified(node: Node, scope: Scope): Node | undefined {
    const { line } = node;
    switch (node.type) {
      case 'expression':
        return this.isErased(node.value, scope) ? { type: 'pass', line } : undefined;
      case 'assign':
      case 'update':
        return targetsOf(node).some((one) => one.type === 'attribute' && one.name === '__doc__') &&
          !scope.enclosingClass
          ? { type: 'pass', line }
          : undefined;
      case 'conditional': {
        const test = this.branches.known(node.test, scope);
        return test && (test.value ? node.body : node.otherwise);
      }
      case 'logical': {
        const left = this.branches.known(node.left, scope);
        return left && (Boolean(left.value) === (node.operator === 'and') ? node.right : literalOf(left, line));
      }
      case 'name':
      case 'attribute':
      case 'subscript':
      case 'compare':
      case 'call': {
        const known = this.branches.known(node, scope);
        return known ? literalOf(known, line) : node.type === 'call' ? this.passedThrough(node, scope) : undefined;
      }
      default:
        return undefined;
    }
  }

  private passedThrough(node: Call, scope: Scope): Node | undefined {
    const { callee, args, line } = node;
    if (this.isErased(node, scope)) {
      // With only options, it gives a decorator.
      const decorator = node.keywords.length > 0 ? callee : undefined;
      return args[0] ?? this.wrappedBy(node, scope) ?? decorator ?? { type: 'constant', line, value: null };
    }
    const path = pathOf(this.names.meaningOf(callee, scope));
    if (path === 'staticmethod' && args.length === 1) return args[0];
    if (path === 'locals' && args.length === 0 && scope.node?.type === 'def') args.push(variablesOf(scope, line));
    if (path === 'globals' && args.length === 0) {
      const variables = Array.from(scope.module.scope.variables.keys(), (id): Name => ({ type: 'name', line, id }));
      args.push(this.readersOf(variables, scope, line));
    }
    if (path === 'getattr' && args.length > 1) args[0] = this.asNamespace(args[0], scope) ?? args[0];
    if (path === 'isinstance' && args.length === 2) args[1] = this.withoutAbsent(args[1], scope);
    return CASTS.test(path) ? args[1] : undefined;
  }

  /** Variables as a dict of functions that read them, since some may not be set yet. */
  private readersOf(values: readonly (Name | Attribute)[], scope: Scope, line: number): Expression {
    const entries = values.flatMap((value): Entry | never[] => {
      const meaning = this.names.meaningOf(value, scope);
      if (meaning?.is === 'variable' ? meaning.variable.scope.parent : meaning?.is !== 'external') return [];
      const key: Expression = { type: 'constant', line, value: value.type === 'name' ? value.id : value.name };
      const reader: Expression = { type: 'lambda', line, parameters: [], body: [{ type: 'return', line, value }] };
      return { type: 'entry', line, key, value: reader };
    });
    return { type: 'dict', line, entries };
  }

  /** A translated module where it is a value, as in `getattr(models, name)`. All that it offers is reached. */
  private asNamespace(object: Expression, scope: Scope): Expression | undefined {
    const { line } = object;
    const meaning = this.names.meaningOf(object, scope);
    const offered = meaning?.is === 'module' ? this.names.namesIn(meaning.path) : undefined;
    const members = offered?.map((name): Attribute => ({ type: 'attribute', line, object, name }));
    const callee: Expression = { type: 'name', line, id: '__namespace__' };
    return members && { type: 'call', line, callee, args: [this.readersOf(members, scope, line)], keywords: [] };
  }

  /** Nothing is an instance of a class whose package is not there. */
  private withoutAbsent(types: Expression, scope: Scope): Expression {
    const isPresent = (type: Expression): boolean => {
      const meaning = this.names.meaningOf(type, scope);
      const path = meaning?.is === 'module' || meaning?.is === 'missing' ? meaning.path : '';
      return !path.includes('.') || (this.names.exists(path.split('.')[0]) && !NEVER_INSTANTIATED.test(path));
    };
    const all = types.type === 'tuple' ? types.items : [types];
    return all.every(isPresent) ? types : { type: 'tuple', line: types.line, items: all.filter(isPresent) };
  }

  private bindAll<Item extends Node>(nodes: readonly Item[], scope: Scope): Item[] {
    return nodes.map((node) => this.bind(node, scope) as Item);
  }

  private withoutErased(nodes: readonly Expression[], scope: Scope): Expression[] {
    const kept = nodes.filter((node) => !this.isErased(node, scope));
    return this.bindAll(kept, scope);
  }

  private open(node: Callable | ClassDefinition | Comprehension, parent: Scope): Scope {
    const scope = new Scope(parent.module, node, parent);
    this.bindings.scopes.set(node, scope);
    return scope;
  }

  private bindBody(body: readonly Statement[], scope: Scope): Statement[] {
    const nodes = ownNodes(body);
    for (const node of nodes) {
      if (node.type === 'global' || node.type === 'nonlocal')
        for (const name of node.names) scope.outer.set(name, node.type);
    }
    if (scope.node?.type === 'class') return body.flatMap((one) => this.bindMember(one, scope));
    for (const target of nodes.filter(({ type }) => type !== 'clause').flatMap(targetsOf))
      if (target.type === 'name') scope.declare(target.id);
    return this.bindAll(this.branches.settle(body, scope), scope);
  }

  /** In a class body `size = size` reads the outer variable, so a member is declared only after its value is bound. */
  private bindMember(statement: Statement, scope: Scope): Statement[] {
    const before = new Set(scope.variables.keys());
    const members = this.branches.settle([statement], scope);
    const value = statement.type === 'assign' ? statement.value : undefined;
    const bound = this.bindAll(members, scope);
    for (const node of value ? ownNodes(value) : []) {
      const isEarly = node.type === 'name' && scope.variables.has(node.id) && !before.has(node.id);
      if (isEarly) this.bind(node, scope.parent as Scope);
    }
    return bound;
  }

  private bindFunction(node: Callable, outer: Scope): void {
    const scope = this.open(node, outer);
    if (node.type === 'def') {
      node.decorators = this.withoutErased(node.decorators, outer);
      this.bindTarget(node.target, outer);
    }
    for (const parameter of node.parameters) {
      parameter.default &&= this.bind(parameter.default, outer, true) as Expression;
      scope.declare(parameter.target.id).writes.push(parameter);
      this.bindTarget(parameter.target, scope);
    }
    node.body = this.bindBody(node.body, scope);
  }

  private bindClass(node: ClassDefinition, outer: Scope): void {
    node.decorators = this.withoutErased(node.decorators, outer);
    // `Base[T]` is `Base` at run time.
    node.bases = this.withoutErased(
      node.bases.map((base) => (base.type === 'subscript' ? base.object : base)),
      outer,
    );
    node.keywords = node.keywords.filter(({ value }) => pathOf(this.names.meaningOf(value, outer)) !== 'abc.ABCMeta');
    this.bindTarget(node.target, outer);
    node.body = this.bindBody(node.body, this.open(node, outer));
  }

  private bindComprehension(node: Comprehension, outer: Scope): void {
    const scope = this.open(node, outer);
    for (const clause of node.clauses) {
      clause.iterable = this.bind(clause.iterable, clause === node.clauses[0] ? outer : scope) as Expression;
      for (const target of targetsOf(clause).filter((one) => one.type === 'name')) {
        scope.declare(target.id).writes.push(clause);
        this.bindTarget(target, scope);
      }
      clause.tests = this.bindAll(clause.tests, scope);
    }
    node.element = this.bind(node.element, scope) as Expression;
  }
}
