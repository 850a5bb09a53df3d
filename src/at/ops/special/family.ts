import { type DTypeSet, float32, float64, floatingType, isFloating } from '../../core/index.js';
import { alias } from '../../dispatch/index.js';
import { FUNCTION_ONLY, type Rule, type Unary, mapped } from '../pointwise/rule.js';

export const isFullFloat: DTypeSet = (dtype) => dtype === float32 || dtype === float64;

/** The rule of a real function that is computed on the host. */
export function onHost<Args = Unary>(
  kernel: string,
  formula: (a: number, b: number) => number,
  supports: DTypeSet = isFloating,
): Rule<Args> {
  return {
    forms: FUNCTION_ONLY,
    promote: floatingType,
    kernel: [kernel, supports],
    compute: mapped(formula),
    backward: null,
  };
}

/** An op's name within `at.special`. */
export function inSpecial<Signatures>(name: string, original: unknown): Signatures {
  return alias(`special_${name}`, original, FUNCTION_ONLY);
}
