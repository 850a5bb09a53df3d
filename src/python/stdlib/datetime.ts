/** Python's `datetime`, without time zones. */
import { type Arguments, Signature, ValueError, asFloat, define, named, unsupported } from '../core/index.js';
import { percent, repr } from '../text/index.js';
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

const FIELDS = new Signature('datetime', 'year, month, day, hour=, minute=, second=');

/** The letters that stand for those fields in a format. */
const DIRECTIVES = 'YmdHMS';

export class datetime {
  /** The seconds from 1970 to this reading of the clock, were it in Greenwich. */
  private readonly reading: number;

  constructor(...args: Arguments) {
    const [year, month, day, hour = 0, minute = 0, second = 0] = FIELDS.bind(args);
    this.reading = Date.UTC(year, month - 1, day, hour, minute, second) / 1000;
  }

  private static at(reading: number): datetime {
    return Object.assign(Object.create(this.prototype), { reading });
  }

  static fromtimestamp(seconds: number): datetime {
    return this.at(seconds - 60 * localtime(seconds).getTimezoneOffset());
  }

  static now(): datetime {
    return this.fromtimestamp(time());
  }

  static strptime(text: string, template: string): datetime {
    const pattern = template.replace(/%(.)|\W/g, (found, letter) => {
      if (letter === undefined) return `\\${found}`;
      if (!DIRECTIVES.includes(letter)) unsupported(`${found} in strptime`);
      return `(?<${letter}>\\d{${letter === 'Y' ? '4' : '1,2'}})`;
    });
    const found = new RegExp(`^${pattern}$`).exec(text)?.groups ?? {};
    const fields = [1900, 1, 1, 0, 0, 0].map((usual, i) => Number(found[DIRECTIVES[i]] ?? usual));
    const made = new this(...fields);
    if (Object.keys(found).length > 0 && String(made.fields) === String(fields)) return made;
    throw new ValueError(`time data ${repr(text)} does not match format ${repr(template)}`);
  }

  private get fields(): number[] {
    return new Date(this.reading * 1000).toISOString().split(/\D/, 6).map(Number);
  }

  weekday(): number {
    return (new Date(this.reading * 1000).getUTCDay() + 6) % 7;
  }

  private get local(): Date {
    const [year, month, day, hour, minute, second] = this.fields;
    return new Date(year, month - 1, day, hour, minute, second);
  }

  timestamp(): number {
    return asFloat(this.local.getTime() / 1000 + (this.reading % 1));
  }

  strftime(template: string): string {
    return strftime(template, this.local);
  }

  isoformat(sep = 'T'): string {
    return this.strftime(`%F${sep}%T`) + fraction(Math.floor((this.reading % 1) * 1e6));
  }

  __sub__(other: datetime | timedelta): datetime | timedelta {
    if (other instanceof datetime) return new timedelta(0, this.reading - other.reading);
    return datetime.at(this.reading - other.total_seconds());
  }

  __add__(other: timedelta): datetime {
    return datetime.at(this.reading + other.total_seconds());
  }

  __hash__(): number {
    return this.reading;
  }

  __eq__(other: unknown): boolean {
    return other instanceof datetime && this.reading === other.reading;
  }

  __lt__(other: datetime): boolean {
    return this.reading < other.reading;
  }

  __le__(other: datetime): boolean {
    return this.reading <= other.reading;
  }

  __format__(spec: string): string {
    return spec === '' ? this.__str__() : this.strftime(spec);
  }

  __str__(): string {
    return this.isoformat(' ');
  }

  static {
    define(named('datetime', this), { isoformat: 'sep=' });
    for (const [i, { name }] of FIELDS.parameters.entries()) {
      Object.defineProperty(this.prototype, name, {
        get() {
          return this.fields[i];
        },
      });
    }
  }
}
