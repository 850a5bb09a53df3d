import { requiresGrad } from '../autograd/history.js';
import {
  DType,
  Device,
  Generator,
  Layout,
  MemoryFormat,
  Scalar,
  type ScalarLike,
  Tensor,
  checkImplemented,
  contiguous_format,
  device,
  firstElement,
  int64,
  isIntegral,
  isScalar,
  strided,
  wrapNumber,
} from '../core/index.js';
import type { Parameter } from './schema.js';

export const MISMATCH: unique symbol = Symbol('mismatch');

/** Turns what the caller gave into what an op's body gets, or into `MISMATCH`. */
export type Converter = (value: unknown) => unknown;

const when =
  (accepts: (value: unknown) => boolean): Converter =>
  (value) =>
    accepts(value) ? value : MISMATCH;

/** Python reads a 0-d tensor as a number, unless that would drop a gradient. */
function toScalar(value: unknown): ScalarLike | typeof MISMATCH {
  if (isScalar(value)) return value;
  if (!(value instanceof Tensor) || value.sizes.length > 0 || requiresGrad(value)) return MISMATCH;
  const element = firstElement(value);
  return value.dtype.is_floating_point ? Scalar.float(element as number) : element;
}

const CONVERTERS: Readonly<Record<string, Converter>> = {
  Tensor: (value) => (value instanceof Tensor ? value : MISMATCH),
  Scalar: toScalar,
  int(value) {
    // Adding zero turns -0, which JavaScript's arithmetic gives freely, into 0.
    if (typeof value === 'number') return Number.isInteger(value) ? value + 0 : MISMATCH;
    if (typeof value === 'bigint') return Number(value);
    const isIndex = value instanceof Tensor && isIntegral(value.dtype) && value.numel() === 1;
    return isIndex ? Number(firstElement(value)) : MISMATCH;
  },
  float(value) {
    const scalar = toScalar(value);
    if (typeof scalar !== 'object') return scalar === MISMATCH ? MISMATCH : Number(scalar);
    return scalar instanceof Scalar && !scalar.isComplex ? scalar.real : MISMATCH;
  },
  bool: when((value) => typeof value === 'boolean'),
  str: when((value) => typeof value === 'string'),
  ScalarType: when((value) => value instanceof DType),
  MemoryFormat: when((value) => value instanceof MemoryFormat),
  Generator: when((value) => value instanceof Generator),
  Callable: when((value) => typeof value === 'function'),
  Any: (value) => value,
  Data: (value) => value,
  Device: (value) =>
    value instanceof Device || typeof value === 'string' || Number.isInteger(value)
      ? device(value as Device | string | number)
      : MISMATCH,
  Layout(value) {
    if (!(value instanceof Layout)) return MISMATCH;
    checkImplemented(value === strided, () => `this op cannot make a ${value} tensor in tfjs-aten`);
    return value;
  },
};

const toOperand: Converter = (value) =>
  value instanceof Tensor ? value : isScalar(value) ? wrapNumber(value) : MISMATCH;

const orNull =
  (convert: Converter): Converter =>
  (value) =>
    value === null || value === undefined ? null : convert(value);

/** `int[2]` also takes one int, which stands for both. */
function listOf(convert: Converter, repeat: number): Converter {
  return (value) => {
    if (!Array.isArray(value)) {
      const single = repeat > 0 ? convert(value) : MISMATCH;
      return single === MISMATCH ? MISMATCH : Array.from({ length: repeat }, () => single);
    }
    const items: unknown[] = [];
    for (const item of value) {
      const converted = convert(item);
      if (converted === MISMATCH) return MISMATCH;
      items.push(converted);
    }
    return items;
  };
}

function converterOfType(type: string): Converter {
  if (type.includes('|')) {
    const choices = type.split('|').map(converterOfType);
    return (value) => {
      for (const convert of choices) {
        const converted = convert(value);
        if (converted !== MISMATCH) return converted;
      }
      return MISMATCH;
    };
  }
  const [, item, length] = /^(.+)(?:\[(\d*)\]|\.\.\.)$/.exec(type) ?? [];
  if (item !== undefined) return listOf(converterOfType(item), Number(length ?? 0));
  if (type.endsWith('?')) return orNull(converterOfType(type.slice(0, -1)));
  if (!Object.hasOwn(CONVERTERS, type)) throw new SyntaxError(`unknown schema type ${type}`);
  return CONVERTERS[type];
}

/** Whether a Python number may stand for a Tensor parameter. */
export function isOperand({ name, type }: Parameter, takesNumbers?: boolean | string): boolean {
  return type === 'Tensor' && (takesNumbers === true || takesNumbers === name);
}

export function converterOf(parameter: Parameter, takesNumbers?: boolean | string): Converter {
  const { type, isOptional } = parameter;
  const convert = isOperand(parameter, takesNumbers) ? toOperand : converterOfType(type);
  return isOptional ? orNull(convert) : convert;
}

const NAMED_DEFAULTS: Readonly<Record<string, unknown>> = {
  None: null,
  True: true,
  False: false,
  Mean: 1,
  long: int64,
  strided,
  contiguous_format,
};

export function parseDefault(text: string): unknown {
  if (Object.hasOwn(NAMED_DEFAULTS, text)) return NAMED_DEFAULTS[text];
  if (/^["']/.test(text)) return text.slice(1, -1);
  return text.startsWith('[') ? JSON.parse(text) : Number(text);
}
