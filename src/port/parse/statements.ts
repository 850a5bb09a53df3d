import { asFactory } from './factories.js';
import {
  asynchronous,
  readArguments,
  readExpression,
  readItems,
  readName,
  readOptional,
  readParameters,
} from './expressions.js';
import { PYTHON_2, cleanDoc } from './literals.js';
import { readMatch } from './patterns.js';
import type { Syntax, SyntaxTree } from './syntax.js';
import type {
  ClassDefinition,
  BinaryOperator,
  Expression,
  Handler,
  Import,
  Name,
  ParsedFile,
  Statement,
} from './tree.js';
import { placesIn, stringIn } from './walk.js';

function readTarget(node: Syntax): Expression {
  const target = readExpression(node);
  const isPlace = ({ type }: Expression): boolean => type === 'name' || type === 'attribute' || type === 'subscript';
  return placesIn(target).every(isPlace) ? target : node.fail('cannot assign to this expression');
}

function readSimple(node: Syntax): Statement {
  const { line, parts } = node;
  let [first] = parts;
  if (first.type === 'augmented_assignment') {
    const operator = first.field('operator').type.slice(0, -1) as BinaryOperator;
    return {
      type: 'update',
      line,
      target: readTarget(first.field('left')),
      operator,
      value: readExpression(first.field('right')),
    };
  }
  if (first.type !== 'assignment') return { type: 'expression', line, value: readItems(node, parts) };
  const annotation = readOptional(first.optional('type'));
  const targets = [readTarget(first.field('left'))];
  while (first.optional('right')?.type === 'assignment') {
    first = first.field('right');
    targets.push(readTarget(first.field('left')));
  }
  return { type: 'assign', line, value: readOptional(first.optional('right')), targets, annotation };
}

/** `type X = …` only names a type. The grammar takes `type(x).y = …` for one too. */
function readTypeAlias(node: Syntax): Statement {
  const { line } = node;
  const target = readExpression(node.field('left'));
  if (target.type !== 'attribute') return { type: 'pass', line };
  target.object = {
    type: 'call',
    line,
    callee: { type: 'name', line, id: 'type' },
    args: [target.object],
    keywords: [],
  };
  return { type: 'assign', line, value: readExpression(node.field('right')), targets: [target] };
}

function readImports(node: Syntax): Import[] {
  const { line } = node;
  const dotted = ({ text }: Syntax): string => text.replace(/[\s\\]/g, '');
  const from = node.optional('module_name');
  if (from && node.find('wildcard_import')) return [{ type: 'import', line, module: dotted(from), member: '*' }];
  return node.fields('name').map((one): Import => {
    const [path, alias] = one.type === 'aliased_import' ? one.parts : [one];
    const target = readName(alias ?? path.parts[0]);
    if (from) return { type: 'import', line, module: dotted(from), member: path.text, target };
    return { type: 'import', line, module: alias ? dotted(path) : target.id, target };
  });
}

/** Takes `value as target` apart. The grammar hangs the `as` on the last branch of a conditional. */
function splitAlias(node: Syntax): [value: Expression, target?: Expression] {
  if (node.type === 'as_pattern') return [readExpression(node.parts[0]), readTarget(node.parts[1])];
  if (node.type === 'parenthesized_expression') return splitAlias(node.parts[0]);
  if (node.type !== 'conditional_expression') return [readExpression(node)];
  const [body, test] = node.parts.slice(0, 2).map(readExpression);
  const [otherwise, target] = splitAlias(node.parts[2]);
  return [{ type: 'conditional', line: node.line, test, body, otherwise }, target];
}

function withDoc(statements: Statement[]): { doc?: string; body: Statement[] } {
  const [first] = statements;
  const text = first?.type === 'expression' ? stringIn(first.value) : undefined;
  if (text === undefined) return { body: statements };
  const kept: Statement[] = first.comments?.length
    ? [{ type: 'pass', line: first.line, comments: first.comments }]
    : [];
  return { doc: cleanDoc(text), body: [...kept, ...statements.slice(1)] };
}

/** Reads statements in the order of the source, and hands each the comments that belong to it. */
class Reader {
  private nextComment = 0;

  constructor(private readonly comments: readonly Syntax[]) {}

  commentsBefore(position: number): Syntax[] {
    const first = this.nextComment;
    while (this.comments[this.nextComment]?.start < position) this.nextComment++;
    return this.comments.slice(first, this.nextComment);
  }

  block = (block: Syntax | undefined): Statement[] => {
    if (block === undefined) return [];
    const { parts } = block;
    if (parts.length === 0 && block.type !== 'module') block.fail('expected an indented block');
    const indent = block.type === 'module' ? '' : parts[0].prefix;
    return parts.flatMap((part) => {
      const prefix = part.prefix.replace('\f', '');
      if (prefix.trim() === '' && prefix !== indent) part.fail('the indentation does not match that of the block');
      return this.withTrivia(part);
    });
  };

  private withTrivia(node: Syntax): Statement[] {
    const { source } = node;
    const colon = (node.optional('definition') ?? node).find(':');
    const above = this.commentsBefore(node.start);
    const inside = this.commentsBefore(colon?.start ?? node.end);
    const statements = this.statement(node);
    const lineEnd = source.indexOf('\n', node.end);
    const [trailing] = colon ? [] : this.commentsBefore(lineEnd < 0 ? source.length : lineEnd);
    const top = above[0] ?? node;
    const lineStart = top.start - top.prefix.length;
    Object.assign(statements[0], {
      comments: [...above, ...inside].map(commentText),
      trailingComment: trailing && commentText(trailing),
      followsBlankLine: source.slice(source.lastIndexOf('\n', lineStart - 2) + 1, lineStart).trim() === '',
    });
    return statements;
  }

  private otherwise(clause: Syntax | undefined): Statement[] {
    return this.block(clause?.find('block'));
  }

  private conditional(node: Syntax, alternatives: readonly Syntax[]): Statement[] {
    if (node.type === 'else_clause') return this.otherwise(node);
    const [test, body] = [readExpression(node.field('condition')), this.block(node.field('consequence'))];
    if (alternatives.length > 500) node.fail('an if statement may have 500 branches at most');
    const otherwise = alternatives.length > 0 ? this.conditional(alternatives[0], alternatives.slice(1)) : [];
    return [{ type: 'if', line: node.line, test, body, otherwise }];
  }

  private handler(clause: Syntax): Handler {
    const values = clause.fields('value');
    if (values.length > 1) clause.fail(PYTHON_2);
    const [exception, target] = values.length === 0 ? [] : splitAlias(values[0]);
    const { line } = clause;
    const group: Expression | undefined = clause.find('*') && {
      type: 'unsupported',
      line,
      cause: 'except* is not translated',
    };
    return {
      type: 'handler',
      line,
      exception: group ?? exception,
      target: target as Name | undefined,
      body: this.otherwise(clause),
    };
  }

  private definition(node: Syntax, decorators: Expression[]): Statement {
    const { line } = node;
    const target = readName(node.field('name'));
    const contents = withDoc(this.block(node.field('body')));
    if (node.type === 'class_definition') {
      const list = node.optional('superclasses');
      const { args: bases, keywords } = list ? readArguments(list) : { args: [], keywords: [] };
      const definition: ClassDefinition = { type: 'class', line, decorators, target, bases, keywords, ...contents };
      return asFactory(definition) ?? definition;
    }
    if (node.find('async')) contents.body = [{ type: 'expression', line, value: asynchronous(node) }];
    const [parameters, returns] = [
      readParameters(node.field('parameters')),
      readOptional(node.optional('return_type')),
    ];
    return { type: 'def', line, decorators, target, parameters, returns, ...contents };
  }

  private statement(node: Syntax): Statement[] {
    const { line, parts } = node;
    const body = (): Statement[] => this.block(node.field('body'));
    const otherwise = (): Statement[] => this.otherwise(node.find('else_clause'));
    if (node.find('async') && node.type !== 'function_definition')
      return [{ type: 'expression', line, value: asynchronous(node) }];
    switch (node.type) {
      case 'expression_statement':
        return [readSimple(node)];
      case 'type_alias_statement':
        return [readTypeAlias(node)];
      case 'pass_statement':
      case 'future_import_statement':
        return [{ type: 'pass', line }];
      case 'break_statement':
        return [{ type: 'break', line }];
      case 'continue_statement':
        return [{ type: 'continue', line }];
      case 'return_statement':
        return [{ type: 'return', line, value: readOptional(parts[0]) }];
      case 'raise_statement':
        if (parts[0]?.type === 'expression_list') node.fail(PYTHON_2);
        return [{ type: 'raise', line, value: readOptional(parts[0]), cause: readOptional(node.optional('cause')) }];
      case 'assert_statement':
        return [{ type: 'assert', line, test: readExpression(parts[0]), message: readOptional(parts[1]) }];
      case 'delete_statement':
        return [{ type: 'delete', line, targets: placesIn(readTarget(parts[0])) }];
      case 'global_statement':
      case 'nonlocal_statement':
        return [
          {
            type: node.type === 'global_statement' ? 'global' : 'nonlocal',
            line,
            names: parts.map(({ text }) => text),
          },
        ];
      case 'import_statement':
      case 'import_from_statement':
        return readImports(node);
      case 'if_statement':
        return this.conditional(node, node.fields('alternative'));
      case 'while_statement':
        return [
          { type: 'while', line, test: readExpression(node.field('condition')), body: body(), otherwise: otherwise() },
        ];
      case 'for_statement': {
        const [iterable, target] = [readExpression(node.field('right')), readTarget(node.field('left'))];
        return [{ type: 'for', line, iterable, target, body: body(), otherwise: otherwise() }];
      }
      case 'try_statement': {
        const attempt = body();
        const handlers = parts.filter(({ type }) => type === 'except_clause').map((clause) => this.handler(clause));
        return [
          {
            type: 'try',
            line,
            body: attempt,
            handlers,
            otherwise: otherwise(),
            cleanup: this.otherwise(node.find('finally_clause')),
          },
        ];
      }
      case 'with_statement':
        return parts[0].parts.reduceRight((inner, item): Statement[] => {
          const [manager, target] = splitAlias(item.field('value'));
          return [{ type: 'with', line, manager, target, body: inner }];
        }, body());
      case 'match_statement':
        return readMatch(node, readItems(node, node.fields('subject')), this.block);
      case 'decorated_definition':
        return [
          this.definition(
            node.field('definition'),
            parts.slice(0, -1).map((one) => readExpression(one.parts[0])),
          ),
        ];
      case 'function_definition':
      case 'class_definition':
        return [this.definition(node, [])];
      default:
        return node.fail(/^(print|exec)_/.test(node.type) ? PYTHON_2 : undefined);
    }
  }
}

const commentText = ({ text }: Syntax): string => text.slice(1).trimEnd();

export function readFile({ root, comments }: SyntaxTree): ParsedFile {
  const reader = new Reader(comments);
  const header = reader
    .commentsBefore(root.parts[0]?.start ?? root.end)
    .map(commentText)
    .filter((text) => !/^!|coding[:=]/.test(text));
  return { header, ...withDoc(reader.block(root)) };
}
