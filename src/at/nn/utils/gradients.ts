import { no_grad } from '../../autograd/grad-mode.js';
import { Tensor, check, checkType, formatFloat, get_default_dtype, scalarTensor, typeName } from '../../core/index.js';
import { withSignature } from '../../dispatch/python-signature.js';
import * as linalg from '../../generated/namespaces/linalg.js';
import * as torch from '../../generated/namespaces/torch.js';

function tensorsIn(given: Tensor | Iterable<Tensor>): Tensor[] {
  const all: unknown[] = given instanceof Tensor || !(Symbol.iterator in Object(given)) ? [given] : [...given];
  return all.map((item) => {
    checkType(item instanceof Tensor, () => `expected tensors, such as model.parameters(), but got ${typeName(item)}`);
    return item;
  });
}

const gradientsOf = (parameters: Tensor | Iterable<Tensor>): Tensor[] =>
  tensorsIn(parameters).flatMap(({ grad }) => grad ?? []);

/** The norm of tensors, taken as one vector. */
export const get_total_norm = withSignature(
  'get_total_norm',
  'Any<Tensor|Iterable<Tensor>> tensors, float norm_type=2, bool error_if_nonfinite=False, bool? foreach=None',
  ({ tensors, norm_type, error_if_nonfinite }) =>
    no_grad((): Tensor => {
      const norms = tensorsIn(tensors).map((tensor) => linalg.vector_norm(tensor, norm_type));
      if (norms.length === 0) return scalarTensor(0, get_default_dtype());
      const total = linalg.vector_norm(torch.stack(norms), norm_type);
      check(
        !error_if_nonfinite || Number.isFinite(total.item()),
        () =>
          `The total norm of order ${formatFloat(norm_type)} for gradients from \`parameters\` is non-finite, so it ` +
          'cannot be clipped. To disable this error and scale the gradients by the non-finite norm anyway, set ' +
          '`error_if_nonfinite=False`',
      );
      return total;
    }),
);

/** Scales the gradients in place, so that a `total_norm` above `max_norm` becomes `max_norm`. */
export const clip_grads_with_norm_ = withSignature(
  'clip_grads_with_norm_',
  'Any<Tensor|Iterable<Tensor>> parameters, float max_norm, Tensor total_norm, bool? foreach=None',
  ({ parameters, max_norm, total_norm }) =>
    no_grad(() => {
      const factor = total_norm.add(1e-6).reciprocal().mul(max_norm).clamp_max(1);
      for (const grad of gradientsOf(parameters)) grad.mul_(factor);
    }),
);

/** Scales the gradients in place to a total norm of at most `max_norm`, and returns the norm that they had. */
export const clip_grad_norm_ = withSignature(
  'clip_grad_norm_',
  `Any<Tensor|Iterable<Tensor>> parameters, float max_norm, float norm_type=2, bool error_if_nonfinite=False,
   bool? foreach=None`,
  ({ parameters, max_norm, norm_type, error_if_nonfinite }) => {
    const all = tensorsIn(parameters);
    const total = get_total_norm(gradientsOf(all), norm_type, error_if_nonfinite);
    clip_grads_with_norm_(all, max_norm, total);
    return total;
  },
);

/** Clamps the gradients in place to `[-clip_value, clip_value]`. */
export const clip_grad_value_ = withSignature(
  'clip_grad_value_',
  'Any<Tensor|Iterable<Tensor>> parameters, float clip_value, bool? foreach=None',
  ({ parameters, clip_value }) =>
    no_grad(() => {
      for (const grad of gradientsOf(parameters)) grad.clamp_(-clip_value, clip_value);
    }),
);

/** All the parameters' elements in one vector. */
export function parameters_to_vector(parameters: Iterable<Tensor>): Tensor {
  return torch.cat(tensorsIn(parameters).map((parameter) => parameter.view(-1)));
}

/** Makes the parameters views of consecutive parts of a vector. */
export function vector_to_parameters(vec: Tensor, parameters: Iterable<Tensor>): void {
  checkType(vec instanceof Tensor, () => `expected torch.Tensor, but got: ${typeName(vec)}`);
  const all = tensorsIn(parameters);
  let end = 0;
  const parts = all.map((parameter) => vec.index`${end}:${(end += parameter.numel())}`.view_as(parameter));
  for (const [i, parameter] of all.entries()) parameter.data = parts[i];
}
