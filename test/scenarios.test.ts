// Each test is the twin of a scenario in scripts/record/scenarios.py, and must yield what that one did.
import { at } from '#at';
import { errorOf, scenariosIn } from './scenario.js';

const { autograd, nn, optim } = at;
const { functional } = autograd;
const { lr_scheduler } = optim;
const { checkpoint, data } = at.utils;
const scenario = scenariosIn('expected');

const leaf = (sizes, dtype = at.float32) => at.randn(sizes, { dtype, requires_grad: true });

function custom(forward, backward = (_, grad) => grad, more = {}) {
  class My extends autograd.Function {}
  return Object.assign(My, { forward, backward, ...more }).apply;
}

class Stream extends data.IterableDataset {
  *[Symbol.iterator]() {
    for (let n = 0; n < 5; n++) yield { x: at.rand(2), n, rest: [n + 0.5, n > 2, String(n)] };
  }
}

scenario('loaders', function* () {
  const dataset = new data.TensorDataset(at.randn(7, 2), at.arange(7));
  const own = new at.Generator().manual_seed(3);
  const [first, second, third] = data.random_split(dataset, [0.5, 0.3, 0.2]);
  for (const loader of [
    new data.DataLoader(dataset, 3, true),
    new data.DataLoader(dataset, 3, { shuffle: true, drop_last: true, generator: own }),
    new data.DataLoader(first, 2, { shuffle: true, num_workers: 1, persistent_workers: true }),
    new data.DataLoader(new data.ConcatDataset([second, third]), { batch_size: null, shuffle: true }),
    new data.DataLoader(dataset, 20, { sampler: new data.RandomSampler(dataset, true, 40) }),
    new data.DataLoader(dataset, 9, { sampler: new data.RandomSampler(dataset, { num_samples: 16, generator: own }) }),
    new data.DataLoader(dataset, 2, { sampler: new data.SubsetRandomSampler([6, -2, 1]) }),
    new data.DataLoader(dataset, 4, { sampler: new data.WeightedRandomSampler([1, 0, 5, 2], 6) }),
    new data.DataLoader([5, 6, 7], { batch_sampler: [[2, 0], [1]], collate_fn: (all) => all.reduce((a, b) => a + b) }),
    new data.DataLoader(at.arange(6).view(3, 2), 2),
  ]) {
    yield [loader.length, [...loader], [...loader], at.rand(1)];
  }
  yield [...new data.DataLoader(new Stream(), 2)];
  yield [...new data.DataLoader(new data.ChainDataset([new Stream(), new Stream()]), 4, { drop_last: true })];
  yield data.random_split(at.arange(13), Array(10).fill(0.1), own).map(({ indices }) => indices);
});

scenario('loader_mistakes', function* () {
  yield errorOf(() => new data.TensorDataset(at.ones(2), at.ones(3)));
  yield errorOf(() => data.random_split([1, 2, 3], [1, 1]));
  yield errorOf(() => new data.DataLoader([1], 0));
  yield errorOf(() => new data.DataLoader([], { shuffle: true }));
  yield errorOf(() => new data.DataLoader([1], { shuffle: true, sampler: [0] }));
  yield errorOf(() => new data.DataLoader([1], 2, { batch_sampler: [[0]] }));
  yield errorOf(() => new data.DataLoader(new Stream(), { shuffle: true }));
  yield errorOf(() => new data.DataLoader(new Stream()).length);
  yield errorOf(() => [...new data.DataLoader(new data.TensorDataset(at.ones(2)), { sampler: [2] })]);
  yield errorOf(() => data.default_collate([at.ones(2), at.ones(3)]));
  yield errorOf(() => data.default_collate([[1], [1, 2]]));
  yield errorOf(() => data.default_collate([null]));
  yield errorOf(() => data.default_collate([{ a: 1 }, { b: 1 }]));
});

scenario('functions', function* () {
  function setup_context(ctx, inputs, output) {
    ctx.save_for_backward(inputs[0], output[0]);
    ctx.mark_non_differentiable(output[2]);
    ctx.scale = inputs[1];
  }
  function backward(ctx, ofExp, ofSquare) {
    const [x, exp] = ctx.saved_tensors;
    return [ofExp.mul(exp).add(ofSquare.mul(x).mul(2 * ctx.scale)), null];
  }
  const several = custom((x, scale) => [x.exp(), x.mul(x).mul(scale), x.sign()], backward, { setup_context });
  const x = leaf([3]);
  const outputs = several(x, 3);
  yield outputs.map(String);
  const [first] = autograd.grad(outputs[0].mul(outputs[1]).sum(), x, { create_graph: true });
  yield [first, autograd.grad(first.sum(), x), autograd.grad(several(x, 2)[1].sum(), x)];
  yield custom((ctx) => ctx.needs_input_grad)(x, 1, x.detach());

  const double_ = custom(
    (ctx, y) => ctx.mark_dirty(y) ?? y.mul_(2),
    (_, grad) => grad.mul(5),
  );
  const y = x.mul(1);
  double_(y.index`1:`);
  yield [double_(y) === y, y._version, autograd.grad(y.sum(), x)];
  yield autograd.grad(
    custom(
      (_, a) => a,
      (_, grad) => grad.neg(),
    )(x).sum(),
    x,
  );
  yield String(at.no_grad(() => custom((_, a) => a)(x)));
});

scenario('function_mistakes', function* () {
  const backwardOf = (backward, ...args) =>
    errorOf(() =>
      custom((_, x) => x.mul(2), backward)(leaf([2]), ...args)
        .sum()
        .backward(),
    );
  yield backwardOf((_, grad) => grad, leaf([2]));
  yield backwardOf((_, grad) => [grad, null, null]);
  yield backwardOf((_, grad) => [grad, grad], 2);
  yield backwardOf(() => 3);
  yield backwardOf(() => at.ones(3));
  yield errorOf(() => custom((ctx, x) => ctx.save_for_backward(x, 3) ?? x)(leaf([2])));
  yield errorOf(() => custom((_, x) => x)(leaf([2]).mul(1)).add_(1));
  yield errorOf(() => custom((ctx, x) => ctx.mark_dirty(x) ?? x)(leaf([2])));
  yield errorOf(() => custom((ctx, x) => ctx.mark_dirty(x) ?? x.mul(2))(leaf([2]).mul(1)));
  const saving = custom(
    (ctx, x) => {
      const y = x.mul(2);
      ctx.save_for_backward(y);
      return y;
    },
    (ctx) => ctx.saved_tensors[0],
  );
  yield errorOf(() =>
    saving(leaf([2]))
      .add_(1)
      .sum()
      .backward(),
  );
  const total = saving(leaf([2])).sum();
  yield [errorOf(() => total.backward()), errorOf(() => total.backward())];
  const x = leaf([2]);
  const once = custom(
    (_, y) => y.mul(2),
    autograd.once_differentiable((_, grad) => grad.mul(2)),
  );
  yield errorOf(() => autograd.grad(once(x).square().sum(), x, { create_graph: true })[0].sum().backward());
});

scenario('hooks_and_modes', function* () {
  const x = leaf([2]);
  const y = x.mul(3);
  x.register_hook((grad) => grad.mul(2));
  y.register_hook((grad) => grad.mul(5));
  y.retain_grad();
  yield [autograd.grad(y.sum(), [x, y], { retain_graph: true }), autograd.grad(y.sum(), y), y.grad, x.grad];
  for (const hook of [(grad) => grad.double(), (grad) => grad.index`:1`, () => 3]) {
    const z = leaf([2]);
    z.register_hook(hook);
    yield errorOf(() => z.sum().backward()).replace('<lambda>', 'hook');
  }
  yield* at.inference_mode(() => [
    [at.is_inference_mode_enabled(), at.enable_grad(() => x.mul(2)).requires_grad],
    at.inference_mode(false, () => x.mul(2)).requires_grad,
  ]);
  const makeNan = () => errorOf(() => x.mul(0).sqrt().mul(0).sum().backward());
  yield* autograd.set_detect_anomaly(true, () => [makeNan(), errorOf(() => x.exp().add_(1).sum().backward())]);
  yield autograd.set_detect_anomaly(true, makeNan, { check_nan: false });
});

scenario('derivatives', function* () {
  const [x, y, u, v] = [leaf([2, 2]), leaf([2]), at.randn(2, 2), at.randn(2)];
  const energy = (a, b) => a.matmul(b).square().sum();
  for (const createGraph of [false, true]) {
    const found = functional.jacobian((a, b) => [a.sin().matmul(b), b.exp()], [x, y], createGraph);
    yield [found, found[0][0].requires_grad];
  }
  yield functional.jacobian((a, b) => a.mul(b.exp()), [y, y]);
  yield functional.hessian((a) => a.pow(3).sum(), x);
  yield functional.hessian(energy, [x, y]);
  yield functional.hessian((a) => a.sum(), y);
  yield functional.vjp((a, b) => a.sin().matmul(b), [x, y], v);
  yield functional.jvp((a, b) => [a.sin().matmul(b), u], [x, y], [u, v]);
  for (const product of [functional.hvp, functional.vhp]) {
    yield product(energy, [x, y], [u, v]);
    yield errorOf(() => product((a) => a, y, v));
    yield errorOf(() => product((a) => a.sum(), y, v, { strict: true }));
  }
  yield errorOf(() => functional.vjp((a) => a, y));
  yield errorOf(() => functional.jvp((a) => a, [x, y], [v, v]));
  yield errorOf(() => functional.jacobian((a) => a.mul(2), [x, y], { strict: true }));
  yield errorOf(() => functional.jacobian(() => 1, x));
});

scenario('gradient_checks', function* () {
  const [x, z] = [leaf([2], at.float64), leaf([2], at.complex128)];
  const quietly = { raise_exception: false };
  yield autograd.gradcheck((a, n, b) => [a.pow(n).mul(b), b.abs(), a.argmax()], [x, 3, z]);
  yield autograd.gradgradcheck((a, b) => a.sin().mul(b.exp()), [x, z]);
  const wrong = custom((_, a) => a.mul(2));
  yield [autograd.gradcheck(wrong, x, quietly), errorOf(() => autograd.gradcheck(wrong, x))];
  yield autograd.gradcheck(
    custom((_, a) => a.conj().clone()),
    z,
    quietly,
  );
  const flat = custom(
    (ctx, a) => (ctx.exp = a.exp()).clone(),
    (ctx, grad) => grad.mul(ctx.exp),
  );
  yield [autograd.gradcheck(flat, x), autograd.gradgradcheck(flat, x, quietly)];
  yield errorOf(() => autograd.gradcheck((a) => a.detach().mul(2), x));
  yield errorOf(() => autograd.gradcheck(at.sin, x.detach()));
});

scenario('checkpoints', function* () {
  const input = new nn.Linear(3, 4);
  const net = new nn.Sequential(
    input,
    new nn.ReLU(true),
    new nn.Dropout(),
    new nn.Linear(4, 3),
    new nn.Tanh(),
    new nn.Linear(3, 3),
  );
  const x = leaf([2, 3]);
  checkpoint.checkpoint_sequential(net, 3, x.detach(), { use_reentrant: false }).sum().backward();
  yield [input.weight.grad, at.rand(1)];
  const y = checkpoint.checkpoint((a, n) => checkpoint.checkpoint(net, a.sin()).pow(n), x, 3, { use_reentrant: false });
  const [first] = autograd.grad(y.sum(), x, { create_graph: true });
  yield [first, autograd.grad(first.square().sum(), [x, input.weight]), at.rand(1)];
});

function descend(optimizer, x) {
  const first = optimizer.step(() => {
    optimizer.zero_grad();
    const [later, earlier] = [x.index`1:`, x.index`:-1`];
    const loss = later.sub(earlier.square()).square().mul(10).add(earlier.sub(1).square()).sum();
    loss.backward();
    return loss;
  });
  return [first, x.detach().clone()];
}

scenario('lbfgs', function* () {
  for (const line_search_fn of [null, 'strong_wolfe']) {
    for (const options of [{ lr: 0.5, max_iter: 4, history_size: 3 }, { max_iter: 6, max_eval: 4 }, { lr: 0.01 }]) {
      const x = leaf([4], at.float64);
      const optimizer = new optim.LBFGS([x], { line_search_fn, ...options });
      for (let i = 0; i < 3; i++)
        yield [descend(optimizer, x), optimizer.state.get(x).func_evals, optimizer.state.get(x).n_iter];
    }
  }
});

class SignDescent extends optim.Optimizer {
  constructor(params, { lr }) {
    super(params, { lr, decay: 0.5 });
  }

  step(closure) {
    const loss = closure();
    at.no_grad(() => {
      for (const group of this.param_groups) {
        for (const x of group.params) {
          const state = this.state.get(x);
          state.mean = (state.mean ?? at.zeros_like(x)).lerp(x.grad, group.decay);
          x.sub_(state.mean.tanh(), { alpha: group.lr });
        }
      }
    });
    return loss;
  }
}

class Warmup extends lr_scheduler.LRScheduler {
  constructor(optimizer, steps) {
    super(optimizer);
    this.steps = steps;
  }

  get_lr() {
    return this.base_lrs.map((lr) => lr * Math.min(1, (this.last_epoch + 1) / this.steps));
  }
}

scenario('resuming', function* () {
  const schedules = [
    (o) => new lr_scheduler.LambdaLR(o, (step) => 1 / (step + 2)),
    (o) => new lr_scheduler.MultiplicativeLR(o, [(step) => 1 - step / 10]),
    (o) => new Warmup(o, 5),
    (o) => new lr_scheduler.SequentialLR(o, [new Warmup(o, 4), new lr_scheduler.CosineAnnealingLR(o, 5)], [4]),
    (o) => new lr_scheduler.ChainedScheduler([new Warmup(o, 4), new lr_scheduler.ExponentialLR(o, 0.5)]),
    (o) => new lr_scheduler.CosineAnnealingWarmRestarts(o, 2, 2),
    (o) => new lr_scheduler.MultiStepLR(o, [2, 4, 4]),
  ];
  const names = 'LBFGS SGD Adam AdamW Adamax NAdam RAdam ASGD Rprop Adagrad Adadelta RMSprop Adafactor'.split(' ');
  for (const [i, Kind] of [SignDescent, ...names.map((name) => optim[name])].entries()) {
    const x = leaf([3], at.float64);
    let saved = null;
    for (let run = 0; run < 2; run++) {
      const optimizer = new Kind([x], { lr: 0.01 });
      const scheduler = schedules[i % schedules.length](optimizer);
      if (saved) {
        optimizer.load_state_dict(saved[0]);
        scheduler.load_state_dict(saved[1]);
      }
      for (let step = 0; step < 3; step++) {
        yield [descend(optimizer, x)[1].float(), scheduler.get_last_lr()];
        scheduler.step();
      }
      saved = [optimizer.state_dict(), scheduler.state_dict()];
      yield Object.keys(saved[0].state.get(0) ?? {}).sort();
    }
  }
});
