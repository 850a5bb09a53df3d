import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { at } from '#at';
import { Int4WeightOnlyConfig, Int8WeightOnlyConfig, quantize_ } from 'tfjs-aten/ao';
import { expectSame, property } from './random-tensors.js';

const { nn } = at;
const F = nn.functional;
const numbers = (tensor) => tensor.detach().double().flatten().tolist();
const largest = (tensor) => tensor.abs().max().item();
const CONFIGS = [
  new Int8WeightOnlyConfig(),
  new Int8WeightOnlyConfig({ group_size: 64 }),
  new Int4WeightOnlyConfig(),
  new Int4WeightOnlyConfig({ group_size: 32 }),
];

function quantized(module, config, filter) {
  quantize_(module, config, filter);
  return module;
}

describe('the weights', () => {
  test("in int8 are torchao's", () => {
    const layer = new nn.Linear(8, 2, { bias: false });
    layer.weight.data = at
      .arange(16)
      .float()
      .mul(7)
      .remainder(11)
      .sub(5)
      .view(2, 8)
      .mul(at.tensor([[0.37], [1.9]]))
      .add(0.1);
    // From torchao's quantize_ with Int8WeightOnlyConfig().
    const want = [
      -1.7435294389724731, 0.8411765098571777, -0.6423529386520386, 1.9423530101776123, 0.4741176664829254,
      -1.0094118118286133, 1.5752941370010376, 0.1070588231086731, -7.529412269592285, 5.797647476196289,
      -1.8070589303970337, -9.411765098571777, 3.9152944087982178, -3.6894118785858154, 9.562353134155273,
      2.0329413414001465,
    ];
    expectSame(numbers(quantized(layer, new Int8WeightOnlyConfig()).weight), want, 1e-6, 0);
  });

  property('move by at most half a step of their own group', 30, ({ int, pick }) => {
    at.manual_seed(int(0, 999));
    const [config, layer] = [pick(CONFIGS), new nn.Linear(int(1, 300), int(1, 9))];
    // Each run of 32 has a range of its own, and some are constant.
    const gains = at.randint(0, 4, [10]).repeat_interleave(32).narrow(0, 0, layer.in_features);
    const weight = layer.weight
      .detach()
      .mul_(gains)
      .add_(pick([0, 1]))
      .clone();
    const errors = quantized(layer, config).weight.sub(weight);
    const size = config.group_size ?? layer.in_features;
    weight.split(size, 1).forEach((group, i) => {
      const isCoarse = config instanceof Int4WeightOnlyConfig;
      const steps = isCoarse ? group.amax(1).sub(group.amin(1)).div(15) : group.abs().amax(1).div(127.5);
      expect(errors.split(size, 1)[i].abs().amax(1).le(steps.div(2).add(1e-6)).all().item()).toBe(true);
    });
  });
});

test('the kernel quantizes large, odd, strided and non-finite weights as the plain ops do', () => {
  const script = `
    const { at } = await import('#at');
    const { Int4WeightOnlyConfig: Int4, Int8WeightOnlyConfig: Int8, quantize_ } = await import('tfjs-aten/ao');
    const { createHash } = await import('node:crypto');
    for (const [rows, features] of [[1, 1], [7, 31], [9, 97], [5, 300], [70, 1001]])
      for (const config of [new Int8(), new Int8(64), new Int4(), new Int4(32)]) {
        const count = rows * features;
        const values = Float32Array.from({ length: count }, (_, i) => Math.sin(i * i) * [1, 0, 1e-42, 300][(i >> 6) % 4]);
        if (rows > 1) [values[3], values[count >> 1], values[count - 1]] = [NaN, Infinity, -Infinity];
        const dtype = [at.float32, at.bfloat16, at.float64][rows % 3];
        const layer = new at.nn.Linear(features, rows, { device: 'meta' });
        const weight = at.tensor(values).to(dtype);
        layer.weight = new at.nn.Parameter(rows % 2 ? weight.view(rows, -1) : weight.view(-1, rows).t());
        quantize_(layer, config);
        console.log(createHash('sha1').update(String(layer.float().weight.tolist())).digest('hex'));
      }`;
  const hashes = (setup) =>
    execFileSync(process.execPath, ['--input-type=module', '-e', setup + script], { encoding: 'utf8' }).split('\n');
  const plain = hashes('delete globalThis.WebAssembly;');
  expect(plain).toHaveLength(21);
  expect(hashes('')).toEqual(plain);
}, 120_000);

describe('a quantized linear layer', () => {
  const ROUNDING = { float16: 2 ** -9, bfloat16: 2 ** -6, float32: 1e-6, float64: 1e-12 };

  function expectAsDecoded(layer, input) {
    const weight = nn
      .deepcopy(layer)
      .to(input.dtype === at.float64 ? at.float64 : at.float32)
      .weight.double();
    const want = F.linear(input.double(), weight, layer.bias?.double());
    const got = layer(input);
    expect([got.dtype, got.shape]).toEqual([input.dtype, want.shape]);
    // The kernel keeps 16 bits of each input, and the product is rounded before the bias is added.
    const sizes = F.linear(input.double().nan_to_num(0, 0, 0).abs(), weight.abs());
    const allowance = input.numel() && largest(sizes) * Math.max(2 ** -15, ROUNDING[input.dtype.name] / 2);
    expectSame(numbers(got), numbers(want), ROUNDING[input.dtype.name], allowance);
  }

  property('gives the product with its decoded weight, for any dtype, shape and layout', 120, ({ int, pick }) => {
    at.manual_seed(int(0, 999));
    const dtype = pick([at.float32, at.float32, at.float16, at.bfloat16, at.float64]);
    const [from, to] = [pick([1, 32, int(1, 300)]), pick([1, int(1, 40), int(100, 300)])];
    const layer = quantized(new nn.Linear(from, to, { bias: pick([true, false]), dtype }), pick(CONFIGS));
    const batch = pick([[], [0], [1], [int(2, 11)], [2, 3]]);
    const input = pick([at.randn([...batch, from]), at.randn([from, ...batch]).movedim(0, -1)]).to(dtype);
    if (input.numel() > 0 && int(0, 5) === 0) input.select(-1, int(0, from - 1)).fill_(pick([0, NaN, Infinity]));
    expectAsDecoded(layer, input);
  });

  test.each([
    [70, 2051, 21],
    [3, 33, 30_001],
    [2, 70_001, 3],
  ])('multiplies %i rows of %i features into %i, in several blocks', (rows, from, to) => {
    at.manual_seed(rows);
    for (const config of [CONFIGS[0], CONFIGS[3]])
      expectAsDecoded(quantized(new nn.Linear(from, to), config), at.randn(rows, from));
  });

  test('keeps small inputs exact beside a huge one in another block', () => {
    const layer = new nn.Linear(64, 5, { bias: false });
    layer.weight.detach().select(1, 0).zero_();
    quantize_(layer, new Int8WeightOnlyConfig());
    const input = at.cat([at.eye(1, 32).mul(1e9), at.randn(1, 32)], 1);
    expectSame(numbers(layer(input)), numbers(F.linear(input, layer.weight)), 0, 1e-4);
  });

  test('passes gradients to its input and its bias', () => {
    const layer = quantized(new nn.Linear(40, 3), new Int4WeightOnlyConfig());
    const input = at.randn(2, 40, { requires_grad: true });
    layer(input).sum().backward();
    expectSame(numbers(input.grad), numbers(layer.weight.sum(0).expand(2, 40)), 1e-6, 1e-7);
    expect(layer.bias.grad.tolist()).toEqual([2, 2, 2]);
  });

  test('refuses input that does not fit, and a new weight', () => {
    const layer = quantized(new nn.Linear(40, 3), new Int8WeightOnlyConfig());
    expect(() => layer(at.ones(2, 39))).toThrow('mat1 and mat2 shapes cannot be multiplied (2x39 and 40x3)');
    expect(() => layer(at.ones(40).long())).toThrow('takes floating-point input');
    expect(() => (layer.weight = new nn.Parameter(at.ones(3, 40)))).toThrow('cannot be replaced');
  });
});

describe('quantize_', () => {
  const network = (device) =>
    new nn.Sequential(new nn.Linear(96, 200, { device }), new nn.ReLU(), new nn.Linear(200, 4, { device }));

  test('takes the layers that the filter names, once, and keeps their class and hooks', () => {
    const [model, seen] = [network(), []];
    model[2].register_forward_hook(() => void seen.push('hook'));
    quantize_(model, new Int4WeightOnlyConfig(32), { filter_fn: (_, name) => name === '2' });
    quantize_(model, new Int8WeightOnlyConfig());
    model(at.ones(96));
    expect(Object.keys(model.state_dict())).toEqual(['0.bias', '0.weight_int8', '2.bias', '2.weight_int4']);
    expect(String(model[2])).toBe('Linear(in_features=200, out_features=4, bias=True, weight=int4, group_size=32)');
    expect([seen, model[2] instanceof nn.Linear]).toEqual([['hook'], true]);
  });

  test.each(['safetensors', 'torch'])(
    'makes a model that saves and loads without float weights, as %s',
    async (format) => {
      const [model, input] = [quantized(network(), CONFIGS[3]), at.randn(3, 96)];
      const bytes = await at.serialize(model.state_dict(), { format });
      expect(bytes.length).toBeLessThan(96 * 200 + 3000);
      const loaded = quantized(network('meta'), CONFIGS[3]);
      loaded.load_state_dict(await at.load(bytes), { assign: true });
      expect(loaded(input).equal(model(input))).toBe(true);
      const state = await at.load(bytes);
      expect(() => quantized(network(), CONFIGS[2]).load_state_dict(state)).toThrow('size mismatch for 0.weight_int4');
      expect(() => quantized(network(), CONFIGS[0]).load_state_dict(state)).toThrow('Missing key(s)');
    },
  );

  test('keeps an embedding tied to its head', () => {
    const model = new nn.ModuleList([new nn.Embedding(50, 40), new nn.Linear(40, 50, { bias: false })]);
    model[1].weight = model[0].weight;
    quantize_(model, new Int4WeightOnlyConfig(32), (module) => 'weight' in module);
    const ids = at.tensor([[49, 0, 7]]);
    expect(model[0].weight_int4).toBe(model[1].weight_int4);
    expect(model[0](ids).equal(F.embedding(ids, model[1].weight))).toBe(true);
    expect(model.bfloat16()[0](ids).dtype).toBe(at.bfloat16);
    expect(() => model[0](at.tensor([50]))).toThrow('index out of range');
  });

  test('serves modules that read the weight themselves, and leaves attention alone', () => {
    class Doubled extends nn.Linear {
      forward(input) {
        return F.linear(input, this.weight.mul(2));
      }
    }
    const [layer, input] = [quantized(new Doubled(8, 3), CONFIGS[0]), at.randn(8)];
    expect(layer(input).equal(layer.weight.mul(2).mv(input))).toBe(true);
    const attention = quantized(new nn.MultiheadAttention(8, 2), CONFIGS[0]);
    expect(Object.keys(attention.state_dict())).toContain('out_proj.weight');
  });

  test('outlasts the scope that it ran in, and a copy has weights of its own', () => {
    const [model, input] = [network(), at.randn(96)];
    at.scope(() => quantize_(model, CONFIGS[0]));
    const [copy, want] = [nn.deepcopy(model), model(input)];
    model[0].weight_int8.zero_();
    expect(copy(input).equal(want)).toBe(true);
  });

  test('refuses bad arguments before it changes anything', () => {
    const model = network();
    expect(() => quantize_(model, CONFIGS[0], (_, name) => name !== '')).toThrow("the ReLU at '1' has no");
    expect(() => quantize_(model, Int8WeightOnlyConfig)).toThrow('must be a new Int8WeightOnlyConfig()');
    expect(() => quantize_(model, CONFIGS[0], { filter: () => true })).toThrow('filter');
    expect(Object.keys(model.state_dict())).toContain('0.weight');
    expect(() => new Int4WeightOnlyConfig({ group_size: 48 })).toThrow('a power of two from 32 on, but got 48');
    expect(() => new Int4WeightOnlyConfig({ groupsize: 32 })).toThrow('groupsize');
  });
});
