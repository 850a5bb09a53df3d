/** Binds a node to its ATen overload once, so that a run converts only the arguments that change. */
import { call } from '../dispatch/call.js';
import { MISMATCH, converterOf, parseDefault } from '../dispatch/convert.js';
import { overloadsOf } from '../dispatch/declare.js';
import { type Overload, parametersOf } from '../dispatch/overload.js';
import { type Arguments } from '../dispatch/signature.js';
import { typeName } from '../core/index.js';
import { atenPackets } from '../generated/packets.js';
import { checkIntact, quote } from '../io/refusal.js';
import { type Frame } from '../memory/index.js';

/** One argument of a node. */
export interface Operand {
  /** Empty for one that goes by its position. */
  readonly name: string;
  readonly isConstant: boolean;
  readonly value?: unknown;
  read(frame: Frame): unknown;
}

/** A few ops that share a definition differ in what ATen calls their first tensor. */
export function parameterName({ schema }: Overload, atenName: string): string {
  const isOwn = schema.parameters.some(({ name }) => name === atenName);
  return !isOwn && (atenName === 'self' || atenName === 'x') ? (schema.selfName ?? atenName) : atenName;
}

/** `target` is such as `add.Tensor`. Gives null where there is no such overload. */
export function bindAten(target: string, operands: readonly Operand[]): ((frame: Frame) => unknown) | null {
  const [name, key] = target.split('.');
  const packet = atenPackets[name];
  if (packet?.out !== undefined && operands.some((operand) => operand.name === 'out')) {
    return (frame) => packet(Object.fromEntries(operands.map((operand) => [operand.name, operand.read(frame)])));
  }
  const [overload] = overloadsOf(packet?.[key]) ?? [];
  if (overload === undefined) return null;

  const isInplace = name !== overload.name;
  const parameters = parametersOf(overload, { isMethod: false, isInplace });
  const given = new Map(
    operands.map((operand, i) => [parameterName(overload, operand.name || (parameters[i]?.name ?? '')), operand]),
  );
  for (const one of given.keys()) {
    checkIntact(
      parameters.some((parameter) => parameter.name === one),
      `aten.${target} has no argument ${quote(one)}`,
    );
  }
  const constants: Arguments = {};
  const variables: ((args: Arguments, frame: Frame) => void)[] = [];
  for (const parameter of parameters) {
    const convert = converterOf(parameter, overload.definition.takesNumbers);
    const set = (args: Arguments, value: unknown): void => {
      const converted = convert(value);
      if (converted === MISMATCH)
        checkIntact(false, `aten.${target} takes ${parameter.type} ${parameter.name}, not ${typeName(value)}`);
      args[parameter.name] = converted;
    };
    const operand = given.get(parameter.name);
    if (operand === undefined) set(constants, parseDefault(parameter.defaultText ?? 'None'));
    else if (operand.isConstant) set(constants, operand.value);
    else {
      constants[parameter.name] = null;
      variables.push((args, frame) => set(args, operand.read(frame)));
    }
  }
  return (frame) => {
    const args = { ...constants };
    for (const fill of variables) fill(args, frame);
    return call(overload, args, isInplace);
  };
}
