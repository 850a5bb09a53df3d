/** Turns the arguments of `generate` into the first tokens and the model's keywords. */
import * as at from '../../../../index.js';
import { Tensor } from '../../../../index.js';
import { type Dynamic, type Keywords, Dict, ValueError, signatureOf } from '../../../core/index.js';
import { ModelOutput } from '../../common/outputs.js';
import type { Settings } from './config.js';
import { tokenList } from './scores.js';

const parametersOf = (method: unknown): string[] =>
  method ? (signatureOf(method)?.parameters.map(({ name }) => name) ?? []) : [];

export const takes = (model: Dynamic, name: string): boolean => parametersOf(model.forward).includes(name);

/** Most models take any keyword, so a misspelt setting would pass unnoticed. */
function checkNames(model: Dynamic, inputs: Dict<string>): void {
  const parts = model.config.is_encoder_decoder ? [model, model.get_encoder()] : [model];
  const known = [model.prepare_inputs_for_generation, ...parts.map((part) => part.forward)].flatMap(parametersOf);
  const unknown = [...inputs.keys()].filter((name) => !known.includes(name));
  if (unknown.length === 0) return;
  throw new ValueError(
    `The following \`model_kwargs\` are not used by the model: [${unknown.map((name) => `'${name}'`).join(', ')}] (note: typos in the generate arguments will also show up in this list)`,
  );
}

/** Padding is masked only where it cannot be the end of a text. */
function guessMask(input: Tensor, { pad_token_id, eos_token_id }: Settings): Tensor {
  const isTelling =
    !input.is_floating_point() && pad_token_id !== null && !tokenList(eos_token_id).includes(pad_token_id);
  return isTelling ? input.ne(pad_token_id).long() : at.ones(input.shape.slice(0, 2), { dtype: at.int64 });
}

function encode(model: Dynamic, inputs: Dict<string>, name: string, input: Tensor): unknown {
  const own = inputs.items().filter(([key]) => !/^(decoder_|cross_attn|use_cache|past_key_values)/.test(key));
  return model.get_encoder()({ ...Object.fromEntries(own), [name]: input, return_dict: true });
}

function column(token: number | null, rows: number, setting: string): Tensor {
  if (token === null) throw new ValueError(`\`${setting}\` has to be defined when there are no tokens to start from.`);
  return at.full([rows, 1], token, { dtype: at.int64 });
}

/** A decoder's prompt always begins with its start token. */
function decoderPrompt(inputs: Dict<string>, rows: number, { decoder_start_token_id, bos_token_id }: Settings): Tensor {
  const start = column(decoder_start_token_id ?? bos_token_id, rows, 'decoder_start_token_id');
  const given: Tensor | null = inputs.pop('decoder_input_ids', null) ?? inputs.pop('input_ids', null);
  if (given === null || given.index`:, :1`.eq(start).any().item()) return given ?? start;
  const mask: Tensor | null = inputs.get('decoder_attention_mask');
  if (mask) inputs.set('decoder_attention_mask', at.cat([mask.new_ones([rows, 1]), mask], 1));
  return at.cat([start, given], 1);
}

function repeated(value: unknown, times: number): unknown {
  if (value instanceof Tensor) return value.repeat_interleave(times, 0);
  if (!(value instanceof ModelOutput)) return value;
  const Output = value.constructor as new (fields: Keywords) => ModelOutput;
  return new Output(Object.fromEntries(value.items().map(([key, item]) => [key, repeated(item, times)])));
}

/** The tokens to continue, `[rows, length]`. `inputs` becomes what the model needs beside them. */
export function prepare(model: Dynamic, first: Tensor | null, inputs: Dict<string>, settings: Settings): Tensor {
  checkNames(model, inputs);
  const { is_encoder_decoder } = model.config;
  const main: string = (is_encoder_decoder && model.get_encoder().main_input_name) || model.main_input_name;
  if (first && inputs.has(main)) throw new ValueError(`Pass either \`inputs\` or \`${main}\`, not both.`);
  const given: Tensor | null = first ?? inputs.pop(main, null);
  const embeds: Tensor | null = inputs.get('inputs_embeds');
  const input =
    embeds ??
    given ??
    inputs.get('encoder_outputs')?.last_hidden_state ??
    column(settings.bos_token_id, 1, 'bos_token_id');
  if (!(input instanceof Tensor && input.ndim >= 2))
    throw new ValueError(
      'generate() takes a tensor whose first dimension is the batch, such as tokens of shape [1, length]',
    );

  let tokens: Tensor;
  if (is_encoder_decoder) {
    if (!inputs.has('encoder_outputs'))
      inputs.set('encoder_outputs', encode(model, inputs, embeds ? 'inputs_embeds' : main, input));
    inputs.delete('inputs_embeds');
    tokens = decoderPrompt(inputs, input.size(0), settings);
  } else {
    tokens =
      main === 'input_ids'
        ? (given ?? (embeds ? at.zeros([input.size(0), 0], { dtype: at.int64 }) : input))
        : inputs.pop('input_ids');
    if (main !== 'input_ids') inputs.set(main, input);
    if (takes(model, 'attention_mask') && !inputs.has('attention_mask'))
      inputs.set('attention_mask', guessMask(embeds ?? tokens, settings));
    if (takes(model, 'position_ids') && !inputs.has('position_ids')) {
      inputs.set('position_ids', model._prepare_position_ids_for_generation(embeds ?? tokens, inputs));
    }
  }
  if (takes(model, 'logits_to_keep')) inputs.setdefault('logits_to_keep', 1);
  inputs.set('use_cache', settings.use_cache);
  const times = settings.num_return_sequences;
  if (times > 1) for (const [key, value] of inputs.items()) inputs.set(key, repeated(value, times));
  return tokens.repeat_interleave(times, 0);
}
