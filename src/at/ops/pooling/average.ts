import {
  type MemoryFormat,
  Scalar,
  type Shape,
  type Tensor,
  castTo,
  check,
  checkKernel,
  checkScalarType,
  checkValue,
  computeType,
  contiguous_format,
  float32,
  float64,
  fromNumbers,
  int64,
  newTensor,
  numelOf,
  prims,
  range,
  scalarTensor,
  stridesInFormat,
} from '../../core/index.js';
import { type Overload, type Sig, aten, atenOf, op, pythonOf } from '../../dispatch/index.js';
import { batched, checkHasShape, checkImageKernel, formatOf } from '../resampling/images.js';
import { type LinearMap, adjointOf, applyMap } from '../resampling/linear-map.js';
import { maxPool } from './max.js';
import { type Pooling, type WindowArguments, checkImageRank, liftedWindow, poolingOf, windowOf } from './window.js';

interface AverageArguments extends WindowArguments {
  readonly count_include_pad: boolean;
  readonly divisor_override?: number | null;
}

/** How many elements each window averages, in row-major order, or one number where all agree. */
function divisorsOf(
  image: Shape,
  { kernel, stride, padding, sizes }: Pooling,
  countsPadding: boolean,
): number | number[] {
  const lengths = sizes.slice(-kernel.length).map((count, d) => {
    const margin = countsPadding ? padding[d] : 0;
    return range(count).map((place) => {
      const start = place * stride[d] - padding[d];
      return Math.min(start + kernel[d], image[d] + margin) - Math.max(start, -margin);
    });
  });
  if (lengths.every((each, d) => each.every((length) => length === kernel[d]))) return numelOf(kernel);
  return lengths.reduce((outer, inner) => outer.flatMap((size) => inner.map((length) => size * length)));
}

/** The sum of each window of an input of shape `sizes`, over its divisor. */
export function averageMap(
  sizes: Shape,
  pooling: Pooling,
  divisors: number | number[],
  format: MemoryFormat,
): LinearMap {
  const spatial = pooling.kernel.length;
  const divide = (out: Tensor, sums: Tensor): Tensor => {
    const { dtype } = sums;
    const by =
      typeof divisors === 'number'
        ? scalarTensor(divisors, dtype)
        : fromNumbers(divisors, pooling.sizes.slice(-spatial), dtype);
    prims.binary(out, dtype === int64 ? 'div_trunc' : 'div', sums, by);
    return out;
  };
  const blank = (shape: Shape, { dtype }: Tensor): Tensor =>
    newTensor(shape, computeType(dtype), stridesInFormat(shape, format));
  return {
    forward(input) {
      const sums = blank(pooling.sizes, input);
      prims.sumPool(batched(sums, spatial), batched(castTo(input, sums.dtype), spatial), pooling);
      return castTo(divide(sums, sums), input.dtype);
    },
    adjoint(grad) {
      const out = blank(sizes, grad);
      const shares = divide(blank(grad.sizes, grad), castTo(grad, out.dtype));
      prims.sumPoolGrad(batched(out, spatial), batched(shares, spatial), pooling);
      return castTo(out, grad.dtype);
    },
  };
}

function checkedAverage(spatial: number, input: Tensor, args: AverageArguments): [LinearMap, Shape] {
  const { ceil_mode, count_include_pad, divisor_override } = args;
  const window = windowOf(`avg_pool${spatial}d`, spatial, args);
  if (spatial === 3) checkImageRank(input, spatial);
  check(divisor_override !== 0, 'divisor must be not zero');
  const pooling = poolingOf('avg_pool3d()', input, window, ceil_mode);
  if (spatial === 3)
    checkKernel('avg_pool3d_out_frame', input.dtype, (dtype) => [float32, float64, int64].includes(dtype));
  else checkImageKernel('avg_pool2d', input, spatial, (dtype) => dtype.is_floating_point || dtype === int64);
  const divisors = divisor_override ?? divisorsOf(input.sizes.slice(-spatial), pooling, count_include_pad);
  const format = spatial === 3 ? contiguous_format : formatOf(input, spatial);
  return [averageMap(input.sizes, pooling, divisors, format), pooling.sizes];
}

function averagePool(spatial: number, input: Tensor, args: AverageArguments): Tensor {
  if (spatial > 1) return applyMap(`avg_pool${spatial}d`, checkedAverage(spatial, input, args)[0], input);
  const lifted = liftedWindow('avg_pool1d', input, args);
  return averagePool(2, input.unsqueeze(-2), { ...args, ...lifted }).squeeze(-2);
}

type AtenArguments = AverageArguments & { readonly self: Tensor };

function parameters(spatial: number): string {
  const ints = `int[${spatial}]`;
  return `Tensor self, ${ints} kernel_size, ${ints} stride=[], ${ints} padding=0, bool ceil_mode=False, bool count_include_pad=True, int? divisor_override=None`;
}

function averageOverload(spatial: number): Overload {
  return atenOf<AtenArguments>(`avg_pool${spatial}d(${parameters(spatial)}) -> Tensor`, {
    forms: ['nn', 'out'],
    forward: (args) => averagePool(spatial, args.self, args),
  });
}

function backwardOverload(spatial: number): Overload {
  const name = `avg_pool${spatial}d_backward`;
  return atenOf<AtenArguments & { grad_output: Tensor }>(
    `${name}(Tensor grad_output, ${parameters(spatial).replace(/=[^,]+/g, '')}) -> Tensor`,
    {
      forms: [],
      forward(args) {
        const [map, sizes] = checkedAverage(spatial, args.self, args);
        checkHasShape(args.grad_output, sizes);
        checkScalarType(args.grad_output.dtype, args.self.dtype);
        return applyMap(name, adjointOf(map), args.grad_output);
      },
    },
  );
}

/** The mean of each window over the last dimension. `stride` defaults to `kernel_size`. */
export const avg_pool1d: Sig.avg_pool1d = op(
  aten(
    'avg_pool1d(Tensor self, int[1] kernel_size, int[1] stride=[], int[1] padding=0, bool ceil_mode=False, bool count_include_pad=True) -> Tensor',
    {
      forms: ['function', 'nn'],
      forward: (args) => averagePool(1, args.self, args),
    },
  ),
);

/** The mean of each window over the last 2 dimensions. `stride` defaults to `kernel_size`. */
export const avg_pool2d: Sig.avg_pool2d = op(averageOverload(2));

/** The mean of each window over the last 3 dimensions. `stride` defaults to `kernel_size`. */
export const avg_pool3d: Sig.avg_pool3d = op(averageOverload(3));

/** The gradient of `avg_pool2d`. */
export const avg_pool2d_backward: Sig.avg_pool2d_backward = op(backwardOverload(2));

/** The gradient of `avg_pool3d`. */
export const avg_pool3d_backward: Sig.avg_pool3d_backward = op(backwardOverload(3));

function normOverload(spatial: number): Overload {
  return pythonOf<{ input: Tensor; norm_type: number; kernel_size: Shape; stride: Shape | null; ceil_mode: boolean }>(
    `nn_lp_pool${spatial}d(Tensor input, float norm_type, int[${spatial}] kernel_size, int[${spatial}]? stride=None, bool ceil_mode=False) -> Tensor`,
    {
      forward({ input, norm_type, kernel_size, stride, ceil_mode }) {
        checkValue(norm_type !== 0, 'norm_type must be a non-zero value, but got 0');
        checkValue(
          kernel_size.length >= spatial,
          () => `not enough values to unpack (expected ${spatial}, got ${kernel_size.length})`,
        );
        const window = { kernel_size, stride: stride ?? [], padding: [0], ceil_mode };
        if (norm_type === Infinity) return maxPool(spatial, input.abs(), window, false)[0];
        if (norm_type === -Infinity) return maxPool(spatial, input.abs().neg(), window, false)[0].neg();
        const means = averagePool(spatial, input.pow(norm_type), { ...window, count_include_pad: true });
        // The detour leaves the value as it is, and makes the gradient zero where the sum is.
        return means
          .sign()
          .mul(means.abs().relu())
          .mul(numelOf(kernel_size))
          .pow(Scalar.float(1 / norm_type));
      },
    },
  );
}

/** The root of the sum of powers `norm_type` of each window over the last dimension. */
export const nn_lp_pool1d: Sig.nn_lp_pool1d = op(normOverload(1));

/** The root of the sum of powers `norm_type` of each window over the last 2 dimensions. */
export const nn_lp_pool2d: Sig.nn_lp_pool2d = op(normOverload(2));

/** The root of the sum of powers `norm_type` of each window over the last 3 dimensions. */
export const nn_lp_pool3d: Sig.nn_lp_pool3d = op(normOverload(3));
