import { is_grad_enabled } from '../../autograd/grad-mode.js';
import { type Tensor, check, checkType, keepNames, sameShape, typeName } from '../../core/index.js';
import { type Bound, type Values, signature, withSignature } from '../../dispatch/python-signature.js';
import * as torch from '../../generated/namespaces/torch.js';
import { ModuleList } from '../containers/index.js';
import { deepcopy } from '../deepcopy.js';
import * as F from '../functional.js';
import * as init from '../init.js';
import { type Layer, Module } from '../module.js';
import { additiveMask } from '../multi-head.js';
import { GELU, ReLU } from './activation.js';
import { MultiheadAttention } from './attention.js';
import { Dropout } from './dropout.js';
import { Linear } from './linear.js';
import { LayerNorm } from './normalization.js';

type Activation = (input: Tensor) => Tensor;
type Settings = Bound<'TransformerLayer'>;

const bindLayer = signature(
  'TransformerLayer',
  `int d_model, int nhead, int dim_feedforward=2048, float dropout=0.1,
   str|Callable<string|((input:Tensor)=>Tensor)> activation="relu", float layer_norm_eps=1e-05, bool batch_first=False,
   bool norm_first=False, bool bias=True, Device? device=None, ScalarType? dtype=None`,
);

const newAttention = ({ d_model, nhead, dropout, bias, batch_first, device, dtype }: Settings): MultiheadAttention =>
  new MultiheadAttention(d_model, nhead, { dropout, bias, batch_first, device, dtype });

const newNorm = ({ d_model, layer_norm_eps, bias, device, dtype }: Settings): LayerNorm =>
  new LayerNorm(d_model, { eps: layer_norm_eps, bias, device, dtype });

function activationOf({ activation }: Settings): Activation {
  if (typeof activation !== 'string') return activation;
  check(activation === 'relu' || activation === 'gelu', `activation should be relu/gelu, not ${activation}`);
  return activation === 'relu' ? F.relu : F.gelu;
}

/** What the layers of encoders and decoders share. The fields are `declare`d so that they keep the order of assignment. */
abstract class TransformerLayer extends Module {
  declare self_attn: MultiheadAttention;
  declare linear1: Linear;
  declare dropout: Dropout;
  declare linear2: Linear;
  declare norm_first: boolean;
  declare norm1: LayerNorm;
  declare norm2: LayerNorm;
  declare dropout1: Dropout;
  declare dropout2: Dropout;
  declare activation: Activation;

  /** @internal `attentions` are the names of the attention blocks. A feed-forward block follows them. */
  protected constructor(settings: Settings, attentions: string[]) {
    super();
    const { d_model, dim_feedforward, dropout, bias, device, dtype } = settings;
    for (const name of attentions) this.add_module(name, newAttention(settings));
    this.linear1 = new Linear(d_model, dim_feedforward, { bias, device, dtype });
    this.dropout = new Dropout(dropout);
    this.linear2 = new Linear(dim_feedforward, d_model, { bias, device, dtype });
    this.norm_first = settings.norm_first;
    for (let i = 1; i <= attentions.length + 1; i++) this.add_module(`norm${i}`, newNorm(settings));
    for (let i = 1; i <= attentions.length + 1; i++) this.add_module(`dropout${i}`, new Dropout(dropout));
    this.activation = activationOf(settings);
  }

  /** @internal */
  protected residual(x: Tensor, norm: LayerNorm, dropout: Dropout, block: Activation): Tensor {
    return this.norm_first ? x.add(dropout(block(norm(x)))) : norm(x.add(dropout(block(x))));
  }

  /** @internal */
  protected feedForward(x: Tensor): Tensor {
    return this.linear2(this.dropout(this.activation(this.linear1(x))));
  }
}

const bindEncoderLayer = signature(
  'TransformerEncoderLayer.forward',
  'Tensor src, Tensor? src_mask=None, Tensor? src_key_padding_mask=None, bool is_causal=False',
);

/** Self-attention and a feed-forward block, each with a residual connection and a norm. */
export class TransformerEncoderLayer extends TransformerLayer {
  constructor(...values: Values<'TransformerLayer'>) {
    super(bindLayer(values, 'new TransformerEncoderLayer'), ['self_attn']);
  }

  override forward(...values: Values<'TransformerEncoderLayer.forward'>): Tensor {
    const { src, src_mask, src_key_padding_mask, is_causal } = bindEncoderLayer(values);
    const padding = additiveMask(src_key_padding_mask, 'src_key_padding_mask', src);
    const mask = additiveMask(src_mask, 'src_mask', src);
    const attend = (x: Tensor): Tensor => this.self_attn(x, x, x, padding, false, mask, { is_causal })[0];
    const attended = this.residual(src, this.norm1, this.dropout1, attend);
    return this.residual(attended, this.norm2, this.dropout2, (x) => this.feedForward(x));
  }
}

const bindDecoding = signature(
  'TransformerDecoder.forward',
  `Tensor tgt, Tensor memory, Tensor? tgt_mask=None, Tensor? memory_mask=None, Tensor? tgt_key_padding_mask=None,
   Tensor? memory_key_padding_mask=None, bool? tgt_is_causal=None, bool memory_is_causal=False`,
);

/** Self-attention, attention to the encoder's output, and a feed-forward block. */
export class TransformerDecoderLayer extends TransformerLayer {
  declare multihead_attn: MultiheadAttention;
  declare norm3: LayerNorm;
  declare dropout3: Dropout;

  constructor(...values: Values<'TransformerLayer'>) {
    super(bindLayer(values, 'new TransformerDecoderLayer'), ['self_attn', 'multihead_attn']);
  }

  override forward(...values: Values<'TransformerDecoder.forward'>): Tensor {
    const args = bindDecoding(values, 'TransformerDecoderLayer.forward');
    const { tgt, memory, tgt_mask, tgt_key_padding_mask, memory_mask, memory_key_padding_mask } = args;
    const attendToSelf = (x: Tensor): Tensor =>
      this.self_attn(x, x, x, tgt_key_padding_mask, false, tgt_mask, { is_causal: args.tgt_is_causal ?? false })[0];
    const attendToMemory = (x: Tensor): Tensor =>
      this.multihead_attn(x, memory, memory, memory_key_padding_mask, false, memory_mask, {
        is_causal: args.memory_is_causal,
      })[0];
    const attended = this.residual(tgt, this.norm1, this.dropout1, attendToSelf);
    const informed = this.residual(attended, this.norm2, this.dropout2, attendToMemory);
    return this.residual(informed, this.norm3, this.dropout3, (x) => this.feedForward(x));
  }
}

const causalMask = withSignature(
  'generate_square_subsequent_mask',
  'int sz, Device? device=None, ScalarType? dtype=None',
  ({ sz, device, dtype }) => torch.full([sz, sz], -Infinity, { device, dtype }).triu(1),
);

function copiesOf<Item extends Module>(original: Module, count: number): ModuleList<Item> {
  checkType(original instanceof Module, () => `${typeName(original)} is not a Module subclass`);
  return new ModuleList(Array.from({ length: count }, () => deepcopy(original) as Item));
}

const bindEncoder = signature(
  'TransformerEncoder',
  `Any<Module> encoder_layer, int num_layers, Callable<Layer>? norm=None, bool enable_nested_tensor=True,
   bool mask_check=True`,
);
const bindEncoding = signature(
  'TransformerEncoder.forward',
  'Tensor src, Tensor? mask=None, Tensor? src_key_padding_mask=None, bool? is_causal=None',
);

/** Whether PyTorch would run this layer with its fused kernel. */
function isFusable(layer: Module): boolean {
  if (!(layer instanceof TransformerEncoderLayer) || layer.training || layer.norm_first) return false;
  const { self_attn: attention, activation } = layer;
  const isUsual =
    activation === F.relu || activation === F.gelu || activation instanceof ReLU || activation instanceof GELU;
  return isUsual && attention.batch_first && attention.in_proj_bias !== null && attention.num_heads % 2 === 0;
}

/** Copies of an encoder layer, run in turn, and then `norm`. */
export class TransformerEncoder extends Module {
  layers: ModuleList<TransformerEncoderLayer>;
  num_layers: number;
  norm: Layer | null;
  enable_nested_tensor: boolean;
  mask_check: boolean;

  constructor(...values: Values<'TransformerEncoder'>) {
    super();
    const args = bindEncoder(values, 'new TransformerEncoder');
    this.layers = copiesOf(args.encoder_layer, args.num_layers);
    this.num_layers = args.num_layers;
    this.norm = args.norm;
    this.enable_nested_tensor = args.enable_nested_tensor;
    this.mask_check = args.mask_check;
  }

  /** @internal Whether PyTorch would drop the padded positions, and so give zeros for them. */
  private dropsPadding(src: Tensor, padding: Tensor): boolean {
    const first = this.layers[0];
    if (!this.enable_nested_tensor || src.ndim !== 3 || !isFusable(first)) return false;
    if (is_grad_enabled() && [src, ...first.parameters()].some((tensor) => tensor.requires_grad)) return false;
    const isPadded = padding.ne(0);
    return !this.mask_check || !isPadded.index`:, :-1`.gt(isPadded.index`:, 1:`).any().item();
  }

  override forward(...values: Values<'TransformerEncoder.forward'>): Tensor {
    const { src, mask, src_key_padding_mask, is_causal } = bindEncoding(values);
    const padding = additiveMask(src_key_padding_mask, 'src_key_padding_mask', src);
    const options = {
      src_mask: additiveMask(mask, 'mask', src),
      src_key_padding_mask: padding,
      is_causal: is_causal ?? false,
    };
    let output = [...this.layers].reduce((x, layer) => layer(x, options), src);
    if (padding && !mask && this.dropsPadding(src, padding)) output = output.masked_fill(padding.ne(0).unsqueeze(2), 0);
    return this.norm?.(output) ?? output;
  }
}

const bindDecoder = signature(
  'TransformerDecoder',
  'Any<Module> decoder_layer, int num_layers, Callable<Layer>? norm=None',
);

/** Copies of a decoder layer, run in turn, and then `norm`. */
export class TransformerDecoder extends Module {
  layers: ModuleList<TransformerDecoderLayer>;
  num_layers: number;
  norm: Layer | null;

  constructor(...values: Values<'TransformerDecoder'>) {
    super();
    const { decoder_layer, num_layers, norm } = bindDecoder(values, 'new TransformerDecoder');
    this.layers = copiesOf(decoder_layer, num_layers);
    this.num_layers = num_layers;
    this.norm = norm;
  }

  override forward(...values: Values<'TransformerDecoder.forward'>): Tensor {
    const { tgt, memory, ...options } = bindDecoding(values);
    const output = [...this.layers].reduce((x, layer) => layer(x, memory, options), tgt);
    return this.norm?.(output) ?? output;
  }
}

const bindTransformer = signature(
  'Transformer',
  `int d_model=512, int nhead=8, int num_encoder_layers=6, int num_decoder_layers=6, int dim_feedforward=2048,
   float dropout=0.1, str|Callable<string|((input:Tensor)=>Tensor)> activation="relu",
   Callable<Module>? custom_encoder=None, Callable<Module>? custom_decoder=None, float layer_norm_eps=1e-05,
   bool batch_first=False, bool norm_first=False, bool bias=True, Device? device=None, ScalarType? dtype=None`,
);
const bindTransforming = signature(
  'Transformer.forward',
  `Tensor src, Tensor tgt, Tensor? src_mask=None, Tensor? tgt_mask=None, Tensor? memory_mask=None,
   Tensor? src_key_padding_mask=None, Tensor? tgt_key_padding_mask=None, Tensor? memory_key_padding_mask=None,
   bool? src_is_causal=None, bool? tgt_is_causal=None, bool memory_is_causal=False`,
);

/** An encoder and a decoder. */
export class Transformer extends Module {
  encoder: TransformerEncoder;
  decoder: TransformerDecoder;
  d_model: number;
  nhead: number;
  batch_first: boolean;

  /** The mask that keeps each position from attending to later ones: 0, and -Infinity above the diagonal. */
  static generate_square_subsequent_mask(...values: Values<'generate_square_subsequent_mask'>): Tensor {
    return causalMask(...values);
  }

  constructor(...values: Values<'Transformer'>) {
    super();
    const args = bindTransformer(values, 'new Transformer');
    const { num_encoder_layers, num_decoder_layers, custom_encoder, custom_decoder, ...settings } = args;
    this.encoder =
      (custom_encoder as TransformerEncoder | null) ??
      new TransformerEncoder(new TransformerEncoderLayer(settings), num_encoder_layers, newNorm(settings));
    this.decoder =
      (custom_decoder as TransformerDecoder | null) ??
      new TransformerDecoder(new TransformerDecoderLayer(settings), num_decoder_layers, newNorm(settings));
    [this.d_model, this.nhead, this.batch_first] = [args.d_model, args.nhead, args.batch_first];
    for (const parameter of this.parameters()) if (parameter.ndim > 1) init.xavier_uniform_(parameter);
  }

  override forward(...values: Values<'Transformer.forward'>): Tensor {
    const { src, tgt, src_mask, src_key_padding_mask, src_is_causal, ...decoding } = bindTransforming(values);
    const batchDim = this.batch_first ? 0 : 1;
    check(src.size(batchDim) === tgt.size(batchDim) || src.ndim !== 3, 'the batch number of src and tgt must be equal');
    check(
      sameShape([src.size(-1), tgt.size(-1)], [this.d_model, this.d_model]),
      'the feature number of src and tgt must be equal to d_model',
    );
    const memory = this.encoder(src, { mask: src_mask, src_key_padding_mask, is_causal: src_is_causal });
    return this.decoder(tgt, memory, decoding);
  }
}

keepNames({ Transformer, TransformerDecoder, TransformerDecoderLayer, TransformerEncoder, TransformerEncoderLayer });
