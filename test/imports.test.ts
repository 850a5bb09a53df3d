import { readFileSync, readdirSync } from 'node:fs';
import { posix } from 'node:path';
import { describe, expect, it } from 'vitest';

/** The folders of src/at. Each imports only those before it. docs/architecture.md says what each one owns. */
const LAYERS = `core memory autograd dispatch printing ops generated tensor func amp sparse
  nn io optim distributions utils export inspect testing environment namespaces`.split(/\s+/);

const sources = new Map(
  readdirSync('src', { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => posix.join('src', name.replaceAll('\\', '/')))
    .map((file) => [file, readFileSync(file, 'utf8')]),
);

const IMPORT = /^(?:import|export) (type )?(?:[^;'"(=]*? from )?'([^']+)';|\bawait import\('([^']+)'\)/gm;

/** Each import, with relative ones as paths from the repository's root. Types generated from all ops are left out. */
const imports = [...sources].flatMap(([file, text]) =>
  [...text.matchAll(IMPORT)].flatMap(([, isType, fixed, dynamic]) => {
    const path = fixed ?? dynamic;
    const target = path.startsWith('.') ? posix.join(posix.dirname(file), path).replace(/\.js$/, '.ts') : path;
    return isType && target.includes('/generated/') ? [] : [{ file, target, isType }];
  }),
);

const importsIn = (folder: string) => imports.filter(({ file }) => file.startsWith(`${folder}/`));

const leaving = (folder: string, ...allowed: string[]) =>
  importsIn(folder).filter(
    ({ target }) => target.startsWith('src/') && ![`${folder}/`, ...allowed].some((one) => target.startsWith(one)),
  );

const filesWith = (pattern: RegExp) => [...sources].filter(([, text]) => pattern.test(text)).map(([file]) => file);

describe('import directions', () => {
  it('keep tfjs out of src/at', () => {
    expect(importsIn('src/at').filter(({ target }) => target.startsWith('@tensorflow'))).toEqual([]);
  });

  it('keep src/at apart from the adapters', () => {
    expect(leaving('src/at')).toEqual([]);
  });

  it('give every file of src/at a folder', () => {
    expect(readdirSync('src/at').filter((name) => !LAYERS.includes(name))).toEqual(['index.ts']);
  });

  it.each(LAYERS)('let %s import only the folders before it', (layer) => {
    const before = LAYERS.slice(0, LAYERS.indexOf(layer)).map((one) => `src/at/${one}/`);
    // The types of constructors' parameters name modules and schedulers.
    const found = leaving(`src/at/${layer}`, ...before).filter(({ file }) => !file.endsWith('python-signatures.ts'));
    expect(found).toEqual([]);
  });

  it('let the adapters import only the core', () => {
    expect(leaving('src/adapters', 'src/at/core/')).toEqual([]);
  });

  it.each([['einops'], ['torchvision', 'src/at/'], ['torchaudio', 'src/at/'], ['python', 'src/at/io/blocking.ts']])(
    'let %s import nothing but the public entries and %s',
    (folder, ...more) => {
      expect(
        leaving(`src/${folder}`, ...more).filter(({ target }) => !/^src\/(\w+\/)?index\.ts$/.test(target)),
      ).toEqual([]);
    },
  );

  it('keep tensor code out of the translator', () => {
    expect(leaving('src/port')).toEqual([]);
  });

  it('make no cycle', () => {
    const targets = new Map([...sources.keys()].map((file) => [file, []]));
    // Types may name each other, as a module's and its hooks' do. They are gone when the code loads.
    for (const { file, target, isType } of imports) if (!isType) targets.get(file).push(target);
    const [done, cycles] = [new Set(), []];
    const visit = (file, path) => {
      if (path.includes(file)) cycles.push(path.slice(path.indexOf(file)));
      else if (!done.has(file)) for (const target of targets.get(file) ?? []) visit(target, [...path, file]);
      done.add(file);
    };
    for (const file of sources.keys()) visit(file, []);
    expect(cycles).toEqual([]);
  });
});

describe('one home', () => {
  it('holds all that adds a member to Tensor', () => {
    const outside = filesWith(/^(extendTensor|addMembers)\(/m).filter((file) => !file.startsWith('src/at/tensor/'));
    expect(outside).toEqual([]);
  });

  it('holds all that records a gradient', () => {
    const outside = filesWith(/\b(OpNode|setGradFn|rebaseHistory)\b/).filter(
      (file) => !/^src\/at\/(autograd|dispatch)\//.test(file),
    );
    expect(outside).toEqual([]);
  });
});
