import {
  type DeviceLike,
  INSPECT,
  type Tensor,
  bool,
  checkAssertion,
  formatTuple,
  int32,
  keepNames,
  numelOf,
} from '../../../core/index.js';
import { withSignature } from '../../../dispatch/python-signature.js';
import { pad } from '../../../generated/namespaces/nn.js';
import { hold } from '../../../memory/index.js';
import { type MaskMod, create_mask } from './mods.js';

type Pair = readonly [queries: number, keys: number];

/** For each row of blocks, how many are chosen, and the columns with the chosen ones first. */
function listed(chosen: Tensor): Tensor[] {
  const flags = chosen.to(int32);
  return [flags.sum(-1), flags.argsort({ dim: -1, descending: true, stable: true })].map((part) =>
    hold(part.to(int32)),
  );
}

/** A mask function, with the blocks of the scores that it leaves partly or fully visible. `create_block_mask` makes one. */
export class BlockMask {
  readonly kv_num_blocks: Tensor;
  readonly kv_indices: Tensor;
  readonly full_kv_num_blocks: Tensor | null;
  readonly full_kv_indices: Tensor | null;
  private readonly visible: Tensor;

  /** @internal */
  constructor(
    public mask_mod: MaskMod,
    readonly seq_lengths: Pair,
    readonly BLOCK_SIZE: Pair,
    partial: Tensor,
    full: Tensor | null,
  ) {
    [this.kv_num_blocks, this.kv_indices] = listed(partial);
    [this.full_kv_num_blocks, this.full_kv_indices] = full ? listed(full) : [null, null];
    this.visible = hold(full ? partial.logical_or(full) : partial);
  }

  /** `[B, H, Q_LEN, KV_LEN]`. */
  get shape(): readonly number[] {
    return Object.freeze([...this.visible.sizes.slice(0, -2), ...this.seq_lengths]);
  }

  /** The number of scores that it covers. */
  numel(): number {
    return numelOf(this.shape);
  }

  /** The percentage of blocks that are wholly masked. */
  sparsity(): number {
    return 100 * (1 - this.visible.sum().item() / this.visible.numel());
  }

  /** 1 for each block in which something is visible, and otherwise 0. */
  to_dense(): Tensor {
    return this.visible.to(int32);
  }

  /** The same mask for other lengths. */
  _adjust(new_q_len: number, new_kv_len: number): BlockMask {
    const [B, H] = this.shape;
    return create_block_mask(this.mask_mod, B, H, new_q_len, new_kv_len, { BLOCK_SIZE: this.BLOCK_SIZE });
  }

  /** Moves nothing: tfjs decides where work runs. */
  to(_device: DeviceLike): this {
    return this;
  }

  /** The shape and the sparsity. */
  toString(): string {
    return `BlockMask(shape=${formatTuple(this.shape)}, sparsity=${this.sparsity().toFixed(2)}%)`;
  }

  /** @internal */
  [INSPECT](): string {
    return this.toString();
  }
}

/** The `block_mask` for `flex_attention`. With `null` for `B` or `H`, one mask serves every batch or head. */
export const create_block_mask = withSignature(
  'create_block_mask',
  `Callable<MaskMod> mask_mod, int? B, int? H, int Q_LEN, int KV_LEN, Device? device=None, int[2] BLOCK_SIZE=128,
   bool _compile=False, bool separate_full_blocks=True`,
  ({ mask_mod, B, H, Q_LEN, KV_LEN, BLOCK_SIZE: [rows, columns], separate_full_blocks }): BlockMask => {
    checkAssertion(mask_mod.length < 5, `create-block_mask requires a mask_mod function! Got ${mask_mod.name}`);
    const mask = create_mask(mask_mod, B, H, Q_LEN, KV_LEN);
    checkAssertion(mask.dtype === bool, `mask.dtype must be torch.bool, got ${mask.dtype}`);
    const spare = (length: number, block: number): number => Math.ceil(length / block) * block - length;
    const counts = pad(mask, [0, spare(KV_LEN, columns), 0, spare(Q_LEN, rows)])
      .unflatten(3, [-1, columns])
      .unflatten(2, [-1, rows])
      .sum([3, 5]);
    const full = separate_full_blocks ? counts.eq(rows * columns) : null;
    const partial = full ? counts.gt(0).logical_xor(full) : counts.gt(0);
    return new BlockMask(mask_mod, [Q_LEN, KV_LEN], [rows, columns], partial, full);
  },
);

keepNames({ BlockMask });
