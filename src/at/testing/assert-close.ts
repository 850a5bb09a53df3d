import {
  AssertionError,
  type DTypeName,
  type PythonError,
  Tensor,
  TypeError,
  ValueError,
  aliasOf,
  checkType,
  childrenOf,
  exactDTypeOf,
  formatNumber,
  formatShape,
  formatSize,
  formatTuple,
  isNone,
  isPlainObject,
  isScalar,
  promoteTypes,
  scalarTensor,
  typeName,
} from '../core/index.js';
import { fromData } from '../ops/creation/from-data.js';
import { type Tolerances, scalarReport, tensorReport } from './report.js';

export interface CloseOptions {
  /** Give both tolerances or neither. By default they follow the dtype, and integers must be equal. */
  readonly rtol?: number | null;
  readonly atol?: number | null;
  readonly equal_nan?: boolean;
  readonly check_dtype?: boolean;
  readonly check_stride?: boolean;
  /** Every tensor has one device and one layout, so these two checks always pass. */
  readonly check_device?: boolean;
  readonly check_layout?: boolean;
  /** Whether a `Parameter` may be compared with a plain tensor. */
  readonly allow_subclasses?: boolean;
  /** A message in place of the report, or a function of the report. */
  readonly msg?: string | ((report: string) => string) | null;
}

const KEYWORDS = 'rtol atol equal_nan check_dtype check_stride check_device check_layout allow_subclasses msg';

const RELATIVE: Partial<Record<DTypeName, number>> = { float16: 1e-3, bfloat16: 0.016, float32: 1.3e-6, float64: 1e-7 };
const ABSOLUTE: Partial<Record<DTypeName, number>> = { float16: 1e-5, bfloat16: 1e-5, float32: 1e-5, float64: 1e-7 };

function tolerancesFor(tensors: readonly Tensor[], { rtol, atol }: CloseOptions): Tolerances {
  const loosest = (table: typeof RELATIVE): number =>
    Math.max(...tensors.map(({ dtype }) => table[dtype.to_real().name] ?? 0));
  return { rtol: rtol ?? loosest(RELATIVE), atol: atol ?? loosest(ABSOLUTE) };
}

function valueMismatch(actual: Tensor, expected: Tensor, options: CloseOptions): string | null {
  const tolerances = tolerancesFor([actual, expected], options);
  const dtype = promoteTypes(actual.dtype, expected.dtype);
  const [got, wanted] = [actual, expected].map((tensor) => aliasOf(tensor).to(dtype));
  const matches = got.isclose(wanted, tolerances.rtol, tolerances.atol, options.equal_nan);
  if (matches.all().is_nonzero()) return null;
  return got.ndim === 0 ? scalarReport(got, wanted, tolerances) : tensorReport(got, wanted, matches, tolerances);
}

function tensorMismatch(actual: Tensor, expected: Tensor, options: CloseOptions): string | null {
  const attributes: [string, boolean, (tensor: Tensor) => string][] = [
    ['shape', true, ({ sizes }) => formatSize(sizes)],
    ['stride()', options.check_stride ?? false, ({ strides }) => formatTuple(strides)],
    ['dtype', options.check_dtype ?? true, ({ dtype }) => String(dtype)],
  ];
  for (const [name, isChecked, text] of attributes) {
    const [got, wanted] = [text(actual), text(expected)];
    if (isChecked && got !== wanted) return `The values for attribute '${name}' do not match: ${got} != ${wanted}.`;
  }
  return valueMismatch(actual, expected, options);
}

const quoted = (key: string | number): string => (typeof key === 'string' ? `'${key}'` : String(key));
const isMapping = (value: unknown): boolean => value instanceof Map || (isPlainObject(value) && !isScalar(value));

const shown = (value: unknown): string =>
  isNone(value) ? 'None' : isScalar(value) ? formatNumber(value) : String(value);

/** `path` is where the two values lie in the compared structures, such as `[0]['weight']`. */
function compare(actual: unknown, expected: unknown, options: CloseOptions, path: string): void {
  const fail = (problem: string | null, Kind: new (message: string) => PythonError = AssertionError): void => {
    if (problem === null) return;
    const report = path === '' ? problem : `${problem}\n\nThe failure occurred for item ${path}`;
    throw new Kind(typeof options.msg === 'function' ? options.msg(report) : (options.msg ?? report));
  };
  if (Array.isArray(actual) && Array.isArray(expected)) {
    if (actual.length !== expected.length)
      fail(`The length of the sequences mismatch: ${actual.length} != ${expected.length}`);
    actual.forEach((item, i) => compare(item, expected[i], options, `${path}[${i}]`));
  } else if (isMapping(actual) && isMapping(expected)) {
    const [left, right] = [actual, expected].map(childrenOf) as Map<string, unknown>[];
    const onlyIn = (one: typeof left, other: typeof left): string[] =>
      [...one.keys()]
        .filter((key) => !other.has(key))
        .sort()
        .map(quoted);
    const [missing, extra] = [onlyIn(right, left), onlyIn(left, right)];
    if (missing.length + extra.length > 0) {
      fail(
        `The keys of the mappings do not match:\nMissing keys in the actual mapping: ${formatShape(missing)}\n` +
          `Additional keys in the actual mapping: ${formatShape(extra)}`,
      );
    }
    for (const key of [...left.keys()].sort())
      compare(left.get(key), right.get(key), options, `${path}[${quoted(key)}]`);
  } else if (isNone(actual) || isNone(expected)) {
    if (isNone(actual) !== isNone(expected)) fail(`None mismatch: ${shown(actual)} is not ${shown(expected)}`);
  } else if (typeof actual === 'boolean' && typeof expected === 'boolean') {
    if (actual !== expected) fail(`Booleans mismatch: ${shown(actual)} is not ${shown(expected)}`);
  } else if (isScalar(actual) && isScalar(expected)) {
    // JavaScript cannot tell 1.0 from 1, so two numbers never differ in type.
    fail(
      valueMismatch(
        scalarTensor(actual, exactDTypeOf(actual)),
        scalarTensor(expected, exactDTypeOf(expected)),
        options,
      ),
    );
  } else if (ArrayBuffer.isView(actual) && ArrayBuffer.isView(expected)) {
    fail(tensorMismatch(fromData(actual, null), fromData(expected, null), options));
  } else if (
    actual instanceof Tensor &&
    expected instanceof Tensor &&
    (options.allow_subclasses !== false || actual.constructor === expected.constructor)
  ) {
    fail(tensorMismatch(actual, expected, options));
  } else {
    const classOf = (value: unknown): string =>
      `<class '${value instanceof Tensor ? 'torch.Tensor' : typeName(value).split(' ')[0]}'>`;
    fail(
      `No comparison pair was able to handle inputs of type ${classOf(actual)} and ${classOf(expected)}.`,
      TypeError,
    );
  }
}

/**
 * Throws an `AssertionError` with PyTorch's report unless `|actual - expected| <= atol + rtol * |expected|` everywhere.
 * It compares tensors, numbers and typed arrays, and arrays, maps and plain objects of them.
 */
export function assert_close(actual: unknown, expected: unknown, options: CloseOptions = {}): void {
  checkType(isPlainObject(options as unknown), 'assert_close() takes 2 positional arguments but 3 were given');
  for (const keyword of Object.keys(options)) {
    checkType(KEYWORDS.split(' ').includes(keyword), `assert_close() got an unexpected keyword argument '${keyword}'`);
  }
  const [hasRtol, hasAtol] = [!isNone(options.rtol), !isNone(options.atol)];
  if (hasRtol !== hasAtol) {
    throw new ValueError(
      `Both 'rtol' and 'atol' must be either specified or omitted, but got no ${hasRtol ? 'atol' : 'rtol'}.`,
    );
  }
  compare(actual, expected, options, '');
}
