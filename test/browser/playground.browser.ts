import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { build } from 'vite';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { at } from '#at';
import { EXAMPLES, PYTHON_EXAMPLES } from '../../examples/playground/page/examples.js';
import { archiveOf } from '../export/replay.js';
import { dropPaths, launch, serve, visit } from './chromium.js';

const reference = JSON.parse(readFileSync('examples/gpt/shakespeare/reference.json', 'utf8'));
const config = JSON.parse(readFileSync('examples/gpt/shakespeare/config.json', 'utf8'));
const printedByPython = JSON.parse(readFileSync('test/docs/python.json', 'utf8'));
const MARKUP = '<img src=x onerror="document.title = 1">';

let browser, site, page, complaints;
beforeAll(async () => {
  const { output } = await build({ root: 'examples/playground', logLevel: 'error', build: { write: false } });
  const files = Object.fromEntries(output.map(({ fileName, code, source }) => [fileName, code ?? source]));
  site = await serve(files, "default-src 'self'; script-src 'self' blob: 'wasm-unsafe-eval'");
  browser = await launch();
  await arrive();
}, 600_000);
afterEach(() => expect(complaints.splice(0)).toEqual([]));
afterAll(async () => {
  site?.close();
  await browser?.close();
});

/** A new visitor, for whom nothing is stored. */
async function arrive(url = site.url) {
  await page?.close();
  ({ page, complaints } = await visit(browser, url));
  page.setDefaultTimeout(120_000);
}

const text = (id) => page.locator(`#${id}`).textContent();
const until = (id, pattern) => page.locator(`#${id}`, { hasText: pattern }).waitFor();
const ended = (section) => until(`${section}-status`, /^[^…]+$/);
const printed = (editor = 'snippet') => page.locator(`#${editor}-printed pre`).allTextContents();
const failure = (section) => page.locator(`#${section}-failure .failure > *`).allTextContents();
const column = (title) => page.getByRole('table', { name: title }).locator('tbody th').allTextContents();
const code = (editor = 'snippet') => page.locator(`#${editor}-source`);
const press = (name, editor = 'snippet') => page.locator(`#${editor}-bar`).getByRole('button', { name }).click();

async function start(source, editor = 'snippet') {
  await code(editor).fill(source);
  await page.keyboard.press('Control+Enter');
}

async function run(source, editor = 'snippet') {
  await start(source, editor);
  await ended(editor);
}

async function drop(name, bytes) {
  await page.evaluate(
    (file) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([Uint8Array.from(file.bytes)], file.name));
      document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
    },
    { name, bytes: [...bytes] },
  );
  await ended('file');
}

test('the model writes what PyTorch wrote from the same seed', async () => {
  await ended('gpt');
  expect(await text('echo')).toBe(reference.prompt);
  expect(await text('continuation')).toBe(reference.text.slice(0, 300));
  expect(await text('rate')).toMatch(/^[\d,.]+$/);
});

test('text streams until it is stopped', async () => {
  await page.locator('#length').fill('100000');
  await page.locator('#generate').click();
  await until('tokens', /\d\d/);
  await page.locator('#gpt-stop').click();
  expect(await text('gpt-status')).toBe('Stopped');
  expect(await text('continuation')).toContain(reference.text.slice(0, 10));
});

test.each(['cpu', 'wasm', 'webgl', 'webgpu'])('%s writes the same, in flat memory', async (backend) => {
  await page.locator('#length').fill('2');
  await page.getByRole('radio', { name: backend, exact: true }).check();
  await ended('gpt');
  const held = await text('held');
  await page.locator('#length').fill('4');
  await page.locator('#generate').click();
  await ended('gpt');
  expect(await text('gpt-failure')).toBe('');
  expect(await text('continuation')).toBe(reference.text.slice(0, 4));
  expect(await text('held')).toBe(held);
});

test('a prompt outside the vocabulary is refused', async () => {
  await page.locator('#prompt').fill('é');
  await page.getByRole('radio', { name: 'aten' }).check();
  await page.locator('#generate').click();
  await ended('gpt');
  const [error, hint] = await failure('gpt');
  expect(error).toBe(`KeyError: "é" is not in the model's vocabulary`);
  expect(hint).toContain('the letters A to Z and a to z, spaces, line breaks, and ! ');
  expect(config.vocabulary.match(/[a-z]/gi)).toHaveLength(52);
});

test.each([
  ['a wide screen', { width: 1280, height: 720 }],
  ['a phone', { width: 360, height: 560 }],
])('on %s, the text and the errors after a long prompt are in sight', async (_, size) => {
  await page.setViewportSize(size);
  await page.emulateMedia({ reducedMotion: 'reduce' });
  await page.locator('#length').fill('60');
  await page.locator('#temperature').fill('0.75');
  for (const [end, id, status] of [
    ['', 'continuation', 'Done'],
    ['é', 'gpt-failure', 'Failed'],
  ]) {
    await page.locator('#prompt').fill('ROMEO:\n'.repeat(20) + end);
    await page.evaluate(() => document.getElementById('generate').scrollIntoView({ block: 'end' }));
    await page.locator('#generate').click();
    await until('gpt-status', status);
    const isSeen = await page.locator(`#${id}`).evaluate((view) => {
      const { left, bottom } = [...view.getClientRects()].findLast(({ width }) => width > 0);
      return view.contains(document.elementFromPoint(left + 2, bottom - 12));
    });
    expect(isSeen, id).toBe(true);
  }
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(size.width);
  await page.setViewportSize({ width: 1280, height: 720 });
});

test.each(Object.keys(EXAMPLES))('the %s example runs', async (name) => {
  await press(name);
  await ended('snippet');
  expect(await printed()).not.toEqual([]);
  expect(await text('snippet-failure')).toMatch(name === 'Errors' ? /^RuntimeError: / : /^$/);
});

test('a snippet prints tensors, modules and errors as PyTorch does, and markup as text', async () => {
  await start(`import { bmm, ones } from 'tfjs-aten';
console.log([ones(2)], new nn.Linear(1, 2), ${JSON.stringify(MARKUP)});
bmm(ones(1, 2, 3), ones(1, 2, 3));`);
  await ended('snippet');
  expect(await printed()).toEqual([`[tensor([1., 1.])] Linear(in_features=1, out_features=2, bias=True) ${MARKUP}`]);
  expect(await failure('snippet')).toEqual([
    'RuntimeError: Expected size for first two dimensions of batch2 tensor to be: [1, 3] but got: [1, 2].',
    'Line 3',
  ]);
});

test('an endless loop that prints can be stopped', async () => {
  await start('for (;;) console.log(1);');
  await until('snippet-printed', 'The rest of the output is not shown.');
  await page.locator('#snippet-stop').click();
  expect(await text('snippet-status')).toBe('Stopped');
});

test.each([
  ['const a = 1;\nconsole.log(a +);', /^SyntaxError: Unexpected token/, 2],
  ['const a = 1;\n\nconst a: number = 2;', /^SyntaxError: .*already been declared/, 3],
  ["\nimport { sum } from 'lodash';\nsum([]);", /cannot import 'lodash'/, 2],
  [
    'async function main() {\n  await new Promise((go) => setTimeout(go, 300));\n  at.ones(2).view(3);\n}\nmain();',
    /^RuntimeError: shape/,
    3,
  ],
  ['setTimeout(() => {\n  at.ones(2).view(3);\n}, 300);', /^RuntimeError: shape/, 2],
])('the failure of %j has its line', async (source, message, line) => {
  await run(source);
  expect(await failure('snippet')).toEqual([expect.stringMatching(message), `Line ${line}`]);
  expect(await text('snippet-status')).toBe('Failed');
  expect(await text('snippet-editor .raised')).toBe(source.split('\n')[line - 1]);
});

test('a snippet is done only when its timers are', async () => {
  await run('let n = 0;\nconst id = setInterval(() => (console.log(++n), n === 3 && clearInterval(id)), 150);');
  expect([await printed(), await text('snippet-status')]).toEqual([['1', '2', '3'], 'Done']);
});

test('work that ends after that still prints and fails', async () => {
  await run('AbortSignal.timeout(500).onabort = () => {\n  console.log(1);\n  at.ones(2).view(3);\n};');
  await until('snippet-status', 'Failed');
  expect(await printed()).toEqual(['1']);
});

test('table, debug and dir print', async () => {
  await run(
    'console.table([{ loss: at.ones([]) }, { loss: 0.5, step: 2 }]); console.debug(1); console.dir({ a: [2] });',
  );
  expect(await printed()).toEqual([
    '(index)  loss        step\n0        tensor(1.)\n1        0.5         2',
    '1',
    "{'a': [2]}",
  ]);
});

test('a draft outlasts a reload and another tab, waits for Run, and can give way to the sample', async () => {
  const draft = 'console.log(1); for (;;);';
  await press('Autograd');
  await code().fill(draft);
  await press('Tensors');
  for (const comeBack of [() => press('Autograd'), () => page.reload()]) {
    await comeBack();
    expect([await code().inputValue(), await text('snippet-status')]).toEqual([draft, 'Press Run to run this code']);
  }
  await press('Back to the sample');
  expect(await code().inputValue()).toBe(EXAMPLES.Autograd);
  await press('Undo');
  expect(await code().inputValue()).toBe(draft);
});

test.each([
  ['snippet', `console.log('é & 100% #1 + ${MARKUP}');`],
  ['python', `print('é & 100% #1 + ${MARKUP}')`],
])('a link carries %s code, which waits for Run and replaces no draft', async (editor, source) => {
  await code(editor).fill(source);
  await press('Share', editor);
  const link = await page.locator(`#${editor}-bar`).getByLabel('Link to this code').inputValue();
  await arrive(link);
  await ended('translation');
  expect([await code(editor).inputValue(), await printed(editor)]).toEqual([source, []]);
  expect(await text(`${editor}-status`)).toBe('Press Run to run this code');
  await press('Run', editor);
  await ended(editor);
  expect(await printed(editor)).toEqual([`é & 100% #1 + ${MARKUP}`]);
  await code(editor).fill('1');
  await page.goto(link);
  await press('Shared 2', editor);
  await press('Discard', editor);
  await press('Shared 1', editor);
  expect(await code(editor).inputValue()).toBe('1');
});

test.each(Object.keys(PYTHON_EXAMPLES))('the Python example %s prints what it does in Python', async (name) => {
  await press(name, 'python');
  await ended('python');
  expect([await failure('translation'), await failure('python')]).toEqual([[], []]);
  expect(`${(await printed('python')).join('\n')}\n`).toBe(printedByPython[PYTHON_EXAMPLES[name]]);
});

test('the TypeScript follows the Python as it is typed', async () => {
  await code('python').fill('import torch\nx = torch.eye(2) @ torch.ones(2) + 1');
  await until('translated', 'torch.eye(2).matmul(torch.ones(2)).add(1)');
});

test("errors name the Python's line", async () => {
  await run('x = 1\ndef f(:\n    pass', 'python');
  expect(await failure('translation')).toEqual([expect.stringMatching(/^SyntaxError: /), 'Line 2']);
  await run('import cv2\n\nif False:\n    cv2.imread("a")', 'python');
  expect(await failure('translation')).toEqual([expect.stringContaining('cv2'), 'Line 4']);
  await run('import torch\n\n\n\nprint("so far", end="")\ntorch.ones(2).view(3)', 'python');
  expect(await failure('python')).toEqual([expect.stringMatching(/^RuntimeError: shape/), 'Line 6']);
  expect(await printed('python')).toEqual(['so far']);
});

test('names from a dropped file stay text', async () => {
  await drop(`${MARKUP}.pt`, await at.serialize({ [MARKUP]: at.ones(2, 3) }));
  expect(await text('file-name')).toBe(`${MARKUP}.pt`);
  const cells = await page.locator('#listing tbody tr > *').allTextContents();
  expect(cells).toEqual([MARKUP, 'float32', '[2, 3]', '6']);
  expect(await page.locator('main img').count()).toBe(0);
});

test('a long list is paged and filtered', async () => {
  const names = Array.from({ length: 250 }, (_, i) => `layer${i}`);
  await drop('long.pt', await at.serialize(Object.fromEntries(names.map((name) => [name, at.ones(1)]))));
  await page.getByRole('button', { name: 'Next' }).click();
  expect(await column('Tensors')).toEqual(names.slice(100, 200));
  await page.getByRole('searchbox').fill('layer249');
  expect(await column('Tensors')).toEqual(['layer249']);
});

test('a program lists its inputs, outputs and unsupported ops', async () => {
  const { entries } = JSON.parse(gunzipSync(readFileSync('test/export/programs.jsonl.gz')).toString().split('\n')[0]);
  for (const name of Object.keys(entries)) entries[name] = entries[name].replace('ops.aten.', 'ops.custom.');
  const archive = archiveOf(entries);
  const { inputs, outputs } = (await at.inspect(archive)).program;
  await drop('model.pt2', archive);
  expect(await column('Inputs')).toEqual(inputs.map(({ name }) => name));
  expect(await column('Outputs')).toEqual(outputs.map(({ name }) => name));
  expect(await column('Unsupported ops')).toEqual([expect.stringContaining('custom.')]);
});

test('a file that cannot be read shows why', async () => {
  await drop('model.pt', Buffer.from('<!doctype html><title>Not found</title>'));
  expect(await text('file-failure')).toContain('HTML');
  expect(await text('listing')).toBe('');
});

describe('a sharded model', () => {
  const root = mkdtempSync(join(tmpdir(), 'playground-'));
  const [folder, index] = [join(root, 'model'), join(root, 'model', 'model.safetensors.index.json')];
  beforeAll(async () => {
    for (const path of [join(folder, 'older'), join(root, 'empty')]) mkdirSync(path, { recursive: true });
    for (const name of ['a', 'b', 'older/c'])
      await at.save({ [name]: at.ones(2) }, join(folder, `${name}.safetensors`));
    writeFileSync(index, `\ufeff${JSON.stringify({ weight_map: { a: 'a.safetensors', b: 'b.safetensors' } })}`);
    writeFileSync(join(folder, 'config.json'), '{}');
  });
  afterAll(() => rmSync(root, { recursive: true }));

  async function dropped(...paths) {
    await page.locator('#file-status').evaluate((status) => status.replaceChildren());
    await dropPaths(page, ...paths);
    await ended('file');
  }

  test('opens from its dropped folder, whose other files can be chosen', async () => {
    await dropped(folder);
    expect(await column('Tensors')).toEqual(['a', 'b']);
    await page.locator('#file-choice').selectOption('model/older/c.safetensors');
    await ended('file');
    expect(await column('Tensors')).toEqual(['older/c']);
  });

  test('opens from a chosen folder, and from its files dropped together', async () => {
    await page.locator('#folder-picker').setInputFiles(folder);
    await until('file-name', 'index.json');
    await ended('file');
    expect(await column('Tensors')).toEqual(['a', 'b']);
    await dropped(join(folder, 'b.safetensors'), index, join(folder, 'a.safetensors'));
    expect(await column('Tensors')).toEqual(['a', 'b']);
  });

  test('says what to drop when the index comes alone, or a folder has no weights', async () => {
    await dropped(index);
    expect(await text('file-failure')).toMatch(/2 of its 2 shards did not come with it.*drop the whole folder/);
    await dropped(join(root, 'empty'));
    expect(await text('file-failure')).toContain('No file here ends in');
  });
});

describe('the reference', () => {
  beforeAll(async () => {
    await page.getByRole('link', { name: 'Reference' }).click();
    await until('entry', 'Reference');
  });

  test.each([
    ['F.conv2d', 'at.nn.functional.conv2d'],
    ['torch.linalg.svd(A)', 'at.linalg.svd'],
    ['Linear', 'at.nn.Linear'],
    ['linear', 'at.nn.functional.linear'],
    ['x.view', 'at.Tensor.view'],
    ['state_dict', 'at.nn.Module.state_dict'],
    ['rearrange', 'einops.rearrange'],
    ['crossentropyl', 'at.nn.CrossEntropyLoss'],
    ['gaussian standard deviation', 'at.distributions.Normal'],
  ])('finds %s', async (query, path) => {
    await page.getByRole('searchbox').fill(query);
    expect(await page.locator('#results a').first().textContent()).toBe(path);
  });

  test('shows a description and a signature with its defaults, at an address of its own', async () => {
    await page.getByRole('searchbox').fill('LayerNorm');
    await page.keyboard.press('Enter');
    await page.reload();
    await until('entry h1', 'at.nn.LayerNorm');
    expect(await text('entry .signature')).toContain('eps: number = 1e-05');
    await page.getByRole('link', { name: 'at.nn.Module' }).click();
    await until('entry h1', 'at.nn.Module');
    expect(await text('entry')).toContain('The base of every network.');
  });

  test('has every function and class, with a description', () => {
    const entries = JSON.parse(readFileSync('examples/playground/reference/generated/entries.json', 'utf8'));
    const described = new Set(entries.filter(({ doc }) => doc).map(({ path }) => path));
    const namespaces = entries.filter(
      ({ kind, path, doc }) => kind === 'namespace' && /^at\b/.test(path) && !doc.startsWith('The same'),
    );
    const names = namespaces.flatMap(({ path }) =>
      Object.entries(path.split('.').reduce((scope, name) => scope[name], { at }))
        .filter(([name, value]) => typeof value === 'function' && !name.startsWith('_'))
        .map(([name]) => `${path}.${name}`),
    );
    expect(names.length).toBeGreaterThan(1000);
    expect(names.filter((name) => !described.has(name))).toEqual([]);
  });
});
