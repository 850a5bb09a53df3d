/** Sends what a snippet prints to the page. */
import { format, formatTable } from './format.js';

export interface Printed {
  text: string;
  isWarning: boolean;
}

/** Past either limit the rest is dropped, so that an endless loop that prints cannot swamp the page. */
const MAX_PRINTS = 2000;
const MAX_CHARACTERS = 200_000;

export function captureConsole(send: (printed: Printed) => void): void {
  let [prints, room] = [0, MAX_CHARACTERS];
  const isFull = (): boolean => prints >= MAX_PRINTS || room < 0;
  const printer =
    (isWarning: boolean) =>
    (...values: unknown[]): void => {
      if (isFull()) return;
      const text = values.map((value) => format(value)).join(' ');
      send({ text: text.slice(0, room), isWarning });
      prints++;
      room -= text.length;
      if (isFull()) send({ text: 'The rest of the output is not shown.', isWarning: true });
    };
  const [log, warn] = [printer(false), printer(true)];
  const [counts, starts] = [new Map<string, number>(), new Map<string, number>()];
  const timeLog = (label = 'default'): void =>
    log(`${label}: ${(performance.now() - (starts.get(label) ?? NaN)).toFixed(1)} ms`);
  Object.assign(console, {
    log,
    info: log,
    debug: log,
    group: log,
    groupCollapsed: log,
    trace: log,
    warn,
    error: warn,
    dir: (value: unknown) => log(value),
    table: (rows: unknown, columns?: string[]) => log(formatTable(rows, columns)),
    assert: (holds: unknown, ...values: unknown[]) => void (holds || warn('Assertion failed:', ...values)),
    count: (label = 'default') => log(`${label}: ${counts.set(label, (counts.get(label) ?? 0) + 1).get(label)}`),
    countReset: (label = 'default') => void counts.delete(label),
    time: (label = 'default') => void starts.set(label, performance.now()),
    timeLog,
    timeEnd: timeLog,
  });
}
