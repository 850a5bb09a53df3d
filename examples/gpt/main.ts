/** Streams text from the GPT that PyTorch trained, and checks the port against what PyTorch recorded. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import * as torch from 'tfjs-aten';
import { type Config, GPT } from './model.js';

interface Reference {
  prompt: string;
  seed: number;
  text: string;
  logits: number[][];
}

const TOLERANCE = 1e-4;
const LENGTH = 500;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { model: { type: 'string', default: fileURLToPath(new URL('shakespeare', import.meta.url)) } },
});
const pathOf = (file: string): string => join(values.model, file);
const readJson = <Content>(file: string): Content => JSON.parse(readFileSync(pathOf(file), 'utf8'));

const model = new GPT(readJson<Config>('config.json'));
model.load_state_dict(await torch.load(pathOf('model.safetensors')));
// Only train.py records one.
const reference = existsSync(pathOf('reference.json')) ? readJson<Reference>('reference.json') : null;

/** Prints the prompt and its continuation as it comes, and returns the continuation. */
function stream(prompt: string): string {
  let text = '';
  const start = performance.now();
  process.stdout.write(prompt);
  for (const character of model.generate(prompt, LENGTH)) {
    process.stdout.write(character);
    text += character;
  }
  console.log(`\n\n${Math.round((1000 * LENGTH) / (performance.now() - start))} tokens a second`);
  return text;
}

const prompt = positionals.join(' ') || (reference?.prompt ?? [...model.config.vocabulary][0]);
const unknown = [...prompt].filter((character) => !model.config.vocabulary.includes(character));
if (unknown.length > 0) {
  console.error(
    `The model never saw ${JSON.stringify(unknown.join(''))}. It knows ${JSON.stringify(model.config.vocabulary)}.`,
  );
  process.exit(2);
}
if (reference) torch.manual_seed(reference.seed);
const streamed = stream(prompt);

if (reference) {
  const logits = torch.no_grad(() => model(torch.tensor([model.encode(reference.prompt)])));
  const difference = Number(logits.sub(torch.tensor(reference.logits)).abs().max().item());
  torch.manual_seed(reference.seed);
  const text = prompt === reference.prompt ? streamed : [...model.generate(reference.prompt, LENGTH)].join('');
  const isSame = text === reference.text;
  console.log(
    `Largest difference from PyTorch's logits: ${difference.toExponential(1)} (limit ${TOLERANCE.toExponential()})`,
  );
  console.log(
    `Seed ${reference.seed} samples ${isSame ? 'the same' : 'OTHER'} ${LENGTH} characters ${isSame ? 'as' : 'than'} in PyTorch`,
  );
  process.exitCode = difference <= TOLERANCE && isSame ? 0 : 1;
}
