import * as tf from '@tensorflow/tfjs-core';
import { at } from 'tfjs-aten';
import { GPT } from '../../gpt/model.js';
import config from '../../gpt/shakespeare/config.json' with { type: 'json' };
import { type Backend, useBackend } from './backends.js';

export interface Sampling {
  /** A worker keeps the backend of its first request. */
  backend: Backend;
  prompt: string;
  length: number;
  temperature: number;
  seed: number | null;
}

export interface Progress {
  /** What is new since the last report. */
  text: string;
  tokens: number;
  /** Null until the second token: the first also pays for the prompt, and for compiling kernels. */
  tokensPerSecond: number | null;
  heldBytes: number;
}

const REPORT_EVERY_MS = 30;

async function loadModel(backend: Backend): Promise<GPT> {
  await useBackend(backend);
  const weights = await at.load(new URL('../../gpt/shakespeare/model.safetensors', import.meta.url));
  const model = at.scope(() => new GPT(config));
  model.load_state_dict(weights);
  for (const weight of Object.values(weights)) weight.dispose();
  return model;
}

function encoded(model: GPT, prompt: string): number[] {
  try {
    return model.encode(prompt);
  } catch (error) {
    const others = model.config.vocabulary.replace(/[A-Za-z\s]/g, '');
    const hint = `a prompt may have the letters A to Z and a to z, spaces, line breaks, and ${[...others].join(' ')}`;
    throw new at.KeyError((error as Error).message, hint);
  }
}

/** `GPT.generate` for any backend: each step frees its temporaries, and no read blocks. */
async function* sample(model: GPT, { prompt, length, temperature }: Sampling): AsyncGenerator<string> {
  const { context, width, heads, layers, vocabulary } = model.config;
  let [ids, cached] = [encoded(model, prompt), 0];
  using cache = at.zeros(layers, 2, heads, context, width / heads);
  for (let n = 0; n < length; n++) {
    if (ids.length > context) [ids, cached] = [ids.slice(-Math.floor(context / 2)), 0];
    using probabilities = at.scope(() => {
      const logits = at.no_grad(() => model(at.tensor([ids.slice(cached)]), cache, cached));
      return logits.index`0, -1`.div(temperature).softmax(-1);
    });
    using choice = at.multinomial(await probabilities.to_host(), 1);
    const id = Number((await choice.to_host()).item());
    cached = ids.length;
    ids.push(id);
    yield [...vocabulary][id];
  }
}

let loaded: GPT | undefined;

export async function generate(sampling: Sampling, report: (progress: Progress) => void): Promise<void> {
  const model = (loaded ??= await loadModel(sampling.backend));
  if (sampling.seed === null) at.seed();
  else at.manual_seed(sampling.seed);

  let [text, tokens, firstAt, reportedAt] = ['', 0, 0, -Infinity];
  for await (const character of sample(model, sampling)) {
    const now = performance.now();
    text += character;
    if (++tokens === 1) firstAt = now;
    if (now - reportedAt < REPORT_EVERY_MS && tokens < sampling.length) continue;
    const tokensPerSecond = now > firstAt ? (1000 * (tokens - 1)) / (now - firstAt) : null;
    report({ text, tokens, tokensPerSecond, heldBytes: tf.memory().numBytes });
    [text, reportedAt] = ['', now];
  }
}
