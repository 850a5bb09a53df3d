import { is_available } from './cuda.js';

/** A library or a device that only PyTorch uses. */
export interface AbsentBackend {
  is_available(): boolean;
}

export const mps: AbsentBackend = { is_available };

/** Its settings can be made, and change nothing, as in PyTorch on a CPU. */
export const cudnn: AbsentBackend & {
  enabled: boolean;
  benchmark: boolean;
  deterministic: boolean;
  allow_tf32: boolean;
  /** Runs `body`, which stands for the block of Python's `with`. */
  flags<Result>(settings: object, body: () => Result): Result;
} = {
  is_available,
  enabled: true,
  benchmark: false,
  deterministic: false,
  allow_tf32: true,
  flags: (_, body) => body(),
};

/** Its setting can be made, and changes nothing, as in PyTorch on a CPU. */
export const cuda: { readonly matmul: { allow_tf32: boolean } } = { matmul: { allow_tf32: false } };
