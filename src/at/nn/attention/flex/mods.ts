/** Functions of one position in the scores, and how they are applied to all positions at once. */
import { type Shape, type Tensor, bool, check, checkAssertion } from '../../../core/index.js';
import { withSignature } from '../../../dispatch/python-signature.js';
import { vmap } from '../../../func/vmap.js';
import { arange, zeros } from '../../../generated/namespaces/torch.js';

/** Whether a query may see a key. Each argument is a 0-d tensor. */
export type MaskMod = (batch: Tensor, head: Tensor, q_idx: Tensor, kv_idx: Tensor) => Tensor;
/** The score to use in the place of `score`. Each argument is a 0-d tensor. */
export type ScoreMod = (score: Tensor, batch: Tensor, head: Tensor, q_idx: Tensor, kv_idx: Tensor) => Tensor;

/** `mod` at every position of `sizes`. The `leading` tensors have those sizes, and it gets one element of each. */
export function everywhere(mod: (...args: Tensor[]) => Tensor, sizes: Shape, ...leading: Tensor[]): Tensor {
  const mapped = sizes.reduceRight(
    (inner, _, dim) =>
      vmap(inner, [...leading.map(() => 0), ...sizes.map((_size, other) => (other === dim ? 0 : null))]),
    mod,
  );
  return mapped(...leading, ...sizes.map((size) => arange(size)));
}

/** Lets every query see every key. */
export const noop_mask: MaskMod = (batch) => batch.new_ones([], { dtype: bool });

function combined(mods: MaskMod[], start: boolean, join: (a: Tensor, b: Tensor) => Tensor): MaskMod {
  check(
    mods.every((mod) => typeof mod === 'function'),
    () => `All inputs should be callable mask_mods: ${mods}`,
  );
  return (batch, head, q_idx, kv_idx) =>
    mods.reduce((all, mod) => join(all, mod(batch, head, q_idx, kv_idx)), batch.new_full([], start, { dtype: bool }));
}

/** Allows what all of the masks allow. */
export const and_masks = (...mask_mods: MaskMod[]): MaskMod => combined(mask_mods, true, (a, b) => a.bitwise_and(b));

/** Allows what any of the masks allows. */
export const or_masks = (...mask_mods: MaskMod[]): MaskMod => combined(mask_mods, false, (a, b) => a.bitwise_or(b));

/** A bool tensor of `[B, H, Q_LEN, KV_LEN]`. A function of five arguments is a `ScoreMod`, and masks where it gives `-Infinity`. */
export const create_mask = withSignature(
  'create_mask',
  'Callable<MaskMod|ScoreMod> mod_fn, int? B, int? H, int Q_LEN, int KV_LEN, Device? device=None',
  ({ mod_fn, B, H, Q_LEN, KV_LEN }) => {
    const sizes = [B ?? 1, H ?? 1, Q_LEN, KV_LEN];
    checkAssertion(mod_fn.length <= 5, `Expected 4 or 5 positional args, got ${mod_fn.length}`);
    return mod_fn.length < 5
      ? everywhere(mod_fn, sizes)
      : everywhere(mod_fn, sizes, zeros(sizes)).isneginf().logical_not();
  },
);
