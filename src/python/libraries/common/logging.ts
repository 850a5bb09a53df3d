/** The `logging` module of transformers and diffusers: Python's, with messages that are given only once. */
import { type Arguments, def } from '../../core/index.js';
import { ERROR, INFO, type Logger, WARNING, getLogger } from '../../stdlib/logging.js';

type Say = (message: unknown, ...args: Arguments) => void;
type LibraryLogger = Logger & Record<'info_once' | 'warning_once' | 'warning_advice', Say>;

const said = new Set<unknown>();

const once =
  (say: Say): Say =>
  (message, ...args) => {
    if (!said.has(message)) say(message, ...args);
    said.add(message);
  };

export const get_logger = def('get_logger(name=)', (name?: string): LibraryLogger => {
  const plain = getLogger(name ?? 'transformers');
  return Object.assign(plain, {
    info_once: once(plain.info),
    warning_once: once(plain.warning),
    warning_advice: plain.warning,
  });
});

/** Each library has its logger, but their stand-ins share this one. */
export const logger = get_logger();

export function set_verbosity(level: number): void {
  for (const library of ['transformers', 'diffusers']) getLogger(library).setLevel(level);
}

export const set_verbosity_error = (): void => set_verbosity(ERROR);
export const set_verbosity_warning = (): void => set_verbosity(WARNING);
export const set_verbosity_info = (): void => set_verbosity(INFO);
