/** Follows one function's statements, and keeps the kind of each variable at each point. */
import {
  type Assign,
  type Callable,
  type ClassDefinition,
  type Expression,
  type For,
  type FunctionDefinition,
  type Statement,
  type Try,
  type Update,
  type While,
  childrenOf,
  ownNodes,
  placesIn,
} from '../parse/index.js';
import type { Program, Scope } from '../resolve/index.js';
import { mutable, widen } from './builtins.js';
import { areTransparent } from './calls.js';
import { evaluate } from './expressions.js';
import { type Kind, NONE, UNKNOWN, container, isArray, isSame, isVague, iterated, join, required } from './kinds.js';
import { type Flow, type Knowledge, type State, joinStates } from './knowledge.js';
import { split } from './narrowing.js';
import { binaryKind } from './operators.js';
import { parameterKind } from './parameters.js';

interface Exits {
  readonly breaks: State[];
  readonly continues: State[];
}

const sameStates = (a: State, b: State): boolean =>
  a.size === b.size && [...a].every(([variable, kind]) => isSame(kind, b.get(variable)));

export const isGenerator = ({ body }: Callable): boolean => ownNodes(body).some(({ type }) => type === 'yield');

export class Pass implements Flow {
  state: State = new Map();
  readonly program: Program;
  private readonly loops: Exits[] = [];
  /** For each `try` under way, all that its variables have held. */
  private readonly attempts: State[] = [];
  private returnsValues = true;

  constructor(
    readonly knowledge: Knowledge,
    readonly scope: Scope,
  ) {
    this.program = knowledge.program;
  }

  kindOf = (node: Expression): Kind => {
    const found = evaluate(this, node);
    const kind = /^(list|dict|comprehension|call)$/.test(node.type) ? mutable(this, found) : found;
    this.knowledge.kinds.set(node, kind);
    return kind;
  };

  assign(target: Expression, kind: Kind): void {
    const variable = this.program.variableOf(target);
    if (variable) {
      this.knowledge.facts.add(variable, kind);
      if (variable.scope.frame === this.scope) this.state.set(variable, kind);
      for (const held of this.attempts)
        if (held.has(variable) || this.state.has(variable)) held.set(variable, join(held.get(variable) ?? kind, kind));
    } else if (target.type === 'attribute') this.knowledge.setField(this.kindOf(target.object), target.name, kind);
    else if (target.type === 'subscript') {
      this.kindOf(target);
      widen(
        this,
        target.object,
        target.index.type === 'slice' ? iterated(kind) : kind,
        this.knowledge.of(target.index),
      );
    } else if (target.type === 'starred') this.assign(target.value, container('list', kind));
    else if (target.type === 'tuple' || target.type === 'list') {
      const isExact =
        kind.items?.length === target.items.length && !target.items.some(({ type }) => type === 'starred');
      const item = kind.is === 'output' ? kind : iterated(kind);
      target.items.forEach((place, i) => this.assign(place, (isExact ? kind.items?.[i] : undefined) ?? item));
    }
  }

  runFunction(definition: Callable): void {
    const { knowledge } = this;
    this.returnsValues = !isGenerator(definition);
    for (const parameter of definition.parameters) {
      const kind = parameterKind(knowledge, definition, parameter);
      knowledge.kinds.set(parameter, kind);
      this.assign(parameter.target, kind);
    }
    if (!this.block(definition.body)) return;
    knowledge.fallingThrough.add(definition);
    if (this.returnsValues) knowledge.facts.add(definition, NONE, 'result');
  }

  /** Whether the end can be reached. */
  block(statements: readonly Statement[]): boolean {
    return statements.reduce((goesOn, statement) => this.statement(statement) && goesOn, true);
  }

  /** The state after a block that starts from `state`, if its end can be reached. */
  private from(state: State, statements: readonly Statement[]): State | undefined {
    this.state = new Map(state);
    return this.block(statements) ? this.state : undefined;
  }

  private merge(states: readonly (State | undefined)[]): boolean {
    const joined = joinStates(states);
    if (joined) this.state = new Map(joined);
    return joined !== undefined;
  }

  private statement(node: Statement): boolean {
    switch (node.type) {
      case 'assign':
        this.assignment(node);
        return true;
      case 'update':
        this.update(node);
        return true;
      case 'return': {
        const kind = node.value ? this.kindOf(node.value) : NONE;
        if (this.returnsValues) this.knowledge.facts.add(this.scope.node, kind, 'result');
        return false;
      }
      case 'break':
      case 'continue':
        this.loops.at(-1)?.[node.type === 'break' ? 'breaks' : 'continues'].push(new Map(this.state));
        return false;
      case 'assert': {
        const [holds] = split(this, node.test);
        if (node.message) this.kindOf(node.message);
        return this.merge([holds]);
      }
      case 'if': {
        const [yes, no] = split(this, node.test);
        return this.merge([this.from(yes, node.body), this.from(no, node.otherwise)]);
      }
      case 'while':
      case 'for':
        return this.loop(node);
      case 'try':
        return this.attempt(node);
      case 'with':
        this.kindOf(node.manager);
        if (node.target) this.assign(node.target, UNKNOWN);
        return this.block(node.body);
      case 'def':
        this.defineFunction(node);
        return true;
      case 'class':
        this.defineClass(node);
        return true;
      case 'import':
        if (node.target && this.program.meanings.has(node)) this.assign(node.target, UNKNOWN);
        return true;
      default:
        for (const child of childrenOf(node)) this.kindOf(child as Expression);
        return node.type !== 'raise';
    }
  }

  private assignment({ value, targets, annotation }: Assign): void {
    if (value === undefined) return;
    const found = this.kindOf(value);
    // An empty container that gets a second name may be filled through either.
    if (found.item?.is === 'never' && (value.type === 'name' || targets.length > 1))
      widen(this, value, UNKNOWN, UNKNOWN);
    const kind =
      found.item?.is === 'never' && (value.type === 'name' || targets.length > 1)
        ? { ...found, item: UNKNOWN, key: found.key && UNKNOWN }
        : found;
    const claim = kind.is === 'unknown' ? this.knowledge.annotations.claim(annotation, this.scope) : kind;
    for (const target of targets) this.assign(target, this.mayOutgrow(target, value, claim) ? UNKNOWN : claim);
  }

  /** Ints that a loop multiplies up, or adds to each other as Fibonacci's, can pass 2^53. */
  private mayOutgrow(target: Expression, value: Expression, kind: Kind): boolean {
    if (this.loops.length === 0 || this.scope.module.isLibrary || (kind.item ?? kind).is !== 'int') return false;
    const variables = placesIn(target).flatMap((place) => this.program.variableOf(place) ?? []);
    const isFed = (node: Expression): boolean =>
      node.type === 'binary' && node.operator === '*'
        ? isFed(node.left) || isFed(node.right)
        : variables.some((one) => one === this.program.variableOf(node));
    return ownNodes(value).some(
      (node) =>
        node.type === 'binary' &&
        (node.operator === '+' ? isFed(node.left) && isFed(node.right) : node.operator === '*' && isFed(node)),
    );
  }

  private update(node: Update): void {
    const { target, operator, value } = node;
    const [before, operand] = [this.kindOf(target), this.kindOf(value)];
    const extended = operator === '+' && (before.is === 'list' || before.name === 'nn.ModuleList');
    let kind = extended
      ? { ...required(before), item: container('list', join(before.item ?? UNKNOWN, iterated(operand))).item }
      : binaryKind(operator, before, operand, target, value);
    // A product that a loop builds up can pass 2^53.
    if (kind.is === 'int' && this.loops.length > 0 && /^(\*\*?|<<)$/.test(operator) && !this.scope.module.isLibrary)
      kind = UNKNOWN;
    if (before.is === 'tuple' && isVague(operand) && operator === '+' && operand.is !== 'never')
      kind = container('tuple', UNKNOWN);
    this.knowledge.kinds.set(node, kind);
    this.assign(target, kind);
  }

  private loop(node: While | For): boolean {
    const item = node.type === 'for' ? iterated(this.kindOf(node.iterable)) : UNKNOWN;
    const exits: Exits = { breaks: [], continues: [] };
    let [top, finished] = [this.state, this.state];
    this.loops.push(exits);
    for (let previous: State | undefined; previous === undefined || !sameStates(previous, top); ) {
      previous = top;
      this.state = new Map(top);
      if (node.type === 'for') this.assign(node.target, item);
      const [entered, left] = node.type === 'while' ? split(this, node.test) : [this.state, top];
      finished = left;
      top = joinStates([top, this.from(entered, node.body), ...exits.continues]) as State;
    }
    this.loops.pop();
    const isEndless = node.type === 'while' && node.test.type === 'constant' && node.test.value === true;
    return this.merge([isEndless ? undefined : this.from(finished, node.otherwise), ...exits.breaks]);
  }

  private attempt({ body, handlers, otherwise, cleanup }: Try): boolean {
    const held = new Map(this.state);
    this.attempts.push(held);
    const done = this.from(held, body);
    const ends = handlers.map((handler) => {
      this.state = new Map(held);
      if (handler.exception) this.kindOf(handler.exception);
      if (handler.target) this.assign(handler.target, UNKNOWN);
      return this.from(this.state, handler.body);
    });
    const after = this.from(done ?? held, otherwise);
    this.attempts.pop();
    const goesOn = this.merge([done && after, ...ends]);
    if (cleanup.length > 0) this.merge([this.state, held]);
    return this.block(cleanup) && goesOn;
  }

  private defineFunction(node: FunctionDefinition): void {
    node.decorators.forEach(this.kindOf);
    for (const parameter of node.parameters)
      if (parameter.default) this.knowledge.facts.add(parameter, this.kindOf(parameter.default), 'default');
    this.assign(node.target, areTransparent(this, node.decorators) ? { is: 'function', definition: node } : UNKNOWN);
  }

  private defineClass(node: ClassDefinition): void {
    const { knowledge, program } = this;
    const of = knowledge.classes.of(node);
    const instance: Kind = { is: 'instance', of };
    [...node.decorators, ...node.bases].forEach(this.kindOf);
    this.block(node.body);
    for (const name of of?.fields ?? []) {
      const [variable, annotation] = [program.scopeOf(node).variables.get(name), of?.annotations.get(name)];
      const value = variable && this.state.get(variable);
      const claim = annotation && knowledge.annotations.claim(annotation, this.scope);
      // A value that a call makes may be a descriptor, or a dataclass's description of the field.
      const isPlain =
        value !== undefined && variable?.definition?.type === 'assign' && variable.definition.value?.type !== 'call';
      if (claim) knowledge.setField(instance, name, isPlain ? join(claim, value) : claim);
      else if (value)
        knowledge.setField(instance, name, isPlain && !isEnum(instance) && !isArray(value) ? value : UNKNOWN);
    }
    this.assign(node.target, { is: 'class', of, result: isEnum(instance) ? UNKNOWN : instance });
  }
}

const isEnum = ({ of }: Kind): boolean => of?.inheritedExternals.some(({ path }) => path.startsWith('enum.')) === true;
