/** PyTorch's older ways to call, which the library's signatures leave out. */
import { isNumeric } from '../infer/index.js';
import type { Call } from '../parse/index.js';
import type { Writer } from './context.js';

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

/** The one argument of `torch.Tensor(…)` or `x.new(…)`, which is data unless it is a `torch.Size`. */
export function sizesOrData(writer: Writer, { args: [only, ...others], keywords }: Call): string | undefined {
  if (only === undefined || only.type === 'starred' || others.length + keywords.length > 0) return undefined;
  const kind = writer.kind(only);
  if (isNumeric(kind) || kind.is === 'tensor' || (kind.is === 'list' && !kind.isClaimed)) return undefined;
  return `...${kind.isSize ? writer.present(only, 'items') : writer.file.call('sizesOrData', writer.value(only))}`;
}
