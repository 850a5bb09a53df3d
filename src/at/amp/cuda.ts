// `cuda.amp`, the older spelling of `amp` for the device type 'cuda'.
import { type Synchronous, runBlock } from '../core/index.js';
import { type Values, signature } from '../dispatch/python-signature.js';
import { withAutocast } from './autocast.js';
import { GradScaler as AnyGradScaler } from './grad-scaler.js';

const bind = signature('cuda.autocast', 'bool enabled=True, ScalarType? dtype=None, bool cache_enabled=True');

/** `amp.autocast` for `'cuda'`. */
export function autocast<Result>(...values: [...Values<'cuda.autocast'>, body: () => Synchronous<Result>]): Result {
  const keywords = bind(values.slice(0, -1), 'autocast');
  return runBlock('cuda.amp.autocast', values.at(-1) as () => Result, (block) =>
    withAutocast(['cuda', keywords], block),
  );
}

const bindScaler = signature(
  'cuda.GradScaler',
  'float init_scale=65536, float growth_factor=2, float backoff_factor=0.5, int growth_interval=2000, bool enabled=True',
);

/** `amp.GradScaler` for `'cuda'`. */
export class GradScaler extends AnyGradScaler {
  constructor(...values: Values<'cuda.GradScaler'>) {
    super('cuda', bindScaler(values, 'GradScaler'));
  }
}
