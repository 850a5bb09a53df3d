import type { Syntax } from './syntax.js';
import type { Expression, Field, FormatString, NumberLiteral } from './tree.js';

type ReadExpression = (node: Syntax) => Expression;
type Part = string | Field;

export const PYTHON_2 = 'this is Python 2; convert the file to Python 3 first';

export function readNumber(node: Syntax): NumberLiteral {
  const spelled = node.text.toLowerCase();
  if (/^0\d*[1-9]\d*$|l$/.test(spelled)) node.fail(PYTHON_2);
  const kind = spelled.endsWith('j') ? 'imaginary' : node.type === 'float' ? 'float' : 'int';
  const text = spelled
    .replace(/_|j$/g, '')
    .replace(/^0+(?=\d)/, '')
    .replace(/\.(?!\d)/, '.0');
  return { type: 'number', line: node.line, text, kind };
}

const ESCAPE = /\\(\n|[0-7]{1,3}|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[\\'"abfnrtv])/g;
const ESCAPED: Readonly<Record<string, string>> = {
  '\n': '',
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
};

function unescape(text: string): string {
  return text.replace(ESCAPE, (_, code: string) => {
    if (/^\d/.test(code)) return String.fromCodePoint(Number.parseInt(code, 8));
    return code.length > 1 ? String.fromCodePoint(Number.parseInt(code.slice(1), 16)) : (ESCAPED[code] ?? code);
  });
}

/** The text from `start` to `end`, with the fields among a node's children in their places. */
function partsOf(
  node: Syntax,
  start: number,
  end: number,
  decode: (text: string) => string,
  read: ReadExpression,
): Part[] {
  const parts: Part[] = [];
  let position = start;
  for (const child of node.children.filter(({ type }) => type === 'interpolation' || type === 'format_expression')) {
    parts.push(decode(node.source.slice(position, child.start)), ...readField(child, read));
    position = child.end;
  }
  return [...parts, decode(node.source.slice(position, end))];
}

function readField(node: Syntax, read: ReadExpression): Part[] {
  const { line, source } = node;
  const [given, specifier] = [node.optional('type_conversion'), node.optional('format_specifier')];
  const spec: FormatString | undefined = specifier && {
    type: 'fstring',
    line,
    parts: partsOf(specifier, specifier.start + 1, specifier.end, unescape, read),
  };
  const label = node.find('=') ? source.slice(node.start + 1, (given ?? specifier)?.start ?? node.end - 1) : '';
  const conversion = given?.text.slice(1) ?? (label && !spec ? 'r' : undefined);
  const inner = node.field('expression');
  // The grammar reads the `{x:=5}` of a format as an assignment.
  if (inner.type === 'named_expression') {
    const parts = [
      source
        .slice(inner.field('name').end, node.end - 1)
        .trimStart()
        .slice(1),
    ];
    return [{ type: 'field', line, value: read(inner.field('name')), spec: { type: 'fstring', line, parts } }];
  }
  return [label, { type: 'field', line, value: read(inner), conversion, spec }];
}

const prefixOf = (piece: Syntax): string => piece.children[0].text.toLowerCase();

function readPiece(piece: Syntax, read: ReadExpression): Part[] {
  const [prefix, open, close] = [prefixOf(piece), piece.children[0], piece.children[piece.children.length - 1]];
  if (prefix.includes('`')) piece.fail(PYTHON_2);
  const decode = (text: string): string => {
    const plain = prefix.includes('f') ? text.replace(/([{}])\1/g, '$1') : text;
    return prefix.includes('r') ? plain : unescape(plain);
  };
  return partsOf(piece, open.end, close.end - prefix.replace(/\w/g, '').length, decode, read);
}

/** A string, or several side by side. */
export function readString(node: Syntax, read: ReadExpression): Expression {
  const { line } = node;
  const pieces = node.type === 'string' ? [node] : node.parts;
  if (pieces.some((piece) => !prefixOf(piece).includes('r') && /(?<!\\)\\N\{/.test(piece.text))) {
    return { type: 'unsupported', line, cause: 'a \\N{…} escape is not translated; write the character itself' };
  }
  const parts = pieces.flatMap((piece) => readPiece(piece, read));
  if (parts.some((part) => typeof part !== 'string')) return { type: 'fstring', line, parts };
  return { type: prefixOf(pieces[0]).includes('b') ? 'bytes' : 'constant', line, value: parts.join('') };
}

/** A docstring without the indentation of its code. */
export function cleanDoc(text: string): string {
  const [first, ...others] = text.replaceAll('\t', '    ').split('\n');
  const indent = others.reduce((least, one) => (one.trim() ? Math.min(least, one.search(/\S/)) : least), Infinity);
  return [first, ...others.map((one) => one.slice(indent).trimEnd())].join('\n').trim();
}
