import { withGradMode } from '../autograd/grad-mode.js';
import {
  Tensor,
  check,
  checkAssertion,
  checkValue,
  float16,
  float32,
  isPlainObject,
  mapLeaves,
  scalarTensor,
  warn,
} from '../core/index.js';
import { type Values, signature } from '../dispatch/python-signature.js';

/** What a scaler needs of an optimizer. */
interface Stepper {
  readonly param_groups: readonly { readonly params: readonly Tensor[] }[];
  step(...args: never[]): unknown;
}

/** What `GradScaler.state_dict` returns. A disabled scaler's is empty. */
export interface GradScalerState {
  scale?: number;
  growth_factor?: number;
  backoff_factor?: number;
  growth_interval?: number;
  _growth_tracker?: number;
}

/** How far an optimizer has come since the last `update`. */
interface Progress {
  readonly hasGradients: boolean;
  readonly hasOverflowed: boolean;
  isStepped: boolean;
}

const bind = signature(
  'GradScaler',
  `str device="cuda", float init_scale=65536, float growth_factor=2, float backoff_factor=0.5, int growth_interval=2000,
  bool enabled=True`,
);

/**
 * Scales a loss up so that its float16 gradients do not vanish, and skips each step whose gradients overflowed.
 *
 * ```ts
 * const scaler = new at.amp.GradScaler('cpu');
 * scaler.scale(loss).backward();
 * scaler.step(optimizer);
 * scaler.update();
 * ```
 */
export class GradScaler {
  private readonly isEnabled: boolean;
  private readonly state: Required<GradScalerState>;
  private readonly progress = new Map<Stepper, Progress>();
  private hasScaled = false;

  constructor(...values: Values<'GradScaler'>) {
    const { device, init_scale, enabled, ...factors } = bind(values);
    this.isEnabled = enabled && device !== 'cuda';
    if (enabled && !this.isEnabled)
      warn('torch.cuda.amp.GradScaler is enabled, but CUDA is not available.  Disabling.');
    checkAssertion(!this.isEnabled || factors.growth_factor > 1, 'The growth factor must be > 1.0.');
    checkAssertion(!this.isEnabled || factors.backoff_factor < 1, 'The backoff factor must be < 1.0.');
    this.state = { scale: init_scale, ...factors, _growth_tracker: 0 };
  }

  /** Multiplies a tensor, or each of an array of them, by the scale. */
  scale<Outputs extends Tensor | readonly Tensor[]>(outputs: Outputs): Outputs {
    if (!this.isEnabled) return outputs;
    this.hasScaled = true;
    this.state.scale = Math.fround(this.state.scale);
    return mapLeaves(outputs, (output) => {
      checkValue(output instanceof Tensor, 'outputs must be a Tensor or an iterable of Tensors');
      return output.mul(scalarTensor(this.state.scale, float32));
    }) as Outputs;
  }

  /** Divides the optimizer's gradients by the scale, as before clipping them. `step` does it if nobody has. */
  unscale_(optimizer: Stepper): void {
    if (!this.isEnabled) return;
    this.checkHasScaled('unscale_');
    const progress = this.progress.get(optimizer);
    check(!progress?.isStepped, 'unscale_() is being called after step().');
    check(!progress, 'unscale_() has already been called on this optimizer since the last update().');
    const grads = optimizer.param_groups.flatMap(({ params }) => params.flatMap(({ grad }) => grad ?? []));
    checkValue(
      grads.every(({ dtype }) => dtype !== float16),
      'Attempting to unscale FP16 gradients.',
    );
    const inverse = scalarTensor(1 / this.state.scale, float32);
    const finite = withGradMode(false, () =>
      grads.map((grad) => {
        const values = grad.parts?.at(-1) ?? grad;
        const isFinite = values.isfinite().all();
        values.mul_(inverse);
        return isFinite;
      }),
    );
    // One read, since each waits for a GPU.
    const hasOverflowed = finite.length > 0 && !finite.reduce((all, one) => all.logical_and(one)).item<boolean>();
    this.progress.set(optimizer, { hasGradients: grads.length > 0, hasOverflowed, isStepped: false });
  }

  /** Calls `optimizer.step(...args)` and returns its result, or returns null if a gradient is infinite or NaN. */
  step<Optimizer extends Stepper>(optimizer: Optimizer, ...args: unknown[]): ReturnType<Optimizer['step']> | null {
    const run = () => optimizer.step(...(args as never[])) as ReturnType<Optimizer['step']>;
    if (!this.isEnabled) return run();
    check(
      !args.some((arg) => isPlainObject(arg) && 'closure' in arg),
      'Closure use is not currently supported if GradScaler is enabled.',
    );
    this.checkHasScaled('step');
    if (!this.progress.has(optimizer)) this.unscale_(optimizer);
    const progress = this.progress.get(optimizer) as Progress;
    check(!progress.isStepped, 'step() has already been called since the last update().');
    checkAssertion(progress.hasGradients, 'No inf checks were recorded for this optimizer.');
    const result = progress.hasOverflowed ? null : run();
    progress.isStepped = true;
    return result;
  }

  /** Ends an iteration. The scale falls after an overflow, and rises after `growth_interval` steps without one. */
  update(new_scale: number | Tensor | { new_scale: number | Tensor | null } | null = null): void {
    if (!this.isEnabled) return;
    this.checkHasScaled('update');
    const wanted = isPlainObject(new_scale) ? new_scale.new_scale : new_scale;
    const { state } = this;
    const steps = [...this.progress.values()].filter(({ hasGradients }) => hasGradients);
    checkAssertion(wanted !== null || steps.length > 0, 'No inf checks were recorded prior to update.');
    if (wanted !== null) {
      state.scale = Math.fround(wanted instanceof Tensor ? wanted.item() : Number(wanted));
    } else if (steps.some(({ hasOverflowed }) => hasOverflowed)) {
      state.scale = Math.fround(state.scale * state.backoff_factor);
      state._growth_tracker = 0;
    } else if (++state._growth_tracker === state.growth_interval) {
      const grown = Math.fround(state.scale * state.growth_factor);
      if (Number.isFinite(grown)) state.scale = grown;
      state._growth_tracker = 0;
    }
    this.progress.clear();
  }

  /** The present scale, or 1 if the scaler is disabled. */
  get_scale(): number {
    return this.isEnabled ? this.state.scale : 1;
  }

  get_growth_factor(): number {
    return this.state.growth_factor;
  }

  set_growth_factor(new_factor: number): void {
    this.state.growth_factor = Number(new_factor);
  }

  get_backoff_factor(): number {
    return this.state.backoff_factor;
  }

  set_backoff_factor(new_factor: number): void {
    this.state.backoff_factor = Number(new_factor);
  }

  get_growth_interval(): number {
    return this.state.growth_interval;
  }

  set_growth_interval(new_interval: number): void {
    this.state.growth_interval = new_interval;
  }

  is_enabled(): boolean {
    return this.isEnabled;
  }

  state_dict(): GradScalerState {
    return this.isEnabled ? { ...this.state } : {};
  }

  load_state_dict(state_dict: GradScalerState | ReadonlyMap<string, number>): void {
    if (!this.isEnabled) return;
    const entries = state_dict instanceof Map ? [...state_dict] : Object.entries(state_dict);
    check(
      entries.length > 0,
      'The source state dict is empty, possibly because it was saved from a disabled instance of GradScaler.',
    );
    for (const [name, value] of entries) Object.assign(this.state, { [name]: Number(value) });
  }

  private checkHasScaled(method: string): void {
    checkAssertion(
      this.hasScaled,
      `Attempted ${method} but _scale is None.  This may indicate your script did not use scaler.scale(loss or outputs) ` +
        'earlier in the iteration.',
    );
  }
}
