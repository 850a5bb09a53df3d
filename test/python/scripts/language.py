"""Places where Python and JavaScript disagree."""
import math

import torch

# %% ints and floats
a, b = 7, 2
print(a / b, a // b, -a // b, a % -b, a**b, b**-1, a * 1.0, 6 / 3, 6 // 4.0, 7.5 % 2, -7.5 // 2)
total = 0
for i in range(4):
    total += i / 1
print(total, type(total).__name__, isinstance(total, int), isinstance(a / 7, float))
print(max(1, 2.0), min(1, 1.0), abs(-3.0), sum([1, 2.0]), sum([0.1] * 10), round(2.0), round(2.675, 2), round(7, 1))
print(1e3, 1e16, 1e-5, 5e-324, 0.1 + 0.2, -0.0, 0 * -1, 0.0 * -1, float(3), int(3.9), 10**20, 2**64 // 3, 2**53 + 1)
print(True + True, True * 2.0, -True, sum([True, False, True]), True / 2, 1 == 1.0, [1.0] == [1], 3 & 5, 3 | 1 << 35, ~5, -9 >> 1)
print([x / 2 for x in range(4)], {"lr": 1.0, "n": 1}, (2.0, 2), math.sqrt(16), math.floor(2.0), math.pow(2, 3), math.log2(8))

# %% large ints
def factorial(n):
    return 1 if n < 2 else n * factorial(n - 1)
print(factorial(25), factorial(25) // factorial(23), factorial(20) % 1000003)
state = 12345
for _ in range(5):
    state = (state * 1103515245 + 12345) % 2**31
    print(state, end=" ")
h = 2166136261
for ch in "hello":
    h = ((h ^ ord(ch)) * 16777619) & 0xFFFFFFFF
print(h, hex(h))
x, y = 0, 1
for _ in range(100):
    x, y = y, x + y
print(x, len(str(x)))

# %% whole floats through functions and fields
class Meter:
    def __init__(self, start=0.0):
        self.sum, self.count = start, 0
    def add(self, value, n=1):
        self.sum += value * n
        self.count += n
    @property
    def mean(self):
        return self.sum / max(self.count, 1)
m = Meter()
print(m.sum, m.mean, m.count)
m.add(2)
m.add(4, n=3)
print(m.sum, m.mean, f"{m.sum} {m.count}", str(m.sum), [m.sum], Meter(1).sum, vars(m))
def half(x):
    return x / 2
def apply(f, *values):
    return [f(v) for v in values]
print(half(4), apply(half, 2, 3), torch.tensor(half(4)), torch.full((1,), half(8)), torch.arange(half(6)), half(4) == 2, bool(half(0)))
scale: float = 2
print(scale, torch.arange(2) * scale, torch.tensor([1.0, 2]), torch.tensor([[0.0]]).item(), torch.ones(2).tolist(), torch.ones(2).sum().item())
best = float("inf")
for loss in [3.0, 2.0, 2.5]:
    if loss < best:
        best = loss
print(best, -best, best is not None, {best: 1}[2])

# %% division by zero
def ratio(a, b):
    try:
        return a / b
    except ZeroDivisionError as error:
        return str(error)
print(ratio(1, 0), ratio(1.0, 0), ratio(1, 4))
hits, count = 0, 0
for op in range(3):
    try:
        print(hits / count if op == 0 else hits // count if op == 1 else hits % count)
    except ZeroDivisionError:
        print("zero")

# %% truth
def first(*values):
    for v in values:
        if v:
            return v
    return "none"
print(first([], {}, "", 0.0, (), set(), None, range(0)), first(0, [0]), first(float("nan")))
items = []
print(not items, items or None, items and 1, [1] and 2, 0.0 or 0, "" or "x", None or [] or 0, not torch.zeros(1))
stack = [1, 2, 3]
while stack:
    print(stack.pop(), end="")
class Bag:
    def __init__(self, n):
        self.n = n
    def __len__(self):
        return self.n
print("", bool(Bag(0)), "full" if Bag(2) else "empty", any([0, [], 1]), all([]), [x for x in [0, 1, "", "a", [], None] if x])
def masked(x, mask=None, scale=None):
    scale = scale or 1.0
    return x * scale if mask is None else x * mask
print(masked(2), masked(2, scale=0), masked(2, mask=0))
try:
    if torch.ones(2):
        pass
except RuntimeError as error:
    print(error)
print(1 < 2 < 3, 1 < 3 < 2, 1 == 1 != 2, not 1 == 2, 2 in [1, 2] and 3 not in (1, 2), "b" in "abc", None is None)

# %% subscripts
xs = list(range(10))
i = -2
print(xs[i], xs[i:], xs[:i], xs[::-3], xs[8:2:-2], xs[20:], xs[-20:2], xs[:0], xs[-0:], "hello"[::-1], "hello"[i], (1, 2, 3)[1:])
xs[-1] = 99
xs[1:3] = [7]
xs[::4] = "abc"
del xs[0], xs[-2:]
xs[i] += 10
print(xs)
def at(seq, k):
    return seq[k]
print(at([1, 2, 3], -1), at("abc", slice(1, None)), at({-1: "key"}, -1), at(torch.arange(3), -1))
for bad in (lambda: [1][1], lambda: {}["k"], lambda: ()[0], lambda: "a"[3], lambda: [].pop(), lambda: [1][-2], lambda: {1: 2}[(1, 2)]):
    try:
        bad()
    except LookupError as error:
        print(type(error).__name__, error)
grid = [[0] * 3 for _ in range(2)]
shared = [[0] * 2] * 2
grid[0][-1] = shared[0][0] = 5
print(grid, shared, [list(row) for row in zip(*grid)])
n = 0
while True:
    try:
        [1, 2, 3][n]
    except IndexError:
        break
    n += 1
print(n)

# %% aliases
def grow(values, more):
    values += more
    return values
a, t, s = [1], (1,), "x"
print(grow(a, [2]), grow(t, (2,)), grow(s, "y"), grow(1, 2), a, t, s)
x = torch.ones(2)
grow(x, 1)
y = x
y = y * 2
row = x[:1]
row *= 5
print(x, y)
d = {"k": [1], "t": torch.zeros(1)}
k, t = d["k"], d["t"]
d["k"] += [2]
d["t"] -= 1
d |= {"z": 0}
print(d, k, t)
def remember(v, seen=[]):
    seen.append(v)
    return seen
print(remember(1), remember(2), remember(3, []))
seen = other = {1}
seen |= {2}
a *= 2
print(other, a, a is a[:], a == a[:])

# %% dicts and sets
d = {3: "a", "3": "b", (1, 2): "c", None: "d", 2.5: "e", True: "f"}
d[1] = "g"
print(d, len(d), d[3.0], d.get(9), d.get(9, 0), (1, 2) in d, list(d.values()))
del d[3]
d[3] = "z"
print(list(d), d.pop("3"), d.pop("no", None), d.setdefault("l", []), {**d, 3: 0} == d, dict(zip("ab", range(2))), dict(a=1, **{"b": 2}))
print({v: k for k, v in {"a": 1, "b": 1}.items()}, {"a": 1} == {"a": 1.0}, {"constructor": 1}.get("toString"), {"__proto__": 1}, dict.fromkeys("ab", 0))
s = {3, 1, 2, 3}
print(s, s - {1}, s & {2, 9}, s | {0}, s ^ {1, 5}, s <= {1, 2, 3, 4}, len({(1, 2), (1, 2)}), set(), sorted(set("hello")), frozenset([1]), {x % 3 for x in range(9)})
print(set([100, 8, 16, 3, 24]), list(set([5, 13, 21, 4])), set(range(20, 0, -3)), {-1, 0, 1}, {0.5, 2.0, 1})
keys = d.keys()
print(keys, d.items(), list(reversed(d)), next(iter(d)), min({"b": 1, "a": 2}), sum({1: 0, 2: 0}))
for key in list(d):
    if key is None:
        del d[key]
print(len(d), bool(d), "x".join({"a": 1, "b": 2}))

# %% scopes
late = [lambda: i for i in range(3)]
early = [lambda i=i: i for i in range(3)]
print([f() for f in late], [f() for f in early])
fs = []
for j in range(3):
    k = j * 2
    fs.append(lambda: (j, k))
print([f() for f in fs], j, k)
count = 0
def bump():
    global count
    count += 1
def counter():
    n = 0
    def step(by=1):
        nonlocal n
        n += by
        return n
    return step
c = counter()
bump(), bump(), c()
print(count, c(by=5))
x = "outer"
print([x for x in "ab"], x)
def branchy(flag):
    if flag:
        value = 1
    else:
        value = 2
    for last in range(value):
        pass
    try:
        inner = last + 1
    finally:
        done = True
    return value, last, inner, done
print(branchy(False))
def shadow(list, max=3, len=1, new=0, this=1, arguments=2, default=4, var=5, function=6, at=7, py=8, torch=9):
    return list, max, len, new, this, arguments, default, var, function, at, py, torch
print(shadow(0, new=5, default=1))
if (n := len(fs)) > 2:
    print(n, [y for v in range(5) if (y := v * v) > 3], y)
for i in range(3):
    i += 10
print(i)
limit = 3
for i in range(limit):
    limit += 1
print(limit)
def f():
    return 1
g = f
def f():
    return 2
print(g(), f())

# %% loops
for n in (7, 9):
    for d in range(2, n):
        if n % d == 0:
            print(n, "by", d)
            break
    else:
        print(n, "prime")
k = 0
while k < 3:
    k += 1
    if k == 2:
        continue
else:
    print("ended", k)
queue = [1]
for item in queue:
    if item < 4:
        queue.append(item + 1)
print(queue)
it = iter(range(6))
for v in it:
    if v == 2:
        break
print(list(it), list(it))
for i, (a, (b, c)) in enumerate(zip("xy", [(1, 2), (3, 4)]), start=1):
    print(i, a, b + c)
print([(i, j) for i in range(3) for j in range(i) if i + j > 1], [[j for j in range(i)] for i in range(3)], list(reversed(range(3))))
a, b = 1, 2
a, b = b, a + b
xs = [0, 1, 2]
i = 0
i, xs[i] = 2, 9
xs[0], xs[2] = xs[2], xs[0]
(p, q), *r = "ab", 1, 2
print(a, b, xs, p, q, r)
for bad in ([1], [1, 2, 3]):
    try:
        a, b = bad
    except ValueError as error:
        print(error)

# %% calls
def f(a, b=2, *rest, c, d=4, **more):
    return a, b, rest, c, d, more
print(f(1, c=3), f(1, 2, 3, 4, c=5, z=6), f(b=1, a=2, c=3), f(*[1, 2], *(3,), **{"c": 0}, e=None), f({"c": 1}, c={"d": 2}))
def g(x, /, y=None, *, z=1.0):
    return x, y, z
print(g(1, None), g(1, y=[]), g(0, z=None))
for bad in (lambda: g(), lambda: g(1, 2, 3), lambda: g(1, w=1), lambda: g(1, 2, y=3), lambda: f(1)):
    try:
        bad()
    except TypeError as error:
        print(error)
def noisy(v):
    print(v, end=" ")
    return v
print(g(noisy(1), z=noisy(2), y=noisy(3)))
def nothing():
    pass
def early(x):
    if x:
        return
    return x
n = 1
def bound_now(v=n):
    return v
n = 2
print(nothing(), nothing() is None, early(1) == None, [nothing()], bound_now(), (lambda *a, k=1: (a, k))(1, k=2), g.__name__)
ops = {"add": lambda a, b: a + b, "max": max, "type": int}
print(ops["add"]("a", "b"), ops["add"](b=[1], a=[0]), ops["max"](1, 2), ops["type"]("12"), list(map(str, [1, 2.0])), list(map(int, "12")))

# %% generators
def windows(xs, n):
    for i in range(len(xs) - n + 1):
        yield xs[i : i + n]
def chain(*sources):
    for source in sources:
        yield from source
def averager():
    total, count, mean = 0.0, 0, None
    while True:
        value = yield mean
        total += value
        count += 1
        mean = total / count
avg = averager()
next(avg)
print(list(chain(windows([1, 2, 3], 2), "ab", {"k": 1})), avg.send(2), avg.send(4))
def naturals():
    n = 0
    try:
        while True:
            n += 1
            yield n
    finally:
        print("closed")
g = naturals()
for v in g:
    if v == 2:
        break
print(next(g), next(v for v in g if v % 5 == 0), next(iter([]), "default"))
g.close()
squares = (print("made", v) or v * v for v in range(2))
print("before")
print(sum(squares), sum(squares))
class Countdown:
    def __init__(self, n):
        self.n = n
    def __iter__(self):
        return self
    def __next__(self):
        if self.n == 0:
            raise StopIteration
        self.n -= 1
        return self.n
print(list(Countdown(3)), max(Countdown(3)), [*Countdown(2), *"a"], dict(enumerate(Countdown(2))))
z = zip([1, 2], "ab")
a, b = iter([1, 2])
print(next(z), list(z), a, b)

# %% exceptions
class ShapeError(ValueError):
    def __init__(self, shape, wanted=2):
        super().__init__(f"got {len(shape)} dims, wanted {wanted}")
        self.shape = shape
class Quiet(Exception):
    pass
def check(x):
    try:
        if x == 0:
            raise ShapeError((1,))
        if x == 1:
            raise Quiet
        if x == 2:
            int("two")
        if x == 3:
            assert x < 0, f"x={x}"
        if x == 4:
            None.shape
    except ShapeError as e:
        return repr(e), e.shape, e.args
    except (Quiet, AssertionError) as e:
        return type(e).__name__, str(e)
    except ValueError as e:
        return f"{e}"
    except AttributeError:
        return "attribute"
    else:
        return "fine"
    finally:
        print("finally", x, end=": ")
for x in range(6):
    print(check(x))
try:
    try:
        {}["k"]
    except KeyError as e:
        raise RuntimeError("wrapped") from e
except Exception as e:
    print(e, repr(e.__cause__), isinstance(e, RuntimeError), e.__class__.__name__)
try:
    try:
        raise NotImplementedError("later")
    except RuntimeError:
        print("again")
        raise
except NotImplementedError as e:
    print(e)
try:
    "a" + 1
except TypeError as e:
    print(e)
try:
    Quiet().missing
except AttributeError as e:
    print(e)

# %% with and decorators
class Timer:
    def __init__(self, name, swallow=False):
        self.name, self.swallow = name, swallow
    def __enter__(self):
        print("enter", self.name)
        return self
    def __exit__(self, kind, error, trace):
        print("exit", self.name, kind.__name__ if kind else None)
        return self.swallow
def find():
    for i in range(3):
        with Timer(i) as t, torch.no_grad():
            if i == 0:
                continue
            return t.name, torch.is_grad_enabled()
print(find(), torch.is_grad_enabled())
with Timer("s", swallow=True):
    inside = 1
    raise KeyError(1)
print(inside)
def repeat(times):
    def decorate(fn):
        def wrapper(*args, **kwargs):
            wrapper.calls += 1
            return [fn(*args, **kwargs) for _ in range(times)]
        wrapper.calls = 0
        return wrapper
    return decorate
@repeat(times=2)
def greet(name, end="!"):
    return name + end
print(greet("a"), greet("b", end="?"), greet.calls, greet.__name__)
REGISTRY = {}
def register(name):
    def add(cls):
        REGISTRY[name] = cls
        return cls
    return add
@register("one")
class One:
    def __init__(self, k=1):
        self.k = k
    @repeat(2)
    def twice(self, by):
        return self.k * by
print(REGISTRY["one"](k=3).twice(by=2), list(REGISTRY))
class Counted:
    def __init__(self, fn):
        self.fn, self.n = fn, 0
    def __call__(self, *args):
        self.n += 1
        return self.fn(*args)
@Counted
def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)
print(fib(10), fib.n)

# %% classes
class Base:
    made = 0
    tags = []
    def __init__(self, name):
        self.name = name
        Base.made += 1
        self.tags.append(name)
    def describe(self):
        return f"{type(self).__name__}({self.name})"
    @classmethod
    def named(cls, *parts):
        return cls("-".join(parts))
    @staticmethod
    def version():
        return 1.0
    @property
    def size(self):
        return self._size
    @size.setter
    def size(self, value):
        if value < 0:
            raise ValueError("negative")
        self._size = value
class Loud:
    def describe(self):
        return super().describe().upper()
class Child(Loud, Base):
    def __init__(self, name, extra=None):
        self.extra = extra
        super().__init__(name)
c = Child.named("a", "b")
c.size = 3
c.size += 1
c.made = 50
method = c.describe
print(method(), Base.describe(c), Base("z").describe(), Base.made, c.made, c.tags, c.size, c.version(), isinstance(c, Loud), issubclass(Child, Base))
print([k.__name__ for k in Child.__mro__], hasattr(c, "extra"), hasattr(c, "nope"), getattr(c, "nope", 5), c.__dict__, type(c) is Child, type(1), type("s") == str, type(c))
class A:
    def __init__(self, **kw):
        self.order = ["A"]
class B(A):
    def __init__(self, b=0, **kw):
        super().__init__(**kw)
        self.order.append(f"B{b}")
class C(A):
    def __init__(self, c=0, **kw):
        super().__init__(**kw)
        self.order.append(f"C{c}")
class D(B, C):
    pass
print(D(b=1, c=2).order)
class Config(dict):
    def __getattr__(self, key):
        try:
            return self[key]
        except KeyError:
            raise AttributeError(key)
    def __setattr__(self, key, value):
        self[key] = value
cfg = Config(lr=0.1)
cfg.depth = 2
print(cfg, cfg.lr, cfg["depth"], hasattr(cfg, "x"))
class Options(dict):
    __getattr__ = dict.get
    __setattr__ = dict.__setitem__
options = Options(a=1)
options.b = 2
print(options, options.a, options.c, __doc__)

# %% special methods
class Vec:
    __slots__ = ("x", "y")
    def __init__(self, x, y):
        self.x, self.y = x, y
    def __repr__(self):
        return f"Vec({self.x!r}, {self.y})"
    def __add__(self, o):
        return Vec(self.x + o.x, self.y + o.y)
    def __radd__(self, o):
        return self if o == 0 else NotImplemented
    def __mul__(self, k):
        return Vec(self.x * k, self.y * k)
    __rmul__ = __mul__
    def __neg__(self):
        return self * -1
    def __matmul__(self, o):
        return self.x * o.x + self.y * o.y
    def __abs__(self):
        return math.hypot(self.x, self.y)
    def __eq__(self, o):
        return isinstance(o, Vec) and (self.x, self.y) == (o.x, o.y)
    def __hash__(self):
        return hash((self.x, self.y))
    def __lt__(self, o):
        return abs(self) < abs(o)
    def __getitem__(self, i):
        return (self.x, self.y)[i]
    def __contains__(self, v):
        return v in (self.x, self.y)
    def __bool__(self):
        return self != Vec(0, 0)
    def __call__(self, k=1):
        return self.x * k
    def __format__(self, spec):
        return f"<{self.x:{spec}}>"
v = Vec(3, 4)
w = v
w += v
x, y = v
print(v, w, 0.5 * v, -v, v @ w, abs(v), sum([v, w]), v == Vec(3.0, 4), v != w, sorted([w, v]), max(v, w), {v: 1}[Vec(3, 4)])
print(x, y, v[-1], 4 in v, not Vec(0, 0), v(k=2), f"{v:.1f} {v!r}", [v], callable(v), v in [Vec(3, 4)], [w, v].index(Vec(3, 4)))

# %% a scalar autograd
class Value:
    def __init__(self, data, children=()):
        self.data, self.grad = data, 0.0
        self._backward, self._children = lambda: None, children
    def __add__(self, other):
        other = other if isinstance(other, Value) else Value(other)
        out = Value(self.data + other.data, (self, other))
        def backward():
            self.grad += out.grad
            other.grad += out.grad
        out._backward = backward
        return out
    def __pow__(self, k):
        assert isinstance(k, (int, float))
        out = Value(self.data**k, (self,))
        def backward():
            self.grad += k * self.data ** (k - 1) * out.grad
        out._backward = backward
        return out
    def __radd__(self, other):
        return self + other
    def backward(self):
        order, seen = [], set()
        def visit(v):
            if v not in seen:
                seen.add(v)
                for child in v._children:
                    visit(child)
                order.append(v)
        visit(self)
        self.grad = 1
        for v in reversed(order):
            v._backward()
a = Value(2.0)
loss = (1 + a**2 + a) ** 2
loss.backward()
print(loss.data, a.grad, loss.grad)

# %% match
class Point:
    __match_args__ = ("x", "y")
    def __init__(self, x, y):
        self.x, self.y = x, y
def kind(v):
    match v:
        case None | False:
            return "nothing"
        case 0 | 1:
            return "bit"
        case int(n) if n < 0:
            return f"negative {n}"
        case float():
            return "float"
        case "relu" | "gelu" as name:
            return name.upper()
        case []:
            return "empty"
        case [x]:
            return f"one {x}"
        case ("conv", c, *rest):
            return f"conv {c} {rest}"
        case {"type": t, **more}:
            return f"{t} {more}"
        case Point(0, y):
            return f"axis {y}"
        case Point(x=x):
            return f"point {x}"
        case torch.Tensor():
            return "tensor"
        case _:
            return "other"
print([kind(v) for v in (None, 0, -4, 2.0, "gelu", "ab", (), [5], ["conv", 3, 1, 2], {"type": "a", "k": 1}, Point(0, 2), Point(1, 2), 9)])

# %% text
x, name, n = 3.14159, "net", 1234567
print(f"{x:8.2f}|{x:<8.1e}|{n:,}|{n:_}|{name:>6}|{name!r:^9}|{0.256:.1%}|{7:03d}|{5:b}|{-x:+.0f}|{x=:.1f}|{n = }|{{}}|{x:{6}.{2}}|{None}|{True}|{[1.0]}|{2.0}")
print("{} {name} {0:>3} {k[0]}".replace("{} ", "").format(1, name="a", k=[2]), "%s %d %5.1f%% %r %-4s|" % ("a", 2.9, 3, "q", None), "%(a)s" % {"a": 1})
print("-" * 10, "a" "b", r"\n", "tab\t`tick` ${no}", """two
lines""", "é\u00e9\x41", len("a😀"), "a😀b"[2], "a😀b".find("b"), repr("it's"), "10" < "9", "Z" < "a")
print(" a b ".split(), "a,b,,c".split(","), "a.b.c".replace(".", "/"), " x ".strip(), "ab".center(6, "*"), "A b".title(), "7".zfill(3), "ab".startswith(("x", "a")))
print(1, 2, sep="", end="|\n")
print(*[1, 2], sep=", ")
print()
print(str(None), str([None, "a", (1,), {}]), repr(1e100), str(1 / 3), f"{torch.tensor(2.5)} {torch.tensor(2.5):.3f} {torch.ones(2)} {torch.ones(2, 3).shape} {torch.float32}")
print(1 + 2j, abs(3 + 4j), (1 + 2j) * 1j, complex(1.5, 0).real, (2 + 1j).conjugate(), ..., float("1_0"), int("ff", 16), chr(97), (2.5).is_integer(), (255).bit_length())

# %% bytes
data = "héllo".encode("utf-8")
print(data, len(data), list(data), data[0], data[1:3], data.decode(), bytes([104, 105]) + b"!", b"a" == b"a", {b"k": 1}[b"k"], data.hex())
print(b"".join([b"a", b"b"]), bytes(2), data[:2].decode("utf-8", errors="replace"), 104 in data, b"ll" in data, isinstance(data, bytes), int.from_bytes(b"\x01\x00", "big"), (258).to_bytes(2, "little"))

# %% sorting
words = "the quick brown fox jumps over The lazy dog".split()
print(sorted(words), sorted(words, key=len, reverse=True), sorted(words, key=lambda w: (-len(w), w.lower())), sorted(words, key=str.lower))
nums = [10, 9, 2.5, -1]
print(nums.sort(), nums, nums.reverse(), nums, nums.index(9), nums.count(9), min(nums, key=abs), max([], default=None), max([(1, "b"), (1, "a")]))
nums.insert(-1, 0), nums.extend(range(2)), nums.remove(0)
print(nums, nums.pop(0), [1, 2] + [3], [0] * -1, (1,) * 2, [1, 2] < [1, 3], [] is [], range(5)[-1], len(range(1, 10, 3)), range(3))
print(isinstance([], (list, tuple)), isinstance((), list), isinstance(True, int), isinstance(1, int | str), isinstance(None, type(None)), divmod(7.0, 2), pow(2, 10, 7))
