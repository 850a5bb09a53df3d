import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readDeclarations } from './declarations.js';
import { libraryFile } from './library.js';
import { generateLoops } from './loops.js';
import { opFiles } from './ops.js';
import { positionsFile } from './positions.js';
import { constructorsFile, pythonSignaturesFile } from './python-signatures.js';

const HEADER = '// Generated from the declarations in src/at/ops by `npm run generate`.';

function write(path: string, lines: readonly string[]): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `${[HEADER, ...lines].join('\n')}\n`);
}

generateLoops();
const declarations = await readDeclarations();
for (const [file, lines] of [...opFiles(declarations), pythonSignaturesFile(), positionsFile()]) {
  write(join('src/at/generated', file), lines);
}
write('src/python/generated/constructors.ts', constructorsFile());
// This loads the library, which needs the files above.
write('src/port/generated/library.ts', await libraryFile(declarations));
