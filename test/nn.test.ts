import { inspect } from 'node:util';
import { describe, expect, test } from 'vitest';
import { at, nn } from '#at';

const names = (entries) => entries.map(([name]) => name);
const values = (module) => Object.values(module.state_dict()).map((tensor) => tensor.tolist());

class Net extends nn.Module {
  body = new nn.Linear(2, 2);
  head = new nn.Linear(2, 2, { bias: false });
  scale = new nn.Parameter(at.ones(1));
  calls = new nn.Buffer(at.zeros(1));
  scratch = new nn.Buffer(at.zeros(1), { persistent: false });

  forward(x) {
    this.calls = this.calls.add(1);
    return this.head(this.body(x)).mul(this.scale);
  }
}

describe('a module', () => {
  test('finds its members in its fields, its own first', () => {
    const net = new Net();
    expect(names(net.named_parameters())).toEqual(['scale', 'body.weight', 'body.bias', 'head.weight']);
    expect(names(net.named_buffers())).toEqual(['calls', 'scratch']);
    expect(names(net.named_modules({ prefix: 'net' }))).toEqual(['net', 'net.body', 'net.head']);
    expect(Object.keys(net.state_dict())).toEqual(['scale', 'calls', 'body.weight', 'body.bias', 'head.weight']);
    expect(net.parameters({ recurse: false })).toHaveLength(1);
  });

  test('keeps a buffer that forward replaces with a plain tensor', () => {
    const net = new Net();
    net(at.ones(2));
    expect(net.state_dict().calls.item()).toBe(1);
  });

  test('keeps a buffer that is replaced before anything has read it', () => {
    class Early extends nn.Module {
      mean = new nn.Buffer(at.zeros(1));
      scratch = new nn.Buffer(at.zeros(1), { persistent: false });
      constructor() {
        super();
        [this.mean, this.scratch] = [at.ones(1), at.ones(1)];
      }
    }
    const [early, late] = [new Early(), new Net()];
    late.forward(at.ones(2));
    expect([values(early), names(early.named_buffers())]).toEqual([[[1]], ['mean', 'scratch']]);
    expect(late.state_dict().calls.item()).toBe(1);
  });

  test('keeps a buffer alive that forward replaces in a scope', () => {
    const net = new Net();
    for (let step = 0; step < 3; step++) at.scope(() => void net(at.ones(2)));
    expect(net.calls.item()).toBe(3);
  });

  test('orders its members as its class declares them', () => {
    class Declared extends nn.Module {
      first;
      second = new nn.PReLU();
      constructor() {
        super();
        this.first = new nn.PReLU();
      }
    }
    expect(names(new Declared().named_children())).toEqual(['first', 'second']);
  });

  test('lists a tied weight once, and saves it under both names', () => {
    const net = new Net();
    net.head.weight = net.body.weight;
    expect(names(net.named_parameters())).toEqual(['scale', 'body.weight', 'body.bias']);
    expect(net.named_parameters({ remove_duplicate: false })).toHaveLength(4);
    expect(net.state_dict()).toHaveProperty(['head.weight']);
  });

  test('may use the names that functions have', () => {
    class Named extends nn.Module {
      name = 'encoder';
      length = 3;
    }
    expect([new Named().name, new Named().length]).toEqual(['encoder', 3]);
  });

  test('applies a function to children first', () => {
    const seen = [];
    new Net().apply((module) => seen.push(module._get_name()));
    expect(seen).toEqual(['Linear', 'Linear', 'Net']);
  });

  test('converts parameters in place, with their gradients', () => {
    const net = new Net();
    const { weight } = net.body;
    net(at.ones(2)).sum().backward();
    net.to('cuda').to(at.float64);
    expect(net.body.weight).toBe(weight);
    expect([weight.dtype, weight.grad.dtype, net.calls.dtype]).toEqual([at.float64, at.float64, at.float64]);
    net.zero_grad();
    net(at.ones(2, { dtype: at.float64 }))
      .sum()
      .backward();
    expect(weight.grad.dtype).toBe(at.float64);
  });

  test('prints in the console as it does in a string', () => {
    expect(inspect(new Net())).toBe(String(new Net()));
    expect(String(new Net())).toMatch(/^Net\(\n {2}\(body\): Linear\(/);
  });

  test('names what a dotted path lacks', () => {
    expect(() => new Net().get_parameter('body.gain')).toThrow(new at.AttributeError('Linear has no attribute `gain`'));
    expect(() => new Net().get_buffer('scale')).toThrow('`scale` is not a buffer');
    expect(() => new Net().get_submodule('scale')).toThrow('`scale` is not an nn.Module');
  });

  test('is copied deeply, ties and weight norm included', () => {
    const net = new Net();
    net.head.weight = net.body.weight;
    net.extra = nn.utils.weight_norm(new nn.Linear(2, 2));
    const before = values(net);
    const copy = nn.deepcopy(net);
    expect(values(copy)).toEqual(before);
    expect(copy.head.weight).toBe(copy.body.weight);
    for (const parameter of copy.parameters()) nn.init.ones_(parameter);
    expect(copy(at.ones(2)).tolist()).toEqual([6, 6]);
    expect(copy.extra.weight.tolist()[0][0]).toBeCloseTo(Math.SQRT1_2);
    expect(values(net)).toEqual(before);
  });
});

describe('a wrong use says what to write', () => {
  test.each([
    [() => nn.Linear(2, 2), /Linear cannot be invoked without 'new'/],
    [() => new nn.Linear(2), "new Linear() missing required argument 'out_features'"],
    [() => new nn.Conv2d(1, 1, 3, { strides: 2 }), "new Conv2d() got an unexpected keyword argument 'strides'"],
    [() => new nn.ReLU()([1, 2]), /ReLU.forward\(\): argument 'input' .* must be Tensor, not list/],
    [() => new nn.ReLU()(at.ones(1), at.ones(1)), 'ReLU.forward() takes 1 positional argument but 2 were given'],
    [() => new nn.MSELoss()(at.ones(1)), "MSELoss.forward() missing required argument 'target'"],
    [() => new nn.Sequential([new nn.ReLU()]), 'new nn.Sequential(...layers)'],
    [() => new nn.Sequential(nn.ReLU), 'write new ReLU()'],
    [() => new Net().load_state_dict(Promise.resolve({})), 'Await it'],
  ])('%#', (misuse, message) => {
    expect(misuse).toThrow(message);
  });
});

describe('a trap throws with a hint', () => {
  class Arrow extends Net {
    encode = (x) => this.body(x);
  }
  class Bound extends Net {
    run = this.forward.bind(this);
  }
  const hooked = (register, hook) => () => {
    const layer = new nn.ReLU();
    layer[register](hook);
    layer(at.ones(1));
  };
  test.each([
    [hooked('register_forward_hook', (_m, _i, output) => [].push(output)), 'in braces'],
    [hooked('register_forward_hook', (module, _i, output) => new Map().set(module, output)), 'in braces'],
    [hooked('register_forward_pre_hook', (_m, args) => [].push(args)), 'in braces'],
    [() => at.ones(2, 3).shape[-1], 'x.size(-1)'],
    [() => at.ones(2, 3).size()[-2], 'x.size(-1)'],
    [() => nn.deepcopy(new nn.Sequential(new Arrow())), 'make encode a method'],
    [() => nn.deepcopy(new Bound()), 'make run a method'],
    [() => at.tensor([1.0, 2.0]).softmax(0), '1.0 is an int'],
    [() => at.tensor([1.0, 2.0]).mean(), '1.0 is an int'],
    [() => (nn.utils.weight_norm(new nn.Linear(1, 1)).weight = at.ones(1, 1)), 'parametrizations.weight_norm'],
  ])('%#', (misuse, hint) => {
    expect(misuse).toThrow(expect.objectContaining({ hint: expect.stringContaining(hint) }));
  });

  test('but a function that does not use `this` is copied, and a hook may replace a number', () => {
    const net = Object.assign(new nn.Module(), { forward: (x) => x + 1 });
    net.register_forward_hook((_m, _i, output) => output * 2);
    expect(nn.deepcopy(net)(1)).toBe(4);
  });
});

test('JSON holds the values of tensors', () => {
  const state = { rows: at.eye(2).t(), loss: at.tensor(0.5, { requires_grad: true }), seed: at.tensor([2n ** 60n]) };
  expect(JSON.stringify(state)).toBe('{"rows":[[1,0],[0,1]],"loss":0.5,"seed":["1152921504606846976"]}');
});

describe('load_state_dict', () => {
  test.each([
    ['a missing key', ({ scale }) => ({ scale })],
    ['an unexpected key', (state) => ({ ...state, ['__proto__']: at.ones(1) })],
    ['a wrong size', (state) => ({ ...state, 'head.weight': at.ones(3) })],
  ])('changes nothing after %s', (_, spoil) => {
    const net = new Net();
    const before = values(net);
    expect(() => net.load_state_dict(spoil(new Net().state_dict()))).toThrow(at.RuntimeError);
    expect(values(net)).toEqual(before);
  });

  test('with assign, takes the given memory and dtype', () => {
    const [net, source] = [new Net(), new Net().double()];
    net.load_state_dict(new Map(Object.entries(source.state_dict())), { assign: true });
    nn.init.zeros_(source.scale);
    expect([net.scale.dtype, net.scale.item(), net.scale.requires_grad]).toEqual([at.float64, 0, true]);
  });

  test('lets a hook rename keys, leaving the given state alone', () => {
    const layer = new nn.PReLU();
    const state = { slope: at.full([1], 0.5) };
    layer.register_load_state_dict_pre_hook((_, own, prefix) => {
      own[`${prefix}weight`] = own[`${prefix}slope`];
      delete own[`${prefix}slope`];
    });
    expect(layer.load_state_dict(state).missing_keys).toEqual([]);
    expect([layer.weight.item(), Object.keys(state)]).toEqual([0.5, ['slope']]);
  });
});

describe('hooks', () => {
  test('replace inputs and outputs in order, until they are removed', () => {
    const layer = new nn.Identity();
    const handles = [
      layer.register_forward_pre_hook((_, [x]) => x.add(1)),
      layer.register_forward_hook((_, __, y) => y.mul(10)),
      layer.register_forward_hook((_, [x], y) => y.add(x), { prepend: true }),
    ];
    expect(layer(at.ones(1)).item()).toBe(40);
    for (const handle of handles) handle.remove();
    expect(layer(at.ones(1)).item()).toBe(1);
  });

  test('run after a failure only with always_call', () => {
    const [layer, seen] = [new nn.Linear(2, 2), []];
    layer.register_forward_hook(() => void seen.push('plain'));
    layer.register_forward_hook(() => void seen.push('always'), { always_call: true });
    expect(() => layer(at.ones(3))).toThrow(at.RuntimeError);
    expect(seen).toEqual(['always']);
  });
});

describe('containers', () => {
  test('a Sequential keeps the order of numbered and named modules', () => {
    const net = new nn.Sequential({ act: new nn.ReLU() }).append(new nn.Tanh());
    expect(names(net.named_children())).toEqual(['act', '1']);
    expect([net.length, net.at(-1), names(net.slice(1).named_children())]).toEqual([2, net[1], ['1']]);
  });

  test('a Sequential runs a repeated module each time', () => {
    const pad = new nn.ZeroPad1d(1);
    expect(new nn.Sequential(pad, pad)(at.ones(1)).tolist()).toEqual([0, 0, 1, 0, 0]);
  });

  test('a list that refuses an item is as it was', () => {
    const list = new nn.ModuleList([new nn.ReLU(), new nn.Tanh()]);
    expect(() => list.insert(0, 'gelu')).toThrow('str is not a Module subclass');
    expect([...list].map(String)).toEqual(['ReLU()', 'Tanh()']);
  });
});
