/** Decides, during translation, the branches that depend on what is installed or on how the code is run. */
import {
  type Assign,
  type Call,
  type Expression,
  type Import,
  type Node,
  type Statement,
  type Try,
  blocksOf,
  childrenOf,
  descendants,
  isName,
  isNoneLiteral,
  numberIn,
  opensScope,
  ownNodes,
  stringIn,
  targetsOf,
} from '../parse/index.js';
import { type ConstantValue, type Meaning, type Module, type Scope, type Variable, pathOf } from './model.js';
import type { Names } from './names.js';

export interface Known {
  readonly value: ConstantValue;
}

const IMPORT_FAILURE = /^((Import|ModuleNotFound|Attribute)Error|(Base)?Exception)$/;
const OVERLOAD = /^(typing(_extensions)?\.overload|torch\.jit\._overload(_method)?)$/;

export const isMainGuard = (test: Expression): boolean =>
  test.type === 'compare' &&
  test.operators[0] === '==' &&
  test.operands.some((one) => one.type === 'name' && one.id === '__name__') &&
  test.operands.some((one) => stringIn(one) === '__main__');

export class Branches {
  constructor(
    private readonly names: Names,
    private readonly isScript: (module: Module) => boolean,
  ) {}

  /** The value of an expression that the tables settle. A literal of the user's own is not one. */
  known(node: Expression, scope: Scope): Known | undefined {
    switch (node.type) {
      case 'name':
      case 'attribute':
        return this.ofMeaning(this.names.meaningOf(node, scope));
      case 'call':
        return this.ofCall(node, scope);
      case 'unary': {
        const operand = node.operator === 'not' ? this.known(node.operand, scope) : undefined;
        return operand && { value: !operand.value };
      }
      case 'logical': {
        const left = this.known(node.left, scope);
        return left && Boolean(left.value) === (node.operator === 'and') ? this.known(node.right, scope) : left;
      }
      case 'subscript': {
        const probe = numberIn(node.index) === 1 ? this.probeIn(node.object, scope) : undefined;
        return probe && { value: this.succeeds(probe, scope) };
      }
      case 'compare': {
        const isOfNone =
          /^is( not)?$/.test(node.operators.join()) &&
          isNoneLiteral(node.operands[1]) &&
          node.operands[0].type === 'call';
        const subject = isOfNone ? this.known(node.operands[0], scope) : undefined;
        if (subject) return { value: (subject.value === null) === (node.operators[0] === 'is') };
        const [name, listing] = node.operands;
        const isListing =
          node.operators.join() === 'in' &&
          listing.type === 'call' &&
          isName(listing.callee) &&
          listing.callee.id === 'dir';
        if (isListing) return this.ofMember(listing.args[0], name, scope);
        return isMainGuard(node) && !this.isScript(scope.module) ? { value: false } : undefined;
      }
      default:
        return undefined;
    }
  }

  /** The same for a condition, of which `anything and False` is false too. */
  private truthOf(test: Expression, scope: Scope): boolean | undefined {
    const known = this.known(test, scope);
    if (known || test.type !== 'logical') return known && Boolean(known.value);
    const decisive = test.operator === 'or';
    const hasEffects = descendants(test.left).some(({ type }) => type === 'walrus');
    const isDecided =
      this.truthOf(test.left, scope) === decisive || (!hasEffects && this.truthOf(test.right, scope) === decisive);
    return isDecided ? decisive : undefined;
  }

  private ofMeaning(meaning: Meaning | undefined): Known | undefined {
    if (meaning?.is === 'variable') return this.ofFlag(meaning.variable);
    if (/^typing(_extensions)?\.TYPE_CHECKING$/.test(pathOf(meaning))) return { value: false };
    return meaning?.is === 'constant' ? meaning : undefined;
  }

  /** A module's flag, such as one that records whether an import worked. */
  private ofFlag({ name, scope, definition, isChosen }: Variable): Known | undefined {
    const isSimple = definition?.type === 'assign' && definition.targets[0].type === 'name';
    const value = isSimple && scope.parent === undefined ? definition.value : undefined;
    if (value === undefined || !scope.module.isLibrary || this.unfolding.has(value)) return undefined;
    if (
      value.type === 'constant'
        ? !isChosen || typeof value.value === 'string'
        : value.type === 'name' || value.type === 'attribute'
    ) {
      return undefined;
    }
    this.unfolding.add(value);
    const known = value.type === 'constant' ? value : this.known(value, scope);
    this.unfolding.delete(value);
    return known && !new RegExp(`global .*\\b${name}\\b`).test(scope.module.text) ? known : undefined;
  }
  private readonly unfolding = new Set<Expression>();

  private ofCall({ callee, args }: Call, scope: Scope): Known | undefined {
    const meaning = this.names.meaningOf(callee, scope);
    if (meaning?.is === 'constant') return meaning;
    const sought = pathOf(meaning) === 'importlib.util.find_spec' ? stringIn(args[0]) : undefined;
    if (sought) return { value: this.names.exists(sought) || null };
    return pathOf(meaning) === 'hasattr' ? this.ofMember(args[0], args[1], scope) : undefined;
  }

  /** The import that a call tries, if its function is listed as doing so. */
  private probeIn(node: Expression | undefined, scope: Scope): Import | undefined {
    const module = node?.type === 'call' ? stringIn(node.args[0]) : undefined;
    if (node?.type !== 'call' || module === undefined) return undefined;
    const meaning = this.names.meaningOf(node.callee, scope);
    const isProbe =
      meaning?.is === 'missing' && this.names.standIns.matching(meaning.path).some(({ imports }) => imports);
    const member = stringIn(node.keywords.find(({ name }) => name === 'name')?.value);
    return isProbe ? { type: 'import', line: node.line, module, member } : undefined;
  }

  private succeeds(statement: Import, { module }: Scope): boolean {
    return this.names.isAvailable(this.names.imported(statement, module));
  }

  /** `member, flag = try_import(…)`, as an import and an assignment. */
  private probed({ targets: [target], value, line }: Assign, scope: Scope): Statement[] | undefined {
    const [name, flag] = target.type === 'tuple' && target.items.length === 2 ? target.items : [];
    const probe = isName(name) && flag ? this.probeIn(value, scope) : undefined;
    if (probe === undefined || !isName(name)) return undefined;
    return [
      { ...probe, target: name },
      { type: 'assign', line, targets: [flag], value: { type: 'constant', line, value: this.succeeds(probe, scope) } },
    ];
  }

  /** Whether a module has a name. */
  private ofMember(module: Expression | undefined, key: Expression | undefined, scope: Scope): Known | undefined {
    const [owner, name] = [module && this.names.meaningOf(module, scope), stringIn(key)];
    const isNamespace = owner?.is === 'module' || (owner?.is === 'external' && owner.exported.form === 'namespace');
    return isNamespace && name ? { value: this.names.isAvailable(this.names.member(owner.path, name)) } : undefined;
  }

  /** Imports for type checkers are read, since a lazy package lists its names in no other way. */
  private isForTypeCheckers(test: Expression, body: readonly Statement[], scope: Scope): boolean {
    const flag = test.type === 'logical' && test.operator === 'or' ? test.left : test;
    const defines = (node: Node): boolean => opensScope(node) || node.type === 'assign';
    return (
      pathOf(this.names.meaningOf(flag, scope)).endsWith('.TYPE_CHECKING') &&
      !(scope.module.file.endsWith('__init__.py') ? [] : ownNodes(body)).some(defines)
    );
  }

  /** For a `try` that only looks for packages, the statements that would run. */
  private outcomeOf({ body, handlers, otherwise, cleanup }: Try, scope: Scope): Statement[] | undefined {
    const probes = ownNodes(body).filter((node) => node.type === 'import' || node.type === 'raise');
    const isProbe = body.every(({ type }) => type === 'import' || type === 'if' || type === 'pass');
    const catchesImports = handlers.find(
      ({ exception }) =>
        !exception || descendants(exception).some((one) => one.type === 'name' && IMPORT_FAILURE.test(one.id)),
    );
    if (probes.length === 0 || handlers.length === 0) return undefined;
    if (isProbe && probes.every(({ type }) => type === 'raise') && body.every((one) => one.type === 'if')) {
      const raises = body.map((one) => this.truthOf(one.test, scope));
      if (raises.includes(undefined)) return scope.module.file.endsWith('__init__.py') ? otherwise : undefined;
      return [...(raises.includes(true) ? handlers[0].body : otherwise), ...cleanup];
    }
    const imports = body.filter((one) => one.type === 'import');
    if (!catchesImports || imports.length === 0) return undefined;
    if (!imports.every((one) => one.member === '*' || this.names.isAvailable(this.names.imported(one, scope.module)))) {
      return [...catchesImports.body, ...cleanup];
    }
    return ownNodes(body).some(({ type }) => type === 'call') ? undefined : [...body, ...otherwise, ...cleanup];
  }

  private chosenIn(statement: Statement, scope: Scope): Statement[] | undefined {
    const meaningOfCallee = (node: Expression): Meaning | undefined =>
      this.names.meaningOf(node.type === 'call' ? node.callee : node, scope);
    switch (statement.type) {
      case 'if': {
        const { test, body, otherwise } = statement;
        const truth = this.isForTypeCheckers(test, body, scope) || this.truthOf(test, scope);
        return truth === undefined ? undefined : truth ? body : otherwise;
      }
      case 'assign':
        return this.probed(statement, scope);
      case 'try':
        return this.outcomeOf(statement, scope);
      case 'with':
        return meaningOfCallee(statement.manager)?.is === 'erased' ? statement.body : undefined;
      case 'def': {
        const mayOverload = (one: Expression): boolean =>
          /overload/.test(one.type === 'name' ? one.id : one.type === 'attribute' ? one.name : '');
        return statement.decorators.some((one) => mayOverload(one) && OVERLOAD.test(pathOf(meaningOfCallee(one))))
          ? []
          : undefined;
      }
      default:
        return undefined;
    }
  }

  /** Drops the branches that are ruled out, and declares the variables that the others assign, in Python's order. */
  settle(statements: readonly Statement[], scope: Scope, isChosen = false): Statement[] {
    return statements.flatMap((statement) => {
      const chosen = this.chosenIn(statement, scope);
      if (chosen) return this.settle(chosen, scope, true);
      if (statement.type === 'import' && statement.member === '*')
        scope.module.stars.push(scope.module.absolute(statement.module));
      const blocks = blocksOf(statement);
      const inner = new Set<Node>(blocks.flat());
      const header = opensScope(statement) ? [] : childrenOf(statement).filter((child) => !inner.has(child));
      const nodes = descendants(header, (node) => opensScope(node) || node.type === 'handler');
      for (const node of [statement, ...nodes.filter(({ type }) => type === 'walrus' || type === 'handler')]) {
        for (const target of targetsOf(node).filter((one) => one.type === 'name')) {
          const variable = scope.declare(target.id);
          variable.writes.push(node);
          variable.isChosen ||= isChosen;
          variable.isSetFromInside ||= variable.scope !== scope;
        }
      }
      for (const block of blocks) block.splice(0, block.length, ...this.settle(block, scope, isChosen));
      return [statement];
    });
  }
}
