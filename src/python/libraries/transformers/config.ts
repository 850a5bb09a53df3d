import { type DType } from '../../../index.js';
import {
  type Arguments,
  type Class,
  type Dynamic,
  type Keywords,
  Dict,
  PyObject,
  PySet,
  TypeError,
  ValueError,
  call,
  define,
  fields,
  isNone,
  isRecord,
  keywords,
  mro,
  splitArguments,
} from '../../core/index.js';
import { deepcopy } from '../../stdlib/copy.js';
import { Field, MISSING } from '../../stdlib/dataclasses.js';
import { logger } from '../common/logging.js';
import { Repository, type RepositoryOptions, splitOptions } from '../common/repository.js';
import { dtypeOf } from '../common/weights.js';
import { GENERATION_ONLY } from './generation/config.js';
import { gatherRope, standardizeRope } from './rope.js';

/** Every config class that the program has defined, by `model_type`. */
export const configClasses = new Map<string, Class>();

/** The annotated attributes of a class and its bases, bases first. */
const fieldsOf = (Kind: Dynamic): Set<string> =>
  new Set(
    mro(Kind)
      .toReversed()
      .flatMap((one) => (Object.hasOwn(one, '__annotations__') ? [...one.__annotations__.keys()] : [])),
  );

function defaultOf(declared: unknown): unknown {
  if (!(declared instanceof Field)) return declared;
  return declared.default === MISSING ? call(declared.default_factory) : declared.default;
}

/** A model's settings. A subclass's annotated attributes are its keywords, and any other keyword is kept as it is. */
export class PreTrainedConfig extends PyObject {
  [setting: string]: Dynamic;

  static model_type = '';
  static base_config_key = '';
  static default_theta = 10000;
  static has_no_defaults_at_init = false;
  static ignore_keys_at_rope_validation = new PySet();
  /** Other names for attributes. */
  static attribute_map = new Dict<string, string>();
  /** The attributes that hold configs. */
  static sub_configs = new Dict<string>();

  /** A config may list a mixin first, and then JavaScript does not see this class among its ancestors. */
  static override [Symbol.hasInstance](value: Dynamic): boolean {
    return mro(value?.constructor).includes(this);
  }

  static __init_subclass__(): void {
    if (Object.hasOwn(this, 'model_type')) configClasses.set(this.model_type, this);
    for (const [alias, name] of this.attribute_map.items()) {
      if (alias === name) continue;
      Object.defineProperty(this.prototype, alias, {
        configurable: true,
        get() {
          return this[name];
        },
        set(value) {
          this[name] = value;
        },
      });
    }
  }

  __init__(...args: Arguments): void {
    const Kind = this.constructor as Class;
    const [positional, given] = splitArguments(args);
    if (positional.length > 0) {
      throw new ValueError(
        `${Kind.name} accepts only keyword arguments, but found \`${positional.length}\` positional args.`,
      );
    }
    const others = new Dict(Object.entries(given).map(([key, value]) => [key, asDicts(value)]));
    for (const name of fieldsOf(Kind)) {
      const value = others.pop(name, defaultOf(Kind[name]));
      if (value === undefined) throw new TypeError(`Missing required field - '${name}'`);
      this[name] = value;
    }
    this.__post_init__(keywords(others));
    this.validate();
  }

  __post_init__(kwargs: Dynamic): void {
    const legacyDtype = kwargs.pop('torch_dtype', null);
    this.dtype = dtypeOf(this.dtype ?? legacyDtype);
    if (isNone(this.id2label)) this.num_labels = kwargs.get('num_labels', 2);
    else this.id2label = new Dict(this.id2label.items().map(([id, label]: [string, string]) => [Number(id), label]));
    const hasRope = 'rope_parameters' in this || (kwargs.get('rope_scaling') && kwargs.get('rope_theta'));
    const rest: Dict<string> = hasRope ? this.convert_rope_params_to_dict(keywords(kwargs)) : kwargs;
    for (const name of GENERATION_ONLY) rest.delete(name);
    this.name_or_path = rest.pop('name_or_path', '');
    this.output_attentions = rest.pop('output_attentions', false);
    this._attn_implementation = rest.pop('attn_implementation', null);
    this._experts_implementation = rest.pop('experts_implementation', null);
    this.update(rest);
  }

  /** Runs each `validate_*` method of the subclass. */
  validate(): void {
    const names = mro(this.constructor).flatMap(({ prototype }) => Object.getOwnPropertyNames(prototype));
    for (const name of new Set(names.filter((one) => one.startsWith('validate_')))) {
      // A static one is given the config too.
      const Kind = this.constructor as Class;
      if (name in Kind) Kind[name](this);
      else this[name]();
    }
  }

  validate_architecture(): void {}

  validate_rope(): void {}

  validate_layer_type(): void {
    const [layers, count] = [this.num_hidden_layers, this.layer_types?.length];
    if (isNone(layers) || isNone(count) || layers === count) return;
    throw new ValueError(`\`num_hidden_layers\` (${layers}) must be equal to the number of layer types (${count})`);
  }

  convert_rope_params_to_dict(kwargs: Dynamic): Dict<string> {
    gatherRope(this, kwargs);
    this.standardize_rope_params();
    return kwargs;
  }

  standardize_rope_params(): void {
    standardizeRope(this);
  }

  get rope_scaling(): Dynamic {
    return this.rope_parameters;
  }

  set rope_scaling(value) {
    this.rope_parameters = value;
  }

  get num_labels(): number {
    return this.id2label?.size ?? null;
  }

  set num_labels(count) {
    if (count === this.num_labels) return;
    const labels = Array.from({ length: count }, (_, id) => `LABEL_${id}`);
    this.id2label = new Dict(labels.map((label, id) => [id, label]));
    this.label2id = new Dict(labels.map((label, id) => [label, id]));
  }

  get _name_or_path(): string {
    return this.name_or_path;
  }

  set _name_or_path(name) {
    this.name_or_path = name;
  }

  get use_return_dict(): boolean {
    return this.return_dict;
  }

  get torch_dtype(): DType | null {
    return this.dtype;
  }

  /** Setting it sets that of each inner config too. */
  get _attn_implementation(): string | null {
    return this._attn_implementation_internal ?? null;
  }

  set _attn_implementation(choice: string | Dict<string> | null) {
    const pick = (key: string, owner: PreTrainedConfig) =>
      choice instanceof Dict ? choice.get(key, owner._attn_implementation) : choice;
    this._attn_implementation_internal = pick('', this);
    for (const key of this.sub_configs.keys()) {
      if (this[key] instanceof PreTrainedConfig) this[key]._attn_implementation = pick(key, this[key]);
    }
  }

  update(settings: Dict<string> | Keywords): void {
    for (const [key, value] of new Dict(settings).items()) this[key] = value;
  }

  /** The settings of the part that handles text: an inner config, or this one as its encoder or decoder sees it. */
  get_text_config(decoder: boolean | null = null, encoder: boolean | null = null): PreTrainedConfig {
    const wantsBoth = decoder === encoder;
    const names = [
      ...(wantsBoth || !decoder ? ['text_encoder'] : []),
      ...(wantsBoth || decoder ? ['decoder', 'generator', 'text_config'] : []),
    ];
    const found = names.filter((name) => !isNone(this[name]));
    if (found.length > 1)
      throw new ValueError(`Multiple valid text configs were found in the model config: ${found.join(', ')}`);
    if (found.length === 1) return this[found[0]];
    if (wantsBoth || !this.is_encoder_decoder) return this;
    const side = decoder ? 'decoder_' : 'encoder_';
    const view = deepcopy(this);
    for (const key of Object.keys(this).filter((one) => one.startsWith(side))) {
      const name = key.slice(side.length);
      view[{ layers: 'num_hidden_layers', attention_heads: 'num_attention_heads' }[name] ?? name] = this[key];
    }
    return view;
  }

  to_dict(): Dict<string> {
    const plain = (value: unknown) => (value instanceof PreTrainedConfig ? value.to_dict() : deepcopy(value));
    const kept = Object.entries(this).filter(([key]) => !/^_(attn|experts)_implementation/.test(key));
    const dtype = this.dtype && String(this.dtype).replace('torch.', '');
    return new Dict(
      kept.map(([key, value]) => [key, plain(value)]),
      { dtype, model_type: this.model_type },
    );
  }

  __iter__(): string[] {
    return Object.keys(this);
  }

  /** A config from a dict of settings, with `kwargs` in place of any of them. */
  static from_dict(settings: Dict<string>, kwargs?: Dynamic): Dynamic {
    const overrides: [string, unknown][] = kwargs.items();
    const early = ['num_labels', 'attn_implementation', 'output_attentions', 'name_or_path'];
    const config: PreTrainedConfig = new this(
      keywords(
        new Dict(
          settings,
          overrides.filter(([key]) => early.includes(key)),
        ),
      ),
    );
    for (const [key, value] of overrides.filter(([name]) => !early.includes(name))) {
      const old = config[key];
      if (old === undefined) throw new TypeError(`${this.name} has no setting '${key}'`);
      const isPartial = old instanceof PreTrainedConfig && value instanceof Dict;
      config[key] = isPartial ? (old.constructor as Class).from_dict(new Dict(old.to_dict(), value)) : value;
    }
    return config;
  }

  /** Reads `config.json`. Keywords that are not about fetching it replace its settings. */
  static async from_pretrained(name: string | URL, given: RepositoryOptions & Keywords = {}): Promise<Dynamic> {
    const [options, overrides] = splitOptions(given);
    const whole = await new Repository(name, options).json('config.json');
    // The file may describe a larger model, of which this is one part.
    const part = [whole.get(this.base_config_key), whole, ...whole.values()].find(
      (one, i) => one instanceof Dict && (i === 0 || one.get('model_type') === this.model_type),
    );
    if (part === undefined && whole.has('model_type')) {
      logger.warning(
        `You are using a model of type \`${whole.get('model_type')}\` to instantiate a model of type \`${this.model_type}\`.`,
      );
    }
    return this.from_dict(part ?? whole, { name_or_path: String(name), ...overrides });
  }

  static {
    fields(this, {
      transformers_version: null,
      architectures: null,
      output_hidden_states: false,
      return_dict: true,
      dtype: null,
      chunk_size_feed_forward: 0,
      is_encoder_decoder: false,
      id2label: null,
      label2id: null,
      problem_type: null,
    });
    define(this, {
      __post_init__: '**kwargs',
      convert_rope_params_to_dict: '**kwargs',
      get_text_config: 'decoder=, encoder=',
      from_dict: 'config_dict, **kwargs',
    });
  }
}

/** Settings that JavaScript code wrote as object literals, at any depth, are dicts. */
const asDicts = (value: unknown): unknown =>
  isRecord(value) ? new Dict(Object.entries(value).map(([key, item]) => [key, asDicts(item)])) : value;
