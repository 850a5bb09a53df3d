// The twins of the scenarios in scripts/record/transforms.py.
import { expect, test } from 'vitest';
import { at } from '#at';
import { errorOf, scenariosIn } from './scenario.js';

const { autograd, func, nn, optim, vmap } = at;
const { forward_ad } = autograd;
const F = nn.functional;
const scenario = scenariosIn('transforms');

// Errors name the function that is mapped.
const add = (a, b) => a.add(b);
const sin = (a) => a.sin();

const network = () =>
  new nn.Sequential(
    new nn.Conv2d(1, 4, 3),
    new nn.GroupNorm(2, 4),
    new nn.ReLU({ inplace: true }),
    new nn.MaxPool2d(2),
    new nn.Flatten(),
    new nn.Linear(16, 5),
    new nn.LayerNorm(5),
  );

scenario('mapping', function* () {
  const [x, y] = [at.randn(2, 3), at.randn(4, 3)];
  yield vmap(vmap(at.dot, [null, 0]), [0, null])(x, y);
  yield vmap((a) => [a.sum(), a.mul(2)], 1, [0, 1])(y);
  yield vmap((p) => ({ sum: p.a.add(p.b) }), [{ b: null, a: 0 }])({ a: x, b: y.index(0) }).sum;
  yield vmap((a, { scale }) => a.mul(scale))(x, { scale: 2.5 });
  yield vmap(() => y.index(0))(x);
  yield vmap((a) => a.max(0))(y).indices;
  yield vmap((a) => a.cumsum(0), { chunk_size: 3 })(y);
  yield vmap((a, i) => a.index(i))(y, at.tensor([0, 1, 2, 2, 1, 0, -1, 0]).view(4, 2));
  yield vmap((s) => s.mul(y.index(0)))(at.tensor([1.5, 2.5], { dtype: at.float64 }));
  yield vmap(sin)(x.index(':0'));
  yield vmap((a) => at.cond(a.sum().gt(0), sin, at.cos, [a]))(y);

  function written(a) {
    const b = a.new_zeros(2, 3);
    b.index_put_('1, 1:', a.index(':2'));
    b.t().index(0).add_(a.index(2));
    return b.unsqueeze_(0);
  }
  yield vmap(written)(y);
  vmap((a) => a.mul_(2), 1)(y);
  yield y;
});

scenario('mapping_errors', function* () {
  const x = at.ones(2, 3);
  let escaped;
  vmap((a) => (escaped = a))(x);
  yield* [
    () => vmap(add)(x, x.t()),
    () => vmap(add, [0])(x, x),
    () => vmap(add, [0, 2])(x, x),
    () => vmap(add)(x, 2),
    () => vmap(add, [null, null])(x, x),
    () => vmap(sin, 0, [0, 0])(x),
    () => vmap(sin, 0, null)(x),
    () => vmap(() => 1)(x),
    () => vmap(sin, { randomness: 'any' }),
    () => vmap(sin, { chunk_size: 0 }),
    () => vmap((a) => a.sum().item())(x),
    () => vmap((a) => a.sum().is_nonzero())(x),
    () => vmap((a) => at.zeros(3).copy_(a))(x),
    () => vmap(() => at.rand(3))(x),
    () => vmap((a) => F.dropout(a))(x),
    () => vmap(() => at.zeros(3).uniform_(), { randomness: 'different' })(x),
    () => vmap((a) => a.nonzero())(x.triu()),
    () => vmap((a) => a.sum().backward())(x),
    () => vmap((a) => a.requires_grad_())(x),
    () => vmap((a) => a.sum(-2))(x),
    () => vmap((a) => at.add(a, a, { out: at.zeros(3) }))(x),
    () => vmap(new nn.BatchNorm1d(3))(at.ones(2, 4, 3)),
    () => escaped.add(1),
  ].map(errorOf);
});

scenario('randomness', function* () {
  const x = at.ones(3, 8);
  for (const randomness of ['same', 'different']) {
    yield vmap((a) => a.add(at.randn(8)), { randomness })(x);
    yield vmap(at.rand_like, { randomness })(x);
    yield vmap((a) => a.clone().uniform_(), { randomness })(x);
    yield vmap((a) => F.dropout(a), { randomness })(x);
    yield at.rand(1);
  }
});

scenario('derivatives', function* () {
  const [x, w] = [at.randn(3), at.randn(2, 3)];
  const f = (a, b) => b.matmul(a).tanh();
  yield func.grad(func.grad(sin))(x.index(0));
  yield func.grad((a) => a.mul(func.grad((b) => a.mul(b).mul(b))(a)))(x.index(0));
  yield func.grad((a, b) => f(a, b).sum(), [1, 0])(x, w);
  yield func.grad_and_value((a) => [a.square().sum(), a.mul(2)], { has_aux: true })(x);
  yield func.grad(() => w.sum())(x);
  const [value, pull] = func.vjp(f, x, w);
  yield [value, pull(at.ones(2)), vmap(pull)(at.eye(2))];
  yield func.jvp(f, [x, w], [x.cos(), w.sin()]);
  yield func.jvp((a) => func.jvp(at.exp, [a], [a])[1], [x], [x]);
  yield vmap((v) => func.jvp((a) => f(a, w), [x], [v])[1])(at.eye(3));
  yield func.linearize(sin, x)[1](x);
  yield [func.jacrev(f, [0, 1])(x, w), func.jacfwd(f, [0, 1])(x, w)];
  yield [func.hessian((a) => f(a, w).prod())(x), func.jacfwd(func.jacfwd((a) => f(a, w)))(x)];
  yield [vmap(func.jacrev(f), [0, null])(w, w), func.jacrev(vmap(sin))(x)];
  const slopes = (b) => vmap(func.grad((a) => f(a, b).sum()))(w);
  yield func.grad((b) => slopes(b).square().sum())(w);

  const partly = (a) => a.mul(at.no_grad(() => a.mul(2))).sum();
  yield [func.grad(partly)(x), func.jvp(partly, [x], [x])];
  const leaf = w.clone().requires_grad_();
  const slope = func.grad((a) => f(a, leaf).sum())(x);
  slope.sum().backward();
  yield [leaf.grad, slope.requires_grad, func.grad(at.sum)(x).requires_grad];
  yield at.no_grad(() => func.grad((a) => f(a, leaf).sum())(x).requires_grad);
  yield autograd.grad(f(x, leaf), leaf, at.eye(2), { is_grads_batched: true });

  yield* [
    () => func.grad(sin)(x),
    () => func.grad(at.sum)(x.long()),
    () => func.grad(at.sum, 1)(x),
    () => func.grad(at.sum, [0, 0])(x),
    () => func.grad(at.sum, { has_aux: true })(x),
    () => func.grad(() => 1)(x),
    () => func.grad(at.sum)(2),
    () => func.vjp(at.argmax, x),
    () => pull([x, { a: x }]),
    () => pull(x),
    () => func.jvp(sin, [x], [w]),
    () => func.jvp(sin, [x], [x, x]),
    () => func.jvp(() => w, [x], [x], { strict: true }),
    () => func.jacrev(sin)(x.cfloat()),
    () => func.jacfwd(F.dropout)(x),
  ].map(errorOf);
});

class Cube extends autograd.Function {
  static forward = (x) => x.pow(3);
  static setup_context = (ctx, [x]) => ctx.save_for_backward(x);
  static backward = (ctx, grad) => grad.mul(ctx.saved_tensors[0].square()).mul(5);
}

scenario('modules', function* () {
  const [model, images, labels] = [network(), at.randn(3, 1, 6, 6), at.tensor([0, 4, 2])];
  const params = Object.fromEntries(model.named_parameters().map(([name, parameter]) => [name, parameter.detach()]));
  const loss = (given, image, label) =>
    F.cross_entropy(func.functional_call(model, given, [image.unsqueeze(0)]), label.unsqueeze(0));
  yield Object.values(vmap(func.grad(loss), [null, 0, 0])(params, images, labels));
  const stacked = func.stack_module_state([network(), network()]);
  yield vmap((p, b) => func.functional_call(model, [p, b], images))(...stacked);
  const table = new nn.Embedding(5, 2, { padding_idx: 1 });
  const lookup = func.grad((weight, i) => func.functional_call(table, { weight }, i).square().sum());
  yield vmap(lookup, [null, 0])(table.weight.detach().add(1), at.tensor([0, 0, 1, 4]).view(2, 2));
  const norm = func.replace_all_batch_norm_modules_(new nn.BatchNorm1d(2));
  yield [vmap(norm)(at.randn(2, 3, 2)), Object.keys(norm.state_dict())];
  yield vmap(func.grad(Cube.apply))(at.randn(3));
  const tied = new nn.Sequential(new nn.Linear(2, 2), new nn.Linear(2, 2));
  tied[1].weight = tied[0].weight;
  const [x, eye] = [at.randn(2), at.eye(2)];
  yield [func.functional_call(tied, { '0.weight': eye }, x), tied(x)];
  yield func.functional_call(tied, { '0.weight': eye }, x, { tie_weights: false });
  yield errorOf(() => func.functional_call(tied, { '0.weight': eye, '1.weight': eye.mul(2) }, x));
  yield errorOf(() => func.functional_call(tied, { a: eye }, x, { strict: true }));
  yield errorOf(() => func.functional_call(tied, [{ a: eye }, { a: eye }], x));
  yield errorOf(() => func.stack_module_state([tied, network().eval()]));
});

scenario('dual_tensors', function* () {
  const [x, tangent, layer] = [at.randn(3), at.randn(3), new nn.Linear(3, 2)];
  let dual, found;
  yield* forward_ad.dual_level(() => {
    dual = forward_ad.make_dual(x, tangent);
    const { primal } = ([, found] = forward_ad.unpack_dual(layer(dual).sin()));
    return [
      [primal, found, forward_ad.unpack_dual(x).tangent, forward_ad.unpack_dual(primal).tangent],
      forward_ad.unpack_dual(primal.mul(dual.index(0))).tangent,
      at.no_grad(() => forward_ad.unpack_dual(layer(dual).relu_()).tangent),
      errorOf(forward_ad.enter_dual_level),
    ];
  });
  yield [autograd.grad(found.sum(), layer.weight), forward_ad.unpack_dual(dual).tangent];
  yield errorOf(() => forward_ad.make_dual(x, x));
});

scenario('graph_hooks', function* () {
  const { graph } = autograd;
  const [x, y] = [at.randn(3, { requires_grad: true }), at.randn(3, { requires_grad: true })];
  const packed = [];
  const pack = (tensor) => (packed.push(tensor), tensor.bfloat16());
  const loss = graph.saved_tensors_hooks(
    pack,
    (tensor) => tensor.float(),
    () => x.mul(y).exp().sum(),
  );
  yield [packed.length, autograd.grad(loss, [x, y])];
  const [slope] = graph.save_on_cpu(() => autograd.grad(x.exp().sum(), x, { create_graph: true }));
  yield autograd.grad(slope.square().sum(), x);
  const seen = [];
  const handle = graph.register_multi_grad_hook([x, y], (grads) => void seen.push(grads));
  x.register_post_accumulate_grad_hook((leaf) => void seen.push(leaf.grad.clone()));
  x.mul(2).sum().backward();
  x.mul(y).sum().backward();
  handle.remove();
  x.mul(y).sum().backward();
  yield seen;
  const result = x.exp();
  graph.increment_version(result);
  yield errorOf(() => result.sum().backward());
  yield errorOf(() => result.register_post_accumulate_grad_hook(() => {}));
});

scenario('mixed_precision', function* () {
  const [model, x] = [new nn.Sequential(new nn.Linear(4, 8), new nn.GELU(), new nn.Linear(8, 2)), at.randn(5, 4)];
  let y, loss;
  yield* at.autocast('cpu', () => {
    y = at.utils.checkpoint.checkpoint(model, x);
    loss = F.mse_loss(y, x.index(':, :2'));
    return [
      at.autocast('cpu', { enabled: false }, () => [at.is_autocast_enabled('cpu'), String(model(x).dtype)]),
      [at.is_autocast_enabled('cpu'), at.is_autocast_enabled(), String(x.double().mm(x.double().t()).dtype)],
    ];
  });
  loss.backward();
  yield [y, String(loss.dtype), String(model[0].weight.grad.dtype)];
  for (const [device, dtype] of [
    ['cuda', at.float16],
    ['cpu', at.float32],
    ['cpu', at.float16],
  ]) {
    yield at.autocast(device, dtype, () => [String(model(x).dtype), String(at.get_autocast_dtype(device))]);
  }

  const weight = at.ones(2, { requires_grad: true });
  const optimizer = new optim.SGD([weight], { lr: 0.1 });
  const scaler = new at.amp.GradScaler('cpu', { init_scale: 2 ** 14, growth_interval: 2 });
  yield errorOf(() => scaler.step(optimizer));
  for (let step = 0; step < 8; step++) {
    optimizer.zero_grad();
    scaler.scale(weight.half().square().sum().float()).backward();
    scaler.step(optimizer);
    scaler.update();
    yield [weight.detach().clone(), scaler.get_scale()];
  }
  yield Object.entries(scaler.state_dict());
  yield errorOf(() => scaler.update());
  scaler.unscale_(optimizer);
  yield errorOf(() => scaler.unscale_(optimizer));
  scaler.step(optimizer);
  yield errorOf(() => scaler.step(optimizer));
  const disabled = new at.cuda.amp.GradScaler();
  yield [disabled.is_enabled(), disabled.get_scale(), disabled.scale(weight) === weight];
});

scenario('conveniences', function* () {
  const x = at.arange(6, { dtype: at.float32 }).view(2, 3);
  const halved = x.t().apply_((value) => value / 2 + 1);
  yield [halved.clone(), x.map_(x.index(0).clone(), Math.max).clone(), x._version];
  yield errorOf(() => x.map_(x.long(), Math.max));
  yield errorOf(() => at.ones(1, { requires_grad: true }).apply_(Math.abs));
  const data = Uint8Array.from({ length: 16 }, (_, i) => i);
  yield [
    at.frombuffer(data, { dtype: at.int32, offset: 4 }),
    at.frombuffer(data.buffer, { dtype: at.int16, count: 2, offset: 1 }),
  ];
  at.frombuffer(data, { dtype: at.uint8 }).add_(1);
  yield data[0];
  for (const keywords of [{ count: 0 }, { offset: 16 }, { offset: 1 }, { count: 5 }]) {
    yield errorOf(() => at.frombuffer(data, { dtype: at.int32, ...keywords }));
  }
  yield at.inference_mode(() => [
    x.mul(2).is_inference(),
    x.index(0).is_inference(),
    at.is_inference(x.mul(2).index(0)),
  ]);
  yield [x, 3, 2.5, 'a', null, [1], {}].map(at.typename);
  yield [
    at.sym_int(-2.5),
    at.sym_max(3, 2),
    at.sym_not(0),
    autograd.Variable(x, { requires_grad: true }).requires_grad,
  ];
});

scenario('replaced_data', function* () {
  const x = at.ones(2, { requires_grad: true });
  const [result, squared, cut] = [x.exp(), x.mul(3), x.sigmoid()];
  const [ofInput, ofCut] = [squared.square(), cut.mul(1)];
  [result.data, squared.data] = [at.zeros(2), at.zeros(2)];
  cut.detach_();
  yield [autograd.grad(result.sum(), x), autograd.grad(ofInput.sum(), x)];
  yield autograd.grad(autograd.grad(ofCut.sum(), x, { create_graph: true })[0].sum(), x);
  const out = at.zeros(2);
  const product = x.mul(out).sum();
  at.add(x.detach(), 1, { out });
  yield errorOf(() => product.backward());
  for (const sizes of [
    [1, 2, 2],
    [2, 2, 2],
    [2, 2, 1],
    [1, 1, 2, 2],
  ]) {
    yield errorOf(() => at.ones(3).matmul(at.ones(sizes)));
  }
});

scenario('surroundings', function* () {
  yield at.random.fork_rng(() => at.rand(2));
  yield at.rand(2);
  yield at.cpu.amp.autocast(() => at.ones(2, 2).matmul(at.ones(2, 2)));
  yield new at.cpu.amp.GradScaler({ init_scale: 4 }).scale(at.ones(1));
  yield [at.accelerator.is_available(), at.xpu.device_count(), at.cuda.max_memory_allocated()];
  yield errorOf(at.cuda.get_device_name);
});

scenario('low_rank', function* () {
  const matrices = [at.randn(2, 9, 7), at.randn(5, 8)];
  for (const matrix of matrices) {
    for (const [u, s, v] of [at.svd_lowrank(matrix, 3, 1, matrix.div(3)), at.pca_lowrank(matrix, 2)]) {
      yield s;
      yield u.matmul(s.diag_embed()).matmul(v.mT);
    }
  }
  yield errorOf(() => at.pca_lowrank(matrices[1], 6));
  yield errorOf(() => at.pca_lowrank(matrices[1], { niter: -1 }));
});

scenario('striding', function* () {
  const base = at.arange(40).float().reshape(2, 20);
  const part = base.narrow(1, 5, 10);
  yield vmap((v) => v.as_strided([2, 2], [1, 2], 6))(part);
  yield vmap((v) => v.as_strided([2, 3], [v.stride(0), 1]), 1)(base.reshape(2, 4, 5));
  yield vmap((v) => v.as_strided([2, 2], [...v.stride(), 0]), 1)(base);
  for (const offset of [0, 12]) yield errorOf(() => vmap((v) => v.as_strided([2, 2], [1, 2], offset))(part));
  yield errorOf(() => vmap((v) => v.index(':0').as_strided([2], [1]))(base));
  for (const offset of [3, 6])
    yield func.jvp((v) => v.as_strided([2, 2], [1, 2], offset), [part.index(0)], [part.index(1).add(100)]);
  const written = at.ones(2);
  yield func.jvp((v) => v.mul_(3), [written], [at.ones(2)]);
  yield written;
});

test('jvp refuses to stride out of a view into the rest of a tensor with a tangent', () => {
  const reachingOut = (v) => v.index('5:15').as_strided([2], [1], 3);
  expect(() => func.jvp(reachingOut, [at.ones(20)], [at.ones(20)])).toThrow('not supported inside of jvp');
});

test('strides that would mix the examples of a vmap count within one', () => {
  const examples = at.arange(12).reshape(4, 3);
  expect(vmap((v) => v.as_strided([2], [1], 1), 1)(examples).equal(examples.narrow(0, 1, 2).t())).toBe(true);
});
