import { type Call, type Callable, type Expression, type Node, descendants } from '../parse/index.js';
import type { Module, Program, Scope, Variable } from '../resolve/index.js';
import type { Annotations } from './annotations.js';
import type { Class, Classes } from './classes.js';
import { Facts } from './facts.js';
import { growingIn } from './growth.js';
import {
  BOOL,
  type Kind,
  NONE,
  OUTPUT,
  TENSOR,
  UNKNOWN,
  claimed,
  isNumeric,
  isTensorLike,
  isVague,
  join,
  joinAll,
} from './kinds.js';

/** The whole program's kinds, as they are found and once they are settled. */
export class Knowledge {
  readonly facts = new Facts<Scope>();
  readonly kinds = new Map<Node, Kind>();
  /** The translated functions that each call may run. */
  readonly callees = new Map<Call, readonly Callable[]>();
  /** The functions whose end can be reached. */
  readonly fallingThrough = new Set<Callable>();
  readonly looselyCalled = new Set<Callable>();
  /** The operations on ints that may give more than a JavaScript number holds. */
  readonly growing: ReadonlySet<Node>;
  /** The variables whose truth is tested. */
  readonly tested = new Set<Variable | undefined>();
  /** Every keyword of any call. */
  readonly keywords = new Set<string>();
  /** The variables that are called by name, and those that are used in any other way. */
  readonly called = new Set<Variable>();
  readonly escaping = new Set<Variable>();

  constructor(
    readonly program: Program,
    readonly classes: Classes,
    readonly annotations: Annotations,
  ) {
    const units = [...program.modules().values()].flat().filter(({ failure }) => !failure);
    const nodes = descendants(units.map(({ statement }) => statement));
    const own = units.filter(({ module }) => !module.isLibrary).map(({ statement }) => statement);
    this.growing = new Set(growingIn(program, descendants(own)));
    const calls = nodes.filter((node) => node.type === 'call');
    const harmless = new Set<Node>(
      nodes.flatMap((node) => (node.type === 'def' || node.type === 'class' ? node.target : [])),
    );
    const callees = new Set<Node>(calls.map(({ callee }) => callee));
    for (const { name } of calls.flatMap(({ keywords }) => keywords)) if (name) this.keywords.add(name);
    for (const node of nodes) {
      const variable = program.variableOf(node);
      if (variable && !harmless.has(node)) (callees.has(node) ? this.called : this.escaping).add(variable);
    }
  }

  of(node: Node | undefined): Kind {
    return (node && this.kinds.get(node)) ?? UNKNOWN;
  }

  /** Whether the program may call a function with keywords, or with arguments that TypeScript cannot count. */
  isGivenKeywords(definition: Callable): boolean {
    return (
      this.looselyCalled.has(definition) || definition.parameters.some(({ kind }) => !kind.startsWith('positional'))
    );
  }

  /** All that a variable ever holds. */
  ofVariable(variable: Variable): Kind {
    return this.facts.read(variable);
  }

  ofField(owner: Class, name: string): Kind {
    if (name === 'training' && owner.isModule) return BOOL;
    const owners = owner.ownersOf(name);
    if (owners.length === 0) {
      const isLayer = owner.inheritedExternals.some(({ access }) =>
        /^nn\.(Linear|Conv|Embedding|\w+Norm)/.test(access),
      );
      return isLayer && (name === 'weight' || name === 'bias') ? join(TENSOR, NONE) : UNKNOWN;
    }
    // A base in the library may have set it first.
    const isShared =
      owner.inheritedExternals.some(({ access }) => /^nn\.(?!Module|Sequential)/.test(access)) &&
      !isTensorLike(this.facts.read(owners[0], name));
    const own = joinAll([...owners.map((one) => this.facts.expect(one, name)), this.facts.read('any object', name)]);
    return isShared && own.is !== 'layer' && own.is !== 'instance' ? UNKNOWN : own;
  }

  /** A setting of a config whose class is not known: what all the classes that annotate it agree on. */
  ofSetting(name: string): Kind {
    const owners = this.classes.all.filter(({ annotations }) => annotations.has(name));
    const kind = joinAll(owners.map((owner) => this.ofField(owner, name)));
    return owners.length > 0 && (kind.is === 'never' || isNumeric(kind)) ? claimed(kind) : UNKNOWN;
  }

  /** A write to an object of unknown class may be to any field of that name. */
  setField(receiver: Kind, name: string, kind: Kind): void {
    for (const owner of receiver.of?.ownersOf(name) ?? []) this.facts.add(owner, kind, name);
    if (receiver.of === undefined && receiver.is !== 'never' && !isVague(kind))
      this.facts.add('any object', kind, name);
  }

  /** What a function gives. Its annotation counts only where its body tells nothing. */
  resultOf(definition: Callable): Kind {
    const found = this.facts.expect(definition, 'result');
    if (found.is !== 'unknown' || definition.type === 'lambda') return found;
    const claim = this.annotations.claim(definition.returns, this.program.scopeOf(definition));
    if (claim.is === 'tensor') return OUTPUT;
    return ['int', 'number', 'bool', 'str', 'instance', 'layer'].includes(claim.is) ? claim : found;
  }

  /** NumPy's arrays have many of a tensor's methods, so near them those prove nothing. */
  hasNumPy(module: Module): boolean {
    if (!this.numPyUsers.has(module)) this.numPyUsers.set(module, /\bnumpy\b/.test(module.text));
    return this.numPyUsers.get(module) as boolean;
  }
  private readonly numPyUsers = new Map<Module, boolean>();
}

/** The kinds of a function's variables at one point in it. */
export type State = Map<Variable, Kind>;

/** A pass over one function. */
export interface Flow {
  readonly knowledge: Knowledge;
  readonly program: Program;
  readonly scope: Scope;
  state: State;
  /** Finds and records an expression's kind. */
  kindOf(node: Expression): Kind;
  /** Binds a target, which may be a pattern. */
  assign(target: Expression, kind: Kind): void;
}

export function joinStates(states: readonly (State | undefined)[]): State | undefined {
  const [first, ...others] = states.filter((state) => state !== undefined);
  if (others.length === 0) return first;
  const joined = new Map(first);
  for (const state of others)
    for (const [variable, kind] of state) joined.set(variable, join(joined.get(variable) ?? kind, kind));
  return joined;
}
