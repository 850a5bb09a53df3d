import { determinism } from '../../../../at/core/determinism.js';
import { currentHeap } from '../heap.js';
import { FunctionWriter } from './module.js';
import { type Int, type Pointer, Vec, writeInto } from './values.js';

type Parameter = typeof Int | typeof Pointer | typeof Vec;
type Values<P extends readonly Parameter[]> = { [I in keyof P]: InstanceType<P[I]> };
type Numbers<P extends readonly Parameter[]> = { -readonly [I in keyof P]: number };

/** A kernel whose parameters the holder knows by convention. */
export interface AnyKernel {
  run(...args: number[]): void;
  toModule(): Uint8Array;
}

let hasRelaxedSimd: boolean | undefined;

/** Whether `mulAdd` rounds once. That is faster, but makes results depend on the engine and the processor. */
export function fusesMultiplyAdd(): boolean {
  hasRelaxedSimd ??= WebAssembly.validate(new Kernel([Vec], (x) => void x.mulAdd(x, x)).toModule(true));
  return hasRelaxedSimd && !determinism.isRequired;
}

/** A function over the heap. It is written and compiled when first run, as a small module of its own. */
export class Kernel<const P extends readonly Parameter[]> {
  /** For a private memory and for a shared one, each without fused multiply-add and with it. */
  private readonly modules: WebAssembly.Module[] = [];

  constructor(
    private readonly parameters: P,
    private readonly body: (...values: Values<P>) => void,
  ) {}

  get run(): (...args: Numbers<P>) => void {
    const { isShared, kernels, memory } = currentHeap;
    const variant = 2 * Number(isShared) + Number(fusesMultiplyAdd());
    const module = (this.modules[variant] ??= new WebAssembly.Module(this.toModule()));
    let run = kernels.get(module);
    if (run === undefined) {
      run = new WebAssembly.Instance(module, { env: { memory } }).exports.run as AnyKernel['run'];
      kernels.set(module, run);
    }
    return run as (...args: Numbers<P>) => void;
  }

  toModule(fuses = fusesMultiplyAdd()): Uint8Array<ArrayBuffer> {
    const writer = new FunctionWriter(
      this.parameters.map((kind) => kind.parameterType),
      fuses,
    );
    writeInto(writer);
    this.body(...(this.parameters.map((kind, local) => kind.fromParameter(local)) as Values<P>));
    return writer.toModule(currentHeap.isShared);
  }
}

/** A family of kernels, each made once, when first asked for. */
export function variants<Key, Made>(make: (key: Key) => Made): (key: Key) => Made {
  const made = new Map<Key, Made>();
  return (key) => {
    let found = made.get(key);
    if (found === undefined && !made.has(key)) made.set(key, (found = make(key)));
    return found as Made;
  };
}
