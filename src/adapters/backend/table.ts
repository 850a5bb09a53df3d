/** Every tfjs kernel that our primitives serve, under the dtypes of the inputs that it takes. */
import type { DataType } from '@tensorflow/tfjs-core';
import { bool } from '../../at/core/dtype.js';
import type { UnaryOp } from '../../at/core/primitives/elementwise.js';
import * as each from './elementwise.js';
import * as image from './images.js';
import * as index from './indexing.js';
import type { FastKernel } from './kernel.js';
import { batchMatMul, einsum } from './matmul.js';
import * as move from './movement.js';
import * as line from './reductions.js';
import { bilinear, nearest, resize } from './resizing.js';

type Kernels = Readonly<Record<string, FastKernel>>;

/** Kernels that have a primitive's name, but for the capitals. */
const unary = (names: string): Kernels =>
  Object.fromEntries(names.split(' ').map((name) => [name, each.unary(name.toLowerCase() as UnaryOp)]));

const OF_FLOATS: Kernels = {
  ...unary('Abs Ceil Floor Round Reciprocal Sqrt Rsqrt Exp Expm1 Log Log1p Erf Sigmoid IsNan'),
  ...unary('Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh'),
  ...each.formulas,
  RealDiv: each.binary('div'),
  Atan2: each.binary('atan2'),
  FusedBatchNorm: each.batchNorm,

  Mean: line.mean,
  Prod: line.reduction('prod'),
  Cumsum: line.scan('sum'),
  Cumprod: line.scan('prod'),
  Softmax: line.softmax,

  BatchMatMul: batchMatMul,
  _FusedMatMul: batchMatMul,
  Einsum: einsum,

  Conv2D: image.convolution('dy'),
  Conv3D: image.convolution('dy'),
  FusedConv2D: image.convolution('dy'),
  Conv2DBackpropInput: image.convolution('x'),
  Conv3DBackpropInputV2: image.convolution('x'),
  Conv2DBackpropFilter: image.convolution('filter'),
  Conv3DBackpropFilterV2: image.convolution('filter'),
  DepthwiseConv2dNative: image.convolution('dy', true),
  FusedDepthwiseConv2D: image.convolution('dy', true),
  DepthwiseConv2dNativeBackpropInput: image.convolution('x', true),
  DepthwiseConv2dNativeBackpropFilter: image.convolution('filter', true),
  MaxPool: image.maxPool,
  MaxPool3D: image.maxPool,
  MaxPoolGrad: image.maxPoolGrad,
  MaxPool3DGrad: image.maxPoolGrad,
  AvgPool: image.avgPool,
  AvgPool3D: image.avgPool,
  AvgPoolGrad: image.avgPoolGrad,
  AvgPool3DGrad: image.avgPoolGrad,
  ResizeBilinear: resize(bilinear),
  ResizeBilinearGrad: resize(bilinear),
  ResizeNearestNeighbor: resize(nearest),
  ResizeNearestNeighborGrad: resize(nearest),
};

/** tfjs lets arithmetic on bools pass 1, so that is left to it. */
const OF_NUMBERS: Kernels = {
  ...unary('Neg Sign Relu'),
  Add: each.binary('add'),
  Sub: each.binary('sub'),
  Multiply: each.binary('mul'),
  Maximum: each.binary('maximum'),
  Minimum: each.binary('minimum'),
  BitwiseAnd: each.binary('bitwise_and'),
  Pow: each.pow,
  FloorDiv: each.floorDiv,
  Mod: each.mod,
  AddN: each.addN,
  Sum: line.reduction('sum'),
  GatherNd: index.gatherNd,
  ScatterNd: index.scatterNd,
  TensorScatterUpdate: index.scatterNd,
  UnsortedSegmentSum: index.segmentSum,
};

const OF_BOOLS: Kernels = {
  LogicalAnd: each.binary('minimum'),
  LogicalOr: each.binary('maximum'),
  LogicalNot: each.unary('bitwise_not'),
  Any: line.reduction('max'),
  All: line.reduction('min'),
};

const OF_REALS: Kernels = {
  Equal: each.binary('eq', bool),
  NotEqual: each.binary('ne', bool),
  Less: each.binary('lt', bool),
  LessEqual: each.binary('le', bool),
  Greater: each.binary('gt', bool),
  GreaterEqual: each.binary('ge', bool),
  Select: each.select,
  Cast: each.cast,

  Max: line.reduction('max'),
  Min: line.reduction('min'),
  ArgMax: line.argReduction('max'),
  ArgMin: line.argReduction('min'),
  TopK: line.topK,

  GatherV2: index.gather,
  ...move.kernels,
};

const OF_COMPLEX: Kernels = { FFT: line.fft(false), IFFT: line.fft(true) };

export const TABLE: readonly (readonly [dtypes: readonly DataType[], kernels: Kernels])[] = [
  [['float32'], OF_FLOATS],
  [['float32', 'int32'], OF_NUMBERS],
  [['bool'], OF_BOOLS],
  [['float32', 'int32', 'bool'], OF_REALS],
  [['complex64'], OF_COMPLEX],
];
