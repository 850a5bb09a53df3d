import type { StandIns } from './stand-in.js';

/** The plumbing of model libraries. Their models' own code is translated. */
export const LIBRARIES: StandIns = {};
