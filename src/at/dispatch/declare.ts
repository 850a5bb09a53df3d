// Declaring an op changes nothing else, so bundlers leave out the ops that nothing uses.
import { Tensor, checkType } from '../core/index.js';
import type { Schemas } from '../generated/schemas.js';
import { call } from './call.js';
import { type CallingForm, type Definition, type Form, Overload, parametersOf } from './overload.js';
import { type Arguments, Signature, isKeywords, mismatchError } from './signature.js';

type Declared<Text extends keyof Schemas> = Definition<Schemas[Text]['args'], Schemas[Text]['result']>;

/** An overload of an ATen op. Its argument types are generated from the schema. */
export function aten<Text extends keyof Schemas>(schema: Text, definition: Declared<Text>): Overload {
  return atenOf(schema, definition);
}

/** `aten` for a family of ops whose schemas are built at run time, and whose argument types are therefore spelled out. */
export function atenOf<Args, Result = Tensor>(schema: string, definition: Definition<Args, Result>): Overload {
  return new Overload(schema, definition as Definition<Arguments, unknown>, true);
}

/** A signature that PyTorch has in Python alone. It is not in `at.ops.aten`. */
export function python<Text extends keyof Schemas>(schema: Text, definition: Declared<Text>): Overload {
  return pythonOf(schema, definition);
}

/** `python` for a family, as `atenOf` is to `aten`. */
export function pythonOf<Args, Result = Tensor>(schema: string, definition: Definition<Args, Result>): Overload {
  return new Overload(schema, definition as Definition<Arguments, unknown>, false);
}

export type OpFunction = (...values: unknown[]) => unknown;

export const FUNCTION: CallingForm = { isMethod: false, isInplace: false };
export const INPLACE_FUNCTION: CallingForm = { isMethod: false, isInplace: true };

/** A function that picks the first overload to fit its arguments. */
export function entryPoint(name: string, overloads: readonly Overload[], form: CallingForm): OpFunction {
  const { isMethod, isInplace } = form;
  let signatures: Signature[] | undefined;
  return function (this: unknown, ...values) {
    signatures ??= overloads.map((one) => new Signature(parametersOf(one, form), one.definition.takesNumbers));
    if (isMethod && !(this instanceof Tensor)) checkType(false, `${name}() must be called on a Tensor`);
    const last = values.length > 0 ? values[values.length - 1] : undefined;
    const keywords = isKeywords(last) ? last : null;
    const count = keywords === null ? values.length : values.length - 1;
    // Python's reading of every overload comes before ATen's, in which keyword-only arguments have positions too.
    for (let reading = 0; reading < 2; reading++) {
      for (let i = 0; i < overloads.length; i++) {
        const args = signatures[i].bind(values, count, keywords, reading === 1);
        if (args === null) continue;
        if (isMethod) args[overloads[i].schema.selfName] = this;
        return call(overloads[i], args, isInplace);
      }
    }
    throw mismatchError(name, signatures, values.slice(0, count), keywords ?? {});
  };
}

const declared = new WeakMap<object, readonly Overload[]>();

/** The overloads behind a value that `op` returned, or behind an overload of `at.ops.aten`. */
export function overloadsOf(value: unknown): readonly Overload[] | undefined {
  return declared.get(value as object);
}

export function standingFor(overloads: readonly Overload[], entry: OpFunction): OpFunction {
  declared.set(entry, overloads);
  return entry;
}

export function withForm(overloads: readonly Overload[], ...wanted: Form[]): Overload[] {
  return overloads.filter(({ forms }) => wanted.some((form) => forms.includes(form)));
}

/** The overloads that the function returned by `op` takes: the public ones where there are any. */
export function callableOverloads(overloads: readonly Overload[]): readonly Overload[] {
  const visible = withForm(overloads, 'function', 'nn');
  return visible.length > 0 ? visible : overloads;
}

/** Declares an op from its overloads, which are tried in order. Returns its function. */
export function op<Signatures>(...overloads: Overload[]): Signatures {
  const { name } = overloads[0];
  const entry = entryPoint(name.replace(/^(nn|windows|autograd)_/, ''), callableOverloads(overloads), FUNCTION);
  return standingFor(overloads, entry) as Signatures;
}

/** Declares another name for an op, with its forms or with the given ones. */
export function alias<Signatures>(name: string, original: unknown, forms?: readonly Form[]): Signatures {
  const overloads = overloadsOf(original);
  if (overloads === undefined) throw new SyntaxError(`the op that ${name} stands for is not declared yet`);
  return op(
    ...overloads.map(({ text, definition, isAten, forms: own }) => {
      const kept = own.length > 0 ? (forms ?? own) : own;
      return new Overload(text, { ...definition, forms: kept }, isAten && !name.startsWith('nn_'), name);
    }),
  );
}

/** The in-place function of an op, such as `at.relu_`. */
export function inplaceFunction<Signatures>(original: unknown): Signatures {
  const overloads = withForm(overloadsOf(original) ?? [], 'function_', 'nn_');
  return entryPoint(`${overloads[0].name}_`, overloads, INPLACE_FUNCTION) as Signatures;
}
