/** Where each of a function's variables is declared. Python has one scope for all, and JavaScript one for each block. */
import {
  type Expression,
  type Node,
  type Statement,
  blocksOf,
  childrenOf,
  opensScope,
  placesIn,
  targetsOf,
} from '../parse/index.js';
import { type Program, type Scope, type Variable, importOf } from '../resolve/index.js';

export type Keyword = 'const' | 'let';

/** The variables that some code mentions. */
interface Mentions {
  readonly all: Set<Variable>;
  /** Those that it reads or writes as it runs, and not only in the functions that it defines. */
  readonly direct: Set<Variable>;
  readonly written: Set<Variable>;
}

/** Whether JavaScript can destructure into a target. */
export function isPattern(target: Expression): boolean {
  if (target.type !== 'tuple' && target.type !== 'list') return target.type === 'name';
  const last = target.items.length - 1;
  return target.items.every((item, i) =>
    item.type === 'starred' ? i === last && item.value.type === 'name' : isPattern(item),
  );
}

export class Declarations {
  /** The keyword of each statement that declares what it assigns. */
  readonly keywords = new Map<Statement, Keyword>();
  /** The variables that are declared on a line of their own, before a statement. */
  readonly before = new Map<Statement, Variable[]>();
  private readonly mentions = new Map<Node, Mentions>();
  private readonly users = new Map<readonly Statement[], Map<Variable, Statement[]>>();

  /** `unwrap` gives the assignment that a statement is written as, such as the only one of a `with`. */
  constructor(
    private readonly program: Program,
    private readonly scope: Scope,
    body: readonly Statement[],
    private readonly unwrap: (statement: Statement) => Statement,
  ) {
    const places = new Map<Variable, [Statement, Keyword][]>();
    const uses = this.usersIn(body);
    for (const [variable, users] of uses) {
      const isParameter = variable.writes[0]?.type === 'parameter';
      const isSetHere = variable.isSetFromInside || users.some((one) => this.mentionsIn(one).written.has(variable));
      if (!isParameter && !importOf(variable) && (isSetHere || scope.parent))
        places.set(variable, this.placesIn(body, variable, true) ?? []);
    }
    const hoisted = this.hoistedAmong(places);
    for (const [variable, found] of places) {
      const [first] = uses.get(variable) as Statement[];
      if (hoisted.has(variable)) this.before.set(first, [...(this.before.get(first) ?? []), variable]);
      else
        for (const [one, keyword] of found) this.keywords.set(one, this.keywords.get(one) === 'let' ? 'let' : keyword);
    }
  }

  /** A statement declares all that it assigns or nothing, so one variable that it cannot declare takes the others along. */
  private hoistedAmong(places: ReadonlyMap<Variable, [Statement, Keyword][]>): Set<Variable> {
    const hoisted = new Set([...places.keys()].filter((variable) => places.get(variable)?.length === 0));
    const declares = (statement: Statement, variable: Variable | undefined): boolean =>
      variable !== undefined &&
      !hoisted.has(variable) &&
      places.get(variable)?.some(([one]) => one === statement) === true;
    for (let count = -1; count < hoisted.size; ) {
      count = hoisted.size;
      for (const [variable, found] of places) {
        if (found.some(([one]) => !this.boundBy(one).every((other) => declares(one, other)))) hoisted.add(variable);
      }
    }
    return hoisted;
  }

  /** The variables that a statement could declare. */
  private boundBy(statement: Statement): (Variable | undefined)[] {
    const node = this.unwrap(statement);
    const [target, ...others] =
      node.type === 'assign' ? (node.value ? node.targets : []) : 'target' in node ? [node.target] : [];
    const isBinding =
      !['update', 'with'].includes(node.type) && target !== undefined && others.length === 0 && isPattern(target);
    const names = isBinding ? placesIn(target).map((name) => this.program.variableOf(name)) : [];
    return new Set(names).size === names.length ? names : [];
  }

  private mentionsIn(node: Node): Mentions {
    const known = this.mentions.get(node);
    if (known) return known;
    const found: Mentions = { all: new Set(), direct: new Set(), written: new Set() };
    const own = (one: Node): Variable[] =>
      [this.program.variableOf(one) ?? []].flat().filter(({ scope }) => scope === this.scope);
    const visit = (one: Node, isDirect: boolean): void => {
      if (one.type === 'delete' && one.targets.every(({ type }) => type === 'name')) return;
      if (one.type === 'import' && !this.program.meanings.has(one)) return;
      for (const variable of one.type === 'import' ? [] : own(one))
        (isDirect ? found.direct.add(variable) : found.all).add(variable);
      for (const variable of targetsOf(one).flatMap(own)) found.written.add(variable);
      const body = one.type === 'def' || one.type === 'lambda' ? new Set<Node>(one.body) : undefined;
      for (const child of childrenOf(one)) visit(child, isDirect && !body?.has(child));
    };
    visit(node, true);
    for (const variable of found.direct) found.all.add(variable);
    this.mentions.set(node, found);
    return found;
  }

  private usersIn(block: readonly Statement[]): Map<Variable, Statement[]> {
    if (!this.users.has(block)) {
      const users = new Map<Variable, Statement[]>();
      for (const statement of block) {
        for (const variable of this.mentionsIn(statement).all) {
          if (!users.get(variable)?.push(statement)) users.set(variable, [statement]);
        }
      }
      this.users.set(block, users);
    }
    return this.users.get(block) as Map<Variable, Statement[]>;
  }

  /** Whether the parts of a statement that are outside its blocks use a variable, other than to bind it. */
  private isUsedInHeader(statement: Statement, variable: Variable, bound?: Node): boolean {
    const inner = new Set<Node | undefined>([bound, ...(opensScope(statement) ? [] : blocksOf(statement).flat())]);
    const parts = childrenOf(statement).flatMap((child): (Node | undefined)[] =>
      child.type === 'handler' ? [child.exception, child.target] : [child],
    );
    return parts.some((part) => part && !inner.has(part) && this.mentionsIn(part).all.has(variable));
  }

  private opens(statement: Statement, variable: Variable): boolean {
    if (statement.type === 'for' || !this.boundBy(statement).includes(variable)) return false;
    const node = this.unwrap(statement);
    return node.type !== 'assign' || !this.mentionsIn(node.value as Expression).direct.has(variable);
  }

  /** The statements that can declare a variable for all its uses in a block, if there are such. */
  private placesIn(
    block: readonly Statement[],
    variable: Variable,
    isTop: boolean,
  ): [Statement, Keyword][] | undefined {
    const users = this.usersIn(block).get(variable) ?? [];
    const keywordAfter = (others: readonly Statement[]): Keyword =>
      others.some((one) => this.mentionsIn(one).written.has(variable)) ? 'let' : 'const';
    const first = users.find((one) => this.mentionsIn(one).direct.has(variable));
    if (first && this.opens(first, variable))
      return [[first, variable.isSetFromInside ? 'let' : keywordAfter(users.filter((one) => one !== first))]];
    // Others may read it at any time: the functions that hold it, or the modules that import it.
    if (isTop && (variable.isCaptured || this.program.isImported(variable))) return undefined;

    const places: [Statement, Keyword][] = [];
    for (const user of users) {
      const isLoop = user.type === 'for' && this.boundBy(user).includes(variable);
      if (blocksOf(user).length === 0 || this.isUsedInHeader(user, variable, isLoop ? user.target : undefined))
        return undefined;
      if (isLoop && this.usersIn(user.otherwise).has(variable)) return undefined;
      const inner = isLoop ? [] : blocksOf(user).map((one) => this.placesIn(one, variable, false));
      if (inner.includes(undefined)) return undefined;
      if (isLoop) places.push([user, keywordAfter(user.body)]);
      places.push(...inner.flatMap((found) => found ?? []));
    }
    return places;
  }
}
