import { mkdtempSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { buildSync } from 'esbuild';
import type { Overload } from '../../src/at/dispatch/overload.js';

export const OPS_FOLDER = 'src/at/ops';

/** An op as a file exports it. */
export interface Declaration {
  /** The module's path within the ops folder, as it is imported. */
  readonly module: string;
  readonly exportName: string;
  readonly doc: string;
  readonly overloads: readonly Overload[];
}

function opModules(): string[] {
  return readdirSync(OPS_FOLDER, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => file.replaceAll('\\', '/').replace(/ts$/, 'js'))
    .sort();
}

interface Loaded {
  modules: Record<string, unknown>[];
  overloadsOf(value: unknown): readonly Overload[] | undefined;
}

/** Runs the op files, since a family of ops builds its schemas at run time. */
async function load(modules: readonly string[]): Promise<Loaded> {
  const contents = [
    "export { overloadsOf } from '../dispatch/declare.js';",
    ...modules.map((module, i) => `import * as m${i} from './${module}';`),
    `export const modules = [${modules.map((_, i) => `m${i}`)}];`,
  ].join('\n');
  const folder = mkdtempSync(join(tmpdir(), 'tfjs-aten-'));
  const outfile = join(folder, 'ops.mjs');
  try {
    buildSync({ stdin: { contents, resolveDir: OPS_FOLDER }, bundle: true, format: 'esm', platform: 'node', outfile });
    return await import(pathToFileURL(outfile).href);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function docComments(module: string): Map<string, string> {
  const source = readFileSync(join(OPS_FOLDER, module.replace(/js$/, 'ts')), 'utf8');
  const matches = source.matchAll(/(\/\*\*(?:(?!\*\/)[^])*\*\/)\nexport const (\w+)/g);
  return new Map(Array.from(matches, ([, doc, name]) => [name, doc]));
}

export async function readDeclarations(): Promise<Declaration[]> {
  const paths = opModules();
  const { modules, overloadsOf } = await load(paths);
  const byName = new Map<string, Declaration>();
  paths.forEach((module, i) => {
    const docs = docComments(module);
    for (const [exportName, value] of Object.entries(modules[i])) {
      const overloads = overloadsOf(value);
      if (overloads === undefined) continue;
      const doc = docs.get(exportName);
      if (doc === undefined) throw new Error(`${module}: ${exportName} has no doc comment`);
      if (byName.has(exportName))
        throw new Error(`${exportName} is in both ${module} and ${byName.get(exportName)?.module}`);
      byName.set(exportName, { module, exportName, doc, overloads });
    }
  });
  return [...byName.values()];
}
