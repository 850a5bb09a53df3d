import * as at from '../../../index.js';
import { type DType, type Tensor, nn } from '../../../index.js';
import {
  type AnyFunction,
  type Class,
  type Dynamic,
  type Keywords,
  Dict,
  NotImplementedError,
  TypeError,
  ValueError,
  define,
  isNone,
  joinArguments,
  keywords,
  named,
} from '../../core/index.js';
import { LibraryModel, dtypeOf, withDefaultDtype } from '../common/weights.js';
import { ALL_ATTENTION_FUNCTIONS } from './attention.js';
import { PreTrainedConfig } from './config.js';
import { GenerationConfig } from './generation/config.js';
import { initializeByDefault, tie } from './initialization.js';
import { type PretrainedOptions, isLoading, loadPretrained } from './loading.js';
import { lossFor } from './losses.js';

/** Every model class that the program has defined. */
export const modelClasses: Class[] = [];

const initialized = new WeakSet<nn.Module>();
const ownLosses = new WeakMap<nn.Module, AnyFunction>();

const ENCODERS: Record<string, string[]> = {
  text: ['text_encoder', 'encoder'],
  image: ['vision_tower', 'visual', 'vision_model', 'vision_encoder', 'image_tower'],
  audio: ['audio_tower', 'audio_encoder', 'speech_encoder'],
};

/** The base of transformers' models. */
export class PreTrainedModel extends LibraryModel {
  [member: string]: Dynamic;

  static config_class: Dynamic = null;
  /** The attribute that holds the model without its head. */
  static base_model_prefix = '';
  static main_input_name = 'input_ids';
  static _input_embed_layer = 'embed_tokens';
  static _supports_sdpa = false;
  static supports_gradient_checkpointing = false;
  static _tied_weights_keys: Dict<string, string> | null = null;
  static _can_record_outputs: Dict<string> | null = null;
  static _keys_to_ignore_on_load_missing = null;
  static _keys_to_ignore_on_load_unexpected = null;
  static _keep_in_fp32_modules = null;
  static _keep_in_fp32_modules_strict = null;

  static __init_subclass__(): void {
    modelClasses.push(this);
    if (Object.hasOwn(this, '_class_name')) named((this as Dynamic)._class_name, this);
  }

  override __init__(config: PreTrainedConfig): void {
    this.config = config;
    if (!(this.config instanceof PreTrainedConfig)) {
      const { name } = this.constructor;
      throw new TypeError(
        `Parameter config in \`${name}(config)\` should be an instance of class \`PreTrainedConfig\`. To load a pretrained model use \`${name}.from_pretrained(name)\``,
      );
    }
    this.name_or_path = this.config.name_or_path;
    this.config._attn_implementation_internal = this._check_and_adjust_attn_implementation(
      this.config._attn_implementation,
    );
    if (this.can_generate()) this.generation_config = GenerationConfig.from_model_config(this.config);
  }

  /** The model without its head. */
  get base_model(): Dynamic {
    return this[this.base_model_prefix] ?? this;
  }

  get loss_function(): AnyFunction {
    return ownLosses.get(this) ?? lossFor(this.loss_type ?? this.constructor.name);
  }

  set loss_function(loss) {
    ownLosses.set(this, loss);
  }

  static can_generate(): boolean {
    return 'generate' in this.prototype;
  }

  _check_and_adjust_attn_implementation(asked: string | null): string {
    if (isNone(asked)) return this._supports_sdpa && !this.config.output_attentions ? 'sdpa' : 'eager';
    if (asked === 'eager' || (ALL_ATTENTION_FUNCTIONS.has(asked) && (asked !== 'sdpa' || this._supports_sdpa)))
      return asked;
    const choices = this._supports_sdpa ? "'sdpa' or 'eager'" : "'eager'";
    throw new ValueError(
      `${this.constructor.name} does not support attn_implementation '${asked}' here. Use ${choices}.`,
    );
  }

  /** Switches this model and those inside it to `'sdpa'` or `'eager'` attention. */
  set_attn_implementation(name: string): void {
    const models = this.modules().filter((module) => module instanceof PreTrainedModel);
    for (const model of models) model._check_and_adjust_attn_implementation(name);
    for (const model of models) model.config._attn_implementation = name;
  }

  /** The last step of a constructor. */
  post_init(): void {
    this.init_weights();
  }

  init_weights(): void {
    if (!isLoading()) this.initialize_weights();
    this.tie_weights();
  }

  /** Gives each module, once, to the `_init_weights` of the nearest model around it. */
  initialize_weights(): void {
    const visit = (module: nn.Module, outer: PreTrainedModel): void => {
      const owner = module instanceof PreTrainedModel ? module : outer;
      for (const child of module.children()) visit(child, owner);
      if (!initialized.has(module)) owner._init_weights(module);
      initialized.add(module);
    };
    at.no_grad(() => visit(this, this));
  }

  _init_weights(module: nn.Module): void {
    initializeByDefault(module, this.config);
  }

  tie_weights(): void {
    if (this.config.tie_word_embeddings) tie(this, this._tied_weights_keys?.items() ?? []);
  }

  /** The module whose attribute is the table of token embeddings, if it is near enough to be guessed. */
  private embeddingsOwner(): Dynamic {
    return [this, this.embeddings, this.model].find((one) => !isNone(one?.[this._input_embed_layer]));
  }

  private innerModel(method: string): Dynamic {
    const inner = [this.language_model, this.base_model].find((one) => one !== this && one?.[method]);
    if (inner) return inner;
    throw new NotImplementedError(
      `\`${method}\` not auto‑handled for ${this.constructor.name}; please override in the subclass.`,
    );
  }

  get_input_embeddings(): Dynamic {
    return (
      this.embeddingsOwner()?.[this._input_embed_layer] ??
      this.innerModel('get_input_embeddings').get_input_embeddings()
    );
  }

  set_input_embeddings(value: Dynamic): void {
    const owner = this.embeddingsOwner();
    if (owner) owner[this._input_embed_layer] = value;
    else this.innerModel('set_input_embeddings').set_input_embeddings(value);
  }

  get_output_embeddings(): Dynamic {
    return this.lm_head ?? null;
  }

  set_output_embeddings(value: Dynamic): void {
    this.lm_head &&= value;
  }

  get_encoder(modality: string | null = null): Dynamic {
    const { base_model } = this;
    const own = ENCODERS[modality === 'video' ? 'image' : (modality ?? 'text')].map((name) => this[name]).find(Boolean);
    const found = own ?? (base_model === this ? this : base_model.get_encoder?.(modality));
    return isNone(found) || (!own && found === base_model) ? this : found;
  }

  get_decoder(): Dynamic {
    const own = this.language_model ?? this.text_model ?? this.decoder ?? this.text_decoder;
    return own ?? (this.base_model === this ? this : (this.base_model.get_decoder?.() ?? this));
  }

  warn_if_padding_and_no_attention_mask(): void {}

  /** A mask of ones and zeros as a term to add to the scores of attention. */
  invert_attention_mask(mask: Tensor, dtype: DType = this.dtype): Tensor {
    const shaped = mask.ndim === 2 ? mask.index`:, None, None` : mask.unsqueeze(1);
    return shaped.to(dtype).neg().add(1).mul(at.finfo(dtype).min);
  }

  /** The same, in which a decoder's positions also see nothing after them. */
  get_extended_attention_mask(mask: Tensor, [, length]: readonly number[], dtype: DType | null = null): Tensor {
    const isCausal = mask.ndim === 2 && this.config.is_decoder;
    const seen = isCausal
      ? mask
          .unsqueeze(1)
          .expand(-1, length, -1)
          .tril(mask.size(1) - length)
      : mask;
    return this.invert_attention_mask(seen, dtype ?? this.dtype);
  }

  /** A new model, as an outer model makes an inner one. */
  static _from_config(config: PreTrainedConfig, kwargs = new Dict<string>()): Dynamic {
    if (kwargs.has('attn_implementation')) config._attn_implementation = kwargs.pop('attn_implementation');
    const dtype = dtypeOf(kwargs.pop('dtype', kwargs.pop('torch_dtype', config.dtype)));
    return withDefaultDtype(dtype, () => new this(config, ...joinArguments([], keywords(kwargs))));
  }

  /** Builds the model that a folder, a URL or a name on the Hub describes, with its weights, in `eval` mode. */
  static from_pretrained<Model>(
    this: new (
      ...args: never[]
    ) => Model,
    name: string | URL,
    options: PretrainedOptions & Keywords = {},
  ): Promise<Model> {
    return loadPretrained(this as Dynamic, name, options);
  }

  static {
    define(this, {
      __init__: 'config, *inputs, **kwargs',
      get_encoder: 'modality=',
      get_extended_attention_mask: 'attention_mask, input_shape, dtype=',
      _from_config: 'config, **kwargs',
    });
  }
}

/** The base of a model's repeated block. It keeps its activations: recomputing them is not supported. */
export class GradientCheckpointingLayer extends nn.Module {
  gradient_checkpointing = false;
}
