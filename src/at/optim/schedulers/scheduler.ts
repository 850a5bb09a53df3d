import {
  KeyError,
  NotImplementedError,
  checkType,
  checkValue,
  isPlainObject,
  keepNames,
  typeName,
} from '../../core/index.js';
import { inOrder, numeric, plain } from '../../dispatch/python-values.js';
import { Optimizer, type ParamGroup } from '../optimizer.js';

/** Any optimizer, whatever its options. */
export interface Scheduled {
  readonly defaults: object;
  readonly param_groups: ParamGroup<{ lr: number }>[];
}

export type SchedulerStateDict = Record<string, unknown>;

/** A factor as a function of the number of the step or cycle. */
export type StepFunction = (step: number) => number;

export function checkOptimizer(optimizer: Scheduled): void {
  checkType(optimizer instanceof Optimizer, () => `${typeName(optimizer)} is not an Optimizer`);
}

export const ratesOf = ({ param_groups }: Scheduled): number[] => param_groups.map(({ lr }) => numeric(lr));

/** The argument of a `step`, which may be a keyword, a whole float or `None`. */
export const stepArgument = <Value>(name: string, given: Value): Value | undefined =>
  numeric(inOrder(name, given)[0] ?? undefined);

/** One value for each parameter group, from one for all or a list. */
export function perGroup<Value>(
  optimizer: Scheduled,
  given: Value | readonly Value[],
  mismatch: (groups: number, got: number) => string,
): Value[] {
  checkOptimizer(optimizer);
  const groups = optimizer.param_groups;
  if (!Array.isArray(given)) return groups.map(() => given as Value);
  checkValue(given.length === groups.length, () => mismatch(groups.length, given.length));
  return [...given];
}

/** What all schedulers have: an optimizer, and a state that is their other fields, under PyTorch's names. */
export abstract class Scheduler {
  readonly optimizer: Scheduled;
  /** How many steps have been taken, less one for the constructor's own. */
  last_epoch = 0;
  /** @internal */
  _last_lr: number[] = [];

  constructor(optimizer: Scheduled) {
    checkOptimizer(optimizer);
    this.optimizer = optimizer;
  }

  /** The rates that the last step set, one for each parameter group. */
  get_last_lr(): number[] {
    this.begin();
    return [...this._last_lr];
  }

  /** Everything but the optimizer and functions. PyTorch's scheduler of the same kind can load it. */
  state_dict(): SchedulerStateDict {
    this.begin();
    const saved = (value: unknown): unknown => {
      if (Array.isArray(value)) return value.map(saved);
      return value instanceof Scheduler ? value.state_dict() : typeof value === 'function' ? null : value;
    };
    const fields = Object.entries(this).filter(([name]) => name !== 'optimizer');
    return Object.fromEntries(fields.map(([name, value]) => [name, saved(value)]));
  }

  /** Takes the state from `state_dict()`, ours or PyTorch's. The rates themselves come with the optimizer's. */
  load_state_dict(given: SchedulerStateDict | ReadonlyMap<string, unknown>): void {
    const state_dict = plain<SchedulerStateDict>(inOrder('state_dict', given)[0]);
    this.begin();
    const restored = (own: unknown, saved: unknown): unknown => {
      if (own instanceof Scheduler) own.load_state_dict(saved as SchedulerStateDict);
      if (own instanceof Scheduler || typeof own === 'function') return own;
      if (isPlainObject(own)) return plain(saved as object);
      return Array.isArray(own) && Array.isArray(saved) ? saved.map((item, i) => restored(own[i], item)) : saved;
    };
    const fields = this as Record<string, unknown>;
    for (const name of Object.keys(fields)) {
      if (name !== 'optimizer' && Object.hasOwn(state_dict, name))
        fields[name] = restored(fields[name], state_dict[name]);
    }
  }

  /** @internal Takes a first step that was put off. */
  protected begin(): void {}
}

/** The schedulers that owe their first step, each with what makes its groups' rates plain fields again. */
const putOff = new WeakMap<Scheduler, () => void>();

/** The base of the schedulers that follow a count of steps. A subclass overrides `get_lr`. */
export class LRScheduler extends Scheduler {
  /** Each group's rate before any scheduling. */
  base_lrs: number[];
  /** @internal */
  _step_count = 0;
  /** @internal Whether this is the constructor's step. */
  _is_initial = false;

  constructor(optimizer: Scheduled, last_epoch?: number);
  /** @internal `settings` are fields that the first step needs. */
  constructor(optimizer: Scheduled, last_epoch: number, settings: object);
  constructor(optimizer: Scheduled, given?: number, settings?: object) {
    const [first, last_epoch = -1] = inOrder('optimizer last_epoch', optimizer, given);
    optimizer = first;
    super(optimizer);
    this.base_lrs = optimizer.param_groups.map((group, i) => {
      if (last_epoch === -1) group.initial_lr ??= numeric(group.lr);
      if (group.initial_lr !== undefined) return numeric(group.initial_lr) as number;
      throw new KeyError(
        `param 'initial_lr' is not specified in param_groups[${i}] when resuming scheduler with last_epoch >= 0.\n` +
          "This typically happens when:\n1. You're trying to resume training from a checkpoint but haven't properly " +
          "loaded the optimizer state\n2. You're using last_epoch >= 0 for a fresh training run (not recommended)",
      );
    });
    Object.assign(this, settings, { last_epoch });
    if (settings === undefined) this.putOffFirstStep();
    else this._initial_step();
  }

  /** A user's subclass cannot set its fields before `super`, so its first step waits until a rate is wanted. */
  private putOffFirstStep(): void {
    const groups = [...this.optimizer.param_groups];
    const rates = ratesOf(this.optimizer);
    for (const group of groups) {
      Object.defineProperty(group, 'lr', {
        get: () => {
          this.begin();
          return group.lr;
        },
        set: (value: number) => {
          this.begin();
          group.lr = value;
        },
      });
    }
    putOff.set(this, () =>
      groups.forEach((group, i) => Object.defineProperty(group, 'lr', { value: rates[i], writable: true })),
    );
  }

  /** @internal */
  protected override begin(): void {
    putOff.get(this)?.();
    if (!putOff.delete(this)) return;
    this._initial_step();
  }

  /** @internal */
  _initial_step(): void {
    this._step_count = 0;
    this._is_initial = true;
    this.step();
    this._is_initial = false;
  }

  /** The rate of each parameter group at step `last_epoch`. */
  get_lr(): number[] {
    throw new NotImplementedError(`${this.constructor.name} does not define get_lr()`);
  }

  /** @internal The rates from `base_lrs` alone, where `get_lr` builds on the current ones. */
  protected closedForm(): number[] {
    return this.get_lr();
  }

  /** Sets the next step's rates, or those of step `epoch`. Call it after the optimizer's `step`. */
  step(epoch?: number): void {
    this.begin();
    epoch = stepArgument('epoch', epoch);
    checkType(epoch === undefined || typeof epoch === 'number', `step(): argument 'epoch' must be a number`);
    this._step_count++;
    this._update_lr(epoch);
  }

  /** @internal */
  _update_lr(epoch?: number): void {
    this.last_epoch = epoch ?? this.last_epoch + 1;
    const rates = Array.from(epoch === undefined ? this.get_lr() : this.closedForm(), numeric);
    const groups = this.optimizer.param_groups;
    checkValue(
      rates.length === groups.length,
      `got ${rates.length} learning rates for ${groups.length} parameter groups`,
    );
    groups.forEach((group, i) => (group.lr = rates[i]));
    this._last_lr = rates;
  }
}

keepNames({ LRScheduler });
