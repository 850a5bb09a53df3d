import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { at } from '#at';

const { Ellipsis, Slice } = at.indexing;
const grid = () => at.arange(24).view(2, 3, 4);

describe('arguments', () => {
  const [c, a, b] = [at.ones([1, 2, 2]), at.ones([1, 2, 3]), at.ones([1, 3, 2])];

  it('bind alike by keyword, by position and through at.ops.aten', () => {
    const expected = at.baddbmm(c, a, b, { beta: 0.5, alpha: 2 }).tolist();
    expect(at.baddbmm(c, a, b, 0.5, 2).tolist()).toEqual(expected);
    expect(c.baddbmm({ batch1: a, batch2: b, alpha: 2, beta: 0.5 }).tolist()).toEqual(expected);
    expect(at.ops.aten.baddbmm.default(c, a, b, 0.5, 2).tolist()).toEqual(expected);
    expect(at.baddbmm(c, a, b, undefined, 2).tolist()).toEqual(at.baddbmm(c, a, b, { alpha: 2 }).tolist());
  });

  it('spread a lone list of sizes', () => {
    expect(at.zeros(2, 3, { dtype: at.int32 }).expand(4, -1, -1).shape).toEqual([4, 2, 3]);
    expect(at.expand(at.zeros(3), [2, 3], false).shape).toEqual([2, 3]);
  });

  it.each([
    [() => at.bmm(a, b, { beta: 1 }), /unexpected keyword argument 'beta'/],
    [() => at.bmm(a, [[1]]), /argument 'mat2' \(position 2\) must be Tensor, not list/],
    [() => at.bmm(a), /missing required argument 'mat2'/],
    [() => at.bmm(a, b, { mat2: b }), /multiple values for argument 'mat2'/],
    [() => a.view(1.5, 4), /view\(\)/],
    [() => a.sum('rows'), /invalid combination of arguments - got \(str\)/],
    [() => a + 1, /a\.add\(b\)/],
    [() => a[0], /x\.index\(0\)/],
    [() => at.no_grad(async () => 1), /synchronous/],
  ])('are refused clearly: %#', (call, message) => {
    expect(call).toThrow(at.TypeError);
    expect(call).toThrow(message);
  });

  it('refuse ragged data and memory that cannot be had', () => {
    expect(() => at.tensor([[1, 2], [3]])).toThrow(at.ValueError);
    expect(() => at.ones([2 ** 20, 2 ** 20])).toThrow(/not enough memory/);
    expect(() =>
      at
        .ones(1)
        .expand([2 ** 20, 2 ** 20])
        .add(1),
    ).toThrow(/not enough memory/);
  });

  it('cannot change a tensor through its shape', () => {
    const x = grid();
    x.size().reverse();
    expect(() => x.shape.reverse()).toThrow(TypeError);
    expect(x.shape).toEqual([2, 3, 4]);
  });
});

describe('subscripts', () => {
  const bound = fc.option(fc.integer({ min: -5, max: 5 }));
  const item = fc.oneof(
    fc.integer({ min: -2, max: 1 }).map((i) => [String(i), i]),
    fc
      .tuple(bound, bound, fc.option(fc.integer({ min: 1, max: 3 })))
      .map((parts) => [parts.join(':'), Slice(...parts)]),
    fc.constantFrom(['None', null], ['[1, 0]', [1, 0]]),
  );

  it('read the same as text and as items', () => {
    const property = fc.property(fc.array(item, { maxLength: 3 }), (items) => {
      const fromText = grid().index(['...', ...items.map(([text]) => text)].join(', '));
      expect(String(fromText)).toBe(String(grid().index([Ellipsis, ...items.map(([, value]) => value)])));
    });
    fc.assert(property, { seed: 1 });
  });

  it('take numbers and tensors in the holes of a template', () => {
    const [start, rows] = [1, at.tensor([1, 0])];
    expect(grid().index`${rows}, -${start}, ${start}:${start + 2}`.tolist()).toEqual(
      grid()
        .index([rows, -1, Slice(1, 3)])
        .tolist(),
    );
  });

  it.each(['1 2', 'i', '1 + 1', '[1', ',', '1:2:3:4', 'process.exit()'])('refuse the text %j', (text) => {
    expect(() => grid().index(text)).toThrow(at.ValueError);
  });

  it('write nothing when an index is out of range', () => {
    const x = at.zeros(3);
    expect(() => x.index_put_([at.tensor([0, 3])], 1)).toThrow(at.IndexError);
    expect(x.tolist()).toEqual([0, 0, 0]);
  });
});

describe('autograd', () => {
  it('goes back through 100,000 ops', () => {
    const x = at.ones([], { requires_grad: true });
    let y = x;
    for (let i = 0; i < 100_000; i++) y = y.add(x);
    y.backward();
    expect(x.grad.item()).toBe(100_001);
  });

  it('runs hooks in order until they are removed', () => {
    const x = at.ones([], { requires_grad: true });
    const doubling = x.register_hook((grad) => grad.mul(2));
    x.register_hook((grad) => grad.add(1));
    expect(at.autograd.grad(x.mul(3), x)[0].item()).toBe(7);
    doubling.remove();
    expect(at.autograd.grad(x.mul(3), x)[0].item()).toBe(4);
  });

  it('restores the mode when a block throws', () => {
    expect(() => at.no_grad(() => at.ones(2).view(3))).toThrow(at.RuntimeError);
    expect(at.is_grad_enabled()).toBe(true);
  });
});
