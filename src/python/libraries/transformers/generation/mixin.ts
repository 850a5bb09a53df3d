import * as at from '../../../../index.js';
import type { Tensor } from '../../../../index.js';
import { type Dynamic, type Keywords, Dict, asTuple, define, isNone, keywords } from '../../../core/index.js';
import { ModelOutput } from '../../common/outputs.js';
import { CACHE_NAMES, Decoding, type GenerateOptions } from './decode.js';

/** What `generate` gives with `return_dict_in_generate`. */
export class GenerateOutput extends ModelOutput {
  __init__(fields: Keywords): void {
    Object.assign(this, fields);
  }
}

const lastOf = (rows: Tensor, count: number | null, dim = -1): Tensor =>
  count === null ? rows : rows.narrow(dim, -count, count);

/** Gives a model that predicts the next token the means to write. */
export class GenerationMixin {
  declare config: Dynamic;

  /** Continues each row of tokens, greedily or by sampling. Gives the rows, which begin with a decoder's prompt. */
  generate(inputs?: Tensor | null, options?: GenerateOptions): Dynamic;
  generate(options: GenerateOptions): Dynamic;
  generate(inputs: Dynamic = null, kwargs?: Dynamic): Dynamic {
    const { streamer, ...options }: GenerateOptions = keywords(kwargs);
    const decoding = new Decoding(this, inputs, options);
    streamer?.put(decoding.tokens);
    for (const tokens of decoding.run()) streamer?.put(tokens);
    streamer?.end();
    const { tokens: sequences, scores, logits, cache: past_key_values, settings } = decoding;
    if (!settings.return_dict_in_generate) return sequences;
    const listed = (tensors: Tensor[]) => (tensors.length > 0 ? asTuple(tensors) : null);
    return new GenerateOutput({ sequences, scores: listed(scores), logits: listed(logits), past_key_values });
  }

  /** `generate`, a step at a time: gives each step's tokens, one for each row. Between steps a page can draw, or stop. */
  stream(inputs?: Tensor | null, options?: GenerateOptions): Generator<Tensor>;
  stream(options: GenerateOptions): Generator<Tensor>;
  stream(inputs: Dynamic = null, kwargs?: Dynamic): Generator<Tensor> {
    return new Decoding(this, inputs, keywords(kwargs)).run();
  }

  /** The keywords for one call of the model. `count` positions are new to it; null means all. */
  prepare_inputs_for_generation(
    tokens: Tensor,
    count: number | null = null,
    cache: Dynamic = null,
    mask: Tensor | null = null,
    embeds: Tensor | null = null,
    isFirst = false,
    kwargs = new Dict<string>(),
  ): Dict<string> {
    const side = this.config.is_encoder_decoder ? 'decoder_' : '';
    const isEmbedded = !side && isFirst && embeds !== null;
    const fresh = lastOf(isEmbedded ? embeds : tokens, count, 1);
    const inputs = new Dict<string>(kwargs, { [`${side}input_ids`]: isEmbedded ? null : fresh });
    const optional = { inputs_embeds: isEmbedded ? fresh : null, past_key_values: cache, attention_mask: mask };
    inputs.update(Object.entries(optional).filter(([, value]) => value !== null));
    inputs.delete('labels');
    for (const name of [`${side}position_ids`, 'token_type_ids', 'mm_token_type_ids']) {
      if (!isNone(inputs.get(name))) inputs.set(name, lastOf(inputs.get(name), fresh.size(1)));
    }
    return inputs;
  }

  /** Each token's position, with padding not counted. */
  _prepare_position_ids_for_generation(input: Tensor, inputs: Dict<string>): Tensor {
    const mask: Tensor | null = inputs.get('attention_mask');
    if (mask) return mask.long().cumsum(-1).sub(1).masked_fill(mask.eq(0), 0);
    return at.arange(input.size(1) + (inputs.get('past_key_values')?.get_seq_length() ?? 0)).expand(input.size(0), -1);
  }

  /** Takes the cache from a step's outputs, and lengthens each input that has a value for every position. */
  _update_model_kwargs_for_generation(
    outputs: ModelOutput,
    inputs: Dict<string>,
    hasEncoder = false,
    count = 1,
  ): Dict<string> {
    const name = CACHE_NAMES.find((one) => outputs.get(one) !== null);
    if (name) inputs.set(/^(mems|past_buckets_states)$/.test(name) ? 'past_key_values' : name, outputs.get(name));
    const side = hasEncoder ? 'decoder_' : '';
    const additions: Record<string, (last: Tensor) => Tensor> = {
      [`${side}attention_mask`]: (last) => at.ones_like(last),
      [`${side}position_ids`]: (last) => last.add(at.arange(1, count + 1)),
      token_type_ids: (last) => last,
      mm_token_type_ids: (last) => at.zeros_like(last),
    };
    for (const [key, addition] of Object.entries(additions)) {
      const old: Tensor | null = inputs.get(key);
      if (old) inputs.set(key, at.cat([old, addition(lastOf(old, 1).repeat_interleave(count, -1))], -1));
    }
    return inputs;
  }

  static {
    define(this, {
      generate: 'inputs=, **kwargs',
      stream: 'inputs=, **kwargs',
      prepare_inputs_for_generation:
        'input_ids, next_sequence_length=, past_key_values=, attention_mask=, inputs_embeds=, is_first_iteration=, **kwargs',
      _prepare_position_ids_for_generation: 'inputs_tensor, model_kwargs',
      _update_model_kwargs_for_generation: 'outputs, model_kwargs, is_encoder_decoder=, num_new_tokens=',
    });
  }
}
