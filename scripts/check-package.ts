// Checks the package as users get it: from `npm pack` and from a git URL, outside the checkout.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

const PROGRAM = `import { at } from 'tfjs-aten';
const product: at.Tensor = at.bmm(at.ones([1, 2, 3]), at.ones([1, 3, 1]));
console.log(product.flatten());
`;

function run(command: string, args: string[], cwd: string): string {
  return execFileSync(command, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
}

function checkInstall(source: string, parent: string): void {
  const project = mkdtempSync(join(parent, 'user-'));
  writeFileSync(join(project, 'package.json'), JSON.stringify({ type: 'module' }));
  writeFileSync(join(project, 'main.ts'), PROGRAM);
  run('npm', ['install', '--no-audit', '--no-fund', source], project);
  // Without skipLibCheck, so that the package's own declarations are checked too.
  run(resolve('node_modules/.bin/tsc'), ['--strict', '--module', 'nodenext', '--target', 'esnext', 'main.ts'], project);
  assert.equal(run(process.execPath, ['main.js'], project), 'tensor([3., 3.])\n');
  assert.match(run('npx', ['--no', '--', 'tfjs-aten', '--help'], project), /^Usage:/);
  console.log(`installs and computes: ${source}`);
}

const folder = mkdtempSync(join(tmpdir(), 'tfjs-aten-'));
try {
  const packed = run('npm', ['pack', '--silent', '--pack-destination', folder], '.').trim().split('\n');
  const tarball = join(folder, packed[packed.length - 1]);
  console.log(run('npx', ['publint', '--strict', tarball], '.'));
  console.log(run('npx', ['attw', '--profile', 'esm-only', tarball], '.'));
  checkInstall(tarball, folder);
  checkInstall(`git+${pathToFileURL('.').href}`, folder);
} finally {
  rmSync(folder, { recursive: true });
}
