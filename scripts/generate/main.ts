import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readDeclarations } from './declarations.js';
import { generateLoops } from './loops.js';
import { opFiles } from './ops.js';
import { positionsFile } from './positions.js';
import { pythonSignaturesFile } from './python-signatures.js';

const HEADER = '// Generated from the declarations in src/at/ops by `npm run generate`.';

generateLoops();
for (const [file, lines] of [...opFiles(await readDeclarations()), pythonSignaturesFile(), positionsFile()]) {
  const path = join('src/at/generated', file);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `${[HEADER, ...lines].join('\n')}\n`);
}
