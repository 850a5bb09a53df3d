import type { Primitives } from '../../at/core/primitives/index.js';
import type { Shortcuts } from '../../at/core/primitives/shortcuts.js';
import { elementwise } from './elementwise.js';
import { relyOn } from './fastest.js';
import { fft } from './fft/index.js';
import { indexing } from './indexing.js';
import { movement } from './movement.js';
import { network } from './network.js';
import { random } from './random.js';
import { reduction } from './reduction.js';

export const NO_SHORTCUTS: Shortcuts = { evaluate: () => false, mix: () => false };

/** Every primitive as JavaScript loops over typed arrays, for every dtype and any strides. */
export const host: Primitives = {
  ...movement,
  ...elementwise,
  ...reduction,
  ...indexing,
  ...random,
  withWorkspace: (_, body) => body(null),
  ...fft,
  ...network,
  ...NO_SHORTCUTS,
};

relyOn(host);
