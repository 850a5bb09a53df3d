/** The WebAssembly binary format, as far as one function over one imported memory needs it. */

export const ValueType = { i32: 0x7f, f32: 0x7d, f64: 0x7c, v128: 0x7b } as const;
export type ValueType = (typeof ValueType)[keyof typeof ValueType];

const MAGIC_AND_VERSION = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];

/** The most 64 kB pages that a kernel's memory may have. */
export const MAX_PAGES = 2 ** 15;

/** LEB128 with a sign. It also reads rightly as unsigned when the value is not negative. */
export function varint(value: number): number[] {
  const rest = value >> 7;
  const isLast = rest === (value & 0x40 ? -1 : 0);
  return isLast ? [value & 0x7f] : [(value & 0x7f) | 0x80, ...varint(rest)];
}

const sized = (bytes: readonly number[]): number[] => varint(bytes.length).concat(bytes);
const name = (text: string): number[] => sized([...new TextEncoder().encode(text)]);
/** Each section here lists one item. */
const section = (id: number, item: number[]): number[] => [id].concat(sized([1].concat(item)));

/** A function being written. Its parameters are its first locals. */
export class FunctionWriter {
  readonly locals: ValueType[];
  /** Runs before `code`. Constants go here, so that no loop rebuilds them. */
  readonly prologue: number[] = [];
  readonly code: number[] = [];
  /** Where each instruction starts in `code`, with the reading of its operands. */
  readonly starts: number[] = [];
  /** The local that holds each vector constant, by its bytes. */
  readonly constants = new Map<string, number>();

  constructor(
    private readonly parameters: readonly ValueType[],
    /** Whether `mulAdd` is one instruction, of relaxed SIMD. */
    readonly fuses: boolean,
  ) {
    this.locals = [...parameters];
  }

  /** A module that imports `env.memory` and exports this function as `run`. */
  toModule(sharedMemory: boolean): Uint8Array<ArrayBuffer> {
    const locals = varint(this.locals.length - this.parameters.length);
    for (const type of this.locals.slice(this.parameters.length)) locals.push(1, type);
    const limits = [sharedMemory ? 3 : 1, 0, ...varint(MAX_PAGES)];
    return new Uint8Array(
      MAGIC_AND_VERSION.concat(
        section(1, [0x60, ...sized(this.parameters), 0]),
        section(2, [...name('env'), ...name('memory'), 2, ...limits]),
        section(3, [0]),
        section(7, [...name('run'), 0, 0]),
        section(10, sized(locals.concat(this.prologue, this.code, 0x0b))),
      ),
    );
  }
}
