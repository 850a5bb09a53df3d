"""Distributions: seeded samples, formulas, gradients, printed forms and validation."""

import itertools
import math
from typing import Any

import torch
from listing import floats, program


def covariance(*batch: int) -> torch.Tensor:
    root = floats(*batch, 3, 3, low=-1, high=1)
    return root @ root.mT + torch.eye(3)


def scales(*sizes: int) -> torch.Tensor:
    return floats(*sizes, low=0.5)


def chances(*sizes: int) -> torch.Tensor:
    return floats(*sizes, low=0.1, high=0.9)


def counts(*values: int) -> torch.Tensor:
    return torch.tensor(values, dtype=torch.float32)


def numbers_and_tensors(**numbers: float) -> list[dict[str, Any]]:
    """Positive parameters: as given, as tensors that broadcast, and in float64."""
    shapes = [(2, 1), (3,), ()]
    tensors = {name: scales(*shape).mul(1.5) for name, shape in zip(numbers, shapes, strict=False)}
    return [numbers, tensors, {name: scales(2).double() for name in numbers}]


TRIALS = [{"probs": 0.25}, {"probs": chances(2, 3)}, {"logits": floats(3).double()}]
CATEGORIES = [{"probs": chances(4)}, {"logits": floats(2, 3, 4)}]

EXAMPLES: dict[str, list[dict[str, Any]]] = {
    "Normal": [
        {"loc": 0, "scale": 1},
        {"loc": floats(2, 1), "scale": scales(3)},
        {"loc": floats(1).double(), "scale": 2},
    ],
    "Uniform": [{"low": -1, "high": 2.5}, {"low": -scales(2, 1), "high": scales(3)}],
    "Bernoulli": [{"probs": 0.5}, {"probs": chances(2, 3)}, {"logits": floats(2, 3)}],
    "Categorical": [{"probs": chances(4)}, {"logits": floats(2, 3, 4)}],
    "MultivariateNormal": [
        {"loc": floats(3), "covariance_matrix": covariance()},
        {"loc": floats(2, 1, 3), "precision_matrix": covariance(3)},
        {"loc": floats(2, 3), "scale_tril": torch.linalg.cholesky(covariance())},
    ],
    **{name: numbers_and_tensors(loc=-1, scale=2) for name in ["Cauchy", "Gumbel", "Laplace", "LogNormal"]},
    **{name: numbers_and_tensors(concentration1=2, concentration0=3) for name in ["Beta", "Kumaraswamy"]},
    **{name: numbers_and_tensors(concentration=2.5, rate=2) for name in ["Gamma", "InverseGamma"]},
    **{name: numbers_and_tensors(scale=2) for name in ["HalfCauchy", "HalfNormal"]},
    **{name: numbers_and_tensors(rate=12) for name in ["Exponential", "Poisson"]},
    "Binomial": [{"total_count": 30} | one for one in TRIALS] + [{"total_count": counts(0, 2, 5), "probs": 0.5}],
    "Chi2": numbers_and_tensors(df=3),
    "ContinuousBernoulli": [*TRIALS, {"probs": torch.tensor([0.5, 0.4995, 0.9])}],
    "Dirichlet": [{"concentration": scales(2, 3)}, {"concentration": torch.tensor([0.5, 0.25, 0.75]).double()}],
    "FisherSnedecor": numbers_and_tensors(df1=3, df2=7),
    "GeneralizedPareto": [
        {"loc": 1, "scale": 2, "concentration": 0},
        {"loc": floats(2, 1), "scale": scales(5), "concentration": torch.tensor([-1, -0.3, 0.2, 0.7, 1.5])},
    ],
    "Geometric": TRIALS,
    "LKJCholesky": [{"dim": 2}, {"dim": 4, "concentration": scales(2).double()}],
    "LogisticNormal": numbers_and_tensors(loc=-1, scale=0.5),
    "LowRankMultivariateNormal": [
        {"loc": floats(3), "cov_factor": floats(3, 2), "cov_diag": scales(3)},
        {"loc": floats(2, 1, 3), "cov_factor": floats(3, 3, 1), "cov_diag": scales(3)},
        {"loc": floats(3), "cov_factor": floats(3, 2), "cov_diag": scales(2, 3, 3)},
    ],
    "Multinomial": [{"total_count": 6} | one for one in CATEGORIES],
    "NegativeBinomial": [{"total_count": 4} | one for one in TRIALS] + [{"total_count": counts(0, 2), "probs": 0.5}],
    "OneHotCategorical": CATEGORIES,
    "OneHotCategoricalStraightThrough": CATEGORIES,
    "Pareto": numbers_and_tensors(scale=2, alpha=3),
    "RelaxedBernoulli": [{"temperature": torch.tensor(1.5).double()} | one for one in TRIALS],
    "RelaxedOneHotCategorical": [{"temperature": torch.tensor(1.5)} | one for one in CATEGORIES],
    "StudentT": [*numbers_and_tensors(df=3, loc=1, scale=2), {"df": torch.tensor([0.9, 1.5, 2, 5])}],
    "VonMises": [{"loc": 3, "concentration": 5}, {"loc": floats(2, 1), "concentration": torch.tensor([0.1, 1, 40])}],
    "Weibull": numbers_and_tensors(scale=2, concentration=1.5),
    "Wishart": [
        {"df": 5, "covariance_matrix": covariance().double()},
        {"df": scales(2).add(5), "precision_matrix": covariance()},
        {"df": torch.tensor(6.0), "scale_tril": torch.linalg.cholesky(covariance(2))},
    ],
}
# PyTorch approximates the gradients of these samples. test/distributions.test.ts checks ours against exact ones.
APPROXIMATE = {"Beta", "Chi2", "Dirichlet", "FisherSnedecor", "Gamma", "InverseGamma", "StudentT", "Wishart"}
DERIVED = {
    "Bernoulli": ["probs", "logits", "param_shape"],
    "Categorical": ["probs", "logits", "param_shape"],
    "MultivariateNormal": ["scale_tril", "covariance_matrix", "precision_matrix"],
    "LowRankMultivariateNormal": ["scale_tril", "covariance_matrix", "precision_matrix"],
    "Wishart": ["scale_tril", "covariance_matrix", "precision_matrix"],
    **{name: ["probs", "logits", "param_shape"] for name in ["Binomial", "ContinuousBernoulli", "Multinomial"]},
}


def has(distribution: Any, name: str, *args: Any) -> bool:
    """Whether PyTorch has a formula for a member."""
    try:
        member = getattr(distribution.value, name)
        if callable(member):
            member(*args)
    except NotImplementedError as error:
        return "Inhomogeneous" in str(error)
    return True


def exercise(at: Any, distribution: Any, attributes: list[str], through_samples: bool = True) -> Any:
    at.repr(distribution)
    distribution.sample()
    distribution.sample([6, 3])
    for name in ["batch_shape", "event_shape", "has_rsample", "mean", "mode", "variance", "stddev", *attributes]:
        if has(distribution, name):
            getattr(distribution, name)
    at.repr(distribution.support)
    larger = distribution.expand([2, *distribution.value.batch_shape])
    at.repr(larger)
    larger.log_prob(larger.sample())
    value = distribution.rsample([2]) if distribution.value.has_rsample else distribution.sample([2])
    value = value if through_samples else value.detach()
    total = distribution.log_prob(value).sum().add(value.sum())
    if has(distribution, "entropy") and distribution.perplexity().value is not None:
        total = total.add(distribution.entropy().sum())
    if has(distribution, "cdf", value.value):
        half = distribution.cdf(value).mul(0.5)
        if has(distribution, "icdf", half.value):
            distribution.icdf(half)
    if distribution.has_enumerate_support.value:
        distribution.enumerate_support()
        distribution.enumerate_support(expand=False)
    return total


def built(at: Any, name: str, arguments: dict[str, Any]) -> tuple[Any, list[Any]]:
    """A distribution, and its tensor parameters as leaves."""
    leaves = {key: at.value(x.clone().requires_grad_()) for key, x in arguments.items() if torch.is_tensor(x)}
    return getattr(at.distributions, name)(**arguments | leaves), list(leaves.values())


for name, examples in EXAMPLES.items():
    for arguments in examples:
        with program("distributions." + name) as at:
            distribution, leaves = built(at, name, arguments)
            total = exercise(at, distribution, DERIVED.get(name, []), name not in APPROXIMATE)
            if leaves:
                at.autograd.grad(total, leaves)
        for key in [key for key, x in examples[0].items() if arguments is examples[0] and key != "temperature"]:
            with program("distributions." + name) as at:
                wrong = arguments[key] * -1 if key not in ("loc", "low") else arguments[key] * math.nan
                getattr(at.distributions, name)(**arguments | {key: wrong})

# Every registered pair, on parameters that lie on both sides of each formula's limits.
PAIRED = {name: examples[0] for name, examples in EXAMPLES.items()} | {
    **{name: {"loc": floats(4), "scale": scales(4)} for name in ["Cauchy", "Gumbel", "Laplace", "LogNormal", "Normal"]},
    **{name: {"probs": chances(4)} for name in ["Bernoulli", "ContinuousBernoulli", "Geometric"]},
    **{name: {"rate": scales(4)} for name in ["Exponential", "Poisson"]},
    "Beta": {"concentration1": scales(4), "concentration0": scales(4)},
    "Binomial": {"total_count": counts(3, 3, 4, 5), "probs": chances(4)},
    "Gamma": {"concentration": scales(4), "rate": scales(4)},
    "Pareto": {"scale": torch.tensor([1, 0.1, 1, 2]), "alpha": torch.tensor([0.5, 1.5, 3, 4])},
    "Uniform": {"low": torch.tensor([-1, 0.25, 0, 3]), "high": torch.tensor([2, 0.75, 1, 4])},
}
REGISTERED = [(p.__name__, q.__name__) for p, q in torch.distributions.kl._KL_REGISTRY]
for p_name, q_name in [*REGISTERED, ("LogNormal", "LogNormal"), ("Chi2", "Gamma"), ("Wishart", "Wishart")]:
    if p_name in PAIRED:
        with program("distributions.kl_divergence") as at:
            nearby = {
                key: x * 0.9 if torch.is_tensor(x) and key != "total_count" else x for key, x in PAIRED[q_name].items()
            }
            (p, p_leaves), (q, q_leaves) = built(at, p_name, PAIRED[p_name]), built(at, q_name, nearby)
            divergence = at.distributions.kl_divergence(p, q)
            if p_leaves and p_name != "Wishart" and divergence.value.isfinite().all():
                at.autograd.grad(divergence.sum(), p_leaves + q_leaves)

GAUSSIANS = [(name, one) for name in ["MultivariateNormal", "LowRankMultivariateNormal"] for one in EXAMPLES[name]]
with program("distributions.kl_divergence") as at:
    gaussians = [built(at, *one)[0] for one in GAUSSIANS]
    for p, q in itertools.product(gaussians, repeat=2):
        # PyTorch cannot broadcast the batch of a diagonal alone.
        if p is not gaussians[-1]:
            at.distributions.kl_divergence(p, q)

for weights, components in [((3,), (3,)), ((2, 3), (2, 3)), ((2, 3), (2, 3, 4))]:
    with program("distributions.MixtureSameFamily") as at:
        D = at.distributions
        normals = D.Normal(floats(*components), scales(*components))
        normals = D.Independent(normals, 1) if len(components) > len(weights) else normals
        exercise(at, D.MixtureSameFamily(D.Categorical(chances(*weights)), normals), [])
        D.MixtureSameFamily(D.Categorical(chances(5)), normals)
        D.MixtureSameFamily(D.Categorical(chances(5, 3)), D.Normal(floats(2, 3), 1))
        D.MixtureSameFamily(normals, normals)

with program("distributions.Independent") as at:
    D = at.distributions
    p, q = (D.Independent(D.Normal(floats(2, 3), scales(3)), 1) for _ in range(2))
    exercise(at, p, [])
    D.kl_divergence(p, q)
    D.Independent(D.Normal(0, 1), 1)

with program("distributions.kl_divergence") as at:
    D = at.distributions
    D.kl_divergence(D.Uniform(0, scales(2)), D.Normal(floats(2), 2))
    D.kl_divergence(D.Normal(floats(2), 2), D.Uniform(0, 1))
    D.kl_divergence(D.Uniform(0, 1), D.Bernoulli(0.5))
    D.kl_divergence(D.Normal(0, 1), D.Poisson(1))
    D.kl_divergence(D.Binomial(3, 0.5), D.Binomial(4, 0.5))
    D.kl_divergence(D.Binomial(counts(4, 5), 0.5), D.Binomial(4, 0.25))
    D.kl_divergence(D.Bernoulli(torch.tensor([0, 1, 0.5, 0.5, 0])), D.Bernoulli(torch.tensor([0.5, 0.5, 0, 1, 0])))
    masked = D.Categorical(logits=torch.tensor([[0, -math.inf, 1], [0, 2, 1]]))
    masked.entropy()
    D.kl_divergence(masked, D.Categorical(torch.tensor([1, 0, 3])))
    D.kl_divergence(*(D.MultivariateNormal(torch.zeros(size), torch.eye(size)) for size in (2, 3)))

with program("distributions validation") as at:
    D = at.distributions
    D.Normal(0, -1)
    D.Normal(torch.tensor([0, math.nan]), 1)
    D.Normal(torch.zeros(2), torch.ones(3))
    D.Normal(0, -1, validate_args=False).log_prob(torch.ones(1))
    D.Normal(0, 1).log_prob(0.5)
    D.Normal(torch.zeros(2), 1).log_prob(torch.zeros(3))
    D.Normal(0, 1).cdf(torch.tensor(math.nan))
    D.Uniform(2, 1)
    D.Uniform(torch.zeros(2), 1).log_prob(torch.tensor(1.5))
    D.Uniform(0, 1, False).log_prob(torch.tensor([-1, 0, 1.0]))
    D.Bernoulli()
    D.Bernoulli(0.5, 0.5)
    D.Bernoulli(1.5)
    D.Bernoulli(0.25).log_prob(torch.tensor([0.5]))
    D.Categorical(torch.tensor(1.0))
    D.Categorical(torch.tensor([-1.0, 2.0]))
    D.Categorical(logits=torch.tensor([[math.nan, 2.0]]))
    D.Categorical(torch.ones(3)).log_prob(torch.tensor(3))
    D.MultivariateNormal(torch.tensor(0.0), torch.eye(2))
    D.MultivariateNormal(torch.zeros(2))
    D.MultivariateNormal(torch.zeros(2), torch.ones(2))
    D.MultivariateNormal(torch.zeros(2), scale_tril=torch.ones(2))
    D.MultivariateNormal(torch.zeros(2), torch.ones(2, 3))
    D.MultivariateNormal(torch.zeros(2), -torch.eye(2))
    D.MultivariateNormal(torch.zeros(2), scale_tril=torch.ones(2, 2))
    D.MultivariateNormal(torch.zeros(2), torch.eye(2)).log_prob(torch.zeros(3))
    D.LowRankMultivariateNormal(torch.zeros(2), torch.ones(2), torch.ones(2))
    D.LowRankMultivariateNormal(torch.zeros(2), torch.ones(3, 1), torch.ones(2))
    D.LowRankMultivariateNormal(torch.zeros(2), torch.ones(2, 1), torch.ones(3))
    D.LowRankMultivariateNormal(torch.zeros(3, 2), torch.ones(4, 2, 1), torch.ones(2))
    D.Dirichlet(torch.tensor(1.0))
    D.Dirichlet(torch.ones(2)).log_prob(torch.ones(2))
    D.Geometric(torch.tensor([0, 0.5]))
    D.ContinuousBernoulli(2, validate_args=True)
    D.Multinomial(2.5, torch.ones(2))
    D.Multinomial(2, torch.ones(2)).log_prob(counts(2, 1))
    D.OneHotCategorical(torch.ones(2)).log_prob(counts(1, 1))
    D.Poisson(1).log_prob(torch.tensor(0.5))
    D.Pareto(2, 1).log_prob(torch.tensor(1.0))
    D.Wishart(3)
    D.Wishart(3, torch.ones(2))
    D.Independent(D.Bernoulli(chances(2)), 1).enumerate_support()

with program("distributions at their limits") as at:
    D = at.distributions
    D.Gamma(torch.tensor([1e-3, 0.1, 1, 1e4]), 1).sample([8])
    D.Gamma(2, 3).log_prob(1.5)
    D.VonMises(0, 1e-6).sample([4])
    D.Beta(torch.tensor([1e-3, 0.1, 50]), 1e-2).sample([8])
    D.Geometric(1).log_prob(counts(0, 1))
    D.Binomial(3, torch.tensor([0.0, 1])).log_prob(counts(0, 3))
    D.Multinomial(2, logits=torch.tensor([0, -math.inf])).log_prob(counts(2, 0))
    D.HalfNormal(1, validate_args=False).log_prob(torch.tensor(-1.0))
    D.Kumaraswamy(torch.tensor([0.5, 1, 2]), torch.tensor([[0.5], [1], [2]])).mode.isnan()
    at._standard_gamma(torch.ones(2, dtype=torch.float16))

with program("distributions gradients of samples") as at:
    # Where PyTorch's approximations are series that have converged.
    small = at.value(torch.tensor([0.02, 0.05, 0.1]).requires_grad_())
    at.autograd.grad(at.distributions.Gamma(small, 2).rsample().log().sum(), [small])
    at.autograd.grad(at.distributions.Dirichlet(small.add(0.2)).rsample([2]).log().sum(), [small])
