import {
  type AnyFunction,
  type Arguments,
  type Class,
  type Dynamic,
  type Keywords,
  AttributeError,
  Dict,
  PyObject,
  TypeError,
  asTuple,
  define,
  joinArguments,
  mro,
  setSignature,
  signatureOf,
  splitArguments,
} from '../../core/index.js';
import { AttributeDict } from '../common/attributes.js';
import { logger } from '../common/logging.js';
import { Repository, type RepositoryOptions, splitOptions } from '../common/repository.js';

/** The names that a class's `__init__` takes. */
function parametersOf(Kind: Class): string[] {
  const signatures = mro(Kind).map((one) =>
    Object.hasOwn(one.prototype, '__init__') ? signatureOf(one.prototype.__init__) : signatureOf(one),
  );
  return (
    signatures
      .find(Boolean)
      ?.parameters.filter(({ kind }) => !kind.startsWith('var_'))
      .map(({ name }) => name) ?? []
  );
}

/** Lets an object remember the arguments that it was made with, and be made again from them. */
export class ConfigMixin {
  declare _internal_dict: AttributeDict;
  static ignore_for_config: string[] = [];

  get config(): AttributeDict {
    return this._internal_dict;
  }

  register_to_config(kwargs: Dict<string>): void {
    this._internal_dict = new AttributeDict(Object.hasOwn(this, '_internal_dict') ? this._internal_dict : [], kwargs);
  }

  /** Makes one from the settings that it has parameters for. The others, perhaps another class's, stay in its config. */
  static from_config(config: Dict<string>, return_unused_kwargs = false, kwargs = new Dict<string>()): Dynamic {
    const Kind = this as unknown as Class;
    const names = parametersOf(Kind).filter((name) => !this.ignore_for_config.includes(name));
    const unused = new Dict(kwargs.items().filter(([key]) => !names.includes(key)));
    if (unused.size > 0 && !return_unused_kwargs)
      throw new TypeError(`${this.name} has no setting '${[...unused.keys()][0]}'`);
    // What the first owner left to its defaults is left to this class's.
    const defaulted: string[] = config.get('_use_default_values', []);
    const settings = new Dict(
      config.items().filter(([key]) => !defaulted.includes(key) && key !== '_use_default_values'),
      kwargs,
    );
    const pick = (isTaken: boolean) =>
      Object.fromEntries(settings.items().filter(([key]) => names.includes(key) === isTaken));
    const ignored = Object.keys(pick(false)).filter((key) => !key.startsWith('_') && !unused.has(key));
    if (ignored.length > 0 && !Kind.has_compatibles)
      logger.warning(`${this.name} does not use these settings: ${ignored.join(', ')}`);
    const made = new Kind(pick(true));
    made.register_to_config(pick(false));
    return return_unused_kwargs ? asTuple([made, unused]) : made;
  }

  /** Reads the file of settings. */
  static load_config(name: string | URL, options: RepositoryOptions = {}): Promise<Dict<string>> {
    return new Repository(name, options).json((this as Dynamic).config_name);
  }

  static {
    define(this, { register_to_config: '**kwargs', from_config: 'config, return_unused_kwargs=, **kwargs' });
  }
}

/** A setting can be read as an attribute of its owner too. */
export function settingOf(owner: object, name: string): unknown {
  const config: AttributeDict | undefined = Object.getOwnPropertyDescriptor(owner, '_internal_dict')?.value;
  if (config?.has(name)) return config.get(name);
  throw new AttributeError(`'${owner.constructor.name}' object has no attribute '${name}'`);
}

/** Decorates `__init__`: every argument, or its default, is in `config` before the body runs. */
export function register_to_config(init: AnyFunction): AnyFunction {
  const signature = signatureOf(init);
  const names =
    signature?.parameters
      .slice(1)
      .filter(({ kind }) => !kind.startsWith('var_'))
      .map(({ name }) => name) ?? [];
  return setSignature((self: Dynamic, ...args: Arguments) => {
    const [positional, keywords] = splitArguments(args);
    const given: Keywords = { ...Object.fromEntries(positional.map((value, i) => [names[i], value])), ...keywords };
    const kept = names.filter((name) => !self.ignore_for_config.includes(name));
    const _use_default_values = kept.filter((name) => given[name] === undefined);
    const defaults = Object.fromEntries(_use_default_values.map((name) => [name, signature?.defaults[name] ?? null]));
    const settings = Object.entries(given).filter(([name]) => kept.includes(name) || name.startsWith('_'));
    self.register_to_config({ ...Object.fromEntries(settings), ...defaults, _use_default_values });
    init(
      self,
      ...joinArguments(
        positional,
        Object.fromEntries(Object.entries(keywords).filter(([name]) => !name.startsWith('_'))),
      ),
    );
  }, signature);
}

/** The base of diffusers' schedulers. */
export class SchedulerMixin extends PyObject {
  [member: string]: Dynamic;

  static config_name = 'scheduler_config.json';
  static has_compatibles = true;

  __getattr__(name: string): unknown {
    return settingOf(this, name);
  }

  /** Makes the scheduler that a folder, a URL or a name on the Hub describes. Other keywords replace its settings. */
  static async from_pretrained<Scheduler>(
    this: new (
      ...args: never[]
    ) => Scheduler,
    name: string | URL,
    given: RepositoryOptions & Keywords = {},
  ): Promise<Scheduler> {
    const [options, overrides] = splitOptions(given);
    const Kind = this as unknown as Class;
    return Kind.from_config(await Kind.load_config(name, options), overrides);
  }

  static {
    define(this);
  }
}
