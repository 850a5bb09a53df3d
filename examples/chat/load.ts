/** Loads a model and its tokenizer from a folder in Hugging Face's layout. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Template } from '@huggingface/jinja';
import { Tokenizer } from '@huggingface/tokenizers';
import * as torch from 'tfjs-aten';
import { type Tensor, nn } from 'tfjs-aten';
import { Int4WeightOnlyConfig, Int8WeightOnlyConfig, quantize_ } from 'tfjs-aten/ao';
import { type Config, Llama } from './llama.js';

export const FORMATS = ['float32', 'bfloat16', 'float16', 'int8', 'int4'] as const;
export type Format = (typeof FORMATS)[number];

export interface Message {
  role: 'user' | 'assistant';
  content: string;
}

interface TokenizerConfig {
  chat_template?: string | { name: string; template: string }[];
  bos_token?: string | { content: string } | null;
  eos_token?: string | { content: string } | null;
}

/** The text of a file that a folder may lack. Editors on Windows put a byte order mark first, which decoding drops. */
const textOf = (path: string): string | undefined =>
  existsSync(path) ? new TextDecoder().decode(readFileSync(path)) : undefined;

function readJson<Content>(folder: string, name: string, fallback?: Content): Content {
  const text = textOf(join(folder, name));
  if (text !== undefined) return JSON.parse(text);
  if (fallback === undefined) throw new Error(`${folder} has no ${name}.`);
  return fallback;
}

/** Reads one tensor at a time and converts it at once, so that the file's weights are never all in memory. */
export async function loadModel(folder: string, format: Format): Promise<Llama> {
  const config = readJson<Config>(folder, 'config.json');
  const model = new Llama(config);
  const [table, head] = [model.model.embed_tokens, model.lm_head];
  const isQuantized = format === 'int8' || format === 'int4';
  const missing = new Set(Object.keys(model.state_dict()));
  if (config.tie_word_embeddings) missing.delete('lm_head.weight');

  const place = (name: string, tensor: Tensor): Tensor => {
    if (missing.delete(name)) {
      const dot = name.lastIndexOf('.');
      const owner = model.get_submodule(name.slice(0, dot));
      owner.load_state_dict({ [name.slice(dot + 1)]: tensor }, { strict: false, assign: true });
      const isTied = owner === table && config.tie_word_embeddings;
      if (isTied) head.weight = table.weight;
      if (isQuantized && tensor.ndim === 2) {
        // Four bits harm the vocabulary's vectors the most.
        const isCoarse = format === 'int4' && owner !== table && owner !== head;
        const scheme = isCoarse ? new Int4WeightOnlyConfig({ group_size: 32 }) : new Int8WeightOnlyConfig();
        quantize_(new nn.ModuleList(isTied ? [table, head] : [owner]), scheme, (_, path) => path !== '');
      }
    }
    return torch.empty(0);
  };
  const index = join(folder, 'model.safetensors.index.json');
  const file = existsSync(index) ? index : join(folder, 'model.safetensors');
  await torch.load(file, { dtype: isQuantized ? null : torch[format], map: place });
  if (missing.size > 0) throw new Error(`${file} lacks ${missing.size} weights, among them ${[...missing][0]}.`);
  return isQuantized ? model.float() : model;
}

/** Turns conversations into tokens, and tokens into text. */
export class Vocabulary {
  readonly tokenizer: Tokenizer;
  /** The tokens that end an answer. */
  readonly ends: Set<unknown>;
  private readonly template: Template;
  private readonly marks: Record<string, string | undefined>;

  constructor(folder: string) {
    const config = readJson<TokenizerConfig>(folder, 'tokenizer_config.json');
    this.tokenizer = new Tokenizer(readJson<object>(folder, 'tokenizer.json'), config);
    const given = textOf(join(folder, 'chat_template.jinja')) ?? config.chat_template;
    const source = Array.isArray(given) ? given.find(({ name }) => name === 'default')?.template : given;
    if (source === undefined) throw new Error('This model has no chat template. Choose one that is tuned to chat.');
    this.template = new Template(source);
    const [bos_token, eos_token] = [config.bos_token, config.eos_token].map((mark) =>
      typeof mark === 'string' ? mark : mark?.content,
    );
    this.marks = { bos_token, eos_token };
    const listed = ['config.json', 'generation_config.json'].flatMap(
      (name) => readJson<Pick<Config, 'eos_token_id'>>(folder, name, {}).eos_token_id,
    );
    this.ends = new Set([...listed, this.tokenizer.token_to_id(eos_token ?? '')]);
  }

  /** The tokens after which the assistant speaks. */
  promptFor(messages: readonly Message[]): number[] {
    const text = this.template.render({ messages, add_generation_prompt: true, ...this.marks });
    return this.tokenizer.encode(text, { add_special_tokens: false }).ids;
  }

  /** The pieces of an answer, as its tokens come. */
  *textOf(tokens: Iterable<number>, limit: number): Generator<string> {
    const ids: number[] = [];
    let [text, shown] = ['', 0];
    for (const token of tokens) {
      if (this.ends.has(token)) break;
      ids.push(token);
      text = this.tokenizer.decode(ids, { skip_special_tokens: true, clean_up_tokenization_spaces: false });
      if (ids.length >= limit) break;
      // A character may take several tokens.
      if (text.endsWith('\uFFFD')) continue;
      yield text.slice(shown);
      shown = text.length;
    }
    yield text.slice(shown);
  }
}
