/** Python's `unicodedata`, for cleaning text. */

const CATEGORIES = 'Lu Ll Lt Lm Lo Mn Mc Me Nd Nl No Pc Pd Ps Pe Pi Pf Po Sm Sc Sk So Zs Zl Zp Cc Cf Cs Co'
  .split(' ')
  .map((name) => ({ name, pattern: new RegExp(`\\p{${name}}`, 'u') }));

export const normalize = (form: string, text: string): string => text.normalize(form);

export const category = (character: string): string =>
  CATEGORIES.find(({ pattern }) => pattern.test(character))?.name ?? 'Cn';
