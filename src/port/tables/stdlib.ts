import type { StandIn, StandIns } from './stand-in.js';

const ours = (entry: string, kinds?: StandIn['kinds']): StandIn => ({
  from: `tfjs-aten/python/stdlib/${entry}`,
  kinds,
});

const PLAIN = `argparse cmath collections contextlib copy csv dataclasses datetime enum fnmatch functools gc glob hashlib heapq
  inspect io itertools keyword logging numbers operator pathlib platform pprint shutil statistics sys tempfile threading types typing
  unicodedata warnings weakref`;

/** Python's standard library, and the packages around a training loop. */
export const STDLIB: StandIns = {
  ...Object.fromEntries(PLAIN.split(/\s+/).map((name) => [name, ours(name)])),
  bisect: ours('bisect', { int: 'bisect bisect_left bisect_right' }),
  'collections.abc': ours('collections-abc'),
  json: ours('json', { str: 'dumps' }),
  math: ours('math', {
    float:
      `pi tau e inf nan sqrt cbrt exp exp2 expm1 log log2 log10 log1p pow sin cos tan asin acos atan atan2 sinh cosh tanh
      asinh acosh atanh hypot fabs fmod copysign ldexp degrees radians erf erfc lgamma gamma dist fsum`.replace(
        /\s+/g,
        ' ',
      ),
    int: 'floor ceil trunc gcd lcm isqrt',
    bool: 'isnan isinf isfinite isclose',
  }),
  os: ours('os', { str: 'sep getcwd', 'list[str]': 'listdir' }),
  'os.path': ours('os-path', {
    str: 'join dirname basename normpath abspath realpath relpath expanduser',
    bool: 'exists isfile isdir isabs',
    int: 'getsize',
  }),
  'packaging.version': ours('packaging'),
  'pickle.*': { refused: 'pickle is not translated. Use torch.save and torch.load, or json' },
  random: ours('random', { float: 'random uniform gauss normalvariate', int: 'randint randrange' }),
  re: ours('re', { str: 'sub escape' }),
  string: ours('string', {
    str: 'ascii_lowercase ascii_uppercase ascii_letters digits punctuation whitespace printable',
  }),
  textwrap: ours('textwrap', { str: 'dedent indent fill shorten' }),
  time: ours('time', { float: 'time perf_counter monotonic process_time', str: 'strftime' }),
  'timeit.default_timer': { ...ours('time'), as: 'perf_counter' },
  typing_extensions: ours('typing'),
  'typing*.TYPE_CHECKING': { constant: false },
  'typing*.Generic': { erased: true },
  'typing*.final': { erased: true },
  'typing*.no_type_check': { erased: true },
  'typing*.override': { erased: true },
  'typing*.runtime_checkable': { erased: true },

  'torch.load': { ...ours('checkpoints'), async: 'load', blocking: 'load_blocking' },
  'torch.save': { ...ours('checkpoints'), async: 'save', blocking: 'save_blocking' },
  'safetensors.torch': { ...ours('checkpoints'), async: 'load_file save_file' },
  'safetensors.torch.load': { refused: 'use load_file' },
  'safetensors.torch.save': { refused: 'use save_file' },
  'numpy.load': { ...ours('checkpoints'), as: 'load_array', async: 'load_array' },
  einops: { from: 'tfjs-aten/einops', kinds: { Tensor: 'rearrange reduce repeat einsum' } },
  'einops.layers.torch': { from: 'tfjs-aten/einops' },
  'einx.*': { refused: 'einx compiles Python as it runs. Write this with einops or with tensor ops' },
  numpy: ours('numpy', { float: 'pi e inf nan' }),
  'tqdm.*': ours('tqdm'),
};
