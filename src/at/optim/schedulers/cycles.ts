import { checkValue, formatNumber, keepNames } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { inOrder } from '../../dispatch/python-values.js';
import type { ParamGroup } from '../optimizer.js';
import {
  LRScheduler,
  type Scheduled,
  type StepFunction,
  checkOptimizer,
  perGroup,
  ratesOf,
  stepArgument,
} from './scheduler.js';

type Group = ParamGroup<{ lr: number }>;

/** Falls from 1 to 0 as `progress` goes from 0 to 1. */
const halfCosine = (progress: number): number => (1 + Math.cos(Math.PI * progress)) / 2;
const between = (low: number, high: number, share: number): number => low + (high - low) * share;

const bindCosine = signature('CosineAnnealingLR', 'float T_max, float eta_min=0.0, int last_epoch=-1');

/** Lowers the rate to `eta_min` over `T_max` steps, along half a cosine. */
export class CosineAnnealingLR extends LRScheduler {
  declare T_max: number;
  declare eta_min: number;

  constructor(optimizer: Scheduled, ...values: Values<'CosineAnnealingLR'>) {
    [optimizer, ...values] = inOrder('optimizer', optimizer, ...values);
    const settings = bindCosine(values);
    checkValue(settings.T_max !== 0, 'T_max must not be zero');
    super(optimizer, settings.last_epoch, settings);
  }

  override get_lr(): number[] {
    const { last_epoch, T_max, eta_min } = this;
    const rates = ratesOf(this.optimizer);
    if (this._is_initial) return rates;
    if (this._step_count === 1 && last_epoch > 0) return this.closedForm();
    const [before, now] = [halfCosine((last_epoch - 1) / T_max), halfCosine(last_epoch / T_max)];
    // At the bottom of the cosine there is no rate left to multiply.
    const wasAtBottom = (last_epoch - 1 - T_max) % (2 * T_max) === 0;
    return rates.map((lr, i) =>
      wasAtBottom ? lr + (this.base_lrs[i] - eta_min) * now : between(eta_min, lr, now / before),
    );
  }

  /** @internal */
  protected override closedForm(): number[] {
    return this.base_lrs.map((lr) => between(this.eta_min, lr, halfCosine(this.last_epoch / this.T_max)));
  }
}

const bindRestarts = signature(
  'CosineAnnealingWarmRestarts',
  'int T_0, int T_mult=1, float eta_min=0.0, int last_epoch=-1',
);

/** Cosine annealing that starts again after `T_0` steps, with each period `T_mult` times the last. */
export class CosineAnnealingWarmRestarts extends LRScheduler {
  declare T_0: number;
  declare T_mult: number;
  declare eta_min: number;
  /** The length of this period, and the position in it. */
  declare T_i: number;
  declare T_cur: number;

  constructor(optimizer: Scheduled, ...values: Values<'CosineAnnealingWarmRestarts'>) {
    [optimizer, ...values] = inOrder('optimizer', optimizer, ...values);
    const settings = bindRestarts(values);
    const { T_0, T_mult, last_epoch } = settings;
    checkValue(T_0 > 0, `Expected positive integer T_0, but got ${T_0}`);
    checkValue(T_mult >= 1, `Expected integer T_mult >= 1, but got ${T_mult}`);
    super(optimizer, last_epoch, { ...settings, T_i: T_0, T_cur: last_epoch });
  }

  override get_lr(): number[] {
    return this.base_lrs.map((lr) => between(this.eta_min, lr, halfCosine(this.T_cur / this.T_i)));
  }

  /** Sets the next step's rates, or those at `epoch`, which may have a fraction. */
  override step(given?: number): void {
    const epoch = stepArgument('epoch', given) ?? (this.last_epoch < 0 ? 0 : undefined);
    const { T_0, T_mult } = this;
    if (epoch === undefined) {
      const position = this.T_cur + 1;
      this.T_cur = position % this.T_i;
      if (position >= this.T_i) this.T_i *= T_mult;
    } else {
      checkValue(epoch >= 0, () => `Expected non-negative epoch, but got ${formatNumber(epoch)}`);
      const periods = T_mult === 1 ? 0 : Math.trunc(Math.log((epoch / T_0) * (T_mult - 1) + 1) / Math.log(T_mult));
      this.T_i = T_0 * T_mult ** periods;
      this.T_cur = T_mult === 1 ? epoch % T_0 : epoch - (this.T_i - T_0) / (T_mult - 1);
    }
    this._update_lr(epoch === undefined ? undefined : Math.floor(epoch));
  }
}

type PerGroup = number | readonly number[];

const valuesOf = (optimizer: Scheduled, name: string, given: PerGroup): number[] =>
  perGroup(
    optimizer,
    given,
    (groups, got) =>
      `${name} must have the same length as optimizer.param_groups. ${name} has ${got} values, param_groups has ${groups}.`,
  );

function setMomentum(group: Group, momentum: number): void {
  if (Array.isArray(group.betas)) group.betas = group.betas.with(0, momentum);
  else group.momentum = momentum;
}

interface MomentumCycle {
  readonly cycle_momentum: boolean;
  readonly base_momentum: PerGroup;
  readonly max_momentum: PerGroup;
  readonly last_epoch: number;
}

/** Starts each group at its highest momentum, and returns the fields that describe the cycle. */
function startMomentumCycle(optimizer: Scheduled, cycle: MomentumCycle): object {
  if (!cycle.cycle_momentum) return { cycle_momentum: false };
  const use_beta1 = 'betas' in optimizer.defaults;
  checkValue(
    use_beta1 || 'momentum' in optimizer.defaults,
    'optimizer must support momentum or beta1 with `cycle_momentum` option enabled',
  );
  const base_momentums = valuesOf(optimizer, 'base_momentum', cycle.base_momentum);
  const max_momentums = valuesOf(optimizer, 'max_momentum', cycle.max_momentum);
  if (cycle.last_epoch === -1) {
    optimizer.param_groups.forEach((group, i) => {
      setMomentum(group, max_momentums[i]);
      Object.assign(group, { max_momentum: max_momentums[i], base_momentum: base_momentums[i] });
    });
  }
  return { cycle_momentum: true, use_beta1, base_momentums, max_momentums };
}

const bindCyclic = signature(
  'CyclicLR',
  `float|float[] base_lr, float|float[] max_lr, float step_size_up=2000, float? step_size_down=None,
   str mode="triangular", float gamma=1.0, Callable<StepFunction>? scale_fn=None, str scale_mode="cycle",
   bool cycle_momentum=True, float|float[] base_momentum=0.8, float|float[] max_momentum=0.9, int last_epoch=-1`,
);

/** Moves the rate up and down between `base_lr` and `max_lr` in triangles, and the momentum the other way. */
export class CyclicLR extends LRScheduler {
  declare max_lrs: number[];
  declare total_size: number;
  declare step_ratio: number;
  declare mode: string;
  declare gamma: number;
  declare scale_mode: string;
  declare cycle_momentum: boolean;
  declare base_momentums: number[];
  declare max_momentums: number[];
  /** @internal */
  declare _scale_fn_custom: StepFunction | null;

  constructor(optimizer: Scheduled, ...values: Values<'CyclicLR'>) {
    [optimizer, ...values] = inOrder('optimizer', optimizer, ...values);
    const given = bindCyclic(values);
    const { step_size_up, mode, gamma, scale_fn, last_epoch } = given;
    const base_lrs = valuesOf(optimizer, 'base_lr', given.base_lr);
    const max_lrs = valuesOf(optimizer, 'max_lr', given.max_lr);
    checkValue(
      scale_fn !== null || ['triangular', 'triangular2', 'exp_range'].includes(mode),
      'mode is invalid and scale_fn is None',
    );
    const momentum = startMomentumCycle(optimizer, given);
    if (last_epoch === -1) optimizer.param_groups.forEach((group, i) => (group.lr = base_lrs[i]));
    const total_size = step_size_up + (given.step_size_down ?? step_size_up);
    const scale_mode = scale_fn !== null ? given.scale_mode : mode === 'exp_range' ? 'iterations' : 'cycle';
    const shape = {
      total_size,
      step_ratio: step_size_up / total_size,
      mode,
      gamma,
      _scale_fn_custom: scale_fn,
      scale_mode,
    };
    super(optimizer, last_epoch, { max_lrs, ...shape, ...momentum });
    this.base_lrs = base_lrs;
  }

  /** The height of the triangle, as a share of the full one. */
  scale_fn(x: number): number {
    if (this._scale_fn_custom !== null) return this._scale_fn_custom(x);
    return this.mode === 'triangular' ? 1 : this.mode === 'triangular2' ? 0.5 ** (x - 1) : this.gamma ** x;
  }

  override get_lr(): number[] {
    const { last_epoch, step_ratio } = this;
    const cycles = 1 + last_epoch / this.total_size;
    const phase = cycles - Math.floor(cycles);
    const rise = phase <= step_ratio ? phase / step_ratio : (1 - phase) / (1 - step_ratio);
    const height = rise * this.scale_fn(this.scale_mode === 'cycle' ? Math.floor(cycles) : last_epoch);
    return this.optimizer.param_groups.map((group, i) => {
      if (this.cycle_momentum) setMomentum(group, between(this.max_momentums[i], this.base_momentums[i], height));
      return between(this.base_lrs[i], this.max_lrs[i], height);
    });
  }
}

/** A stretch of a one-cycle schedule, whose ends name options of the parameter group. */
interface Phase {
  readonly end_step: number;
  readonly start_lr: string;
  readonly end_lr: string;
  readonly start_momentum: string;
  readonly end_momentum: string;
}

/** The momentum is lowest where the rate is highest. */
function phase(end_step: number, start_lr: string, end_lr: string): Phase {
  const momentumAt = (lr: string): string => (lr === 'max_lr' ? 'base_momentum' : 'max_momentum');
  return { end_step, start_lr, end_lr, start_momentum: momentumAt(start_lr), end_momentum: momentumAt(end_lr) };
}

const bindOneCycle = signature(
  'OneCycleLR',
  `float|float[] max_lr, int? total_steps=None, int? epochs=None, int? steps_per_epoch=None, float pct_start=0.3,
   str anneal_strategy="cos", bool cycle_momentum=True, float|float[] base_momentum=0.85,
   float|float[] max_momentum=0.95, float div_factor=25.0, float final_div_factor=10000.0, bool three_phase=False,
   int last_epoch=-1`,
);

function positiveCount(name: string, count: number | null): number {
  checkValue(count !== null, 'You must define either total_steps OR (epochs AND steps_per_epoch)');
  checkValue(count > 0, `Expected positive integer ${name}, but got ${count}`);
  return count;
}

/** Raises the rate to `max_lr` and then lowers it far below its start, once, with the momentum going the other way. */
export class OneCycleLR extends LRScheduler {
  declare total_steps: number;
  declare cycle_momentum: boolean;
  /** @internal */
  declare _schedule_phases: Phase[];
  /** @internal */
  declare _anneal_func_type: string;

  constructor(optimizer: Scheduled, ...values: Values<'OneCycleLR'>) {
    [optimizer, ...values] = inOrder('optimizer', optimizer, ...values);
    const given = bindOneCycle(values);
    const { pct_start, anneal_strategy, last_epoch } = given;
    checkOptimizer(optimizer);
    const total_steps =
      given.total_steps !== null
        ? positiveCount('total_steps', given.total_steps)
        : positiveCount('epochs', given.epochs) * positiveCount('steps_per_epoch', given.steps_per_epoch);
    checkValue(
      pct_start >= 0 && pct_start <= 1,
      `Expected float between 0 and 1 pct_start, but got ${formatNumber(pct_start)}`,
    );
    checkValue(
      ['cos', 'linear'].includes(anneal_strategy),
      `anneal_strategy must be one of 'cos' or 'linear', instead got ${anneal_strategy}`,
    );
    const peaks = valuesOf(optimizer, 'max_lr', given.max_lr);
    const momentum = startMomentumCycle(optimizer, given);
    if (last_epoch === -1) {
      optimizer.param_groups.forEach((group, i) => {
        const initial_lr = peaks[i] / given.div_factor;
        Object.assign(group, { initial_lr, max_lr: peaks[i], min_lr: initial_lr / given.final_div_factor });
      });
    }
    const rise = phase(pct_start * total_steps - 1, 'initial_lr', 'max_lr');
    const _schedule_phases = given.three_phase
      ? [
          rise,
          phase(2 * pct_start * total_steps - 2, 'max_lr', 'initial_lr'),
          phase(total_steps - 1, 'initial_lr', 'min_lr'),
        ]
      : [rise, phase(total_steps - 1, 'max_lr', 'min_lr')];
    super(optimizer, last_epoch, { total_steps, _schedule_phases, _anneal_func_type: anneal_strategy, ...momentum });
  }

  override get_lr(): number[] {
    const { last_epoch: step, _schedule_phases: phases } = this;
    checkValue(
      step <= this.total_steps,
      `Tried to step ${step} times. The specified number of total steps is ${this.total_steps}`,
    );
    const at = phases.findIndex(({ end_step }, i) => step <= end_step || i === phases.length - 1);
    const { end_step, start_lr, end_lr, start_momentum, end_momentum } = phases[at];
    const start = phases[at - 1]?.end_step ?? 0;
    checkValue(end_step !== start, 'OneCycleLR has a phase of no length: raise total_steps or pct_start');
    const progress = (step - start) / (end_step - start);
    const share = this._anneal_func_type === 'cos' ? 1 - halfCosine(progress) : progress;
    return this.optimizer.param_groups.map((group) => {
      const annealed = (from: string, to: string): number => between(group[from] as number, group[to] as number, share);
      if (this.cycle_momentum) setMomentum(group, annealed(start_momentum, end_momentum));
      return annealed(start_lr, end_lr);
    });
  }
}

keepNames({ CosineAnnealingLR, CosineAnnealingWarmRestarts, CyclicLR, OneCycleLR });
