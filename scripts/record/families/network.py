"""Softmax, norms, attention and losses."""

import torch
from listing import call, floats, ints, op, program

F = "nn.functional."
ATEN = "ops.aten."


def positive(*sizes: int) -> torch.Tensor:
    return floats(*sizes, low=0.1, high=0.9)


def signs(*sizes: int) -> torch.Tensor:
    return floats(*sizes).sign()


for name in ("softmax", "log_softmax", F + "softmin"):
    op(name, floats(2, 3), 0)
for name in (F + "softmax", F + "log_softmax", "special.softmax", "special.log_softmax"):
    op(name, floats(2, 3), -1).only("grad", "special")
call(F + "softmax", floats(2, 2, 2))
call(ATEN + "_safe_softmax.default", torch.tensor([[-torch.inf] * 2, [0.0, 1.0]]), 1)

op(F + "layer_norm", floats(2, 2, 3), [2, 3], floats(2, 3), floats(2, 3))
op("native_layer_norm", floats(2, 3), [3], None, None, 1e-3).only("grad", "empty")
op(F + "rms_norm", floats(2, 3), [3], floats(3))
op(F + "group_norm", floats(2, 4, 3), 2, floats(4), floats(4))
op(F + "local_response_norm", floats(1, 4, 2), 3, 0.5)
op(F + "local_response_norm", floats(1, 3, 2, 2), 2, 0.5).only("grad")
for training in (False, True):
    for name in ("batch_norm", "instance_norm"):
        op(
            F + name,
            floats(2, 2, 3),
            None if training else torch.ones(2),
            None if training else torch.ones(2),
            floats(2),
            floats(2),
            training,
        ).without("grad", "complex_grad")
        with program(name) as at:
            x, weight = at.value(floats(2, 2, 3).requires_grad_()), at.value(floats(2).requires_grad_())
            mean, variance = at.value(floats(2)), at.value(positive(2))
            y = getattr(at.nn.functional, name)(x, mean, variance, weight, None, training, 0.3)
            at.autograd.grad(y, [x, weight], floats(2, 2, 3))
            at.value([mean, variance])
op(F + "batch_norm", floats(3, 2), None, None, floats(2), floats(2), True).only("grad")
op(F + "instance_norm", floats(2, 2, 3), weight=floats(2)).only("grad")
call(
    ATEN + "_native_batch_norm_legit_functional.default",
    floats(3, 2),
    None,
    None,
    floats(2),
    positive(2),
    True,
    0.1,
    1e-5,
)


with program("layouts") as at:
    for x in (at.value(floats(2, 3, 2)).transpose(1, 2), at.value(floats(2, 3, 3, 2)).permute([0, 3, 1, 2])):
        at.nn.functional.batch_norm(x, None, None, training=True).stride()
        at.nn.functional.group_norm(x, 2).stride()
        at.nn.functional.rms_norm(x, [3]).stride()
        at.nn.functional.scaled_dot_product_attention(x, x, x).stride()

ATTENTION = F + "scaled_dot_product_attention"
op(ATTENTION, floats(2, 2, 3), floats(2, 3, 3), floats(2, 3, 2), is_causal=True).without(
    "special", "dtypes", "mistakes"
)
op(ATTENTION, floats(1, 4, 2, 2), floats(1, 2, 3, 2), floats(1, 2, 3, 2), floats(2, 3), enable_gqa=True).only("grad")
op(ATTENTION, floats(2, 3), floats(2, 3), floats(2, 3), torch.tensor([[False, False], [True, False]]), scale=2).only(
    "grad"
)
call(ATTENTION, floats(2, 2, 3), floats(2, 3, 3), floats(2, 3, 2), dropout_p=0.5)
call(ATTENTION, floats(2, 3), floats(2, 3), floats(2, 3), floats(2, 2), is_causal=True)
call(ATTENTION, floats(2, 3), floats(2, 3).double(), floats(2, 3))

labels = torch.tensor([2, 0, 1])
for reduction in ("mean", "none"):
    for name, inputs, options in [
        ("mse_loss", [floats(2, 3), floats(2, 3)], {}),
        ("l1_loss", [floats(2, 3), floats(2, 3)], {"weight": positive(2, 3)}),
        ("smooth_l1_loss", [floats(2, 3), floats(2, 3)], {"beta": 0.7}),
        ("huber_loss", [floats(2, 3), floats(2, 3)], {"delta": 0.7}),
        ("kl_div", [floats(2, 3), positive(2, 3)], {}),
        ("poisson_nll_loss", [floats(2, 3), positive(2, 3) * 3], {"full": True}),
        ("gaussian_nll_loss", [floats(2, 3), floats(2, 3), positive(2)], {"full": True}),
        ("nll_loss", [floats(3, 3), labels], {"ignore_index": 0}),
        ("cross_entropy", [floats(3, 3), labels], {"label_smoothing": 0.1}),
        ("cross_entropy", [floats(2, 3, 2), ints(2, 2, high=3)], {"ignore_index": 1}),
        ("cross_entropy", [floats(2, 3), positive(2, 3)], {"weight": positive(3)}),
        ("binary_cross_entropy", [positive(2, 3), positive(2, 3)], {}),
        ("binary_cross_entropy_with_logits", [floats(2, 3), positive(2, 3)], {}),
        ("soft_margin_loss", [floats(2, 3), signs(2, 3)], {}),
        ("multilabel_soft_margin_loss", [floats(2, 3), positive(2, 3)], {}),
        ("margin_ranking_loss", [floats(3), floats(3), signs(3)], {"margin": 0.5}),
        ("hinge_embedding_loss", [floats(4), signs(4)], {}),
        ("cosine_embedding_loss", [floats(3, 2), floats(3, 2), signs(3)], {"margin": -0.5}),
        ("triplet_margin_loss", [floats(2, 3), floats(2, 3), floats(2, 3)], {"swap": True}),
        ("triplet_margin_with_distance_loss", [floats(2, 3), floats(2, 3), floats(2, 3)], {}),
        ("multi_margin_loss", [floats(3, 3), labels], {"p": 2}),
        ("multilabel_margin_loss", [floats(2, 3), torch.tensor([[2, -1, 0], [1, 0, -1]])], {}),
    ]:
        listed = op(F + name, *inputs, reduction=reduction, **options)
        if reduction == "none":
            listed.only("grad")
        elif name in ("multi_margin_loss", "multilabel_margin_loss"):
            listed.without("empty")  # PyTorch returns uninitialised memory.
for name in ("nll_loss", "cross_entropy", "multi_margin_loss"):
    call(F + name, floats(3, 3), labels, weight=positive(3))
call(F + "cross_entropy", floats(3, 3), labels, positive(3), label_smoothing=0.2, ignore_index=1)
call(F + "binary_cross_entropy_with_logits", floats(2, 3), positive(2, 3), positive(3), pos_weight=positive(3))
call(F + "mse_loss", floats(3), floats(3), size_average=False)
call(F + "kl_div", floats(2, 3), floats(2, 3), reduction="batchmean", log_target=True)

for targets, lengths in [(torch.tensor([[1, 1], [2, 1]]), [2, 1]), (torch.tensor([1, 2, 2, 2]), [1, 3])]:
    with program("ctc_loss") as at:
        logits = at.value(floats(4, 2, 3).requires_grad_())
        loss = at.nn.functional.ctc_loss(logits.log_softmax(2), targets, [4, 3], lengths, zero_infinity=True)
        at.autograd.grad(loss, [logits])
        at.nn.functional.ctc_loss(logits, targets, [4], lengths)
        at.nn.functional.ctc_loss(logits, targets, [4, 3], lengths, reduction="none")

for shape in ((2, 0, 1), (0, 3, 2), (2, 3, 0), (2, 3, 1, 0, 2)):
    for reduction in ("none", "mean"):
        targets = torch.zeros(shape[0], *shape[2:], dtype=torch.int64)
        call("nn.functional.cross_entropy", floats(*shape), targets, reduction=reduction)
