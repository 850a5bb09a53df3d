// `cpu.amp` and `cuda.amp` are the older spellings of `amp`, for one device type each.
import { type Synchronous, runBlock } from '../core/index.js';
import { type Values, signature } from '../dispatch/python-signature.js';
import { withAutocast } from './autocast.js';
import { GradScaler } from './grad-scaler.js';

const bind = signature('device.autocast', 'bool enabled=True, ScalarType? dtype=None, bool cache_enabled=True');

export type Autocast = <Result>(...values: [...Values<'device.autocast'>, body: () => Synchronous<Result>]) => Result;

export const autocastFor =
  (type: string): Autocast =>
  <Result>(...values: unknown[]) => {
    const keywords = bind(values.slice(0, -1), 'autocast');
    return runBlock(`${type}.amp.autocast`, values.at(-1) as () => Result, (block) =>
      withAutocast([type, keywords], block),
    );
  };

const bindScaler = signature(
  'device.GradScaler',
  'float init_scale=65536, float growth_factor=2, float backoff_factor=0.5, int growth_interval=2000, bool enabled=True',
);

export const scalerFor = (type: string): (new (...values: Values<'device.GradScaler'>) => GradScaler) =>
  class extends GradScaler {
    constructor(...values: Values<'device.GradScaler'>) {
      super(type, bindScaler(values, 'GradScaler'));
    }
  };
