/** Python's `inspect`, for asking which parameters a function takes. */
import {
  Dict,
  type Dynamic,
  type Parameter as Declared,
  Signature,
  asTuple,
  isClass,
  isDefined,
  mro,
  signatureOf,
  typeName,
  unsupported,
} from '../core/index.js';
import { CONSTRUCTORS } from '../generated/constructors.js';
import { SimpleNamespace } from './types.js';

export const isclass = (value: unknown): boolean => isClass(value);
export const isfunction = (value: unknown): boolean => typeName(value) === 'function';

export const getmro = (Kind: Dynamic): Dynamic[] => asTuple(mro(Kind));
export const unwrap = (fn: Dynamic): Dynamic => (fn.__wrapped__ ? unwrap(fn.__wrapped__) : fn);

const EMPTY: Dynamic = Symbol("<class 'inspect._empty'>");
export { EMPTY as _empty };

export class Parameter {
  static readonly empty: Dynamic = EMPTY;
  static readonly POSITIONAL_ONLY = 'positional_only';
  static readonly POSITIONAL_OR_KEYWORD = 'positional';
  static readonly VAR_POSITIONAL = 'var_positional';
  static readonly KEYWORD_ONLY = 'keyword_only';
  static readonly VAR_KEYWORD = 'var_keyword';
  readonly name: string;
  readonly kind: string;

  constructor(
    private readonly declared: Declared,
    private readonly defaults: Record<string, unknown>,
  ) {
    Object.assign(this, Parameter);
    ({ name: this.name, kind: this.kind } = declared);
  }

  get default(): Dynamic {
    if (!this.declared.hasDefault) return EMPTY;
    return this.name in this.defaults ? this.defaults[this.name] : unsupported(`reading the default of ${this.name}`);
  }
}

/** A class without a constructor of its own has its base's. */
function ofClass(Kind: Dynamic): Signature | undefined {
  for (const one of mro(Kind)) {
    const own = Object.hasOwn(one.prototype, '__init__') ? signatureOf(one.prototype.__init__) : signatureOf(one);
    if (own) return own;
    if (!isDefined(one) && Object.hasOwn(CONSTRUCTORS, one.name))
      return new Signature(one.name, CONSTRUCTORS[one.name]);
  }
  return undefined;
}

export function signature(given: Dynamic): { parameters: Dict<string, Parameter> } {
  const fn = unwrap(given);
  const { parameters, defaults } =
    (isClass(fn) ? ofClass(fn) : signatureOf(fn)) ??
    unsupported(`the signature of ${fn.name}, which is not translated Python,`);
  return { parameters: new Dict(parameters.map((one) => [one.name, new Parameter(one, defaults)])) };
}

export function getfullargspec(fn: Dynamic): SimpleNamespace {
  const all = [...signature(fn).parameters.values()];
  const [args, [varargs], keywords, [varkw]] = [/^positional/, /^var_pos/, /^keyword/, /^var_key/].map((kinds) =>
    all.filter(({ kind }) => kinds.test(kind)),
  );
  const [defaults, named] = [args, keywords].map((some) => some.filter((one) => one.default !== EMPTY));
  return new SimpleNamespace({
    args: args.map(({ name }) => name),
    varargs: varargs?.name ?? null,
    varkw: varkw?.name ?? null,
    defaults: defaults.length > 0 ? asTuple(defaults.map((one) => one.default)) : null,
    kwonlyargs: keywords.map(({ name }) => name),
    kwonlydefaults: named.length > 0 ? new Dict(named.map((one) => [one.name, one.default])) : null,
  });
}
