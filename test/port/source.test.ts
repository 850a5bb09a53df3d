import { build } from 'esbuild';
import fc from 'fast-check';
import { port } from 'tfjs-aten/port';
import { describe, expect, it } from 'vitest';
import { translated } from '../python/translate.js';

const textOf = async (source, name = 'main.py') => (await port(name, { files: { [name]: source } })).files[0].text;

describe('files as people save them', () => {
  const source = 'def f(x):\n    """Two\n    lines."""\n    if x:\n        return """a\nb"""  # why\n';

  it.each([
    ['CRLF', source.replaceAll('\n', '\r\n')],
    ['a BOM', `\ufeff${source}`],
    ['tabs', source.replaceAll('    ', '\t')],
    ['no last newline', source.trimEnd()],
  ])('give the same with %s', async (_, saved) => {
    expect(await textOf(saved)).toBe(await textOf(source));
  });

  it('may be notebooks', async () => {
    const cells = [
      { cell_type: 'markdown', source: ['# Title\n', 'Prose'] },
      { cell_type: 'code', source: ['!pip install torch\n', '%matplotlib inline\n', 'x = 7 // 2'] },
      { cell_type: 'code', source: 'print(x)' },
    ];
    expect(await textOf(JSON.stringify({ cells }), 'a.ipynb')).toMatch(
      /Prose[^]*x = Math.floor\(7 \/ 2\)[^]*py.print\(x\)/,
    );
    await expect(textOf('x = 1', 'a.ipynb')).rejects.toThrow('not a Jupyter notebook');
  });

  it.each([
    ['x = 1\nprint "hello"\n', 'main.py:2: this is Python 2'],
    ['try:\n    pass\nexcept ValueError, error:\n    pass\n', 'main.py:3: this is Python 2'],
    ['x = 1\ny = (2 +\n', 'main.py:2: invalid syntax'],
    ['if x:\n    a = 1\n      b = 2\n', 'main.py:3: the indentation'],
    ['def f():\nreturn 1\n', 'expected an indented block'],
    ['x = 1\nreturn x\n', "main.py:2: 'return' outside function"],
    ['def f():\n    break\n', "main.py:2: 'break' outside loop"],
    ['f(a=1, a=2)\n', 'main.py:1: keyword argument repeated'],
    [`x = ${'('.repeat(5000)}1${')'.repeat(5000)}\n`, 'more than 200 levels deep'],
    [`x = 1${' + 1'.repeat(5000)}\n`, 'more than 200 levels deep'],
  ])('are refused with the line and the cause (%#)', async (bad, message) => {
    await expect(textOf(bad)).rejects.toThrow(message);
  });

  it('may nest up to the limit', async () => {
    const loops = Array.from({ length: 18 }, (_, i) => `${' '.repeat(i)}for i${i} in range(1):\n`).join('');
    const program = `x = 1${' + 1'.repeat(180)}\ny = ${'['.repeat(60)}${']'.repeat(60)}\n${loops}${' '.repeat(18)}x += 0.5\nprint(x)\n`;
    expect((await translated('nesting', program)).printed).toBe('181.5\n');
  });
});

describe("a user's text", () => {
  const pieces = [
    '*/',
    '/*',
    '`',
    '${',
    '$',
    '{',
    '}',
    '\\',
    '"',
    "'",
    '\n',
    '\r',
    '\u2028',
    '\u2029',
    '\x01',
    '//\x011',
    '</script>',
    'throw 1;',
    ' ',
  ];
  const texts = fc
    .sample(fc.array(fc.constantFrom(...pieces), { maxLength: 6 }), { seed: 1, numRuns: 150 })
    .map((parts) => parts.join(''));

  it('stays text in strings, f-strings, keys, docstrings and comments', async () => {
    const functions = texts.map((text, i) => {
      const [literal, remark] = [JSON.stringify(text), text.replace(/[\r\n]/g, '')];
      const formatted = `f${literal.replace(/[{}]/g, '$&$&')}`;
      return `# ${remark}\ndef f${i}():\n    ${literal}\n    return [${literal}, ${formatted} f"{1}" ${formatted}, *{${literal}: 1}]  # ${remark}\n`;
    });
    const { exports, error } = await translated('texts', functions.join('\n'));
    expect(error).toBeUndefined();
    expect(texts.map((_, i) => exports[`f${i}`]())).toEqual(texts.map((text) => [text, `${text}1${text}`, text]));
  });

  it('gives no orders to tools', async () => {
    const text = await textOf(
      '# @ts-nocheck\n#/ <reference path="x" />\n## sourceMappingURL=x\n# prettier-ignore\nx = 1\n',
    );
    expect(text).not.toMatch(/@ts-|\/\/\/|# sourceMappingURL|\/\/ prettier-ignore/);
  });

  it("may use JavaScript's words as names", async () => {
    const source = `
import torch.nn.functional as G
import torch
def default(new, this=2, **arguments):
    py, F, Math, undefined = 1, 2, 3, torch.ones(1)
    return new + this + py + F + Math // 2 + len(arguments) + int(G.relu(undefined))
print(default(1, __proto__=3), {"__proto__": 1, "constructor": 2})
`;
    const { printed, exports } = await translated('words', source);
    expect(printed).toBe("9 {'__proto__': 1, 'constructor': 2}\n");
    expect(exports.default(1, { this: 3 })).toBe(9);
  });
});

describe('bundles', () => {
  const inputsOf = async (contents) => {
    const external = ['@tensorflow/*', 'web-tree-sitter'];
    const options = { bundle: true, format: 'esm', platform: 'browser', metafile: true, write: false, external };
    return Object.keys((await build({ stdin: { contents, resolveDir: '.' }, ...options })).metafile.inputs).join('\n');
  };

  it('of a translated program hold none of the translator', async () => {
    expect(await inputsOf("export * from 'tfjs-aten'; export * as py from 'tfjs-aten/python';")).not.toMatch(
      /\/port\/|prettier/,
    );
  });

  it('of the translator hold no tensor code, and nothing from Node', async () => {
    expect(await inputsOf("export * from 'tfjs-aten/port';")).not.toMatch(/modules\/(at|python|adapters)\//);
  });
});
