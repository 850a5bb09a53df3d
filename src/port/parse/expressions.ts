import { PYTHON_2, readNumber, readString } from './literals.js';
import type { Syntax } from './syntax.js';
import type {
  BinaryOperator,
  Call,
  Clause,
  CompareOperator,
  Comprehension,
  Entry,
  Expression,
  Keyword,
  Name,
  Parameter,
  Unary,
} from './tree.js';

export const readName = ({ line, text }: Syntax): Name => ({ type: 'name', line, id: text.normalize('NFKC') });

export const readOptional = (node: Syntax | undefined): Expression | undefined => node && readExpression(node);

/** Items with commas between them are a tuple. */
export function readItems(node: Syntax, items: readonly Syntax[]): Expression {
  const isTuple = items.length !== 1 || node.find(',') !== undefined || items[0].type === 'list_splat';
  return isTuple ? { type: 'tuple', line: node.line, items: items.map(readExpression) } : readExpression(items[0]);
}

/** The grammar binds the star of `*a.b(c)` to `a` alone. */
function onLeft(node: Syntax, build: (left: Expression) => Expression): Expression {
  const left = readExpression(node);
  return left.type === 'starred' ? { ...left, value: build(left.value) } : build(left);
}

export function readArguments(list: Syntax): Pick<Call, 'args' | 'keywords'> {
  if (list.type === 'generator_expression') return { args: [readExpression(list)], keywords: [] };
  const args: Expression[] = [];
  const keywords: Keyword[] = [];
  for (const part of list.parts) {
    const { line, type } = part;
    if (type === 'dictionary_splat') keywords.push({ type: 'keyword', line, value: readExpression(part.parts[0]) });
    else if (type === 'keyword_argument') {
      keywords.push({
        type: 'keyword',
        line,
        name: part.field('name').text,
        value: readExpression(part.field('value')),
      });
    } else {
      const arg = readExpression(part);
      if (keywords.length > 0 && arg.type !== 'starred') part.fail('positional argument follows keyword argument');
      args.push(arg);
    }
  }
  return { args, keywords };
}

export function readParameters(list: Syntax | undefined): Parameter[] {
  const parts = list?.parts ?? [];
  const slash = parts.findIndex(({ type }) => type === 'positional_separator');
  const star = parts.findIndex(({ text }) => text.startsWith('*'));
  return parts.flatMap((part, position): Parameter[] => {
    if (part.type.endsWith('_separator')) return [];
    let name = part;
    while (name.type !== 'identifier') name = name.type === 'tuple_pattern' ? name.fail(PYTHON_2) : name.parts[0];
    const variadic = part.text.startsWith('**') ? 'var_keyword' : 'var_positional';
    const single = position < slash ? 'positional_only' : star >= 0 && position > star ? 'keyword_only' : 'positional';
    return [
      {
        type: 'parameter',
        line: part.line,
        target: readName(name),
        kind: part.text.startsWith('*') ? variadic : single,
        annotation: readOptional(part.optional('type')),
        default: readOptional(part.optional('value')),
      },
    ];
  });
}

function readComprehension(node: Syntax, form: Comprehension['form']): Expression {
  const [body, ...rest] = node.parts;
  const clauses: Clause[] = [];
  for (const part of rest) {
    if (part.type === 'if_clause') clauses[clauses.length - 1].tests.push(readExpression(part.parts[0]));
    else if (part.find('async')) return asynchronous(node);
    else {
      const [iterable, target] = [readExpression(part.field('right')), readExpression(part.field('left'))];
      clauses.push({ type: 'clause', line: part.line, iterable, target, tests: [] });
    }
  }
  const element = form === 'dict' ? readItems(body, body.parts) : readExpression(body);
  return { type: 'comprehension', line: node.line, form, clauses, element };
}

export const asynchronous = ({ line }: Syntax): Expression => ({
  type: 'unsupported',
  line,
  cause: 'async code is not translated; write it in TypeScript',
});

function readEntry(node: Syntax): Entry {
  const value = readExpression(node.optional('value') ?? node.parts[0]);
  return { type: 'entry', line: node.line, key: readOptional(node.optional('key')), value };
}

function readSlice({ children, line }: Syntax): Expression {
  const bounds: (Expression | undefined)[] = [undefined];
  for (const child of children) {
    if (child.isNamed) bounds[bounds.length - 1] = readExpression(child);
    else bounds.push(undefined);
  }
  const [start, stop, step] = bounds;
  return { type: 'slice', line, start, stop, step };
}

function readComparison(node: Syntax): Expression {
  const operators = node.fields('operators').map(({ type }) => type);
  if (operators.includes('<>')) node.fail(PYTHON_2);
  return {
    type: 'compare',
    line: node.line,
    operators: operators as CompareOperator[],
    operands: node.parts.map(readExpression),
  };
}

export function readExpression(node: Syntax): Expression {
  const { line, parts } = node;
  const field = (role: string): Expression => readExpression(node.field(role));
  switch (node.type) {
    case 'identifier':
      return readName(node);
    case 'integer':
    case 'float':
      return readNumber(node);
    case 'true':
    case 'false':
      return { type: 'constant', line, value: node.type === 'true' };
    case 'none':
      return { type: 'constant', line, value: null };
    case 'ellipsis':
      return { type: 'ellipsis', line };
    case 'string':
    case 'concatenated_string':
      return readString(node, readExpression);
    case 'type':
    case 'parenthesized_expression':
    case 'as_pattern_target':
      return parts.length === 0 ? readName(node) : readExpression(parts[0]);
    case 'attribute':
    case 'member_type':
      return onLeft(parts[0], (object) => ({ type: 'attribute', line, object, name: parts[1].text }));
    case 'subscript':
      return onLeft(parts[0], (object) => ({
        type: 'subscript',
        line,
        object,
        index: readItems(node, parts.slice(1)),
      }));
    case 'generic_type':
      return { type: 'subscript', line, object: readExpression(parts[0]), index: readItems(parts[1], parts[1].parts) };
    case 'slice':
      return readSlice(node);
    case 'call':
      return onLeft(parts[0], (callee) => ({ type: 'call', line, callee, ...readArguments(parts[1]) }));
    case 'list_splat':
    case 'list_splat_pattern':
    case 'parenthesized_list_splat':
    case 'splat_type':
      return { type: 'starred', line, value: readExpression(parts[0]) };
    case 'not_operator':
    case 'unary_operator':
      return { type: 'unary', line, operator: node.children[0].type as Unary['operator'], operand: field('argument') };
    case 'binary_operator':
    case 'union_type': {
      const operator = node.children[1].type as BinaryOperator;
      return onLeft(parts[0], (left) => ({ type: 'binary', line, operator, left, right: readExpression(parts[1]) }));
    }
    case 'boolean_operator': {
      const operator = node.children[1].type as 'and' | 'or';
      return onLeft(parts[0], (left) => ({ type: 'logical', line, operator, left, right: field('right') }));
    }
    case 'comparison_operator':
      return readComparison(node);
    case 'conditional_expression':
      return onLeft(parts[0], (body) => ({
        type: 'conditional',
        line,
        test: readExpression(parts[1]),
        body,
        otherwise: readExpression(parts[2]),
      }));
    case 'named_expression':
      return { type: 'walrus', line, value: field('value'), target: readName(node.field('name')) };
    case 'list':
    case 'list_pattern':
    case 'set':
      return { type: node.type === 'set' ? 'set' : 'list', line, items: parts.map(readExpression) };
    case 'tuple':
    case 'tuple_pattern':
    case 'expression_list':
    case 'pattern_list':
      return readItems(node, parts);
    case 'dictionary':
      return { type: 'dict', line, entries: parts.map(readEntry) };
    case 'list_comprehension':
      return readComprehension(node, 'list');
    case 'set_comprehension':
      return readComprehension(node, 'set');
    case 'dictionary_comprehension':
      return readComprehension(node, 'dict');
    case 'generator_expression':
      return readComprehension(node, 'generator');
    case 'lambda': {
      const parameters = readParameters(node.optional('parameters'));
      return { type: 'lambda', line, parameters, body: [{ type: 'return', line, value: field('body') }] };
    }
    case 'yield':
      return { type: 'yield', line, value: readOptional(parts[0]), delegates: node.find('from') !== undefined };
    case 'await':
      return asynchronous(node);
    case 'constrained_type':
      return { type: 'unsupported', line, cause: 'a bound on a type is not translated' };
    default:
      return node.fail();
  }
}
