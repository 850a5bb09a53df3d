"""Places where JavaScript's own operators would give another answer."""

import math
from dataclasses import dataclass, field
from typing import List

import numpy as np
import torch
from torch import nn

torch.manual_seed(0)
X = torch.randn(4, 3)


# %% annotations that lie
def f(k: int, p: float, flag: bool, name: str, xs: List[int]):
    return k * 2, p * 2, p // 1, (1 if flag else 0), name * 2, xs * 2, xs[-1], -k if not isinstance(k, tuple) else None


g = [f][0]
print(g(2, 1, [], "a", (1, 2)))
print(g(2.0, 1.5, 0.0, "", [3]))
print(g((1, 2), 3, None, "b", "xy"))


# %% settings of another type
class A(nn.Module):
    def __init__(self, k: int = 3, s: float = 1.0, b: bool = True):
        super().__init__()
        self.k, self.s, self.b = k, s, b

    def forward(self, x):
        return x * self.s + self.k / 2 + (self.k + self.k) + (1 if self.b else 0)


for kw in ({"k": 2.0}, {"s": torch.tensor(2.0)}, {"b": 0.0}, {"b": ()}, {"s": 2, "k": True}):
    print(A(**kw)(torch.arange(2)))


# %% ints and floats
def sched(step, warm=4):
    return step / warm if step < warm else 1


print(
    torch.tensor([sched(i) for i in (0, 8)]).dtype,
    torch.tensor(sched(8)).dtype,
    torch.tensor(sched(0)).dtype,
    torch.arange(3) * sched(0),
    torch.arange(0, 2, 2 / 2),
    torch.full((1,), math.floor(2.5)),
    torch.tensor(math.sqrt(4)),
    torch.tensor(round(2.0)),
    torch.tensor(max(1, 1.0)),
    torch.tensor(min(1.0, 1)),
    torch.tensor(abs(-2.0)),
    torch.tensor(sum([1.0, 1])),
    torch.tensor(2**2.0),
    torch.tensor(4 % 2.0),
    torch.where(X[0] > 0, 1.0, 0.0),
    torch.where(X[0] > 0, 1, 0),
    torch.arange(3).clamp(min=1.0),
    torch.arange(3) ** 2.0,
    torch.linspace(0, 1, 2),
    torch.tensor(X.shape[0] / 2),
    torch.tensor(1e3),
    torch.tensor(-0.0),
    torch.as_tensor([[1.0, 2.0]] * 2),
    torch.arange(3).masked_fill(torch.tensor(True), 1.0),
    1.0 - torch.arange(2),
    1.0 * (X[0] > 0),
    (X[0] > 0) * 1,
    (X[0] > 0) + 0.0,
)
total = 0.0
for i in range(2):
    total += i
n = 2
n /= 2
m = 3
m *= 1.0
d = {"a": 1.0}
d["a"] += 1
l = [0.0] * 2
l[0] += 1
print(
    total,
    n,
    m,
    d,
    l,
    torch.tensor([total, n]).dtype,
    torch.tensor(l).dtype,
    torch.tensor(list(d.values())).dtype,
    torch.tensor(float(len(l))).dtype,
)


# %% aliases
class S:
    shared = []
    count = 0

    def __init__(self):
        self.shared.append(1)
        self.count += 1
        S.count += 10
        self.t = torch.zeros(1)


a, b = S(), S()
t = a.t
a.t += 1
u = [t, t]
u[0] += 1
tup = ([1],)
tup[0].append(2)
print(a.count, b.count, S.count, S.shared, t, u, tup)


def add(x, acc=[]):
    acc.append(x)
    return acc


def inc(x):
    x += 1
    return x


add(1)
z = torch.zeros(1)
k = 1
inc(z)
inc(k)
print(add(2), z, k)
res = X
Y = X.clone()
out = Y
out += res
out = out * 2
out -= 1
print(torch.equal(Y, 2 * X))
s = "a"
s2 = s
s += "b"
tt = (1,)
t2 = tt
tt += (2,)
print(s2, t2)

# %% the order of evaluation
log = []


def t(v):
    log.append(v)
    return v


d = {t(1): t(2), t(3): t(4)}
l = [0, 0]
l[t(0)] = t(5)
x = t(1) if t(0) else t(2)
t(1) < t(2) < t(0) < t(9)
f = lambda *a, **k: 0
f(t(6), *t([7]), k=t(8))
t(2) * torch.tensor(t(3))
t(1) in t([1])
i = 0
i, l[i] = 1, 9
a = b = [t(1)]
print(log, l, a is b)
for i in range(3):
    i *= 2
print(i)
xs = [1, 2, 3]
for v in xs:
    if v == 1:
        xs.append(4)
print(v, xs)
d = {1: "a", 1.0: "b", True: "c", "1": "d"}
print(d)
n = 3
for j in range(n):
    n += 1
print(n, [i for i in range(2)], i)

# %% negative and large ints
print(
    -7 // 2,
    -7 % 2,
    7 % -2,
    1 << 31,
    1 << 32 >> 1,
    ~5,
    2**31 | 1,
    -1 & 0xFF,
    5 ^ 3,
    int(1e18),
    2**53 + 1,
    0**0,
    round(-0.5),
    round(1.005, 2),
    round(25, -1),
    int("-3"),
    10**-2,
    7.5 // 2,
    -7.5 % 2,
    math.fmod(-7, 2),
    True * 3,
    sum([True, True]),
    math.ceil(5 / 2),
    (3).bit_length(),
    math.log(8, 2),
    math.comb(5, 2),
)


def pad(n, k):
    return (k - n % k) % k, -n % k, -(-n // k), (n - 5) // 2, (n - 5) % 3


print(
    pad(3, 4),
    pad(-3, 4),
    [(i - 1) % 3 for i in range(3)],
    [[1, 2, 3][i - 1] for i in range(2)],
    [(1, 2, 3)[:-i] for i in range(2)],
    [X[:-i].shape[0] for i in range(2)],
    [1, 2, 3][len(X) - 5],
)


def h(a: int, b: int):
    return a % b, [4, 5, 6][a]


print(h(-1, 3), h(2, -3), len(X) % -3)


def w(n: int):
    return len(X) % n


print(w(-3))


# %% truth
class Box:
    def __init__(self, n):
        self.n = n

    def __len__(self):
        return self.n


def pick(m=None, d=None):
    return m or d


e = nn.Sequential()
print(
    bool(e),
    bool(nn.ModuleList()),
    pick(e, 1),
    pick(nn.ReLU(), 1),
    pick(Box(0), 2),
    pick(0.0, 3),
    pick({}, 4),
    pick(torch.tensor(0), 5),
    pick(range(0), 6),
    pick(np.array([0]), 7),
    pick(torch.Size([]), 8),
    not float("nan"),
    1 if "0" else 0,
)


class M(nn.Module):
    def __init__(self, n, drop=0.0):
        super().__init__()
        self.down = nn.Sequential(*[nn.ReLU()] * n)
        self.drop = drop
        self.bias = nn.Parameter(torch.zeros(1)) if n else None
        self.dims = ()

    def forward(self, x):
        return [
            1 if self.down else 0,
            1 if self.drop else 0,
            1 if self.bias else 0,
            1 if self.dims else 0,
            self.drop > 0 and 2,
        ]


print(M(0)(X), M(1, 0.1)(X))


# %% equality
@dataclass(order=True)
class P:
    x: int
    y: List[int] = field(default_factory=list, compare=False)


a = (1, 2)
print(
    P(1) == P(1, [2]),
    sorted([P(2), P(1)]),
    a == (1, 2),
    a == [1, 2],
    a is a,
    X.shape == torch.Size([4, 3]),
    X.shape == [4, 3],
    list(X.shape) == [4, 3],
    X.shape[1:] != (3,),
    a in [(1, 2)],
    {"a": 1} == {"a": 1.0},
    1 == True,
    None == 0,
    X.device == torch.device("cpu"),
    X.device == "cpu",
    X.dtype is torch.float,
    nn.Conv2d(1, 1, 3).kernel_size == (3, 3),
    nn.Conv2d(1, 1, 3).stride == 1,
    nn.MaxPool2d(2).kernel_size == 2,
    X.size(0) in (4, 5),
    "1" == 1,
    max([(1, "b"), (1, "a")]),
    X.stride() == (3, 1),
    nn.LayerNorm(3).normalized_shape + (1,),
)

# %% subscripts
i = torch.tensor([0, 2])
idx = (slice(None), 1)
lst = [0, 1]
b = True
print(
    X[idx].shape,
    X[lst].shape,
    X[tuple(lst)].shape,
    X[i, i].shape,
    X[i][:, i].shape,
    X[b].shape,
    X[None, ..., -1].shape,
    X[i[0] : i[1]].shape,
    X[X.shape[0] // 2 :].shape,
    X[np.array([1])].shape,
    X[np.int64(1)].shape,
    X[[True, False, True, False]].shape,
    X[:, lst].shape,
    X[(0, 1), (1, 2)].shape,
    X[(0, 1),].shape,
    X[[[0, 1]], :].shape,
    X[()].shape,
    X[10:].shape,
)
Y = X.clone()
Y[i] += 1
Y[0][1] = 7
Y[i][0] = 99
Y[Y < 0] *= -1
Y[1:, 0] = Y[:-1, 1]
Y[..., 2] = 2.0
Y[0, 0], Y[3, 1] = Y[3, 1], Y[0, 0]
print(Y)
try:
    X[::-1]
except ValueError as e:
    print(e)


# %% exceptions
def f():
    try:
        return 1
    finally:
        print("f")


try:
    try:
        int("x")
    except ValueError:
        raise
    else:
        print("no")
except Exception as e:
    print(f(), e)
for bad in (
    lambda: 1 / 0,
    lambda: [1][2],
    lambda: {}["a"],
    lambda: None + 1,
    lambda: "a" + 1,
    lambda: (1, 2)[5],
    lambda: math.sqrt(-1),
    lambda: [].pop(),
    lambda: nn.ReLU().nope,
    lambda: len(3),
):
    try:
        print(bad())
    except Exception as e:
        print(type(e).__name__, e)
try:
    a, b = X.shape + (1,)
except ValueError as e:
    print(e)


# %% errors that are caught far away
def unpack(x):
    b, c = x.shape
    return b


def get(xs, i):
    return xs[i]


def ratio(a, b):
    return a / b


for fn in (lambda: unpack(X[None]), lambda: get([1], 3), lambda: ratio(1, 0)):
    try:
        print(fn())
    except (ValueError, IndexError, ZeroDivisionError) as e:
        print(type(e).__name__)
