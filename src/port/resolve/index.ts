/** The second stage: which statements of which modules are reached, and what their names mean. */
import { type Expression, type Node, type Parse, type Statement, isName, ownNodes, targetsOf } from '../parse/index.js';
import { type Diagnostic, PortError } from '../problems.js';
import type { StandIns } from '../tables/stand-in.js';
import { Binder, type Bindings, type Use } from './binder.js';
import { Branches } from './branches.js';
import { filledElsewhere, makersIn } from './effects.js';
import { type Meaning, type Module, type Scope, type Variable, pathOf } from './model.js';
import { Names, importOf } from './names.js';
import { type ReadFile, Sources } from './sources.js';
import { StandInTable, isListed } from './stand-ins.js';

export { isMainGuard } from './branches.js';
export * from './model.js';
export { importOf, isListed };
export type { ReadFile };

export interface Request {
  readonly entry: string;
  readonly only: readonly string[];
  readonly paths: readonly string[];
  readonly standIns?: StandIns;
  readonly read: ReadFile;
}

/** A reached top-level statement. */
export interface Unit {
  readonly module: Module;
  readonly statement: Statement;
  readonly uses: readonly Use[];
  /** Why it would fail as its module loads. What it defines then throws on use, and the rest of the module works. */
  failure?: Diagnostic;
}

export class Program implements Bindings {
  readonly meanings = new Map<Node, Meaning>();
  readonly scopes = new Map<Node, Scope>();
  /** The names that a module only passes on, and must still export. */
  readonly reexports = new Map<Module, Map<string, Meaning>>();
  readonly entry: Module;
  readonly names: Names;
  /** Whether the entry's `__main__` block is translated. */
  readonly runsMain: boolean;
  private readonly imported = new Set<Variable>();
  private reachedByModule?: Map<Module, Unit[]>;
  private readonly branches: Branches;
  private readonly units = new Map<Statement, Unit>();
  private readonly makers = new Map<Module, Map<string, Statement[]>>();
  private readonly reached = new Set<Unit>();
  private readonly reachedVariables = new Set<Variable>();
  private readonly registrations = new Map<Variable, (() => unknown)[]>();
  private readonly searched = new Set<Module>();
  private readonly started = new Set<Module>();

  constructor({ entry, only, paths, standIns, read }: Request, parse: Parse) {
    const sources = new Sources(entry, paths, read, parse);
    this.names = new Names(sources, new StandInTable(standIns), (module) => {
      module.body = this.branches.settle(module.parsed.body, module.scope);
    });
    this.runsMain = only.length === 0;
    this.branches = new Branches(this.names, ({ name }) => this.runsMain && name === sources.entryName);
    this.entry = this.names.module(sources.entryName) as Module;
    if (only.length === 0) this.reachAll(this.entry, true);
    else this.reachNames(only);
    // A set's loop also visits what is added during it.
    for (const unit of this.reached) {
      this.follow(unit);
      this.noteRegistrations(unit.module);
    }
  }

  /** The reached statements of each module that has any, in the order of the source. */
  modules(): Map<Module, Unit[]> {
    if (this.reachedByModule) return this.reachedByModule;
    const modules = new Set([
      this.entry,
      ...Array.from(this.reached, ({ module }) => module),
      ...this.reexports.keys(),
    ]);
    const unitsOf = ({ body }: Module): Unit[] =>
      body.flatMap((statement) => this.units.get(statement) ?? []).filter((unit) => this.reached.has(unit));
    return (this.reachedByModule = new Map(Array.from(modules, (module) => [module, unitsOf(module)])));
  }

  /** Whether a node is a top-level statement that is written as it stands. */
  isTranslated(node: Node): boolean {
    const unit = this.units.get(node as Statement);
    return unit !== undefined && this.reached.has(unit) && !unit.failure;
  }

  /** Whether another module uses a variable. */
  isImported(variable: Variable): boolean {
    return this.imported.has(variable);
  }

  variableOf(node: Node | undefined): Variable | undefined {
    const meaning = node && this.meanings.get(node);
    return meaning?.is === 'variable' ? meaning.variable : undefined;
  }

  /** The Python name of a built-in or an export, such as `len` or `math.sqrt`. Empty for anything else. */
  pathOf(node: Node | undefined): string {
    return pathOf(node && this.meanings.get(node));
  }

  scopeOf(node: Node): Scope {
    return this.scopes.get(node) as Scope;
  }

  private reachNames(names: readonly string[]): void {
    const { entry } = this;
    for (const name of names) {
      const variable = entry.scope.variables.get(name);
      if (variable && !importOf(variable)) this.reach(variable);
      else if (!this.passOn(entry, name)) throw new PortError(`${entry.file}: there is no top-level name '${name}'`);
    }
    // A file of imports stands for the names that it imports, in the places where it finds them.
    for (const statement of entry.isLibrary ? [] : entry.body) {
      const owner =
        statement.type === 'import' && statement.member && this.names.module(entry.absolute(statement.module));
      const variable = owner ? owner.scope.variables.get(statement.member as string) : undefined;
      if (owner && variable && importOf(variable) && !owner.file.endsWith('__init__.py'))
        this.passOn(owner, variable.name);
    }
  }

  private passOn(module: Module, name: string): boolean {
    const meaning = this.names.meaningOf({ type: 'name', line: 1, id: name }, module.scope);
    if (meaning?.is !== 'variable' && meaning?.is !== 'external') return false;
    this.reexports.set(module, (this.reexports.get(module) ?? new Map()).set(name, meaning));
    if (meaning.is === 'variable') this.reach(meaning.variable);
    return true;
  }

  /** All of a module's statements, or only those that are there for their effects. */
  private reachAll(module: Module, withDefinitions: boolean): void {
    this.started.add(module);
    for (const statement of module.body) {
      const isEffect = statement.type === 'expression' || ownNodes(statement).some(({ type }) => type === 'expression');
      const isDecorated = 'decorators' in statement && statement.decorators.length > 0;
      const isWanted = withDefinitions ? !this.isOnlyForTypes(statement, module) : isEffect || isDecorated;
      if (isWanted) this.reached.add(this.unitOf(statement, module));
    }
  }

  /** An alias such as `Pair = tuple[int, int]` or `T = TypeVar("T")`. */
  private isOnlyForTypes(statement: Statement, { scope }: Module): boolean {
    if (statement.type !== 'assign' || !isName(statement.targets[0])) return false;
    const isType = (node: Expression | undefined): boolean => {
      if (node?.type === 'binary') return node.operator === '|' && (isType(node.left) || isType(node.right));
      const head = node?.type === 'subscript' ? node.object : node?.type === 'call' ? node.callee : undefined;
      const path = pathOf(head && this.names.meaningOf(head, scope));
      return node?.type === 'call'
        ? /^typing\w*\.(TypeVar|ParamSpec)$/.test(path)
        : /^(typing|collections\.abc\.|(list|tuple|dict|type)$)/.test(path);
    };
    return statement.targets[0].id === '__all__' || isType(statement.value);
  }

  private unitsMaking({ name, scope: { module, parent } }: Variable): Unit[] {
    if (parent !== undefined) return [];
    if (!this.makers.has(module)) this.makers.set(module, makersIn(module));
    return (this.makers.get(module)?.get(name) ?? []).map((statement) => this.unitOf(statement, module));
  }

  private reach(variable: Variable): void {
    if (this.reachedVariables.has(variable)) return;
    this.reachedVariables.add(variable);
    const { module } = variable.scope;
    for (const unit of this.unitsMaking(variable)) this.reached.add(unit);
    for (const register of this.registrations.get(variable) ?? []) register();
    if (!module.isLibrary && module !== this.entry && !this.started.has(module)) this.reachAll(module, false);
  }

  private unitOf(statement: Statement, module: Module): Unit {
    const known = this.units.get(statement);
    if (known) return known;
    const binder = new Binder(this.names, this.branches, this);
    const unit: Unit = { module, statement: binder.bind(statement, module.scope) as Statement, uses: binder.uses };
    this.units.set(statement, unit);
    const isDefinition = statement.type === 'def' || statement.type === 'class';
    if (module.isLibrary || isDefinition) unit.failure = this.failureOf(unit);
    return unit;
  }

  private failureOf({ module, uses }: Unit): Diagnostic | undefined {
    for (const { meaning, line } of uses.filter(({ isNeededToLoad }) => isNeededToLoad)) {
      if (meaning.is === 'missing') return { file: module.file, line, message: meaning.cause };
      const makers = meaning.is === 'variable' ? this.unitsMaking(meaning.variable) : [];
      const defines = ({ statement }: Unit): boolean => ownNodes(statement).flatMap(targetsOf).some(isName);
      const failed = makers.find((unit) => unit.failure && defines(unit));
      if (failed) return failed.failure;
    }
    return undefined;
  }

  /** A statement that fills another module's registry is reached once both its own module and that registry are. */
  private noteRegistrations(module: Module): void {
    if (this.searched.has(module)) return;
    this.searched.add(module);
    const lookUp = (id: string): Variable | undefined => {
      const meaning = this.names.meaningOf({ type: 'name', line: 1, id }, module.scope);
      return meaning?.is === 'variable' ? meaning.variable : undefined;
    };
    for (const statement of module.body) {
      const register = (): unknown => this.reached.add(this.unitOf(statement, module));
      for (const registry of filledElsewhere(statement, module, lookUp)) {
        if (this.reachedVariables.has(registry)) register();
        else this.registrations.set(registry, [...(this.registrations.get(registry) ?? []), register]);
      }
    }
  }

  private reachRegistering(module: Module, functions: string): void {
    for (const statement of module.body) {
      const call = statement.type === 'assign' || statement.type === 'expression' ? statement.value : undefined;
      const callee = call?.type === 'call' ? this.names.meaningOf(call.callee, module.scope) : undefined;
      if (callee?.is === 'external' && isListed(functions, callee.access))
        this.reached.add(this.unitOf(statement, module));
    }
  }

  private follow({ uses, failure, module }: Unit): void {
    for (const { meaning } of failure ? [] : uses) {
      if (meaning.is === 'external' && meaning.standIn.registers)
        this.reachRegistering(module, meaning.standIn.registers);
      if (meaning.is !== 'variable') continue;
      if (meaning.variable.scope.module !== module) this.imported.add(meaning.variable);
      this.reach(meaning.variable);
    }
  }
}
