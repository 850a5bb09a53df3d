import type { Shape, Tensor } from '../core/index.js';
import type { Overload } from '../dispatch/overload.js';
import type { Arguments } from '../dispatch/signature.js';
import { FLOAT32, LOWER, WIDEST } from './policy.js';

export type Policy = 'lower' | 'float32' | 'widest';

const POLICIES = new Map(
  Object.entries({ lower: LOWER, float32: FLOAT32, widest: WIDEST }).flatMap(([policy, names]) =>
    names.split(/\s+/).map((name) => [name, policy as Policy]),
  ),
);

/** The op that PyTorch's function ends in, where ours does that op's work without calling it. */
function kernelOf(name: string, args: Arguments): string {
  switch (name) {
    case 'nn_cross_entropy':
      return 'cross_entropy_loss';
    case 'nn_lp_pool3d':
      return 'avg_pool3d';
    case 'nn_max_pool3d':
      return args.return_indices ? 'max_pool3d_with_indices' : 'max_pool3d';
    case 'nn_l1_loss':
      return args.weight ? 'abs' : 'l1_loss';
    case 'nn_interpolate':
      return args.mode === 'area' ? `adaptive_avg_pool${(args.input as Tensor).ndim - 2}d` : name;
    case 'pad':
      return `${PADDINGS[args.mode as string]}_pad${(args.pad as Shape).length / 2}d`;
    case 'lu':
      return '_lu_with_info';
    case 'lstm':
      return 'input' in args ? 'mkldnn_rnn_layer' : name;
    default:
      return name.replace(/^nn_((?:adaptive|fractional)\w+)_with_indices$|^nn_/, '$1');
  }
}

const PADDINGS: Readonly<Record<string, string>> = { reflect: 'reflection', replicate: 'replication' };

export const policyOf = ({ schemaName }: Overload, args: Arguments): Policy | undefined =>
  POLICIES.get(kernelOf(schemaName, args));
