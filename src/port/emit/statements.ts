import { type For, type If, type Import, type Statement, type While, placesIn } from '../parse/index.js';
import { type Variable, isMainGuard } from '../resolve/index.js';
import { assign, assignment, declared, deletion, pattern, update } from './assignments.js';
import { tryStatement, withStatement } from './blocks.js';
import { call } from './calls.js';
import { classDefinition } from './classes.js';
import type { Writer } from './context.js';
import { isPattern } from './declarations.js';
import { definition } from './functions.js';
import { named } from './names.js';
import { braced, docComment, lineMark, lines, withTrivia } from './text.js';
import { typeOf } from './types.js';

function conditional(writer: Writer, { test, body, otherwise }: If): string {
  const head = `if (${writer.test(test)}) ${braced(writer.block(body))}`;
  const [next] = otherwise;
  const isChain = otherwise.length === 1 && next.type === 'if' && !next.comments?.length;
  const rest = isChain ? conditional(writer, next) : writer.block(otherwise);
  return rest === '' ? head : `${head} else ${isChain ? rest : braced(rest)}`;
}

function loop(writer: Writer, node: For | While): string {
  const label = node.otherwise.length > 0 ? writer.file.fresh('loop') : undefined;
  const body = (): string => writer.within({ exit: label && `break ${label};`, resume: undefined }).block(node.body);
  let code: string;
  if (node.type === 'while') code = `while (${writer.test(node.test)}) ${braced(body())}`;
  else {
    const [iterable, item] = [writer.iterable(node.iterable), writer.file.spare('item')];
    const isDirect = isPattern(node.target) && writer.frame.scope.node?.type !== 'class';
    const head = isDirect ? (declared(writer, node, node.target) ?? pattern(writer, node.target)) : `const ${item}`;
    code = `for (${head} of ${iterable}) ${braced(lines([!isDirect && assign(writer, node.target, item), body()]))}`;
  }
  return label ? `${label}: ${braced(lines([code, writer.block(node.otherwise)]))}` : code;
}

function raise(writer: Writer, node: Statement & { type: 'raise' }): string {
  const { file, frame } = writer;
  const { value, cause } = node;
  if (value === undefined)
    return `throw ${frame.caught ?? file.refuse(node, 'a bare raise outside an except clause is not translated. Name the error')};`;
  if (value.type === 'call' && !cause) return `throw ${writer.value(value)};`;
  return `throw ${file.call('raised', ...[value, cause ?? []].flat().map((one) => writer.value(one)))};`;
}

/** An import is a statement only where its name is also assigned. Others go to the top of the file. */
function importAsAssignment(writer: Writer, node: Import): string {
  const meaning = writer.program.meanings.get(node);
  if (meaning === undefined || node.target === undefined) return '';
  const [value, declaration] = [named(writer, node, meaning, 'exact'), declared(writer, node, node.target)];
  return declaration ? `${declaration}: ${writer.file.dynamic} = ${value};` : assign(writer, node.target, value);
}

function bare(writer: Writer, node: Statement, finish: (code: string) => string): string {
  switch (node.type) {
    case 'def':
      return definition(writer, node, finish);
    case 'class':
      return classDefinition(writer, node, finish);
    default:
      return finish(simple(writer, node));
  }
}

function simple(writer: Writer, node: Statement): string {
  switch (node.type) {
    case 'expression': {
      const { value } = node;
      if (value.type === 'constant' || value.type === 'ellipsis')
        return 'value' in value && typeof value.value === 'string' ? docComment(value.value.trim()) : '';
      const code = value.type === 'call' ? call(writer, value, 'loose', false) : writer.value(value, 'loose');
      return code && `${code};`;
    }
    case 'assign':
      return assignment(writer, node);
    case 'update':
      return update(writer, node);
    case 'delete':
      return lines(node.targets.map((target) => deletion(writer, target)));
    case 'return':
      if (writer.frame.isEnclosed) return `return [${node.value ? writer.value(node.value) : ''}];`;
      return node.value ? `return ${writer.value(node.value)};` : `return${writer.frame.returnsValues ? ' null' : ''};`;
    case 'raise':
      return raise(writer, node);
    case 'assert': {
      const [test, { message }] = [writer.test(node.test), node];
      const text =
        message && (message.type === 'constant' ? writer.value(message) : `() => (${writer.value(message)})`);
      return `${writer.file.call('assert', test, ...(text ? [text] : []))};`;
    }
    case 'break':
      return writer.frame.exit ?? 'break;';
    case 'continue':
      return writer.frame.resume ?? 'continue;';
    case 'import':
      return importAsAssignment(writer, node);
    case 'if':
      return isMainGuard(node.test) ? braced(writer.block(node.body)) : conditional(writer, node);
    case 'while':
    case 'for':
      return loop(writer, node);
    case 'try':
      return tryStatement(writer, node);
    case 'with':
      return withStatement(writer, node);
    default:
      return '';
  }
}

/** A module's variables are exported, under their Python names. */
function exported(writer: Writer, variables: readonly (Variable | undefined)[], code: string): string {
  const { file, frame } = writer;
  if (frame.scope.parent !== undefined) return code;
  const pairs = variables.flatMap((variable) => (variable ? [[file.nameOf(variable), variable.name]] : []));
  if (pairs.every(([local, name]) => local === name)) return `export ${code}`;
  return `${code}\nexport { ${pairs.map(([local, name]) => `${local} as ${name}`).join(', ')} };`;
}

export function hoisted(writer: Writer, node: Statement): string {
  const variables = writer.frame.declarations.before.get(node) ?? [];
  const declare = (variable: Variable): string => {
    const type = typeOf(writer, writer.knowledge.ofVariable(variable));
    return exported(
      writer,
      [variable],
      `let ${writer.file.nameOf(variable)}${type === writer.file.dynamic ? '' : '!'}: ${type};`,
    );
  };
  return lines(variables.map(declare));
}

/** `isTop` says that it stands directly in a module. */
export function statement(writer: Writer, node: Statement, isTop = false): string {
  const finish = (code: string): string => {
    const target =
      node.type === 'assign'
        ? node.targets[0]
        : node.type === 'with' || node.type === 'for'
          ? undefined
          : 'target' in node
            ? node.target
            : undefined;
    const isExported = isTop && target !== undefined && writer.frame.declarations.keywords.has(node);
    const whole = isExported
      ? exported(writer, [...new Set(placesIn(target).map((one) => writer.program.variableOf(one)))], code)
      : code;
    return code && lines(['doc' in node && docComment(node.doc), lineMark(node.line), whole]);
  };
  const code = withTrivia(node, bare(writer, node, finish));
  const declarations = hoisted(writer, node);
  return declarations ? `${node.followsBlankLine ? '\n' : ''}${declarations}\n${code.trimStart()}` : code;
}
