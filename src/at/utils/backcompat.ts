import { checkType } from '../core/index.js';
import { type LegacySetting, isLegacy, setLegacy } from '../dispatch/legacy.js';

/** A switch that starts off. */
export interface Switch {
  enabled: boolean;
}

function switchFor(setting: LegacySetting): Switch {
  return {
    get enabled(): boolean {
      return isLegacy(setting);
    },
    set enabled(value: boolean) {
      checkType(typeof value === 'boolean', () => `enabled must be a bool, not ${typeof value}`);
      setLegacy(setting, value);
    },
  };
}

/** Warns where a pointwise op broadcasts operands that PyTorch 0.1 would have combined as flat tensors. */
export const broadcast_warning: Switch = switchFor('warns');

/** Lets a pointwise op combine operands that do not broadcast, but have equal element counts, as flat tensors. */
export const pointwise_fallback: Switch = switchFor('fallsBack');
