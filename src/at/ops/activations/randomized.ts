import {
  type ScalarLike,
  type Tensor,
  check,
  checkKernel,
  float16,
  float64,
  formatShape,
  sameShape,
  toNumber,
} from '../../core/index.js';
import { type Sig, aten, op } from '../../dispatch/index.js';
import { broadcasting } from '../pointwise/rule.js';
import { IN_BOTH, withInplaceFlag } from './functional.js';
import { leaky_relu, leaky_relu_backward } from './rectifiers.js';

type Range = { lower: ScalarLike; upper: ScalarLike };

const meanSlope = ({ lower, upper }: Range): number => (toNumber(lower) + toNumber(upper)) / 2;

/** `rrelu`, which in training also writes each element's slope into `noise`. */
export const rrelu_with_noise: Sig.rrelu_with_noise = op(
  aten(
    'rrelu_with_noise(Tensor self, Tensor(b!) noise, Scalar lower=0.125, Scalar upper=0.3333333333333333, bool training=False, Generator? generator=None) -> Tensor',
    {
      forms: ['aten_'],
      forward({ self, noise, training, generator, ...range }) {
        check(
          sameShape(self.sizes, noise.sizes),
          () =>
            'noise tensor shape must match self tensor shape. ' +
            `Got self.shape = ${formatShape(self.sizes)} noise.shape = ${formatShape(noise.sizes)}`,
        );
        if (!training) return leaky_relu(self, meanSlope(range));
        checkKernel('rrelu_with_noise_out_cpu', self.dtype, (dtype) => dtype.is_floating_point && dtype !== float16);
        // PyTorch draws a double for each element that needs a slope, and for no other.
        const isLeaking = self.le(0);
        const slopes = self.new_empty([toNumber(isLeaking.sum().item())], { dtype: float64 });
        slopes.uniform_(toNumber(range.lower), toNumber(range.upper), { generator });
        return self.mul(noise.fill_(1).masked_scatter_(isLeaking, slopes.to(noise.dtype)));
      },
    },
  ),
);

/** `rrelu_with_noise` that returns the slopes. */
export const rrelu_with_noise_functional: Sig.rrelu_with_noise_functional = op(
  aten(
    'rrelu_with_noise_functional(Tensor self, Tensor noise, Scalar lower=0.125, Scalar upper=0.3333333333333333, bool training=False, Generator? generator=None) -> (Tensor, Tensor noise_out)',
    {
      forms: [],
      forward({ self, noise, lower, upper, training, generator }) {
        const slopes = noise.clone();
        return [rrelu_with_noise(self, slopes, lower, upper, training, generator), slopes];
      },
    },
  ),
);

/** The gradient of `rrelu_with_noise`. */
export const rrelu_with_noise_backward: Sig.rrelu_with_noise_backward = op(
  aten(
    'rrelu_with_noise_backward(Tensor grad_output, Tensor self, Tensor noise, Scalar lower, Scalar upper, bool training, bool self_is_result) -> Tensor',
    {
      forms: [],
      forward: ({ grad_output, self, noise, training, self_is_result, ...range }) =>
        training ? grad_output.mul(noise) : leaky_relu_backward(grad_output, self, meanSlope(range), self_is_result),
    },
  ),
);

/** `leaky_relu` with slopes drawn between `lower` and `upper` in training, and with their mean otherwise. */
export const rrelu: Sig.rrelu = op(
  broadcasting(
    'rrelu(Tensor self, Scalar lower=0.125, Scalar upper=0.3333333333333333, bool training=False, Generator? generator=None) -> Tensor',
    {
      forms: IN_BOTH,
      forward({ self, lower, upper, training, generator }): Tensor {
        check(toNumber(lower) <= toNumber(upper), 'Lower bound should be less than or equal to the upper bound');
        return rrelu_with_noise(self, self.new_empty(self.sizes), lower, upper, training, generator);
      },
    },
  ),
);

/** `leaky_relu` with slopes drawn between `lower` and `upper` in training, and with their mean otherwise. */
export const nn_rrelu: Sig.nn_rrelu = withInplaceFlag(rrelu, [
  'Scalar lower=0.125',
  'Scalar upper=0.3333333333333333',
  'bool training=False',
]);
