import type { StandIn, StandIns } from './stand-in.js';

export const TORCH_ENTRY = 'tfjs-aten';
export const RUNTIME_ENTRY = 'tfjs-aten/python';

const each = (paths: string, standIn: StandIn): StandIns =>
  Object.fromEntries(paths.split(/\s+/).map((path) => [path, standIn]));

const inside = (namespace: string): StandIn => ({ from: TORCH_ENTRY, namespace });

/** PyTorch itself, and the parts of Python that only speak to type checkers. */
export const TORCH: StandIns = {
  torch: { from: TORCH_ENTRY, async: 'load save export.load hub.load_state_dict_from_url hub.download_url_to_file' },
  ...each('torch.nn.modules.* torch.nn.parameter', inside('nn')),
  'torch.nn.utils.*': inside('nn.utils'),
  'torch.optim.*': inside('optim'),
  'torch.distributions.*': inside('distributions'),
  'torch.utils.data.*': inside('utils.data'),
  'torch.autograd.function': inside('autograd'),
  ...each(
    `torch._* torch.nn.modules.transformer torch.nn.modules.loss._* torch.utils._pytree torch.optim.optimizer.required
    torch.dtype torch.layout torch.memory_format torch.finfo torch.nn.modules.utils.consume_prefix_*
    torch.autograd.set_detect_anomaly`,
    { from: `${RUNTIME_ENTRY}/stdlib/torch-internals` },
  ),
  ...Object.fromEntries(
    'uniform normal constant eye dirac xavier_uniform xavier_normal kaiming_uniform kaiming_normal orthogonal sparse'
      .split(' ')
      .map((name) => [`torch.nn.init.${name}`, { ...inside('nn.init'), as: `${name}_` }]),
  ),
  ...each('torch.*quantization.*QuantStub torch.*quantized.FloatFunctional', {
    from: `${RUNTIME_ENTRY}/stdlib/torch-quantization`,
  }),
  'torch.Size': { from: RUNTIME_ENTRY },
  'torch.__version__': { constant: '2.14.1' },
  ...each(
    `torch.jit.is_scripting torch.jit.is_tracing torch.compiler.is_compiling torch.compiler.is_exporting
    torch.compiler.is_dynamo_compiling torch._dynamo.is_compiling torch.onnx.is_in_onnx_export
    torch.distributed.is_available torch.distributed.is_initialized torch.overrides.has_torch_function*
    torch._C._get_tracing_state torchvision._is_tracing torch.backends.mkldnn.is_available torch._C._functorch.is_*
    torch._C._are_functorch_transforms_active torch._C._len_torch_dispatch_stack torch.fx._symbolic_trace.is_fx_tracing`,
    { constant: false },
  ),
  ...each(
    `torch.jit.ignore torch.jit.unused torch.jit.export torch.jit.script torch.jit.script_if_tracing torch.jit.interface
    torch.jit._script_if_tracing torch.fx.wrap torch.compiler.disable torch.compiler.allow_in_graph torch._dynamo.disable
    torch._dynamo.allow_in_graph torch._dynamo.mark_* torch._check_is_size torch.compile torch._C._log_api_usage_once
    torch.autograd.function.once_differentiable torch.*amp.custom_fwd torch.*amp.custom_bwd
    torch.serialization.*safe_globals torch.compiler.reset torch._dynamo.reset torch.backends.cuda.sdp_kernel
    torch.backends.cudnn.flags
    abc.ABC abc.abstractmethod typing*.Generic typing*.Protocol typing*.final typing*.override typing*.no_type_check
    typing*.runtime_checkable typing_extensions.deprecated`,
    { erased: true },
  ),
  '*.optional_import': { imports: true },
  'torch.fx.*': { refused: 'torch.fx rewrites Python code, which a port does not have' },
  'torch.distributed.*': { refused: 'a port runs in one process. Remove the distributed code' },
};

/** What PyTorch's functions give where no schema says, as Python annotations. */
export const TORCH_RESULTS: Readonly<Record<string, string>> = {
  bool: 'is_tensor is_grad_enabled is_autocast_enabled cuda.is_available',
  float: 'pi e inf nan',
  Tensor: `Tensor FloatTensor DoubleTensor HalfTensor LongTensor IntTensor ByteTensor BoolTensor nn.Parameter nn.Buffer
    nn.utils.clip_grad_norm_ nn.utils.rnn.pad_sequence`,
  'tuple[Tensor, ...]': 'autograd.grad',
};

/** The same for the members of a tensor that are no ops. */
export const TENSOR_RESULTS: Readonly<Record<string, string>> = {
  int: 'ndim dim numel nelement ndimension element_size',
  bool: 'requires_grad is_leaf is_cuda',
  Tensor: 'data requires_grad_ cpu cuda to new',
  'Tensor | None': 'grad',
  Size: 'shape',
};

/** The layers whose result is not one tensor. Those that return their input or their children's results are not here. */
export const LAYER_RESULTS: Readonly<Record<string, string>> = {
  'tuple[Tensor, Tensor]': 'MultiheadAttention LSTMCell',
  'tuple[Any, Tensor]': 'GRU RNN',
  'tuple[Any, tuple[Tensor, Tensor]]': 'LSTM',
  Any: 'Module ModuleList ModuleDict ParameterList ParameterDict AdaptiveLogSoftmaxWithLoss DataParallel',
};

/** The functions, besides ops, whose arrays are all tuples in PyTorch. */
export const TUPLE_RESULTS =
  /^torch\.(autograd\.functional\.\w+|func\.(jvp|vjp)|where|nonzero|unique\w*|nn\.utils\.rnn\.pad_packed_sequence)$/;

/** The settings of layers that are tuples in PyTorch. */
export const TUPLE_FIELDS = /^(kernel_size|stride|padding|dilation|output_padding|output_size|normalized_shape)$/;

/** Those that are ints. */
export const INT_FIELDS = /^((in|out)_(channels|features)|num_embeddings|embedding_dim|groups)$/;

export const DTYPE_NAMES = /^(bool|half|double|long|short|(b?float|u?int|complex)\d*)$/;

/** The ops whose result's dtype depends on whether a number is an int or a float. */
export const PROMOTING_OPS = new Set(
  `add sub subtract rsub mul multiply pow float_power remainder fmod floor_divide where clamp clip clamp_min clamp_max
  full arange range tensor as_tensor asarray result_type div divide`.split(/\s+/),
);

/** The ops whose result is floating, whatever they are given. */
export const FLOATING_OPS = new Set(
  `float double half bfloat16 rand randn rand_like randn_like linspace softmax log_softmax sigmoid tanh exp log sqrt rsqrt
  sin cos mean var std norm gelu silu linear layer_norm normalize softplus interpolate`.split(/\s+/),
);

/** The tensor methods that keep the dtype. */
export const DTYPE_KEEPING = new Set(
  `view reshape permute transpose flatten squeeze unsqueeze expand expand_as repeat contiguous clone detach abs pow sum
  square matmul clamp T mT`.split(/\s+/),
);

/** The methods of tensors that NumPy's arrays do not have. */
export const TORCH_ONLY = new Set(
  'permute unsqueeze contiguous expand expand_as masked_fill type_as chunk unbind detach softmax dim numel'.split(' '),
);

/** The functions that a `with` calls with the block as a last argument. */
export const BLOCKS = new Set(
  `no_grad enable_grad set_grad_enabled inference_mode autocast dual_level detect_anomaly cached fork_rng sdpa_kernel
  record_function saved_tensors_hooks`.split(/\s+/),
);

/** The grad mode of those that set one. */
export const GRAD_MODES: Readonly<Record<string, boolean | 'argument' | 'negated'>> = {
  no_grad: false,
  enable_grad: true,
  set_grad_enabled: 'argument',
  inference_mode: 'negated',
};

/** Turns a table of names by annotation around. */
export function byName(table: Readonly<Record<string, string>> = {}): Map<string, string> {
  return new Map(
    Object.entries(table).flatMap(([annotation, names]) => names.split(/\s+/).map((name) => [name, annotation])),
  );
}

/** The parts of PyTorch whose classes have no instances in a port. */
export const NEVER_INSTANTIATED = /^torch\.(Sym\w+$|(fx|jit|distributed|_subclasses|_dynamo|nn\.parallel)\.)/;
