import { appendFileSync, existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { project } from './run.js';

describe('tfjs-aten port', () => {
  it('follows imports, mirrors the folders, and writes only what is reached', () => {
    const { port, run, path } = project({
      'main.py': 'from zoo import double\nimport helper\nprint(double(helper.SIZE))\n',
      'helper.py': 'print("loading")\nSIZE = 21\n',
      'site/zoo/__init__.py': 'from .layers.scale import double\nfrom .cuda import kernel\n',
      'site/zoo/layers/scale.py': 'def double(x):\n    return x * 2\n\ndef unused():\n    return eval("1")\n',
      'site/zoo/cuda.py': 'import triton\nkernel = triton.jit()\n',
    });
    expect(port('main.py', '-o', 'out', '--path', 'site')).toMatchObject({ status: 0, stderr: '' });
    expect(readdirSync(path('out'), { recursive: true }).filter((name) => name.endsWith('.ts')).length).toBe(3);
    expect(readFileSync(path('out/zoo/layers/scale.ts'), 'utf8')).not.toContain('unused');
    expect(run('out/main.ts').stdout).toBe('loading\n42\n');
  });

  it("keeps what fills a registry that is reached, also another module's", () => {
    const { port, run } = project({
      'lib/zoo/__init__.py': '',
      'lib/zoo/base.py':
        'BLOCKS = {}\ndef register(name, kind):\n    BLOCKS[name] = kind\ndef make(name):\n    return BLOCKS.get(name, 0)',
      'lib/zoo/small.py':
        "from .base import BLOCKS, make, register\nregister('a', 1)\nBLOCKS['b'] = 2\ndef both():\n    return make('a'), make('b')",
      'main.py': 'from zoo.small import both\nprint(both())',
    });
    port('main.py', '--path', 'lib', '-o', 'out');
    expect(run('out/main.ts').stdout).toBe('(1, 2)\n');
  });

  it("finds a module's member by a name in a string", () => {
    const { port, run } = project({
      'nets.py': 'def small():\n    return 1\ndef large():\n    return 2',
      'main.py': "import nets\nprint([getattr(nets, name)() for name in ('small', 'large')], nets.__dict__['large']())",
    });
    port('main.py', '-o', 'out');
    expect(run('out/main.ts').stdout).toBe('[1, 2] 2\n');
  });

  it('lists every problem in one run, and the rest of the file works', () => {
    const source =
      'import triton\n\ndef a():\n    return eval("1")\n\ndef b():\n    return triton.cdiv(1, 2)\n\nprint("fine")\nb()\n';
    const { port, run, path } = project({ 'main.py': source });
    expect(port('main.py', '-o', 'out', '--strict').status).toBe(1);
    expect(existsSync(path('out'))).toBe(false);
    const { status, stderr } = port('main.py', '-o', 'out');
    expect(status).toBe(0);
    expect(stderr).toMatch(
      /^main.py:4: eval is not translated.*\nmain.py:7: triton.cdiv needs the package triton.*--path/,
    );
    expect(run('out/main.ts')).toMatchObject({
      status: 1,
      stdout: 'fine\n',
      stderr: expect.stringContaining('main.py:7'),
    });
  });

  it('leads an error at run time back to the line of Python', () => {
    const source =
      'import torch\n\n\ndef product(a):\n    # Not square.\n    b = a + 1\n    return a @ b\n\n\nproduct(torch.ones(2, 3))\n';
    const { port, run } = project({ 'main.py': source });
    port('main.py', '-o', 'out');
    expect(run('out/main.ts').stderr).toMatch(/cannot be multiplied[^]*main\.py:7:[^]*main\.py:10:/);
  });

  it('replaces its own output, and an edited file only with --force', () => {
    const { port, path } = project({ 'main.py': 'import other\nprint(other.x)\n', 'other.py': 'x = 1\n' });
    const read = (name) => readFileSync(path(`out/${name}.ts`), 'utf8');
    port('main.py', '-o', 'out');
    writeFileSync(path('out/main.ts'), read('main').replaceAll('\n', '\r\n'));
    expect(port('main.py', '-o', 'out').status).toBe(0);

    appendFileSync(path('out/other.ts'), 'export const mine = 2;\n');
    appendFileSync(path('main.py'), 'print("new")\n');
    expect(port('main.py', '-o', 'out')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/other\.ts.*--force/),
    });
    expect([read('other').includes('mine'), read('main').includes('new')]).toEqual([true, false]);
    expect(port('main.py', '-o', 'out', '--force').status).toBe(0);
    expect([read('other').includes('mine'), read('main').includes('new')]).toEqual([false, true]);
  });

  it('loads modules that import each other, whichever comes first', () => {
    const base = 'class Base:\n    def child(self):\n        from child import Child\n        return Child()\n';
    const { port, run } = project({
      'base.py': base,
      'child.py': 'from base import Base\n\nclass Child(Base):\n    name = "child"\n',
      'main.py': 'from base import Base\nprint(Base().child().name)\n',
    });
    port('main.py', '-o', 'out');
    expect(run('out/main.ts').stdout).toBe('child\n');
    for (const file of ['base', 'child']) expect(run(`out/${file}.ts`)).toMatchObject({ status: 0, stderr: '' });
  });

  it("takes a user's own stand-ins", () => {
    const { port, run } = project({
      'main.py': 'from fused import swish\nprint(swish(2))\n',
      'table.json': JSON.stringify({ fused: { from: '../fused.js', names: 'swish' } }),
      'fused.js': 'export const swish = (x) => x + 1;\n',
    });
    port('main.py', '-o', 'out', '--stand-ins', 'table.json');
    expect(run('out/main.ts').stdout).toBe('3\n');
  });

  it('fails for a syntax error, a missing name and a missing file, and writes nothing', () => {
    const { port, path } = project({ 'bad.py': 'x = 1\ndef f(:\n    pass\n', 'good.py': 'x = 1\n' });
    const failure = (text) => ({ status: 1, stderr: expect.stringContaining(text) });
    expect(port('bad.py', '-o', 'out')).toMatchObject(failure('bad.py:2: invalid syntax'));
    expect(port('good.py', '-o', 'out', '--only', 'Net')).toMatchObject(failure("no top-level name 'Net'"));
    expect(port('none.py', '-o', 'out')).toMatchObject(failure('no such file'));
    expect(existsSync(path('out'))).toBe(false);
  });

  it('translates the example GPT into strict code that gives the answers of the hand port', () => {
    const { port, run, path, compile } = project({
      'model.py': readFileSync('examples/gpt/model.py'),
      'hand.ts': readFileSync('examples/gpt/model.ts'),
      'main.ts': `
        import { manual_seed } from 'tfjs-aten';
        import * as hand from './hand.js';
        import { Config, GPT } from './out/model.js';
        const config = { vocabulary: 'abcdefgh', context: 8, width: 16, heads: 2, layers: 2 };
        for (const make of [() => new GPT(new Config(config)), () => new hand.GPT(config)]) {
          manual_seed(0);
          console.log([...make().generate('abc', 20)].join(''));
        }`,
    });
    port('model.py', '-o', 'out');
    expect(readFileSync(path('out/model.ts'), 'utf8')).not.toMatch(
      /\bany\b|Dynamic|py\.(i?(add|sub|mul)|\w+div|[gs]etitem)\(/,
    );
    expect(compile('main.ts').stdout).toBe('');
    expect(run('main.ts').stdout).toMatch(/^([a-h]{20}\n)\1$/);
  });
});
