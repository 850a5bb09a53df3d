// What recordings cannot check: factors that are not unique, degenerate matrices, and sizes past the small samples.
import { at } from '#at';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';

const { linalg, fft } = at;
const identity = (n, { dtype }) => at.eye(n, { dtype });

/** Each makes an awkward matrix from a random one. */
const KINDS = {
  dense: (a) => a,
  zero: (a) => a.mul(0),
  ones: (a) => a.mul(0).add(1),
  'low rank': (a) => a.narrow(-1, 0, 1).matmul(a.narrow(-2, 0, 1)),
  sparse: (a) => a.mul(a.abs().gt(1.2)),
  signs: (a) => a.real.round().sign().to(a.dtype),
  nilpotent: (a) => a.triu(1),
  cyclic: (a) => a.mul(0).add(at.eye(a.size(-2), a.size(-1)).roll(1, 1)),
  graded: (a) => a.mul(at.arange(a.size(-1)).double().mul(-4).exp()),
  huge: (a) => a.mul(1e150),
  tiny: (a) => a.mul(1e-150),
};

function property(name, check, { square = false, kinds = Object.keys(KINDS) } = {}) {
  const side = fc.integer({ min: 1, max: 20 });
  test(name, () => {
    const run = (seed, m, n, kind, isComplex, scale = 1) => {
      at.manual_seed(seed);
      check(
        KINDS[kind](at.randn([2, m, square ? m : n], { dtype: isComplex ? at.complex128 : at.float64 }).mul(scale)),
      );
    };
    fc.assert(fc.property(fc.nat(), side, side, fc.constantFrom(...kinds), fc.boolean(), run), {
      seed: 1,
      numRuns: 44,
    });
    // These are worked on in the SIMD heap, and the larger ones in panels.
    for (const kind of kinds) run(1, 45, 31, kind, false);
    run(2, 131, 103, 'dense', false, 0.25);
    run(3, 101, 150, 'dense', false, 0.25);
  });
}

function expectClose(got, want, tolerance = 1e-12) {
  expect(got.sub(want).abs().max().item()).toBeLessThanOrEqual(tolerance * want.abs().max().item());
}

const expectOrthonormal = (q) => expectClose(q.mH.matmul(q), identity(q.size(-1), q));
const scaled = (vectors, values) => vectors.mul(values.unsqueeze(-2));

describe('factors multiply back', { timeout: 120_000 }, () => {
  property('lu', (a) => {
    const { P, L, U } = linalg.lu(a);
    expectClose(P.matmul(L).matmul(U), a);
  });

  property('qr', (a) => {
    for (const mode of ['reduced', 'complete']) {
      const { Q, R } = linalg.qr(a, mode);
      expectClose(Q.matmul(R), a);
      expectOrthonormal(Q);
    }
  });

  property('svd', (a) => {
    const { U, S, Vh } = linalg.svd(a);
    const k = S.size(-1);
    expectClose(scaled(U.narrow(-1, 0, k), S).matmul(Vh.narrow(-2, 0, k)), a);
    expectOrthonormal(U);
    expectOrthonormal(Vh);
    expect(S.tolist()).toEqual(S.abs().sort(-1, true).values.tolist());
    expectClose(linalg.svdvals(a), S);
  });

  property(
    'eigh',
    (half) => {
      const a = half.add(half.mH);
      const [values, vectors] = linalg.eigh(a);
      expectClose(scaled(vectors, values).matmul(vectors.mH), a);
      expectOrthonormal(vectors);
      expect(values.equal(values.sort(-1).values)).toBe(true);
    },
    { square: true },
  );

  property(
    'eig',
    (a) => {
      const [values, vectors] = linalg.eig(a);
      const residual = a.to(at.complex128).matmul(vectors).sub(scaled(vectors, values));
      expect(residual.abs().max().item()).toBeLessThanOrEqual(1e-7 * a.abs().max().item());
      expectClose(linalg.vector_norm(vectors, 2, -2), at.ones([1], { dtype: at.float64 }));
      if (!a.is_complex()) expect(values.imag.sort(-1).values.equal(values.imag.neg().sort(-1).values)).toBe(true);
    },
    { square: true },
  );

  property(
    'cholesky, ldl and inv',
    (root) => {
      const eye = identity(root.size(-1), root);
      const definite = root.matmul(root.mH).add(eye);
      const factor = linalg.cholesky(definite);
      expectClose(factor.matmul(factor.mH), definite);
      for (const hermitian of [false, true]) {
        const a = root.add(hermitian ? root.mH : root.mT);
        expectClose(a.matmul(linalg.ldl_solve(...linalg.ldl_factor(a, { hermitian }), eye, { hermitian })), eye, 1e-8);
      }
      expectClose(root.matmul(linalg.inv(root)), eye, 1e-8);
      expectClose(linalg.matrix_exp(root).matmul(linalg.matrix_exp(root.neg())), eye, 1e-8);
    },
    { square: true, kinds: ['dense'] },
  );

  property(
    'pinv',
    (a) => {
      const inverse = linalg.pinv(a);
      expectClose(a.matmul(inverse).matmul(a), a, 1e-9);
      expectClose(inverse.matmul(a).matmul(inverse), inverse, 1e-9);
    },
    { kinds: ['dense', 'zero', 'signs', 'huge', 'tiny'] },
  );
});

describe.each([NaN, Infinity])('a matrix that holds %d', (value) => {
  const spoiled = at.tensor([
    [1, 2, 3],
    [value, 5, 6],
    [7, 8, 10],
  ]);

  test.each(['eigvalsh', 'eigvals', 'det', 'matrix_exp'])('spoils %s and leaves its neighbour alone', (name) => {
    const clean = spoiled.nan_to_num(4, 4);
    const result = linalg[name](at.stack([spoiled, clean]));
    expect(result.select(0, 0).isfinite().all().item()).toBe(false);
    expect(result.select(0, 1).equal(linalg[name](clean))).toBe(true);
  });

  test.each(['svdvals', 'pinv', 'cond', 'matrix_sqrth'])('makes %s NaN or throw', (name) => {
    if (Number.isNaN(value) && name !== 'matrix_sqrth') expect(() => linalg[name](spoiled)).toThrow(linalg.LinAlgError);
    else expect(linalg[name](spoiled).isnan().all().item()).toBe(true);
  });
});

test('a large matrix reports the position of its first bad pivot', () => {
  const matrix = at.eye(200).index_put_('130, 130', 0).index_put_('170, 170', 0);
  expect(linalg.cholesky_ex(matrix).info.item()).toBe(131);
  expect(linalg.lu_factor_ex(matrix).info.item()).toBe(131);
});

test('large triangular systems are solved from either end', () => {
  at.manual_seed(0);
  const [a, b] = [at.randn([2, 130, 130]).double().div(30).add(at.eye(130)), at.randn([2, 130, 7]).double()];
  for (const upper of [false, true])
    expectClose((upper ? a.triu() : a.tril()).matmul(linalg.solve_triangular(a, b, { upper })), b);
});

test('fft is the sum that defines it, at every kind of length', () => {
  at.manual_seed(0);
  for (const n of [...Array.from({ length: 50 }, (_, i) => i + 1), 128, 211, 400]) {
    const signal = at.randn([n], { dtype: at.complex128 });
    const steps = at.arange(n, { dtype: at.float64 });
    const roots = steps
      .outer(steps)
      .remainder(n)
      .mul(at.Scalar.complex(0, (-2 * Math.PI) / n))
      .exp();
    expectClose(fft.fft(signal), roots.mv(signal));
    expectClose(fft.irfft(fft.rfft(signal.real), n), signal.real);
  }
});

test('ihfftn writes to out', () => {
  const [signal, out] = [at.arange(6), at.zeros([4], { dtype: at.complex64 })];
  fft.ihfftn(signal, { out });
  expect(out.equal(fft.ihfft(signal))).toBe(true);
});

test('cdist in blocks equals the norms of all differences', () => {
  at.manual_seed(0);
  const [a, b] = [70, 100].map((count) => at.randn([count, 60], { dtype: at.float64, requires_grad: true }));
  const [got, want] = [at.cdist(a, b, 1), a.unsqueeze(1).sub(b).abs().sum(-1)];
  expectClose(got, want);
  const gradients = (distances) => at.cat(at.autograd.grad(distances.sin().sum(), [a, b]));
  expectClose(gradients(got), gradients(want), 1e-9);
});

test('einsum avoids an outer product that would not fit in memory', () => {
  const x = at.ones([2 ** 18], { dtype: at.float64 });
  expect(at.einsum('i,j,i,j', x, x, x, x).item()).toBe(2 ** 36);
});
