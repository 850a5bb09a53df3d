import { RuntimeError } from '../core/index.js';

/** What a file may ask of us. docs/files.md states each. */
export const LIMITS = {
  /** Bytes of a JSON header, a shard index or a zip directory. */
  header: 100_000_000,
  numpyHeader: 2 ** 16,
  integerBytes: 2 ** 12,
  pickleBytes: 2 ** 28,
  pickleSteps: 10_000_000,
  pickleContainers: 2_000_000,
  nesting: 200,
  rank: 64,
  /** An archive may inflate to this many bytes, plus `inflationRatio` times its own size. */
  inflationBase: 2 ** 28,
  inflationRatio: 100,
} as const;

/** What is wrong with a file, as a clause. `withSource` puts the file's name before it. */
export class Refusal extends RuntimeError {}

type Reason = string | (() => string);
type Check = (condition: unknown, reason: Reason) => asserts condition;

const textOf = (reason: Reason): string => (typeof reason === 'string' ? reason : reason());

export const damaged = (detail: string): Refusal =>
  new Refusal(`the file is damaged: ${detail}. Download or save it again.`);

export const truncated = (detail: string): Refusal =>
  new Refusal(`the file is truncated: ${detail}. Download or copy it again.`);

export const checkIntact: Check = (condition, detail) => {
  if (!condition) throw damaged(textOf(detail));
};

export function checkLimit(amount: number, limit: number, what: string): void {
  if (amount > limit) throw new Refusal(`it passes the limit of ${limit.toLocaleString('en-US')} ${what}.`);
}

/** Text from a file, short enough for a message and with its control characters escaped. */
export const quote = (text: string): string => JSON.stringify(text.length > 200 ? `${text.slice(0, 200)}…` : text);

export const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0;
