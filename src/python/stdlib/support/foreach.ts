/** `torch._foreach_add` and its kin, with which optimizers apply a method to each tensor of a list. */
import type { Tensor } from '../../../index.js';
import { type AnyFunction, type Dynamic, asTuple, isRecord } from '../../core/index.js';

/** A list among the arguments has an item for each tensor. */
const each =
  (method: string & keyof Tensor): AnyFunction =>
  (tensors: Tensor[], ...args) =>
    asTuple(
      tensors.map((tensor: Dynamic, i) => {
        const own = args.map((arg) => (Array.isArray(arg) ? arg[i] : arg));
        const takesValue = method.startsWith('addc') && own.length === 3 && !isRecord(own[2]);
        return tensor[method](...(takesValue ? own.with(2, { value: own[2] }) : own));
      }),
    );

export const [_foreach_abs, _foreach_abs_] = [each('abs'), each('abs_')];
export const [_foreach_add, _foreach_add_] = [each('add'), each('add_')];
export const [_foreach_addcdiv, _foreach_addcdiv_] = [each('addcdiv'), each('addcdiv_')];
export const [_foreach_addcmul, _foreach_addcmul_] = [each('addcmul'), each('addcmul_')];
export const [_foreach_clamp_max, _foreach_clamp_max_] = [each('clamp_max'), each('clamp_max_')];
export const [_foreach_clamp_min, _foreach_clamp_min_] = [each('clamp_min'), each('clamp_min_')];
export const [_foreach_div, _foreach_div_] = [each('div'), each('div_')];
export const [_foreach_exp, _foreach_exp_] = [each('exp'), each('exp_')];
export const [_foreach_lerp, _foreach_lerp_] = [each('lerp'), each('lerp_')];
export const [_foreach_log, _foreach_log_] = [each('log'), each('log_')];
export const [_foreach_maximum, _foreach_maximum_] = [each('maximum'), each('clamp_min_')];
export const [_foreach_minimum, _foreach_minimum_] = [each('minimum'), each('clamp_max_')];
export const [_foreach_mul, _foreach_mul_] = [each('mul'), each('mul_')];
export const [_foreach_neg, _foreach_neg_] = [each('neg'), each('neg_')];
export const [_foreach_pow, _foreach_pow_] = [each('pow'), each('pow_')];
export const [_foreach_reciprocal, _foreach_reciprocal_] = [each('reciprocal'), each('reciprocal_')];
export const [_foreach_rsqrt, _foreach_rsqrt_] = [each('rsqrt'), each('rsqrt_')];
export const [_foreach_sign, _foreach_sign_] = [each('sign'), each('sign_')];
export const [_foreach_sqrt, _foreach_sqrt_] = [each('sqrt'), each('sqrt_')];
export const [_foreach_sub, _foreach_sub_] = [each('sub'), each('sub_')];
export const [_foreach_norm, _foreach_copy_, _foreach_zero_] = [each('norm'), each('copy_'), each('zero_')];
