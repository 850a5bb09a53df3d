/** Prints a model's speed, memory and perplexity, as measure.py does for PyTorch. It takes the options of main.ts. */
import { readFileSync } from 'node:fs';
import * as torch from 'tfjs-aten';
import { folderOf } from './download.js';
import { Vocabulary, loadModel } from './load.js';
import { readOptions } from './options.js';

const [PROMPT_TOKENS, NEW_TOKENS] = [64, 64];

const options = readOptions();
torch.set_num_threads(options.threads);
const folder = await folderOf(options.model);
const { tokenizer } = new Vocabulary(folder);
const { ids } = tokenizer.encode(readFileSync(new URL('passage.txt', import.meta.url), 'utf8'));

const before = process.memoryUsage().rss;
const model = await loadModel(folder, options.format);
model(ids.slice(0, PROMPT_TOKENS));
const times = Array.from({ length: NEW_TOKENS }, (_, i) => {
  const [start, usage] = [performance.now(), process.cpuUsage()];
  model(ids.slice(0, PROMPT_TOKENS + i + 1));
  // The lesser of wall and CPU time discounts other processes.
  const { user, system } = process.cpuUsage(usage);
  return Math.min(performance.now() - start, (user + system) / 1000);
});
const speed = 1000 / times.toSorted((a, b) => a - b)[NEW_TOKENS / 2];
const megabytes = (1024 * process.resourceUsage().maxRSS - before) / 1e6;

const loss = torch.nn.functional.cross_entropy(model(ids.slice(0, -1), ids.length - 1), torch.tensor(ids.slice(1)));
const perplexity = Math.exp(Number(loss.item()));
console.log(
  `${options.format}: ${speed.toFixed(1)} tokens a second, ${megabytes.toFixed(0)} MB, perplexity ${perplexity.toFixed(3)}`,
);
