"""The standard library, as training scripts use it."""
import torch

# %% math
import math
from math import cos, pi
print(math.sqrt(4), math.floor(-0.5), math.ceil(2.1), math.log(8, 2), math.log(math.e), math.exp(0), cos(pi), math.inf, -math.inf < 0, math.isnan(math.nan))
print(math.prod((2, 3)), math.prod([1.5, 2]), math.gcd(12, 18), math.lcm(4, 6), math.comb(30, 15), math.factorial(22), math.isqrt(17), math.fsum([0.1] * 10), math.trunc(-1.5))
print(f"{math.erf(0.5):.12f} {math.lgamma(7.5):.10f} {math.gamma(5):.6f}", math.isclose(1, 1 + 1e-10), math.isclose(1, 1.1, rel_tol=0.2), math.copysign(1, -0.0), math.frexp(8), math.modf(2.5))
print(math.sqrt(torch.tensor(9.0)), math.log10(1000), math.hypot(3, 4), math.degrees(pi), math.dist((0, 0), (3, 4)), math.sumprod([1, 2], [3, 4]))
for f, x in ((math.sqrt, -1), (math.log, 0), (math.exp, 1000), (math.floor, math.inf)):
    try:
        f(x)
    except (ValueError, OverflowError) as error:
        print(repr(error))

# %% random
import random
random.seed(7)
xs = list(range(10))
random.shuffle(xs)
print(xs, random.random(), random.randint(1, 6), random.randrange(0, 100, 5), random.choice("abc"), random.uniform(-1, 1), random.sample(range(100), 4), random.sample(xs, k=7))
print(random.choices("abc", weights=[1, 2, 7], k=5), random.choices(xs, k=2), f"{random.gauss(0, 1):.12f} {random.normalvariate(1, 2):.12f} {random.expovariate(2):.12f}", random.getrandbits(40))
print(f"{random.betavariate(0.4, 0.4):.10f} {random.gammavariate(2.5, 1):.10f} {random.triangular(0, 2, 0.5):.10f} {random.betavariate(1, 3):.10f}")
rng = random.Random(2**40 + 1)
state = rng.getstate()
first = rng.random()
rng.setstate(state)
print(first, first == rng.random(), rng.randint(0, 2**32 - 1), rng.randrange(10**12))

# %% functools
import functools
import operator
from functools import cached_property, lru_cache, partial, reduce, singledispatch, total_ordering, wraps
@lru_cache(maxsize=None)
def paths(r, c):
    return 1 if 0 in (r, c) else paths(r - 1, c) + paths(r, c - 1)
print(paths(30, 30), paths.cache_info(), reduce(operator.mul, [1, 2, 3], 1.0), reduce(lambda f, g: lambda x: g(f(x)), [abs, str])(-1))
def logged(fn):
    @wraps(fn)
    def inner(*a, **k):
        print("call", fn.__name__, a, k)
        return fn(*a, **k)
    return inner
@logged
def add(a, b=1):
    return a + b
print(add(1, b=2), add.__name__, partial(add, b=5)(1), partial(int, base=2)("101"), partial(torch.nn.LayerNorm, eps=0.1)(4), partial(torch.sum, dim=0)(torch.ones(2, 1)))
@total_ordering
class Job:
    def __init__(self, cost):
        self.cost = cost
    def __eq__(self, o):
        return self.cost == o.cost
    def __lt__(self, o):
        return self.cost < o.cost
    @cached_property
    def double(self):
        print("computing")
        return self.cost * 2
    @functools.cache
    def plus(self, k):
        return self.cost + k
    def __hash__(self):
        return self.cost
j = Job(2)
print(j >= Job(1), j <= Job(1), j.double, j.double, j.plus(1), sorted([3, 1, 2], key=functools.cmp_to_key(lambda a, b: b - a)))
@singledispatch
def size(v):
    return 0
@size.register(list)
def _(v):
    return sum(map(size, v))
@size.register(torch.Tensor)
def _(v):
    return v.numel()
print(size([torch.ones(3), [torch.ones(2)], "a"]))
print(sorted([(1, "b"), (2, "a")], key=operator.itemgetter(1)), operator.attrgetter("cost")(j), operator.methodcaller("upper")("a"), list(map(operator.neg, [1, 2.0])), operator.truediv(4, 2))

# %% itertools
import itertools as it
print(list(it.chain([1], "ab")), list(it.chain.from_iterable([[1], [2]])), list(it.islice(it.count(1, 0.5), 3)), list(it.islice(it.cycle("ab"), 1, 6, 2)), list(it.repeat(0, 2)))
print(list(it.product([0, 1], repeat=2)), list(it.product("a", range(2))), list(it.permutations(range(3), 2)), list(it.combinations("abc", 2)), list(it.combinations_with_replacement("ab", r=2)))
print(list(it.accumulate([1, 2, 3])), list(it.accumulate([1, 2], max, initial=0)), list(it.pairwise([1, 2, 3])), list(it.batched(range(5), 2)), list(it.zip_longest("ab", [1], fillvalue=0)))
print([(k, len(list(g))) for k, g in it.groupby("aabccc")], {k: list(g) for k, g in it.groupby(range(5), key=lambda v: v // 2)}, list(it.starmap(pow, [(2, 3)])), list(it.compress("abc", [1, 0, 1])))
a, b = it.tee(it.takewhile(lambda v: v < 3, it.count()))
print(next(a), list(b), list(a), list(it.dropwhile(bool, [1, 0, 2])))

# %% collections
import collections
from collections import ChainMap, Counter, OrderedDict, defaultdict, deque, namedtuple
from collections.abc import Iterable, Mapping, Sequence
c = Counter("mississippi")
c.update(["m"])
c["z"] += 1
print(c, c.most_common(2), c["q"], len(c), c.total(), c - Counter(i=9), sorted(c.elements())[:3], list(c.items())[0], Counter(zip("aab", "bbc")), sum(c.values()))
q = deque([1, 2], maxlen=3)
q.append(3), q.append(4), q.appendleft(0), q.rotate(1)
print(q, len(q), q[0], q[-1], q.popleft(), list(q), sum(q) / len(q), 2 in q, bool(deque()), q.maxlen)
tree = defaultdict(lambda: defaultdict(list))
tree["a"][1].append(2.0)
sums = defaultdict(float)
sums["x"] += 1
print({k: dict(v) for k, v in tree.items()}, sums, sums.get("y"), "y" in sums, defaultdict(list))
o = OrderedDict([("a", 1), ("b", 2)])
o.move_to_end("a")
print(o, o.popitem(last=False), o == {"a": 1}, ChainMap({"a": 1}, {"a": 2, "b": 3})["b"], dict(ChainMap({"a": 1}, {"a": 2, "b": 3})))
Step = namedtuple("Step", ("state", "reward", "done"), defaults=[False])
s = Step(1, reward=0.0)
print(s, s._replace(done=True), s._asdict(), Step._fields, Step(*zip(s, s)), s == (1, 0, False), isinstance(s, tuple), s[:2], len(s))
print([isinstance(v, k) for v in ([], "a", {}, 1) for k in (Iterable, Sequence, collections.abc.Mapping)], isinstance(o, Mapping))

# %% dataclasses
import dataclasses
from dataclasses import InitVar, asdict, astuple, dataclass, field, fields, replace
from typing import ClassVar, Optional
@dataclass
class Optim:
    lr: float = 1e-3
    betas: tuple[float, float] = (0.9, 1.0)
@dataclass
class Config:
    width: int
    heads: int = 2
    scale: float = 1.0
    name: Optional[str] = None
    optim: Optim = field(default_factory=Optim)
    tags: list = field(default_factory=list, repr=False)
    head_dim: int = field(init=False)
    version: ClassVar[int] = 3
    def __post_init__(self):
        self.head_dim = self.width // self.heads
    @property
    def wide(self):
        return self.width > 8
@dataclass
class Deep(Config):
    depth: int = 4
    seed: InitVar[int] = 0
    def __post_init__(self, seed):
        super().__post_init__()
        self.name = f"deep{seed}"
c = Config(8, scale=2.0)
print(c, asdict(c), replace(c, heads=4), c == Config(8, 2, 2), [f.name for f in fields(c)], Config.heads, c.version, c.wide, Deep(4, seed=1), astuple(c.optim), Config(**{"width": 2}).tags)
print(dataclasses.is_dataclass(c), vars(c.optim), c.optim.__dict__)
@dataclass(frozen=True, order=True)
class Key:
    rank: int
    label: str = field(default="", compare=False)
print(sorted([Key(2), Key(1, "x")]), {Key(1): 0}[Key(1, "y")])
try:
    Key(1).rank = 2
except dataclasses.FrozenInstanceError as error:
    print(error)
try:
    Config()
except TypeError as error:
    print(error)

# %% enum
from enum import Enum, Flag, IntEnum, StrEnum, auto
class Mode(Enum):
    TRAIN = auto()
    EVAL = auto()
    def other(self):
        return Mode.EVAL if self is Mode.TRAIN else Mode.TRAIN
    @property
    def short(self):
        return self.name[0]
    @classmethod
    def parse(cls, text):
        return cls[text.upper()]
class Act(str, Enum):
    RELU = "relu"
    GELU = "gelu"
class Move(IntEnum):
    LEFT = 0
    RIGHT = 1
class Split(StrEnum):
    TEST = auto()
class Part(Flag):
    Q = auto()
    K = auto()
    V = auto()
print(Mode.TRAIN, repr(Mode.EVAL), Mode(2).name, Mode.parse("train").other().value, list(Mode), len(Mode), Mode.TRAIN == 1, {Mode.EVAL: 1}, Mode.EVAL.short, f"{Mode.EVAL}")
print(Act("relu") == "relu", Act.GELU.value, Act.GELU.upper(), {"relu": 1}[Act.RELU], isinstance(Act.RELU, str), Act.RELU in ("relu",), Split.TEST, "x" + Split.TEST)
print(Move.RIGHT + 1, ["a", "b"][Move.RIGHT], int(Move.LEFT), bool(Move.LEFT), Move(1), [Move.LEFT], Move.LEFT < Move.RIGHT, torch.arange(3)[Move.RIGHT], torch.tensor([Move.RIGHT]))
both = Part.Q | Part.V
print(both, both.value, Part.Q in both, Part.K in both, bool(both & Part.K), list(both))
match Mode.EVAL:
    case Mode.TRAIN:
        print("train")
    case Mode.EVAL:
        print("eval")
try:
    Mode(5)
except ValueError as error:
    print(error)

# %% typing and abc
from abc import ABC, abstractmethod
from typing import Callable, Dict, Generic, List, Literal, NamedTuple, Protocol, Tuple, TypedDict, TypeVar, Union, cast
T = TypeVar("T")
Shape = Union[int, Tuple[int, ...]]
Loss = Callable[[torch.Tensor], torch.Tensor]
Table = dict[str, list[int]]
type Pair = tuple[int, int]
class Stack(Generic[T]):
    def __init__(self) -> None:
        self.items: List[T] = []
    def push(self, item: T) -> "Stack[T]":
        self.items.append(item)
        return self
class Batch(NamedTuple):
    x: torch.Tensor
    weight: float = 1.0
    def scaled(self):
        return self.x * self.weight
class Row(TypedDict):
    name: str
class Sized(Protocol):
    def size(self) -> int: ...
class Metric(ABC):
    @abstractmethod
    def compute(self) -> float: ...
    def __str__(self):
        return f"{self.compute()}"
class One(Metric):
    def compute(self):
        return 1.0
def head[V](xs: list[V], mode: Literal["a"] = "a") -> V:
    return xs[0]
table: Dict[str, int] = {}
print(Stack[int]().push(1).items, Batch(torch.arange(2)), Batch(torch.arange(2)).scaled(), Row(name="a"), One(), cast(int, "s"), head([1]), table)

class Named(torch.nn.Module):
    name = "base"
class Heir(Named):
    pass
print(Named.name, Heir.name, Heir().name, Named.__name__, type(Heir()).__name__, Heir())

# %% argparse
import argparse
from pathlib import Path
parser = argparse.ArgumentParser(description="Train", formatter_class=argparse.ArgumentDefaultsHelpFormatter)
parser.add_argument("data", nargs="?", default="toy")
parser.add_argument("--batch-size", "-b", type=int, default=64, metavar="N", help="batch (default: 64)")
parser.add_argument("--lr", type=float, default=1.0)
parser.add_argument("--sizes", type=int, nargs="+", default=[1, 2])
parser.add_argument("--no-cuda", action="store_true", default=False)
parser.add_argument("--out", type=Path, default="runs")
parser.add_argument("-v", action="count", default=0)
group = parser.add_argument_group("model")
group.add_argument("--act", choices=["relu", "gelu"], default="relu", dest="activation")
group.add_argument("--amp", action=argparse.BooleanOptionalAction, default=True)
parser.set_defaults(seed=1)
print(parser.parse_args([]))
args = parser.parse_args("set -b 8 --lr=2 --sizes 3 4 -vv --no-amp --act gelu".split())
args.extra = 1
print(vars(args), args.lr / 2, parser.parse_known_args(["--what", "--lr", "-1"])[1], argparse.Namespace(a=1), "lr" in args)
top = argparse.ArgumentParser()
commands = top.add_subparsers(dest="command")
commands.add_parser("fit").add_argument("--n", type=int, required=True)
print(top.parse_args(["fit", "--n", "2"]))

# %% copy
import copy
from types import SimpleNamespace
a = {"w": [1, [2]], "t": torch.zeros(1), "s": SimpleNamespace(k=(1, [2]))}
b, c = copy.copy(a), copy.deepcopy(a)
a["w"][1].append(3), a["t"].add_(1), a["s"].k[1].clear()
print(b, c)
net = torch.nn.Linear(1, 1)
best = copy.deepcopy(net.state_dict())
torch.nn.init.zeros_(net.weight)
print(best["weight"].item() != 0, list(best), net.load_state_dict(best))

# %% json
import json
text = json.dumps({"a": [1, 2.0, None, True], "é": (1e-7, "q\""), 3: {"n": float("inf")}})
print(text, json.loads(text), json.dumps({"b": 1, "a": {"c": []}}, indent=2, sort_keys=True), json.dumps([1, 2], separators=(",", ":")), json.dumps({"d": torch.float32}, default=str))
try:
    json.loads("{bad")
except json.JSONDecodeError as error:
    print(error)

# %% re
import re
text = "Layer1.conv_2.weight: 3.5e-2, it's OK!"
print(re.findall(r"\w+|[^\w\s]", text), re.sub(r"([.!?])", r" \1", text), re.split(r"[.:,]\s*", text), re.sub(r"\d+", lambda m: str(int(m.group()) + 1), text))
if m := re.match(r"(?P<kind>[a-z]+)(\d)", text, flags=re.I):
    print(m.group(0), m["kind"], m.groups(), m.groupdict(), m.span(2), m.end(), m)
pattern = re.compile(r"\.(weight|bias)$")
print(pattern.search("a.b"), bool(pattern.search("a.bias")), pattern.sub("", "a.bias"), [m.start() for m in re.finditer("t", text)], re.escape("a.b*"), pattern.pattern)

# %% files
import csv
import glob
import json
import os
import shutil
import tempfile
from pathlib import Path
with tempfile.TemporaryDirectory() as tmp:
    root = Path(tmp) / "runs" / "a"
    root.mkdir(parents=True, exist_ok=True)
    (root / "config.json").write_text(json.dumps({"lr": 1.0}))
    with open(os.path.join(root, "log.txt"), "w", encoding="utf-8") as f:
        f.write("one\n")
        print("two", 2.0, file=f)
    with open(root / "log.txt", "a") as f:
        f.writelines(["three\n"])
    with open(root / "log.txt") as f:
        print([line.rstrip() for line in f], f.closed)
    with (root / "config.json").open() as f:
        print(json.load(f))
    with open(root / "m.csv", "w", newline="") as f:
        writer = csv.DictWriter(f, fieldnames=["epoch", "note"])
        writer.writeheader()
        writer.writerow({"epoch": 1, "note": "a,b"})
    with open(root / "m.csv", newline="") as f:
        print(list(csv.reader(f)))
    torch.save(torch.ones(2), root / "w.pt")
    print(torch.load(root / "w.pt"), sorted(p.name for p in root.iterdir()), [p.stem for p in Path(tmp).rglob("*.csv")], len(glob.glob(f"{root}/*.t*")), os.path.getsize(root / "log.txt"), (root / "log.txt").stat().st_size)
    shutil.rmtree(root)
    try:
        open("no/such/file")
    except FileNotFoundError as error:
        print(error, root.exists())
p = Path("data/train.tar.gz")
print(p.suffix, p.stem, p.parent, p.parts, p.with_suffix(".zip"), repr(p), f"{p}", os.path.splitext("a/b.pt"), os.path.basename("a/b"), os.environ.get("NO_SUCH_VARIABLE", "0"))

# %% logging and warnings
import contextlib
import io
import logging
import sys
import time
import warnings
logging.basicConfig(level=logging.INFO, format="%(levelname)s:%(name)s:%(message)s", stream=sys.stdout, force=True)
log = logging.getLogger(__name__)
log.info("epoch %d loss %.2f", 1, 0.5)
log.debug("hidden")
logging.warning("careful")
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    warnings.warn("old", DeprecationWarning, stacklevel=2)
print(len(caught), caught[0].category.__name__, caught[0].message)
@contextlib.contextmanager
def evaluating(model):
    was = model.training
    model.eval()
    try:
        yield model
    finally:
        model.train(was)
net = torch.nn.Dropout()
with evaluating(net) as m, contextlib.suppress(KeyError), contextlib.redirect_stdout(io.StringIO()) as out:
    print(m.training)
    {}[1]
ctx = torch.no_grad() if net.training else contextlib.nullcontext()
with ctx:
    print(repr(out.getvalue()), net.training, torch.is_grad_enabled())
start = time.perf_counter()
sys.stdout.write(f"{time.perf_counter() >= start} {time.time() > 0} {sys.maxsize}\n")

# %% small modules
import bisect
import heapq
import inspect
import pprint
import statistics
import string
import textwrap
import unicodedata
from datetime import timedelta
heap = []
for item in [(2.0, "b"), (1, "c"), (2, "a")]:
    heapq.heappush(heap, item)
print(heapq.heappop(heap), heap, heapq.nlargest(2, [1, 5, 3]), heapq.nsmallest(1, ["bb", "a"], key=len), bisect.bisect([1, 3], 3), bisect.bisect_left([1, 3], 3))
print(statistics.mean([1, 2, 3]), statistics.mean([1.0, 3.0]), statistics.median([1, 2, 3, 4]), f"{statistics.stdev([1, 2, 4]):.6f}", timedelta(seconds=3725), string.ascii_lowercase[:3])
def f(a, b=2, *, c=None):
    pass
print(list(inspect.signature(f).parameters), textwrap.dedent("  a\n   b"), textwrap.fill("the quick brown fox jumps over the lazy dog", width=15), textwrap.shorten("one two three four", 14))
print("".join(c for c in unicodedata.normalize("NFD", "Ślusàr") if unicodedata.category(c) != "Mn"))
pprint.pprint({"b": 1, "a": [1.0, (2,)]})
pprint.pprint({"zeta": [1, 2], "alpha": {"k": "v" * 40, "j": "w" * 40}})

# %% tqdm
from tqdm import trange
from tqdm.auto import tqdm
total = 0
bar = tqdm(enumerate([3, 4]), total=2, desc="train", leave=False)
for i, v in bar:
    total += i * v
    bar.set_postfix(loss=0.5, step=i)
    bar.set_description(f"step {i}")
with tqdm(total=4, disable=False) as bar:
    bar.update(3)
    tqdm.write(f"{bar.n} {total} {[i for i in trange(2)]} {len(tqdm([1, 2]))}")
