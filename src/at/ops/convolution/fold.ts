import {
  type Shape,
  type Tensor,
  bool,
  check,
  checkKernel,
  formatShape,
  isFloatingOrComplex,
} from '../../core/index.js';
import { type Sig, aten, op, python } from '../../dispatch/index.js';
import { DIMENSION_NAMES, allPositive, checkLength, isFilledImage, labelled } from '../resampling/images.js';
import { type LinearMap, adjointOf, applyMap } from '../resampling/linear-map.js';
import { copyTaps, separableMap } from '../resampling/taps.js';

interface Blocks {
  readonly kernel_size: Shape;
  readonly dilation: Shape;
  readonly padding: Shape;
  readonly stride: Shape;
}

const SETTINGS = ['kernel_size', 'dilation', 'padding', 'stride'] as const;

function checkBlocks(blocks: Blocks, order: readonly (keyof Blocks)[]): void {
  for (const name of SETTINGS) checkLength(name, blocks[name], 2);
  for (const name of order) {
    const isPadding = name === 'padding';
    check(Math.min(...blocks[name]) >= (isPadding ? 0 : 1), () => {
      const got = labelled(`${isPadding ? 'pad' : name.replace('_size', '')}_`, DIMENSION_NAMES, blocks[name]);
      return `${name.replace('_', ' ')} should be ${isPadding ? 'non-negative' : 'greater than zero'}, but got ${got}`;
    });
  }
}

const pair = (values: Shape): string => `(${values.join(', ')})`;
const describe = (blocks: Blocks, count: number): string =>
  SETTINGS.slice(0, count)
    .map((name) => `${name}=${pair(blocks[name])}`)
    .join(', ');

function checkFoldKernel(kernel: string, { dtype }: Tensor): void {
  checkKernel(kernel, dtype, () => dtype === bool || isFloatingOrComplex(dtype));
}

function blockCounts(image: Shape, { kernel_size, dilation, padding, stride }: Blocks): number[] {
  return image.map(
    (size, d) => Math.floor((size + 2 * padding[d] - dilation[d] * (kernel_size[d] - 1) - 1) / stride[d]) + 1,
  );
}

/** Takes images of shape `sizes` to their blocks, one in each column. */
function columnsMap(sizes: Shape, blocks: Blocks): LinearMap {
  const { kernel_size: kernel, dilation, padding, stride } = blocks;
  const [planes, image] = [sizes.slice(0, -2), sizes.slice(-2)];
  const counts = blockCounts(image, blocks);
  // Each dimension becomes [kernel, count].
  const { forward, adjoint } = separableMap(
    counts.map((count, d) =>
      copyTaps(
        image[d],
        kernel[d] * count,
        (i) => Math.floor(i / count) * dilation[d] + (i % count) * stride[d] - padding[d],
      ),
    ),
  );
  return {
    forward: (input) =>
      forward(input)
        .reshape([...planes, kernel[0], counts[0], kernel[1], counts[1]])
        .transpose(-3, -2)
        .reshape([...planes.slice(0, -1), planes[planes.length - 1] * kernel[0] * kernel[1], counts[0] * counts[1]]),
    adjoint: (columns) =>
      adjoint(
        columns
          .reshape([...planes, ...kernel, ...counts])
          .transpose(-3, -2)
          .reshape([...planes, kernel[0] * counts[0], kernel[1] * counts[1]]),
      ),
  };
}

function toColumns(input: Tensor, { kernel_size, dilation, padding, stride }: Blocks): Tensor {
  const blocks = { kernel_size, dilation, padding, stride };
  checkBlocks(blocks, SETTINGS);
  // PyTorch reads these sizes before it checks the rank.
  if (input.size(1) !== 0) input.size(2);
  check(
    isFilledImage(input, 2),
    () =>
      `Expected 3D or 4D (batch mode) tensor with possibly 0 batch size and other non-zero dimensions for input, but got: ${formatShape(input.sizes)}`,
  );
  const image = input.sizes.slice(-2);
  const counts = blockCounts(image, blocks);
  check(
    allPositive(counts),
    () =>
      `Given input with spatial size ${pair(image)}, ${describe(blocks, 3)}, calculated shape of the array of sliding blocks as ${pair(counts)}, but its components must be at least one.`,
  );
  checkFoldKernel('im2col_out_cpu', input);
  return applyMap('im2col', columnsMap(input.sizes, blocks), input);
}

function fromColumns(input: Tensor, image: Shape, { kernel_size, dilation, padding, stride }: Blocks): Tensor {
  const blocks = { kernel_size, dilation, padding, stride };
  checkLength('output_size', image, 2);
  checkBlocks(blocks, ['kernel_size', 'stride', 'dilation', 'padding']);
  check(
    isFilledImage(input, 1),
    () =>
      `Expected 2D or 3D (batch mode) tensor for input with possibly 0 batch size and non-zero dimensions for input, but got: ${formatShape(input.sizes)}`,
  );
  const [rows, columns] = input.sizes.slice(-2);
  const channels = rows / (kernel_size[0] * kernel_size[1]);
  check(
    Number.isInteger(channels),
    () =>
      `Expected size of input's dimension 1 to be divisible by the product of kernel_size, but got input.size(1)=${rows} and kernel_size=${pair(kernel_size)}.`,
  );
  const counts = blockCounts(image, blocks);
  const given = (): string => `Given output_size=${pair(image)}, ${describe(blocks, 4)}`;
  check(
    columns === counts[0] * counts[1],
    () =>
      `${given()}, expected size of input's dimension 2 to match the calculated number of sliding blocks ${counts.join(' * ')} = ${counts[0] * counts[1]}, but got input.size(2)=${columns}.`,
  );
  check(
    allPositive(counts),
    () =>
      `${given()}, calculated shape of the array of sliding blocks as ${pair(counts)}, which is too small (non-positive)`,
  );
  check(allPositive(image), () => `Expected output spatial size to be positive, but got: output_size=${pair(image)}.`);
  checkFoldKernel('col2im_out_cpu', input);
  return applyMap('col2im', adjointOf(columnsMap([...input.sizes.slice(0, -2), channels, ...image], blocks)), input);
}

/** The op behind `nn.functional.unfold`. */
export const im2col: Sig.im2col = op(
  aten('im2col(Tensor self, int[2] kernel_size, int[2] dilation, int[2] padding, int[2] stride) -> Tensor', {
    forms: [],
    forward: (args) => toColumns(args.self, args),
  }),
);

/** The op behind `nn.functional.fold`. */
export const col2im: Sig.col2im = op(
  aten(
    'col2im(Tensor self, SymInt[2] output_size, int[2] kernel_size, int[2] dilation, int[2] padding, int[2] stride) -> Tensor',
    {
      forms: [],
      forward: (args) => fromColumns(args.self, args.output_size, args),
    },
  ),
);

/** The sliding blocks of `input` [batch?, channels, H, W], as [batch?, channels * kH * kW, blocks]. */
export const nn_unfold: Sig.nn_unfold = op(
  python(
    'nn_unfold(Tensor input, int[2] kernel_size, int[2] dilation=1, int[2] padding=0, int[2] stride=1) -> Tensor',
    {
      forward: (args) => toColumns(args.input, args),
    },
  ),
);

/** Puts the blocks that `unfold` gives back into an image of `output_size`, adding where they overlap. */
export const nn_fold: Sig.nn_fold = op(
  python(
    'nn_fold(Tensor input, int[2] output_size, int[2] kernel_size, int[2] dilation=1, int[2] padding=0, int[2] stride=1) -> Tensor',
    {
      forward: (args) => fromColumns(args.input, args.output_size, args),
    },
  ),
);
