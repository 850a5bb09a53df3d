import { expect, test } from 'vitest';
import * as at from '#at';

test('numpy gives a row-major copy in the typed array of the dtype', () => {
  const x = at.arange(6).view(2, 3);
  expect(x.t().numpy()).toEqual(new BigInt64Array([0n, 3n, 1n, 4n, 2n, 5n]));
  expect(x.half().select(0, 1).numpy()).toEqual(new Float32Array([3, 4, 5]));
  expect(x.cdouble().select(0, 1).numpy()).toEqual(new Float64Array([3, 0, 4, 0, 5, 0]));
  x.numpy().fill(9n);
  expect(x.sum().item()).toBe(15);
  const leaf = at.ones(1, { requires_grad: true });
  expect(() => leaf.numpy()).toThrow('requires grad');
  expect(leaf.numpy({ force: true })).toEqual(new Float32Array([1]));
});

test('a typed array keeps its type and is copied', () => {
  const source = new Int16Array([1, 2]);
  const tensors = [at.tensor(source), at.as_tensor(source), at.from_numpy(source)];
  source.fill(0);
  for (const x of tensors) expect([x.dtype, x.tolist()]).toEqual([at.int16, [1, 2]]);
});

test('a list where a number belongs is refused', () => {
  expect(() => at.tensor([1, [2]])).toThrow("'list' object cannot be interpreted as an integer");
  expect(() => at.tensor([1.5, [2]])).toThrow('must be real number, not list');
});

test('the older constructors work with and without new', () => {
  expect(new at.Tensor(2, 3).shape).toEqual([2, 3]);
  expect(new at.Tensor([1, 2]).dtype).toBe(at.float32);
  expect(at.LongTensor([2, 3]).tolist()).toEqual([2, 3]);
  expect(at.ones(1)).toBeInstanceOf(at.FloatTensor);
  expect(at.ones(1).type(at.LongTensor)).not.toBeInstanceOf(at.FloatTensor);
});

test('addresses tell which tensors share memory', () => {
  const x = at.zeros(4);
  expect(x.narrow(0, 2, 1).data_ptr() - x.data_ptr()).toBe(8);
  expect(x.narrow(0, 2, 1).untyped_storage().data_ptr()).toBe(x.data_ptr());
  expect(x.clone().data_ptr()).not.toBe(x.data_ptr());
});

test.each([at.float16, at.bfloat16, at.float32, at.float64])('finfo gives the edges of %s', (dtype) => {
  const { eps, max, tiny } = at.finfo(dtype);
  const stored = (value) => at.tensor(value, { dtype }).item();
  expect([1 + eps, 1 + eps / 2, max, max * (1 + eps)].map(stored)).toEqual([1 + eps, 1, max, Infinity]);
  expect([tiny * eps, (tiny * eps) / 2].map(stored)).toEqual([tiny * eps, 0]);
});

test.each([at.uint8, at.int8, at.int32, at.int64])('iinfo gives the edges of %s', (dtype) => {
  const { min, max } = at.iinfo(dtype);
  expect(at.tensor(max, { dtype }).add(1).item()).toBe(min);
});

test('what is not implemented is refused by name', () => {
  expect(() => at.ones(1).to_sparse_bsr()).toThrow(at.NotImplementedError);
  expect(() => at.quantize_per_tensor(at.ones(1), 0.1, 0)).toThrow('quantized tensors');
  expect(at.autocast({ device_type: 'cpu', enabled: false }, () => 1)).toBe(1);
});

test('assert_close refuses an unknown keyword, and lets a function reword its report', () => {
  expect(() => at.testing.assert_close(1, 1, { tolerance: 1 })).toThrow(at.TypeError);
  expect(() => at.testing.assert_close(1, 2, { msg: (report) => `step 3: ${report}` })).toThrow(/^step 3: Scalars/);
});

test('combinations builds no grid of every choice', () => {
  expect(at.combinations(at.arange(30), 29).shape).toEqual([30, 29]);
});
