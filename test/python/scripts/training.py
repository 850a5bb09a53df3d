"""Programs as people write them."""
import math
import random

import torch
import torch.nn as nn
import torch.nn.functional as F

torch.manual_seed(0)
random.seed(0)

# %% a polynomial fitted by hand
dtype = torch.float
device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
x = torch.linspace(-math.pi, math.pi, 200, device=device, dtype=dtype)
y = torch.sin(x)
a, b, c = (torch.randn((), dtype=dtype, requires_grad=True) for _ in range(3))
for t in range(60):
    loss = (a + b * x + c * x**3 - y).pow(2).sum()
    if t % 20 == 19:
        print(t, f"{loss.item():.3f}")
    loss.backward()
    with torch.no_grad():
        for p in (a, b, c):
            p -= 1e-5 * p.grad
            p.grad = None
print(f"Using {device}: y = {a.item():.3f} + {b:.3f} x + {c.item():.3f} x^3", a, a.grad, loss.grad_fn is not None)

# %% a character model
from dataclasses import dataclass
text = "to be or not to be, that is the question\n" * 4
chars = sorted(list(set(text)))
stoi = {ch: i for i, ch in enumerate(chars)}
itos = {i: ch for ch, i in stoi.items()}
encode = lambda s: [stoi[c] for c in s]
decode = lambda l: "".join([itos[i] for i in l])
data = torch.tensor(encode(text), dtype=torch.long)
n = int(0.8 * len(data))
splits = {"train": data[:n], "val": data[n:]}
@dataclass
class Config:
    block: int = 8
    width: int = 16
    heads: int = 2
    dropout: float = 0.0
def get_batch(split, block, size=4):
    d = splits[split]
    ix = torch.randint(len(d) - block, (size,))
    return torch.stack([d[i : i + block] for i in ix]), torch.stack([d[i + 1 : i + block + 1] for i in ix])
class Head(nn.Module):
    def __init__(self, cfg, size):
        super().__init__()
        self.key, self.query, self.value = (nn.Linear(cfg.width, size, bias=False) for _ in range(3))
        self.register_buffer("tril", torch.tril(torch.ones(cfg.block, cfg.block)))
    def forward(self, x):
        B, T, C = x.shape
        k = self.key(x)
        w = self.query(x) @ k.transpose(-2, -1) * k.shape[-1] ** -0.5
        return F.softmax(w.masked_fill(self.tril[:T, :T] == 0, float("-inf")), dim=-1) @ self.value(x)
class Model(nn.Module):
    def __init__(self, cfg):
        super().__init__()
        self.cfg = cfg
        self.parts = nn.ModuleDict(dict(tok=nn.Embedding(len(chars), cfg.width), pos=nn.Embedding(cfg.block, cfg.width), heads=nn.ModuleList([Head(cfg, cfg.width // cfg.heads) for _ in range(cfg.heads)])))
        self.out = nn.Linear(cfg.width, len(chars), bias=False)
        self.parts.tok.weight = self.out.weight
        self.apply(self._init_weights)
    def _init_weights(self, module):
        if isinstance(module, (nn.Linear, nn.Embedding)):
            torch.nn.init.normal_(module.weight, mean=0.0, std=0.2)
    def forward(self, idx, targets=None):
        x = self.parts.tok(idx) + self.parts["pos"](torch.arange(idx.size(1), device=idx.device))
        logits = self.out(x + torch.cat([h(x) for h in self.parts.heads], dim=-1))
        loss = None if targets is None else F.cross_entropy(logits.view(-1, logits.size(-1)), targets.view(-1), ignore_index=-1)
        return logits, loss
    @torch.no_grad()
    def generate(self, idx, count, temperature=1.0, top_k=None):
        for _ in range(count):
            logits, _ = self(idx[:, -self.cfg.block :])
            logits = logits[:, -1, :] / temperature
            if top_k is not None:
                v, _ = torch.topk(logits, min(top_k, logits.size(-1)))
                logits[logits < v[:, [-1]]] = -float("Inf")
            idx = torch.cat((idx, torch.multinomial(F.softmax(logits, dim=-1), num_samples=1)), dim=1)
        return idx
cfg = Config()
model = Model(cfg)
named = {n: p for n, p in model.named_parameters() if p.requires_grad}
groups = [{"params": [p for n, p in named.items() if "heads" in n], "weight_decay": 0.1}, {"params": [p for n, p in named.items() if "heads" not in n], "weight_decay": 0}]
optimizer = torch.optim.AdamW(groups, lr=1e-2, betas=(0.9, 0.95))
print("%.2fK parameters" % (sum(p.numel() for p in model.parameters()) / 1e3,), [g["weight_decay"] for g in optimizer.param_groups])
for it in range(8):
    lr = 2e-2 * (it + 1) / 2 if it < 2 else 1e-2 * (1.0 + math.cos(math.pi * (it - 2) / 6))
    for group in optimizer.param_groups:
        group["lr"] = lr
    _, loss = model(*get_batch("train", cfg.block))
    optimizer.zero_grad(set_to_none=True)
    loss.backward()
    norm = torch.nn.utils.clip_grad_norm_(model.parameters(), max_norm=1.0)
    optimizer.step()
    if it % 3 == 0:
        print(f"step {it:4d} | loss {loss:.4f} | lr {optimizer.param_groups[0]['lr']:.2e} | norm {norm:.3f}")
print(repr(decode(model.generate(torch.zeros((1, 1), dtype=torch.long), 12, top_k=3)[0].tolist())))

# %% a convolutional classifier
import torch.optim as optim
from torch.optim.lr_scheduler import StepLR
from torch.utils.data import DataLoader, Subset, TensorDataset
class Net(nn.Module):
    def __init__(self):
        super(Net, self).__init__()
        self.conv1 = nn.Conv2d(1, 4, 3, 1)
        self.bn = nn.BatchNorm2d(4)
        self.dropout = nn.Dropout2d(0.25)
        self.fc = nn.Linear(4 * 3 * 3, 3)
    def forward(self, x):
        x = self.dropout(F.max_pool2d(F.relu(self.bn(self.conv1(x))), 2))
        return F.log_softmax(self.fc(torch.flatten(x, 1)), dim=1)
def train(model, loader, optimizer, epoch):
    model.train()
    for batch_idx, (data, target) in enumerate(loader):
        optimizer.zero_grad()
        loss = F.nll_loss(model(data), target)
        loss.backward()
        optimizer.step()
        if batch_idx % 2 == 0:
            print("Epoch: {} [{}/{} ({:.0f}%)]\tLoss: {:.4f}".format(epoch, batch_idx * len(data), len(loader.dataset), 100.0 * batch_idx / len(loader), loss.item()))
def test(model, loader):
    model.eval()
    correct, per_class = 0, [0.0 for _ in range(3)]
    with torch.no_grad():
        for data, target in loader:
            _, predicted = torch.max(model(data).data, 1)
            correct += predicted.eq(target.view_as(predicted)).sum().item()
            for label, guess in zip(target, predicted):
                if label == guess:
                    per_class[label] += 1
    print(f"Accuracy: {100 * correct / len(loader.dataset)}%", 100 * correct // len(loader.dataset), per_class)
labels = torch.randint(0, 3, (32,))
dataset = TensorDataset(torch.randn(32, 1, 8, 8) + labels[:, None, None, None], labels)
kwargs = {"batch_size": 8}
kwargs.update({"shuffle": True, "num_workers": 0, "pin_memory": False})
model = Net().to("cpu")
print(model)
optimizer = optim.Adadelta(model.parameters(), lr=0.9)
scheduler = StepLR(optimizer, step_size=1, gamma=0.5)
print(scheduler.get_last_lr())
for epoch in range(1, 3):
    train(model, DataLoader(Subset(dataset, range(24)), **kwargs), optimizer, epoch)
    test(model, DataLoader(Subset(dataset, list(range(24, 32))), batch_size=4))
    scheduler.step()
for name, value in model.state_dict().items():
    print(name, "\t", value.size())

# %% deep Q-learning
from collections import deque, namedtuple
from itertools import count
Transition = namedtuple("Transition", ("state", "action", "next_state", "reward"))
class Corridor:
    def reset(self):
        self.position = 2
        return [self.position / 4, 1.0], {}
    def step(self, action):
        self.position += 1 if action == 1 else -1
        return [self.position / 4, 1.0], float(self.position == 4), self.position in (0, 4), {}
class ReplayMemory(object):
    def __init__(self, capacity):
        self.memory = deque([], maxlen=capacity)
    def push(self, *args):
        self.memory.append(Transition(*args))
    def sample(self, batch_size):
        return random.sample(self.memory, batch_size)
    def __len__(self):
        return len(self.memory)
policy, target = [nn.Sequential(nn.Linear(2, 8), nn.ReLU(), nn.Linear(8, 2)) for _ in range(2)]
target.load_state_dict(policy.state_dict())
optimizer = torch.optim.AdamW(policy.parameters(), lr=1e-2, amsgrad=True)
env, memory, steps_done = Corridor(), ReplayMemory(20), 0
def select_action(state):
    global steps_done
    threshold = 0.05 + 0.85 * math.exp(-1.0 * steps_done / 20)
    steps_done += 1
    if random.random() > threshold:
        with torch.no_grad():
            return policy(state).max(1).indices.view(1, 1)
    else:
        return torch.tensor([[random.randrange(2)]], dtype=torch.long)
def optimize():
    if len(memory) < 6:
        return
    batch = Transition(*zip(*memory.sample(6)))
    mask = torch.tensor(tuple(map(lambda s: s is not None, batch.next_state)), dtype=torch.bool)
    future = torch.zeros(6)
    with torch.no_grad():
        future[mask] = target(torch.cat([s for s in batch.next_state if s is not None])).max(1)[0]
    loss = nn.SmoothL1Loss()(policy(torch.cat(batch.state)).gather(1, torch.cat(batch.action)), (future * 0.9 + torch.cat(batch.reward)).unsqueeze(1))
    optimizer.zero_grad()
    loss.backward()
    torch.nn.utils.clip_grad_value_(policy.parameters(), 100)
    optimizer.step()
    return round(loss.item(), 4)
for episode in range(6):
    state = torch.tensor(env.reset()[0]).unsqueeze(0)
    for t in count():
        action = select_action(state)
        observation, reward, done, _ = env.step(action.item())
        next_state = None if done else torch.tensor([observation])
        memory.push(state, action, next_state, torch.tensor([reward]))
        state = next_state
        loss = optimize()
        blended, fresh = target.state_dict(), policy.state_dict()
        for key in fresh:
            blended[key] = fresh[key] * 0.1 + blended[key] * (1 - 0.1)
        target.load_state_dict(blended)
        if done or t > 8:
            print(episode, t + 1, reward, loss)
            break

# %% a policy gradient
import numpy as np
from torch.distributions import Categorical, Normal
class Policy(nn.Module):
    def __init__(self):
        super().__init__()
        self.body, self.actor, self.critic = nn.Linear(3, 8), nn.Linear(8, 2), nn.Linear(8, 1)
        self.log_std = nn.Parameter(torch.zeros(1))
        self.saved, self.rewards = [], []
        for layer in (self.body, self.actor):
            nn.init.orthogonal_(layer.weight, np.sqrt(2))
            layer.bias.data.fill_(0.0)
    def forward(self, x):
        x = self.body(x).tanh()
        return Categorical(logits=self.actor(x)), self.critic(x)
np.random.seed(1)
eps = np.finfo(np.float32).eps.item()
policy = Policy()
optimizer = torch.optim.Adam(policy.parameters(), lr=3e-2, eps=1e-5)
running = 10
for episode in range(3):
    for t in range(5):
        state = np.random.uniform(-1, 1, size=3)
        dist, value = policy(torch.from_numpy(state).float())
        action = dist.sample()
        policy.saved.append((dist.log_prob(action), value, dist.entropy()))
        policy.rewards.append(1.0 if (state[0] > 0) == action.item() else 0.0)
    R, returns = 0, []
    for r in policy.rewards[::-1]:
        R = r + 0.99 * R
        returns.insert(0, R)
    returns = torch.tensor(returns)
    returns = (returns - returns.mean()) / (returns.std() + eps)
    losses = [-logp * (R - v.item()) + F.smooth_l1_loss(v, torch.tensor([R])) - 0.01 * h for (logp, v, h), R in zip(policy.saved, returns)]
    optimizer.zero_grad()
    sum(losses).backward()
    optimizer.step()
    running = 0.05 * sum(policy.rewards) + (1 - 0.05) * running
    print("Episode {}\treward: {}\taverage: {:.2f}".format(episode, sum(policy.rewards), running), torch.stack(losses).sum())
    del policy.rewards[:]
    del policy.saved[:]
print(Normal(0.0, policy.log_std.exp()), Normal(0, 1).log_prob(torch.tensor(0.5)), eps)

# %% an adversarial pair
from torch.autograd import Variable, grad
class Generator(nn.Module):
    def __init__(self, latent, shape):
        super().__init__()
        self.shape = shape
        def block(n_in, n_out, normalize=True):
            layers = [nn.Linear(n_in, n_out)]
            if normalize:
                layers.append(nn.BatchNorm1d(n_out, 0.8))
            layers.append(nn.LeakyReLU(0.2, inplace=True))
            return layers
        self.model = nn.Sequential(*block(latent, 8, normalize=False), *block(8, 8), nn.Linear(8, math.prod(shape)), nn.Tanh())
    def forward(self, z):
        return self.model(z).view(z.size(0), *self.shape)
def weights_init(m):
    name = m.__class__.__name__
    if name.find("Conv") != -1:
        nn.init.normal_(m.weight.data, 0.0, 0.2)
    elif "BatchNorm" in name:
        m.weight.data.normal_(1.0, 0.02)
G, D = Generator(3, (1, 4, 4)).apply(weights_init), nn.Sequential(nn.Conv2d(1, 2, kernel_size=4), nn.Tanh(), nn.Flatten(), nn.Linear(2, 1)).apply(weights_init)
opt_g, opt_d = (torch.optim.Adam(net.parameters(), lr=2e-3, betas=(0.5, 0.999)) for net in (G, D))
criterion, real_label = nn.BCEWithLogitsLoss(), 1.0
for i in range(3):
    real, fake = torch.rand(4, 1, 4, 4), G(Variable(torch.randn(4, 3)))
    label = torch.full((4, 1), real_label)
    alpha = torch.rand(4, 1, 1, 1)
    mixed = (alpha * real + (1 - alpha) * fake.detach()).requires_grad_(True)
    slopes = grad(outputs=D(mixed), inputs=mixed, grad_outputs=torch.ones(4, 1), create_graph=True)[0]
    err_d = criterion(D(real), label) + criterion(D(fake.detach()), torch.zeros_like(label)) + 10 * ((slopes.flatten(1).norm(2, dim=1) - 1) ** 2).mean()
    D.zero_grad()
    err_d.backward()
    opt_d.step()
    G.zero_grad()
    (err_g := criterion(D(fake), label)).backward()
    opt_g.step()
    print("[%d/%d] Loss_D: %.4f Loss_G: %.4f" % (i, 3, err_d.item(), err_g))

# %% padded sequences
from collections import Counter
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence
from torch.utils.data import DataLoader, Dataset
class Vocab:
    PAD, UNK = 0, 1
    def __init__(self, texts, min_freq=1):
        counts = Counter(w for t in texts for w in t.lower().split())
        self.itos = ["<pad>", "<unk>"] + [w for w, c in counts.most_common() if c >= min_freq]
        self.stoi = {w: i for i, w in enumerate(self.itos)}
    def __len__(self):
        return len(self.itos)
    def __call__(self, text):
        return [self.stoi.get(w, self.UNK) for w in text.lower().split()]
class Reviews(Dataset):
    def __init__(self, rows, vocab):
        self.rows, self.vocab = rows, vocab
    def __len__(self):
        return len(self.rows)
    def __getitem__(self, i):
        text, label = self.rows[i]
        return {"ids": torch.tensor(self.vocab(text)), "label": label}
def collate(batch):
    batch.sort(key=lambda row: len(row["ids"]), reverse=True)
    return {"ids": pad_sequence([row["ids"] for row in batch], batch_first=True), "lengths": [len(row["ids"]) for row in batch], "labels": torch.tensor([row["label"] for row in batch])}
class Tagger(nn.Module):
    def __init__(self, vocab_size, hidden=4):
        super().__init__()
        self.embed = nn.Embedding(vocab_size, 4, padding_idx=Vocab.PAD)
        self.lstm = nn.LSTM(4, hidden, num_layers=2, batch_first=True, bidirectional=True)
        self.out = nn.Linear(hidden * 2, 1)
    def forward(self, ids, lengths, labels=None):
        packed, (h, _) = self.lstm(pack_padded_sequence(self.embed(ids), lengths, batch_first=True))
        states, _ = pad_packed_sequence(packed, batch_first=True)
        logits = self.out(torch.cat([h[-2], h[-1]], dim=1) + states.mean(1)).squeeze(-1)
        return {"logits": logits, "loss": F.binary_cross_entropy_with_logits(logits, labels)}
rows = [("Good film", 1.0), ("a bad bad film", 0.0), ("good", 1.0), ("not good at all", 0.0)]
vocab = Vocab((text for text, _ in rows), min_freq=2)
model = Tagger(len(vocab))
for batch in DataLoader(Reviews(rows, vocab), batch_size=3, shuffle=True, collate_fn=collate):
    out = model(**batch)
    print(batch, {k: v.detach() for k, v in out.items()})
print(next(iter(DataLoader(Reviews(rows[:1] * 2, vocab), batch_size=2))))

# %% byte pairs and a beam search
import heapq
def merge(ids, pair, new):
    out, i = [], 0
    while i < len(ids):
        if i + 1 < len(ids) and (ids[i], ids[i + 1]) == pair:
            out.append(new)
            i += 2
        else:
            out.append(ids[i])
            i += 1
    return out
ids, merges = list("low lower lowest naïve".encode("utf-8")), {}
vocab = {i: bytes([i]) for i in range(256)}
for new in range(256, 260):
    stats = {}
    for pair in zip(ids, ids[1:]):
        stats[pair] = stats.get(pair, 0) + 1
    best = max(stats, key=stats.get)
    ids, merges[best], vocab[new] = merge(ids, best, new), new, vocab[best[0]] + vocab[best[1]]
print(merges, ids, vocab[259], b"".join(vocab[i] for i in ids).decode("utf-8"))
table = torch.randn(5, 5).log_softmax(-1)
beams = [(0.0, [0])]
for _ in range(3):
    grown = [(score + lp.item(), seq + [int(tok)]) for score, seq in beams for lp, tok in zip(*table[seq[-1]].topk(2))]
    beams = heapq.nlargest(3, grown, key=lambda b: b[0] / len(b[1]) ** 0.7)
print([(round(s, 3), seq) for s, seq in beams])

# %% a function and an optimizer of one's own
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LRScheduler
class Reverse(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, alpha=1.0):
        ctx.save_for_backward(x)
        ctx.alpha = alpha
        return x.round()
    @staticmethod
    def backward(ctx, grad_output):
        (x,) = ctx.saved_tensors
        return -ctx.alpha * grad_output * (x.abs() < 1), None
class Lion(Optimizer):
    def __init__(self, params, lr=1e-2, betas=(0.9, 0.99), weight_decay=0):
        if not 0.0 <= lr:
            raise ValueError(f"Invalid learning rate: {lr}")
        super().__init__(params, dict(lr=lr, betas=betas, weight_decay=weight_decay))
    @torch.no_grad()
    def step(self, closure=None):
        for group in self.param_groups:
            beta1, beta2 = group["betas"]
            for p in filter(lambda p: p.grad is not None, group["params"]):
                state = self.state[p]
                if len(state) == 0:
                    state["step"] = 0
                    state["exp_avg"] = torch.zeros_like(p)
                state["step"] += 1
                p.data.mul_(1 - group["lr"] * group["weight_decay"])
                p.add_(torch.sign(state["exp_avg"] * beta1 + p.grad * (1 - beta1)), alpha=-group["lr"])
                state["exp_avg"].mul_(beta2).add_(p.grad, alpha=1 - beta2)
class Warmup(LRScheduler):
    def __init__(self, optimizer, warmup, last_epoch=-1):
        self.warmup = warmup
        super().__init__(optimizer, last_epoch)
    def get_lr(self):
        return [lr * min(1.0, (self.last_epoch + 1) / self.warmup) for lr in self.base_lrs]
w = nn.Parameter(torch.tensor([0.3, -2.0]))
optimizer = Lion([w], lr=0.1, weight_decay=0.1)
schedule = Warmup(optimizer, warmup=2)
for _ in range(3):
    optimizer.zero_grad()
    (Reverse.apply(w, 2.0) + w**2).sum().backward()
    optimizer.step()
    schedule.step()
    print(w.data, schedule.get_last_lr())
print(w, optimizer.state[w]["step"], optimizer.state_dict()["state"], list(optimizer.param_groups[0]))

# %% a trainer with callbacks and a checkpoint
import copy
import io
import os
import tempfile
from collections import defaultdict
class Callback:
    def on_epoch_end(self, trainer, **logs):
        pass
class EarlyStopping(Callback):
    def __init__(self, patience=1):
        self.patience, self.best, self.bad = patience, None, 0
    def on_epoch_end(self, trainer, loss, **_):
        if self.best is None or loss < self.best - 0.05:
            self.best, self.bad, self.weights = loss, 0, copy.deepcopy(trainer.model.state_dict())
        else:
            self.bad += 1
            trainer.stop = self.bad > self.patience
class Trainer:
    def __init__(self, model, *callbacks, **options):
        self.model, self.callbacks, self.stop = model, callbacks, False
        self.optimizer = getattr(torch.optim, options.pop("optimizer", "SGD"))(model.parameters(), **options)
        self.scheduler = torch.optim.lr_scheduler.ReduceLROnPlateau(self.optimizer, "min", patience=0, factor=0.5, threshold=0.2)
        self.history = defaultdict(list)
    def save(self, path):
        torch.save({"model": self.model.state_dict(), "optimizer": self.optimizer.state_dict(), "history": dict(self.history), "best": 1.5, "shape": (1, 2)}, path)
    def load(self, path):
        saved = torch.load(path, weights_only=True)
        self.model.load_state_dict(saved["model"])
        self.optimizer.load_state_dict(saved["optimizer"])
        return {k: v for k, v in saved.items() if k not in ("model", "optimizer")}
    def fit(self, x, y, epochs, folder):
        for epoch in range(epochs):
            loss = F.mse_loss(self.model(x), y)
            self.optimizer.zero_grad()
            loss.backward()
            self.optimizer.step()
            self.scheduler.step(loss.item())
            self.history["loss"].append(round(loss.item(), 3))
            self.save(os.path.join(folder, f"epoch{epoch:03d}.pt"))
            for callback in self.callbacks:
                callback.on_epoch_end(self, loss=loss.item(), epoch=epoch)
            if self.stop:
                print(f"stopped at {epoch}, lr {self.optimizer.param_groups[0]['lr']}")
                break
x = torch.randn(16, 2)
trainer = Trainer(nn.Linear(2, 1), Callback(), EarlyStopping(), optimizer="RMSprop", lr=0.05)
with tempfile.TemporaryDirectory() as folder:
    trainer.fit(x, x.sum(1, keepdim=True), 20, folder)
    print(trainer.load(os.path.join(folder, sorted(os.listdir(folder))[-1])))
buffer = io.BytesIO()
torch.save(trainer.model.state_dict(), buffer)
buffer.seek(0)
print(torch.load(buffer), trainer.optimizer)

# %% diffusion
from functools import partial
def exists(x):
    return x is not None
def default(value, d):
    return value if exists(value) else d() if callable(d) else d
def extract(a, t, shape):
    b, *_ = t.shape
    return a.gather(-1, t).reshape(b, *((1,) * (len(shape) - 1)))
class Sinusoidal(nn.Module):
    def __init__(self, dim):
        super().__init__()
        self.dim = dim
    def forward(self, t):
        half = self.dim // 2
        emb = t[:, None] * torch.exp(torch.arange(half) * -(math.log(10000) / (half - 1)))[None, :]
        return torch.cat((emb.sin(), emb.cos()), dim=-1)
class Diffusion(nn.Module):
    def __init__(self, *, steps=5):
        super().__init__()
        self.time, self.net, self.steps = Sinusoidal(4), nn.Linear(6, 2), steps
        betas = torch.linspace(1e-2, 0.2, steps, dtype=torch.float64)
        register = lambda name, value: self.register_buffer(name, value.to(torch.float32))
        register("betas", betas)
        register("kept", torch.cumprod(1.0 - betas, axis=0))
        register("before", F.pad(self.kept[:-1], (1, 0), value=1.0))
    @property
    def device(self):
        return next(self.parameters()).device
    def predict(self, x, t):
        return self.net(torch.cat([x, self.time(t)], -1))
    def forward(self, x, noise=None):
        t = torch.randint(0, self.steps, (x.shape[0],), device=self.device).long()
        noise = default(noise, partial(torch.randn_like, x))
        a = extract(self.kept, t, x.shape)
        return F.mse_loss(self.predict(a.sqrt() * x + (1 - a).sqrt() * noise, t), noise, reduction="none").mean()
    @torch.inference_mode()
    def sample(self, shape):
        x = torch.randn(shape)
        for t in reversed(range(self.steps)):
            noise = torch.randn_like(x) if t > 0 else 0.0
            x = (x - self.betas[t] / (1 - self.kept[t]) ** 0.5 * self.predict(x, torch.full((shape[0],), t))) / (1 - self.betas[t]).sqrt() + self.betas[t].sqrt() * noise
        return x
model = Diffusion()
print(model(torch.randn(4, 2)), model.sample((2, 2)), model.device, model.before, dict(model.named_buffers()).keys())

# %% tensor basics
x = torch.tensor([[1, 2], [3, 4]])
print(f"Shape: {x.shape}, {x.size(0)}, {x.dtype}, {x.device}, {x.stride()}, {x.shape[1:]}, {tuple(x.shape)}, {x.shape.numel()}, {list(x.size())}", x.size(), type(x), x.type(), x.layout)
print(x.T, x.float().mean(), x[0, 1].item(), x.tolist(), x * 0.5, x / 2, x // 2, x % 2 == 0, 3 in x, x.max(dim=0), x.sort(descending=True)[1], x.shape == torch.Size([2, 2]))
y = torch.ones(3, 3)
y[:, 1] = 0
y[y == 0] += 2
y[0][0] = 5
y[..., -1] *= 3
y[[1, 2], [0, 0]] = torch.tensor([7.0, 8.0])
print(y, y.chunk(2), y.split([1, 2], dim=1)[0].shape, torch.where(y > 2, y, 0.0), torch.where(y > 7), y.numel(), y.view(-1)[::4], float(y[0, 0]), int(y.sum()), max(y[0]), sum(y), abs(-y[0]), round(y.mean().item(), 1))
w = torch.tensor([1.0, 2.0], requires_grad=True)
z = (w * 3).sum()
z.backward()
print(w, z, w.grad, w.is_leaf, (w + 1).requires_grad, type(z.grad_fn).__name__, torch.is_tensor(w), isinstance(w, torch.Tensor), w.dtype == torch.float32, w.dtype is torch.float32, w.device.type, w.device == torch.device("cpu"))
print(torch.finfo(torch.float16).eps, torch.iinfo(torch.int8).min, torch.zeros(2, dtype=torch.bool).any().item(), torch.tensor(3) == 3, torch.tensor([1.5]).to(torch.int32), torch.Tensor([1, 2]), torch.empty(0), torch.tensor(1 + 2j), torch.pi)
torch.set_printoptions(precision=2, sci_mode=False)
print(torch.rand(2, generator=torch.Generator().manual_seed(1)), torch.einsum("ij,j->i", y, y[0]), torch.linalg.norm(y), torch.linalg.eigh(y @ y.T).eigenvalues, torch.fft.rfft(y[0]), torch.arange(0, 1, 0.5), torch.arange(2.0))
torch.set_printoptions(profile="default")
print([1, 2, 3][x[0, 0]], list(range(x[0, 1])), "ab" * 2, [0] * x[0, 1].item(), {x[0, 0].item(): 1}, x.new_zeros(2), x.sum(axis=0, keepdims=True), x.clamp(min=2.0), x.pow(2.0), 2.0 * x, x + True)

# %% surgery on a model
from collections import OrderedDict
class Residual(nn.Sequential):
    def forward(self, x):
        return x + super().forward(x)
class LoRA(nn.Linear):
    def __init__(self, base, rank=1, **kwargs):
        nn.Linear.__init__(self, base.in_features, base.out_features, **kwargs)
        self.load_state_dict(base.state_dict())
        self.weight.requires_grad = False
        self.a = nn.Parameter(self.weight.new_ones((rank, self.in_features)))
    def forward(self, x):
        return super().forward(x) + (x @ self.a.T)
    def extra_repr(self):
        return f"{super().extra_repr()}, rank={len(self.a)}"
model = nn.Sequential(OrderedDict([("stem", nn.Linear(2, 3)), ("block", Residual(nn.LayerNorm(3), nn.Linear(3, 3), nn.GELU()))]))
model.add_module("head", nn.Linear(3, 2))
def swap(module):
    for name, child in module.named_children():
        if type(child) == nn.Linear and name != "head":
            setattr(module, name, LoRA(child))
        else:
            swap(child)
swap(model)
model.block[-1] = nn.ReLU()
seen = {}
def keep(name):
    def hook(module, inputs, output):
        seen[name] = tuple(output.shape), len(inputs)
    return hook
hooks = [m.register_forward_hook(keep(n)) for n, m in model.named_modules() if not list(m.children())]
print(model, model(torch.ones(1, 2)), seen, len(model), model[:1], nn.Sequential(*list(model.children())[:-1])(torch.ones(1, 2)).shape)
for name, p in model.named_parameters():
    print(f"{name:<16}{str(list(p.shape)):>8} {p.requires_grad}")
state = {k.replace("stem.", "body."): v for k, v in model.state_dict().items() if not k.endswith(".a")}
result = model.load_state_dict(state, strict=False)
print(result, result.missing_keys, model.state_dict().keys(), next(model.parameters()).shape, list(model._modules), hasattr(model.head, "bias"), model.training, model.get_submodule("block.0").eps)

# %% second-order and classical methods
x = torch.tensor([-1.0, 1.5], requires_grad=True)
optimizer = torch.optim.LBFGS([x], lr=1, max_iter=40, line_search_fn="strong_wolfe")
def rosenbrock(v):
    return (1 - v[0]) ** 2 + 10 * (v[1] - v[0] ** 2) ** 2
def closure():
    optimizer.zero_grad()
    loss = rosenbrock(x)
    loss.backward()
    return loss
optimizer.step(closure)
print([f"{v:.2f}" for v in x.tolist()], torch.autograd.functional.hessian(rosenbrock, torch.ones(2)), torch.autograd.functional.jacobian(lambda a, b: a * b, (torch.ones(1), torch.ones(1))))
points = torch.cat([torch.randn(10, 2) + 3, torch.randn(10, 2) - 3])
centers = points[torch.randperm(len(points))[:2]].clone()
for step in range(10):
    nearest = torch.cdist(points, centers).argmin(dim=1)
    moved = torch.stack([points[nearest == k].mean(0) if (nearest == k).any() else centers[k] for k in range(2)])
    if torch.allclose(moved, centers):
        break
    centers = moved
U, S, Vh = torch.linalg.svd(points - points.mean(0), full_matrices=False)
values, counts = nearest.unique(return_counts=True)
print(step, centers, S**2 / (S**2).sum(), dict(zip(values.tolist(), counts.tolist())), torch.linalg.lstsq(points, points[:, :1] * 2 + points[:, 1:]).solution)

# %% streams and samplers
from torch.utils.data import BatchSampler, ConcatDataset, DataLoader, IterableDataset, Sampler, TensorDataset, WeightedRandomSampler, default_collate
class Windows(IterableDataset):
    def __init__(self, n):
        super().__init__()
        self.n = n
    def __iter__(self):
        for i in range(self.n):
            yield torch.arange(i, i + 2), i / 2, {"name": f"w{i}"}
class Evens(Sampler):
    def __init__(self, n):
        self.n = n
    def __iter__(self):
        return iter(range(0, self.n, 2))
    def __len__(self):
        return (self.n + 1) // 2
for batch in DataLoader(Windows(3), batch_size=2):
    print(batch)
data = ConcatDataset([TensorDataset(torch.arange(3)), TensorDataset(torch.arange(3) + 10)])
print(len(data), data[4], data[-1], list(DataLoader(data, sampler=Evens(6), batch_size=2)), list(BatchSampler(Evens(6), 2, drop_last=True)), list(WeightedRandomSampler([0.1, 0.9, 2.0], 4)))
print(default_collate([{"a": 1, "b": (1.0, True)}, {"a": 2, "b": (2.0, False)}]), [b for b in DataLoader(range(5), batch_size=3)])
def forever(loader):
    while True:
        yield from loader
stream = forever(DataLoader(list(range(3)), batch_size=2, shuffle=True, generator=torch.Generator().manual_seed(3)))
print([next(stream).tolist() for _ in range(4)])
