import { is_available } from './cuda.js';

/** A library or a device that only PyTorch uses. */
export interface AbsentBackend {
  is_available(): boolean;
}

export const mps: AbsentBackend & { is_built(): boolean } = { is_available, is_built: is_available };

/** Its settings can be made, and change nothing, as in PyTorch on a CPU. */
export const cudnn: AbsentBackend & {
  enabled: boolean;
  benchmark: boolean;
  deterministic: boolean;
  allow_tf32: boolean;
  version(): null;
  /** Runs `body`, which stands for the block of Python's `with`. */
  flags<Result>(settings: object, body: () => Result): Result;
} = {
  is_available,
  enabled: true,
  benchmark: false,
  deterministic: false,
  allow_tf32: true,
  version: () => null,
  flags: (_, body) => body(),
};

const changeNothing = (): void => {};

/** Its settings can be made, and change nothing, as in PyTorch on a CPU. */
export const cuda: {
  readonly matmul: { allow_tf32: boolean };
  is_built(): boolean;
  enable_flash_sdp(enabled: boolean): void;
  enable_math_sdp(enabled: boolean): void;
  enable_mem_efficient_sdp(enabled: boolean): void;
} = {
  matmul: { allow_tf32: false },
  is_built: is_available,
  enable_flash_sdp: changeNothing,
  enable_math_sdp: changeNothing,
  enable_mem_efficient_sdp: changeNothing,
};
