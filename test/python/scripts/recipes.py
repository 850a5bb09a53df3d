"""Scripts as people write them, each around one part of PyTorch's API."""

import collections
import copy
import io
import itertools
import math
import random

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn, optim

torch.manual_seed(0)


def mlp():
    return nn.Sequential(nn.Linear(3, 4), nn.BatchNorm1d(4), nn.ReLU(), nn.Linear(4, 2))


X, Y = torch.randn(6, 3), torch.tensor([0, 1, 0, 1, 1, 0])

# %% replacing layers
m = mlp()


class LoRA(nn.Linear):
    def __init__(self, base, r=2, alpha=4):
        nn.Linear.__init__(self, base.in_features, base.out_features, bias=base.bias is not None)
        self.load_state_dict(base.state_dict())
        self.A = nn.Parameter(self.weight.new_zeros((r, self.in_features)))
        self.B = nn.Parameter(torch.zeros(self.out_features, r))
        self.s = alpha / r
        nn.init.kaiming_uniform_(self.A, a=math.sqrt(5))
        self.weight.requires_grad = False

    def forward(self, x):
        return super().forward(x) + x @ self.A.T @ self.B.T * self.s


for n, c in list(m.named_modules()):
    if isinstance(c, nn.Linear):
        parent, _, leaf = n.rpartition(".")
        setattr(m.get_submodule(parent), leaf, LoRA(c))
m[2] = nn.GELU()
del m[1]
m.insert(0, nn.Identity())
print(m, [n for n, p in m.named_parameters() if p.requires_grad], m(X).sum())
print(
    nn.Sequential(*list(m.children())[:-1])(X).shape,
    len(m),
    (m + mlp()).__len__(),
    m._modules["0"],
    [type(l).__name__ for l in reversed(m)],
)

# %% a state dict with a prefix
m = mlp()
buf = io.BytesIO()
torch.save(m.state_dict(), buf)
buf.seek(0)
sd = torch.load(buf)
print(type(sd).__name__, [(k, tuple(v.shape)) for k, v in sd.items()][:2], sd["0.bias"])
new = collections.OrderedDict(("module." + k, v) for k, v in sd.items())
nn.modules.utils.consume_prefix_in_state_dict_if_present(new, "module.")
print(m.load_state_dict(new))

# %% saved-tensor hooks and anomaly mode
with torch.autograd.graph.saved_tensors_hooks(lambda t: (print("pack", t.shape), t)[1], lambda t: t):
    w = X.clone().requires_grad_()
    y = (w * w).sum()
y.backward()
print(w.grad[0])
with torch.autograd.set_detect_anomaly(True):
    print((w * 2).grad_fn) if False else None
torch.autograd.set_detect_anomaly(False)
torch.use_deterministic_algorithms(False)
torch.set_num_threads(1)
torch.set_grad_enabled(False)
print((w * 2).requires_grad)
torch.set_grad_enabled(True)

# %% attention, compile and script
from torch.nn.attention.flex_attention import flex_attention, create_block_mask
from torch.nn.attention import SDPBackend, sdpa_kernel

q = torch.randn(1, 1, 4, 2)
bm = create_block_mask(lambda b, h, i, j: (i >= j) & (i - j < 2), None, None, 4, 4, device="cpu")
print(flex_attention(q, q, q, score_mod=lambda s, b, h, i, j: s + (j - i) * 0.5, block_mask=bm)[0, 0])
with sdpa_kernel([SDPBackend.MATH]):
    print(F.scaled_dot_product_attention(q, q, q, scale=1.0).sum())
o, w = nn.MultiheadAttention(2, 1)(q[0], q[0], q[0], need_weights=False)
print(w, torch.compile(mlp())(X).shape, torch.jit.script(mlp())(X).shape)

# %% dtypes as values
w = X[0]
s = w.abs().max() / 127
q = (w / s).round().clamp(-128, 127).to(torch.int8)
print(
    q,
    (q * s - w).abs().max() < s,
    (q.view(torch.uint8) >> 4) | 1,
    w.to(torch.float8_e4m3fn),
    w.bfloat16().view(torch.int16),
    torch.float16.itemsize,
    w.dtype.is_floating_point,
    w.nbytes,
)
print(
    w + (w.round() - w).detach(),
    torch.bucketize(w, torch.tensor([0.0, 1.0])),
    torch.quantile(X, 0.5).item(),
    isinstance(w.dtype, torch.dtype),
    isinstance(q, torch.CharTensor),
    w.dtype in (torch.float, torch.half),
    {torch.float32: 4}[w.dtype],
    getattr(torch, "float16"),
)


# %% containers
class M(nn.Module):
    scale: torch.Tensor
    __constants__ = ["n"]

    def __init__(self):
        super().__init__()
        self.ps = nn.ParameterList([nn.Parameter(torch.ones(1) * i) for i in range(2)])
        self.pd = nn.ParameterDict({"b": nn.Parameter(torch.ones(1)), "a": nn.Parameter(torch.ones(2))})
        self.md = nn.ModuleDict([["z", nn.ReLU()], ["y", nn.Tanh()]])
        self.ls = nn.ModuleList()
        self.ls += [nn.Identity()]
        self.ls.extend(nn.ReLU() for _ in range(2))
        self.register_parameter("none", None)
        self.register_buffer("scale", torch.tensor(0))
        self.n = 0

    def forward(self, x):
        self.scale += 1
        self.n += 1
        self.scale = self.scale * 2
        for k, f in self.md.items():
            x = f(x)
        return x * self.ps[-1] + sum(self.pd.values())[0]


m = M()
m(X)
print(
    m,
    m.state_dict(),
    "z" in m.md,
    m.ls[1:],
    m.pd.get("q"),
    list(m.pd),
    [n for n, _ in m.named_buffers()],
    m.none,
    hasattr(m, "nope"),
)
c = copy.deepcopy(m)
c(X)
print(c.n, m.n, c.scale, vars(m)["n"], m.__dict__["training"])
del m.scale
print(list(m.buffers()))

# %% NumPy beside tensors
a = X.numpy()
print(
    a.round(2),
    a.dtype,
    a.mean(axis=0).round(4),
    (a > 0).sum(),
    a[a[:, 0] > 0].shape,
    np.concatenate([a, a]).T.shape,
    float(a.max()),
    f"{a.std():.3f}",
    a[0, 0] * 2,
    np.float32(1) / 3,
    torch.tensor(a[0]) + a[1].sum(),
    np.prod(X.shape),
    int(np.ceil(7 / 2)),
    np.sqrt(4),
    np.log(X.shape[0]) * X[0],
)
rng = np.random.default_rng(0)
print(rng.normal(size=2), rng.integers(0, 5, 3), rng.permutation(4), rng.choice(5, 2, replace=False))
np.random.seed(1)
print(
    np.random.randn(2), f"{np.random.beta(0.4, 0.4):.3e}", np.random.choice(3, p=[0.1, 0.1, 0.8]), np.random.randint(5)
)
losses = [torch.tensor(1.0), torch.tensor(2.0)]
print(
    np.mean([l.item() for l in losses]),
    np.array(losses),
    np.eye(2)[Y.numpy()].sum(0),
    np.asarray(Y) == 1,
    Y.numpy().tolist(),
    np.where(Y.numpy() == 1)[0],
    np.tensordot(a, a, 2),
    np.insert(np.arange(3), 0, 9),
)

# %% einops
from einops import rearrange, reduce, repeat, einsum, parse_shape, pack, unpack
import einops.layers.torch as E

print(
    reduce(X, "(a b) c -> a", "max", b=2),
    repeat(X[0], "c -> 2 c").shape,
    einsum(X, X, "a c, b c -> a b").shape,
    parse_shape(X, "a _"),
    rearrange([X, X], "n a c -> (n c) a").shape,
    E.Reduce("a b -> a", "mean"),
    E.EinMix("a c -> a d", weight_shape="c d", c=3, d=2)(X).shape,
)
a, b = rearrange(X, "(k a) c -> k a c", k=2)
print(a.shape, pack([a, b[:, 0]], "a *")[1])

# %% tensors in built-in functions
print(
    torch.tensor([[1, 2], [3, 4]]).tolist(),
    X.shape[0] // 2,
    X.size()[-1],
    X[0].tolist()[0] > 0,
    sorted(X[:, 0])[0],
    sorted(range(6), key=lambda i: X[i, 0]),
    min(X[0]).item(),
    any(Y),
    all(Y >= 0),
    dict(zip("ab", X[0])),
    Y.sum() / len(Y),
    "%d %.1f %s" % (Y.sum(), X[0, 0], Y[0]),
    divmod(Y.sum().item(), 2),
    not Y[0],
    Y[1] and 3,
    pow(X[0, 0], 2),
    -(Y.max() ** 2),
    1 if X.numel() > Y[1] else 0,
)
t = 0
for v in Y:
    t += v
best = -float("inf")
best = max(best, X[0, 0])
n = 0
n += (Y == 1).sum()
acc = 0.0
acc += X[0].sum() * 2
print(
    t,
    best,
    n,
    acc,
    [0] * Y[1],
    "ab"[Y[1]],
    (1, 2, 3)[: Y[1]],
    math.exp(X[0, 0]),
    math.isnan(X[0, 0]),
    round(float(acc), 2),
    torch.arange(Y.sum()),
    torch.zeros(Y.sum(), 2).shape,
)


# %% lookups by name
def relu(x):
    return x.clamp(min=0)


print(
    globals()["relu"](X[0]),
    getattr(F, "relu")(X[0]),
    nn.__dict__["ReLU"](),
    getattr(nn, "Conv%dd" % 2)(1, 1, 1),
    getattr(nn.init, "zeros_")(torch.ones(1)),
)

# %% safetensors
from safetensors.torch import save_file, load_file
import tempfile

p = tempfile.mkdtemp() + "/a.safetensors"
save_file({"a": X}, p)
print(load_file(p)["a"][0])

# %% an optimizer of one's own
import inspect
from torch.optim.lr_scheduler import _LRScheduler
from torch.optim.optimizer import Optimizer, required


class Sign(Optimizer):
    def __init__(self, params, lr=required, betas=(0.5, 0.25)):
        super().__init__(params, dict(lr=lr, betas=betas))

    @torch.no_grad()
    def step(self):
        for group in self.param_groups:
            signs = torch._foreach_sign([p.grad for p in group["params"]])
            torch._foreach_addcmul_(group["params"], signs, signs, -group["lr"])


class Halving(_LRScheduler):
    def get_lr(self):
        return [lr / 2**self.last_epoch for lr in self.base_lrs]


m = nn.Linear(3, 1)
o = Sign([{"params": m.parameters(), "name": "all"}], lr=0.5)
schedule = Halving(o)
m(X).sum().backward()
o.step()
schedule.step()
print(m.bias, o.state_dict()["param_groups"], list(inspect.signature(optim.AdamW).parameters)[:3])
print(torch.autograd.grad(m(X).sum(), m.bias, only_inputs=True), torch.finfo(torch.half).max)

# %% what inspect tells of defaults
import inspect


def scale(x, factor=2, *, eps=0.5):
    return x * factor + eps


spec = inspect.getfullargspec(scale)
print(spec.args, spec.defaults, spec.kwonlydefaults, inspect.signature(scale).parameters["factor"].default)

# %% resuming from a checkpoint
random.seed(3)
random.random()
file = io.BytesIO()
torch.save({"random": random.getstate(), "best": 1.0, "root": 2 + 0j}, file)
expected = random.random()
file.seek(0)
saved = torch.load(file, weights_only=False)
random.setstate(saved["random"])
print(random.random() == expected, saved["random"][1][-3:], saved["best"], saved["root"])

# %% special methods of built-in values
import enum, keyword, threading, typing


class Mode(str, enum.Enum):
    FAST = "fast"


def is_fast(mode):
    return mode == "fast", mode == "slow"


with threading.Lock():
    print(list(map("abc".__getitem__, [2, 0])), X.__mul__(0)[0], keyword.iskeyword("if"))
print(isinstance(Mode, enum.EnumMeta), is_fast(Mode.FAST), typing.get_args(typing.Literal["a", "b"]))
print(
    torch.tensor(2j).item().imag,
    nn.Conv1d(1, 1, 1).transposed,
    len(torch.utils.data.TensorDataset(X) + torch.utils.data.TensorDataset(X)),
)

# %% modules marked for quantization
q = torch.ao.quantization.QuantStub()
f = nn.quantized.FloatFunctional()
print(f.add(q(X), X)[0], f.cat([X, X], dim=1).shape, q, np.tril_indices(2))

# %% older signatures
p = torch.ones(3)
p.addcmul_(0.5, X[0], X[1]).add_(-0.1, X[2])


def like(shape):
    return torch.Tensor(shape).shape


print(p, X.add(2, X)[0], X.new(X.size()).shape, torch.FloatTensor(X.shape[1:]).shape, like(X.shape), like((6, 3)))

# %% saving where nothing can be awaited
import os, tempfile


class Best:
    def __init__(self, path):
        self.path = path

    def __call__(self, model):
        self.save(model)

    def save(self, model):
        torch.save({"state": model.state_dict(), "mask": Y > 0}, self.path)


class Resumed:
    def __init__(self, path):
        self.saved = torch.load(path)


with tempfile.TemporaryDirectory() as folder:
    path = os.path.join(folder, "best.pt")
    Best(path)(nn.Linear(3, 1))
    print(os.listdir(folder), Resumed(path).saved, torch.load(path)["mask"], list(map(torch.load, [path]))[0].keys())
    with open(path, "w") as file:
        file.write("not a checkpoint")
    try:
        Resumed(path)
    except Exception:
        print("refused")


# %% a module that loads its own state
class E(nn.Module):
    def get_extra_state(self):
        return {"v": 1}

    def set_extra_state(self, s):
        print("set", s)

    def _load_from_state_dict(self, sd, prefix, *a, **k):
        sd.pop(prefix + "old", None)
        super()._load_from_state_dict(sd, prefix, *a, **k)


e = E()
s = e.state_dict()
s["old"] = X
print(e.load_state_dict(s))

# %% the library's warnings
import warnings

with warnings.catch_warnings(record=True) as w:
    warnings.simplefilter("always")
    F.mse_loss(X[:, :1], X[:, 0])
    print(len(w), str(w[0].message)[:30])

# %% function transforms over parameters
from torch.func import functional_call, vmap, grad, jacrev, replace_all_batch_norm_modules_

m = nn.Linear(3, 2)
p = {k: v.detach() for k, v in m.named_parameters()}


def loss(p, x, y):
    return F.cross_entropy(functional_call(m, p, (x.unsqueeze(0),)), y.unsqueeze(0))


g = vmap(grad(loss), in_dims=(None, 0, 0))(p, X, Y)
print({k: v.shape for k, v in g.items()}, torch.cat([v.flatten(1) for v in g.values()], 1).norm(dim=1))
j = jacrev(lambda p: functional_call(m, p, args=(X[0],), kwargs={}))(p)
print(list(j), j["bias"])
gr, aux = grad(lambda x, k=1.0: ((x * k).sum(), {"n": x}), has_aux=True)(X[0], k=2.0)
print(gr, aux)
from torch.utils._pytree import tree_map

print(
    tree_map(lambda a, b: a - b, p, p)["bias"],
    tree_map(torch.zeros_like, g).keys(),
    vmap(lambda d: d["a"] + d["b"], in_dims=({"a": 0, "b": None},))({"a": X, "b": X[0]})[0],
    vmap(m, out_dims=1, chunk_size=2)(X).shape,
)


# %% blocks as values
from functools import partial

for block in (torch.no_grad, partial(torch.set_grad_enabled, mode=False), partial(torch.inference_mode, False)):
    with block():
        print(nn.Linear(3, 1)(X).requires_grad)
low = partial(torch.autocast, "cpu", dtype=torch.float16)
with low(), low(enabled=True):
    print((X @ X.T).dtype, torch.FloatTensor(2, 1, device="cpu").shape)
