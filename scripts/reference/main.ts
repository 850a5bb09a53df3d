/** Writes the data of the API reference, from the source's types and doc comments. */
import { resolve } from 'node:path';
import { API, type Project, type Symbol } from 'typescript/sync';
import { ENTRIES, write } from '../entries.js';
import { readDeclarations } from '../generate/declarations.js';
import { Calls } from './calls.js';
import { Reference } from './entries.js';

/** Entries that repeat a namespace of `at`, or stand in for Python packages that have their own manuals. */
const LEFT_OUT = /^tfjs-aten\/(nn\/|sparse$|python\/)/;

const api = new API();
try {
  const config = resolve('tsconfig.build.json');
  const { checker } = api.createSnapshot({ openProjects: [config] }).getConfiguredProject(config) as Project;
  const reference = new Reference(checker, new Calls(checker, await readDeclarations()));
  for (const { specifier, source } of ENTRIES.filter((entry) => !LEFT_OUT.test(entry.specifier))) {
    const name = specifier.split('/').slice(1).join('_') || 'at';
    const usage = `import ${name === 'at' ? '{ at }' : `* as ${name}`} from '${specifier}';`;
    reference.addModule(
      name,
      `\`\`\`ts\n${usage}\n\`\`\``,
      checker.getSymbolOfSourceFile(resolve(`src/${source}.ts`)) as Symbol,
    );
  }
  write('examples/playground/reference/generated/entries.json', JSON.stringify(reference.finish()));
} finally {
  api.close();
}
