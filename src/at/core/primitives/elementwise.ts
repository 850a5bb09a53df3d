import type { Tensor } from '../tensor.js';

/** Functions of one element. Each is PyTorch's op of that name, on every dtype for which PyTorch has a kernel. */
export type UnaryOp =
  | 'abs'
  | 'neg'
  | 'sign'
  | 'ceil'
  | 'floor'
  | 'round'
  | 'trunc'
  | 'reciprocal'
  | 'sqrt'
  | 'rsqrt'
  | 'exp'
  | 'exp2'
  | 'expm1'
  | 'log'
  | 'log2'
  | 'log10'
  | 'log1p'
  | 'sin'
  | 'cos'
  | 'tan'
  | 'asin'
  | 'acos'
  | 'atan'
  | 'sinh'
  | 'cosh'
  | 'tanh'
  | 'asinh'
  | 'acosh'
  | 'atanh'
  | 'erf'
  | 'erfc'
  | 'sigmoid'
  | 'relu'
  | 'silu'
  | 'gelu'
  | 'gelu_tanh'
  | 'conj_physical'
  | 'bitwise_not'
  | 'isnan'
  | 'signbit';

/** Functions of two elements, likewise. The `_backward` ones take the gradient, then the input or the result. */
export type BinaryOp =
  | 'add'
  | 'sub'
  | 'mul'
  | 'div'
  | 'div_trunc'
  | 'div_floor'
  | 'remainder'
  | 'fmod'
  | 'pow'
  | 'maximum'
  | 'minimum'
  | 'atan2'
  | 'hypot'
  | 'logaddexp'
  | 'gcd'
  | 'eq'
  | 'ne'
  | 'lt'
  | 'le'
  | 'gt'
  | 'ge'
  | 'bitwise_and'
  | 'bitwise_or'
  | 'bitwise_xor'
  | 'bitwise_left_shift'
  | 'bitwise_right_shift'
  | 'relu_backward'
  | 'sigmoid_backward'
  | 'tanh_backward'
  | 'silu_backward'
  | 'gelu_backward'
  | 'gelu_tanh_backward';

/** `a + scale * b`, `a + scale * b * c`, `a + scale * b / c`, `a + scale * (b - a)` and `min(max(a, b), c)`. */
export type FusedOp = 'add_scaled' | 'addcmul' | 'addcdiv' | 'lerp' | 'clamp';

/**
 * Inputs broadcast to `out` and share one dtype, the one computed in. `out` has it too, except that it is bool for a
 * predicate and real for the `abs` of a complex input. One exception serves Python numbers: beside float16 or
 * bfloat16 inputs, a 0-d input may be float32.
 */
export interface ElementwisePrimitives {
  unary(out: Tensor, op: UnaryOp, input: Tensor): void;
  /** An integer divisor is never zero. */
  binary(out: Tensor, op: BinaryOp, a: Tensor, b: Tensor): void;
  /** Floating dtypes only, except for `clamp`. One pass, so that an optimizer step needs no temporaries. */
  fused(out: Tensor, op: FusedOp, inputs: readonly Tensor[], scale: number): void;
  /** `condition` is bool. */
  where(out: Tensor, condition: Tensor, a: Tensor, b: Tensor): void;
  /** Applies a formula to up to three real inputs of any dtypes, in float64, on the host. For rare functions only. */
  map(out: Tensor, formula: (a: number, b: number, c: number) => number, inputs: readonly Tensor[]): void;
}
