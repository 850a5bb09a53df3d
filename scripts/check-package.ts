// Checks the package as users get it, outside the checkout: from `npm pack` and from a git URL, and in every way of
// loading that docs/installing.md names. The users' projects are in test/package.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { launch, serve, visit } from '../test/browser/chromium.js';
import { ENTRIES } from './entries.js';

/** Given a tarball, it checks that one alone. */
const [given] = process.argv.slice(2);

const TOOLS = ['jest@30', 'webpack@5', 'webpack-cli@6', '@tensorflow/tfjs@4'];
const SPECIFIERS = ENTRIES.map(({ specifier }) => specifier);

function run(command: string, args: string[], cwd: string): string {
  const env = { ...process.env, ENTRIES: SPECIFIERS.join(' ') };
  try {
    return execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
  } catch (error) {
    console.error(Object(error).stdout);
    throw error;
  }
}

const node = (cwd: string, ...args: string[]): string => run(process.execPath, args, cwd);
const npx = (cwd: string, ...args: string[]): string => run('npx', ['--no', '--', ...args], cwd);

/** Without skipLibCheck, so that the package's own declarations are checked too. */
function compileAndRun(cwd: string, module: string): string {
  run(resolve('node_modules/.bin/tsc'), ['--strict', '--module', module, '--target', 'esnext', 'main.ts'], cwd);
  return node(cwd, 'main.js');
}

/** The text that a cross-origin isolated page ends up with, once it starts with `start`. */
async function textOfPage(
  scripts: string[],
  files: Record<string, Uint8Array | string>,
  start: string,
): Promise<string | null> {
  const html = `<!doctype html><body>${scripts.map((name) => `<script src="${name}"></script>`).join('')}`;
  const isolation = { 'cross-origin-opener-policy': 'same-origin', 'cross-origin-embedder-policy': 'require-corp' };
  // tfjs's own scripts need `unsafe-eval`.
  const site = await serve({ ...files, 'index.html': html }, "default-src 'self' 'unsafe-eval'", isolation);
  const browser = await launch();
  try {
    const { page, complaints } = await visit(browser, site.url);
    const text = await page.getByText(start).textContent().catch(String);
    assert.deepEqual(complaints, []);
    return text;
  } finally {
    await browser.close();
    site.close();
  }
}

const ON_TWO_THREADS = 'threads: 2, problems: []';

/** Each gets the folder that holds the projects and their `node_modules`. */
const CHECKS: Record<string, (root: string) => unknown> = {
  'an ES module in TypeScript, and the command'(root) {
    assert.equal(compileAndRun(join(root, 'esm'), 'nodenext'), 'tensor([3., 3.])\n');
    assert.match(npx(root, 'tfjs-aten', '--help'), /^Usage:/);
  },
  'one instance for import and require'(root) {
    assert.equal(node(join(root, 'esm'), 'both.js', ...SPECIFIERS), '[]\n');
  },
  'CommonJS in TypeScript, on module node16'(root) {
    assert.equal(compileAndRun(join(root, 'commonjs'), 'node16'), 'true tensor([1., 1.])\n');
  },
  Jest: (root) => run(join(root, 'node_modules/.bin/jest'), [], join(root, 'jest')),
  async 'webpack, for Node and for a page'(root) {
    const project = join(root, 'webpack');
    npx(project, 'webpack', '--fail-on-warnings');
    assert.equal(node(project, 'node/main.js'), `${ON_TWO_THREADS}\n`);
    const files = readdirSync(join(project, 'web')).map((name) => [name, readFileSync(join(project, 'web', name))]);
    assert.equal(await textOfPage(['main.js'], Object.fromEntries(files), 'threads:'), ON_TWO_THREADS);
  },
  async 'script tags'(root) {
    const read = (path: string): Buffer => readFileSync(join(root, 'node_modules', path));
    const files = {
      'tf.js': read('@tensorflow/tfjs/dist/tf.min.js'),
      'core.js': read('@tensorflow/tfjs-core/dist/tf-core.min.js'),
      'cpu.js': read('@tensorflow/tfjs-backend-cpu/dist/tf-backend-cpu.min.js'),
      'aten.js': read('tfjs-aten/dist/tfjs-aten.min.js'),
      'worker.js': read('tfjs-aten/dist/worker.js'),
      'main.js': read('../page.js'),
    };
    for (const tfjs of [['tf.js'], ['core.js', 'cpu.js']]) {
      assert.equal(
        await textOfPage([...tfjs, 'aten.js', 'main.js'], files, 'tensor('),
        'tensor(4.) on aten, with 2 threads',
      );
    }
  },
};

function install(parent: string, ...packages: string[]): string {
  const root = mkdtempSync(join(parent, 'user-'));
  cpSync('test/package', root, { recursive: true });
  writeFileSync(join(root, 'package.json'), '{}');
  run('npm', ['install', '--no-audit', '--no-fund', '--loglevel=error', ...packages], root);
  return root;
}

const folder = mkdtempSync(join(tmpdir(), 'tfjs-aten-'));
try {
  const pack = (): string =>
    run('npm', ['pack', '--silent', '--pack-destination', folder], '.').trim().replace(/.*\n/s, '');
  const tarball = given ? resolve(given) : join(folder, pack());
  console.log(npx('.', 'publint', '--strict', tarball));
  console.log(npx('.', 'attw', tarball));
  const root = install(folder, tarball, ...TOOLS);
  for (const [name, check] of Object.entries(CHECKS)) {
    await check(root);
    console.log(`works: ${name}`);
  }
  if (!given) {
    await Object.values(CHECKS)[0](install(folder, `git+${pathToFileURL('.').href}`));
    console.log('works: an install from git');
  }
} finally {
  rmSync(folder, { recursive: true });
}
