export { AuxRequest, type AuxOutput, flex_attention } from './attention.js';
export { BlockMask, create_block_mask } from './block-mask.js';
export { type MaskMod, type ScoreMod, and_masks, create_mask, noop_mask, or_masks } from './mods.js';
