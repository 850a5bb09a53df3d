import { checkType, checkValue, keepNames } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { inOrder, listed } from '../../dispatch/python-values.js';
import { ReduceLROnPlateau } from './plateau.js';
import { LRScheduler, type Scheduled, Scheduler, ratesOf } from './scheduler.js';

/** A scheduler that can be part of another. */
export type Schedule = LRScheduler | SequentialLR | ChainedScheduler;

function checkParts(name: string, schedulers: readonly Schedule[], optimizer: Scheduled): void {
  schedulers.forEach((scheduler: unknown, i) => {
    checkType(scheduler instanceof Scheduler, `${name} at index ${i} should have \`optimizer\` as its attribute.`);
    checkValue(
      !(scheduler instanceof ReduceLROnPlateau),
      `${name} does not support \`ReduceLROnPlateau\` scheduler as it requires additional kwargs to be specified when ` +
        `calling \`step\`, but got one at index ${i} in the given schedulers sequence.`,
    );
    checkValue(
      scheduler.optimizer === optimizer,
      () =>
        `${name} expects all schedulers to belong to the same optimizer, but got scheduler ${scheduler.constructor.name} ` +
        `at index ${i} has ${scheduler.optimizer}, which is different from ${optimizer.constructor.name}.`,
    );
  });
}

/** Takes back the step that each part took when it was made. */
function undoFirstStep(scheduler: Schedule): void {
  if (scheduler instanceof LRScheduler) scheduler.last_epoch--;
  else scheduler._schedulers.forEach(undoFirstStep);
}

const bindSequential = signature('SequentialLR', 'Any[]<Schedule[]> schedulers, int[] milestones, int last_epoch=-1');

/** Follows each scheduler in turn, and changes to the next at each milestone. */
export class SequentialLR extends Scheduler {
  /** @internal */
  readonly _schedulers: readonly Schedule[];
  /** @internal */
  readonly _milestones: readonly number[];

  constructor(optimizer: Scheduled, ...values: Values<'SequentialLR'>) {
    [optimizer, ...values] = inOrder('optimizer', optimizer, ...values);
    super(optimizer);
    const { schedulers, milestones, last_epoch } = bindSequential(values);
    checkValue(schedulers?.length > 0, 'SequentialLR expects at least one scheduler, but got no scheduler.');
    checkParts('SequentialLR', schedulers, optimizer);
    checkValue(
      milestones.length === schedulers.length - 1,
      'Sequential Schedulers expects number of schedulers provided to be one more than the number of milestone points, ' +
        `but got number of schedulers ${schedulers.length} and the number of milestones to be equal to ${milestones.length}`,
    );
    this._schedulers = [...schedulers];
    this._milestones = milestones;
    this.last_epoch = last_epoch + 1;
    for (const group of optimizer.param_groups) group.lr = group.initial_lr as number;
    undoFirstStep(this);
    this._initial_step();
  }

  private activeAt(epoch: number): Schedule {
    return this._schedulers[this._milestones.filter((milestone) => milestone <= epoch).length];
  }

  /** @internal */
  _initial_step(): void {
    this.activeAt(0)._initial_step();
    this._last_lr = ratesOf(this.optimizer);
  }

  /** @internal */
  _update_lr(epoch: number): void {
    this.last_epoch = epoch;
    this.activeAt(epoch)._update_lr(epoch);
  }

  /** Sets the next step's rates. */
  step(): void {
    const active = this.activeAt(++this.last_epoch);
    if (this._milestones.includes(this.last_epoch)) active._update_lr(0);
    else active.step();
    this._last_lr = ratesOf(this.optimizer);
  }
}

/** Steps several schedulers together, each on the rates that the one before has set. */
export class ChainedScheduler extends Scheduler {
  /** @internal */
  readonly _schedulers: readonly Schedule[];

  constructor(schedulers: readonly Schedule[], optimizer?: Scheduled | { optimizer?: Scheduled | null } | null) {
    [schedulers, optimizer] = inOrder('schedulers optimizer', schedulers, optimizer);
    schedulers = listed(schedulers);
    checkValue(
      schedulers?.length > 0,
      'ChainedScheduler expects at least one scheduler to be chained, but got no scheduler.',
    );
    super((optimizer as Scheduled | null) ?? schedulers[0].optimizer);
    checkParts('ChainedScheduler', schedulers, this.optimizer);
    this._schedulers = [...schedulers];
    this._last_lr = ratesOf(this.optimizer);
  }

  /** @internal */
  _initial_step(): void {
    this.step();
  }

  /** @internal */
  _update_lr(epoch: number): void {
    for (const scheduler of this._schedulers) scheduler._update_lr(epoch);
  }

  /** Sets the next step's rates. */
  step(): void {
    for (const scheduler of this._schedulers) scheduler.step();
    this._last_lr = ratesOf(this.optimizer);
  }
}

keepNames({ ChainedScheduler, SequentialLR });
