import { Tensor, check, checkType, checkValue, keepNames } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { inOrder } from '../../dispatch/python-values.js';
import { type Scheduled, Scheduler, perGroup, ratesOf, stepArgument } from './scheduler.js';

const bind = signature(
  'ReduceLROnPlateau',
  `str mode="min", float factor=0.1, int patience=10, float threshold=0.0001, str threshold_mode="rel", int cooldown=0,
   float|float[] min_lr=0, float eps=1e-08`,
);

/** Multiplies the rate by `factor` when a metric has not improved for more than `patience` steps. */
export class ReduceLROnPlateau extends Scheduler {
  declare mode: string;
  declare factor: number;
  declare patience: number;
  declare threshold: number;
  declare threshold_mode: string;
  declare cooldown: number;
  declare eps: number;
  min_lrs: number[];
  default_min_lr: number | null;
  best: number;
  num_bad_epochs = 0;
  cooldown_counter = 0;

  constructor(optimizer: Scheduled, ...values: Values<'ReduceLROnPlateau'>) {
    [optimizer, ...values] = inOrder('optimizer', optimizer, ...values);
    const { min_lr, ...settings } = bind(values);
    checkValue(settings.factor < 1, 'Factor should be < 1.0.');
    super(optimizer);
    this.min_lrs = perGroup(optimizer, min_lr, (groups, got) => `expected ${groups} min_lrs, got ${got}`);
    checkValue(['min', 'max'].includes(settings.mode), `mode ${settings.mode} is unknown!`);
    checkValue(
      ['rel', 'abs'].includes(settings.threshold_mode),
      `threshold mode ${settings.threshold_mode} is unknown!`,
    );
    Object.assign(this, settings);
    this.default_min_lr = typeof min_lr === 'number' ? min_lr : null;
    this.best = settings.mode === 'min' ? Infinity : -Infinity;
    this._last_lr = ratesOf(optimizer);
  }

  /** Whether a recent reduction still holds off the count of bad steps. */
  get in_cooldown(): boolean {
    return this.cooldown_counter > 0;
  }

  /** Takes the latest value of the metric, and lowers the rates if it has stalled. */
  step(metrics: number | Tensor): void {
    const given = stepArgument('metrics', metrics);
    const current = given instanceof Tensor ? given.item() : given;
    checkType(
      typeof current === 'number',
      "ReduceLROnPlateau.step() missing 1 required positional argument: 'metrics'",
    );
    this.last_epoch++;
    if (this.improves(current)) [this.best, this.num_bad_epochs] = [current, 0];
    else this.num_bad_epochs++;
    if (this.in_cooldown) [this.cooldown_counter, this.num_bad_epochs] = [this.cooldown_counter - 1, 0];
    if (this.num_bad_epochs > this.patience) {
      this.lowerRates();
      [this.cooldown_counter, this.num_bad_epochs] = [this.cooldown, 0];
    }
    this._last_lr = ratesOf(this.optimizer);
  }

  private improves(current: number): boolean {
    const margin = this.mode === 'min' ? -this.threshold : this.threshold;
    const mark = this.threshold_mode === 'rel' ? this.best * (1 + margin) : this.best + margin;
    return this.mode === 'min' ? current < mark : current > mark;
  }

  private lowerRates(): void {
    const groups = this.optimizer.param_groups;
    if (groups.length !== this.min_lrs.length) {
      const floor = this.default_min_lr;
      check(
        floor !== null,
        `The number of param groups in the \`optimizer\` (${groups.length}) differs from when \`ReduceLROnPlateau\` was ` +
          `initialized (${this.min_lrs.length}), usually due to a new param group being added to the optimizer. Please ` +
          'modify the `min_lrs` field to match the length of the `optimizer` param groups.',
      );
      this.min_lrs = groups.map(() => floor);
    }
    groups.forEach((group, i) => {
      const lowered = Math.max(group.lr * this.factor, this.min_lrs[i]);
      if (group.lr - lowered > this.eps) group.lr = lowered;
    });
  }
}

keepNames({ ReduceLROnPlateau });
