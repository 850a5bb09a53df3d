/** What spreads work over several devices in PyTorch. With one process and no device, that changes nothing. */
import { type Dynamic, type Tensor, checkValue, keepNames } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { ownState, substitute } from '../members.js';
import { Module } from '../module.js';
import { BatchNorm } from './normalization.js';

const bindParallel = signature('DataParallel', 'Device[]? device_ids=None, Device? output_device=None, int dim=0');

/** Calls its `module`, whose keys in a `state_dict` begin with `module.`. */
export class DataParallel<Inner extends Module = Module> extends Module {
  readonly device_ids: readonly number[] = [];

  constructor(
    public module: Inner,
    ...values: Values<'DataParallel'>
  ) {
    super();
    bindParallel(values, 'new DataParallel');
  }

  override forward(...args: Parameters<Inner['forward']>): ReturnType<Inner['forward']> {
    return (this.module as Module)(...args);
  }
}

const bindSync = signature(
  'SyncBatchNorm',
  `int num_features, float eps=1e-05, float? momentum=0.1, bool affine=True, bool track_running_stats=True,
   Any? process_group=None, Device? device=None, ScalarType? dtype=None, *, bool bias=True`,
);

/** A batch norm for inputs of any rank. */
export class SyncBatchNorm extends BatchNorm {
  process_group: unknown;

  /** Replaces each batch norm in `module` by a `SyncBatchNorm` on the same parameters and statistics. */
  static convert_sync_batchnorm<Given extends Module>(module: Given, process_group: unknown = null): Given {
    let converted: Dynamic = module;
    if (module instanceof BatchNorm) {
      const { num_features, eps, momentum, affine, track_running_stats, bias, training } = module;
      converted = new this(num_features, eps, momentum, affine, track_running_stats, {
        process_group,
        bias: bias !== null,
      });
      for (const [name, tensor] of ownState(module)) substitute(converted, name, tensor);
      converted.train(training);
    }
    for (const [name, child] of module.named_children())
      converted.add_module(name, this.convert_sync_batchnorm(child, process_group));
    return converted;
  }

  constructor(...values: Values<'SyncBatchNorm'>) {
    const { process_group, ...args } = bindSync(values, 'new SyncBatchNorm');
    super(args);
    this.process_group = process_group;
  }

  override _check_input_dim(input: Tensor): void {
    checkValue(input.ndim >= 2, `expected at least 2D input (got ${input.ndim}D input)`);
    checkValue(input.size(1) > 0, 'SyncBatchNorm number of input channels should be non-zero');
  }
}

keepNames({ DataParallel, SyncBatchNorm });
