// ONNX's broadcasting rules, which tell whether a broadcast survives an export or a change of opset.
import { check, checkValue, formatShape } from '../core/index.js';

/** A shape whose sizes are numbers or symbolic names. */
export type Dims = readonly (number | string)[];

const isSuffix = (short: Dims, long: Dims): boolean => short.every((size, dim) => size === long.at(dim - short.length));

/**
 * Whether two shapes differ. Throws where opsets before 7 cannot broadcast them: there, `dims2` must have one element,
 * or be a proper suffix of `dims1`.
 */
export function check_onnx_broadcast(dims1: Dims, dims2: Dims): boolean {
  if (dims1.length === dims2.length && isSuffix(dims2, dims1)) return false;
  checkValue(
    dims2.every((size) => size === 1) || (dims2.length < dims1.length && isSuffix(dims2, dims1)),
    `Numpy style broadcasting is not supported in ONNX. Input dims are: ${formatShape(dims1)}, ${formatShape(dims2)}`,
  );
  return true;
}

/** -1 if `b` cannot stretch to `a`, 0 if they are equal, and 1 if it has to. */
export function check_numpy_unibroadcastable_and_require_broadcast(a: Dims, b: Dims): -1 | 0 | 1 {
  if (b.length > a.length || b.some((size, dim) => size !== 1 && size !== a.at(dim - b.length))) return -1;
  return a.length === b.length && isSuffix(b, a) ? 0 : 1;
}

/** Throws unless the two shapes broadcast against each other. */
export function assert_numpy_multibroadcastable(a: Dims, b: Dims): void {
  const [short, long, shortNumber, longNumber] = a.length < b.length ? [a, b, 1, 2] : [b, a, 2, 1];
  short.forEach((size, dim) => {
    const facing = long.length - short.length + dim;
    check(
      size === long[facing] || size === 1 || long[facing] === 1,
      `Dimension ${dim} of input ${shortNumber} does not match dimension ${facing} of input ${longNumber}, ` +
        "and neither's value is 1",
    );
  });
}

/** Throws if a size is symbolic. */
export function assertNotParams(dims: Dims): void {
  for (const size of dims) check(typeof size === 'number', `${size} Dimension is a param instead of an int.`);
}

/** Throws unless the op `name` has `count` inputs whose shapes are known in full. */
export function assertInputsAvailable(shapes: readonly (Dims | null | undefined)[], name: string, count: number): void {
  check(shapes.length === count, `${name} in opset version 6 can only broadcast between ${count} inputs`);
  for (const dims of shapes) {
    // ONNX prints the count here, not the position.
    check(dims, `Shape of input ${count} is not available.`);
    assertNotParams(dims);
  }
}
