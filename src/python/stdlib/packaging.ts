/** `packaging.version`, with which code asks for a recent PyTorch. */
import { ValueError, named } from '../core/index.js';
import { repr } from '../text/index.js';

export class InvalidVersion extends ValueError {}
named('InvalidVersion', InvalidVersion);

const STAGES = ['dev', 'a', 'b', 'rc', '', 'post'];

export class Version {
  readonly release: readonly number[];
  readonly base_version: string;
  readonly major: number;
  readonly minor: number;
  readonly micro: number;
  /** The position of `dev`, `rc` or the like among the stages, and its number. */
  readonly stage: readonly number[];

  constructor(private readonly text: string) {
    const [, numbers, stage = '', count = 0] =
      /^v?(\d+(?:\.\d+)*)(?:\.?(dev|a|b|rc|post)(\d*))?(?:\+.+)?$/.exec(text) ?? [];
    if (numbers === undefined) throw new InvalidVersion(`Invalid version: ${repr(text)}`);
    this.base_version = numbers;
    this.release = Object.freeze(numbers.split('.').map(Number));
    [this.major, this.minor = 0, this.micro = 0] = this.release;
    this.stage = [STAGES.indexOf(stage), Number(count)];
  }

  private compare(other: Version): number {
    const length = Math.max(this.release.length, other.release.length);
    const [ours, theirs] = [this, other].map((version) => [
      ...Array.from({ length }, (_, i) => version.release[i] ?? 0),
      ...version.stage,
    ]);
    return ours.map((part, i) => part - theirs[i]).find(Boolean) ?? 0;
  }

  __eq__ = (other: unknown): boolean => other instanceof Version && this.compare(other) === 0;
  __lt__ = (other: Version): boolean => this.compare(other) < 0;
  __le__ = (other: Version): boolean => this.compare(other) <= 0;
  __gt__ = (other: Version): boolean => this.compare(other) > 0;
  __ge__ = (other: Version): boolean => this.compare(other) >= 0;
  __str__ = (): string => this.text;
}

export const parse = (text: string): Version => new Version(text);
