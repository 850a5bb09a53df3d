/** The recorded case format, which docs/testing.md describes. Nothing in this folder uses Node, so browsers run it too. */
import { getFloat16 } from '@petamoriken/float16';
import { at } from '#at';

export interface TensorLiteral {
  dtype: at.DType['name'];
  shape: number[];
  /** Base64 of the little-endian elements. Absent where only shape and dtype are required. */
  data?: string;
}

type Tagged =
  | { ref: number }
  | { tensor: TensorLiteral }
  | { const: string }
  | { slice: Value[] }
  | { ellipsis: true }
  | { dict: Record<string, Value> }
  | { named: Record<string, Value> }
  | { complex: Value[] }
  | { int: string }
  | { float: number }
  | { number: string };
export type Value = null | boolean | number | string | Value[] | Tagged;

export interface Step {
  f: string;
  args: Value[];
  kwargs?: Record<string, Value>;
  want?: Value;
  raises?: { type: string; message?: string };
}

export interface Case {
  id: string;
  op: string;
  steps: Step[];
  /** On gradient cases: how many of PyTorch's own derivatives agree with finite differences at these inputs. */
  order?: number;
}

export function parseCases(lines: string): Case[] {
  return lines
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
}

export function narrow<T>(value: T): T | number {
  return typeof value === 'bigint' && Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

type Element = number | bigint | boolean;

const READERS: Record<string, (buffer: ArrayBuffer) => Element[]> = {
  bool: (buffer) => Array.from(new Uint8Array(buffer), Boolean),
  uint8: (buffer) => [...new Uint8Array(buffer)],
  int8: (buffer) => [...new Int8Array(buffer)],
  int16: (buffer) => [...new Int16Array(buffer)],
  int32: (buffer) => [...new Int32Array(buffer)],
  int64: (buffer) => Array.from(new BigInt64Array(buffer), narrow),
  float16: (buffer) => Array.from(new Uint16Array(buffer), (_, i) => getFloat16(new DataView(buffer), 2 * i, true)),
  bfloat16: (buffer) => [...new Float32Array(Uint32Array.from(new Uint16Array(buffer), (bits) => bits << 16).buffer)],
  float32: (buffer) => [...new Float32Array(buffer)],
  float64: (buffer) => [...new Float64Array(buffer)],
  complex64: (buffer) => [...new Float32Array(buffer)],
  complex128: (buffer) => [...new Float64Array(buffer)],
};

/** A literal's elements in order, complex ones as two parts each. */
export function elementsOf({ dtype, data = '' }: TensorLiteral): Element[] {
  return READERS[dtype](Uint8Array.from(atob(data), (character) => character.charCodeAt(0)).buffer);
}

/** The inverse of `tensorOf`. */
export function flatten(tensor: at.Tensor): Element[] {
  const plain = tensor.dtype.is_complex ? at.view_as_real(tensor.detach().resolve_conj()) : tensor.detach();
  const nested: unknown[] = [plain.tolist()];
  return nested.flat(Infinity) as Element[];
}

export function tensorOf(elements: Element[], shape: readonly number[], dtype: at.DType): at.Tensor {
  const flat = at.tensor(elements, { dtype: dtype.to_real() });
  return (dtype.is_complex ? at.view_as_complex(flat.reshape([...shape, 2])) : flat.reshape(shape)).clone();
}

const SPECIAL: Record<string, number> = { nan: NaN, inf: Infinity, '-inf': -Infinity, '-0.0': -0 };

/** The JavaScript value that a user would pass. `results` are those of the earlier steps. */
export function decode(value: Value, results: readonly unknown[] = []): unknown {
  const again = (item: Value): unknown => decode(item, results);
  if (Array.isArray(value)) return value.map(again);
  if (value === null || typeof value !== 'object') return value;
  if ('ref' in value) return results[value.ref];
  if ('tensor' in value) return tensorOf(elementsOf(value.tensor), value.tensor.shape, at[value.tensor.dtype]);
  if ('const' in value) return Reflect.get(at, value.const);
  if ('slice' in value) return Reflect.apply(at.indexing.Slice, undefined, value.slice.map(again));
  if ('ellipsis' in value) return at.indexing.Ellipsis;
  if ('int' in value) return BigInt(value.int);
  if ('float' in value) return at.Scalar.float(value.float);
  if ('number' in value) return SPECIAL[value.number];
  if ('complex' in value) {
    const [real, imag] = value.complex.map(decodePlain) as number[];
    return at.Scalar.complex(real, imag);
  }
  const fields = 'dict' in value ? value.dict : value.named;
  return Object.fromEntries(Object.entries(fields).map(([key, item]) => [key, again(item)]));
}

/** As `decode`, but a whole float is a plain number. */
export function decodePlain(value: Value): unknown {
  return value !== null && typeof value === 'object' && 'float' in value ? value.float : decode(value);
}

export function argumentsOf({ args, kwargs }: Step): Value[] {
  return kwargs ? [...args, { dict: kwargs }] : args;
}

function show(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(show).join(', ')}]`;
  if (value === null || typeof value !== 'object') return JSON.stringify(value);
  if ('ref' in value) return `v${value.ref}`;
  if ('const' in value) return `at.${value.const}`;
  if ('dict' in value) {
    const fields = Object.entries(value.dict).map(([key, item]) => `${key}: ${show(item)}`);
    return `{ ${fields.join(', ')} }`;
  }
  if ('tensor' in value) {
    const all = elementsOf(value.tensor);
    const head = all.slice(0, 12).map((n) => (typeof n === 'number' ? Number(n.toPrecision(6)) : n));
    return `${value.tensor.dtype}[${value.tensor.shape}]<${head.join(' ')}${all.length > 12 ? ' …' : ''}>`;
  }
  const [[tag, body]] = Object.entries(value);
  return `${tag}(${show(body)})`;
}

/** The steps, one readable line each. */
export function listing(steps: readonly Step[]): string[] {
  return steps.map((step, i) => {
    const { f } = step;
    const shown = argumentsOf(step).map(show);
    if (f === 'value') return `v${i} = ${shown[0]}`;
    if (f[0] === '@') return `v${i} = ${shown[0]}.${f.slice(1)}`;
    return `v${i} = ${f[0] === '.' ? shown.shift() : ''}${f}(${shown.join(', ')})`;
  });
}
