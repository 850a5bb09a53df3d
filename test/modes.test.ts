// A mode sees ops, so a composite's body must compute by calling ops. This loads the source, to watch its primitives.
import { expect, test, vi } from 'vitest';
import { installPrimitives, prims } from '../src/at/core/index.js';
import { EVERY_CALL, Mode, modes } from '../src/at/dispatch/modes.js';
import { at } from '../src/index.js';
import { groupByOp, readCases, recordingsIn } from './cases.js';
import { runCase } from './replay/run.js';

vi.mock('#at', () => import('../src/index.js'));

test('modes run outermost first, whatever order they were imported in', () => {
  const names = modes.map(({ name }) => name);
  expect(names.filter((name) => /legacy|names|autocast|vmap/.test(name))).toEqual([
    'legacy',
    'names',
    'autocast',
    'vmap',
  ]);
});

test('no composite calls a primitive itself', () => {
  at.set_warning_handler(() => {});
  const running = [];
  const offences = new Set();
  const watched = Object.entries(prims).map(([name, primitive]) => [
    name,
    (...args) => {
      const isInKernel = running.some(({ definition }) => definition.backward !== undefined);
      // These two also make constants, and read values for a check.
      if (running.length > 0 && !isInKernel && name !== 'copy' && name !== 'iota')
        offences.add(`${running.at(-1).name}: ${name}`);
      return primitive(...args);
    },
  ]);
  installPrimitives(Object.fromEntries(watched));
  const watcher = new Mode('meta', EVERY_CALL, ({ overload, args }, passOn) => {
    running.push(overload);
    try {
      return passOn(args);
    } finally {
      running.pop();
    }
  });
  const cases = recordingsIn('test/cases').flatMap((family) => readCases('test/cases', family));
  const failures = groupByOp(cases.filter(({ id }) => id.startsWith('plain'))).map(([, [first]]) => runCase(first));
  watcher.wakeOn(0);
  expect(failures.filter(Boolean)).toEqual([]);
  expect([...offences]).toEqual([]);
});
