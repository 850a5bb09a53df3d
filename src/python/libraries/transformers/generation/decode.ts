/** The loop of `generate`. */
import * as at from '../../../../index.js';
import type { Tensor } from '../../../../index.js';
import { type Dynamic, type Keywords, Dict, ValueError, isNone, iter, keywords, mro } from '../../../core/index.js';
import { refuse } from '../../common/weights.js';
import { Cache } from '../cache.js';
import { type GenerationConfig, type Settings, isSetting, settle } from './config.js';
import { prepare } from './inputs.js';
import { type ScoreStep, scoreSteps, tokenList } from './scores.js';

/** Any other keyword goes to the model, as `attention_mask` does. */
export interface GenerateOptions extends Partial<Settings> {
  generation_config?: GenerationConfig | null;
  /** Functions of the tokens and the scores, which give new scores. */
  logits_processor?: Iterable<ScoreStep> | null;
  /** Functions of the tokens and the scores, which say whether to stop: one answer, or one for each row. */
  stopping_criteria?: Iterable<(input_ids: Tensor, scores: Tensor) => Tensor | boolean> | null;
  /** Gets the prompt, and then each step's tokens. */
  streamer?: { put(tokens: Tensor): void; end(): void } | null;
  [keyword: string]: Dynamic;
}

/** The names under which models return what they remember. */
export const CACHE_NAMES = ['past_key_values', 'cache_params', 'state', 'mems', 'past_buckets_states'];

/** The library's own steps that a model may replace, but which this loop does not have. */
const ABSENT_STEPS =
  /^_(sample|prefill|get_(logits_processor|stopping_criteria)|prepare_(?!position_ids)\w+_for_generation|prepare_(model_inputs|generated_length))$/;

/** One run of decoding. */
export class Decoding {
  readonly settings: Settings;
  /** The prompt and all that has been added, `[rows, length]`. */
  tokens: Tensor;
  readonly scores: Tensor[] = [];
  readonly logits: Tensor[] = [];
  private inputs: Dict<string>;
  private isRunning: Tensor;
  private readonly maxLength: number;
  private readonly steps: ScoreStep[];
  private readonly stops: NonNullable<GenerateOptions['stopping_criteria']>;
  private isFirst = true;

  constructor(
    private readonly model: Dynamic,
    first: Tensor | null,
    {
      generation_config = null,
      logits_processor,
      stopping_criteria,
      assistant_model,
      prefix_allowed_tokens_fn,
      synced_gpus,
      ...rest
    }: GenerateOptions,
  ) {
    refuse('generate', { assistant_model, prefix_allowed_tokens_fn, synced_gpus });
    const replaced = mro(model.constructor)
      .flatMap(({ prototype }) => Object.getOwnPropertyNames(prototype))
      .filter((name) => ABSENT_STEPS.test(name));
    refuse(
      'generate',
      Object.fromEntries(replaced.map((name) => [name, true])),
      ` ${model.constructor.name} relies on it.`,
    );
    const given = Object.entries(rest).filter(([, value]) => value !== undefined);
    this.settings = settle(
      [model.generation_config, generation_config],
      Object.fromEntries(given.filter(([name]) => isSetting(name))),
    );
    this.inputs = new Dict(given.filter(([name, value]) => !isSetting(name) && value !== null));
    this.tokens = at.no_grad(() => prepare(model, first, this.inputs, this.settings));
    this.isRunning = at.ones([this.tokens.size(0)], { dtype: at.bool });
    this.maxLength = this.limit();
    this.steps = scoreSteps(this.settings, this.tokens.size(1), this.maxLength, [...iter(logits_processor ?? [])]);
    this.stops = [...iter(stopping_criteria ?? [])];
  }

  get cache(): Dynamic {
    return CACHE_NAMES.map((name) => this.inputs.get(name)).find((one) => one !== null) ?? null;
  }

  private limit(): number {
    const { max_length, max_new_tokens } = this.settings;
    const length = this.tokens.size(1);
    if (max_new_tokens !== null) return length + max_new_tokens;
    const embedded = length === 0 ? this.inputs.get('inputs_embeds').size(1) : 0;
    const limit =
      max_length === null
        ? Math.min(length + 20, this.model.config.max_position_embeddings ?? Infinity)
        : max_length - embedded;
    if (length < limit) return limit;
    throw new ValueError(
      `Input length of input_ids is ${length}, but \`max_length\` is set to ${limit}. Set \`max_new_tokens\`.`,
    );
  }

  /** How many of the last positions the model has yet to see, or null for all of them. */
  private unseen(): number | null {
    const { cache, inputs } = this;
    if (cache === null || !this.settings.use_cache) return null;
    if (!this.isFirst) return 1;
    const length = (inputs.get('inputs_embeds') ?? this.tokens).size(1);
    const mask = inputs.get(this.model.config.is_encoder_decoder ? 'decoder_attention_mask' : 'attention_mask');
    // Under a longer mask, the tokens given are the new ones alone.
    return cache instanceof Cache && (isNone(mask) || mask.size(1) === length) ? length - cache.get_seq_length() : null;
  }

  /** Adds one token to each row, and gives them. */
  private step(): Tensor {
    const { model, settings, tokens } = this;
    const given: Keywords = {
      next_sequence_length: this.unseen(),
      is_first_iteration: this.isFirst,
      ...keywords(this.inputs),
    };
    const outputs = model({ ...keywords(model.prepare_inputs_for_generation(tokens, given)), return_dict: true });
    this.inputs = model._update_model_kwargs_for_generation(outputs, this.inputs, {
      is_encoder_decoder: model.config.is_encoder_decoder,
    });
    this.isFirst = false;

    const logits: Tensor = outputs.logits.select(1, -1).to(at.float32, { copy: true });
    const scores = this.steps.reduce((current, change) => change(tokens, current), logits);
    if (settings.output_logits) this.logits.push(logits);
    if (settings.output_scores) this.scores.push(scores);
    const picked = settings.do_sample ? scores.softmax(-1).multinomial(1).squeeze(1) : scores.argmax(-1);
    const ends = tokenList(settings.eos_token_id);
    const next = ends.length > 0 ? picked.where(this.isRunning, settings.pad_token_id ?? ends[0]) : picked;
    this.tokens = at.cat([tokens, next.unsqueeze(1)], 1);
    for (const isDone of [
      ...ends.map((end) => next.eq(end)),
      ...Array.from(this.stops, (stop) => stop(this.tokens, scores)),
    ]) {
      this.isRunning = this.isRunning.logical_and(at.as_tensor(isDone).logical_not());
    }
    return next;
  }

  private cached(): Tensor[] {
    return this.cache instanceof Cache ? this.cache.allLayers().flatMap((layer) => layer.tensors()) : [];
  }

  /** Each step's tokens, `[rows]`. Where tensors must be freed by hand, a step frees its own and the cache's old ones. */
  *run(): Generator<Tensor> {
    while (this.tokens.size(1) < this.maxLength && this.isRunning.any().item()) {
      const before = this.isFirst ? [] : this.cached();
      const [next] = at.scope(
        () =>
          [
            at.no_grad(() => this.step()),
            this.tokens,
            this.isRunning,
            this.inputs,
            this.scores.at(-1),
            this.logits.at(-1),
          ] as const,
      );
      const kept = new Set(this.cached());
      for (const tensor of before) if (!kept.has(tensor)) tensor.dispose();
      yield next;
    }
  }
}
