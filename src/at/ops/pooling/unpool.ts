import {
  type Shape,
  type Tensor,
  check,
  checkIndex,
  checkValue,
  contiguous_format,
  formatShape,
  formatTuple,
  int64,
  isFloating,
  newTensor,
  prims,
  sameShape,
  checkKernel,
} from '../../core/index.js';
import { type Overload, type Sig, aten, op, pythonOf } from '../../dispatch/index.js';
import { allPositive, checkFilled, checkImageKernel, formatOf, isImage, laidOut } from '../resampling/images.js';
import { adjointOf, applyMap, pickMap } from '../resampling/linear-map.js';
import { checkMaxIndices } from './max.js';

function checkRank(spatial: number, input: Tensor): void {
  check(
    isImage(input, spatial),
    () =>
      `Input to max_unpooling${spatial}d should be a ${spatial + 1}d or ${spatial + 2}d Tensor, but got a tensor with ${input.ndim} dimensions.`,
  );
}

function checkIndicesFit(spatial: number, input: Tensor, indices: Tensor): void {
  check(
    sameShape(input.sizes, indices.sizes),
    () =>
      `Expected shape of indices to be same as that of the input tensor (${formatShape(input.sizes)}) but got indices tensor with shape: ${formatShape(indices.sizes)}`,
  );
  checkFilled(
    input,
    `max_unpooling${spatial}d_forward_out_cpu(): Expected input to have non-zero size for non-batch dimensions, but got `,
    '.',
  );
}

function unpool(input: Tensor, indices: Tensor, image: Shape): Tensor {
  const spatial = image.length;
  const name = `max_unpool${spatial}d`;
  check(
    Math.min(...image) >= 0,
    () =>
      `max_unpooling${spatial}d(): output_size must contain non-negative spatial dimensions, but got output_size=${formatTuple(image)}`,
  );
  const planes = input.sizes.slice(0, -spatial);
  const sizes = [...planes, ...image];
  if (sizes.includes(0)) return input.narrow(-1, 0, 0).reshape(sizes).clone();
  if (spatial === 2) checkImageKernel(name, input, spatial, isFloating);
  else checkKernel(name, input.dtype, isFloating);
  checkMaxIndices(indices, image);
  const flat = (tensor: Tensor): Tensor => tensor.flatten(planes.length);
  // Where an index repeats, the last value stays and every one gets the gradient, so this is not quite the adjoint.
  const scattered = (values: Tensor): Tensor => {
    const out = newTensor(sizes, values.dtype);
    prims.scatter(flat(out), planes.length, flat(indices), flat(values), 'replace');
    return laidOut(out, spatial === 2 ? formatOf(values, spatial) : contiguous_format);
  };
  const map = adjointOf(pickMap(indices, planes, image));
  return applyMap(name, map, input, applyMap(name, { ...map, forward: scattered }, input.detach()));
}

/** The op behind `nn.functional.max_unpool2d`. */
export const max_unpool2d: Sig.max_unpool2d = op(
  aten('max_unpool2d(Tensor self, Tensor indices, SymInt[2] output_size) -> Tensor', {
    forms: [],
    forward({ self, indices, output_size }) {
      check(
        indices.dtype === int64,
        () => `elements in indices should be type int64 but got: ${indices.dtype.scalarName}`,
      );
      check(
        output_size.length === 2,
        () =>
          `There should be exactly two elements (height, width) in output_size, but got ${output_size.length} elements.`,
      );
      checkRank(2, self);
      checkIndicesFit(2, self, indices);
      return unpool(self, indices, output_size);
    },
  }),
);

/** The op behind `nn.functional.max_unpool3d`. */
export const max_unpool3d: Sig.max_unpool3d = op(
  aten('max_unpool3d(Tensor self, Tensor indices, SymInt[3] output_size, int[3] stride, int[3] padding) -> Tensor', {
    forms: [],
    forward({ self, indices, output_size, stride, padding }) {
      check(indices.dtype === int64, 'elements in indices should be type int64');
      checkRank(3, self);
      for (const [name, { length }] of Object.entries({ output_size, stride, padding })) {
        check(
          length === 3,
          () =>
            `There should be exactly three elements (depth, height, width) in ${name}, but got${name === 'output_size' ? '' : ':'} ${length} elements.`,
        );
      }
      checkIndicesFit(3, self, indices);
      check(allPositive(stride), () => `strides should be greater than zero, but got stride: ${formatShape(stride)}`);
      return unpool(self, indices, output_size);
    },
  }),
);

interface FunctionalArguments {
  readonly input: Tensor;
  readonly indices: Tensor;
  readonly kernel_size: Shape;
  readonly stride: Shape | null;
  readonly padding: Shape;
  readonly output_size: Shape | null;
}

/** The size that was pooled: the smallest that gives the input's, or a given one that lies within a stride of it. */
function unpooledSize({ input, kernel_size, padding, output_size }: FunctionalArguments, stride: Shape): Shape {
  const count = kernel_size.length;
  checkIndex(Math.min(input.ndim, stride.length, padding.length) >= count, 'tuple index out of range');
  const usual = kernel_size.map((size, d) => (input.size(d - count) - 1) * stride[d] + size - 2 * padding[d]);
  const sizes = output_size?.slice(output_size.length === count + 2 ? 2 : 0) ?? usual;
  checkValue(
    sizes.length === count,
    () =>
      `output_size should be a sequence containing ${count} or ${count + 2} elements, but it has a length of '${sizes.length}'`,
  );
  for (let d = 0; output_size !== null && d < count; d++) {
    checkValue(
      Math.abs(sizes[d] - usual[d]) < stride[d],
      () =>
        `invalid output_size "${formatTuple(sizes)}" (dim ${d} must be between ${usual[d] - stride[d]} and ${usual[d] + stride[d]})`,
    );
  }
  const negative = sizes.findIndex((size) => size < 0);
  checkValue(
    negative < 0,
    () =>
      `max_unpooling: output_size must contain non-negative spatial dimensions, but got output_size[${negative}]=${sizes[negative]}`,
  );
  return sizes;
}

function functionalOverload(spatial: number): Overload {
  const ints = `int[${spatial}]`;
  return pythonOf<FunctionalArguments>(
    `nn_max_unpool${spatial}d(Tensor input, Tensor indices, ${ints} kernel_size, ${ints}? stride=None, ${ints} padding=0, int[]? output_size=None) -> Tensor`,
    {
      forward(args) {
        const { input, indices, padding } = args;
        const stride = args.stride ?? args.kernel_size;
        const sizes = unpooledSize(args, stride);
        if (spatial === 1) return max_unpool2d(input.unsqueeze(-1), indices.unsqueeze(-1), [...sizes, 1]).squeeze(-1);
        return spatial === 2
          ? max_unpool2d(input, indices, sizes)
          : max_unpool3d(input, indices, sizes, stride, padding);
      },
    },
  );
}

/** Puts the maxima of `max_pool1d` back where `indices` says they came from, among zeros. */
export const nn_max_unpool1d: Sig.nn_max_unpool1d = op(functionalOverload(1));

/** Puts the maxima of `max_pool2d` back where `indices` says they came from, among zeros. */
export const nn_max_unpool2d: Sig.nn_max_unpool2d = op(functionalOverload(2));

/** Puts the maxima of `max_pool3d` back where `indices` says they came from, among zeros. */
export const nn_max_unpool3d: Sig.nn_max_unpool3d = op(functionalOverload(3));
