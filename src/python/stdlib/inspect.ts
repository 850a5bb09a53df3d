/** Python's `inspect`, for asking which parameters a function takes. */
import {
  Dict,
  type Dynamic,
  type Parameter as Declared,
  isClass,
  signatureOf,
  typeName,
  unsupported,
} from '../core/index.js';

export const isclass = (value: unknown): boolean => isClass(value);
export const isfunction = (value: unknown): boolean => typeName(value) === 'function';

const EMPTY = Symbol("<class 'inspect._empty'>");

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

export function signature(fn: Dynamic): { parameters: Dict<string, Parameter> } {
  if (fn.__wrapped__) return signature(fn.__wrapped__);
  const { parameters, defaults } =
    signatureOf(fn) ??
    signatureOf(fn.prototype?.__init__) ??
    unsupported(`the signature of ${fn.name}, which is not translated Python,`);
  return { parameters: new Dict(parameters.map((one) => [one.name, new Parameter(one, defaults)])) };
}
