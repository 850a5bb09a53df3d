import { type Tensor, float64 } from '../../core/index.js';
import { type Sig, saving } from '../../dispatch/index.js';
import { ALL_FORMS, unary } from '../pointwise/rule.js';
import { slope } from '../pointwise/slopes.js';
import { where } from '../pointwise/where.js';
import { inSpecial, isFullFloat, onHost } from './family.js';
import { type Order, airy, besselWaves, scaledBesselI, scaledBesselK } from './numerics/bessel.js';

const besselI =
  (order: Order) =>
  (x: number): number =>
    scaledBesselI(order, x) * Math.exp(Math.abs(x));
const besselK =
  (order: Order) =>
  (x: number): number =>
    scaledBesselK(order, x) * Math.exp(-x);
const besselY =
  (order: Order) =>
  (x: number): number =>
    x < 0 ? NaN : besselWaves(order, Math.abs(x))[1];

/** The modified Bessel function of the first kind, of order 0. */
export const i0: Sig.i0 = unary('i0', {
  ...onHost('i0_vml_cpu', besselI(0)),
  forms: ALL_FORMS,
  backward: slope((x) => special_i1(x)),
});

/** Another name for `i0`. */
export const special_i0: Sig.special_i0 = inSpecial('i0', i0);

/** `exp(-|input|) * i0(input)`, without overflow. */
export const special_i0e: Sig.special_i0e = unary('special_i0e', {
  ...onHost('i0e_cpu', (x) => scaledBesselI(0, x)),
  backward: {
    self: saving(['self', 'result'], (g, { self, result }) => g.mul(special_i1e(self).sub(self.sgn().mul(result)))),
  },
});

/** The slope of an order-1 function, whose formula divides by `x`. At zero it is a half. */
function awayFromZero(x: Tensor, formula: (x: Tensor) => Tensor): Tensor {
  const epsilon = x.dtype === float64 ? 2 ** -52 : 2 ** -23;
  const isAway = x.abs().gt(epsilon);
  return where(isAway, formula(where(isAway, x, epsilon)), 0.5);
}

/** The modified Bessel function of the first kind, of order 1. */
export const special_i1: Sig.special_i1 = unary('special_i1', {
  ...onHost('i1_cpu', besselI(1)),
  backward: {
    self: saving(['self', 'result'], (g, { self, result }) =>
      g.mul(awayFromZero(self, (x) => x.i0().sub(result.div(x)))),
    ),
  },
});

/** `exp(-|input|) * i1(input)`, without overflow. */
export const special_i1e: Sig.special_i1e = unary('special_i1e', {
  ...onHost('i1e_cpu', (x) => scaledBesselI(1, x)),
  backward: {
    self: saving(['self', 'result'], (g, { self, result }) =>
      g.mul(awayFromZero(self, (x) => special_i0e(x).sub(result.mul(x.sgn().add(x.reciprocal()))))),
    ),
  },
});

/** A function through which no gradient flows. */
function plain<Signatures>(name: string, formula: (x: number) => number): Signatures {
  return unary(`special_${name}`, onHost(`${name}_cpu`, formula, isFullFloat));
}

/** The Bessel function of the first kind, of order 0. */
export const special_bessel_j0: Sig.special_bessel_j0 = plain('bessel_j0', (x) => besselWaves(0, Math.abs(x))[0]);

/** The Bessel function of the first kind, of order 1. */
export const special_bessel_j1: Sig.special_bessel_j1 = plain(
  'bessel_j1',
  (x) => Math.sign(x) * besselWaves(1, Math.abs(x))[0],
);

/** The Bessel function of the second kind, of order 0. */
export const special_bessel_y0: Sig.special_bessel_y0 = plain('bessel_y0', besselY(0));

/** The Bessel function of the second kind, of order 1. */
export const special_bessel_y1: Sig.special_bessel_y1 = plain('bessel_y1', besselY(1));

/** The modified Bessel function of the first kind, of order 0. */
export const special_modified_bessel_i0: Sig.special_modified_bessel_i0 = plain('modified_bessel_i0', besselI(0));

/** The modified Bessel function of the first kind, of order 1. */
export const special_modified_bessel_i1: Sig.special_modified_bessel_i1 = plain('modified_bessel_i1', besselI(1));

/** The modified Bessel function of the second kind, of order 0. */
export const special_modified_bessel_k0: Sig.special_modified_bessel_k0 = plain('modified_bessel_k0', besselK(0));

/** The modified Bessel function of the second kind, of order 1. */
export const special_modified_bessel_k1: Sig.special_modified_bessel_k1 = plain('modified_bessel_k1', besselK(1));

/** `exp(input) * modified_bessel_k0(input)`. */
export const special_scaled_modified_bessel_k0: Sig.special_scaled_modified_bessel_k0 = plain(
  'scaled_modified_bessel_k0',
  (x) => scaledBesselK(0, x),
);

/** `exp(input) * modified_bessel_k1(input)`. */
export const special_scaled_modified_bessel_k1: Sig.special_scaled_modified_bessel_k1 = plain(
  'scaled_modified_bessel_k1',
  (x) => scaledBesselK(1, x),
);

/** `sin(input) / input`, and 1 at zero. */
export const special_spherical_bessel_j0: Sig.special_spherical_bessel_j0 = plain('spherical_bessel_j0', (x) =>
  x === 0 ? 1 : Math.abs(x) === Infinity ? 0 : Math.sin(x) / x,
);

/** Airy's function Ai. */
export const special_airy_ai: Sig.special_airy_ai = plain('airy_ai', airy);
