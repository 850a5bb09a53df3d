export * as constraints from './constraints.js';
export { Distribution } from './distribution.js';
export { ExponentialFamily } from './exponential-family.js';
export { Bernoulli, ContinuousBernoulli } from './families/bernoulli.js';
export { Beta, Dirichlet, Kumaraswamy, Uniform } from './families/bounded.js';
export {
  Categorical,
  Multinomial,
  OneHotCategorical,
  OneHotCategoricalStraightThrough,
} from './families/categorical.js';
export { Binomial, Geometric, NegativeBinomial, Poisson } from './families/counts.js';
export { HalfCauchy, HalfNormal, LogNormal, LogisticNormal } from './families/from-normal.js';
export { Chi2, Exponential, FisherSnedecor, Gamma, InverseGamma } from './families/gamma.js';
export { Cauchy, Gumbel, Laplace, Normal, StudentT } from './families/location-scale.js';
export { LKJCholesky, Wishart } from './families/matrices.js';
export { MixtureSameFamily } from './families/mixture.js';
export { LowRankMultivariateNormal, MultivariateNormal } from './families/multivariate-normal.js';
export {
  ExpRelaxedCategorical,
  LogitRelaxedBernoulli,
  RelaxedBernoulli,
  RelaxedOneHotCategorical,
} from './families/relaxed.js';
export { GeneralizedPareto, Pareto, Weibull } from './families/tails.js';
export { VonMises } from './families/von-mises.js';
export { Independent } from './independent.js';
export * as kl from './kl/index.js';
export { kl_divergence, register_kl } from './kl/index.js';
export { biject_to, transform_to } from './registry.js';
export { TransformedDistribution } from './transformed.js';
export * as transforms from './transforms/index.js';
export * from './transforms/index.js';
export * as utils from './utils.js';
