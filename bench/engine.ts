import type { Input } from './data.js';

export interface Window {
  readonly stride: number;
  readonly padding: number;
  readonly groups?: number;
}

/** What the workloads are written in. Each engine spells these in its own best way. */
export interface Ops<T> {
  add(a: T, b: T): T;
  relu(x: T): T;
  gelu(x: T, approximate: 'none' | 'tanh'): T;
  softmax(x: T): T;
  sumRows(x: T): T;
  transpose(x: T): T;
  matmul(a: T, b: T): T;
  baddbmm(c: T, a: T, b: T, beta: number, alpha: number): T;
  linear(x: T, weight: T, bias?: T): T;
  layerNorm(x: T, weight: T, bias: T): T;
  /** On [1, heads, tokens, features]. */
  causalAttention(q: T, k: T, v: T): T;
  /** From packed [tokens, 3 * 768] to [tokens, 768], with 12 heads. `past` holds earlier keys and values. */
  selfAttention(qkv: T, tokens: number, causal: boolean, past?: [T, T]): T;
  conv(x: T, weight: T, window: Window): T;
  batchNorm(x: T, weight: T, bias: T, mean: T, variance: T): T;
  /** A window of 3, with stride 2 and padding 1. */
  maxPool(x: T): T;
  /** From [1, channels, height, width] to [1, channels]. */
  meanPool(x: T): T;
}

export interface Subject<Result> {
  run(): Result | Promise<Result>;
  /** The values in PyTorch's order. */
  read(result: Result): ArrayLike<number> | Promise<ArrayLike<number>>;
  release?(result: Result): void;
}

/** Gives null for a workload that the engine cannot run. */
export type Prepare<Result = unknown> = (
  name: string,
  inputs: Record<string, Input>,
) => Promise<Subject<Result> | null>;

export interface Job {
  readonly engine: string;
  readonly workloads: string[];
  readonly threads: number;
  readonly rounds: number;
  readonly batchMs: number;
}

export interface Timing {
  readonly ms: number;
  readonly checksum: number[];
}
