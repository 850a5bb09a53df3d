/** The translated classes, and how they are related. */
import {
  type Callable,
  type ClassDefinition,
  type Expression,
  type FunctionDefinition,
  type Node,
  type Statement,
  descendants,
  isName,
  ownNodes,
  stringIn,
  targetsOf,
} from '../parse/index.js';
import type { External, Program, Variable } from '../resolve/index.js';
import { ENTRIES } from '../generated/library.js';
import { TORCH_ENTRY } from '../tables/torch.js';

export type Role = 'method' | 'static' | 'class' | 'get' | 'set' | 'delete';

export interface Method {
  readonly definition: FunctionDefinition;
  readonly owner: Class;
  readonly role: Role;
  /** Without those that only say the role. */
  readonly decorators: readonly Expression[];
  /** `self` or `cls`. */
  readonly receiver?: Variable;
}

const ROLES: Readonly<Record<string, Role>> = {
  staticmethod: 'static',
  classmethod: 'class',
  property: 'get',
  '.setter': 'set',
  '.deleter': 'delete',
};

export const MODULE_METHODS: ReadonlySet<string> = new Set(
  ENTRIES[TORCH_ENTRY].members?.nn.members?.Module.methods?.split(' '),
);

/** The methods of a module that set the field which their first argument names. */
export const REGISTERING = /^(register_(buffer|parameter|module)|add_module)$/;

export class Class {
  readonly parents: Class[] = [];
  readonly children: Class[] = [];
  /** Its bases in the library and among the stand-ins. */
  readonly externalBases: External[] = [];
  /** Whether it has a base that is neither those nor translated, such as `dict`. */
  hasOtherBase = false;
  readonly methods: Method[] = [];
  /** The attributes that its body or its methods assign. */
  readonly fields = new Set<string>();
  /** Those that its methods read from `self`. */
  readonly reads = new Set<string>();
  /** The annotations in its body. */
  readonly annotations = new Map<string, Expression>();

  constructor(readonly definition: ClassDefinition) {}

  /** Itself first. */
  get ancestors(): Class[] {
    return (this.knownAncestors ??= [...new Set([this, ...this.parents.flatMap((parent) => parent.ancestors)])]);
  }
  private knownAncestors?: Class[];

  /** Itself first. */
  get descendants(): Class[] {
    return [...new Set([this, ...this.children.flatMap((child) => child.descendants)])];
  }

  get inheritedExternals(): External[] {
    return this.ancestors.flatMap(({ externalBases }) => externalBases);
  }

  get isModule(): boolean {
    return this.inheritedExternals.some(({ exported }) => exported.isModule);
  }

  /** Whether all that it can do is known: it extends nothing but translated classes and `nn.Module`. */
  get isPlain(): boolean {
    return (
      this.inheritedExternals.every(({ access }) => access === 'nn.Module') &&
      !this.ancestors.some((one) => one.hasOtherBase)
    );
  }

  commonAncestor(other: Class): Class | undefined {
    return this.ancestors.find((one) => other.ancestors.includes(one));
  }

  ownMethod(name: string): Method | undefined {
    return this.methods.findLast(
      ({ definition, role }) => definition.target.id === name && role !== 'set' && role !== 'delete',
    );
  }

  method(name: string): Method | undefined {
    return this.ancestors.find((one) => one.ownMethod(name))?.ownMethod(name);
  }

  /** Each method that a call on an instance may run. */
  overloads(name: string): Method[] {
    return [
      ...new Set(this.descendants.flatMap((one) => one.ancestors.flatMap((other) => other.ownMethod(name) ?? []))),
    ].filter(
      (method) => method.owner === this || !this.ancestors.includes(method.owner) || method === this.method(name),
    );
  }

  /** Whether it has a static member: a plain assignment in a class body, or a method that needs no instance. */
  hasStatic(name: string): boolean {
    const assigns = (one: Statement): boolean =>
      one.type === 'assign' && !one.annotation && one.targets.some((target) => isName(target) && target.id === name);
    return (
      /^(static|class)$/.test(this.method(name)?.role ?? '') ||
      this.ancestors.some(({ definition }) => definition.body.some(assigns))
    );
  }

  inheritsExternally(name: string): boolean {
    return (
      (this.isModule && MODULE_METHODS.has(name)) ||
      this.inheritedExternals.some(({ exported }) => exported.methods?.split(' ').includes(name))
    );
  }

  /** The highest of its ancestors that assign a field. All below them share what is known of it. */
  ownersOf(field: string): Class[] {
    const owners = this.ancestors.filter(({ fields }) => fields.has(field));
    return owners.filter((one) => !one.ancestors.slice(1).some((above) => owners.includes(above)));
  }
}

export class Classes {
  private readonly classes = new Map<Node, Class>();
  private readonly methods = new Map<Node, Method>();
  readonly methodNames = new Set<string>();

  constructor(private readonly program: Program) {
    for (const node of program.scopes.keys()) if (node.type === 'class') this.classes.set(node, new Class(node));
    for (const one of this.classes.values()) this.readBases(one);
    for (const one of this.classes.values()) this.readBody(one);
  }

  get all(): Class[] {
    return [...this.classes.values()];
  }

  of(definition: Node | undefined): Class | undefined {
    return definition && this.classes.get(definition);
  }

  /** The class that an expression names. */
  named(node: Node | undefined): Class | undefined {
    return this.of(this.program.variableOf(node)?.definition);
  }

  methodOf(definition: Callable | undefined): Method | undefined {
    return definition && this.methods.get(definition);
  }

  private readBases(child: Class): void {
    for (const base of child.definition.bases) {
      const [meaning, parent] = [this.program.meanings.get(base), this.named(base)];
      if (parent && !child.descendants.includes(parent)) {
        child.parents.push(parent);
        parent.children.push(child);
      } else if (meaning?.is === 'external') child.externalBases.push(meaning);
      else child.hasOtherBase ||= this.program.pathOf(base) !== 'object';
    }
  }

  private readBody(owner: Class): void {
    for (const statement of owner.definition.body) {
      if (statement.type === 'def') this.readMethod(statement, owner);
      else if (statement.type === 'assign') {
        for (const { id } of statement.targets.flatMap((target) => ownNodes(target)).filter(isName)) {
          owner.fields.add(id);
          if (statement.annotation) owner.annotations.set(id, statement.annotation);
        }
      }
    }
  }

  private readMethod(definition: FunctionDefinition, owner: Class): void {
    const { program } = this;
    const roleOf = (decorator: Expression): Role | undefined =>
      ROLES[program.pathOf(decorator) || (decorator.type === 'attribute' ? `.${decorator.name}` : '')];
    const implied = /^__(init_subclass|class_getitem)__$/.test(definition.target.id) ? 'class' : 'method';
    const role = definition.decorators.map(roleOf).find(Boolean) ?? implied;
    const [first] = definition.parameters;
    const receiver =
      role !== 'static' && first?.kind.startsWith('positional') ? program.variableOf(first.target) : undefined;
    const method = {
      definition,
      owner,
      role,
      decorators: definition.decorators.filter((one) => !roleOf(one)),
      receiver,
    };
    owner.methods.push(method);
    this.methods.set(definition, method);
    if (role !== 'get' && role !== 'set') this.methodNames.add(definition.target.id);

    const nameOnSelf = (node: Node): string[] =>
      node.type === 'attribute' && receiver && role !== 'class' && program.variableOf(node.object) === receiver
        ? [node.name]
        : [];
    for (const node of descendants(definition.body)) {
      for (const name of targetsOf(node).flatMap(nameOnSelf)) owner.fields.add(name);
      for (const name of nameOnSelf(node)) owner.reads.add(name);
      const registered =
        node.type === 'call' &&
        nameOnSelf(node.callee).some((name) => REGISTERING.test(name)) &&
        stringIn(node.args[0]);
      if (registered) owner.fields.add(registered);
    }
  }
}
