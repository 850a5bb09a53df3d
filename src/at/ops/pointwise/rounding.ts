import { checkImplemented, checkKernel, isFloating, isRealNumber } from '../../core/index.js';
import { type Sig, alias, op } from '../../dispatch/index.js';
import { fused } from './fusion.js';
import { ALL_FORMS, type Rule, type Unary, checkOutLikeInput, composed, pointwise, unary } from './rule.js';
import { FLAT } from './slopes.js';

function toWhole(name: 'ceil' | 'floor' | 'trunc'): Rule<Unary> {
  return {
    checkOut: checkOutLikeInput,
    check: ({ self }) => checkImplemented(!self.dtype.is_complex, () => `${name} is not supported for complex inputs`),
    kernel: [`${name}_vml_cpu`, isRealNumber],
    compute: name,
    backward: FLAT,
  };
}

/** Rounds up. */
export const ceil: Sig.ceil = unary('ceil', toWhole('ceil'));

/** Rounds down. */
export const floor: Sig.floor = unary('floor', toWhole('floor'));

/** Rounds towards zero. */
export const trunc: Sig.trunc = unary('trunc', toWhole('trunc'));

/** Another name for `trunc`. */
export const fix: Sig.fix = alias('fix', trunc);

/** Rounds to the nearest whole number, or to `decimals` places. A tie goes to the even neighbour. */
export const round: Sig.round = op(
  pointwise('round(Tensor self) -> Tensor', {
    forms: ALL_FORMS,
    checkOut: checkOutLikeInput,
    kernel: ['round_vml_cpu', isRealNumber],
    compute: 'round',
    backward: FLAT,
  }),
  pointwise('round.decimals(Tensor self, *, int decimals) -> Tensor', {
    forms: ALL_FORMS,
    node: 'RoundBackward1',
    checkOut: checkOutLikeInput,
    compute: composed(([x], { decimals }) => {
      checkKernel(decimals === 0 ? 'round_vml_cpu' : 'round_cpu', x.dtype, isFloating);
      const scale = Number(`1e${Math.abs(decimals)}`);
      return decimals < 0 ? x.div(scale).round_().mul_(scale) : x.mul(scale).round_().div_(scale);
    }),
    backward: FLAT,
  }),
);

const fractionOf = fused((x) => x.sub(x.trunc()));

/** What is left after `trunc`. */
export const frac: Sig.frac = unary('frac', {
  checkOut: checkOutLikeInput,
  kernel: ['frac_cpu', isFloating],
  compute: (_, [x]) => fractionOf(x),
  backward: { self: (g) => g },
});
