import { checkType } from '../core/index.js';
import { legacy } from '../dispatch/legacy.js';

/** A switch that starts off. */
export interface Switch {
  enabled: boolean;
}

function switchFor(setting: 'warns' | 'fallsBack'): Switch {
  return {
    get enabled(): boolean {
      return legacy[setting];
    },
    set enabled(value: boolean) {
      checkType(typeof value === 'boolean', () => `enabled must be a bool, not ${typeof value}`);
      legacy[setting] = value;
    },
  };
}

/** Warns where a pointwise op broadcasts operands that PyTorch 0.1 would have combined as flat tensors. */
export const broadcast_warning: Switch = switchFor('warns');

/** Lets a pointwise op combine operands that do not broadcast, but have equal element counts, as flat tensors. */
export const pointwise_fallback: Switch = switchFor('fallsBack');
