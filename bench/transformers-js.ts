/** Prints what examples/chat/measure.ts prints, for transformers.js on one thread. See docs/performance.md. */
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { AutoModelForCausalLM, AutoTokenizer, Tensor } from '@huggingface/transformers';

const [PROMPT_TOKENS, NEW_TOKENS] = [64, 64];

const { values: options } = parseArgs({
  options: {
    model: { type: 'string', default: 'HuggingFaceTB/SmolLM2-135M-Instruct' },
    dtype: { type: 'string', default: 'fp32' },
  },
});
const tokenizer = await AutoTokenizer.from_pretrained(options.model);
const ids: number[] = tokenizer.encode(readFileSync(new URL('../examples/chat/passage.txt', import.meta.url), 'utf8'));

function inputsOf(tokens: number[]): { input_ids: Tensor; attention_mask: Tensor } {
  const row = (values: number[]): Tensor => new Tensor('int64', BigInt64Array.from(values, BigInt), [1, values.length]);
  return { input_ids: row(tokens), attention_mask: row(tokens.map(() => 1)) };
}

const before = process.memoryUsage().rss;
const model = await AutoModelForCausalLM.from_pretrained(options.model, {
  dtype: options.dtype as 'fp32',
  session_options: { intraOpNumThreads: 1 },
});
const moments: { wall: number; cpu: number }[] = [];
function noteMoment(): void {
  const { user, system } = process.cpuUsage();
  moments.push({ wall: performance.now(), cpu: (user + system) / 1000 });
}
await model.generate({
  ...inputsOf(ids.slice(0, PROMPT_TOKENS)),
  do_sample: false,
  min_new_tokens: NEW_TOKENS + 1,
  max_new_tokens: NEW_TOKENS + 1,
  streamer: { put: noteMoment, end: () => {} },
});
// The first two moments are those of the prompt.
const times = moments
  .slice(2)
  .map(({ wall, cpu }, i) => Math.min(wall - moments[i + 1].wall, cpu - moments[i + 1].cpu));
const speed = 1000 / times.toSorted((a, b) => a - b)[NEW_TOKENS / 2];
const megabytes = (1024 * process.resourceUsage().maxRSS - before) / 1e6;

const { logits } = await model(inputsOf(ids));
const losses = ids.slice(1).map((next, position) => {
  const scores: Float32Array = logits[0][position].data;
  return Math.log(scores.reduce((sum, score) => sum + Math.exp(score - scores[next]), 0));
});
const perplexity = Math.exp(losses.reduce((sum, loss) => sum + loss) / losses.length);
console.log(
  `${options.dtype}: ${speed.toFixed(1)} tokens a second, ${megabytes.toFixed(0)} MB, perplexity ${perplexity.toFixed(3)}`,
);
