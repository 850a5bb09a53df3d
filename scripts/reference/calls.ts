/** How things are called. Generated types lose the defaults, so ops and Python's parameter lists are read from their schemas. */
import { resolve } from 'node:path';
import { type Checker, type Signature, type Symbol, type Type, TypeFormatFlags } from 'typescript/sync';
import { isParameterDeclaration } from 'typescript/ast/is';
import type { Call } from '../../examples/playground/reference/entry.js';
import { isOperand } from '../../src/at/dispatch/convert.js';
import { callableOverloads, withForm } from '../../src/at/dispatch/declare.js';
import { type CallingForm, type Overload, parametersOf } from '../../src/at/dispatch/overload.js';
import type { Parameter } from '../../src/at/dispatch/schema.js';
import type { Declaration } from '../generate/declarations.js';
import { declaredSignatures, typeOf } from '../generate/python-signatures.js';
import { GIVEN_TYPES, resultType } from '../generate/types.js';

const DEFAULTS: Readonly<Record<string, string>> = {
  None: 'null',
  True: 'true',
  False: 'false',
  Mean: '1',
  long: 'int64',
};

function shown(parameter: Parameter, takesNumber = false): string {
  const { name, defaultText, isOptional } = parameter;
  const types = [
    typeOf({ ...parameter, isOptional: false }, GIVEN_TYPES),
    takesNumber && 'ScalarLike',
    isOptional && 'null',
  ];
  const fallback = defaultText === undefined ? '' : ` = ${DEFAULTS[defaultText] ?? defaultText}`;
  return `${name === 'self' ? 'input' : name}: ${types.filter(Boolean).join(' | ').replaceAll('readonly ', '')}${fallback}`;
}

function callOf(all: readonly Parameter[], result: string, takesNumbers?: boolean | string): Call {
  const part = (isKeywordOnly: boolean): string[] =>
    all.filter((one) => one.isKeywordOnly === isKeywordOnly).map((one) => shown(one, isOperand(one, takesNumbers)));
  return { parameters: part(false), keywords: part(true), result };
}

const opCalls = (overloads: readonly Overload[], form: CallingForm): Call[] =>
  overloads.map((one) =>
    callOf(parametersOf(one, form), resultType(one.schema.returns, true), one.definition.takesNumbers),
  );

export class Calls {
  /** By name, and by the id of the type `Values<Name>`. */
  private readonly lists = new Map<string | number | undefined, readonly Parameter[]>();
  /** By the name of the op's generated interface, or `Tensor.name` for a method. */
  private readonly ops = new Map<string, Call[]>();

  constructor(
    private readonly checker: Checker,
    declarations: readonly Declaration[],
  ) {
    for (const { exportName, overloads } of declarations) {
      const add = (key: string, chosen: readonly Overload[], isMethod: boolean, isInplace: boolean): unknown =>
        chosen.length > 0 && this.ops.set(key, opCalls(chosen, { isMethod, isInplace }));
      add(exportName, callableOverloads(overloads), false, false);
      add(`${exportName}_inplace`, withForm(overloads, 'function_', 'nn_'), false, true);
      add(`Tensor.${overloads[0].name}`, withForm(overloads, 'method'), true, false);
      add(`Tensor.${overloads[0].name}_`, withForm(overloads, 'inplace'), true, true);
    }
    const typeAt = (owner: Type, name: string): Type => checker.getTypeOfSymbol(owner.getProperty(name) as Symbol);
    const file = checker.getSymbolOfSourceFile(resolve('src/at/generated/python-signatures.ts')) as Symbol;
    const table = checker.getDeclaredTypeOfSymbol(checker.getExportsOfModule(file)[0]);
    for (const [name, parameters] of declaredSignatures())
      this.lists.set(name, parameters).set(typeAt(typeAt(table, name), 'values').id, parameters);
  }

  text(type: Type): string {
    return this.checker
      .typeToString(type, undefined, TypeFormatFlags.NoTruncation | TypeFormatFlags.UseAliasDefinedOutsideCurrentScope)
      .replace(/\b(Params|ParamGroup)<\{[^{}]*\}>/g, '$1');
  }

  /** The calls of an op, under one of the keys above. */
  ofOp(key: string): Call[] | undefined {
    return this.ops.get(key);
  }

  of(signature: Signature): Call {
    const call: Call = { parameters: [], keywords: [], result: this.text(signature.getReturnType()) };
    for (const parameter of signature.getParameters()) {
      const type = this.checker.getTypeOfSymbol(parameter);
      const source = parameter.valueDeclaration?.resolve()?.getText() ?? '';
      const list = this.lists.get(type.id) ?? this.lists.get(/: Values<'([\w.]+)'/.exec(source)?.[1]);
      const { parameters, keywords } = callOf(list ?? [], '');
      call.parameters.push(...(list ? parameters : [this.written(parameter, type)]));
      call.keywords.push(...keywords);
    }
    return call;
  }

  private written(parameter: Symbol, type: Type): string {
    const [node, name] = [
      parameter.valueDeclaration?.resolve(),
      parameter.name.replace(/^__\d+$/, 'options').replace(/^_/, ''),
    ];
    if (!node || !isParameterDeclaration(node)) return `${name}: ${this.text(type)}`;
    const { dotDotDotToken, questionToken, initializer } = node;
    const text = questionToken ? this.text(type).replace(/ \| undefined$/, '') : this.text(type);
    return `${dotDotDotToken ? '...' : ''}${name}${questionToken ? '?' : ''}: ${text}${initializer ? ` = ${initializer.getText()}` : ''}`;
  }
}
