import type { Backward } from '../autograd/derivative.js';
import type { Tensor } from '../core/index.js';
import { type Parameter, type Schema, parseSchema } from './schema.js';
import type { Arguments } from './signature.js';

/**
 * The ways in which an overload can be called, beside `at.ops.aten`.
 *
 * - `function`: `at.name`, or `at.linalg.name` for `linalg_name`; likewise `special_`, `fft_`, `windows_`, `autograd_` and `nn_`.
 * - `nn`: `at.nn.functional.name`.
 * - `method`, `property`: `tensor.name()`, `tensor.name`.
 * - `inplace`: `tensor.name_()`. `function_` and `nn_` give `at.name_` and `at.nn.functional.name_`.
 *   Each of these adds `at.ops.aten.name_`, and `aten_` adds that alone.
 * - `out`: the function takes an `out` keyword.
 */
export type Form = 'function' | 'nn' | 'method' | 'property' | 'inplace' | 'function_' | 'nn_' | 'aten_' | 'out';

/** A name for each dimension; null matches any. */
export type Names = readonly (string | null)[];

export interface Definition<Args, Result> {
  /** Defaults to `['function']`. With `[]`, the overload is in `at.ops.aten` alone. */
  readonly forms?: readonly Form[];
  /**
   * Checks the arguments and computes. In an in-place call `target` is `self`: the body may write into it and return
   * it, once every check has passed. Any other result is checked against `self` and copied there.
   */
  forward(args: Args, target: Tensor | undefined): Result;
  /**
   * The derivatives, or `null` where no gradient flows. An op that leaves this out is a composite: autograd records
   * the ops that its body calls, so that body must not use primitives.
   */
  readonly backward?: Backward<Args, Result> | null;
  /** Whether only the first result is differentiable, the others being by-products such as statistics. */
  readonly firstResultOnly?: boolean;
  /** The name of its `grad_fn`, where that is not `NameBackward0`. */
  readonly node?: string | ((args: Args) => string);
  /** Whether Python numbers may stand for its Tensor arguments, or the name of the only one for which they may. */
  readonly takesNumbers?: boolean | string;
  /** Further ATen overloads that this one serves, such as `Scalar` beside `Tensor`. */
  readonly also?: readonly string[];
  /** Whether the body deals with conjugate and negative views itself, as view ops do. */
  readonly takesLazyViews?: boolean;
  /** Whether `out` may have any dtype that the result can be cast to. Otherwise it must have the result's. */
  readonly castsToOut?: boolean;
  /** Whether it is pointwise: its tensors broadcast together, which the legacy switches look at. */
  readonly broadcasts?: boolean;
  /** Checks on `out` that come before the computation. */
  checkOut?(args: Args, out: Result): void;
  /** Whether the body is the user's. A mode passes such a call on whole, and the tensors that it makes are no temporaries. */
  readonly runsUserCode?: boolean;
  /** Whether the body deals with dimension names itself. */
  readonly takesNames?: boolean;
  /** The result's dimension names. An op with neither this nor `takesNames` refuses named tensors. */
  names?(args: Args): Names;
}

const nameIn = (schema: string): string => schema.slice(0, schema.search(/[.(]/));

/** One schema with its definition. The schema is parsed on first use, to keep importing fast. */
export class Overload {
  readonly forms: readonly Form[];
  private parsed: ParsedOverload | null = null;
  private label: string | null = null;

  constructor(
    readonly text: string,
    readonly definition: Definition<Arguments, unknown>,
    readonly isAten: boolean,
    readonly name: string = nameIn(text),
  ) {
    this.forms = definition.forms ?? ['function'];
  }

  /** The op's name in the schema. An alias has another `name`. */
  get schemaName(): string {
    return nameIn(this.text);
  }

  get overloadName(): string {
    return /^\w+\.(\w+)/.exec(this.text)?.[1] ?? 'default';
  }

  get schema(): ParsedOverload {
    return (this.parsed ??= analyse(parseSchema(this.text)));
  }

  nodeName(args: Arguments): string {
    const { node } = this.definition;
    if (typeof node === 'function') return node(args);
    const pascal = (): string =>
      this.schemaName.replace(/(?:^_*|_+)([a-z\d])/g, (_, letter: string) => letter.toUpperCase());
    return (this.label ??= node ?? `${pascal()}Backward0`);
  }
}

export interface ParsedOverload extends Schema {
  /** The parameters that may hold tensors. */
  readonly tensorNames: readonly string[];
  /** The parameter that a method's receiver fills. */
  readonly selfName: string;
  /** The fields of a named tuple result. */
  readonly fieldNames: readonly string[] | null;
}

function analyse(schema: Schema): ParsedOverload {
  const tensorNames = schema.parameters.filter(({ type }) => type.includes('Tensor')).map(({ name }) => name);
  const fieldNames = schema.returns.flatMap(({ name }) => name ?? []);
  return {
    ...schema,
    tensorNames,
    selfName: tensorNames.includes('self') ? 'self' : tensorNames[0],
    fieldNames: fieldNames.length > 1 && fieldNames.length === schema.returns.length ? fieldNames : null,
  };
}

export interface CallingForm {
  readonly isMethod: boolean;
  readonly isInplace: boolean;
}

const keyword = (name: string, type: string, defaultText: string): Parameter => ({
  name,
  type,
  defaultText,
  isOptional: defaultText === 'None',
  isKeywordOnly: true,
});

/** The parameters that the caller fills: the schema's, less a method's receiver, plus those that Python adds. */
export function parametersOf({ schema, forms }: Overload, { isMethod, isInplace }: CallingForm): Parameter[] {
  const parameters = schema.parameters.filter(({ name }) => !isMethod || name !== schema.selfName);
  if (schema.isFactory) parameters.push(keyword('requires_grad', 'bool', 'False'), keyword('names', 'str?[]', 'None'));
  if (forms.includes('out') && !isMethod && !isInplace) {
    const isSingle = schema.returns.length === 1 && schema.returns[0].type === 'Tensor';
    parameters.push(keyword('out', isSingle ? 'Tensor' : 'Tensor[]', 'None'));
  }
  return parameters;
}
