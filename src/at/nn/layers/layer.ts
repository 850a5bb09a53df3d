/** What the built-in modules share: binding their arguments, keeping them as attributes, and printing them. */
import { type DType, type Device, type Shape, type Tensor, checkValue, keepNames } from '../../core/index.js';
import { parseDefault } from '../../dispatch/convert.js';
import { withDefaultDevice } from '../../dispatch/meta.js';
import {
  type Bound,
  type SignatureName,
  type Values,
  binderOf,
  parseParameters,
} from '../../dispatch/python-signature.js';
import { empty } from '../../generated/namespaces/torch.js';
import * as init from '../init.js';
import { classOf, fieldsOf } from '../members.js';
import { Module } from '../module.js';
import { Parameter } from '../parameter.js';
import { formatSetting } from '../repr.js';
import type { OptionalMembers } from './optional.js';

/** Arguments that are no attributes, or are attributes of another kind. */
type Unkept = 'bias' | 'device' | 'dtype' | 'size_average' | 'reduce' | 'weight' | 'pos_weight' | `_${string}`;
const UNKEPT = /^(bias|device|dtype|size_average|reduce|weight|pos_weight|_.*)$/;

export class BuiltIn extends Module {
  /** @internal The parameters of `forward`, unless it binds its own. */
  static readonly inputs: string = 'Tensor input';
  /** @internal The number of spatial dimensions, in a family such as Conv1d to Conv3d. */
  static readonly rank: number = 0;

  /** @internal */
  protected get rank(): number {
    return (classOf(this) as typeof BuiltIn).rank;
  }

  /** @internal Checks the arguments and makes the parameters. It runs before field initialisers, so fields are `declare`d. */
  protected build(_args: object): void {}
}

type Optional<Name> = Name extends keyof OptionalMembers ? OptionalMembers[Name] : unknown;

export interface LayerClass<Name extends SignatureName, Members = unknown> extends Omit<typeof BuiltIn, 'prototype'> {
  new (...values: Values<Name>): BuiltIn & Omit<Bound<Name>, Unkept> & Members;
}

/**
 * The base of a module whose constructor takes `parameters`. `printed` lists its printed form: `name` for a bare value,
 * `name=` for one with its name, `name='` for a quoted one, and `name?` for one that is left out at its default.
 */
export function layer<Name extends SignatureName>(
  name: Name,
  parameters: string,
  printed = '',
): LayerClass<Name, Optional<Name>> {
  const bind = binderOf(name, parameters);
  class Configured extends BuiltIn {
    constructor(...values: unknown[]) {
      super();
      const args = bind(values, `new ${new.target.name}`);
      for (const [key, value] of Object.entries(args)) if (!UNKEPT.test(key)) fieldsOf(this)[key] = value;
      withDefaultDevice((args.device ?? null) as Device | null, () => this.build(args));
    }

    override extra_repr(): string {
      return describe(this, parameters, printed);
    }
  }
  return Configured as unknown as LayerClass<Name, Optional<Name>>;
}

function describe(module: Module, parameters: string, printed: string): string {
  const declared = new Map(parseParameters(parameters).map((parameter) => [parameter.name, parameter]));
  const entries = Array.from(printed.matchAll(/(\w+)([=?]?)('?)/g), ([, name, mark, quote]) => {
    const held = fieldsOf(module)[name];
    const value = name === 'bias' ? Boolean(held) : held;
    const { type = '', defaultText = 'None' } = declared.get(name) ?? {};
    if (mark === '?' && [value].flat().every((item) => item === parseDefault(defaultText))) return '';
    return `${mark ? `${name}=` : ''}${quote}${formatSetting(value, type.startsWith('float'))}${quote}`;
  });
  return entries.filter(Boolean).join(', ');
}

type Forward = (this: Module, ...values: unknown[]) => unknown;

/** Keeps the classes' names, and makes each plain `forward` check its inputs and take keywords. */
export function publish(classes: Readonly<Record<string, abstract new (...values: never) => unknown>>): void {
  keepNames(classes);
  for (const [name, kind] of Object.entries(classes)) {
    const forward = kind.prototype.forward as Forward;
    if (forward.length === 0) continue;
    const bind = binderOf(`${name}.forward`, (kind as typeof BuiltIn).inputs);
    const checked: Forward = function (...values) {
      return forward.apply(this, Object.values(bind(values)));
    };
    Object.defineProperty(kind.prototype, 'forward', { value: checked, writable: true, configurable: true });
  }
}

/** A parameter that `reset_parameters` has yet to fill. */
export function newParameter(sizes: Shape, dtype: DType | null): Parameter {
  return new Parameter(empty(sizes, { dtype }));
}

/** A size for each of `count` dimensions, from one for all or a list. */
export function perDimension(value: number | readonly number[], count: number): readonly number[] {
  return typeof value === 'number' ? Array.from({ length: count }, () => value) : value;
}

export function checkRank(input: Tensor, ...ranks: number[]): void {
  checkValue(ranks.includes(input.ndim), () => `expected ${ranks.join('D or ')}D input (got ${input.ndim}D input)`);
}

/** Uniform within `±1 / sqrt(fan)`. */
export function resetUniform(parameters: readonly (Tensor | null)[], fan: number): void {
  const bound = fan > 0 ? 1 / Math.sqrt(fan) : 0;
  for (const parameter of parameters) if (parameter) init.uniform_(parameter, -bound, bound);
}

/** How linear and convolutional layers start. */
export function resetAffine(weight: Tensor, bias: Tensor | null): void {
  init.kaiming_uniform_(weight, { a: Math.sqrt(5) });
  resetUniform([bias], init._calculate_fan_in_and_fan_out(weight)[0]);
}
