/** PyTorch's older ways to call, which the library's signatures leave out. */
import { isNumeric } from '../infer/index.js';
import type { Call } from '../parse/index.js';
import { spread } from './arguments.js';
import type { Writer } from './context.js';
import { listed } from './text.js';

/** For each method, how many arguments show that the first is a factor, and that factor's keyword today. */
const FACTOR_FIRST: Readonly<Record<string, readonly [count: number, keyword: string]>> = {
  add: [2, 'alpha'],
  sub: [2, 'alpha'],
  addcmul: [3, 'value'],
  addcdiv: [3, 'value'],
};

/** `x.add_(0.1, y)`, as `x.add_(y, alpha=0.1)`. */
export function withFactorLast({ knowledge, kind }: Writer, call: Call): Call {
  const { callee, args, keywords, line } = call;
  if (callee.type !== 'attribute' || keywords.length > 0 || args.some(({ type }) => type === 'starred')) return call;
  const name = callee.name.replace(/_$/, '');
  const [count, keyword] = Object.hasOwn(FACTOR_FIRST, name) ? FACTOR_FIRST[name] : [];
  // Other things have an `add` or a `sub` of two arguments too.
  const isOfTensor =
    callee.name === 'add' || callee.name === 'sub'
      ? kind(callee.object).is === 'tensor' && isNumeric(kind(args[0]))
      : !knowledge.classes.methodNames.has(callee.name);
  if (args.length !== count || !isOfTensor) return call;
  return { ...call, args: args.slice(1), keywords: [{ type: 'keyword', line, name: keyword, value: args[0] }] };
}

/** The arguments of `torch.Tensor(…)` or `x.new(…)`. A single one is data, unless it is a `torch.Size`. */
export function sizesOrData(writer: Writer, { args, keywords }: Call): string | undefined {
  // These take no keyword but a device, which changes nothing.
  if (args.length === 0 || keywords.some(({ name }) => name !== 'device')) return undefined;
  const [first] = args;
  const kind = writer.kind(first);
  const isPlain = isNumeric(kind) || kind.is === 'tensor' || (kind.is === 'list' && !kind.isClaimed);
  if (args.length > 1 || first.type === 'starred' || isPlain)
    return listed(args.map((arg) => spread(writer, arg, 'items')));
  return `...${kind.isSize ? writer.present(first, 'items') : writer.file.call('sizesOrData', writer.value(first))}`;
}
