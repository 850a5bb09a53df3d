// The recorded cases are too small for the SIMD kernels, the weight cache and the reuse of gradients' memory. These
// graphs are large enough for all three, and float64, which uses none of them, is their reference.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { at } from '#at';

const F = at.nn.functional;
const SIZE = 192;

const STEPS = [
  (a, b) => a.add(b),
  (a, b) => a.mul(b.tanh()),
  (a, b) => a.matmul(b.t()).div(SIZE),
  (a, b) => at.cat([a, b]).index`::2`,
  (a, b) => F.layer_norm(a, [SIZE], b.index(0), b.index(1)),
  (a) => a.t(),
  (a) => a.softmax(0).mul(SIZE / 4),
  (a) => F.gelu(a.reshape(-1)).view(SIZE, SIZE),
  (a, b) => a.clone().add_(b).mul_(0.5),
  (a, b) => a.clone().index_put_(':, 10:100', b.index`:, :90`.sin()),
  (a, b) => at.utils.checkpoint.checkpoint((x) => x.sigmoid().mul(b), a),
];

function gradientsOf(plan, dtype) {
  at.manual_seed(0);
  const leaves = [0, 1].map(() => at.randn(SIZE, SIZE).to(dtype).requires_grad_());
  const seed = at.randn(SIZE, SIZE).to(dtype);
  const values = [...leaves];
  const seen = [];
  for (const [step, first, second, watch] of plan) {
    const value = STEPS[step](values.at(-1 - (first % values.length)), values[second % values.length]);
    if (watch === 1) value.retain_grad();
    if (watch === 2) value.register_hook((grad) => void seen.push(grad));
    values.push(value);
  }
  const result = values.reduce((sum, value) => sum.add(value));
  result.backward(seed, true);
  result.backward(seed);
  return [
    result,
    seed,
    ...seen,
    ...values.filter((value) => value.is_leaf || value.retains_grad).map(({ grad }) => grad),
  ];
}

test('large float32 graphs give the values and gradients of float64', () => {
  const plans = fc.array(fc.tuple(fc.nat(STEPS.length - 1), fc.nat(2), fc.nat(8), fc.nat(4)), {
    minLength: 2,
    maxLength: 6,
  });
  const property = fc.property(plans, (plan) => {
    const [got, expected] = [gradientsOf(plan, at.float32), gradientsOf(plan, at.float64)];
    expect(got.length).toBe(expected.length);
    expected.forEach((wanted, i) => {
      expect(got[i].sub(wanted).abs().max().item()).toBeLessThan(1e-4 * wanted.abs().max().item());
    });
  });
  fc.assert(property, { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 15) });
});
