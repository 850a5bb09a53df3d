// Runs the chat example on small seeded models, against what scripts/record/chat.py recorded from transformers.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { at } from '#at';
import { loadModel } from '../examples/chat/load.js';

const recorded = JSON.parse(readFileSync('test/chat.json', 'utf8'));
const root = mkdtempSync(join(tmpdir(), 'chat-'));
afterAll(() => rmSync(root, { recursive: true }));

/** A folder in Hugging Face's layout. */
async function folderOf({ config, shapes }, files = {}) {
  const folder = mkdtempSync(join(root, 'model-'));
  at.manual_seed(0);
  const weights = Object.entries(shapes).map(([name, shape]) => [name, at.rand(shape).sub(0.5)]);
  const bytes = await at.serialize(Object.fromEntries(weights), { format: 'safetensors' });
  writeFileSync(join(folder, 'model.safetensors'), bytes);
  for (const [name, content] of Object.entries({ 'config.json': config, ...files }))
    writeFileSync(join(folder, name), `\uFEFF${JSON.stringify(content)}`);
  return folder;
}

test.each(Object.keys(recorded))("%s gives transformers' logits and greedy tokens", async (name) => {
  const { prompt, logits, tokens } = recorded[name];
  const model = await loadModel(await folderOf(recorded[name]), 'float32');
  expect([...model.generate(prompt, 0)].slice(0, tokens.length)).toEqual(tokens);
  // The keys and values of all but the last token now come from the cache.
  expect(
    model([...prompt, ...tokens])
      .sub(at.tensor(logits))
      .abs()
      .max()
      .item(),
  ).toBeLessThan(1e-4);
});

test.each([
  ['float16', 0.9999],
  ['bfloat16', 0.999],
  ['int8', 0.999],
  ['int4', 0.95],
])('in %s the logits have a cosine of %f with them', async (format, least) => {
  for (const entry of Object.values(recorded)) {
    const model = await loadModel(await folderOf(entry), format);
    const logits = model([...entry.prompt, ...entry.tokens]);
    expect(at.cosine_similarity(logits, at.tensor([entry.logits])).item()).toBeGreaterThan(least);
  }
});

test('a file that lacks a weight is refused', async () => {
  const { config, shapes } = recorded.mistral;
  const { 'lm_head.weight': _, ...others } = shapes;
  await expect(loadModel(await folderOf({ config, shapes: others }), 'int8')).rejects.toThrow('lm_head.weight');
});

test('--prompt answers once, through the chat template', async () => {
  const { prompt, tokens } = recorded.mistral;
  const letters = [...'abcdefghijklmnopqrst'];
  const textOf = (ids) => ids.map((id) => letters[id]).join('');
  const model = { type: 'BPE', vocab: Object.fromEntries(letters.map((letter, id) => [letter, id])), merges: [] };
  const stages = { normalizer: null, pre_tokenizer: null, post_processor: null, decoder: { type: 'Fuse' } };
  const folder = await folderOf(recorded.mistral, {
    'tokenizer.json': { model, added_tokens: [], ...stages },
    'tokenizer_config.json': { chat_template: `${textOf(prompt.slice(0, 3))}{{ messages[0].content }}` },
  });
  const options = ['--model', folder, '--prompt', textOf(prompt.slice(3)), '--max-tokens', String(tokens.length)];
  const { stdout, status } = spawnSync(process.execPath, ['--import', 'tsx', 'examples/chat/main.ts', ...options], {
    encoding: 'utf8',
  });
  expect([stdout, status]).toEqual([`${textOf(tokens)}\n`, 0]);
});
