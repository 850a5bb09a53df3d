import { describe, expect, test } from 'vitest';
import * as at from '#at';

const COUNT = 40_000;
const blank = (dtype = at.float32) => at.empty(COUNT, { dtype });
const filled = (value) => at.full([COUNT], value, { dtype: at.float64 });
const ones = () => at.ones(COUNT);
const F = at.nn.functional;

// Each entry is a sample with its distribution's mean and variance.
const DISTRIBUTIONS = {
  rand: [() => at.rand(COUNT), 1 / 2, 1 / 12],
  'uniform_ in float16': [() => blank(at.float16).uniform_(-1, 3), 1, 16 / 12],
  randn: [() => at.randn(COUNT + 5), 0, 1],
  'strided normal_': [() => at.empty(COUNT, 2).select(1, 0).normal_(2, 3), 2, 9],
  'complex randn': [() => at.view_as_real(at.randn(COUNT, { dtype: at.complex64 })), 0, 1 / 2],
  normal: [() => at.normal(filled(1), filled(2)), 1, 4],
  exponential_: [() => blank().exponential_(4), 1 / 4, 1 / 16],
  'log of log_normal_': [() => blank().log_normal_(1, 0.5).log(), 1, 1 / 4],
  'angle of cauchy_': [() => blank().cauchy_().atan(), 0, Math.PI ** 2 / 12],
  geometric_: [() => blank().geometric_(0.25), 4, 12],
  bernoulli_: [() => blank().bernoulli_(0.3), 0.3, 0.21],
  bernoulli: [() => at.bernoulli(filled(0.8)), 0.8, 0.16],
  randint: [() => at.randint(-2, 8, [COUNT]), 2.5, 99 / 12],
  'wide randint': [() => at.randint(2 ** 40, [COUNT]), 2 ** 39, 2 ** 80 / 12],
  'small poisson': [() => at.poisson(filled(3)), 3, 3],
  'large poisson': [() => at.poisson(filled(50)), 50, 50],
  'small binomial': [() => at.binomial(filled(10), filled(0.7)), 7, 2.1],
  'large binomial': [() => at.binomial(filled(500), filled(0.2)), 100, 80],
  'multinomial with replacement': [() => at.multinomial(at.tensor([0.5, 0, 1.5]), COUNT, true), 1.5, 0.75],
  'multinomial of rows': [() => at.multinomial(at.tensor([0.5, 0, 1.5]).expand(COUNT, 3), 1), 1.5, 0.75],
  dropout: [() => F.dropout(ones(), 0.2), 1, 0.25],
  alpha_dropout: [() => F.alpha_dropout(at.randn(COUNT), 0.3, true), 0, 1],
};

test.each(Object.entries(DISTRIBUTIONS))('%s has the right mean and variance', (_, [draw, mean, variance]) => {
  at.manual_seed(1);
  const sample = draw().double();
  expect(Math.abs(sample.mean().item() - mean)).toBeLessThan(4 * Math.sqrt(variance / COUNT));
  expect(sample.var().item() / variance).toBeCloseTo(1, 1);
});

describe('a generator', () => {
  test('goes on from a saved state at every position in its block of words', () => {
    for (const drawn of [0, 1, 623, 624, 625]) {
      const generator = new at.Generator().manual_seed(5);
      at.rand(drawn, { generator });
      const twin = generator.clone_state();
      expect(at.randn(700, { generator: twin }).tolist()).toEqual(at.randn(700, { generator }).tolist());
      expect(twin.initial_seed()).toBe(5);
    }
  });

  test('is not moved by a call that fails', () => {
    const before = at.manual_seed(2).get_state();
    expect(() => at.bernoulli(at.tensor([0.5, 1.5]))).toThrow(at.RuntimeError);
    expect(() => at.multinomial(at.tensor([[0.5], [-1]]), 2, true)).toThrow(at.RuntimeError);
    expect(at.get_rng_state().equal(before)).toBe(true);
  });

  test('repeats the sequence of the seed that it chose', () => {
    const seed = at.seed();
    const first = at.rand(3).tolist();
    at.manual_seed(seed);
    expect(at.rand(3).tolist()).toEqual(first);
  });
});

test('uniform numbers that would round up to the end wrap to the start', () => {
  at.manual_seed(3);
  expect(blank(at.bfloat16).uniform_(1, 2).max().item()).toBeLessThan(2);
});

test('randperm holds each position once', () => {
  expect(at.randperm(5000).sort().values.equal(at.arange(5000))).toBe(true);
});
