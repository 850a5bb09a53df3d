/** Averages of a model's weights over the steps of its training. */
import { no_grad } from '../autograd/grad-mode.js';
import {
  type DeviceLike,
  type Dynamic,
  Scalar,
  type Tensor,
  checkAssertion,
  checkValue,
  formatNumber,
  int64,
  keepNames,
} from '../core/index.js';
import { type Values, signature, withSignature } from '../dispatch/python-signature.js';
import { inOrder } from '../dispatch/python-values.js';
import { zeros } from '../generated/namespaces/torch.js';
import { deepcopy } from '../nn/deepcopy.js';
import { BatchNorm } from '../nn/layers/normalization.js';
import { Module } from '../nn/module.js';

export { SWALR } from './schedulers/swa.js';

/** Gives the new average from the old one, the current value and how many are in the old one. */
export type Averager = (averaged: Tensor, current: Tensor, num_averaged: Tensor) => Tensor;
/** The same for lists of tensors, in place. */
export type MultiAverager = (averaged: Tensor[], current: Tensor[], num_averaged: Tensor) => void;

const inPlace =
  (average: Averager): MultiAverager =>
  (averaged, current, count) =>
    no_grad(() => averaged.forEach((tensor, i) => tensor.copy_(average(tensor, current[i], count))));

/** The mean of all values so far. */
export function get_swa_avg_fn(): Averager {
  return (averaged, current, count) => no_grad(() => averaged.add(current.sub(averaged).div(count.add(1))));
}

/** A mean in which older values count less by the factor `decay`. */
export const get_ema_avg_fn = withSignature('get_ema_avg_fn', 'float decay=0.999', ({ decay }): Averager => {
  checkValue(
    decay >= 0 && decay <= 1,
    `Invalid decay value ${formatNumber(decay)} provided. Please provide a value in [0,1] range.`,
  );
  return (averaged, current) =>
    no_grad(() => averaged.mul(Scalar.float(decay)).add(current.mul(Scalar.float(1 - decay))));
});

/** `get_swa_avg_fn` for lists. */
export const get_swa_multi_avg_fn = (): MultiAverager => inPlace(get_swa_avg_fn());

/** `get_ema_avg_fn` for lists. */
export const get_ema_multi_avg_fn = (...values: Values<'get_ema_avg_fn'>): MultiAverager =>
  inPlace(get_ema_avg_fn(...values));

const bindAveraged = signature(
  'AveragedModel',
  `Device? device=None, Callable<Averager>? avg_fn=None,
   Callable<MultiAverager>? multi_avg_fn=None, bool use_buffers=False`,
);

/** A copy of a model that holds an average of its weights. Buffers are copied, or with `use_buffers` averaged too. */
export class AveragedModel<Model extends Module = Module> extends Module {
  module: Model;
  avg_fn: Averager | null;
  multi_avg_fn: MultiAverager | null;
  use_buffers: boolean;
  /** How many sets of weights are in the average. */
  declare n_averaged: Tensor;

  constructor(model: Model, ...values: Values<'AveragedModel'>) {
    [model, ...values] = inOrder('model', model, ...values);
    super();
    const { device, avg_fn, multi_avg_fn, use_buffers } = bindAveraged(values, 'new AveragedModel');
    checkAssertion(!avg_fn || !multi_avg_fn, 'Only one of avg_fn and multi_avg_fn should be provided');
    this.module = deepcopy(model).to(device);
    [this.avg_fn, this.multi_avg_fn, this.use_buffers] = [avg_fn, multi_avg_fn, use_buffers];
    this.register_buffer('n_averaged', zeros([], { dtype: int64, device }));
  }

  override forward(...args: Parameters<Model['forward']>): ReturnType<Model['forward']> {
    return (this.module as Module)(...args);
  }

  /** Adds the model's present weights to the average. */
  update_parameters(model: Module): void {
    const copy = inPlace((_, current) => current);
    const average =
      this.n_averaged.item() === 0 ? copy : (this.multi_avg_fn ?? inPlace(this.avg_fn ?? get_swa_avg_fn()));
    const [ours, theirs] = [this.module, model].map((one) =>
      [...one.parameters(), ...(this.use_buffers ? one.buffers() : [])].map((tensor) => tensor.detach()),
    );
    checkValue(
      ours.length === theirs.length,
      `expected a model with ${ours.length} tensors to average, but got ${theirs.length}`,
    );
    for (const dtype of new Set(ours.map((tensor) => tensor.dtype))) {
      const ofType = (tensors: Tensor[]): Tensor[] => tensors.filter((_, i) => ours[i].dtype === dtype);
      average(ofType(ours), ofType(theirs), this.n_averaged);
    }
    if (!this.use_buffers) copy(this.module.buffers(), model.buffers(), this.n_averaged);
    this.n_averaged.add_(1);
  }
}

/** Computes the running statistics of every batch norm afresh, in one pass. Of a batch that is a list, the first item is the input. */
export function update_bn(
  loader: Iterable<Dynamic>,
  model: Module,
  _device?: DeviceLike | { device: DeviceLike | null } | null,
): void {
  const norms = (model.modules() as Module[]).filter((module) => module instanceof BatchNorm);
  if (norms.length === 0) return;
  const [momenta, wasTraining] = [norms.map(({ momentum }) => momentum), model.training];
  for (const norm of norms) {
    norm.reset_running_stats();
    norm.momentum = null;
  }
  try {
    model.train();
    for (const batch of loader) no_grad(() => void model(Array.isArray(batch) ? batch[0] : batch));
  } finally {
    norms.forEach((norm, i) => (norm.momentum = momenta[i]));
    model.train(wasTraining);
  }
}

keepNames({ AveragedModel });
