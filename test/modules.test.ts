// Twins of scripts/record/module_scenarios.py.
import { at, nn } from '#at';
import { errorOf, scenariosIn } from './scenario.js';

const scenario = scenariosIn('modules');
const every = nn.modules.module;
const { parametrizations, parametrize, prune } = nn.utils;

class Wrapped extends nn.Module {
  constructor(forward, right_inverse?) {
    super();
    Object.assign(this, { forward }, right_inverse && { right_inverse });
  }
}

const leaf = (...sizes) => at.randn(sizes, { requires_grad: true });
const grads = (module) => Object.fromEntries(module.named_parameters().map(([name, { grad }]) => [name, grad]));

scenario('members', function* () {
  const net = new nn.Module();
  net.late = null;
  net.register_module('kept', null);
  net.first = new nn.Linear(1, 1);
  [net.late, net.kept] = [new nn.PReLU(), new nn.PReLU()];
  [net.gain, net.mean] = [new nn.Parameter(at.ones(1)), new nn.Buffer(at.zeros(1))];
  net.mean = at.ones(1);
  for (const name of ['length', 'call', 'constructor', 'name', 'bind', 'toString', 'valueOf'])
    net.add_module(name, new nn.PReLU());
  yield [net.state_dict(), String(net), nn.deepcopy(net).state_dict()];
  for (const name of ['gain', 'first', 'mean']) yield errorOf(() => (net[name] = name === 'mean' ? 1 : at.ones(1)));
  for (const name of ['apply', 'training', 'gain']) yield errorOf(() => net.add_module(name, new nn.ReLU()));
  yield errorOf(() => net.set_submodule('gain', new nn.ReLU()));
  yield errorOf(() => net.set_submodule('other', new nn.ReLU(), { strict: true }));
  [net.first, net.mean] = [null, new nn.ReLU()];
  delete net._modules.late;
  yield [...[net._modules, net._parameters, net._buffers].map(Object.keys), String(net)];
  const chain = new nn.Sequential();
  for (const name of ['length', 'map', 'at', 'slice', 'entries']) chain.add_module(name, new nn.Linear(1, 1));
  yield [chain.append(new nn.Tanh())(at.ones(1)), String(chain)];
  yield new nn.BatchNorm1d(1).type(at.float64).state_dict();
});

scenario('forward_hooks', function* () {
  const [layer, x, seen] = [new nn.MultiheadAttention(2, 1), at.randn(3, 2), []];
  const handles = [
    layer.register_forward_pre_hook((_, args, kwargs) => [args, { ...kwargs, need_weights: false }], {
      with_kwargs: true,
    }),
    layer.register_forward_hook((_, args, kwargs) => void seen.push([args.length, kwargs]), { with_kwargs: true }),
    every.register_module_forward_pre_hook((module) => void seen.push(`before ${module._get_name()}`)),
    every.register_module_forward_hook((module) => void seen.push(`after ${module._get_name()}`)),
  ];
  const results = [layer(x, x, x, { is_causal: false }), new nn.Sequential(new nn.Tanh())(x), seen];
  for (const handle of handles) handle.remove();
  yield results;
  yield [layer(x, x, x), seen.length];
});

scenario('backward_hooks', function* () {
  const seen = [];
  const net = new nn.Sequential(new nn.Linear(2, 3), new nn.Tanh(), new nn.Linear(3, 1));
  const handle = every.register_module_full_backward_hook((m, ...given) => void seen.push([m._get_name(), ...given]));
  net[1].register_full_backward_hook((_, [grad]) => [grad.mul(2)]);
  net[1].register_full_backward_hook((_, [grad]) => [grad.add(1)], { prepend: true });
  net[2].register_full_backward_pre_hook((_, [grad]) => [grad.mul(3)]);
  try {
    for (const x of [leaf(2), at.randn(2)]) {
      const output = net(x);
      output.backward();
      yield [output.grad_fn.name(), x.grad, grads(net), seen.splice(0).sort(([a], [b]) => a.localeCompare(b))];
    }
  } finally {
    handle.remove();
  }
  const several = new Wrapped((a, n, b) => [a.mul(b), n, a.add(n)]);
  several.register_full_backward_hook((_, ...given) => void seen.push(given));
  several(leaf(2), 2, at.randn(2))[0].sum().backward();
  yield seen;
  let layer;
  for (const [hook, x] of [
    [() => [null, null], leaf(2)],
    [() => [at.ones(2)], at.ones(2)],
  ]) {
    layer = new nn.Linear(2, 1);
    layer.register_full_backward_hook(hook);
    yield errorOf(() => layer(x).backward());
  }
  yield errorOf(() => layer(leaf(2)).relu_());
});

class Versioned extends nn.Linear {
  note = 'new';

  get_extra_state() {
    return { note: this.note };
  }

  set_extra_state(state) {
    this.note = state.note;
  }

  _load_from_state_dict(state, prefix, ...rest) {
    state[`${prefix}weight`] ??= state[`${prefix}w`];
    delete state[`${prefix}w`];
    super._load_from_state_dict(state, prefix, ...rest);
    this.total = this.weight.sum().item();
  }
}

scenario('state_hooks', function* () {
  const [net, seen] = [new nn.Sequential(new Versioned(1, 1), new nn.PReLU()), []];
  net[1].register_state_dict_pre_hook((_, ...given) => void seen.push(given));
  net[1].register_state_dict_post_hook((_, state, prefix) => void (state[`${prefix}more`] = at.ones(1)));
  yield [net.state_dict({ prefix: 'net.' }), seen];
  const given = { '0.w': at.ones(1, 1), '0.bias': at.zeros(1), '1.weight': at.ones(1), '1._extra_state': 0 };
  yield errorOf(() => net.load_state_dict(given));
  net.register_load_state_dict_post_hook((module, [, unexpected]) => {
    seen.push(module[1].weight.item());
    unexpected.length = 0;
  });
  yield [net.load_state_dict({ ...given, '0._extra_state': { note: 'old' } }), net[0].note, net[0].total, seen];
  net.register_load_state_dict_post_hook(() => 1);
  yield errorOf(() => net.load_state_dict(given));
  net.register_state_dict_post_hook(() => 1);
  yield errorOf(() => net.state_dict());
});

scenario('meta', function* () {
  const x = at.ones(2, 3, { device: 'meta', requires_grad: true });
  yield [...[x, x.sum(0), at.tensor([1, 2], { device: 'meta' }), x.device].map(String), x.is_cpu];
  yield* [
    () => x.sum().item(),
    () => x.cpu(),
    () => x.tolist(),
    () => at.ones(2, 3).copy_(x),
    () => x.add(at.ones(3)),
  ].map(errorOf);
  yield [at.zeros_like(x, { device: 'cpu' }), x.new_ones([1], { device: 'cpu' }), at.ones(1).to(x).is_meta];
  const make = () => new nn.Sequential(new nn.Linear(3, 2), new nn.BatchNorm1d(2));
  const net = at.device('meta', make);
  yield at.device('meta', () => [
    String(at.get_default_device()),
    at.arange(2, { device: 'cpu' }).add(1),
    at.linspace(0, 1, 3).is_meta,
  ]);
  yield [String(net[0].weight), String(net(x)).split(', grad_fn')[0], at.rand(1)];
  const real = make();
  net.load_state_dict(real.state_dict());
  yield net[0].weight.is_meta;
  net.load_state_dict(real.state_dict(), { assign: true });
  yield [net.state_dict(), net[0].weight.requires_grad];
  net.to('meta').to_empty({ device: 'cpu' })[0].reset_parameters();
  yield [net[0].state_dict(), nn.utils.skip_init(nn.Linear, 2, 1, { bias: false }).weight.is_meta, at.rand(1)];
});

scenario('lazy', function* () {
  for (const [make, sizes] of [
    [() => new nn.LazyLinear(2), [3]],
    [() => new nn.LazyConv1d(4, 2, { groups: 2, bias: false }), [4, 3]],
    [() => new nn.LazyConvTranspose2d(2, 1), [1, 3, 1, 1]],
    [() => new nn.LazyBatchNorm1d(), [3, 2]],
    [() => new nn.LazyInstanceNorm1d({ affine: false }), [1, 2, 3]],
  ]) {
    const [layer, x] = [make().double(), at.randn(sizes, { dtype: at.float64 })];
    const [parameters, twin] = [layer.parameters(), nn.deepcopy(layer)];
    yield [String(layer), Object.values(layer.state_dict()).map(String), layer.has_uninitialized_params()];
    yield [layer(x), String(layer), layer.state_dict(), layer.parameters().every((one, i) => one === parameters[i])];
    twin.load_state_dict(layer.state_dict());
    yield [twin(x), String(twin)];
  }
  yield errorOf(() => new nn.LazyConv2d(1, 1)(at.ones(2)));
  yield errorOf(() => new nn.LazyConv1d(2, 1, { groups: 2 })(at.ones(3, 1)));
  yield errorOf(() => new nn.LazyLinear(1).weight.shape);
  yield errorOf(() => new nn.LazyLinear(1).weight.add(1)).slice(0, 54);
});

scenario('parametrizing', function* () {
  const layer = new nn.Linear(2, 2);
  const { weight } = layer;
  parametrize.register_parametrization(
    layer,
    'weight',
    new Wrapped(
      (w) => w.mul(2),
      (w) => w.div(2),
    ),
  );
  parametrize.register_parametrization(
    layer,
    'weight',
    new Wrapped(
      (w) => w.add(1),
      (w) => w.sub(1),
    ),
  );
  yield [layer.weight, layer.state_dict(), String(layer)];
  layer.weight = at.eye(2);
  const isReadOnce = () => Object.is(layer.weight, layer.weight);
  yield parametrize.cached(() => [isReadOnce(), layer.weight, weight]);
  yield [isReadOnce(), parametrize.type_before_parametrizations(layer).name];
  const other = parametrize.transfer_parametrizations_and_params(layer, new nn.Linear(2, 2));
  yield [other.weight, other.parametrizations.weight.original === weight];
  yield [
    parametrize.remove_parametrizations(layer, 'weight', false).weight === weight,
    layer.state_dict(),
    String(layer),
  ];
  const norm = parametrize.register_parametrization(new nn.BatchNorm1d(1), 'running_var', new nn.Tanh());
  yield [norm.state_dict(), errorOf(() => (norm.running_var = at.ones(1)))];
  yield parametrize.remove_parametrizations(norm, 'running_var').state_dict();
  const same = (w) => w;
  for (const first of [null, new nn.Tanh()]) {
    for (const step of [
      [(w) => w.select(0, 0)],
      [(w) => w.double()],
      [() => 1],
      [same, (w) => w.double()],
      [same, () => 1],
    ]) {
      const fresh = new nn.Linear(2, 2);
      if (first) parametrize.register_parametrization(fresh, 'weight', first);
      yield errorOf(() => parametrize.register_parametrization(fresh, 'weight', new Wrapped(...step)));
    }
  }
});

scenario('constrained_weights', function* () {
  for (const [constrain, make] of [
    [parametrizations.weight_norm, () => new nn.Linear(3, 2)],
    [parametrizations.spectral_norm, () => new nn.Linear(3, 2)],
    [parametrizations.spectral_norm, () => new nn.ConvTranspose1d(3, 2, 2)],
    [parametrizations.orthogonal, () => new nn.Linear(3, 3)],
    [parametrizations.orthogonal, () => new nn.Linear(3, 2)],
    [(m) => parametrizations.orthogonal(m, { orthogonal_map: 'cayley' }), () => new nn.Linear(3, 4)],
    [(m) => parametrizations.orthogonal(m, { use_trivialization: false }), () => new nn.Linear(3, 4)],
  ]) {
    const layer = constrain(make());
    layer(at.randn(3, 3)).square().sum().backward();
    yield [layer.weight, layer.state_dict(), grads(layer)];
    layer.weight = at.randn(layer.weight.shape);
    yield [layer.weight, parametrize.remove_parametrizations(layer, 'weight').state_dict()];
  }
  const layer = nn.utils.spectral_norm(new nn.Linear(3, 2));
  yield [layer(at.ones(3)), nn.utils.remove_spectral_norm(layer).state_dict(), layer(at.ones(3))];
  yield errorOf(() => nn.utils.remove_spectral_norm(layer));
  yield errorOf(() => parametrizations.orthogonal(layer, 'bias'));
  yield errorOf(() => parametrizations.orthogonal(layer, 'other'));
  yield errorOf(() => parametrizations.orthogonal(layer, { orthogonal_map: 'qr' }));
  yield errorOf(() => parametrizations.spectral_norm(layer, { dim: 2 }));
});

class EveryOther extends prune.BasePruningMethod {
  PRUNING_TYPE = 'unstructured';

  compute_mask(_, default_mask) {
    const mask = default_mask.clone();
    mask.view(-1).index_put_('::2', 0);
    return mask;
  }
}

scenario('pruning', function* () {
  let layer;
  for (const cut of [
    (m) => prune.identity(m, 'weight'),
    (m) => prune.random_unstructured(m, 'weight', 0.3),
    (m) => prune.l1_unstructured(m, 'weight', { amount: 3 }),
    (m) => prune.l1_unstructured(m, 'bias', 0.5, { importance_scores: at.arange(5).float() }),
    (m) => prune.random_structured(m, 'weight', 1, { dim: -1 }),
    (m) => prune.ln_structured(m, 'weight', 0.4, { n: 1, dim: 0 }),
    (m) => prune.custom_from_mask(m, 'weight', at.rand(5, 3).gt(0.3)),
    (m) => EveryOther.apply(m, 'weight'),
    (m) =>
      prune.global_unstructured(
        [
          [m, 'weight'],
          [m, 'bias'],
        ],
        { pruning_method: prune.L1Unstructured, amount: 0.25 },
      ),
  ]) {
    layer = new nn.Linear(3, 5);
    for (let round = 0; round < 2; round++) {
      cut(layer);
      layer(at.ones(3)).sum().backward();
      yield [layer.weight, layer.state_dict(), grads(layer), prune.is_pruned(layer)];
    }
  }
  yield [prune.remove(prune.remove(layer, 'weight'), 'bias').state_dict(), prune.is_pruned(layer)];
  yield new prune.L1Unstructured(2).prune(at.randn(4));
  yield* [
    () => prune.remove(layer, 'weight'),
    () => prune.l1_unstructured(layer, 'weight', 1.5),
    () => prune.l1_unstructured(layer, 'weight', 16),
    () => prune.l1_unstructured(layer, 'weight', 1, at.ones(2)),
    () => prune.ln_structured(layer, 'bias', 1, 2, 0),
    () => prune.random_structured(layer, 'weight', 1, 2),
    () => prune.custom_from_mask(layer, 'bias', at.ones(2)),
  ].map(errorOf);
});

scenario('fusing', function* () {
  const norm = new nn.BatchNorm1d(2);
  norm(at.randn(4, 2));
  nn.init.normal_(norm.weight);
  yield errorOf(() => nn.utils.fuse_linear_bn_eval(new nn.Linear(3, 2), norm));
  norm.eval();
  yield errorOf(() => nn.utils.fuse_linear_bn_eval(new nn.Linear(3, 3).eval(), norm));
  for (const fused of [
    nn.utils.fuse_linear_bn_eval(new nn.Linear(3, 2).eval(), norm),
    nn.utils.fuse_conv_bn_eval(new nn.Conv1d(3, 2, 2, { bias: false }).eval(), norm),
    nn.utils.fuse_conv_bn_eval(new nn.ConvTranspose1d(3, 2, 2).eval(), norm, { transpose: true }),
  ]) {
    yield [fused.state_dict(), fused.bias.requires_grad];
  }
});

scenario('one_process', function* () {
  const plain = new nn.Sequential(new nn.Linear(2, 2), new nn.BatchNorm1d(2, { momentum: null }));
  const { weight } = plain[1];
  const net = new nn.DataParallel(nn.SyncBatchNorm.convert_sync_batchnorm(plain), { device_ids: [0, 1] });
  yield [net(at.randn(3, 2)), net.state_dict(), String(net), net.module[1].weight === weight];
  yield errorOf(() => new nn.SyncBatchNorm(2)(at.ones(2)));
  yield [at.distributed.is_available(), at.distributed.is_initialized(), errorOf(at.distributed.get_rank)];
});

scenario('classifiers', function* () {
  const [adaptive, x] = [
    new nn.AdaptiveLogSoftmaxWithLoss(8, 7, [2, 4], { div_value: 2, head_bias: true }),
    at.randn(5, 8).mul(3),
  ];
  const [result, row] = [adaptive(x, at.tensor([0, 6, 1, 4, 5])), x.select(0, 0)];
  result.loss.backward();
  yield [
    result,
    grads(adaptive),
    adaptive(row, at.tensor(3)),
    adaptive.log_prob(x),
    adaptive.predict(x),
    String(adaptive),
  ];
  for (const target of [[0, 7, 1, 1, 1], [0], 0, [[0]]]) yield errorOf(() => adaptive(x, at.tensor(target)));
  for (const cutoffs of [[], [2, 2], [7]]) yield errorOf(() => new nn.AdaptiveLogSoftmaxWithLoss(8, 7, cutoffs));
  const loss = new nn.LinearCrossEntropyLoss(8, 3, {
    out_features: [2],
    bias: true,
    weight: at.rand(3),
    label_smoothing: 0.1,
  });
  yield [loss(x, at.randint(3, [5, 2])), loss(x, at.rand(5, 3, 2)), loss.state_dict(), String(loss)];
  const [target, weight] = [at.tensor([0, 1, 2, 1, 0]), at.randn(3, 8)];
  yield nn.functional.linear_cross_entropy(x, weight, target, { reduction: 'none', ignore_index: 1 });
  yield* [
    () => loss(row, target),
    () => loss(x.T, target),
    () => loss(x.unsqueeze(0), target),
    () => nn.functional.linear_cross_entropy(x, weight, target, { linear_bias: row }),
    () => nn.functional.linear_cross_entropy(x, weight, at.rand(5, 3), { ignore_index: 1 }),
    () => new nn.LinearCrossEntropyLoss(8, 3, { weight: x }),
    () => new nn.LinearCrossEntropyLoss(8, 3, { label_smoothing: 1.5 }),
  ].map(errorOf);
});
