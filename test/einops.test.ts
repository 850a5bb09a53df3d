// Replays what scripts/record/einops_cases.py recorded from the einops package.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { at } from 'tfjs-aten';
import * as einops from 'tfjs-aten/einops';
import { describe, expect, it } from 'vitest';
import { groupByOp } from './cases.js';

const lines = gunzipSync(readFileSync('test/einops/cases.jsonl.gz')).toString().trim().split('\n');

function build(value) {
  if (Array.isArray(value)) return value.map(build);
  if (!value?.counting) return value;
  const count = value.counting.reduce((total, size) => total * size, 1);
  return at.arange(count, { dtype: at.float64 }).reshape(value.counting);
}

function described(value) {
  if (Array.isArray(value)) return value.map(described);
  if (!(value instanceof at.Tensor)) return value;
  return { shape: [...value.shape], stride: [...value.stride()], values: value.flatten().tolist() };
}

/** Rounds away the last digits, and the strides that no element uses. */
const settled = (value) =>
  JSON.parse(JSON.stringify(value), function (key, item) {
    if (key === 'stride') return item.map((step, i) => (this.shape[i] > 1 && this.values.length > 0 ? step : 0));
    return typeof item === 'number' ? Number(item.toPrecision(6)) : item;
  });

/** Python prints a set in any order. */
const withSortedSets = (text) => text.replace(/\{([^{}:]*)\}/g, (_, items) => items.split(', ').sort().join());

function answer({ op, args, keywords }) {
  const values = [...build(args), ...(Object.keys(keywords).length > 0 ? [keywords] : [])];
  if (/^[a-z]/.test(op)) return einops[op](...values);
  at.manual_seed(0);
  const layer = new einops[op](...values.slice(1));
  return [String(layer), Object.keys(layer.state_dict()), layer.double()(values[0])];
}

describe('einops', () => {
  it.each(groupByOp(lines.map((line) => JSON.parse(line))))('%s gives the recorded answers and errors', (_, cases) => {
    for (const one of cases) {
      let got;
      try {
        got = settled(described(answer(one)));
      } catch (error) {
        got = [error.name, withSortedSets(error.message)];
      }
      const want = one.raises?.map(withSortedSets) ?? settled(one.want);
      expect.soft(got, JSON.stringify(one.args)).toEqual(want);
    }
  });

  it('gives views, through which gradients flow', () => {
    const x = at.zeros(2, 3, { requires_grad: true });
    einops.repeat(x, 'a b -> b (a n)', { n: 4 }).sum().backward();
    expect(x.grad.flatten().tolist()).toEqual([4, 4, 4, 4, 4, 4]);
    const base = at.zeros(4);
    einops.rearrange(base, '(a b) -> b a', { a: 2 }).select(0, 0).fill_(1);
    expect(base.tolist()).toEqual([1, 0, 1, 0]);
  });

  it('reduces with a function', () => {
    const x = at.arange(6).reshape(2, 3).float();
    expect(einops.reduce(x, 'a b -> a', (t, dims) => t.logsumexp(dims)).tolist()).toEqual(x.logsumexp(1).tolist());
  });
});
