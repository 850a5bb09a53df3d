import { checkValue, keepNames } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { inOrder } from '../../dispatch/python-values.js';
import { LRScheduler, type Scheduled, perGroup } from './scheduler.js';

const bind = signature(
  'SWALR',
  'float|float[] swa_lr, int anneal_epochs=10, str anneal_strategy="cos", int last_epoch=-1',
);

/** Moves each group's rate to `swa_lr` over `anneal_epochs` steps, and keeps it there. */
export class SWALR extends LRScheduler {
  declare anneal_epochs: number;
  /** @internal */
  declare _anneal_strategy: string;

  constructor(optimizer: Scheduled, ...values: Values<'SWALR'>) {
    [optimizer, ...values] = inOrder('optimizer', optimizer, ...values);
    const { swa_lr, anneal_epochs, anneal_strategy, last_epoch } = bind(values);
    const rates = perGroup(
      optimizer,
      swa_lr,
      (groups, got) =>
        `swa_lr must have the same length as optimizer.param_groups. swa_lr has ${got} values, param_groups has ${groups}.`,
    );
    checkValue(
      ['cos', 'linear'].includes(anneal_strategy),
      `anneal_strategy must be one of 'cos' or 'linear', instead got ${anneal_strategy}`,
    );
    checkValue(anneal_epochs >= 0, `anneal_epochs must be equal or greater than 0, got ${anneal_epochs}`);
    optimizer.param_groups.forEach((group, i) => (group.swa_lr = rates[i]));
    super(optimizer, last_epoch, { anneal_epochs, _anneal_strategy: anneal_strategy });
  }

  /** @internal The share of the way to `swa_lr` that is left at a step. */
  private leftAt(step: number): number {
    const time = Math.max(0, Math.min(1, step / this.anneal_epochs));
    return this._anneal_strategy === 'cos' ? (1 + Math.cos(Math.PI * time)) / 2 : 1 - time;
  }

  override get_lr(): number[] {
    const step = this._step_count - 1;
    const kept = step >= this.anneal_epochs ? 0 : this.leftAt(step) / this.leftAt(step - 1);
    return this.optimizer.param_groups.map(({ lr, swa_lr }) => swa_lr + (lr - swa_lr) * kept);
  }
}

keepNames({ SWALR });
