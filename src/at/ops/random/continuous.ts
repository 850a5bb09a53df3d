import { type Shape, type Tensor, check, infer_size, newTensor, numbersToCheck } from '../../core/index.js';
import { type Sig, aten, op, zeroGradient } from '../../dispatch/index.js';
import { LIKE_OPTIONS, OPTIONS, emptyLike, emptyOf } from '../creation/filled.js';
import { type Drawing, GENERATOR, fillNormal, fillUniform, inplaceDraw } from './fill.js';

/** Numbers drawn evenly from [0, 1). */
export const rand: Sig.rand = op(
  aten(`rand(SymInt[] size, *, ${GENERATOR}, ${OPTIONS}) -> Tensor`, {
    forms: ['function', 'out'],
    also: ['generator'],
    forward: ({ size, dtype, generator }) => fillUniform(emptyOf(size, dtype), 0, 1, generator),
    backward: null,
  }),
);

/** `rand` with a tensor's shape and dtype. */
export const rand_like: Sig.rand_like = op(
  aten(`rand_like(Tensor self, *, ${GENERATOR}, ${LIKE_OPTIONS}) -> Tensor`, {
    also: ['generator'],
    forward: (args) => fillUniform(emptyLike(args), 0, 1, args.generator),
    backward: null,
  }),
);

/** Normal numbers of mean 0 and variance 1. */
export const randn: Sig.randn = op(
  aten(`randn(SymInt[] size, *, ${GENERATOR}, ${OPTIONS}) -> Tensor`, {
    forms: ['function', 'out'],
    also: ['generator'],
    forward: ({ size, dtype, generator }) => fillNormal(emptyOf(size, dtype), 0, 1, generator),
    backward: null,
  }),
);

/** `randn` with a tensor's shape and dtype. */
export const randn_like: Sig.randn_like = op(
  aten(`randn_like(Tensor self, *, ${GENERATOR}, ${LIKE_OPTIONS}) -> Tensor`, {
    also: ['generator'],
    forward: (args) => fillNormal(emptyLike(args), 0, 1, args.generator),
    backward: null,
  }),
);

/** Normal numbers around zero, in the shape that `std` and `like` broadcast to. */
function deviations(std: Tensor, like: Tensor, { generator }: Drawing): Tensor {
  check(!std.dtype.is_complex, 'normal expects standard deviation to be non-complex');
  check(
    numbersToCheck(std).every((value) => value >= 0),
    'normal expects all elements of std >= 0.0',
  );
  const sizes: Shape = infer_size(like.sizes, std.sizes);
  return fillNormal(newTensor(sizes, like.dtype), 0, 1, generator).mul_(std);
}

/** Normal numbers with the given means and standard deviations, which broadcast. `normal_` fills a tensor with them. */
export const normal: Sig.normal = op(
  inplaceDraw<{ mean: number; std: number }>(
    'normal(Tensor self, float mean=0, float std=1)',
    (target, { mean, std, generator }) => fillNormal(target, mean, std, generator),
  ),
  aten(`normal.Tensor_Tensor(Tensor mean, Tensor std, *, ${GENERATOR}) -> Tensor`, {
    forms: ['function', 'out'],
    forward: (args) => deviations(args.std, args.mean, args).add_(args.mean),
    backward: { mean: zeroGradient, std: zeroGradient },
  }),
  aten(`normal.Tensor_float(Tensor mean, float std=1, *, ${GENERATOR}) -> Tensor`, {
    forms: ['function', 'out'],
    forward: ({ mean, std, generator }) => fillNormal(newTensor(mean.sizes, mean.dtype), 0, std, generator).add_(mean),
    backward: { mean: zeroGradient },
  }),
  aten(`normal.float_Tensor(float mean, Tensor std, *, ${GENERATOR}) -> Tensor`, {
    forms: ['function', 'out'],
    forward: (args) => deviations(args.std, args.std, args).add_(args.mean),
    backward: { std: zeroGradient },
  }),
  aten(`normal.float_float(float mean, float std, SymInt[] size, *, ${GENERATOR}, ${OPTIONS}) -> Tensor`, {
    forms: ['function', 'out'],
    forward: ({ mean, std, size, dtype, generator }) => fillNormal(emptyOf(size, dtype), mean, std, generator),
    backward: null,
  }),
);

/** `normal_` on a new tensor. */
export const normal_functional: Sig.normal_functional = op(
  aten(`normal_functional(Tensor self, float mean=0, float std=1, *, ${GENERATOR}) -> Tensor`, {
    forms: [],
    forward: ({ self, mean, std, generator }): Tensor => self.clone().normal_(mean, std, { generator }),
  }),
);
