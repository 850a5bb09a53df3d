import { withGradMode } from '../autograd/grad-mode.js';
import { Tensor, check, checkType, checkValue, keepNames } from '../core/index.js';
import { hold, letGo } from '../memory/index.js';
import { type Bound, type Values, signature } from '../dispatch/python-signature.js';
import { inOrder } from '../dispatch/python-values.js';
import { cat } from '../generated/namespaces/torch.js';
import { type Probe, strongWolfe } from './line-search.js';
import { Optimizer, type Params } from './optimizer.js';
import { asReal, checkOptions } from './per-parameter.js';

const bind = signature(
  'LBFGS',
  `float lr=1, int max_iter=20, int? max_eval=None, float tolerance_grad=1e-07, float tolerance_change=1e-09,
   int history_size=100, str? line_search_fn=None, *, bool maximize=False`,
);

/** The state under PyTorch's names, which stores some of the numbers as tensors. */
interface Memory {
  func_evals: number;
  n_iter: number;
  /** The last direction, and how far it was followed. */
  d: Tensor;
  t: number | Tensor;
  /** The recent changes of the gradient, the steps that caused them, and the reciprocals of their products. */
  old_dirs: Tensor[];
  old_stps: Tensor[];
  ro: (number | Tensor)[];
  H_diag: number | Tensor;
  prev_flat_grad: Tensor;
  prev_loss: number;
}

const numberOf = (value: number | Tensor): number => (value instanceof Tensor ? value.item() : value);
const largest = (values: Tensor): number => values.abs().max().item();

function remember(memory: Memory, grad: Tensor, historySize: number): void {
  const change = grad.sub(memory.prev_flat_grad);
  const step = memory.d.mul(numberOf(memory.t));
  const curvature = change.dot(step).item();
  if (!(curvature > 1e-10)) return;
  if (memory.old_dirs.length === historySize) {
    for (const list of [memory.old_dirs, memory.old_stps]) letGo(list.shift() as Tensor);
    memory.ro.shift();
  }
  memory.old_dirs.push(hold(change));
  memory.old_stps.push(hold(step));
  memory.ro.push(1 / curvature);
  memory.H_diag = curvature / change.dot(change).item();
}

/** The gradient times the estimate of the inverse Hessian, negated: the two-loop recursion. */
function descentDirection({ old_dirs, old_stps, ro, H_diag }: Memory, grad: Tensor): Tensor {
  const direction = grad.neg();
  const shares: number[] = [];
  for (let i = old_dirs.length - 1; i >= 0; i--) {
    shares[i] = old_stps[i].dot(direction).item() * numberOf(ro[i]);
    direction.sub_(old_dirs[i], { alpha: shares[i] });
  }
  direction.mul_(H_diag);
  old_stps.forEach((step, i) =>
    direction.add_(step, { alpha: shares[i] - old_dirs[i].dot(direction).item() * numberOf(ro[i]) }),
  );
  return direction;
}

/** Limited-memory BFGS. One `step` runs several iterations, and evaluates its closure for each. */
export class LBFGS extends Optimizer<Bound<'LBFGS'>> {
  constructor(params: Params<Bound<'LBFGS'>>, ...values: Values<'LBFGS'>) {
    [params, ...values] = inOrder('params', params, ...values);
    const options = checkOptions(bind(values), 'lr');
    super(params, { ...options, max_eval: options.max_eval ?? Math.floor((options.max_iter * 5) / 4) });
    checkValue(this.param_groups.length === 1, "LBFGS doesn't support per-parameter options (parameter groups)");
  }

  /** `closure` clears the gradients, computes the loss, calls `backward` and returns it. Returns the first loss. */
  override step(closure?: () => Tensor): Tensor {
    [closure] = inOrder('closure', closure);
    checkType(typeof closure === 'function', "LBFGS.step() missing 1 required positional argument: 'closure'");
    const { line_search_fn } = this.param_groups[0];
    check(line_search_fn === null || line_search_fn === 'strong_wolfe', "only 'strong_wolfe' is supported");
    const first = withGradMode(true, closure);
    withGradMode(false, () => this.iterate(first, closure));
    return first;
  }

  private iterate(first: Tensor, closure: () => Tensor): void {
    const { params, lr, max_iter, max_eval, tolerance_grad, tolerance_change, history_size, line_search_fn } =
      this.param_groups[0];
    const memory = this.state.get(params[0]) as unknown as Memory;
    const evalsBefore = (memory.func_evals ??= 0);
    memory.n_iter ??= 0;
    const budget = (): number => (max_eval as number) - (memory.func_evals - evalsBefore);
    const read = (loss: Tensor): Pick<Probe, 'loss' | 'grad'> => {
      memory.func_evals++;
      return this.objective(loss);
    };
    const evaluate = (): Pick<Probe, 'loss' | 'grad'> => read(withGradMode(true, closure));

    let { loss, grad } = read(first);
    for (let iteration = 1; iteration <= max_iter && !(largest(grad) <= tolerance_grad); iteration++) {
      const isFirst = ++memory.n_iter === 1;
      if (isFirst) Object.assign(memory, { old_dirs: [], old_stps: [], ro: [], H_diag: 1 });
      else remember(memory, grad, history_size);
      const direction = descentDirection(memory, grad);
      let distance = isFirst ? Math.min(1, 1 / grad.abs().sum().item()) * lr : lr;
      Object.assign(memory, { d: direction, t: distance, prev_flat_grad: grad, prev_loss: loss });
      const slope = grad.dot(direction).item();
      if (slope > -tolerance_change) break;

      if (line_search_fn === null) {
        this.move(direction, distance);
        if (iteration < max_iter) ({ loss, grad } = evaluate());
      } else {
        const probe = (trial: number): Probe => this.probe(direction, trial, evaluate);
        ({ loss, grad, distance } = strongWolfe(
          { distance: 0, loss, slope, grad },
          distance,
          largest(direction),
          budget(),
          probe,
        ));
        this.move(direction, (memory.t = distance));
      }
      const isStill = Math.abs(distance) * largest(direction) <= tolerance_change;
      if (budget() <= 0 || isStill || Math.abs(loss - memory.prev_loss) < tolerance_change) break;
    }
  }

  /** What is minimised, and its gradient as one vector. */
  private objective(loss: Tensor): Pick<Probe, 'loss' | 'grad'> {
    const { params, maximize } = this.param_groups[0];
    const grad = cat(params.map((param) => asReal(param.grad ?? param.new_zeros(param.sizes)).flatten()));
    return maximize ? { loss: -numberOf(loss), grad: grad.neg_() } : { loss: numberOf(loss), grad };
  }

  private move(direction: Tensor, distance: number): void {
    const params = this.param_groups[0].params.map(asReal);
    const parts = direction.split(params.map((param) => param.numel()));
    params.forEach((param, i) => param.add_(parts[i].view_as(param), { alpha: distance }));
  }

  private probe(direction: Tensor, distance: number, evaluate: () => Pick<Probe, 'loss' | 'grad'>): Probe {
    const { params } = this.param_groups[0];
    const origin = params.map((param) => param.clone());
    this.move(direction, distance);
    try {
      const { loss, grad } = evaluate();
      return { distance, loss, grad, slope: grad.dot(direction).item() };
    } finally {
      params.forEach((param, i) => param.copy_(origin[i]));
    }
  }
}

keepNames({ LBFGS });
