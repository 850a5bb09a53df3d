"""Each module's seeded state, printed form, outputs in both modes and gradients, and the errors of bad settings."""

from typing import Any

import torch
from listing import bools, floats, ints, program
from tracing import Traced


def exercise(at: Any, built: Traced, *inputs: Any, **options: Any) -> None:
    at.repr(built)
    output = built(*inputs, **options)
    output = output[0] if isinstance(output.value, tuple) else output
    if output.value is not None and output.value.requires_grad:
        output.backward(floats(*output.value.shape))
        for name, _ in built.value.named_parameters():
            at.value(built.get_parameter(name).grad)
    built.eval()(*inputs, **options)
    built.state_dict()


def module(name: str, *args: Any, **kwargs: Any) -> Any:
    """Gives a function that takes the module's inputs."""

    def run(*inputs: Any, **options: Any) -> None:
        with program("nn." + name) as at:
            exercise(at, getattr(at.nn, name)(*args, **kwargs), *inputs, **options)

    return run


def refused(name: str, *args: Any, **kwargs: Any) -> None:
    with program("nn." + name) as at:
        assert getattr(at.nn, name)(*args, **kwargs).value is None, name


for name in """Identity ReLU ReLU6 LeakyReLU RReLU ELU CELU SELU GELU SiLU Mish GLU Sigmoid LogSigmoid Hardsigmoid
    Hardswish Hardtanh Tanh Tanhshrink Softsign Softplus Hardshrink Softshrink Softmax2d PReLU Flatten Dropout Dropout1d
    AlphaDropout FeatureAlphaDropout""".split():
    module(name)(floats(2, 3, 4, low=-8, high=8))
for name in ("Softmax", "Softmin", "LogSoftmax"):
    module(name, dim=-1)(floats(2, 3))
module("ReLU", inplace=True)(floats(3))
module("LeakyReLU", 0.2, True)(floats(3))
module("Threshold", 0.1, 20)(floats(5))
module("GELU", approximate="tanh")(input=floats(5))
module("PReLU", 3, init=0.1)(floats(2, 3))
module("Dropout2d", 0.3)(floats(2, 3, 2, 2))
module("Dropout3d", 0.3)(floats(2, 3, 2, 1, 2))
module("Softmax2d")(floats(3))
refused("Hardtanh", 0.5, 0.25)
refused("Dropout", 1.5)

module("Linear", 4, 3)(floats(2, 4))
module("Linear", 4, 3, bias=False, dtype=torch.float64)(floats(2, 4).double())
module("Linear", 4, 3)(floats(2, 5))
module("Linear", 0, 3)(floats(2, 0))
module("Bilinear", 2, 3, 4)(floats(5, 2), floats(5, 3))
refused("Linear", -1, 3)
refused("Linear", 2, 3, biass=False)
refused("Bilinear", 0, 3, 4)

module("Embedding", 5, 3)(ints(2, 4))
module("Embedding", 5, 3, padding_idx=-1, max_norm=0.5, scale_grad_by_freq=True)(ints(6))
module("Embedding", 5, 3, _weight=floats(5, 3), _freeze=True)(ints(2, low=5, high=9))
module("EmbeddingBag", 5, 3, mode="sum")(ints(6), torch.tensor([0, 2]), per_sample_weights=floats(6))
module("EmbeddingBag", 5, 3, padding_idx=1)(ints(2, 3))
for name in ("Embedding", "EmbeddingBag"):
    refused(name, 5, 3, padding_idx=5)
    refused(name, 5, 3, _weight=floats(3, 5))

module("LayerNorm", 4)(floats(2, 4))
module("LayerNorm", [3, 4], eps=1e-3, bias=False)(floats(2, 3, 4))
module("LayerNorm", 4, elementwise_affine=False)(floats(2, 5))
module("RMSNorm", 4)(floats(2, 4))
module("RMSNorm", [4], 1e-6, False)(floats(2, 4))
module("GroupNorm", 2, 4)(floats(2, 4, 3))
module("LocalResponseNorm", 2)(floats(2, 4, 3))
refused("GroupNorm", 3, 4)

for rank in (1, 2, 3):
    x = floats(2, 2, *[5, 4, 4][:rank])
    module(f"BatchNorm{rank}d", 2)(x)
    module(f"BatchNorm{rank}d", 2, momentum=None, bias=False)(x)
    module(f"BatchNorm{rank}d", 2, affine=False, track_running_stats=False)(x[0, 0] if rank > 2 else x)
    module(f"InstanceNorm{rank}d", 2)(x[0])
    module(f"InstanceNorm{rank}d", 2, affine=True, track_running_stats=True)(x)
    module(f"InstanceNorm{rank}d", 3, affine=True)(x)
    module(f"Conv{rank}d", 2, 2, 3, stride=2, padding=1, groups=2)(x)
    module(f"Conv{rank}d", 2, 1, 2, padding="same", dilation=3, bias=False, padding_mode="reflect")(x)
    module(f"Conv{rank}d", 2, 1, [3, 2, 1][:rank], padding=[2, 1, 0][:rank], padding_mode="circular")(x[0])
    module(f"ConvTranspose{rank}d", 2, 1, 2, padding=1, output_padding=1, dilation=2)(x[:1])
    module(f"MaxPool{rank}d", 2)(x)
    module(f"MaxPool{rank}d", [3] * rank, 2, 1, return_indices=True, ceil_mode=True)(x)
    module(f"MaxUnpool{rank}d", 2)(*getattr(torch.nn, f"MaxPool{rank}d")(2, return_indices=True)(x), x.shape)
    module(f"AvgPool{rank}d", 3, padding=1, count_include_pad=False)(x)
    module(f"LPPool{rank}d", 2, 2)(x)
    module(f"AdaptiveMaxPool{rank}d", 3, return_indices=rank == 2)(x)
    module(f"AdaptiveAvgPool{rank}d", [2, None, 3][:rank])(x)
    module(f"ConstantPad{rank}d", [1, 0] * rank, 3.5)(x[:1, :1])
    for name in ("Zero", "Reflection", "Replication", "Circular"):
        module(f"{name}Pad{rank}d", 1)(x[:1, :1])
    if rank > 1:
        module(f"FractionalMaxPool{rank}d", 2, output_size=2)(x)
        module(f"FractionalMaxPool{rank}d", 2, output_ratio=0.5, _random_samples=floats(2, 2, rank, low=0, high=1))(x)
        refused(f"FractionalMaxPool{rank}d", 2)
        refused(f"FractionalMaxPool{rank}d", 2, output_ratio=1.5)
module("BatchNorm1d", 3)(floats(3))
module("CircularPad2d", 1)(floats(3, 3))
for size in ([6, 5], [1, 1, 5, 6], [9, 9], [5]):
    module("ConvTranspose2d", 1, 1, 3, stride=2, padding=1)(floats(1, 1, 3, 3), output_size=size)
refused("Conv2d", 3, 4, 3, groups=2)
refused("Conv2d", 4, 4, 3, groups=0)
refused("Conv2d", 3, 4, 3, stride=2, padding="same")
refused("ConvTranspose1d", 3, 4, 3, padding_mode="reflect")
refused("LPPool1d", 0, 2)

module("Unflatten", 1, [2, 2])(floats(2, 4))
module("PixelShuffle", 2)(floats(4, 1, 2))
module("PixelUnshuffle", 2)(floats(1, 2, 4))
module("ChannelShuffle", 2)(floats(1, 4, 1, 2))
module("Unfold", [2, 1], stride=2)(floats(1, 2, 4, 3))
module("Fold", [3, 3], 2)(floats(1, 4, 4))
module("Upsample", scale_factor=2)(floats(1, 2, 3))
module("Upsample", [3, 5], mode="bicubic", align_corners=True)(floats(1, 1, 2, 3))
module("UpsamplingNearest2d", 3)(floats(1, 1, 2, 2))
module("UpsamplingBilinear2d", scale_factor=[1.5, 2])(floats(1, 1, 2, 2))

a, b, c = floats(3, 4), floats(3, 4), floats(3, 4)
signs, classes, weight = torch.tensor([1.0, -1.0, 1.0]), ints(3, high=4), floats(4, low=0.1)
for name in (
    "L1Loss",
    "MSELoss",
    "SmoothL1Loss",
    "HuberLoss",
    "SoftMarginLoss",
    "PairwiseDistance",
    "CosineSimilarity",
):
    module(name)(a, b)
module("MSELoss", reduction="none")(a, target=b)
module("L1Loss", size_average=False)(a, b)
module("L1Loss", reduce=False)(a, b)
module("SmoothL1Loss", beta=0.5)(a, b)
module("HuberLoss", "sum", 0.5)(a, b)
module("PairwiseDistance", 1, keepdim=True)(a, b)
module("NLLLoss", weight, ignore_index=1)(a, classes)
module("CrossEntropyLoss", weight, label_smoothing=0.1)(a, classes)
module("MultiMarginLoss", 2, 0.5, weight)(a, classes)
module("BCELoss", weight)(a.sigmoid(), b.sigmoid())
module("BCEWithLogitsLoss", pos_weight=weight)(a, b.sigmoid())
module("MultiLabelSoftMarginLoss", weight)(a, b.sigmoid())
module("MultiLabelMarginLoss")(a, ints(3, 4, low=-1, high=4))
module("KLDivLoss", reduction="batchmean", log_target=True)(a, b)
module("PoissonNLLLoss", full=True)(a, b.abs())
module("GaussianNLLLoss", full=True)(a, b, c.abs())
module("HingeEmbeddingLoss", 0.5)(a, b.sign())
module("CosineEmbeddingLoss", 0.1)(a, b, signs)
module("MarginRankingLoss", 0.1)(a[:, 0], b[:, 0], signs)
module("TripletMarginLoss", swap=True)(a, b, c)
module("TripletMarginWithDistanceLoss", margin=0.5)(a, b, c)
module("CTCLoss")(floats(6, 2, 4).log_softmax(2), ints(2, 2, low=1, high=4), [6, 5], [2, 1])
refused("MultiMarginLoss", 3)
refused("TripletMarginLoss", -0.5)

for name, count in {"RNN": 1, "GRU": 1, "LSTM": 2}.items():

    def states(*shape: int, count: int = count) -> Any:
        return floats(*shape) if count == 1 else (floats(*shape), floats(*shape))

    module(name, 3, 2)(floats(4, 2, 3))
    module(name, 3, 2, 2, batch_first=True, bidirectional=True, dropout=0.25)(floats(2, 4, 3), states(4, 2, 2))
    module(name, 3, 2, bias=False)(floats(4, 3), hx=states(1, 2))
    for inputs in [floats(4, 2, 5)], [floats(3)], [floats(0, 2, 3)], [floats(4, 2, 3).double()]:
        module(name, 3, 2)(*inputs)
    for inputs in [floats(4, 2, 3), states(1, 3, 2)], [floats(4, 2, 3), states(2, 2)], [floats(4, 3), states(1, 1, 2)]:
        module(name, 3, 2)(*inputs)
    for inputs in [floats(2, 3)], [floats(3), states(2)], [floats(2, 4)], [floats(1, 2, 3)]:
        module(name + "Cell", 3, 2)(*inputs)
    for shape in [2, 2], [3, 2], [2, 3], [1, 2, 2]:
        module(name + "Cell", 3, 2, bias=False)(floats(2, 3), states(*shape))
    refused(name, 3, 0)
    refused(name, 3, 2, dropout=1.5)
    with program("nn." + name) as at:
        sequences = [at.value(floats(length, 3)).requires_grad_() for length in (2, 4, 1, 3)]
        packed = at.nn.utils.rnn.pack_sequence(sequences, enforce_sorted=False)
        output, last = getattr(at.nn, name)(3, 2, 2, bidirectional=True)(packed, states(4, 4, 2))
        padded, _ = at.nn.utils.rnn.pad_packed_sequence(output, batch_first=True)
        at.autograd.grad([padded.sum().add(last[0].square().sum())], sequences)
module("RNN", 3, 2, 1, "relu")(floats(4, 2, 3))
module("RNNCell", 3, 2, nonlinearity="relu")(floats(2, 3))
module("LSTM", 3, 4, 2, proj_size=2, bidirectional=True)(floats(3, 2, 3))
refused("RNN", 3, 2, nonlinearity="gelu")
refused("LSTM", 3, 2, proj_size=2)

q, k, causal = floats(3, 2, 4), floats(5, 2, 4), torch.ones(3, 3, dtype=torch.bool).triu(1)
padding = torch.tensor([[False] * 5, [False, False, False, True, True]])
attention = module("MultiheadAttention", 4, 2)
attention(q, q, q, attn_mask=causal, is_causal=True, need_weights=False)
attention(q, k, k, padding, attn_mask=floats(4, 3, 5), average_attn_weights=False)
attention(q[:, 0], k[:, 0], k[:, 1], padding[1], False, floats(2, 3, 5))
for options in (
    {"attn_mask": bools(3, 4)},
    {"attn_mask": bools(2, 3, 5)},
    {"attn_mask": bools(5)},
    {"attn_mask": ints(3, 5)},
    {"key_padding_mask": padding.T},
    {"key_padding_mask": padding[:, :4]},
    {"key_padding_mask": padding[0]},
    {"is_causal": True},
):
    attention(q, k, k, **options)
for inputs in (q, k, q), (q, k[0], k[0]), (q[0, 0], k, k), (floats(3, 2, 6), k, k):
    attention(*inputs)
module("MultiheadAttention", 4, 2, 0.25, batch_first=True)(k, k, k)
module("MultiheadAttention", 4, 2, 0.25)(q, k, k, need_weights=False)
module("MultiheadAttention", 4, 2, 0, False, True, True, 3, 5)(q, floats(5, 2, 3), floats(5, 2, 5), padding)
refused("MultiheadAttention", 4, 3)
refused("MultiheadAttention", 4, 0)
module("TransformerEncoderLayer", 4, 2, 6)(k, src_key_padding_mask=padding)
module("TransformerEncoderLayer", 4, 2, 6, activation="gelu", norm_first=True, batch_first=True, bias=False)(k)
module("TransformerDecoderLayer", 4, 2, 6)(q, k, causal, memory_key_padding_mask=padding, tgt_is_causal=True)
module("Transformer", 4, 2, 2, 1, 6)(k, q, tgt_mask=causal, src_key_padding_mask=padding)
module("Transformer", 4, 2, 1, 1, 2)(k, floats(3, 1, 4))
refused("TransformerEncoderLayer", 4, 2, activation="tanh")
with program("nn.TransformerEncoder") as at:
    encoder = at.nn.TransformerEncoder(at.nn.TransformerEncoderLayer(4, 2, 6, batch_first=True), 2)
    # Frozen and in evaluation, PyTorch gives zeros at the padded positions.
    encoder.eval().requires_grad_(False)(k.transpose(0, 1), src_key_padding_mask=padding)
    encoder(k.transpose(0, 1), src_key_padding_mask=padding.flip(1))

with program("nn.Sequential") as at:
    nn = at.nn
    net = nn.Sequential(nn.Linear(3, 2), nn.Sequential(nn.ReLU(), nn.BatchNorm1d(2)))
    net.add_module("head", nn.Linear(2, 2))
    net.append(nn.Tanh())
    exercise(at, net, floats(4, 3))
    net.double()(floats(4, 3).double())
    net.state_dict(prefix="net.")
    net.to(at.int64)
    net.train("yes")
    for name in ("", "a.b", "training"):
        net.add_module(name, nn.Tanh())
        net.register_buffer(name, floats(1))
        net.register_parameter(name, None)

with program("nn.ModuleList") as at:
    nn = at.nn
    layers = nn.ModuleList([nn.Linear(2, 2), nn.Linear(2, 2), nn.Sequential(nn.ReLU()), nn.Sequential(nn.ReLU())])
    layers.insert(2, nn.Conv1d(1, 1, 1))
    at.repr(layers.pop(0))
    layers.pop(7)
    vectors = nn.ParameterList([floats(2, 3), nn.Parameter(floats(1))])
    table = nn.ParameterDict({"b": floats(2), "a": floats(1)})
    everything = nn.ModuleDict({"z": layers, "vectors": vectors, "table": table, "none": nn.ModuleList()})
    at.repr(everything)
    everything.state_dict()
    at.repr(table.get_parameter("a"))
    everything.pop("missing")
    layers(floats(1))

with program("load_state_dict") as at:
    net = at.nn.Sequential(at.nn.Linear(2, 1), at.nn.BatchNorm1d(1))
    good = {key: value.float() + 1 for key, value in net.value.state_dict().items()}
    net.load_state_dict(good)
    net.load_state_dict({key: value for key, value in good.items() if "num_batches" not in key})
    net.load_state_dict({**good, "1.num_batches_tracked": ints(1)})
    net.load_state_dict({"0.bias": floats(1), "0.extra": floats(1), "2.bias": floats(1)}, strict=False)
    net.state_dict()
    net.load_state_dict({"0.weight": floats(2, 2), "0.bias": 1, "0.x.y": floats(1), "module.0.bias": floats(1)})

for path in ("weight_norm", "parametrizations.weight_norm"):
    for dim in (0, 2, None):
        with program("nn.utils." + path) as at:
            utils = at.nn.utils if path == "weight_norm" else at.nn.utils.parametrizations
            conv = utils.weight_norm(at.nn.Conv1d(2, 3, 2), dim=dim)
            exercise(at, conv, floats(1, 2, 4))
            if path == "weight_norm":
                at.nn.utils.remove_weight_norm(conv)
            else:
                old = torch.nn.utils.weight_norm(torch.nn.Conv1d(2, 3, 2), dim=dim).state_dict()
                conv.load_state_dict({key: floats(*value.shape) for key, value in old.items()})
                at.nn.utils.parametrize.remove_parametrizations(conv, "weight")
            at.repr(conv)
            conv.state_dict()

with program("nn.utils.clip_grad_norm_") as at:
    parameters = [at.nn.Parameter(floats(2, 3)), at.nn.Parameter(floats(4)), at.nn.Parameter(floats(1))]
    at.nn.utils.clip_grad_norm_(parameters, 1)
    at.nn.utils.parameters_to_vector(parameters[:2]).square().sum().backward()
    for max_norm, norm_type in (100, 2), (2, 2), (0.5, torch.inf), (1, 1):
        at.nn.utils.clip_grad_norm_(parameters, max_norm, norm_type)
        at.value(parameters[0].grad)
    at.nn.utils.clip_grad_value_(parameters, 0.1)
    parameters[1].grad.div_(0)
    at.nn.utils.clip_grad_norm_(parameters, 1, error_if_nonfinite=True)
    at.nn.utils.vector_to_parameters(floats(11), parameters)
    at.value(parameters)

with program("nn.utils.rnn") as at:
    rnn, sequences = at.nn.utils.rnn, [floats(3, 2), floats(1, 2), floats(2, 2)]
    padded = rnn.pad_sequence(sequences)
    rnn.pad_sequence(sequences, True, -1, "left")
    rnn.pad_sequence(sequences, padding_side="both")
    rnn.pad_sequence([])
    packed = rnn.pack_padded_sequence(padded, [3, 1, 2], enforce_sorted=False)
    at.value([packed.data, packed.batch_sizes, packed.sorted_indices, packed.unsorted_indices])
    rnn.pad_packed_sequence(packed, padding_value=9, total_length=4)
    rnn.pad_packed_sequence(packed, total_length=2)
    rnn.unpack_sequence(packed)
    for lengths in [3, 1, 2], [3, 2], [3, 2, 0], [[3, 2, 1]]:
        rnn.pack_padded_sequence(padded, torch.tensor(lengths))

for name in ("Conv1d", "ConvTranspose1d"):
    with program("nn.utils.spectral_norm") as at:
        exercise(at, at.nn.utils.spectral_norm(getattr(at.nn, name)(2, 3, 2), n_power_iterations=2), floats(1, 2, 4))
