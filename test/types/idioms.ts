// Everyday PyTorch idioms, as a new user writes them: with no cast and no `!`. Each is compiled under `strict`, and run.
import { type Tensor, at, nn } from '#at';

const F = nn.functional;
const x = at.ones(3, 2);
const linear = () => new nn.Linear(2, 2);
const mlp = () => new nn.Sequential(linear(), new nn.ReLU(), linear());

class Block extends nn.Module {
  fc = linear();
  forward(input: Tensor, mask: Tensor | null = null): Tensor {
    return mask ? this.fc(input).mul(mask) : this.fc(input);
  }
}

function stepped<Stepper extends at.optim.Optimizer>(model: nn.Module, optimizer: Stepper): Stepper {
  optimizer.zero_grad();
  model(x).sum().backward();
  optimizer.step();
  return optimizer;
}

export const anyModule = [
  () => ((model: nn.Module) => model(x, x).sum())(new Block()),
  () => ((model: nn.Module) => model.forward(x).sum())(mlp()),
  () => [new Block(), mlp(), linear()].map((model) => model(x).sum()),
  () => new Map<string, nn.Module>([['relu', new nn.ReLU()]]).get('relu')?.(x).sum(),
  () => ((table: Record<string, () => nn.Module>) => table.gelu()(x).sum())({ gelu: () => new nn.GELU() }),
  () => ((Act: typeof nn.Module | typeof nn.ReLU) => new Act()(x).sum())(nn.ReLU),
  () => ((act: (input: Tensor) => Tensor) => act(x))(new nn.Tanh()),
  () => [x, x].map((input) => new Block()(input)),
  () => mlp().get_submodule('0').weight.sum(),
  () => mlp().children()[0].bias.sum(),
  () => new nn.Sequential(...mlp().children().slice(0, -1))(x).sum(),
  () =>
    mlp()
      .modules()
      .flatMap((m) => (m instanceof nn.Linear ? m.weight.shape.map((size) => size + 1) : [])),
  () =>
    mlp()
      .named_modules()
      .map(([name, m]) => `${name} ${m.in_features}`),
  () => mlp().apply((m) => m.reset_parameters?.()),
  () => mlp().apply((m) => m instanceof nn.Linear && m.bias !== null && nn.init.constant_(m.bias, 0)),
  () => mlp().apply((m: nn.Module) => (m instanceof nn.Linear || m instanceof nn.Conv2d) && m.bias.data.zero_()),
  () =>
    mlp()
      .parameters()
      .reduce((count, p) => count + p.numel(), 0),
  () => mlp().parameters()[0].device.type.length,
  () => nn.deepcopy(new Block()).fc.weight.sum(),
  () => at.compile(new Block())(x).sum(),
];

export const containers = [
  () => mlp()[2].out_features + 1,
  () => [mlp(), linear()].map((m: nn.Module) => (m instanceof nn.Sequential ? m.length : m.parameters().length)),
  () => mlp().at(-1).weight.sum(),
  () => mlp().slice(0, 1)[0].weight.sum(),
  () => mlp().append(new nn.Tanh())[3](x).sum(),
  () => ((net: nn.Sequential) => net[0].weight.sum())(mlp()),
  () => ((net, i) => net[i].weight.sum())(mlp(), 1 + 1),
  () => new nn.Sequential(mlp(), new Block())[0][2].bias.sum(),
  () => new nn.Sequential(...[1, 2].map(linear))[1].weight.sum(),
  () => new nn.Sequential({ body: mlp(), head: new Block() }).head.fc.weight.sum(),
  () => new nn.Sequential(new Map([['fc', linear()]]))(x).sum(),
  () => {
    const net = mlp();
    net[1] = new nn.GELU();
    net[2] = new nn.Identity();
    return net(x);
  },
  () => {
    const model = { head: mlp(), named: new nn.Sequential({ fc: linear() }) };
    model.head = new nn.Sequential(new nn.Dropout(), linear());
    model.head = model.head.slice(1);
    model.head = ((): nn.Sequential => new nn.Sequential())();
    model.named = new nn.Sequential({ out: linear() });
  },
  () => new nn.ModuleList([linear(), new nn.ReLU()])[0].weight.sum(),
  () => new nn.ModuleList([new Block()]).map((block, i) => block(x, i ? x : null).sum()),
  () => new nn.ModuleList([linear(), null]).map((layer) => layer?.(x)),
  () => new nn.ModuleList([linear()]).extend([new nn.ReLU(), new Block()]).insert(0, mlp()),
  () => new nn.ModuleList().append(new Block()).map((block) => block(x, x).shape.map((size) => size + 1)),
  () => ((list: nn.ModuleList) => list[0].fc.weight.sum())(new nn.ModuleList([new Block()])),
  () => {
    const pairs = new nn.ModuleList<nn.ModuleList>();
    pairs.append(new nn.ModuleList([new Block(), linear()]));
    for (const [attend, project] of pairs) project(attend(x, x)).sum();
  },
  () => {
    const cells: nn.ModuleList<nn.Module> = new nn.ModuleList([new nn.GRU(2, 2)]);
    for (const [i, cell] of cells.entries()) cell(x)[i].sum();
  },
  () => new nn.ModuleDict({ blocks: new nn.ModuleList([new Block()]), head: mlp() }).head[0].weight.sum(),
  () => {
    const heads = new nn.ModuleDict();
    heads.a = new Block();
    heads.update({ b: linear() });
    return heads.a(x, x).add(heads.b.weight.sum());
  },
  () => new nn.ModuleDict({ a: linear(), b: new nn.ReLU() }).items().map(([, layer]) => layer(x).sum()),
  () => at.stack(new nn.ParameterList([x, x]).map((p) => p.mul(2))),
  () => new nn.ParameterDict({ gain: x }).gain.sum(),
];

export const subclasses = [
  () => {
    class ConvAct extends nn.Sequential {
      constructor(readonly width: number) {
        super(new nn.Conv1d(3, width, 1), new nn.ReLU());
      }
    }
    return new ConvAct(2)(x).add(new ConvAct(2)[0].weight.sum());
  },
  () => {
    class Named extends nn.Sequential {
      constructor() {
        super({ fc: linear() });
        this.add_module('act', new nn.ReLU());
      }
    }
    return new Named()(x).sum();
  },
  () => {
    class Modulated extends nn.Linear {
      forward(input: Tensor, style: Tensor): Tensor {
        return F.linear(input.mul(style), this.weight, this.bias);
      }
    }
    return new Modulated(2, 2)(x, x).sum();
  },
  () => {
    class Scaled extends nn.LayerNorm {
      forward(input: Tensor): Tensor {
        return super.forward(input).mul(this.weight.add(1)).add(this.bias);
      }
    }
    return new Scaled(2)(x);
  },
  () => {
    class Stack extends nn.ModuleList<Block> {
      forward(input: Tensor): Tensor {
        return [...this].reduce((value, block) => block(value), input);
      }
    }
    return new Stack([new Block()])(x).sum();
  },
  () => {
    class Wrapper extends nn.Module {
      skip: nn.Module | null = null;
      constructor(readonly inner: nn.Module) {
        super();
      }
      forward(input: Tensor, ...rest: Tensor[]): Tensor {
        return input.add(this.inner(input, ...rest)).add(this.skip?.(input) ?? 0);
      }
    }
    return new Wrapper(new Block())(x, x);
  },
  () => {
    class Counter extends nn.Module {
      count = new nn.Buffer(at.zeros([]));
      tick(): void {
        this.count = this.count.add(1);
      }
    }
    new Counter().tick();
  },
  () => {
    class Versioned extends nn.Linear {
      get_extra_state() {
        return { version: 2 };
      }
      set_extra_state(state: { version: number }) {
        return state.version;
      }
    }
    new Versioned(2, 2).load_state_dict(new Versioned(2, 2).state_dict());
  },
];

export const members = [
  () => new nn.Conv2d(1, 1, 1).bias.data.fill_(0.1),
  () => new nn.ConvTranspose1d(1, 1, 1).bias.sum(),
  () => new nn.GroupNorm(1, 2).weight.mul(new nn.RMSNorm(2).weight),
  () => ((norm) => norm.running_var.add(norm.eps).sqrt().add(norm.num_batches_tracked))(new nn.BatchNorm1d(2)),
  () => new nn.MultiheadAttention(2, 1).in_proj_weight.chunk(3),
  () => nn.init.zeros_(new nn.MultiheadAttention(2, 1).out_proj.bias),
  () => nn.init.zeros_(new nn.LSTMCell(2, 2).bias_hh),
  () => new nn.TransformerEncoderLayer(2, 1, 2).linear1.bias.sum(),
  () => void (linear().bias = null),
  () => void (new nn.BatchNorm2d(2).running_mean = null),
  () => void (linear().weight = new nn.Embedding(2, 2).weight),
  () => linear().bias?.sum() ?? x,
  () => nn.utils.weight_norm(linear()).weight_v.sum(),
  () => nn.utils.spectral_norm(linear()).weight_orig.sum(),
  () => nn.utils.parametrizations.weight_norm(linear()).parametrizations.weight.original0.sum(),
  () =>
    nn.utils.parametrize
      .register_parametrization(linear(), 'weight', new nn.Tanh())
      .parametrizations.weight.original.sum(),
];

export const hooks = [
  () => {
    const [net, seen]: [nn.Module, Record<string, Tensor>] = [mlp(), {}];
    for (const [name, m] of net.named_modules())
      m.register_forward_hook((_m, _args, output) => void (seen[name] = output.detach()));
    net(x);
  },
  () =>
    linear().register_forward_hook((module: nn.Module, [input]: Tensor[], output: Tensor) => module(input).add(output)),
  () =>
    mlp()[0]
      .register_forward_pre_hook((module, [input]) => input.mul(module.in_features))
      .remove(),
  () => linear().register_forward_pre_hook((_m, args, kwargs) => [args, { ...kwargs }], { with_kwargs: true }),
  () => linear().register_forward_hook((_m, _args, kwargs, output) => output.add(kwargs.shift), { with_kwargs: true }),
  () => linear().register_full_backward_hook((_m, [grad_input], [grad_output]) => [grad_input.add(grad_output)]),
  () => linear().weight.register_hook((grad) => grad.clamp(-1, 1)),
];

export const optimizers = [
  () => ((net) => stepped(net, new at.optim.AdamW(net.parameters())).param_groups[0].betas[0] + 1)(mlp()),
  () => ((net) => stepped(net, new at.optim.Adam(net.parameters())).state.get(net[0].weight).step.item())(mlp()),
  () => ((net) => stepped(net, new at.optim.Adam(net.parameters())).state_dict().state.get(0)?.exp_avg.sum())(mlp()),
  () => ((net) => stepped(net, new at.optim.SGD([{ params: net[0].parameters(), lr_scale: 2 }], 0.1)))(mlp()),
  () =>
    ((optimizer: at.optim.Optimizer) =>
      optimizer.param_groups.map((group) => (group.lr *= group.lr_scale ?? group.momentum)))(
      new at.optim.SGD([x], 0.1),
    ),
  () => new at.optim.SGD([x], 0.1).state_dict().param_groups[0].lr * 2,
  () =>
    ((scheduler: at.optim.lr_scheduler.LRScheduler) => scheduler.get_last_lr()[0])(
      new at.optim.lr_scheduler.StepLR(new at.optim.SGD([x], 0.1), 1),
    ),
  () => {
    class Momentum extends at.optim.Optimizer {
      constructor(params: Iterable<Tensor>, lr = 0.1, beta = 0.9) {
        super(params, { lr, beta });
      }
      step(closure?: () => Tensor) {
        for (const { params, lr, beta } of this.param_groups) {
          for (const p of params) {
            const state = this.state.get(p);
            state.mean ??= at.zeros_like(p);
            state.count = (state.count ?? 0) + 1;
            if (p.grad) p.data.sub_(state.mean.lerp_(p.grad, 1 - beta), { alpha: lr });
          }
        }
        return closure?.();
      }
    }
    const net = mlp();
    new at.optim.lr_scheduler.LambdaLR(stepped(net, new Momentum(net.parameters())), (step) => 1 / (step + 1)).step();
  },
  () => {
    class Clipped extends at.optim.SGD {
      step(): void {
        nn.utils.clip_grad_norm_(this.param_groups[0].params, 1);
        super.step();
      }
    }
    const net = mlp();
    stepped(net, new Clipped(net.parameters(), 0.1));
  },
];

export const tensors = [
  () =>
    at
      .arange(3)
      .tolist()
      .map((i) => i + 1),
  () => x.tolist()[0][1] + x.tolist().length,
  () => ((ids: number[]) => ids.length)(at.arange(3).tolist()),
  () => ((value: number) => value + 1)(x.sum().tolist()),
  () =>
    ((shape: at.Size, layout: at.layout, format: at.memory_format) =>
      at.empty(shape, { layout }).clone({ memory_format: format }))(x.shape, x.layout, at.contiguous_format),
  () => ((device: at.device | string) => linear().to(device))(at.device('cpu')),
  () => ((dtype?: at.dtype) => new nn.Linear(2, 2, { dtype }))(),
  () => Math.max(...x.flatten().tolist()),
];
