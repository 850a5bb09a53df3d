import './tensor/index.js';

export * from './generated/namespaces/torch.js';
export * as fft from './generated/namespaces/fft.js';
export * as linalg from './namespaces/linalg.js';
export * as special from './generated/namespaces/special.js';

export { ops } from './namespaces/aten.js';
export { is_anomaly_check_nan_enabled, is_anomaly_enabled } from './autograd/anomaly.js';
export {
  enable_grad,
  inference_mode,
  is_grad_enabled,
  is_inference_mode_enabled,
  no_grad,
  set_grad_enabled,
} from './autograd/grad-mode.js';
export * as autograd from './namespaces/autograd.js';
export * from './environment/index.js';
export * as export from './export/index.js';
export * as distributions from './distributions/index.js';
export * as indexing from './namespaces/indexing.js';
export { type FileSummary, type TensorSummary, inspect } from './inspect/file.js';
export { type LoadOptions, load } from './io/load.js';
export { type SaveOptions, save, serialize } from './io/save.js';
export { PythonObject } from './io/pickle/python-object.js';
export type { FileSource } from './io/places.js';
export type { Progress, ReadOptions } from './io/source.js';
export * as hub from './io/hub.js';
export { keep, scope } from './memory/index.js';
export { type BackendReport, type Fallback, backend_report } from './core/backend-report.js';
export { autocast, get_autocast_dtype, is_autocast_enabled } from './amp/autocast.js';
export { GradScaler } from './amp/grad-scaler.js';
export { cond } from './func/cond.js';
export { vmap } from './func/vmap.js';
export * as amp from './namespaces/amp.js';
export * as func from './namespaces/func.js';
export * as nn from './nn/index.js';
export * as utils from './utils/index.js';
export * as onnx from './utils/onnx.js';
export * as optim from './optim/index.js';
export * as testing from './testing/index.js';
export { broadcast_shapes } from './ops/shapes/grids.js';
export {
  BFloat16Tensor,
  BoolTensor,
  ByteTensor,
  CharTensor,
  DoubleTensor,
  FloatTensor,
  HalfTensor,
  IntTensor,
  LongTensor,
  ShortTensor,
} from './tensor/legacy.js';
export { Size, type UntypedStorage, is_tensor } from './tensor/description.js';
export {
  quantized as dequantize,
  quantized as quantize_per_channel,
  quantized as quantize_per_tensor,
} from './tensor/unsupported.js';
export * as sparse from './sparse/index.js';
export { sparse_coo_tensor, sparse_csc_tensor, sparse_csr_tensor } from './sparse/constructors.js';
export { mm as dsmm, mm as spmm } from './ops/products/matrices.js';
export * as signal from './namespaces/signal.js';
export { type FloatInfo, type IntInfo, finfo, iinfo } from './ops/creation/limits.js';
export {
  default_generator,
  get_rng_state,
  initial_seed,
  manual_seed,
  seed,
  set_rng_state,
} from './ops/random/state.js';
export { get_printoptions, set_printoptions } from './printing/options.js';

export {
  type Layout,
  type Layout as layout,
  type MemoryFormat,
  type MemoryFormat as memory_format,
  channels_last,
  channels_last_3d,
  contiguous_format,
  contiguous_format as legacy_contiguous_format,
  preserve_format,
  sparse_bsc,
  sparse_bsr,
  sparse_coo,
  sparse_csc,
  sparse_csr,
  strided,
} from './core/constants.js';
export type { Device, DeviceLike } from './core/device.js';
export type { Dynamic } from './core/values.js';
export {
  type DType,
  type DType as dtype,
  bfloat16,
  bool,
  complex64,
  complex64 as cfloat,
  complex128,
  complex128 as cdouble,
  float16,
  float16 as half,
  float32,
  float32 as float,
  float64,
  float64 as double,
  get_default_dtype,
  int8,
  int16,
  int16 as short,
  int32,
  int32 as int,
  int64,
  int64 as long,
  set_default_dtype,
  uint8,
} from './core/dtype.js';
export { float8_e4m3fn, float8_e5m2, uint16, uint32, uint64 } from './core/encoded/dtypes.js';
export {
  AssertionError,
  AttributeError,
  IndexError,
  KeyError,
  LinAlgError,
  NotImplementedError,
  RuntimeError,
  TypeError,
  ValueError,
} from './core/errors.js';
export { Generator } from './core/generator.js';
export { type Complex, Scalar, type ScalarLike } from './core/scalar.js';
export { infer_size, is_expandable_to } from './core/shape.js';
export { Tensor, type TensorData } from './core/tensor.js';
export { set_warning_handler } from './core/warnings.js';
export {
  get_num_interop_threads,
  get_num_threads,
  set_num_interop_threads,
  set_num_threads,
} from './environment/threads.js';
