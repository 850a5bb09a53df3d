import { Tensor, ValueError, checkValue, uint8 } from '../core/index.js';

/** A value as `python/port_checker.py` writes it. */
export type Encoded =
  | null
  | boolean
  | number
  | string
  | Encoded[]
  | { tensor: string }
  | { number: string }
  | { fields: Record<string, Encoded> };

/** A module being called, or returning. */
export interface Event {
  readonly module: string;
  readonly side: 'input' | 'output';
  readonly value: Encoded;
}

export interface ModuleFacts {
  readonly kind: string;
  readonly settings: string;
  readonly training: boolean;
}

interface Manifest {
  readonly format: number;
  readonly args: Encoded[];
  readonly kwargs: Encoded;
  readonly modules: Readonly<Record<string, ModuleFacts>>;
  readonly events: readonly Event[];
}

const FORMAT = 1;
const STATE = 'state.';

/** One forward pass in PyTorch. */
export class Recording {
  readonly manifest: Manifest;
  private readonly tensors: Readonly<Record<string, Tensor>>;

  constructor(loaded: unknown) {
    this.tensors = Object(loaded);
    const { manifest } = this.tensors;
    if (!(manifest instanceof Tensor && manifest.dtype === uint8)) {
      throw new ValueError(
        'compare_modules(): this is not a recording from port_checker.py',
        "pass `await at.load('recording.safetensors')`",
      );
    }
    this.manifest = JSON.parse(new TextDecoder().decode(manifest.numpy()));
    checkValue(
      this.manifest.format === FORMAT,
      'compare_modules(): the recording is from another version of port_checker.py; record it again',
    );
  }

  tensor(key: string): Tensor {
    checkValue(this.tensors[key] instanceof Tensor, `compare_modules(): the recording has lost its tensor '${key}'`);
    return this.tensors[key];
  }

  /** The weights and buffers as they were before the pass. */
  get state(): Record<string, Tensor> {
    const entries = Object.entries(this.tensors).filter(([key]) => key.startsWith(STATE));
    return Object.fromEntries(entries.map(([key, tensor]) => [key.slice(STATE.length), tensor]));
  }

  /** The value, with copies of its tensors. */
  decode(value: Encoded): unknown {
    if (value === null || typeof value !== 'object') return value;
    if (Array.isArray(value)) return value.map((item) => this.decode(item));
    if ('tensor' in value) return this.tensor(value.tensor).clone();
    if ('number' in value) return Number(value.number);
    return Object.fromEntries(Object.entries(value.fields).map(([key, item]) => [key, this.decode(item)]));
  }

  /** Each tensor in `expected`, with its path and with what `actual` has in that place. */
  pair(expected: Encoded, actual: unknown, path = ''): [path: string, expected: Tensor, actual: unknown][] {
    if (expected === null || typeof expected !== 'object' || 'number' in expected) return [];
    if ('tensor' in expected) return [[path, this.tensor(expected.tensor), actual]];
    return Object.entries(Array.isArray(expected) ? expected : expected.fields).flatMap(([key, item]) => {
      const part = actual instanceof Map ? actual.get(key) : actual instanceof Tensor ? undefined : Object(actual)[key];
      return this.pair(item, part, /^\d+$/.test(key) ? `${path}[${key}]` : `${path}.${key}`);
    });
  }
}
