import {
  INSPECT,
  NotImplementedError,
  type ScalarLike,
  Tensor,
  checkAssertion,
  keepNames,
  toNumber,
} from '../core/index.js';
import type { Binder } from '../dispatch/python-signature.js';
import type { Operand } from './formulas.js';
import { formattedBound } from './text.js';

/** The values that a parameter or a sample may have. Extend it, and override `check`. */
export class Constraint {
  /** Whether the values are separate points. */
  readonly is_discrete?: boolean = false;
  /** How many trailing dimensions make one value. */
  readonly event_dim?: number = 0;
  /** @internal The name that the built-in constraints of one family share. */
  declare readonly kind?: string;

  /** Whether each event in `value` is allowed. */
  check(_value: Tensor): Tensor {
    throw new NotImplementedError(`${this.constructor.name} does not implement check`);
  }

  toString(): string {
    return `${this.kind ?? this.constructor.name.replace(/^_/, '')}()`;
  }

  /** @internal */
  [INSPECT]?(): string {
    return this.toString();
  }
}

keepNames({ Constraint });

export type Constraints = readonly Constraint[];

export const eventDimOf = (constraint: Constraint): number => constraint.event_dim ?? 0;

export const isConstraint = (value: unknown): value is Constraint => typeof Object(value).check === 'function';

export function builtIn<Members extends Partial<Constraint>>(kind: string, members: Members): Constraint & Members {
  return Object.defineProperties(
    Object.assign(new Constraint(), { kind }),
    Object.getOwnPropertyDescriptors(members),
  ) as Constraint as Constraint & Members;
}

/** Makes constraints of one kind. It stands for a Python class, so it may be called with `new` as well. */
export interface Family<Given extends unknown[], Made> {
  (...values: Given): Constraint & Made;
  new (...values: Given): Constraint & Made;
}

export function family<Given extends unknown[], Args, Made extends Partial<Constraint>>(
  kind: string,
  bind: Binder<Args>,
  make: (args: Args) => Made,
): Family<Given, Made> {
  function construct(...values: Given): Constraint & Made {
    return builtIn(kind, make(bind(values)));
  }
  return Object.assign(construct, { kind }) as unknown as Family<Given, Made>;
}

type Comparison = 'gt' | 'ge' | 'lt' | 'le';

export type Bounded<Name extends string> = Partial<Constraint> & { readonly [Key in Name]: Operand };

/** The members of a constraint that compares each element with one bound or two. */
export function bounded<Name extends string>(
  bounds: Record<Name, Tensor | ScalarLike>,
  comparisons: Record<Name, Comparison>,
  is_discrete = false,
): Bounded<Name> {
  const names = Object.keys(comparisons) as Name[];
  const plain = names.map((name) => [name, bounds[name] instanceof Tensor ? bounds[name] : toNumber(bounds[name])]);
  return {
    ...Object.fromEntries(plain),
    is_discrete,
    check(value: Tensor): Tensor {
      const tests = names.map((name) => value[comparisons[name]](bounds[name] as Tensor));
      if (is_discrete) tests.push(value.remainder(1).eq(0));
      return tests.reduce((all, one) => all.logical_and(one));
    },
    toString(this: Constraint): string {
      return `${this.kind}(${names.map((name) => `${name}=${formattedBound(bounds[name])}`).join(', ')})`;
    },
  };
}

export function checkDim(dim: number, { ndim }: Tensor, name: string): void {
  checkAssertion(dim >= -ndim && dim < ndim, `dim ${dim} out of range for ${name} with ${ndim} dimensions`);
}

/** The length of each of `parts`, which is 1 unless given. */
export function lengthsOf(parts: readonly unknown[], given: readonly number[] | null, name: string): number[] {
  const lengths = [...(given ?? parts.map(() => 1))];
  checkAssertion(lengths.length === parts.length, `lengths (${lengths.length}) must match ${name} (${parts.length})`);
  return lengths;
}
