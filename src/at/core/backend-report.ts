import { checkType } from './errors.js';

/** Calls of one primitive that ran on the host for one reason. */
export interface Fallback {
  readonly primitive: string;
  readonly reason: string;
  readonly calls: number;
}

/** Where the work of a block ran. */
export interface BackendReport<Result> {
  /** What the block returned. */
  readonly result: Result;
  /** How many primitive calls computed in float32. */
  readonly float32_calls: number;
  /** The share of those that ran as tfjs ops, from 0 to 1. */
  readonly tfjs_share: number;
  /** How many times data was copied from the backend's heap to the host. */
  readonly read_backs: number;
  /** The calls of any dtype that ran on the host, the most frequent first. */
  readonly fallbacks: readonly Fallback[];
}

/** The counts behind a report, which the adapter fills in. */
export class Tally {
  float32Calls = 0;
  loweredCalls = 0;
  readBacks = 0;
  readonly fallbacks = new Map<string, Fallback>();

  /** `reason` says why the call ran on the host, and is null where it ran as tfjs ops. */
  count(primitive: string, isFloat32: boolean, reason: string | null): void {
    if (isFloat32) this.float32Calls++;
    if (isFloat32 && reason === null) this.loweredCalls++;
    if (reason === null) return;
    const key = `${primitive} ${reason}`;
    this.fallbacks.set(key, { primitive, reason, calls: (this.fallbacks.get(key)?.calls ?? 0) + 1 });
  }
}

/** One for each report that is being taken. */
export const tallies: Tally[] = [];

/** Runs `body`, and reports which primitives fell back from tfjs ops to the host, and why. */
export function backend_report<Result>(
  body: () => Result extends PromiseLike<unknown> ? never : Result,
): BackendReport<Result> {
  checkType(
    typeof body === 'function' && !(Symbol.toStringTag in body),
    'backend_report() takes a synchronous function',
  );
  const tally = new Tally();
  tallies.push(tally);
  try {
    return {
      result: body(),
      float32_calls: tally.float32Calls,
      tfjs_share: tally.float32Calls === 0 ? 1 : tally.loweredCalls / tally.float32Calls,
      read_backs: tally.readBacks,
      fallbacks: [...tally.fallbacks.values()].sort((a, b) => b.calls - a.calls),
    };
  } finally {
    tallies.pop();
  }
}
