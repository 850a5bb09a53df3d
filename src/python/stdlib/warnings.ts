/** Python's `warnings`. A warning is shown once for each text, and without its line. */
import { set_warning_handler } from '../../index.js';
import { type Dynamic, UserWarning, Warning, def } from '../core/index.js';
import { str, streams } from '../text/index.js';
import { IGNORECASE, match } from './re.js';
import { Manager } from './support/manager.js';
import { SimpleNamespace } from './types.js';

interface Filter {
  readonly action: string;
  readonly message: string;
  readonly category: Dynamic;
}

interface State {
  readonly filters: Filter[];
  readonly shown: Set<string>;
  /** Where warnings go in place of the error stream. */
  readonly log: SimpleNamespace[] | null;
}

let state: State = { filters: [], shown: new Set(), log: null };

export const warn = def(
  'warn(message, category=, stacklevel=, source=, *, skip_file_prefixes=)',
  (message: Dynamic, category?: Dynamic): void => {
    const warning: Error = message instanceof Warning ? message : new (category ?? UserWarning)(message);
    const applies = (filter: Filter) =>
      warning instanceof filter.category && match(filter.message, str(warning), IGNORECASE);
    const action = state.filters.find(applies)?.action;
    if (action === 'error') throw warning;
    const line = `${warning.name}: ${str(warning)}\n`;
    if (action === 'ignore' || (action !== 'always' && state.shown.has(line))) return;
    state.shown.add(line);
    if (state.log === null) streams.stderr.write(line);
    else state.log.push(new SimpleNamespace({ message: warning, category: warning.constructor }));
  },
);

/** Once a program manages warnings, the tensor library's are among them. */
const takeOver = (): void => set_warning_handler((message) => warn(message));

export const filterwarnings = def(
  'filterwarnings(action, message=, category=, module=)',
  (action: string, message: string = '', category: Dynamic = Warning): void => {
    takeOver();
    state.filters.unshift({ action, message, category });
  },
);

export const simplefilter = def('simplefilter(action, category=)', (action: string, category?: Dynamic): void =>
  filterwarnings(action, '', category),
);

export const catch_warnings = def('catch_warnings(*, record=)', (record: boolean = false): Dynamic => {
  takeOver();
  const outer = state;
  return new Manager(
    () => (state = { filters: [...outer.filters], shown: new Set(), log: record ? [] : outer.log }).log,
    () => void (state = outer),
  );
});
