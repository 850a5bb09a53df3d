export const PYTHON_EXAMPLES: Record<string, string> = {
  Attention: `import math
import torch
from torch import Tensor, nn


class Attention(nn.Module):
    """Each position looks at those before it."""

    def __init__(self, width: int, heads: int):
        super().__init__()
        self.heads = heads
        self.qkv = nn.Linear(width, 3 * width)

    def forward(self, x: Tensor) -> Tensor:
        B, T, C = x.shape
        qkv = self.qkv(x).view(B, T, 3, self.heads, -1)
        q, k, v = qkv.permute(2, 0, 3, 1, 4)
        scores = q @ k.mT / math.sqrt(C // self.heads)
        future = torch.ones(T, T).triu(1) > 0
        y = scores.masked_fill(future, -math.inf).softmax(-1) @ v
        return y.transpose(1, 2).reshape(B, T, C)


torch.manual_seed(0)
attention = Attention(4, heads=2)
print(attention)
print(attention(torch.randn(2, 3, 4))[:, -1].detach())
`,
  Training: `import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(0)
net = nn.Sequential(nn.Linear(1, 32), nn.Tanh(), nn.Linear(32, 1))
optimizer = torch.optim.Adam(net.parameters(), lr=0.02)
x = torch.linspace(-3, 3, 64)[:, None]

for step in range(101):
    optimizer.zero_grad()
    loss = F.mse_loss(net(x), x.sin())
    loss.backward()
    optimizer.step()
    if step % 25 == 0:
        print(f"step {step:3d}: loss {loss.item():.3f}")
`,
  Einops: `import torch
from einops import rearrange, reduce

image = torch.arange(16.0).view(4, 4)
print(rearrange(image, "(h p) (w q) -> (h w) (p q)", p=2, q=2))
print(reduce(image, "(h 2) (w 2) -> h w", "mean"))
`,
};

export const EXAMPLES: Record<string, string> = {
  Tensors: `const x = at.arange(12, { dtype: at.float32 }).view(3, 4);
console.log(x);

// x[1:, ::2] is a view, so writing to it changes x.
x.index\`1:, ::2\`.neg_();
console.log(x);

// The same seed gives PyTorch's random numbers.
at.manual_seed(0);
const w = at.randn(4, 2);
console.log(x.matmul(w));

// int64 has all 64 bits.
console.log(at.tensor(3).pow(39));
`,
  Errors: `const a = at.ones(2, 3);

// Errors have Python's classes and PyTorch's words.
try {
  a.sum(2);
} catch (error) {
  console.log(error instanceof at.IndexError);
  console.log(error.message);
}

a.matmul(a);
`,
  Autograd: `const x = at.linspace(0, 3, 4, { requires_grad: true });
const y = x.sin().mul(x).sum();
console.log(y);

y.backward();
console.log(x.grad);

// The derivative of x sin(x), by hand.
const byHand = at.no_grad(() => x.sin().add(x.mul(x.cos())));
console.log(at.allclose(x.grad, byHand));
`,
  Training: `at.manual_seed(0);
const net = new nn.Sequential(
  new nn.Linear(1, 32), new nn.Tanh(), new nn.Linear(32, 1),
);
const optimizer = new at.optim.Adam(net.parameters(), { lr: 0.02 });
const x = at.linspace(-3, 3, 64).unsqueeze(1);
console.log(net);

for (let step = 0; step <= 300; step++) {
  optimizer.zero_grad();
  const loss = F.mse_loss(net(x), x.sin());
  loss.backward();
  optimizer.step();
  if (step % 50 === 0) console.log(step, loss);
}
`,
  Attention: `at.manual_seed(0);
const [q, k, v] = at.randn(3, 1, 4, 8).unbind();

const future = at.ones(4, 4, { dtype: at.bool }).triu(1);
const scores = at.einsum('bqd,bkd->bqk', q, k).div(Math.sqrt(8));
const weights = scores.masked_fill(future, -Infinity).softmax(-1);
console.log(weights);

const y = F.scaled_dot_product_attention(q, k, v, { is_causal: true });
at.testing.assert_close(y, weights.matmul(v));
console.log(y.shape, y.dtype);
`,
};
