// Recordings leave the choice among equal elements free. These check that whatever is chosen is right.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { at } from '#at';

const settings = { seed: 3, numRuns: 60 };
const element = fc.constantFrom(-Infinity, -2, 0, 0.5, 1, 3, Infinity, NaN);
const number = element.filter((value) => !Number.isNaN(value));
const rowsOf = (items: fc.Arbitrary<number>) =>
  fc
    .integer({ min: 1, max: 24 })
    .chain((length) =>
      fc.array(fc.array(items, { minLength: length, maxLength: length }), { minLength: 1, maxLength: 3 }),
    );

const floats = (values: number[] | number[][]) => at.tensor(values, { dtype: at.float32 });
const ascending = (a: number, b: number) =>
  a < b ? -1 : a > b ? 1 : Number(Number.isNaN(a)) - Number(Number.isNaN(b));
const sorted = (row: number[]) => row.toSorted(ascending);
const count = (row: number[], value: number) => row.filter((other) => other === value).length;

test('topk returns the extremes, each from an index of its own', () => {
  const property = fc.property(
    rowsOf(element),
    fc.nat(),
    fc.boolean(),
    fc.boolean(),
    (rows, seed, largest, inOrder) => {
      const k = seed % (rows[0].length + 1);
      const x = floats(rows);
      const [values, indices] = x.topk(k, 1, largest, inOrder);
      expect(values.tolist()).toEqual(rows.map((row) => (largest ? sorted(row).reverse() : sorted(row)).slice(0, k)));
      expect(x.gather(1, indices).tolist()).toEqual(values.tolist());
      for (const row of indices.tolist() as number[][]) expect(new Set(row).size).toBe(k);
    },
  );
  fc.assert(property, settings);
});

const lowerMiddle = (row: number[]) => sorted(row)[(row.length - 1) >> 1] ?? NaN;
const choices = {
  kthvalue: [
    (x: at.Tensor) => x.kthvalue(Math.ceil(x.size(0) / 3), 0),
    (row: number[]) => sorted(row)[Math.ceil(row.length / 3) - 1],
    element,
  ],
  median: [(x: at.Tensor) => x.median(0), (row: number[]) => (row.includes(NaN) ? NaN : lowerMiddle(row)), element],
  nanmedian: [
    (x: at.Tensor) => x.nanmedian(0),
    (row: number[]) => lowerMiddle(row.filter((value) => !Number.isNaN(value))),
    element,
  ],
  mode: [
    (x: at.Tensor) => x.mode(0),
    (row: number[]) => sorted(row).sort((a, b) => count(row, b) - count(row, a))[0],
    number,
  ],
} as const;

test.each(Object.entries(choices))(
  '%s points at its value, and sends the gradient there',
  (_, [choose, expected, items]) => {
    const property = fc.property(rowsOf(items), (rows) => {
      const x = floats(rows).requires_grad_();
      const [values, indices] = choose(x.t());
      expect(values.tolist()).toEqual(rows.map(expected));
      expect(x.gather(1, indices.unsqueeze(1)).view(-1).tolist()).toEqual(values.tolist());
      const [grad] = at.autograd.grad(values, x, at.ones_like(values));
      expect(grad.tolist()).toEqual(at.nn.functional.one_hot(indices, rows[0].length).tolist());
    });
    fc.assert(property, settings);
  },
);

test('sort keeps equal elements in their order, in both directions', () => {
  const property = fc.property(rowsOf(element), fc.boolean(), (rows, descending) => {
    const orderOf = (row: number[]) =>
      [...row.keys()].sort((a, b) => ascending(row[a], row[b]) * (descending ? -1 : 1));
    expect(floats(rows).argsort(1, descending).tolist()).toEqual(rows.map(orderOf));
  });
  fc.assert(property, settings);
});

test.each([at.float32, at.float64, at.int64, at.bfloat16])('a long line of $name is sorted stably', (dtype) => {
  at.manual_seed(0);
  const specials = at.tensor([0, -0, Infinity, -Infinity, 0, -0]);
  const line = at.cat([at.randn([700], { dtype: at.float64 }).mul(90), specials, at.randn([300]).round()]).to(dtype);
  const values = line.tolist();
  for (const sign of [1, -1]) {
    const order = values
      .map((_, i) => i)
      .sort((i, j) => sign * (values[i] < values[j] ? -1 : +(values[i] > values[j])));
    expect(line.sort({ descending: sign < 0, stable: true }).indices.tolist()).toEqual(order);
  }
});

test.each(['unique', 'unique_consecutive'] as const)('the inverse and the counts of %s rebuild its input', (name) => {
  const property = fc.property(rowsOf(element), (rows) => {
    const x = floats(rows);
    const [values, inverse, counts] = at[name](x, { return_inverse: true, return_counts: true, dim: 1 });
    expect(values.index_select(1, inverse).tolist()).toEqual(rows);
    expect(inverse.bincount().tolist()).toEqual(counts.tolist());
  });
  fc.assert(property, settings);
});

test('isin agrees with comparing every pair', () => {
  const property = fc.property(fc.array(element), fc.array(element), (elements, tests) => {
    const expected = elements.map((value) => count(tests, value) > 0);
    expect(at.isin(floats(elements), floats(tests)).tolist()).toEqual(expected);
  });
  fc.assert(property, settings);
});

const writes = {
  scatter_: (x: at.Tensor, index: at.Tensor) => x.scatter_(0, index, 9),
  scatter_add_: (x: at.Tensor, index: at.Tensor) => x.scatter_add_(0, index, at.ones(2)),
  scatter_reduce_: (x: at.Tensor, index: at.Tensor) =>
    x.scatter_reduce_(0, index, at.ones(2), 'mean', { include_self: false }),
  index_add_: (x: at.Tensor, index: at.Tensor) => x.index_add_(0, index, at.ones(2)),
  index_copy_: (x: at.Tensor, index: at.Tensor) => x.index_copy_(0, index, at.ones(2)),
  index_fill_: (x: at.Tensor, index: at.Tensor) => x.index_fill_(0, index, 9),
  index_reduce_: (x: at.Tensor, index: at.Tensor) =>
    x.index_reduce_(0, index, at.ones(2), 'prod', { include_self: false }),
  put_: (x: at.Tensor, index: at.Tensor) => x.put_(index, at.ones(2)),
};

test.each(Object.entries(writes))('%s writes nothing when a later index is out of range', (_, write) => {
  const x = floats([4, 5, 6]);
  expect(() => write(x, at.tensor([0, 3]))).toThrow(/out of/);
  expect(x.tolist()).toEqual([4, 5, 6]);
});
