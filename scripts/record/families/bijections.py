"""The transforms and constraints of `distributions`, and the registries between them."""

from collections.abc import Callable
from typing import Any

import torch
from listing import floats, program

Maker = Callable[[Any], Any]


def exercise(at: Any, transform: Any, x: Any) -> None:
    y = transform(x)
    transform.inv(y)
    for one in (transform, transform.inv, transform.domain, transform.codomain):
        at.repr(one)
    transform.codomain.check(y)
    at.value([transform.domain.event_dim, transform.codomain.event_dim])
    transform.inverse_shape(transform.forward_shape(x.shape))
    at.same(transform.inv.inv, transform)
    cached = transform.with_cache()
    at.same(cached.inv(cached(x)), x)
    total = y.square().sum()
    if transform.bijective.value:
        transform.inv.log_abs_det_jacobian(y, x)
        total = total.add(transform.log_abs_det_jacobian(x, y).sum())
    at.autograd.grad(total, [x])


SIMPLE = "Abs Exp Sigmoid Softplus Tanh Softmax StickBreaking CorrCholesky LowerCholesky PositiveDefinite".split()
TRANSFORMS: list[Maker] = [
    *(lambda D, name=name: getattr(D, name + "Transform")() for name in SIMPLE),
    lambda D: D.AffineTransform(1, -2.5),
    lambda D: D.AffineTransform(floats(3), floats(3, 3), event_dim=1),
    lambda D: D.ComposeTransform([D.ExpTransform(), D.PowerTransform(floats(3)), D.AffineTransform(0, 2)]),
    lambda D: D.ComposeTransform([D.TanhTransform(), D.StickBreakingTransform(), D.ExpTransform().inv]),
    lambda D: D.ComposeTransform([]),
    lambda D: D.CumulativeDistributionTransform(D.Normal(0, 2)),
    lambda D: D.IndependentTransform(D.SigmoidTransform(), 2),
    lambda D: D.ReshapeTransform([3, 3], [9]),
    lambda D: D.CatTransform([D.ExpTransform(), D.TanhTransform()], -1, [2, 1]),
    lambda D: D.CatTransform([D.ExpTransform(), D.AffineTransform(0, 2, event_dim=1)], 2, [2, 1]),
    lambda D: D.StackTransform([D.ExpTransform(), D.TanhTransform()]),
]

for make in TRANSFORMS:
    with program("distributions.transforms") as at:
        D = at.distributions
        transform = make(D)
        exercise(at, transform, at.value(floats(2, 3, 3, low=-1, high=1).requires_grad_()))
        if transform.value.bijective:
            flow = D.TransformedDistribution(D.Normal(floats(2, 3, 3, low=-0.5, high=0.5), 0.5), transform)
            at.value([flow.batch_shape, flow.event_shape])
            at.repr(flow.support)
            flow.log_prob(flow.rsample())
            flow.expand([2, *flow.value.batch_shape]).sample()

with program("distributions.TransformedDistribution") as at:
    D = at.distributions
    falling = D.ComposeTransform([D.AffineTransform(1, floats(3).sign()), D.ExpTransform()])
    flipped = D.TransformedDistribution(D.Normal(0, 1), falling)
    flipped.icdf(flipped.cdf(flipped.sample([2])))
    squashed = [D.TransformedDistribution(D.Normal(loc, 30), D.TanhTransform(cache_size=1)) for loc in (0, 1)]
    squashed[0].log_prob(squashed[0].rsample([4]))
    D.kl_divergence(*squashed)
    D.TransformedDistribution(D.Normal(0, 1), D.StickBreakingTransform())
    D.TransformedDistribution(D.Normal(0, 1), 3)
    D.ExpTransform(cache_size=2)
    D.ReshapeTransform([2], [3])
    D.ReshapeTransform([2], [2, 1]).forward_shape(at.zeros(3).shape)
    D.CorrCholeskyTransform().forward_shape([4])
    D.CorrCholeskyTransform().inverse_shape([4, 3])
    D.SoftmaxTransform().forward_shape([])
    D.IndependentTransform(D.ExpTransform(), 2)(floats(2))
    D.CatTransform([D.ExpTransform()], 0, [1, 2])
    D.CatTransform([D.ExpTransform()], 0, [3])(floats(2))
    D.CatTransform([D.ExpTransform()], 2)(floats(2))
    D.StackTransform([D.ExpTransform()]).inv(floats(2))
    D.StackTransform([1])

PLAIN = """real real_vector positive nonnegative unit_interval boolean one_hot simplex nonnegative_integer positive_integer
lower_triangular lower_cholesky corr_cholesky square symmetric positive_semidefinite positive_definite""".split()
CONSTRAINTS: list[Maker] = [
    *(lambda C, name=name: getattr(C, name) for name in PLAIN),
    lambda C: C.greater_than(1),
    lambda C: C.greater_than_eq(lower_bound=0.5),
    lambda C: C.less_than(floats(3)),
    lambda C: C.interval(-1, 2.5),
    lambda C: C.half_open_interval(floats(3, high=0), 1),
    lambda C: C.integer_interval(1, 2),
    lambda C: C.multinomial(2),
    lambda C: C.independent(C.positive, 2),
    lambda C: C.cat([C.positive, C.unit_interval], -1, [1, 2]),
    lambda C: C.stack([C.real, C.positive, C.unit_interval], -1),
]
EYE = torch.eye(3)
VALUES = [torch.stack([EYE, EYE * 2, torch.ones(3, 3) / 3 + EYE]), torch.stack([floats(3, 3).tril(), -EYE, EYE * 0])]

for make in CONSTRAINTS:
    with program("distributions.constraints") as at:
        D = at.distributions
        constraint = make(D.constraints)
        at.repr(constraint)
        at.value([constraint.is_discrete, constraint.event_dim])
        for value in VALUES:
            constraint.check(value)
        for transform in (D.biject_to(constraint), D.transform_to(constraint)):
            if transform.value is not None:
                at.repr(transform)
                transform(floats(3, 3))

with program("distributions.utils") as at:
    U = at.distributions.utils
    U.broadcast_all(1, floats(2).double())
    U.logits_to_probs(U.probs_to_logits(floats(3, low=0, high=1), is_binary=True))
    for diag in (-1, 0):
        U.vec_to_tril_matrix(U.tril_matrix_to_vec(floats(2, 3, 3), diag), diag)
    U.tril_matrix_to_vec(floats(3, 3), 3)
    U.vec_to_tril_matrix(floats(5))
