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
    return this.name in this.defaults
      ? this.defaults[this.name]
      : unsupported('reading the default of an undecorated function');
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
