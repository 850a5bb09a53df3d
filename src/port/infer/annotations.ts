import type { Expression, Parse } from '../parse/index.js';
import { PortError } from '../problems.js';
import type { Program, Scope } from '../resolve/index.js';
import type { Classes } from './classes.js';
import {
  ANY_LAYER,
  BOOL,
  FLOAT,
  INT,
  type Kind,
  NONE,
  NUMBER,
  SIZE,
  STR,
  TENSOR,
  UNKNOWN,
  claimed,
  container,
  isModule,
  join,
  joinAll,
  tupleOf,
} from './kinds.js';

const SIMPLE: Readonly<Record<string, Kind>> = {
  bool: BOOL,
  int: INT,
  str: STR,
  Size: SIZE,
  Module: ANY_LAYER,
  Parameter: TENSOR,
};

/** Reads annotations: the user's, which are claims, and those in our tables, which hold. */
export class Annotations {
  private readonly parsed = new Map<string, Expression | undefined>();
  private readonly ofSource = new Map<Expression, Kind>();
  private readonly ofTables = new Map<string, Kind>();

  constructor(
    private readonly program: Program,
    private readonly classes: Classes,
    private readonly parse: Parse,
  ) {}

  claim(annotation: Expression | undefined, scope: Scope): Kind {
    if (annotation === undefined) return UNKNOWN;
    if (!this.ofSource.has(annotation)) {
      // An alias that names itself finds this.
      this.ofSource.set(annotation, UNKNOWN);
      this.ofSource.set(annotation, claimed(this.read(annotation, scope)));
    }
    return this.ofSource.get(annotation) as Kind;
  }

  fact(text: string | undefined): Kind {
    if (text === undefined) return UNKNOWN;
    if (!this.ofTables.has(text)) this.ofTables.set(text, this.read(this.expressionIn(text)));
    return this.ofTables.get(text) as Kind;
  }

  private expressionIn(text: string): Expression | undefined {
    if (!this.parsed.has(text)) {
      try {
        const [statement] = this.parse(`(${text})`, 'annotation').body;
        this.parsed.set(text, statement?.type === 'expression' ? statement.value : undefined);
      } catch (error) {
        // Any text may stand in an annotation.
        if (!(error instanceof PortError)) throw error;
      }
    }
    return this.parsed.get(text);
  }

  private read(node: Expression | undefined, scope?: Scope): Kind {
    switch (node?.type) {
      case 'constant':
        return typeof node.value === 'string'
          ? this.read(this.expressionIn(node.value), scope)
          : node.value === null
            ? NONE
            : UNKNOWN;
      case 'binary':
        return join(this.read(node.left, scope), this.read(node.right, scope));
      case 'subscript':
        return this.generic(
          lastName(node.object),
          node.index.type === 'tuple' ? node.index.items : [node.index],
          scope,
        );
      case 'name':
      case 'attribute':
        return this.named(node, scope);
      default:
        return UNKNOWN;
    }
  }

  private named(node: Expression, scope?: Scope): Kind {
    const name = lastName(node);
    const meaning = scope && this.program.names.meaningOf(node, scope);
    if (meaning?.is === 'variable') {
      const { definition, scope: home } = meaning.variable;
      const of = this.classes.of(definition);
      // An enumeration is as often given by its value.
      const isEnum = of?.inheritedExternals.some(({ path }) => path.startsWith('enum.'));
      if (of) return isEnum ? UNKNOWN : { is: 'instance', of };
      return definition?.type === 'assign' ? this.claim(definition.value, home) : UNKNOWN;
    }
    // Python accepts an int for a float.
    if (name === 'float') return scope ? NUMBER : FLOAT;
    if (name.endsWith('Tensor')) return TENSOR;
    return Object.hasOwn(SIMPLE, name) ? SIMPLE[name] : this.generic(name, [], scope);
  }

  private generic(name: string, args: readonly Expression[], scope?: Scope): Kind {
    const kinds = args.filter(({ type }) => type !== 'ellipsis').map((arg) => this.read(arg, scope));
    const [first = UNKNOWN, second = UNKNOWN] = kinds;
    switch (name.toLowerCase()) {
      case 'optional':
        return join(first, NONE);
      case 'union':
        return joinAll(kinds);
      case 'final':
      case 'classvar':
      case 'annotated':
        return first;
      case 'literal':
        return args.every((arg) => arg.type === 'constant' && typeof arg.value === 'string') ? STR : UNKNOWN;
      case 'list':
        return container('list', first);
      case 'tuple':
        // `Tuple[int]` is often written for any number of them, and a list given for one.
        if (scope) return container('sequence', kinds.length > 0 ? joinAll(kinds) : UNKNOWN);
        return kinds.length < args.length ? container('tuple', first) : tupleOf(kinds);
      case 'sequence':
        return container('sequence', first);
      case 'dict':
        return container('dict', second, first);
      case 'type':
        return isModule(first) ? { is: 'class', result: ANY_LAYER } : UNKNOWN;
      default:
        return UNKNOWN;
    }
  }
}

const lastName = (node: Expression): string =>
  node.type === 'name' ? node.id : node.type === 'attribute' ? node.name : '';
