import {
  type Tensor,
  type Twister,
  check,
  checkKernel,
  float32,
  float64,
  fromNumbers,
  numbersOf,
} from '../../core/index.js';
import { type Sig, aten, op, saving } from '../../dispatch/index.js';
import { finfo } from '../creation/limits.js';
import { betaSampleSlope, gammaSampleSlope } from '../special/numerics/quantile-slopes.js';
import { GENERATOR } from './fill.js';
import { sourceOf } from './state.js';

/** Marsaglia and Tsang's method (2000). */
function drawGamma(shape: number, source: Twister): number {
  if (shape === 0 || !Number.isFinite(shape)) return shape;
  if (shape < 1) return (1 - source.double()) ** (1 / shape) * drawGamma(shape + 1, source);
  const d = shape - Math.fround(1 / 3);
  for (;;) {
    const z = source.normal();
    const v = (1 + z / Math.sqrt(9 * d)) ** 3;
    if (v > 0 && Math.log(1 - source.double()) < (z * z) / 2 + d * (1 - v + Math.log(v))) return d * v;
  }
}

function checkWide(kernel: string, { dtype }: Tensor): void {
  checkKernel(kernel, dtype, (one) => one === float32 || one === float64);
}

function shapesOf(kernel: string, tensor: Tensor): Float64Array {
  checkWide(kernel, tensor);
  const shapes = numbersOf(tensor);
  check(!shapes.some((shape) => shape < 0), 'a concentration must not be negative');
  return shapes;
}

/** Samples of gamma distributions with rate 1, whose shapes are the input. They are differentiable in it. */
export const _standard_gamma: Sig._standard_gamma = op(
  aten(`_standard_gamma(Tensor self, ${GENERATOR}) -> Tensor`, {
    forward({ self, generator }) {
      const [shapes, source, { tiny }] = [shapesOf('gamma_cpu', self), sourceOf(generator), finfo(self.dtype)];
      const samples = shapes.map((shape) => Math.max(tiny, drawGamma(shape, source)));
      return fromNumbers(samples, self.sizes, self.dtype);
    },
    backward: { self: saving(['self', 'result'], (g, { self, result }) => g.mul(_standard_gamma_grad(self, result))) },
  }),
);

/** The derivative of the gamma samples `output` in their shapes. */
export const _standard_gamma_grad: Sig._standard_gamma_grad = op(
  aten('_standard_gamma_grad(Tensor self, Tensor output) -> Tensor', {
    forward({ self, output }) {
      checkWide('_standard_gamma_grad_cpu', self);
      const samples = numbersOf(output.expand(self.sizes));
      const slopes = numbersOf(self).map((shape, i) => gammaSampleSlope(shape, samples[i]));
      return fromNumbers(slopes, self.sizes, self.dtype);
    },
    backward: {},
  }),
);

/** Samples of Dirichlet distributions, whose concentrations are the input's last dimension. */
export const _sample_dirichlet: Sig._sample_dirichlet = op(
  aten(`_sample_dirichlet(Tensor self, ${GENERATOR}) -> Tensor`, {
    forward({ self, generator }) {
      const [shapes, source, { tiny, eps }] = [shapesOf('dirichlet', self), sourceOf(generator), finfo(self.dtype)];
      const draws = shapes.map((shape) => Math.max(2 ** -1022, drawGamma(shape, source)));
      const gammas = fromNumbers(draws, self.sizes, float64);
      const shares = gammas.div(gammas.sum(-1, true)).clamp(tiny, 1 - eps / 2);
      return shares.to(self.dtype);
    },
    backward: {
      self: saving(['self', 'result'], (g, { self, result }) => {
        const slopes = _dirichlet_grad(result, self, self.sum(-1, true).expand(self.sizes));
        return slopes.mul(g.sub(result.mul(g).sum(-1, true)));
      }),
    },
  }),
);

/** The derivative of each share `x` of a Dirichlet sample in its own concentration, over `1 - x`. */
export const _dirichlet_grad: Sig._dirichlet_grad = op(
  aten('_dirichlet_grad(Tensor x, Tensor alpha, Tensor total) -> Tensor', {
    forward({ x, alpha, total }) {
      checkWide('_dirichlet_grad_cpu', x);
      const [own, all] = [alpha, total].map((tensor) => numbersOf(tensor.expand(x.sizes)));
      const slopes = numbersOf(x).map((share, i) => betaSampleSlope(own[i], all[i] - own[i], share));
      return fromNumbers(slopes, x.sizes, x.dtype);
    },
    backward: {},
  }),
);
