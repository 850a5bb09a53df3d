import { type Shape, type Tensor, float64, keepNames } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { i0e, i1e } from '../../generated/namespaces/special.js';
import { rand, where } from '../../generated/namespaces/torch.js';
import { type Constraint, positive, real } from '../constraints.js';
import { type ArgConstraints, Distribution, type SampleShape } from '../distribution.js';
import { LOG_TWO_PI, oneMinus } from '../formulas.js';

/** The parameter of the wrapped Cauchy distribution that proposes samples. */
function envelopeOf(kappa: Tensor): Tensor {
  const tau = kappa.square().mul(4).add(1).sqrt().add(1);
  const rho = tau.sub(tau.mul(2).sqrt()).div(kappa.mul(2));
  return where(kappa.lt(1e-5), kappa.reciprocal().add(kappa), rho.square().add(1).div(rho.mul(2)));
}

/** Angles around 0, by Best and Fisher's rejection method (1979). All are drawn again until each has passed once. */
function drawAngles(kappa: Tensor, sizes: Shape): Tensor {
  const envelope = envelopeOf(kappa);
  let angles = kappa.new_full(sizes, NaN);
  // A concentration that is no number, which only unchecked arguments have, would never pass.
  let waiting = envelope.isfinite().expand(sizes);
  while (waiting.any().item()) {
    const [turn, height, side] = rand([3, ...sizes], { dtype: float64 }).unbind();
    const z = turn.mul(Math.PI).cos();
    const cosine = envelope.mul(z).add(1).div(envelope.add(z));
    const c = kappa.mul(envelope.sub(cosine));
    const passes = c.div(height).log().add(1).ge(c);
    angles = where(passes, side.sub(0.5).sign().mul(cosine.acos()), angles);
    waiting = waiting.masked_fill(passes, false);
  }
  return angles;
}

const bindVonMises = signature('VonMises', 'Tensor|float loc, Tensor|float concentration, bool? validate_args=None');

/** Angles around `loc`, in radians: the circle's counterpart of the Gaussian. */
export class VonMises extends Distribution {
  static override readonly arg_constraints: ArgConstraints = { loc: real, concentration: positive };
  static override readonly support: Constraint = real;
  declare readonly loc: Tensor;
  declare readonly concentration: Tensor;

  constructor(...values: Values<'VonMises'>) {
    super();
    this.elementwise(bindVonMises(values));
  }

  override get mean(): Tensor {
    return this.loc;
  }

  override get mode(): Tensor {
    return this.loc;
  }

  /** The circular variance, which is at most 1. */
  override get variance(): Tensor {
    return oneMinus(i1e(this.concentration).div(i0e(this.concentration)));
  }

  override sample(sample_shape?: SampleShape): Tensor {
    const angles = drawAngles(this.concentration.detach().double(), this._extended_shape(sample_shape));
    return angles
      .add(Math.PI)
      .add(this.loc.detach().double())
      .remainder(2 * Math.PI)
      .sub(Math.PI)
      .to(this.loc.dtype);
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    const exponent = this.concentration.mul(this.loc.sub(value).cos().sub(1));
    return exponent.sub(i0e(this.concentration).log()).sub(LOG_TWO_PI);
  }
}

keepNames({ VonMises });
