/** Python's `argparse`. Its help text is not wrapped. */
import { list } from '../builtins/index.js';
import {
  type Arguments,
  Dict,
  type Dynamic,
  type Keywords,
  Signature,
  asTuple,
  define,
  isNone,
  named,
  splitArguments,
} from '../core/index.js';
import { percent, print } from '../text/index.js';
import { basename } from './os-path.js';
import { Argument, SUPPRESS, UsageError } from './support/arguments.js';
import { argv, exit, stderr } from './sys.js';
import { SimpleNamespace } from './types.js';

export { ArgumentTypeError, BooleanOptionalAction, SUPPRESS } from './support/arguments.js';

export const { OPTIONAL, ZERO_OR_MORE, ONE_OR_MORE } = { OPTIONAL: '?', ZERO_OR_MORE: '*', ONE_OR_MORE: '+' };

/** These only change the help text. */
export class HelpFormatter {}
export {
  HelpFormatter as ArgumentDefaultsHelpFormatter,
  HelpFormatter as RawDescriptionHelpFormatter,
  HelpFormatter as RawTextHelpFormatter,
};

export class Namespace extends SimpleNamespace {
  __contains__(name: string): boolean {
    return Object.hasOwn(this, name);
  }
}
named('Namespace', Namespace);

const isFlag = (word: string): boolean => /^-(?!\d*\.?\d+$)\S+$|^--\S*=/.test(word);

const SIGNATURE = new Signature(
  'ArgumentParser',
  'prog=, usage=, description=, epilog=, parents=, formatter_class=, *, add_help=, allow_abbrev=',
);

export class ArgumentParser {
  readonly prog: string;
  readonly description: string | null;
  private readonly declared: Argument[] = [];
  private readonly defaults: Keywords = {};
  private readonly exclusive: { members: Argument[]; required: boolean }[] = [];
  private commands?: { argument: Argument; parsers: Dict<string, ArgumentParser> };
  private readonly help: Argument | null;
  private readonly allowsPrefixes: boolean;

  constructor(...args: Arguments) {
    const [prog, , description, , parents = [], , addsHelp = true, allowsPrefixes = true] = SIGNATURE.bind(args);
    [this.prog, this.description, this.allowsPrefixes] = [
      prog ?? basename(argv[0]),
      description ?? null,
      allowsPrefixes,
    ];
    const helping = { action: 'store_true', default: SUPPRESS, help: 'show this help message and exit' };
    this.help = addsHelp ? this.add_argument('-h', '--help', helping) : null;
    for (const parent of parents as ArgumentParser[]) {
      this.declared.push(...parent.declared);
      Object.assign(this.defaults, parent.defaults);
    }
  }

  add_argument(...args: Arguments): Dynamic {
    const [names, options] = splitArguments(args);
    const argument = new Argument(names, options);
    if (!('default' in options) && argument.dest in this.defaults) argument.default = this.defaults[argument.dest];
    this.declared.push(argument);
    return argument;
  }

  add_argument_group(..._titles: Arguments): this {
    return this;
  }

  add_mutually_exclusive_group(required = false): Dynamic {
    const members: Argument[] = [];
    this.exclusive.push({ members, required });
    return { add_argument: (...args: Arguments) => members.push(this.add_argument(...args)) };
  }

  add_subparsers({ dest = SUPPRESS, required = false }: Keywords = {}): Dynamic {
    const parsers = new Dict<string, ArgumentParser>();
    const argument = this.add_argument(dest, { nargs: required ? null : '?', choices: parsers });
    this.commands = { argument, parsers };
    const add_parser = (name: string, options: Keywords = {}): ArgumentParser =>
      parsers.setdefault(
        name,
        new ArgumentParser({
          prog: `${this.prog} ${name}`,
          description: options.description,
          parents: options.parents,
        }),
      );
    return { add_parser };
  }

  set_defaults(values: Keywords): void {
    Object.assign(this.defaults, values);
    for (const argument of this.declared) if (argument.dest in values) argument.default = values[argument.dest];
  }

  get_default(dest: string): Dynamic {
    return this.declared.find((argument) => argument.dest === dest)?.default ?? this.defaults[dest] ?? null;
  }

  format_usage(): string {
    const [flagged, positional] = [true, false].map((kind) =>
      this.declared.filter(({ flags }) => flags.length > 0 === kind),
    );
    const words = flagged.map(({ flags, placeholder, isRequired }) =>
      percent(isRequired ? '%s' : '[%s]', `${flags[0]} ${placeholder}`.trim()),
    );
    return `usage: ${[this.prog, ...words, ...positional.map(({ placeholder }) => placeholder)].join(' ')}\n`;
  }

  format_help(): string {
    const rows = this.declared
      .filter(({ options }) => options.help !== SUPPRESS)
      .map((argument) => {
        const help = percent(
          argument.options.help ?? '',
          new Dict(argument.options, { default: argument.default, prog: this.prog }),
        );
        return `  ${`${argument.flags.join(', ')} ${argument.placeholder}`.trim().padEnd(20)}  ${help}`.trimEnd();
      });
    return `${this.format_usage()}\n${this.description === null ? '' : `${this.description}\n\n`}options:\n${rows.join('\n')}\n`;
  }

  print_help(): void {
    print(this.format_help(), { end: '' });
  }

  error(message: string): never {
    stderr.write(`${this.format_usage()}${this.prog}: error: ${message}\n`);
    return exit(2);
  }

  /** The argument that a word such as `--lr=0.1` or `-n5` names, its full flag, and any value within the word. */
  private find(word: string): [Argument, string, string | undefined] | undefined {
    const [, name, value] = /^([^=]*)(?:=(.*))?$/s.exec(word) as string[];
    const flags = this.declared.flatMap((argument) => argument.flags);
    const isLong = name.startsWith('--');
    const candidates = flags.includes(name)
      ? [name]
      : flags.filter((flag) => (isLong ? this.allowsPrefixes && flag.startsWith(name) : flag === word.slice(0, 2)));
    if (candidates.length > 1) throw new UsageError(`ambiguous option: ${word} could match ${candidates.join(', ')}`);
    const [flag] = candidates;
    const argument = this.declared.find((one) => one.flags.includes(flag));
    return argument && [argument, flag, isLong || flag === name ? value : word.slice(2)];
  }

  /** Fills the namespace, and gives the words that nothing took. */
  private read(words: string[], namespace: Dynamic, seen: Set<Argument>): string[] {
    const use = (argument: Argument, texts: string[], flag?: string) => {
      if (argument === this.help) exit(void this.print_help());
      const value = argument.apply(texts, namespace[argument.dest], flag);
      if (argument.dest !== SUPPRESS) namespace[argument.dest] = value;
      seen.add(argument);
    };
    const loose: { word: string; isValue: boolean }[] = [];
    let command: ArgumentParser | undefined;
    for (let word; (word = words.shift()) !== undefined; ) {
      const [argument, flag = '', inner] = (word !== '--' && isFlag(word) && this.find(word)) || [];
      if (word === '--') loose.push(...words.splice(0).map((rest) => ({ word: rest, isValue: true })));
      else if (argument === undefined) {
        loose.push({ word, isValue: !isFlag(word) });
        // The words after a subcommand are its own.
        if ((command = this.commands?.parsers.get(word))) break;
      } else if (inner === undefined) {
        const available = [...words, '--'].findIndex((one) => one === '--' || isFlag(one));
        use(argument, words.splice(0, Math.min(available, argument.range[1])), flag);
      } else if (argument.nargs !== 0) use(argument, [inner], flag);
      else if (word.includes('=')) argument.fail(`ignored explicit argument '${inner}'`);
      else use(argument, [], (words.unshift(`-${inner}`), flag));
    }
    const values = loose.filter(({ isValue }) => isValue);
    const positional = this.declared.filter(({ flags }) => flags.length === 0);
    for (const [i, argument] of positional.entries()) {
      const [least, most] = argument.range;
      const reserved = positional.slice(i + 1).reduce((total, { range }) => total + range[0], 0);
      const count = Math.max(least, Math.min(most, values.length - reserved));
      if (count > 0 && count <= values.length)
        use(
          argument,
          values.splice(0, count).map(({ word }) => word),
        );
      else if (argument.nargs === '*') namespace[argument.dest] ??= [];
    }
    const [own, extra] = command?.parse_known_args(words) ?? [{}, []];
    Object.assign(namespace, own);
    return [...loose.filter((one) => !one.isValue || values.includes(one)).map(({ word }) => word), ...extra];
  }

  private checkPresent(seen: Set<Argument>): void {
    const missing = this.declared
      .filter((argument) => argument.isRequired && !seen.has(argument))
      .map(({ label }) => label);
    if (missing.length > 0) throw new UsageError(`the following arguments are required: ${missing.join(', ')}`);
    for (const { members, required } of this.exclusive) {
      const [first, second] = [...seen].filter((argument) => members.includes(argument));
      second?.fail(`not allowed with argument ${first.label}`);
      if (required && !first)
        throw new UsageError(`one of the arguments ${members.map(({ label }) => label).join(' ')} is required`);
    }
  }

  parse_known_args(args: Dynamic = null, given: Dynamic = null): [Namespace, string[]] {
    const [namespace, seen] = [given ?? new Namespace(), new Set<Argument>()];
    for (const [dest, value] of [
      ...this.declared.map((one) => [one.dest, one.default]),
      ...Object.entries(this.defaults),
    ]) {
      if (![dest, value].includes(SUPPRESS) && namespace[dest] === undefined) namespace[dest] = value;
    }
    try {
      const extra = this.read(isNone(args) ? argv.slice(1) : list(args), namespace, seen);
      this.checkPresent(seen);
      for (const argument of this.declared.filter((one) => !seen.has(one) && typeof one.default === 'string')) {
        if (namespace[argument.dest] === argument.default)
          namespace[argument.dest] = argument.convert(argument.default);
      }
      return asTuple([namespace, extra]);
    } catch (error) {
      if (error instanceof UsageError) this.error(error.message);
      throw error;
    }
  }

  parse_args(args: Dynamic = null, namespace: Dynamic = null): Namespace {
    const [parsed, extra] = this.parse_known_args(args, namespace);
    return extra.length > 0 ? this.error(`unrecognized arguments: ${extra.join(' ')}`) : parsed;
  }

  static {
    define(this, {
      parse_args: 'args=, namespace=',
      parse_known_args: 'args=, namespace=',
      add_mutually_exclusive_group: 'required=',
    });
  }
}
