import { withGradMode } from '../autograd/grad-mode.js';
import {
  type Dynamic,
  type Shape,
  type Tensor,
  check,
  checkImplemented,
  checkValue,
  firstElement,
  float32,
  float64,
  formatFloat,
  formatNumber,
  get_default_dtype,
  scalarTensor,
  writeElement,
} from '../core/index.js';
import { inOrder, plain } from '../dispatch/python-values.js';
import { view_as_real } from '../ops/views/complex.js';
import { Optimizer, type ParamState, type Params } from './optimizer.js';

/** Updates treat a complex number as two real ones. */
export const asReal = (tensor: Tensor): Tensor => (tensor.dtype.is_complex ? view_as_real(tensor) : tensor);

/** One parameter during one step. */
export class Update {
  readonly param: Tensor;
  /** The direction of ascent. It may be the parameter's own `grad`, so it is never written to. */
  grad: Tensor;

  constructor(
    private readonly parameter: Tensor,
    grad: Tensor,
    private readonly stateOf: () => ParamState,
  ) {
    this.param = asReal(parameter);
    this.grad = grad.is_sparse ? grad : asReal(grad.resolve_conj());
  }

  has(name: string): boolean {
    return Boolean(this.stateOf()[name]);
  }

  /** A tensor of the state, made on first use: like the parameter, or of other sizes. */
  buffer(name: string, initial = 0, sizes?: Shape): Tensor {
    const { parameter } = this;
    const state = this.stateOf();
    if (!state[name]) {
      const made = sizes ? parameter.new_empty(sizes) : parameter.detach().clone();
      asReal(made).fill_(initial);
      state[name] = made;
    }
    return asReal(state[name] as Tensor);
  }

  /** A number of the state. PyTorch keeps these as 0-d tensors; they stay on the host, so reading one is free. */
  number(name: string, initial: number): number {
    const dtype = get_default_dtype() === float64 ? float64 : float32;
    return firstElement((this.stateOf()[name] ??= scalarTensor(initial, dtype)) as Tensor) as number;
  }

  /** Stores a number that `number` has made, and returns it as it was rounded. */
  store(name: string, value: number): number {
    const { storage, dtype, offset } = this.stateOf()[name] as Tensor;
    writeElement(storage.write(dtype), dtype, offset, value);
    return this.number(name, value);
  }

  /** Counts this step, from 1. */
  count(): number {
    return this.store('step', this.number('step', 0) + 1);
  }

  /** Weight decay as a term of the gradient, or else as a separate shrinking of the parameter. */
  decay({ lr, weight_decay, decoupled_weight_decay }: Decay): void {
    if (weight_decay === 0) return;
    if (decoupled_weight_decay) this.param.mul_(1 - lr * weight_decay);
    else this.grad = this.grad.add(this.param, { alpha: weight_decay });
  }

  /** The running mean of the squared gradient. */
  averageSquares(name: string, keep: number, of: Tensor = this.grad): Tensor {
    return this.buffer(name)
      .mul_(keep)
      .addcmul_(of, of, { value: 1 - keep });
  }
}

interface Decay {
  readonly lr: number;
  readonly weight_decay: number;
  readonly decoupled_weight_decay?: boolean;
}

interface CommonOptions {
  readonly lr: number;
  readonly maximize?: boolean;
  readonly differentiable?: boolean;
}

/** An optimizer that updates each parameter by itself. `foreach`, `fused` and `capturable` change nothing here. */
export abstract class PerParameterOptimizer<Options extends CommonOptions> extends Optimizer<Options> {
  /** @internal */
  constructor(params: Params<Options>, defaults: Options) {
    checkImplemented(!defaults.differentiable, 'differentiable optimizer steps are not implemented in tfjs-aten');
    super(params, defaults);
  }

  /** @internal */
  protected update(_update: Update, _options: Options): void {}

  /** @internal Runs for every gradient before any parameter changes. */
  protected checkGradient(grad: Tensor, _options: Options): void {
    check(!grad.is_sparse, () => `${this.constructor.name} does not support sparse gradients`);
  }

  override step(closure?: () => Tensor): Dynamic {
    [closure] = inOrder('closure', closure);
    const loss = closure ? withGradMode(true, closure) : null;
    const groups = this.param_groups.map((group) => plain<typeof group>(group));
    for (const group of groups) {
      check(typeof group.lr === 'number', () => `a group's lr must be a number, but got ${group.lr}`);
      for (const { grad } of group.params) if (grad !== null) this.checkGradient(grad, group as unknown as Options);
    }
    withGradMode(false, () => {
      for (const group of groups) {
        for (const parameter of group.params) {
          const { grad } = parameter;
          if (grad === null) continue;
          const update = new Update(parameter, group.maximize ? grad.neg() : grad, () => this.state.get(parameter));
          this.update(update, group as unknown as Options);
        }
      }
    });
    return loss;
  }
}

const LABELS: Readonly<Record<string, string>> = { lr: 'learning rate', eps: 'epsilon value' };

/** Checks the named options in order, and returns them all. */
export function checkOptions<Options extends object>(options: Options, ...names: (keyof Options & string)[]): Options {
  for (const name of names) {
    const value = options[name];
    if (Array.isArray(value)) checkBetas(value);
    else
      checkValue(
        (value as number) >= 0,
        () => `Invalid ${LABELS[name] ?? `${name} value`}: ${formatNumber(value as number)}`,
      );
  }
  return options;
}

export function checkPair(name: string, values: readonly unknown[]): void {
  checkValue(values.length === 2, `${name} must hold two numbers, but got ${values.length}`);
}

function checkBetas(betas: readonly number[]): void {
  checkPair('betas', betas);
  betas.forEach((beta, i) => {
    checkValue(beta >= 0 && beta < 1, () => `Invalid beta parameter at index ${i}: ${formatFloat(beta)}`);
  });
}
