import { checkType, checkValue, keepNames, typeName } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { inOrder } from '../../dispatch/python-values.js';
import { standingFor } from '../../io/pickle/origins.js';
import { LRScheduler, type Scheduled, type StepFunction, perGroup, ratesOf } from './scheduler.js';

/** A scheduler that multiplies the current rates, so that several can act on one optimizer. */
export abstract class FactorScheduler extends LRScheduler {
  /** @internal The factor from the step before to this one. */
  protected change(): number {
    return this._is_initial ? 1 : this.factorAt(this.last_epoch) / this.factorAt(this.last_epoch - 1);
  }

  /** @internal The factor from the base rate. */
  protected factorAt(_epoch: number): number {
    return 1;
  }

  override get_lr(): number[] {
    const change = this.change();
    return ratesOf(this.optimizer).map((lr) => lr * change);
  }

  /** @internal */
  protected override closedForm(): number[] {
    return this.base_lrs.map((lr) => lr * this.factorAt(this.last_epoch));
  }
}

const bindStep = signature('StepLR', 'int step_size, float gamma=0.1, int last_epoch=-1');

/** Multiplies the rate by `gamma` every `step_size` steps. */
export class StepLR extends FactorScheduler {
  declare step_size: number;
  declare gamma: number;

  constructor(optimizer: Scheduled, ...values: Values<'StepLR'>) {
    [optimizer, ...values] = inOrder('optimizer', optimizer, ...values);
    const settings = bindStep(values);
    checkValue(settings.step_size !== 0, 'step_size must not be zero');
    super(optimizer, settings.last_epoch, settings);
  }

  /** @internal */
  protected override change(): number {
    return this.last_epoch !== 0 && this.last_epoch % this.step_size === 0 ? this.gamma : 1;
  }

  /** @internal */
  protected override factorAt(epoch: number): number {
    return this.gamma ** Math.floor(epoch / this.step_size);
  }
}

const bindMultiStep = signature('MultiStepLR', 'float[] milestones, float gamma=0.1, int last_epoch=-1');

/** Multiplies the rate by `gamma` at each milestone. */
export class MultiStepLR extends FactorScheduler {
  /** How often each step is listed. */
  declare milestones: Map<number, number>;
  declare gamma: number;

  constructor(optimizer: Scheduled, ...values: Values<'MultiStepLR'>) {
    [optimizer, ...values] = inOrder('optimizer', optimizer, ...values);
    const { milestones: listed, gamma, last_epoch } = bindMultiStep(values);
    const milestones = standingFor('collections.Counter', new Map<number, number>());
    for (const step of listed) milestones.set(step, (milestones.get(step) ?? 0) + 1);
    super(optimizer, last_epoch, { milestones, gamma });
  }

  /** @internal */
  protected override change(): number {
    return this.gamma ** (this.milestones.get(this.last_epoch) ?? 0);
  }

  /** @internal */
  protected override factorAt(epoch: number): number {
    return (
      this.gamma ** [...this.milestones].reduce((passed, [step, count]) => passed + (step <= epoch ? count : 0), 0)
    );
  }
}

const bindExponential = signature('ExponentialLR', 'float gamma, int last_epoch=-1');

/** Multiplies the rate by `gamma` at every step. */
export class ExponentialLR extends FactorScheduler {
  declare gamma: number;

  constructor(optimizer: Scheduled, ...values: Values<'ExponentialLR'>) {
    [optimizer, ...values] = inOrder('optimizer', optimizer, ...values);
    const settings = bindExponential(values);
    super(optimizer, settings.last_epoch, settings);
  }

  /** @internal */
  protected override change(): number {
    return this._is_initial ? 1 : this.gamma;
  }

  /** @internal */
  protected override factorAt(epoch: number): number {
    return this.gamma ** epoch;
  }
}

const bindConstant = signature('ConstantLR', 'float factor=0.3333333333333333, int total_iters=5, int last_epoch=-1');

/** Scales the rate by `factor` for the first `total_iters` steps. */
export class ConstantLR extends FactorScheduler {
  declare factor: number;
  declare total_iters: number;

  constructor(optimizer: Scheduled, ...values: Values<'ConstantLR'>) {
    [optimizer, ...values] = inOrder('optimizer', optimizer, ...values);
    const settings = bindConstant(values);
    checkValue(
      settings.factor >= 0 && settings.factor <= 1,
      'Constant multiplicative factor expected to be between 0 and 1.',
    );
    super(optimizer, settings.last_epoch, settings);
  }

  /** @internal */
  protected override change(): number {
    if (this.last_epoch === 0) return this.factor;
    if (this.last_epoch !== this.total_iters) return 1;
    checkValue(this.factor !== 0, 'ConstantLR cannot restore a rate that was multiplied by 0');
    return 1 / this.factor;
  }

  /** @internal */
  protected override factorAt(epoch: number): number {
    return epoch < this.total_iters ? this.factor : 1;
  }
}

const bindLinear = signature(
  'LinearLR',
  'float start_factor=0.3333333333333333, float end_factor=1.0, int total_iters=5, int last_epoch=-1',
);

/** Scales the rate by a factor that goes in a line from `start_factor` to `end_factor` over `total_iters` steps. */
export class LinearLR extends FactorScheduler {
  declare start_factor: number;
  declare end_factor: number;
  declare total_iters: number;

  constructor(optimizer: Scheduled, ...values: Values<'LinearLR'>) {
    [optimizer, ...values] = inOrder('optimizer', optimizer, ...values);
    const settings = bindLinear(values);
    const { start_factor, end_factor } = settings;
    checkValue(
      start_factor > 0 && start_factor <= 1,
      'Starting multiplicative factor expected to be greater than 0 and less or equal to 1.',
    );
    checkValue(end_factor >= 0 && end_factor <= 1, 'Ending multiplicative factor expected to be between 0 and 1.');
    super(optimizer, settings.last_epoch, settings);
  }

  /** @internal */
  protected override change(): number {
    return this.last_epoch === 0 ? this.start_factor : this.last_epoch > this.total_iters ? 1 : super.change();
  }

  /** @internal */
  protected override factorAt(epoch: number): number {
    const { start_factor, end_factor, total_iters } = this;
    return epoch >= total_iters ? end_factor : start_factor + ((end_factor - start_factor) * epoch) / total_iters;
  }
}

const bindPolynomial = signature('PolynomialLR', 'int total_iters=5, float power=1.0, int last_epoch=-1');

/** Lowers the rate to zero over `total_iters` steps, as `(1 - step / total_iters) ** power`. */
export class PolynomialLR extends FactorScheduler {
  declare total_iters: number;
  declare power: number;

  constructor(optimizer: Scheduled, ...values: Values<'PolynomialLR'>) {
    [optimizer, ...values] = inOrder('optimizer', optimizer, ...values);
    const settings = bindPolynomial(values);
    super(optimizer, settings.last_epoch, settings);
  }

  /** @internal */
  protected override change(): number {
    return this.last_epoch > this.total_iters ? 1 : super.change();
  }

  /** @internal */
  protected override factorAt(epoch: number): number {
    return (epoch >= this.total_iters ? 0 : 1 - epoch / this.total_iters) ** this.power;
  }
}

const bindLambda = signature(
  'LambdaLR',
  'Callable[]|Callable<StepFunction|StepFunction[]> lr_lambda, int last_epoch=-1',
);

function lambdaSettings(
  optimizer: Scheduled,
  values: readonly unknown[],
): { lr_lambdas: StepFunction[]; last_epoch: number } {
  const { lr_lambda, last_epoch } = bindLambda(values);
  const lr_lambdas = perGroup(optimizer, lr_lambda, (groups, got) => `Expected ${groups} lr_lambdas, but got ${got}`);
  for (const one of lr_lambdas)
    checkType(typeof one === 'function', `lr_lambda should be a function, but got ${typeName(one)}`);
  return { lr_lambdas, last_epoch };
}

/** Sets the rate to the base rate times a function of the step. */
export class LambdaLR extends LRScheduler {
  declare lr_lambdas: StepFunction[];

  constructor(optimizer: Scheduled, ...values: Values<'LambdaLR'>) {
    [optimizer, ...values] = inOrder('optimizer', optimizer, ...values);
    const settings = lambdaSettings(optimizer, values);
    super(optimizer, settings.last_epoch, settings);
  }

  override get_lr(): number[] {
    return this.base_lrs.map((lr, i) => lr * this.lr_lambdas[i](this.last_epoch));
  }
}

/** Multiplies the rate at every step by a function of the step. */
export class MultiplicativeLR extends LambdaLR {
  override get_lr(): number[] {
    return ratesOf(this.optimizer).map((lr, i) => (this._is_initial ? lr : lr * this.lr_lambdas[i](this.last_epoch)));
  }
}

keepNames({ ConstantLR, ExponentialLR, LambdaLR, LinearLR, MultiStepLR, MultiplicativeLR, PolynomialLR, StepLR });
