"""NumPy around a training loop."""
import numpy as np
import torch

# %% creating and printing
print(np.array([1, 2]), np.array([1.0, 2]), repr(np.array([[0.5, 1e-3], [20, 3]], dtype=np.float32)), np.zeros((2, 2), dtype=int), np.ones(2, bool), np.eye(2), np.full(2, 7.0))
print(np.arange(5), np.arange(0, 1, 0.25), np.arange(3.0), np.linspace(0, 1, 4), np.logspace(-3, 0, 4), np.array([1e-9, 1.0]), np.array([np.nan, np.inf, -1.5]), np.array([]), np.array(3))
print(np.arange(30) * 1000, np.arange(24).reshape(2, 3, 4), np.arange(2000), repr(np.arange(3, dtype=np.uint8)), [np.float64(1.5), np.float32(0.1)], np.float32(0.1), np.ones((2, 3)).shape, np.ones(2).dtype)
np.set_printoptions(precision=3, suppress=True)
print(np.array([1e-9, 1 / 3, 100]))
np.set_printoptions(precision=8, suppress=False)

# %% arithmetic
a = np.arange(6).reshape(2, 3)
f = a.astype(np.float32)
print(a / 2, a // 2, -a % 4, a**2, 2**a, 1 - a, (f * 2.5).dtype, (f + a).dtype, (a * 1.0).dtype, a @ a.T, a > 2, (a > 2) & (a < 5), ~(a > 2), a == a, abs(-f), a + [1, 2, 3])
b = a
b += 1
b[0] *= 2
print(a, np.exp(f).round(2), np.sqrt(16), np.log(np.e), np.maximum(a, 5), np.clip(a, 3, 5), np.where(a > 4, 1.0, 0), np.power(10000, 2 * (np.arange(4) // 2) / 4), np.floor(2.5), np.abs(-2))
print(np.dot([1, 2], [3, 4]), np.outer([1, 2], [1, 2]), np.linalg.norm([3, 4]), np.linalg.inv([[2.0, 0], [0, 4]]), np.allclose(a, f), np.array_equal(a, a), np.einsum("ij->j", a), np.isnan(f).any())
try:
    a + np.ones(2)
except ValueError as error:
    print(error)

# %% reductions
x = np.array([[3.0, 1, 2], [9, 7, 8]])
print(x.sum(), x.mean(axis=0), x.std(), x.var(axis=1, ddof=1), x.max(1, keepdims=True), x.argmax(), np.argmin(x, axis=1), np.median(x), np.percentile(x, [25, 75]), np.cumsum(x), x.prod(0))
print(np.mean([1, 2, 4]), f"{np.mean([0.5, 1.0]):.3f} {np.std([1, 2]):.2e} {x.max()} {np.sum([1, 2])}", round(np.mean([1, 2, 4]), 2), float(x.min()), int(x.max()), np.mean([True, False]), (x > 2).sum(), (x > 2).mean())
print(np.argsort(x[0]), np.argsort(-x[0])[:2], np.sort(x)[:, ::-1], np.unique([3, 1, 3], return_counts=True), np.bincount([0, 2, 2]), np.diff(x), np.histogram([1, 2, 2, 3], bins=2), np.convolve([1, 2, 3], np.ones(2) / 2, mode="valid"))
print(np.prod((2, 3)), np.prod(torch.ones(2, 3).shape), np.average([1, 2], weights=[3, 1]), np.corrcoef(x)[0, 1].round(4), np.count_nonzero(x), np.all(x > 0), np.searchsorted([1, 3], 2), np.interp(0.5, [0, 1], [2, 4]))
print(np.nanmax([np.nan, 1, 2]), np.nanmin([2, np.nan]), np.maximum.accumulate([1, 3, 2]), np.polyval([2, 0, 1], [1, 2.0]), np.trapezoid([1, 2], [0, 0.5]), np.union1d([2], [1]), np.testing.assert_allclose(x, x + 1e-9))
m = x.mean()
print(m + 1, m * 2 == 10, m > 1, -m, m**2, 1 / m, max(m, 1), [m], {"mean": m}, isinstance(m, float), m.item(), "%.1f" % m, sum([m, m]), np.argmax([1, 5, 2]) == 1, "abc"[np.argmax([1, 5])])

# %% subscripts and shapes
a = np.arange(12).reshape(3, 4)
print(a[1], a[-1, -1], a[:, 1], a[::-1, ::2], a[[0, 2]], a[[0, 1], [1, 2]], a[a % 5 == 0], a[..., None].shape, a[:, np.newaxis].shape, a[np.arange(3), np.array([0, 1, 0])], len(a), a.size, a.ndim)
view = a[0]
view[:] = -1
a[a > 9] = 0
a[1:, 0] += 100
for row, (first, *_) in zip(a, a.tolist()):
    print(row, first)
print(np.concatenate([a, a], axis=1).shape, np.stack([a, a], -1).shape, np.vstack([a[0], a[1]]), np.hstack([[1], [2]]), np.expand_dims(a, 0).squeeze().shape, a.transpose(1, 0).shape, a.flatten()[:3], np.tile([1, 2], 2), np.repeat([1, 2], 2))
print(np.pad([1, 2], (1, 2)), np.roll([1, 2, 3], 1), np.triu(np.ones((2, 2)), k=1), np.array_split(np.arange(5), 2), np.meshgrid([0, 1], [2, 3]), np.nonzero([0, 1]), np.where(np.array([0, 1]) > 0)[0], np.append([1], 2.0), np.eye(3)[[2, 0]])
print(np.c_[[1, 2], [3, 4]], np.r_[[1, 2], 3], np.setdiff1d([1, 2, 3], [2]), np.intersect1d([1, 2], [2, 3]), np.zeros_like(a, dtype=float).dtype, list(np.arange(2.0)), np.array([[1, 2], [3, 4]]).T.copy())

# %% random
np.random.seed(0)
print(np.random.rand(2), np.random.randn(2, 2), np.random.randint(0, 10, size=4), np.random.randint(5), np.random.permutation(6), np.random.choice(5, 3, replace=False), np.random.choice([1, 2, 3], p=[0.2, 0.3, 0.5]))
order = np.arange(5)
np.random.shuffle(order)
print(order, np.random.uniform(-1, 1, 2), np.random.normal(0, 0.1, size=(2,)), np.random.random(), f"{np.random.beta(0.2, 0.2):.8f}", np.random.binomial(1, 0.5, 4), np.random.poisson(3, 2), np.random.dirichlet([1, 1]), np.random.choice(["a", "b"]))
rng = np.random.default_rng(42)
print(rng.random(2), rng.integers(0, 10, 3), rng.normal(size=3), rng.standard_normal((1, 2)), rng.permutation(5), rng.choice(10, size=3, replace=False), rng.uniform(1, 2), rng.exponential(2, 2), np.random.RandomState(1).rand(1))
print(np.random.multinomial(10, [0.2, 0.3, 0.5], size=2), rng.multinomial(3, [0.5, 0.5]))

# %% with tensors
a = np.array([[1.0, 2], [3, 4]])
t = torch.from_numpy(a)
a[0, 0] = 9
print(t, torch.tensor(a, dtype=torch.float32), torch.FloatTensor(a), torch.as_tensor(a.astype("int64")), torch.Tensor(a[0]), torch.LongTensor(np.array([1])), torch.tensor(a.mean()), torch.tensor(np.array([a[0], a[1]])).shape)
n = torch.ones(2).numpy()
print(n, n.dtype, type(n), isinstance(n, np.ndarray), (t * 2).detach().cpu().numpy().sum(), np.array(t[0]), np.mean([t.sum().item(), 1]), t[np.array([1, 0])], t * np.sqrt(4), t / np.float32(2), torch.ones(2) * np.pi)
print(np.concatenate([torch.arange(2).numpy(), torch.arange(2).numpy()]) == np.array([0, 1, 1, 1]), torch.zeros(np.prod([1, 2])), torch.nn.Linear(int(np.prod((2, 2))), 1), t.numpy().tolist(), np.round(t.numpy() / 7, 2))
confusion = np.zeros((2, 2), dtype=np.int64)
for truth, guess in zip(torch.tensor([0, 1, 1]), np.array([0, 0, 1])):
    confusion[truth, guess] += 1
print(confusion, np.diag(confusion) / confusion.sum(axis=1), np.trace(confusion))
