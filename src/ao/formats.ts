/**
 * A quantized matrix is one uint8 tensor. Each row starts with a float32 scale for each group, in int4 with a float32
 * offset after each scale. The integer codes follow, in blocks of 32. A weight is `code * scale + offset`.
 * The codes come last so that a product reads forwards, which lets the processor fetch ahead.
 */
import { CODES_PER_BLOCK as BLOCK, type Quantization } from '../adapters/host/simd/quantized.js';
import { encodeWeights } from '../adapters/host/simd/quantizing.js';
import { settle } from '../at/core/index.js';
import { type DType, type Tensor, cat, empty, float32, int8, scope, stack, uint8 } from '../index.js';

/** How many weights are converted at a time, which bounds the temporaries. */
const SLICE = 2 ** 16;

const blocksIn = ({ features }: Quantization): number => Math.ceil(features / BLOCK);
const codeBytesOf = (format: Quantization): number => (blocksIn(format) * BLOCK * format.bits) / 8;

/** The number of groups in a row, and their length. The last one may be short. */
function groupsOf(format: Quantization): [count: number, length: number] {
  const length = Math.min(format.groupSize, blocksIn(format) * BLOCK);
  return [Math.ceil(format.features / length), length];
}

/** The rows as [rows, groups, length]. Repeats of the last weight, which change no range, fill the last group. */
function inGroups(rows: Tensor, format: Quantization): Tensor {
  const [count, length] = groupsOf(format);
  const filling = rows.narrow(1, -1, 1).expand(-1, count * length - format.features);
  return cat([rows, filling], 1).reshape(-1, count, length);
}

/** The codes of some groups, then their scales and any offsets. */
function encode(groups: Tensor, bits: 4 | 8): Tensor[] {
  if (bits === 8) {
    const scales = groups.abs().amax(-1, true).div(127.5);
    return [groups.div(scales).nan_to_num_(0, 0, 0).round_().clamp_(-128, 127), scales];
  }
  const offsets = groups.amin(-1, true);
  const scales = groups.amax(-1, true).sub(offsets).div(15);
  return [groups.sub(offsets).div_(scales).nan_to_num_(0, 0, 0).round_().clamp_(0, 15), scales, offsets];
}

/** Nibble `j` of a block's 16-bit word `i` holds code `8 * j + i`, so that one shift unpacks eight codes in order. */
function packCodes(codes: Tensor, bits: 4 | 8): Tensor {
  if (bits === 8) return codes.to(int8).view(uint8);
  const [low, high] = codes.unflatten(1, [-1, 2, 2, 8]).unbind(3);
  return low.add(high, { alpha: 16 }).mT.flatten(1).to(uint8);
}

function unpackCodes(bytes: Tensor, bits: 4 | 8): Tensor {
  if (bits === 8) return bytes.view(int8).float();
  const pairs = bytes.float().unflatten(1, [-1, 8, 2]).mT;
  const high = pairs.div(16).floor_();
  return stack([pairs.sub(high, { alpha: 16 }), high], 3).flatten(1);
}

/** Fills `target` with what `convert` makes of the same rows of `source`, a slice at a time. */
function convertRows(target: Tensor, source: Tensor, convert: (rows: Tensor) => Tensor): Tensor {
  const [rows, step] = [source.size(0), Math.ceil(SLICE / Math.max(source.size(1), target.size(1)))];
  for (let first = 0; first < rows; first += step) {
    const slice = (matrix: Tensor): Tensor => matrix.narrow(0, first, Math.min(step, rows - first));
    scope(() => void slice(target).copy_(convert(slice(source))));
  }
  return target;
}

/** The quantized form of a matrix. Each weight goes to the nearest value that its group can hold. */
export function quantize(weight: Tensor, format: Quantization): Tensor {
  const rowBytes = codeBytesOf(format) + groupsOf(format)[0] * (format.bits === 8 ? 4 : 8);
  const packed = weight.new_empty([weight.size(0), rowBytes], { dtype: uint8 });
  if (weight.is_meta) return packed;
  settle(packed);
  if (encodeWeights(packed, weight, format)) return packed;
  return convertRows(packed, weight.detach(), (rows) => {
    const [codes, ...numbers] = encode(inGroups(rows.float(), format), format.bits);
    const bytes = packCodes(codes.flatten(1).narrow(1, 0, blocksIn(format) * BLOCK), format.bits);
    return cat([cat(numbers, 2).flatten(1).view(uint8), bytes], 1);
  });
}

/** The weights that some rows of a quantized matrix stand for. */
export function dequantize(packed: Tensor, format: Quantization, dtype: DType): Tensor {
  const [codeBytes, [count]] = [codeBytesOf(format), groupsOf(format)];
  return convertRows(empty([packed.size(0), format.features], { dtype }), packed, (rows) => {
    const [numbers, bytes] = rows.contiguous().tensor_split([-codeBytes], 1);
    const codes = inGroups(unpackCodes(bytes, format.bits).narrow(1, 0, format.features), format);
    const [scales, offsets] = numbers.view(float32).unflatten(1, [count, -1]).split(1, 2);
    const weights = offsets ? codes.mul(scales).add_(offsets) : codes.mul(scales);
    return weights.flatten(1).narrow(1, 0, format.features);
  });
}
