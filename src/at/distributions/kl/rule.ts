import type { Tensor } from '../../core/index.js';
import { where } from '../../generated/namespaces/torch.js';
import { Distribution } from '../distribution.js';

export type Kind<Instance> = abstract new (...args: never) => Instance;
export type Rule = readonly [Kind<Distribution>, Kind<Distribution>, (p: never, q: never) => Tensor];

export const rule = <P extends Distribution, Q extends Distribution>(
  p: Kind<P>,
  q: Kind<Q>,
  formula: (p: P, q: Q) => Tensor,
): Rule => [p, q, formula];

export const infiniteWhere = (divergence: Tensor, condition: Tensor): Tensor => where(condition, Infinity, divergence);
