import type { PythonSignatures } from '../generated/python-signatures.js';
import { coerced } from './python-values.js';
import { type Parameter, parseSchema } from './schema.js';
import { type Arguments, Signature, isKeywords, mismatchError } from './signature.js';

export type SignatureName = keyof PythonSignatures;
/** Each way to pass a signature's arguments: by position, then with keywords from each position on. */
export type Values<Name extends SignatureName, Flag = boolean> = PythonSignatures<Flag>[Name]['values'];
/** A signature's arguments by name, with the defaults filled in. */
export type Bound<Name extends SignatureName> = PythonSignatures[Name]['bound'];

/** Binds a call's values. `caller` is the name that errors give. */
export type Binder<Result> = (values: readonly unknown[], caller?: string) => Result;

/** Reads a parameter list, which may span lines. */
export function parseParameters(text: string): readonly Parameter[] {
  return parseSchema(`f(${text.replace(/\s+/g, ' ').trim()}) -> ()`).parameters;
}

function bindCoerced(
  parsed: Signature,
  parameters: readonly Parameter[],
  values: readonly unknown[],
  keywords: Arguments | null,
): Arguments | null {
  const fitted = (value: unknown, parameter?: Parameter): unknown =>
    parameter && !(parameter.isOptional && value === null) ? coerced(value, parameter.type) : value;
  const named = Object.entries(keywords ?? {}).map(([key, value]) => [
    key,
    fitted(
      value,
      parameters.find(({ name }) => name === key),
    ),
  ]);
  return parsed.bind(
    values.map((value, i) => fitted(value, parameters[i])),
    values.length,
    Object.fromEntries(named),
    true,
  );
}

/** `signature` for a parameter list that has no generated type. */
export function binderOf(name: string, text: string): Binder<Record<string, unknown>> {
  let parameters: Parameter[] | undefined;
  let parsed: Signature | undefined;
  return (values, caller = name) => {
    parameters ??= parseParameters(text).map((one) => ({ ...one, type: one.type.replace(/<.*>/, '') }));
    parsed ??= new Signature(parameters);
    const last = values[values.length - 1];
    const keywords = isKeywords(last) ? last : null;
    const count = values.length - (keywords === null ? 0 : 1);
    const bound =
      parsed.bind(values, count, keywords, true) ?? bindCoerced(parsed, parameters, values.slice(0, count), keywords);
    if (bound === null) throw mismatchError(caller, [parsed], values.slice(0, count), keywords ?? {});
    return bound;
  };
}

/**
 * The parameters of a constructor, method or function that is no op, in a schema's words. `npm run generate` finds the
 * call in the source, so both arguments are literals. `Any<Module>` is checked as `Any` and typed as `Module`.
 */
export function signature<Name extends SignatureName>(name: Name, text: string): Binder<Bound<Name>> {
  return binderOf(name, text) as Binder<Bound<Name>>;
}

/** A function that takes its arguments as Python does. */
export function withSignature<Name extends SignatureName, Result>(
  name: Name,
  text: string,
  body: (args: Bound<Name>) => Result,
): (...values: Values<Name>) => Result {
  const bind = signature(name, text);
  return (...values) => body(bind(values));
}
