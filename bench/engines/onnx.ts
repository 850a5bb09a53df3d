/** Just enough of the protobuf encoding to build float32 ONNX models at run time. */
const OPSET = 23;
const IR_VERSION = 11;
const FLOAT = 1;
const INT64 = 7;

/** A number is an integer attribute. */
type Attribute = number | number[] | string;

function varint(value: number): Buffer {
  const bytes: number[] = [];
  let rest = BigInt.asUintN(64, BigInt(value));
  for (; rest > 127n; rest >>= 7n) bytes.push(Number(rest & 127n) | 128);
  return Buffer.from([...bytes, Number(rest)]);
}

const int = (field: number, value: number): Buffer => Buffer.concat([varint(field << 3), varint(value)]);
const text = (field: number, value: string): Buffer => message(field, Buffer.from(value));

function message(field: number, ...parts: Buffer[]): Buffer {
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  return Buffer.concat([varint((field << 3) | 2), varint(length), ...parts]);
}

function attribute([name, value]: [string, Attribute]): Buffer {
  const typed = (type: number, ...parts: Buffer[]): Buffer => message(5, text(1, name), int(20, type), ...parts);
  if (Array.isArray(value)) return typed(7, ...value.map((item) => int(8, item)));
  return typeof value === 'string' ? typed(3, text(4, value)) : typed(2, int(3, value));
}

function valueInfo(field: number, name: string, shape?: number[]): Buffer {
  const dims = shape ? [message(2, ...shape.map((size) => message(1, int(1, size))))] : [];
  return message(field, text(1, name), message(2, message(1, int(1, FLOAT), ...dims)));
}

/** Each method adds to the graph and returns the name of the new value. */
export class Graph {
  private readonly parts: Buffer[] = [];

  input(name: string, shape: number[]): string {
    this.parts.push(valueInfo(11, name, shape));
    return name;
  }

  constant(data: Float32Array | BigInt64Array, shape = [data.length]): string {
    const name = `c${this.parts.length}`;
    const type = int(2, data instanceof BigInt64Array ? INT64 : FLOAT);
    const bytes = message(9, Buffer.from(data.buffer));
    this.parts.push(message(5, ...shape.map((size) => int(1, size)), type, text(8, name), bytes));
    return name;
  }

  ints(...values: number[]): string {
    return this.constant(BigInt64Array.from(values, BigInt));
  }

  op(type: string, inputs: string[], attributes: Record<string, Attribute> = {}): string {
    const name = `v${this.parts.length}`;
    const fields = [...inputs.map((input) => text(1, input)), text(2, name), text(4, type)];
    this.parts.push(message(1, ...fields, ...Object.entries(attributes).map(attribute)));
    return name;
  }

  encode(output: string): Buffer {
    const graph = message(7, ...this.parts, text(2, 'bench'), valueInfo(12, output));
    return Buffer.concat([int(1, IR_VERSION), message(8, int(2, OPSET)), graph]);
  }
}
