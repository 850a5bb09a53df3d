// Runs each recipe of docs/data.md in a page. It must print the `text` block after it.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { bundle, launch, serve, visit } from './chromium.js';

const recipes = [...readFileSync('docs/data.md', 'utf8').matchAll(/^```ts\n([^]*?)^```\n\n```text\n([^]*?)\n```/gm)];

const TOKENIZER = {
  added_tokens: [],
  normalizer: null,
  pre_tokenizer: { type: 'Whitespace' },
  post_processor: null,
  decoder: null,
  model: {
    type: 'WordPiece',
    unk_token: '[UNK]',
    continuing_subword_prefix: '##',
    vocab: { '[UNK]': 0, hello: 1, world: 2 },
  },
};

let browser;
beforeAll(async () => void (browser = await launch()));
afterAll(() => browser?.close());

test('the page has a recipe each for text, images and sound', () => expect(recipes.length).toBe(3));

test.each(recipes.map(([, source, text], i) => [i, source, text]))(
  'recipe %i prints what it says',
  async (i, source, text) => {
    mkdirSync('test/generated', { recursive: true });
    writeFileSync(`test/generated/recipe-${i}.ts`, source);
    const site = await serve({
      'index.html': '<!doctype html><body><script type="module" src="main.js"></script>',
      'main.js': `const lines = [];
      console.log = (...values) => lines.push(values.join(' '));
      await import('./recipe.js').catch((error) => lines.push(error.stack));
      document.body.appendChild(document.createElement('pre')).textContent = lines.join('\\n');`,
      'recipe.js': await bundle(`test/generated/recipe-${i}.ts`),
      'tokenizer.json': JSON.stringify(TOKENIZER),
      'tokenizer_config.json': '{}',
      'photo.png': readFileSync('test/media/photo.png'),
      'speech.wav': readFileSync('test/media/speech.wav'),
    });
    try {
      const { page, complaints } = await visit(browser, site.url);
      expect([await page.locator('pre').textContent(), complaints]).toEqual([text, []]);
    } finally {
      site.close();
    }
  },
);
