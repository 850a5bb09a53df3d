import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { at } from '#at';
import { GPT } from '../examples/gpt/model.js';

const folder = 'examples/gpt/shakespeare';
const [config, reference] = ['config', 'reference'].map((name) =>
  JSON.parse(readFileSync(`${folder}/${name}.json`, 'utf8')),
);
const model = new GPT(config);
model.load_state_dict(await at.load(`${folder}/model.safetensors`));

test("the ported GPT gives PyTorch's logits", () => {
  const logits = model(at.tensor([model.encode(reference.prompt)]));
  expect(logits.sub(at.tensor(reference.logits)).abs().max().item()).toBeLessThan(1e-4);
});

test("it samples PyTorch's text, past a refill of its cache", () => {
  const length = config.context + 4;
  at.manual_seed(reference.seed);
  expect([...model.generate(reference.prompt, length)].join('')).toBe(reference.text.slice(0, length));
});
