/** Python's `logging`: loggers, levels, handlers and formats. */
import {
  type Arguments,
  Dict,
  type Dynamic,
  Signature,
  ValueError,
  asTuple,
  def,
  isNone,
  named,
  splitArguments,
} from '../core/index.js';
import { percent, repr, str, strMethods, streams } from '../text/index.js';
import { open } from './io.js';
import { strftime } from './time.js';

const LEVELS = { NOTSET: 0, DEBUG: 10, INFO: 20, WARNING: 30, ERROR: 40, CRITICAL: 50 } as const;

export const { NOTSET, DEBUG, INFO, WARNING, WARNING: WARN, ERROR, CRITICAL } = LEVELS;

export function getLevelName(level: number | string): Dynamic {
  const found = Object.entries(LEVELS).find((pair) => pair.includes(level as never));
  return found?.[typeof level === 'string' ? 1 : 0] ?? `Level ${level}`;
}

function levelOf(level: number | string): number {
  if (typeof level === 'string' && !(level in LEVELS)) throw new ValueError(`Unknown level: ${repr(level)}`);
  return typeof level === 'string' ? getLevelName(level) : level;
}

export class LogRecord {
  readonly levelname: string;

  constructor(
    readonly name: string,
    readonly levelno: number,
    readonly message: string,
  ) {
    this.levelname = getLevelName(levelno);
  }

  getMessage(): string {
    return this.message;
  }
}

const FORMATTER = new Signature('Formatter', 'fmt=, datefmt=, style=');

export class Formatter {
  private readonly templates: (string | null | undefined)[];

  constructor(...args: Arguments) {
    this.templates = FORMATTER.bind(args);
  }

  format(record: LogRecord): string {
    const [[template, dates, style], now] = [this.templates, new Date()];
    const asctime = strftime(dates ?? `%F %T,${percent('%03d', now.getMilliseconds())}`, now);
    if (isNone(template)) return record.message;
    return (style === '{' ? strMethods.format_map : percent)(template, new Dict(Object.entries(record), { asctime }));
  }
}

export class Handler {
  level: number = NOTSET;
  formatter: Formatter | null = null;
  name: string | null = null;

  set_name(name: string): void {
    this.name = name;
  }

  setLevel(level: number | string): void {
    this.level = levelOf(level);
  }

  setFormatter(formatter: Formatter): void {
    this.formatter = formatter;
  }

  format(record: LogRecord): string {
    return (this.formatter ?? new Formatter()).format(record);
  }

  emit(_record: LogRecord): void {}

  flush(): void {}

  close(): void {}
}

export class StreamHandler extends Handler {
  readonly stream: Dynamic;

  constructor(...args: Arguments) {
    super();
    [this.stream] = new Signature('StreamHandler', 'stream=').bind(args);
  }

  override emit(record: LogRecord): void {
    (this.stream ?? streams.stderr).write(`${this.format(record)}\n`);
  }
}

export class FileHandler extends StreamHandler {
  constructor(...args: Arguments) {
    const [filename, mode = 'a', encoding] = new Signature('FileHandler', 'filename, mode=, encoding=').bind(args);
    super(open(filename, mode, { encoding }));
  }

  override close(): void {
    this.stream.close();
  }
}

export { Handler as NullHandler };

export class Logger {
  level: number = NOTSET;
  propagate = true;
  disabled = false;
  handlers: Handler[] = [];

  constructor(readonly name: string) {}

  get parent(): Logger | null {
    return this === root ? null : getLogger(this.name.split('.').slice(0, -1).join('.'));
  }

  private get reachedHandlers(): Handler[] {
    return [...this.handlers, ...((this.propagate && this.parent?.reachedHandlers) || [])];
  }

  setLevel(level: number | string): void {
    this.level = levelOf(level);
  }

  getEffectiveLevel(): number {
    return this.level || (this.parent?.getEffectiveLevel() ?? NOTSET);
  }

  isEnabledFor(level: number): boolean {
    return !this.disabled && level >= this.getEffectiveLevel();
  }

  addHandler(handler: Handler): void {
    if (!this.handlers.includes(handler)) this.handlers.push(handler);
  }

  removeHandler(handler: Handler): void {
    this.handlers = this.handlers.filter((one) => one !== handler);
  }

  hasHandlers(): boolean {
    return this.reachedHandlers.length > 0;
  }

  log(level: number, message: unknown, ...args: Arguments): void {
    if (!this.isEnabledFor(level)) return;
    const [values] = splitArguments(args);
    const filling = values.length === 1 && values[0] instanceof Map ? values[0] : asTuple(values);
    const record = new LogRecord(this.name, level, values.length > 0 ? percent(str(message), filling) : str(message));
    for (const handler of this.hasHandlers() ? this.reachedHandlers : [lastResort]) {
      if (level >= handler.level) handler.emit(record);
    }
  }

  private at(level: number): (message: unknown, ...args: Arguments) => void {
    return (message, ...args) => this.log(level, message, ...args);
  }

  readonly debug = this.at(DEBUG);
  readonly info = this.at(INFO);
  readonly warning = this.at(WARNING);
  readonly warn = this.warning;
  readonly error = this.at(ERROR);
  readonly exception = this.error;
  readonly critical = this.at(CRITICAL);

  __deepcopy__(): this {
    return this;
  }
}
named('Logger', Logger);

const lastResort = Object.assign(new StreamHandler(), { level: WARNING });
export const root: Logger = Object.assign(new Logger('root'), { level: WARNING });
const loggers = new Dict<string, Logger>({ '': root, root });

export const getLogger = def(
  'getLogger(name=)',
  (name?: string | null): Logger => loggers.setdefault(name ?? '', new Logger(name ?? '')),
);

export const basicConfig = def(
  'basicConfig(*, level=, format=, datefmt=, stream=, filename=, filemode=, handlers=, force=)',
  (
    level?: number | string,
    format?: string,
    datefmt?: string,
    stream?: Dynamic,
    filename?: Dynamic,
    filemode?: string,
    handlers?: Handler[],
    force = false,
  ): void => {
    if (root.hasHandlers() && !force) return;
    root.handlers = handlers
      ? [...handlers]
      : [isNone(filename) ? new StreamHandler(stream) : new FileHandler(filename, filemode)];
    for (const handler of root.handlers)
      handler.formatter ??= new Formatter(format ?? '%(levelname)s:%(name)s:%(message)s', datefmt);
    if (!isNone(level)) root.setLevel(level);
  },
);

const onRoot =
  (level: number) =>
  (message: unknown, ...args: Arguments): void => {
    basicConfig();
    root.log(level, message, ...args);
  };

export const debug = onRoot(DEBUG);
export const info = onRoot(INFO);
export const warning = onRoot(WARNING);
export const error = onRoot(ERROR);
export const critical = onRoot(CRITICAL);
