/** The package's entries. `exports` in package.json is their one list, and all that is built follows from it. */
import { existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { posix } from 'node:path';

export interface Entry {
  /** What users import, such as `tfjs-aten/ao`. */
  readonly specifier: string;
  /** Its file in `src`, without the ending, such as `ao/index`. */
  readonly source: string;
  /** Its file in `dist`, likewise, such as `ao`. */
  readonly output: string;
}

type Targets = Record<'module' | 'default', string>;

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));

/** The names of the source files in a folder. */
const filesIn = (folder: string): string[] =>
  existsSync(folder) ? readdirSync(folder).flatMap((file) => /^(.*)\.ts$/.exec(file)?.[1] ?? []) : [];

export const ENTRIES: readonly Entry[] = Object.entries<Targets | string>(manifest.exports).flatMap(
  ([path, targets]) => {
    if (typeof targets === 'string') return [];
    const source = targets.module.slice('./dist/modules/'.length, -'.js'.length);
    const output = targets.default.slice('./dist/'.length, -'.js'.length);
    const names = path.endsWith('*') ? filesIn(`src/${posix.dirname(source)}`) : [''];
    return names.map((name) => ({
      specifier: posix.join(manifest.name, path.replace('*', name)),
      source: source.replace('*', name),
      output: output.replace('*', name),
    }));
  },
);

export function write(path: string, text: string): void {
  mkdirSync(posix.dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** Gives each entry in `folder` the types in `dist/types`, so that `import` and `require` see the same classes. */
export function writeTypesBeside(folder: string): void {
  for (const { source, output } of ENTRIES) {
    const path = `${folder}/${output}.d.ts`;
    write(
      path,
      `export * from './${posix.relative(posix.dirname(path), `dist/types/${source}.js`)}';\n`.replace('./../', '../'),
    );
  }
}

/** Makes the files in a folder CommonJS, in the eyes of Node and of TypeScript. */
export const markAsCommonJs = (folder: string): void => write(`${folder}/package.json`, '{ "type": "commonjs" }\n');
