/** What the resolver finds out, and the later stages read. */
import type { Callable, ClassDefinition, Comprehension, Node, ParsedFile, Statement } from '../parse/index.js';
import type { Exported } from '../tables/exported.js';
import type { StandIn } from '../tables/stand-in.js';

export class Module {
  readonly scope: Scope = new Scope(this);
  /** The top-level statements, without those that are ruled out. */
  body: Statement[] = [];
  /** The modules from which it imports `*`. */
  readonly stars: string[] = [];

  constructor(
    /** Such as `timm.layers.mlp`. */
    readonly name: string,
    /** Where it was read, and the same below the folder in which it was found. */
    readonly file: string,
    readonly relativeFile: string,
    /** Whether it is of a package under `--path`, and not the user's own. */
    readonly isLibrary: boolean,
    readonly text: string,
    readonly parsed: ParsedFile,
  ) {}

  /** The absolute name of what `from NAME import …` names. */
  absolute(name: string): string {
    const rest = name.replace(/^\.+/, '');
    const levels = name.length - rest.length;
    if (levels === 0) return name;
    const parts = this.name.split('.');
    const depth = parts.length - levels + Number(this.file.endsWith('__init__.py'));
    return depth < 0 ? name : [...parts.slice(0, depth), rest].filter(Boolean).join('.');
  }
}

export class Variable {
  /** The nodes that assign to it, in the order of the source. */
  readonly writes: Node[] = [];
  /** Whether a function other than its own uses it. */
  isCaptured = false;
  /** Whether such a function assigns to it. */
  isSetFromInside = false;
  /** Whether it is set in a branch that was chosen during translation. */
  isChosen = false;

  constructor(
    readonly name: string,
    readonly scope: Scope,
  ) {}

  /** The one node that assigns to it, if there is just one. */
  get definition(): Node | undefined {
    return this.writes.length === 1 ? this.writes[0] : undefined;
  }
}

export class Scope {
  readonly variables = new Map<string, Variable>();
  /** The names declared `global` or `nonlocal`. */
  readonly outer = new Map<string, 'global' | 'nonlocal'>();

  constructor(
    readonly module: Module,
    readonly node?: Callable | ClassDefinition | Comprehension,
    readonly parent?: Scope,
  ) {}

  /** The scope whose code this one runs as part of. A comprehension or a class body is not a function of its own. */
  get frame(): Scope {
    const isInline = this.node?.type === 'comprehension' || this.node?.type === 'class';
    return isInline && this.parent ? this.parent.frame : this;
  }

  /** The class whose body this scope is, or is inside. */
  get enclosingClass(): ClassDefinition | undefined {
    return this.node?.type === 'class' ? this.node : this.parent?.enclosingClass;
  }

  declare(name: string): Variable {
    const reach = this.outer.get(name);
    if (reach === 'global' && this.parent) return this.module.scope.declare(name);
    const found =
      (reach === 'nonlocal' ? this.parent?.find(name, false) : this.variables.get(name)) ?? new Variable(name, this);
    found.scope.variables.set(name, found);
    return found;
  }

  /** A class's variables are seen from its own body alone. */
  find(name: string, isInnermost = true): Variable | undefined {
    if (this.outer.get(name) === 'global') return this.module.scope.variables.get(name);
    const own = isInnermost || this.node?.type !== 'class' ? this.variables.get(name) : undefined;
    return own ?? this.parent?.find(name, false);
  }
}

/** An export of the library or of a stand-in. */
export interface External {
  readonly is: 'external';
  /** The name in Python. */
  readonly path: string;
  readonly from: string;
  /** The way to it from that module's exports, such as `nn.functional.gelu`. */
  readonly access: string;
  readonly exported: Exported;
  readonly standIn: StandIn;
}

export type ConstantValue = boolean | number | string | null;

/** What a name, or a dotted name that starts at a module, stands for. */
export type Meaning =
  | { readonly is: 'variable'; readonly variable: Variable }
  | External
  | { readonly is: 'builtin' | 'module' | 'erased'; readonly path: string }
  | { readonly is: 'constant'; readonly path: string; readonly value: ConstantValue }
  | { readonly is: 'missing'; readonly path: string; readonly cause: string };

/** The Python name of what is not translated from source, such as `functools.partial` or `len`. */
export const pathOf = (meaning: Meaning | undefined): string => (meaning && 'path' in meaning ? meaning.path : '');
