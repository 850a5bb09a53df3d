/** Trains the GPT on a text file: train.py's training, line for line, and with the same losses. */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import * as torch from 'tfjs-aten';
import { nn } from 'tfjs-aten';
import { DEFAULTS, GPT } from './model.js';

const F = nn.functional;

const BATCH_SIZE = 16;
const PEAK_RATE = 4e-3;
const WARMUP_STEPS = 100;
const SEED = 1337;

function train(model: GPT, text: string, steps: number): void {
  const data = torch.tensor(model.encode(text));
  const windows = data.unfold(0, model.config.context + 1, 1);
  const optimizer = new torch.optim.AdamW(model.parameters(), {
    lr: PEAK_RATE,
    betas: [0.9, 0.99],
    weight_decay: 0.05,
  });
  const schedule = new torch.optim.lr_scheduler.LambdaLR(optimizer, (step: number) =>
    Math.min((step + 1) / WARMUP_STEPS, 0.51 + 0.49 * Math.cos((Math.PI * step) / steps)),
  );
  for (let step = 1; step <= steps; step++) {
    const batch = windows.index`${torch.randint(windows.size(0), [BATCH_SIZE])}`;
    const loss = F.cross_entropy(model(batch.index`:, :-1`).flatten(0, 1), batch.index`:, 1:`.flatten());
    optimizer.zero_grad();
    loss.backward();
    nn.utils.clip_grad_norm_(model.parameters(), 1);
    optimizer.step();
    schedule.step();
    if (step === 1 || step % 10 === 0) console.log(`step ${step}: loss ${Number(loss.item()).toFixed(4)}`);
  }
}

function refuse(why: string): never {
  console.error(why);
  process.exit(2);
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { steps: { type: 'string', default: '2800' } },
});
const [corpus, folder] = positionals;
const steps = Number(values.steps);
if (positionals.length !== 2 || !Number.isInteger(steps) || steps < 1) {
  refuse('Usage: npx tsx examples/gpt/train.ts CORPUS FOLDER [--steps N]');
}

const text = readFileSync(corpus, 'utf8');
const characters = [...text];
if (characters.length <= DEFAULTS.context) refuse(`${corpus} must have more than ${DEFAULTS.context} characters`);
mkdirSync(folder, { recursive: true });

torch.manual_seed(SEED);
const model = new GPT({ ...DEFAULTS, vocabulary: [...new Set(characters)].sort().join('') });
train(model, text, steps);

await torch.save(model.state_dict(), join(folder, 'model.safetensors'));
writeFileSync(join(folder, 'config.json'), `${JSON.stringify(model.config)}\n`);
console.log(`Sample from it with: npm start -- --model ${folder}`);
