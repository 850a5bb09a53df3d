import { checkType } from '../core/index.js';

/** How tensors print. */
export interface PrintOptions {
  /** Digits after the point. */
  precision: number;
  /** The number of elements above which a tensor is summarised. */
  threshold: number;
  /** How many items a summary shows at each end of a dimension. */
  edgeitems: number;
  linewidth: number;
  /** Forces scientific notation on or off. With null, the values decide. */
  sci_mode: boolean | null;
}

const DEFAULTS = { precision: 4, threshold: 1000, edgeitems: 3, linewidth: 80 };
const PROFILES = {
  default: DEFAULTS,
  short: { ...DEFAULTS, precision: 2, edgeitems: 2 },
  full: { ...DEFAULTS, threshold: Infinity },
};

export const printOptions: PrintOptions = { ...DEFAULTS, sci_mode: null };

type PrintKeywords = { [Name in keyof PrintOptions]?: PrintOptions[Name] | null } & {
  profile?: keyof typeof PROFILES | null;
};

/** Sets how tensors print. A profile is applied first, and the other options override it. */
export function set_printoptions(keywords?: PrintKeywords): void;
export function set_printoptions(precision: number, keywords?: Omit<PrintKeywords, 'precision'>): void;
export function set_printoptions(first: number | PrintKeywords = {}, rest: PrintKeywords = {}): void {
  const { profile, sci_mode = null, ...sizes } = typeof first === 'number' ? { ...rest, precision: first } : first;
  checkType(!profile || Object.hasOwn(PROFILES, profile), `set_printoptions(): unknown profile '${profile}'`);
  const given = Object.entries(sizes).filter(([, value]) => value !== null && value !== undefined);
  for (const [name, value] of given) {
    checkType(Object.hasOwn(DEFAULTS, name), `set_printoptions() got an unexpected keyword argument '${name}'`);
    const largest = name === 'precision' ? 50 : Infinity;
    checkType(
      typeof value === 'number' && value >= 0 && value <= largest,
      `set_printoptions(): '${name}' must be a number from 0 to ${largest}`,
    );
  }
  Object.assign(printOptions, profile && PROFILES[profile], Object.fromEntries(given), { sci_mode });
}

/** The options that `set_printoptions` has set. */
export function get_printoptions(): PrintOptions {
  return { ...printOptions };
}
