import {
  type Dynamic,
  type Keywords,
  Dict,
  PyObject,
  ValueError,
  define,
  isFloat,
  isNone,
  keywords,
} from '../../../core/index.js';
import { Repository, type RepositoryOptions, splitOptions } from '../../common/repository.js';
import { refuse } from '../../common/weights.js';

type Tokens = number | readonly number[];

/** What `generate` can do, and does unless it is told otherwise. */
export const DEFAULT_SETTINGS = {
  /** The most tokens, the prompt included. With neither this nor `max_new_tokens`, 20 are added. */
  max_length: null as number | null,
  max_new_tokens: null as number | null,
  min_length: 0,
  min_new_tokens: null as number | null,
  /** Draws each token by its chance, in place of taking the likeliest. */
  do_sample: false,
  temperature: 1,
  top_k: 50,
  top_p: 1,
  min_p: null as number | null,
  repetition_penalty: 1,
  no_repeat_ngram_size: 0,
  bad_words_ids: null as readonly number[][] | null,
  suppress_tokens: null as readonly number[] | null,
  begin_suppress_tokens: null as readonly number[] | null,
  forced_bos_token_id: null as number | null,
  forced_eos_token_id: null as Tokens | null,
  renormalize_logits: false,
  num_return_sequences: 1,
  use_cache: true,
  return_dict_in_generate: false,
  output_scores: false,
  output_logits: false,
};

const SPECIAL_TOKENS = {
  bos_token_id: null as number | null,
  eos_token_id: null as Tokens | null,
  pad_token_id: null as number | null,
  decoder_start_token_id: null as number | null,
};

/** What it cannot do, with the value that asks for nothing. */
const UNSUPPORTED: Keywords = {
  num_beams: 1,
  num_beam_groups: 1,
  diversity_penalty: 0,
  typical_p: 1,
  epsilon_cutoff: 0,
  eta_cutoff: 0,
  guidance_scale: 1,
  penalty_alpha: 0,
  encoder_repetition_penalty: 1,
  encoder_no_repeat_ngram_size: 0,
  top_h: null,
  max_time: null,
  stop_strings: null,
  sequence_bias: null,
  force_words_ids: null,
  constraints: null,
  dola_layers: null,
  exponential_decay_length_penalty: null,
  watermarking_config: null,
  token_healing: false,
  remove_invalid_values: false,
  output_attentions: false,
  output_hidden_states: false,
};

/** These mean something only to beam search, or choose how a cache is stored. */
const WITHOUT_EFFECT = ['length_penalty', 'early_stopping', 'cache_implementation'];

export type Settings = typeof DEFAULT_SETTINGS & typeof SPECIAL_TOKENS;

/** The settings that belong to generation alone, and so are not kept in a model's config. */
export const GENERATION_ONLY = [...Object.keys({ ...DEFAULT_SETTINGS, ...UNSUPPORTED }), ...WITHOUT_EFFECT].filter(
  (name) => !/^output_(attentions|hidden_states)$/.test(name),
);

const NAMES = [...GENERATION_ONLY, ...Object.keys({ ...SPECIAL_TOKENS, ...UNSUPPORTED })];

export const isSetting = (name: string): boolean => NAMES.includes(name);

/** Settings for `generate`. One that is null leaves the choice to the model's own, and then to the default. */
export class GenerationConfig extends PyObject {
  [setting: string]: Dynamic;

  __init__(kwargs: Dict<string>): void {
    Object.assign(this, Object.fromEntries(NAMES.map((name) => [name, null])), keywords(kwargs));
  }

  to_dict(): Dict<string> {
    return new Dict(Object.entries(this));
  }

  /** The settings in a model's config, or in the config of its decoder. */
  static from_model_config(config: Dynamic): GenerationConfig {
    const decoder = config.get_text_config(true);
    return new GenerationConfig(
      Object.fromEntries(
        NAMES.filter((name) => !name.startsWith('output_')).map((name) => [
          name,
          config[name] ?? decoder[name] ?? null,
        ]),
      ),
    );
  }

  /** Reads `generation_config.json`. */
  static async from_pretrained(
    name: string | URL,
    options: RepositoryOptions & Keywords = {},
  ): Promise<GenerationConfig> {
    const [own, overrides] = splitOptions(options);
    return new GenerationConfig({
      ...keywords(await new Repository(name, own).json('generation_config.json')),
      ...overrides,
    });
  }

  static {
    define(this, { __init__: '**kwargs' });
  }
}

const plain = (value: unknown): unknown => (isFloat(value) ? Number(value) : value);

/** One value for each setting. A call's own `null` counts, so that it can turn off what the model's config turns on. */
export function settle(configs: readonly (GenerationConfig | null)[], given: Keywords): Settings {
  const entries = configs.flatMap((config) => Object.entries(config ?? {})).filter(([, value]) => !isNone(value));
  const chosen: Keywords = Object.fromEntries(
    [...entries, ...Object.entries(given)].map(([name, value]) => [name, plain(value)]),
  );
  const asked = Object.keys(UNSUPPORTED).filter((name) => !isNone(chosen[name]) && chosen[name] !== UNSUPPORTED[name]);
  const remedy = asked.map((name) => `${name}: ${UNSUPPORTED[name]}`).join(', ');
  refuse('generate', Object.fromEntries(asked.map((name) => [name, true])), ` To go without, pass { ${remedy} }.`);
  const defaults = Object.entries({ ...DEFAULT_SETTINGS, ...SPECIAL_TOKENS, top_k: 'top_k' in given ? 0 : 50 });
  const settings = Object.fromEntries(defaults.map(([name, fallback]) => [name, chosen[name] ?? fallback])) as Settings;
  check(settings);
  return settings;
}

function check({
  do_sample,
  temperature,
  top_k,
  top_p,
  min_p,
  repetition_penalty,
  max_new_tokens,
  num_return_sequences,
}: Settings): void {
  const isShare = (value: number) => value >= 0 && value <= 1;
  const problem = [
    max_new_tokens !== null &&
      !(max_new_tokens > 0) &&
      `\`max_new_tokens\` must be greater than 0, but is ${max_new_tokens}.`,
    !(repetition_penalty > 0) && `\`repetition_penalty\` must be greater than 0, but is ${repetition_penalty}.`,
    !do_sample && num_return_sequences !== 1 && '`num_return_sequences` must be 1 unless `do_sample` is true.',
    do_sample &&
      !(temperature > 0) &&
      `\`temperature\` must be greater than 0, but is ${temperature}. For greedy decoding, set \`do_sample\` to false.`,
    do_sample && !(Number.isInteger(top_k) && top_k >= 0) && `\`top_k\` must be a positive integer, but is ${top_k}.`,
    do_sample && !(isShare(top_p) && isShare(min_p ?? 0)) && '`top_p` and `min_p` must be between 0 and 1.',
  ].find(Boolean);
  if (problem) throw new ValueError(problem);
}
