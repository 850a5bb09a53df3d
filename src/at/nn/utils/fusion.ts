/** Folds a batch norm in evaluation mode into the layer before it. */
import { type Tensor, checkAssertion } from '../../core/index.js';
import { type Bound, type Values, signature, withSignature } from '../../dispatch/python-signature.js';
import { deepcopy } from '../deepcopy.js';
import type { Linear } from '../layers/linear.js';
import type { BatchNorm } from '../layers/normalization.js';
import type { Module } from '../module.js';
import { Parameter } from '../parameter.js';

function fused({
  conv_w,
  conv_b,
  bn_rm,
  bn_rv,
  bn_eps,
  bn_w,
  bn_b,
  transpose,
}: Bound<'fuse_conv_bn_weights'>): [Parameter, Parameter] {
  const scale = bn_rv
    .add(bn_eps)
    .rsqrt()
    .mul(bn_w ?? 1);
  const perOutput = conv_w.sizes.map((_, dim) => (dim === Number(transpose) ? -1 : 1));
  const bias = bn_rm
    .neg()
    .add(conv_b ?? 0)
    .mul(scale)
    .add(bn_b ?? 0);
  return [
    new Parameter(conv_w.mul(scale.reshape(perOutput)).to(conv_w.dtype), conv_w.requires_grad),
    new Parameter(bias.to((conv_b ?? conv_w).dtype), conv_b?.requires_grad ?? false),
  ];
}

/** The weight and bias of one convolution that equals a convolution and a batch norm. */
export const fuse_conv_bn_weights = withSignature(
  'fuse_conv_bn_weights',
  'Tensor conv_w, Tensor? conv_b, Tensor bn_rm, Tensor bn_rv, float bn_eps, Tensor? bn_w, Tensor? bn_b, bool transpose=False',
  fused,
);

/** The weight and bias of one linear layer that equals a linear layer and a batch norm. */
export const fuse_linear_bn_weights = withSignature(
  'fuse_linear_bn_weights',
  'Tensor linear_w, Tensor? linear_b, Tensor bn_rm, Tensor bn_rv, float bn_eps, Tensor bn_w, Tensor bn_b',
  ({ linear_w, linear_b, ...norm }) => fused({ ...norm, conv_w: linear_w, conv_b: linear_b, transpose: false }),
);

type Affine = Module & { weight: Tensor; bias: Tensor | null };

const bindTranspose = signature('fuse_conv_bn_eval', 'bool transpose=False');

/** A copy of a convolution that also does what `bn` does. Both must be in evaluation mode. */
export function fuse_conv_bn_eval<Conv extends Affine>(
  conv: Conv,
  bn: BatchNorm,
  ...values: Values<'fuse_conv_bn_eval'>
): Conv {
  checkAssertion(!conv.training && !bn.training, 'Fusion only for eval!');
  checkAssertion(bn.running_mean && bn.running_var, 'bn.running_mean and bn.running_var must not be None');
  const norm = [bn.running_mean, bn.running_var, bn.eps, bn.weight, bn.bias] as const;
  const [weight, bias] = fuse_conv_bn_weights(conv.weight, conv.bias, ...norm, bindTranspose(values).transpose);
  return Object.assign(deepcopy(conv), { weight, bias });
}

/** A copy of a linear layer that also does what `bn` does. Both must be in evaluation mode. */
export function fuse_linear_bn_eval<Layer extends Linear>(linear: Layer, bn: BatchNorm): Layer {
  checkAssertion(
    linear.training || bn.training || linear.out_features === bn.num_features || bn.num_features === 1,
    'To fuse, linear.out_features == bn.num_features or bn.num_features == 1, got ' +
      `linear.out_features=${linear.out_features} and bn.num_features=${bn.num_features}`,
  );
  return fuse_conv_bn_eval(linear, bn);
}
