/** Rewrites Python's regular expressions as JavaScript's. What JavaScript lacks, such as `a++`, fails to compile. */

export const FLAGS = { i: 2, m: 8, s: 16, u: 32, x: 64, a: 256 } as const;

const TOKEN = new RegExp(
  [
    /\\(?:U[\da-fA-F]{8}|u[\da-fA-F]{4}|x[\da-fA-F]{2}|[^])/, // an escape
    /\[\^?\]?(?:\\[^]|[^\]\\])*\]/, // a class
    /\(\?(?:P<\w+>|P=\w+\)|#[^)]*\)|<?[=!]|:)?|\(/, // the start of a group
    /\{(?:\d+,?\d*|,\d*)\}/, // a count
    /[^]/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gu',
);

const literal = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`;

/** What `\w`, `\d` and `\s` hold. Python's reach beyond ASCII. */
function classesFor(flags: number): Record<string, string> {
  if (flags & FLAGS.a) return { w: 'a-zA-Z0-9_', d: '0-9', s: ' \\t-\\r' };
  return { w: '\\p{L}\\p{N}_', d: '\\p{Nd}', s: '\\p{White_Space}\\x1c-\\x1f' };
}

function escapeOf(token: string, classes: Record<string, string>): string {
  const letter = token.slice(1);
  const members = classes[letter.toLowerCase()];
  if (members !== undefined) return `[${letter in classes ? '' : '^'}${members}]`;
  if (letter.startsWith('U')) return `\\u{${letter.slice(1)}}`;
  return /^[a-zA-Z\d]/.test(letter) ? token : literal(letter);
}

/** Classes nest under the `v` flag, which also wants their punctuation escaped. */
function classOf(token: string, classes: Record<string, string>): string {
  const [, negation, body] = /^\[(\^?)([^]*)\]$/.exec(token) as string[];
  const member = (text: string) => (text.startsWith('\\') ? escapeOf(text, classes) : literal(text));
  const one = /\\(?:U\w{8}|u\w{4}|x\w{2}|[^])|[^]/u.source;
  const items = body.replace(new RegExp(`(${one})(?:-(${one}))?`, 'gu'), (_, from, to) =>
    to === undefined ? member(from) : `${member(from)}-${member(to)}`,
  );
  return `[${negation}${items}]`;
}

export interface Translated {
  readonly source: string;
  readonly flags: number;
  /** Each group's name, or null, from group 1 on. */
  readonly groups: readonly (string | null)[];
}

export function translate(pattern: string, given: number): Translated {
  const [inline, letters] = /^\s*\(\?([aimsux]+)\)/.exec(pattern) ?? ['', ''];
  const flags = [...letters].reduce((all, letter) => all | FLAGS[letter as keyof typeof FLAGS], given);
  const classes = classesFor(flags);
  const word = `[${classes.w}]`;
  const edge = `(?:(?<=${word})(?!${word})|(?<!${word})(?=${word}))`;
  const fixed = new Map([
    ['.', flags & FLAGS.s ? '[\\s\\S]' : '[^\\n]'],
    ['^', flags & FLAGS.m ? '(?<=^|\\n)' : '^'],
    ['$', flags & FLAGS.m ? '(?=$|\\n)' : '(?=\\n?$)'],
    ['\\A', '^'],
    ['\\Z', '$'],
    ['\\b', edge],
    ['\\B', `(?!${edge})`],
  ]);
  const groups: (string | null)[] = [];
  let isInComment = false;
  const source = pattern.slice(inline.length).replace(TOKEN, (token) => {
    if (flags & FLAGS.x && (isInComment || /^[\s#]/.test(token))) {
      isInComment = (isInComment || token === '#') && !token.includes('\n');
      return '';
    }
    if (token === '(' || token.startsWith('(?P<')) {
      groups.push(token.slice(4, -1) || null);
      return '(';
    }
    if (token.startsWith('(?P=')) return `(?:\\${groups.indexOf(token.slice(4, -1)) + 1})`;
    if (token.startsWith('(?#')) return '';
    if (/^\[./s.test(token)) return classOf(token, classes);
    if (/^[{}\]]$/.test(token)) return literal(token);
    return fixed.get(token) ?? (token.startsWith('\\') ? escapeOf(token, classes) : token.replace('{,', '{0,'));
  });
  return { source, flags, groups };
}
