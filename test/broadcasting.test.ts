import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { at } from '#at';

const shapes = fc.array(fc.constantFrom(0, 1, 1, 2, 3), { maxLength: 4 });
const attempt = (body: () => unknown) => {
  try {
    return body();
  } catch (error) {
    return String(error);
  }
};

describe("ATen's helpers", () => {
  it('agree with add and expand', () => {
    const property = fc.property(shapes, shapes, (first, second) => {
      const [a, b] = [at.ones(first), at.ones(second)];
      const sum = attempt(() => a.add(b).size());
      expect(attempt(() => at.infer_size(first, second))).toEqual(sum);
      expect(attempt(() => at.expand_outplace(a, b)[1].size())).toEqual(sum);
      const expanded = attempt(() => b.expand(first).size());
      expect(attempt(() => at.expand_inplace(a, b)[0].size())).toEqual(expanded);
      expect(at.is_expandable_to(second, first)).toBe(Array.isArray(expanded));
      if (Array.isArray(expanded)) expect(at.sum_to(a, second).shape).toEqual(second);
    });
    fc.assert(property, { seed: 1 });
  });

  it('expand without allocating', () => {
    const huge = at.ones(1).expand([2 ** 20, 2 ** 20]);
    expect(huge.stride()).toEqual([0, 0]);
    expect(huge.index([-1, -1]).item()).toBe(1);
  });

  it('return the tensor itself only when asked to check', () => {
    const { maybe_view, maybe_unexpand } = at.autograd.utils;
    const x = at.arange(6).view(2, 3);
    expect(maybe_view(x, [2, 3])).toBe(x);
    expect(maybe_view(x, [2, 3], false) === x).toBe(false);
    expect(maybe_view(x.t(), [6]).tolist()).toEqual([0, 3, 1, 4, 2, 5]);
    expect(maybe_unexpand(x, [2, 3])).toBe(x);
    expect(maybe_unexpand(x, [2, 1]).tolist()).toEqual([[3], [12]]);
  });
});

describe("ONNX's rules", () => {
  const { onnx } = at;

  it('allow only a suffix or one element before opset 7', () => {
    expect([[2, 3], [3], [1, 1], []].map((dims) => onnx.check_onnx_broadcast([2, 3], dims))).toEqual([
      false,
      true,
      true,
      true,
    ]);
    expect(() => onnx.check_onnx_broadcast([2, 3], [2, 1])).toThrow(
      new at.ValueError('Numpy style broadcasting is not supported in ONNX. Input dims are: [2, 3], [2, 1]'),
    );
  });

  it('tell whether one shape stretches to another', () => {
    const verdicts = [[2, 3], [2, 1], [3], [2], [1, 2, 3]].map((b) =>
      onnx.check_numpy_unibroadcastable_and_require_broadcast([2, 3], b),
    );
    expect(verdicts).toEqual([0, 1, 1, -1, -1]);
  });

  it('name the shorter input first', () => {
    expect(() => onnx.assert_numpy_multibroadcastable([2, 3], [4])).toThrow(
      "Dimension 0 of input 2 does not match dimension 1 of input 1, and neither's value is 1",
    );
    expect(() => onnx.assert_numpy_multibroadcastable([4], [2, 3])).toThrow(
      'Dimension 0 of input 1 does not match dimension 1 of input 2',
    );
  });

  it('need every shape in full', () => {
    expect(() => onnx.assertInputsAvailable([[1]], 'Add', 2)).toThrow(
      'Add in opset version 6 can only broadcast between 2 inputs',
    );
    expect(() => onnx.assertInputsAvailable([null, [1]], 'Add', 2)).toThrow('Shape of input 2 is not available.');
    expect(() => onnx.assertInputsAvailable([['N'], [1]], 'Add', 2)).toThrow(
      'N Dimension is a param instead of an int.',
    );
  });
});

// The messages are PyTorch 2.9.1's, the last with named tensors.
describe('dimension names', () => {
  const named = (text: string) => {
    const names = text.split(' ').map((name) => (name === '_' ? null : name));
    return at.ones(
      names.map(() => 2),
      { names },
    );
  };

  it('follow bmm, baddbmm and expand', () => {
    expect(at.bmm(named('N A B'), named('_ X C')).names).toEqual(['N', 'A', 'C']);
    expect(at.baddbmm(named('C'), named('N A B'), named('N B _')).names).toEqual(['N', 'A', 'C']);
    expect(named('A B').expand([3, 2, 2]).names).toEqual([null, 'A', 'B']);
    expect(String(named('A'))).toBe("tensor([1., 1.], names=('A',))");
  });

  it('are changed on a view', () => {
    const x = named('A _');
    expect(x.refine_names('...', 'B').names).toEqual(['A', 'B']);
    expect(x.rename({ A: 'Z' }).names).toEqual(['Z', null]);
    expect(x.rename(null).flip([0]).names).toEqual([null, null]);
    expect(x.names).toEqual(['A', null]);
    expect(() => x.refine_names('B', null)).toThrow(at.RuntimeError);
  });

  it('pass gradients on', () => {
    const x = at.ones([2, 2, 2], { requires_grad: true });
    const y = x.rename('N', 'A', 'B');
    y.bmm(named('N B C')).rename(null).sum().backward();
    expect(x.grad.unique().tolist()).toEqual([2]);
  });

  it.each([
    [
      () => at.bmm(named('N A B'), named('M B C')),
      "matmul: Expected 'N' (index 0 of ['N', 'A', 'B']) to match 'M' (index 0 of ['M', 'B', 'C']) but they do not match.",
    ],
    [() => at.bmm(named('N A B'), named('N B A')), "would produce output tensor with duplicate names ['N', 'A', 'A']."],
    [() => at.bmm(named('_ B C'), named('B X Y')), "matmul: Cannot match 'B' (index 0 of ['B', 'X', 'Y']) with None"],
    [() => named('A').flip([0]), 'aten::flip is not yet supported with named tensors.'],
  ])('are checked: %#', (call, message) => {
    expect(call).toThrow(message);
  });
});
