/** `match`, rewritten as the `if` statements that mean the same. */
import { readExpression, readName } from './expressions.js';
import type { Syntax } from './syntax.js';
import type { CompareOperator, Expression, Name, Statement } from './tree.js';

/** Builds the nodes of a test. A node may stand in the tree only once, so the subject is a function. */
type Subject = () => Expression;

class Tests {
  constructor(private readonly line: number) {}

  name = (id: string): Name => ({ type: 'name', line: this.line, id });

  constant = (value: boolean | string | null): Expression => ({ type: 'constant', line: this.line, value });

  int(value: number): Expression {
    const size: Expression = { type: 'number', line: this.line, kind: 'int', text: String(Math.abs(value)) };
    return value < 0 ? { type: 'unary', line: this.line, operator: '-', operand: size } : size;
  }

  call(name: string, ...args: Expression[]): Expression {
    return { type: 'call', line: this.line, callee: this.name(name), args, keywords: [] };
  }

  compare(left: Expression, operator: CompareOperator, right: Expression): Expression {
    return { type: 'compare', line: this.line, operators: [operator], operands: [left, right] };
  }

  join(operator: 'and' | 'or', tests: Expression[]): Expression {
    if (tests.length === 0) return this.constant(true);
    return tests.reduce((left, right) => ({ type: 'logical', line: this.line, operator, left, right }));
  }

  item(object: Expression, index: Expression): Expression {
    return { type: 'subscript', line: this.line, object, index };
  }

  /** `[name := value]`, which is always true. */
  capture(name: Syntax, value: Expression): Expression[] {
    const { line } = this;
    return [{ type: 'list', line, items: [{ type: 'walrus', line, value, target: readName(name) }] }];
  }

  dotted({ parts: [first, ...rest] }: Syntax): Expression {
    const { line } = this;
    return rest.reduce<Expression>(
      (object, { text }) => ({ type: 'attribute', line, object, name: text }),
      readName(first),
    );
  }

  literal(node: Syntax): Expression {
    const value = node.type === 'dotted_name' ? this.dotted(node) : readExpression(node);
    return node.prefix.trimEnd().endsWith('-')
      ? { type: 'unary', line: this.line, operator: '-', operand: value }
      : value;
  }

  sequence(items: readonly Syntax[], subject: Subject): Expression[] {
    const { line } = this;
    const star = items.findIndex(({ text }) => text.startsWith('*'));
    const count = items.length - (star < 0 ? 0 : 1);
    const rest = (): Expression => {
      const stop = star === count ? undefined : this.int(star - count);
      return this.call('list', this.item(subject(), { type: 'slice', line, start: this.int(star), stop }));
    };
    const at = (i: number): Expression => this.item(subject(), this.int(star >= 0 && i > star ? i - items.length : i));
    return [
      this.call('isinstance', subject(), { type: 'tuple', line, items: [this.name('list'), this.name('tuple')] }),
      this.compare(this.call('len', subject()), star < 0 ? '==' : '>=', this.int(count)),
      ...items.flatMap((item, i) => this.of(item, i === star ? rest : () => at(i))),
    ];
  }

  mapping(node: Syntax, subject: Subject): Expression[] {
    const values = node.fields('value');
    const keys = node.fields('key').filter(({ isNamed }) => isNamed);
    return [
      this.call('isinstance', subject(), this.name('dict')),
      ...keys.flatMap((key, i) => [
        this.compare(this.literal(key), 'in', subject()),
        ...this.of(values[i], () => this.item(subject(), this.literal(key))),
      ]),
      ...(node.find('splat_pattern')?.parts ?? []).flatMap((rest) => this.capture(rest, this.without(subject, keys))),
    ];
  }

  /** `{key: subject[key] for key in subject if key not in keys}`. */
  without(subject: Subject, keys: readonly Syntax[]): Expression {
    const { line } = this;
    const key = (): Name => this.name(`key_${line}`);
    const test = this.compare(key(), 'not in', { type: 'list', line, items: keys.map((one) => this.literal(one)) });
    return {
      type: 'comprehension',
      line,
      form: 'dict',
      element: { type: 'tuple', line, items: [key(), this.item(subject(), key())] },
      clauses: [{ type: 'clause', line, target: key(), iterable: subject(), tests: [test] }],
    };
  }

  instance({ parts: [kind, ...items] }: Syntax, subject: Subject): Expression[] {
    const attribute = (name: Expression): Expression => this.call('getattr', subject(), name);
    const positional = (i: number): Expression =>
      /^(bool|int|float|str|list|tuple|dict|set)$/.test(kind.text)
        ? subject()
        : attribute(this.item(this.call('getattr', this.dotted(kind), this.constant('__match_args__')), this.int(i)));
    const tests = items.flatMap((item, i) => {
      const keyword = item.find('keyword_pattern');
      if (keyword === undefined) return this.of(item, () => positional(i));
      const [name, pattern] = keyword.parts;
      return this.of(pattern, () => attribute(this.constant(name.text)));
    });
    return [this.call('isinstance', subject(), this.dotted(kind)), ...tests];
  }

  unsupported(what: string): Expression {
    return { type: 'unsupported', line: this.line, cause: `${what} is not translated; use an if statement` };
  }

  /** What must all be true for the pattern to match. `_` has no node. */
  of(node: Syntax | undefined, subject: Subject): Expression[] {
    switch (node?.type) {
      case undefined:
        return [];
      case 'case_pattern':
        return this.of(node.parts[0], subject);
      case 'splat_pattern':
        return node.parts.flatMap((name) => this.capture(name, subject()));
      case 'as_pattern':
        return [...this.of(node.parts[0], subject), ...this.capture(node.parts[1], subject())];
      case 'union_pattern':
        return node.find('_')
          ? []
          : [
              this.join(
                'or',
                node.parts.map((one) => this.join('and', this.of(one, subject))),
              ),
            ];
      case 'tuple_pattern':
        return node.parts.length === 1 && !node.find(',')
          ? this.of(node.parts[0], subject)
          : this.sequence(node.parts, subject);
      case 'list_pattern':
        return this.sequence(node.parts, subject);
      case 'dict_pattern':
        return this.mapping(node, subject);
      case 'class_pattern':
        return this.instance(node, subject);
      case 'complex_pattern':
        return [this.unsupported('a complex number in a pattern')];
      default: {
        const value = node as Syntax;
        if (value.type === 'dotted_name' && value.parts.length === 1) return this.capture(value, subject());
        return [this.compare(subject(), /^(true|false|none)$/.test(value.type) ? 'is' : '==', this.literal(value))];
      }
    }
  }
}

export function readMatch(node: Syntax, subject: Expression, readBlock: (block: Syntax) => Statement[]): Statement[] {
  const { line } = node;
  const name = (): Name => ({ type: 'name', line, id: subject.type === 'name' ? subject.id : `subject_${line}` });
  const cases = node.field('body').parts.map((clause) => {
    const tests = new Tests(clause.line);
    const patterns = clause.parts.filter(({ type }) => type === 'case_pattern');
    const all = clause.find(',') ? tests.sequence(patterns, name) : tests.of(patterns[0], name);
    const guard = clause.optional('guard');
    if (guard) all.push(readExpression(guard.parts[0]));
    return {
      line: clause.line,
      test: tests.join('and', all),
      isDefault: all.length === 0,
      body: readBlock(clause.field('consequence')),
    };
  });
  const chain = cases.reduceRight<Statement[]>(
    (otherwise, { isDefault, ...one }) => (isDefault ? one.body : [{ type: 'if', ...one, otherwise }]),
    [],
  );
  return subject.type === 'name' ? chain : [{ type: 'assign', line, value: subject, targets: [name()] }, ...chain];
}
