import {
  type DTypeSet,
  type Tensor,
  bool,
  check,
  checkImplemented,
  floatingType,
  int64,
  isFloating,
  isIntegral,
  scalarTensor,
  warn,
} from '../../core/index.js';
import { type Sig, aten, op } from '../../dispatch/index.js';
import { view_as_complex, view_as_real } from '../views/complex.js';
import { realPart } from './matrices.js';

function checkVariables({ ndim }: Tensor, caller: string): void {
  check(
    ndim <= 2,
    `${caller}(): expected input to have two or fewer dimensions but got an input with ${ndim} dimensions`,
  );
}

function checkWeights(weights: Tensor | null, name: string, count: number, kind: string, accepts: DTypeSet): void {
  if (weights === null) return;
  const expected = `cov(): expected ${name} to have`;
  check(weights.ndim <= 1, `${expected} one or fewer dimensions but got ${name} with ${weights.ndim} dimensions`);
  check(accepts(weights.dtype), `${expected} ${kind} dtype but got ${name} with ${weights.dtype.scalarName} dtype`);
  check(
    weights.numel() === count,
    `${expected} the same numel as there are observations in the input but got ${weights.numel()} != ${count}`,
  );
  check(weights.ge(0).all().item(), `cov(): ${name} cannot be negative`);
}

/** The covariance matrix of variables in rows. `fweights` repeat observations, and `aweights` say how much each counts. */
export const cov: Sig.cov = op(
  aten('cov(Tensor self, *, int correction=1, Tensor? fweights=None, Tensor? aweights=None) -> Tensor', {
    forms: ['function', 'method'],
    forward({ self, correction, fweights, aweights }) {
      checkVariables(self, 'cov');
      checkImplemented(self.dtype !== bool, 'cov(): bool dtype is not supported for input');
      const rows = self.ndim < 2 ? self.reshape(1, self.numel()) : self;
      const count = rows.size(1);
      checkWeights(fweights, 'fweights', count, 'integral', isIntegral);
      checkWeights(aweights, 'aweights', count, 'floating point', isFloating);
      const weights = fweights && aweights ? fweights.mul(aweights) : (fweights ?? aweights);
      const weighted = (values: Tensor): Tensor => (weights ? values.mul(weights) : values);
      const total = weights?.sum() ?? scalarTensor(count, int64);
      check(!weights || total.ne(0).item(), "cov(): weights sum to zero, can't be normalized");

      let freedom = total.sub(
        aweights && correction ? weighted(aweights).sum().mul(correction).div(total) : correction,
      );
      // One observation is its own mean and has no freedom, which rounding must not hide.
      const isAlone = count === 1 && !fweights !== !aweights;
      if (freedom.le(0).item() || (isAlone && aweights && correction === 1)) {
        warn('cov(): degrees of freedom is <= 0. Correction should be strictly less than the number of observations.');
        freedom = freedom.new_zeros([]);
      }
      const deviations = isAlone
        ? rows.to(floatingType(rows.dtype)).mul(0)
        : rows.sub(weighted(rows).sum(1, true).div(total));
      return deviations.mm(weighted(deviations).mH).div(freedom).squeeze();
    },
  }),
);

/** Pearson's correlation coefficients of variables in rows. */
export const corrcoef: Sig.corrcoef = op(
  aten('corrcoef(Tensor self) -> Tensor', {
    forms: ['function', 'method'],
    forward({ self }) {
      checkVariables(self, 'corrcoef');
      const covariance = cov(self);
      if (covariance.ndim === 0) return covariance.div(covariance);
      const spread = realPart(covariance.diagonal()).sqrt();
      const ratios = covariance.div(spread.unsqueeze(1)).div(spread);
      return self.dtype.is_complex ? view_as_complex(view_as_real(ratios).clamp(-1, 1)) : ratios.clamp(-1, 1);
    },
  }),
);
