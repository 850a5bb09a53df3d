import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { afterAll } from 'vitest';

const root = mkdtempSync(join(tmpdir(), 'port-'));
mkdirSync(join(root, 'node_modules'));
symlinkSync(process.cwd(), join(root, 'node_modules/tfjs-aten'), 'junction');
writeFileSync(join(root, 'package.json'), '{ "type": "module" }');
afterAll(() => rmSync(root, { recursive: true }));

/** A user's folder with some files in it, and the commands that they would run there. */
export function project(files) {
  const cwd = mkdtempSync(join(root, 'project-'));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
  const node = (script, args) => spawnSync(process.execPath, [resolve(script), ...args], { cwd, encoding: 'utf8' });
  return {
    path: (name) => join(cwd, name),
    port: (...args) => node('dist/cli.js', ['port', ...args]),
    check: (...args) => node('dist/cli.js', ['check', ...args]),
    run: (file) => node('node_modules/tsx/dist/cli.mjs', [file]),
    compile: (file) =>
      node('node_modules/typescript/bin/tsc', [
        '--strict',
        '--noEmit',
        '--skipLibCheck',
        '--module',
        'nodenext',
        '--target',
        'es2022',
        file,
      ]),
  };
}
