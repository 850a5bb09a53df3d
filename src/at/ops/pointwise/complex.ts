import { Scalar, type Tensor, check, checkImplemented, float16, float32, float64, prims } from '../../core/index.js';
import { type Sig, op, saving } from '../../dispatch/index.js';
import { ALL_FORMS, FUNCTION_ONLY, broadcasting, checkOutLikeInput, pointwise, unary } from './rule.js';

/** The complex conjugate, as a copy. */
export const _conj_physical: Sig._conj_physical = unary('_conj_physical', {
  forms: [],
  compute: 'conj_physical',
  backward: { self: (g) => g.conj_physical() },
});

/** The complex conjugate, as a copy. A real tensor is its own. */
export const conj_physical: Sig.conj_physical = op(
  broadcasting('conj_physical(Tensor self) -> Tensor', {
    forms: ALL_FORMS,
    checkOut: checkOutLikeInput,
    forward: ({ self }) => (self.dtype.is_complex ? _conj_physical(self) : self),
  }),
);

function checkParts({ dtype: first }: Tensor, { dtype: second }: Tensor, out?: Tensor): void {
  check(
    [first, second].every((dtype) => dtype === float16 || dtype === float32 || dtype === float64),
    () =>
      `Expected both inputs to be Half, Float or Double tensors but got ${first.scalarName} and ${second.scalarName}`,
  );
  const mismatch = (wanted: string, given: string, role: string): string =>
    `Expected object of scalar type ${wanted} but got scalar type ${given} for ${role}`;
  check(first === second, () => mismatch(first.scalarName, second.scalarName, 'second argument'));

  const wanted = first.to_complex();
  if (out) check(out.dtype === wanted, () => mismatch(wanted.scalarName, out.dtype.scalarName, "argument 'out'"));
}

function fromParts(out: Tensor, real: Tensor, imag: Tensor): Tensor {
  checkImplemented(real.dtype !== float16, 'torch.complex32 is not implemented in tfjs-aten');
  prims.copy(out.real, real);
  prims.copy(out.imag, imag);
  return out;
}

/** Complex numbers from their real and imaginary parts. */
export const complex: Sig.complex = op(
  pointwise('complex(Tensor real, Tensor imag) -> Tensor', {
    forms: FUNCTION_ONLY,
    checkOut: ({ real, imag }, out) => checkParts(real, imag, out),
    check: ({ real, imag }) => checkParts(real, imag),
    yields: (dtype) => dtype.to_complex(),
    compute: (out, [real, imag]) => fromParts(out, real, imag),
    backward: { real: (g) => g.real, imag: (g) => g.imag },
  }),
);

/** Complex numbers from their magnitudes and angles. */
export const polar: Sig.polar = op(
  pointwise('polar(Tensor abs, Tensor angle) -> Tensor', {
    forms: FUNCTION_ONLY,
    checkOut: ({ abs, angle }, out) => checkParts(abs, angle, out),
    check: ({ abs, angle }) => checkParts(abs, angle),
    yields: (dtype) => dtype.to_complex(),
    compute: (out, [abs, angle]) => fromParts(out, abs.mul(angle.cos()), abs.mul(angle.sin())),
    backward: {
      abs: saving('result', (g, { result }) => g.conj().mul(result.sgn()).real),
      angle: saving('result', (g, { result }) => g.conj().mul(result.mul(Scalar.complex(0, 1))).real),
    },
  }),
);
