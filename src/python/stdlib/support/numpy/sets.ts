/** Arrays as sets. Each result is sorted. */
import type { Tensor } from '../../../../index.js';
import type { Dynamic } from '../../../core/index.js';
import { isin } from './elementwise.js';
import { unique } from './reductions.js';
import { concatenate } from './shaping.js';

const those =
  (areShared: boolean) =>
  (first: Dynamic, second: Dynamic): Tensor => {
    const values: Tensor = unique(first);
    return values.masked_select(isin(values, second).eq(areShared));
  };

export const intersect1d = those(true);
export const setdiff1d = those(false);
export const union1d = (first: Dynamic, second: Dynamic): Tensor => unique(concatenate([first, second], null));
