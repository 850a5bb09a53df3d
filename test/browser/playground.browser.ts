import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { build } from 'vite';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { at } from '#at';
import { EXAMPLES } from '../../examples/playground/page/examples.js';
import { archiveOf } from '../export/replay.js';
import { launch, serve, visit } from './chromium.js';

const reference = JSON.parse(readFileSync('examples/gpt/shakespeare/reference.json', 'utf8'));
const MARKUP = '<img src=x onerror="document.title = 1">';

let browser, site, page, complaints;
beforeAll(async () => {
  const { output } = await build({ root: 'examples/playground', logLevel: 'error', build: { write: false } });
  const files = Object.fromEntries(output.map(({ fileName, code, source }) => [fileName, code ?? source]));
  site = await serve(files, "default-src 'self'; script-src 'self' blob: 'wasm-unsafe-eval'");
  browser = await launch();
  ({ page, complaints } = await visit(browser, site.url));
  page.setDefaultTimeout(120_000);
});
afterEach(() => expect(complaints.splice(0)).toEqual([]));
afterAll(async () => {
  site?.close();
  await browser?.close();
});

const text = (id) => page.locator(`#${id}`).textContent();
const until = (id, pattern) => page.locator(`#${id}`, { hasText: pattern }).waitFor();
const ended = (section) => until(`${section}-status`, /^[^…]+$/);
const printed = () => page.locator('#printed pre').allTextContents();
const column = (title) => page.getByRole('table', { name: title }).locator('tbody th').allTextContents();

async function start(source) {
  await page.locator('#source').fill(source);
  await page.keyboard.press('Control+Enter');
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
  await ended('gpt');
  expect(await text('gpt-failure')).toBe(`KeyError: "é" is not in the model's vocabulary`);
});

test.each(Object.keys(EXAMPLES))('the %s example runs', async (name) => {
  await page.getByRole('button', { name }).click();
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
  expect(await page.locator('#snippet-failure .failure > *').allTextContents()).toEqual([
    'RuntimeError: Expected size for first two dimensions of batch2 tensor to be: [1, 3] but got: [1, 2].',
    'Line 3',
  ]);
});

test('an endless loop that prints can be stopped', async () => {
  await start('for (;;) console.log(1);');
  await until('printed', 'The rest of the output is not shown.');
  await page.locator('#snippet-stop').click();
  expect(await text('snippet-status')).toBe('Stopped');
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
