import { type Sig, op } from '../../dispatch/index.js';
import { exp2, expm1, log1p, xlogy } from '../pointwise/exponential.js';
import { FUNCTION_ONLY, broadcasting, checkOutLikeInput } from '../pointwise/rule.js';
import { sinc } from '../pointwise/trigonometric.js';
import { inSpecial } from './family.js';

/** Another name for `round`. */
export const special_round: Sig.special_round = op(
  broadcasting('special_round(Tensor self, *, int decimals=0) -> Tensor', {
    forms: FUNCTION_ONLY,
    checkOut: checkOutLikeInput,
    forward: ({ self, decimals }) => self.round({ decimals }),
  }),
);

/** Another name for `exp2`. */
export const special_exp2: Sig.special_exp2 = inSpecial('exp2', exp2);

/** Another name for `expm1`. */
export const special_expm1: Sig.special_expm1 = inSpecial('expm1', expm1);

/** Another name for `log1p`. */
export const special_log1p: Sig.special_log1p = inSpecial('log1p', log1p);

/** Another name for `xlogy`. */
export const special_xlogy: Sig.special_xlogy = inSpecial('xlogy', xlogy);

/** Another name for `sinc`. */
export const special_sinc: Sig.special_sinc = inSpecial('sinc', sinc);
