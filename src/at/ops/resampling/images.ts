// What the ops on images share. An image is [batch, channels, …spatial], and most ops let the batch be left out.
import {
  type DTypeSet,
  type MemoryFormat,
  type Shape,
  type Tensor,
  check,
  checkKernel,
  contiguous_format,
  copyOf,
  formatShape,
  sameShape,
  stridesInFormat,
  suggestedFormat,
  viewOf,
} from '../../core/index.js';

/** The names that messages give to the last `count` of three spatial dimensions. */
export function lastOf(names: readonly string[], count: number): string[] {
  return names.slice(names.length - count);
}

export const DIMENSION_NAMES = ['depth', 'height', 'width'];

/** Such as `kH: 2 kW: 3`, from the prefix `k`, the names `T`, `H` and `W`, and the values 2 and 3. */
export function labelled(prefix: string, names: readonly string[], values: Shape, separator = ' '): string {
  return lastOf(names, values.length)
    .map((name, d) => `${prefix}${name}: ${values[d]}`)
    .join(separator);
}

export const allPositive = (values: Shape): boolean => values.every((value) => value > 0);

export function isImage({ ndim }: Tensor, spatial: number): boolean {
  return ndim === spatial + 1 || ndim === spatial + 2;
}

/** Whether it is an image in which only the batch may be empty. */
export function isFilledImage(input: Tensor, spatial: number): boolean {
  return isImage(input, spatial) && allPositive(input.sizes.slice(-spatial - 1));
}

/** Checks that no dimension is empty, from the second or from `from` on. `start` is the message up to the shape. */
export function checkFilled(tensor: Tensor, start: string, end = '', from = 1): void {
  const { sizes } = tensor;
  const dim = sizes.indexOf(0, from);
  check(dim < 0, () => `${start}${formatShape(sizes)} with dimension ${dim} being empty${end}`);
}

/** The format that results take from an image. */
export function formatOf(input: Tensor, spatial: number): MemoryFormat {
  return input.ndim === spatial + 2 ? suggestedFormat(input) : contiguous_format;
}

/** `checkKernel` for a kernel that has a twin for images with channels last. */
export function checkImageKernel(kernel: string, input: Tensor, spatial: number, supports: DTypeSet): void {
  checkKernel(
    formatOf(input, spatial) === contiguous_format ? kernel : `${kernel}_channels_last`,
    input.dtype,
    supports,
  );
}

/** A temporary as a result in the format, which is copied only if it has to be. */
export function laidOut(tensor: Tensor, format: MemoryFormat, dtype = tensor.dtype): Tensor {
  const strides = stridesInFormat(tensor.sizes, format);
  return dtype === tensor.dtype && sameShape(strides, tensor.strides) ? tensor : copyOf(tensor, dtype, strides);
}

/** An image with the batch dimension that primitives want. */
export function batched(image: Tensor, spatial: number): Tensor {
  const { sizes, strides } = image;
  return sizes.length > spatial + 1 ? image : viewOf(image, [1, ...sizes], [sizes[0] * strides[0], ...strides]);
}

/** The check that a backward op makes of a gradient or of indices. */
export function checkHasShape(tensor: Tensor, expected: Shape): void {
  const { sizes } = tensor;
  expected.forEach((size, dim) => {
    check(
      sizes.length === expected.length && sizes[dim] === size,
      () =>
        `Expected a tensor of dimension ${expected.length} and tensor.size[${dim}] == ${size} but got: dimension ${sizes.length} and tensor.size[${dim}] = ${sizes[dim]}`,
    );
  });
}

export function checkLength(name: string, values: Shape, length: number): void {
  check(values.length === length, () => `It is expected ${name} equals to ${length}, but got size ${values.length}`);
}
