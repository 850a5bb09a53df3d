import type { Call, Expression, Keyword } from '../parse/index.js';
import type { Mode, Writer } from './context.js';
import { keyed, record } from './text.js';

export const spread = (writer: Writer, item: Expression, mode: Mode): string =>
  item.type === 'starred' ? `...${writer.iterable(item.value)}` : writer.value(item, mode);

const DTYPES = new Map(Object.entries({ bool: 'bool', int: 'int64', float: 'float64', complex: 'complex128' }));

export interface Passing {
  readonly mode?: Mode;
  /** Whether the callee uses up a generator at once, so that an array will do. */
  readonly isEager?: boolean;
  /** Whether it takes NumPy's names for keywords too. Its types list only PyTorch's. */
  readonly isOp?: boolean;
  /** Whether Python's `int`, `float` and `bool` stand for dtypes. */
  readonly takesDTypes?: boolean;
  /** Whether TypeScript would refuse `None` for an argument. */
  readonly needsValue?: (position: number | string) => boolean;
}

/** The positional arguments, and then an object literal with the keywords. */
export function argumentsOf(writer: Writer, { args, keywords }: Call, passing: Passing = {}): string[] {
  const { mode = 'exact', isEager, isOp, needsValue } = passing;
  const given = (arg: Expression, position: number | string): string => {
    const dtype = passing.takesDTypes && DTYPES.get(writer.program.pathOf(arg));
    if (dtype) return writer.file.torch(dtype);
    if (isEager && arg.type === 'comprehension' && arg.form === 'generator')
      return writer.value({ ...arg, form: 'list' });
    return arg.type !== 'starred' && needsValue?.(position) ? writer.present(arg, mode) : spread(writer, arg, mode);
  };
  const keyword = ({ name, value }: Keyword): string =>
    name === undefined
      ? `...${writer.file.call('keywords', writer.value(value))}`
      : keyed(isOp ? name.replace(/^axis$/, 'dim').replace(/^keepdims$/, 'keepdim') : name, given(value, name));
  const positional = args.map(given);
  if (keywords.length === 1 && keywords[0].name === undefined) return [...positional, keyword(keywords[0]).slice(3)];
  return keywords.length === 0 ? positional : [...positional, record(keywords.map(keyword))];
}
