/** Python's `datetime`, for stamping runs and timing them. */
import { type Arguments, Signature, asFloat, define, named } from '../core/index.js';
import { percent } from '../text/index.js';
import { localtime, strftime, time } from './time.js';

const SECONDS = {
  days: 86400,
  seconds: 1,
  microseconds: 1e-6,
  milliseconds: 1e-3,
  minutes: 60,
  hours: 3600,
  weeks: 604800,
};
const UNITS = new Signature(
  'timedelta',
  Object.keys(SECONDS)
    .map((unit) => `${unit}=`)
    .join(),
);

const fraction = (microseconds: number): string => (microseconds === 0 ? '' : percent('.%06d', microseconds));

export class timedelta {
  readonly days: number;
  readonly seconds: number;
  readonly microseconds: number;

  constructor(...args: Arguments) {
    const total = UNITS.bind(args).reduce((sum, count = 0, i) => sum + count * Object.values(SECONDS)[i], 0);
    this.days = Math.floor(total / SECONDS.days);
    const rest = Math.round((total - this.days * SECONDS.days) * 1e6);
    [this.seconds, this.microseconds] = [Math.floor(rest / 1e6), rest % 1e6];
  }

  total_seconds(): number {
    return asFloat(this.days * SECONDS.days + this.seconds + this.microseconds / 1e6);
  }

  __str__(): string {
    const { days, seconds, microseconds } = this;
    const clock = percent('%d:%02d:%02d', Object.freeze([seconds / 3600, (seconds / 60) % 60, seconds % 60]));
    return `${days === 0 ? '' : `${days} day${Math.abs(days) === 1 ? '' : 's'}, `}${clock}${fraction(microseconds)}`;
  }
}
named('timedelta', timedelta);

export class datetime {
  private readonly moment: number;

  constructor(year: number, month: number, day: number, hour = 0, minute = 0, second = 0) {
    this.moment = new Date(year, month - 1, day, hour, minute, second).getTime() / 1000;
  }

  static fromtimestamp(seconds: number): datetime {
    return Object.assign(Object.create(this.prototype), { moment: Number(seconds) });
  }

  static now(): datetime {
    return this.fromtimestamp(time());
  }

  timestamp(): number {
    return asFloat(this.moment);
  }

  strftime(template: string): string {
    return strftime(template, localtime(this.moment));
  }

  isoformat(sep = 'T'): string {
    return this.strftime(`%F${sep}%T`) + fraction(Math.floor((this.moment % 1) * 1e6));
  }

  __sub__(other: datetime | timedelta): datetime | timedelta {
    if (other instanceof datetime) return new timedelta(0, this.moment - other.moment);
    return datetime.fromtimestamp(this.moment - other.total_seconds());
  }

  __add__(other: timedelta): datetime {
    return datetime.fromtimestamp(this.moment + other.total_seconds());
  }

  __format__(spec: string): string {
    return spec === '' ? this.__str__() : this.strftime(spec);
  }

  __str__(): string {
    return this.isoformat(' ');
  }

  static {
    define(named('datetime', this), { isoformat: 'sep=' });
  }
}
