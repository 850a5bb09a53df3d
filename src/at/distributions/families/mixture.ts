import { type Tensor, checkValue, formatSize, keepNames } from '../../core/index.js';
import { type Values, signature } from '../../dispatch/python-signature.js';
import { broadcast_shapes } from '../../ops/shapes/grids.js';
import { type Constraint, MixtureSameFamilyConstraint } from '../constraints.js';
import { Distribution, type SampleShape } from '../distribution.js';
import { broadcastTogether } from '../formulas.js';
import { Categorical } from './categorical.js';

const bindMixtureSameFamily = signature(
  'MixtureSameFamily',
  'Any<Distribution> mixture_distribution, Any<Distribution> component_distribution, bool? validate_args=None',
);

/** A mixture whose components are the last batch dimension of one distribution, with a `Categorical` to pick one. */
export class MixtureSameFamily extends Distribution {
  readonly mixture_distribution: Categorical;
  readonly component_distribution: Distribution;

  constructor(...values: Values<'MixtureSameFamily'>) {
    const {
      mixture_distribution: picker,
      component_distribution: components,
      validate_args,
    } = bindMixtureSameFamily(values);
    checkValue(
      picker instanceof Categorical,
      ' The Mixture distribution needs to be an  instance of torch.distributions.Categorical',
    );
    checkValue(
      components instanceof Distribution,
      'The Component distribution needs to be an instance of torch.distributions.Distribution',
    );
    const batch = components.batch_shape.slice(0, -1);
    checkValue(
      broadcastTogether(picker.batch_shape, batch),
      () =>
        `\`mixture_distribution.batch_shape\` (${formatSize(picker.batch_shape)}) is not compatible with ` +
        `\`component_distribution.batch_shape\`(${formatSize(batch)})`,
    );
    const [weights, count] = [picker.logits.size(-1), components.batch_shape.at(-1)];
    checkValue(
      weights === count,
      `\`mixture_distribution component\` (${weights}) does not equal \`component_distribution.batch_shape[-1]\` (${count})`,
    );
    super(batch, components.event_shape, validate_args);
    this.mixture_distribution = picker;
    this.component_distribution = components;
  }

  override get support(): Constraint {
    return MixtureSameFamilyConstraint(this.component_distribution.support);
  }

  override get mean(): Tensor {
    return this.averaged(this.component_distribution.mean);
  }

  override get variance(): Tensor {
    const { mean, variance } = this.component_distribution;
    return this.averaged(variance.add(mean.sub(this.mean.unsqueeze(this.componentDim)).square()));
  }

  /** Where the components lie, counted from the end of a sample. */
  private get componentDim(): number {
    return -1 - this.event_shape.length;
  }

  override sample(sample_shape?: SampleShape): Tensor {
    const picker = this.mixture_distribution.expand(
      broadcast_shapes(this.mixture_distribution.batch_shape, this.batch_shape),
    );
    const picks = picker.sample(sample_shape);
    const index = picks.reshape([...picks.sizes, 1, ...this.event_shape.map(() => 1)]);
    return this.component_distribution.sample(sample_shape).take_along_dim(index, picks.ndim).squeeze(picks.ndim);
  }

  override log_prob(value: Tensor): Tensor {
    this._validate_sample(value);
    const each = this.component_distribution.log_prob(value.unsqueeze(this.componentDim));
    return each.add(this.mixture_distribution.logits.log_softmax(-1)).logsumexp(-1);
  }

  override cdf(value: Tensor): Tensor {
    return this.component_distribution
      .cdf(value.unsqueeze(this.componentDim))
      .mul(this.mixture_distribution.probs)
      .sum(-1);
  }

  override toString(): string {
    return `MixtureSameFamily(\n  ${this.mixture_distribution},\n  ${this.component_distribution})`;
  }

  private averaged(values: Tensor): Tensor {
    const { probs } = this.mixture_distribution;
    return values.mul(probs.reshape([...probs.sizes, ...this.event_shape.map(() => 1)])).sum(this.componentDim);
  }
}

keepNames({ MixtureSameFamily });
