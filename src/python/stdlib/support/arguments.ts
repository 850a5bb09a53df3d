/** One argument of a command line, as `add_argument` declares it. */
import { list } from '../../builtins/index.js';
import {
  type Dynamic,
  Exception,
  type Keywords,
  Signature,
  TypeError,
  ValueError,
  call,
  isNone,
  named,
  unsupported,
} from '../../core/index.js';
import { contains } from '../../operators/index.js';
import { repr, str } from '../../text/index.js';

export const SUPPRESS = '==SUPPRESS==';
export const BooleanOptionalAction = 'boolean_optional';

export class ArgumentTypeError extends Exception {}
named('ArgumentTypeError', ArgumentTypeError);

/** A fault in the command line. */
export class UsageError extends Error {}

type Action = (argument: Argument, value: Dynamic, old: Dynamic, flag: string) => unknown;

const WITH_VALUES: Readonly<Record<string, Action>> = {
  store: (_, value) => value,
  append: (_, value, old) => [...(old ?? []), value],
  extend: (_, value, old) => [...(old ?? []), ...value],
};

const WITHOUT_VALUES: Readonly<Record<string, Action>> = {
  store_true: () => true,
  store_false: () => false,
  store_const: ({ options }) => options.const,
  append_const: ({ options }, _, old) => [...(old ?? []), options.const],
  count: (_argument, _, old) => (old ?? 0) + 1,
  [BooleanOptionalAction]: (_argument, _, _old, flag) => !flag.startsWith('--no-'),
};

const OPTIONS = new Signature(
  'add_argument',
  '*, action=, nargs=, const=, default=, type=, choices=, required=, help=, metavar=, dest=',
);

export class Argument {
  /** Empty for a positional argument. */
  readonly flags: readonly string[];
  readonly dest: string;
  readonly nargs: number | string | null;
  default: Dynamic;
  private readonly action: Action;

  constructor(
    names: readonly string[],
    readonly options: Keywords,
  ) {
    OPTIONS.bind([options]);
    const { action = 'store', dest, nargs = null } = options;
    this.action = WITH_VALUES[action] ?? WITHOUT_VALUES[action] ?? unsupported(`the argparse action ${repr(action)}`);
    const flags = names.filter((name) => name.startsWith('-'));
    const negations = action === BooleanOptionalAction ? flags.map((flag) => flag.replace(/^--/, '--no-')) : [];
    this.flags = [...new Set([...flags, ...negations])];
    const main = flags.find((flag) => flag.startsWith('--')) ?? flags[0];
    this.dest = dest ?? main?.replace(/^-+/, '').replaceAll('-', '_') ?? names[0];
    this.nargs = action in WITHOUT_VALUES ? 0 : nargs;
    const usual = action === 'store_true' ? false : action === 'store_false' ? true : null;
    this.default = 'default' in options ? options.default : usual;
  }

  /** The least and the most values that it takes. */
  get range(): [number, number] {
    const { nargs } = this;
    if (typeof nargs !== 'string') return [nargs ?? 1, nargs ?? 1];
    return [nargs === '+' ? 1 : 0, nargs === '?' ? 1 : Infinity];
  }

  get isRequired(): boolean {
    return this.flags.length > 0 ? this.options.required === true : this.range[0] > 0;
  }

  get label(): string {
    return this.flags.join('/') || (this.options.metavar ?? this.dest);
  }

  /** How its values look in the help text. */
  get placeholder(): string {
    const { metavar, choices } = this.options;
    const word =
      metavar ??
      (choices
        ? `{${list(choices).map((one) => str(one))}}`
        : this.flags.length > 0
          ? this.dest.toUpperCase()
          : this.dest);
    const [least, most] = this.range;
    const more = most === Infinity ? [`[${word} ...]`] : most > least ? [`[${word}]`] : [];
    return [...Array.from({ length: least }, () => word), ...more].join(' ');
  }

  fail(problem: string): never {
    throw new UsageError(`argument ${this.label}: ${problem}`);
  }

  convert(text: string): unknown {
    const { type } = this.options;
    try {
      return isNone(type) ? text : call(type, text);
    } catch (error) {
      if (error instanceof ArgumentTypeError) this.fail(str(error));
      if (error instanceof ValueError || error instanceof TypeError)
        this.fail(`invalid ${type.name} value: ${repr(text)}`);
      throw error;
    }
  }

  /** The attribute's new value, once the command line has given these texts. */
  apply(texts: readonly string[], old: unknown, flag = ''): unknown {
    const { nargs, options } = this;
    if (texts.length < this.range[0]) {
      this.fail(
        `expected ${nargs === null ? 'one argument' : nargs === '+' ? 'at least one argument' : `${nargs} argument${nargs === 1 ? '' : 's'}`}`,
      );
    }
    const values = texts.map((text) => this.convert(text));
    for (const value of values.filter((one) => options.choices && !contains(options.choices, one))) {
      this.fail(
        `invalid choice: ${repr(str(value))} (choose from ${list(options.choices)
          .map((one) => str(one))
          .join(', ')})`,
      );
    }
    const isSingle = nargs === null || nargs === '?';
    return this.action(this, isSingle ? (values.length > 0 ? values[0] : (options.const ?? null)) : values, old, flag);
  }
}
