/** Replays a folder of recorded cases in Chromium, on one tfjs backend. */
import { parseArgs } from 'node:util';
import { launch, probe, probeFiles, serve, visit } from '../test/browser/chromium.js';
import { readCases, recordingsIn } from '../test/cases.js';
import type { Case } from '../test/replay/format.js';
import type { Failure } from '../test/replay/run.js';

/** A page keeps every shader that it compiles, so each batch gets a new one. */
const BATCH = 400;

const { values: options } = parseArgs({
  options: {
    cases: { type: 'string', default: 'test/cases' },
    backend: { type: 'string', default: 'webgpu' },
    suite: { type: 'string', default: '.*' },
    op: { type: 'string', default: '.*' },
    every: { type: 'string', default: '1' },
  },
});
const [suites, ops] = [options.suite, options.op].map((pattern) => new RegExp(`^(?:${pattern})$`));

const site = await serve(await probeFiles());
const browser = await launch();
let renderer: string | undefined;

async function countFailures(cases: Case[]): Promise<number> {
  const { page, complaints } = await visit(browser, site.url);
  renderer = await probe(page, 'useBackend', options.backend);
  const outcomes = await probe<(Failure | null)[]>(page, 'replay', JSON.stringify(cases));
  await page.close();
  const reports = outcomes.flatMap((failure) => failure?.report ?? []);
  for (const report of [...reports, ...complaints]) console.log(`${report}\n`);
  if (reports.length + complaints.length > 0) process.exitCode = 1;
  return reports.length;
}

try {
  const chosen = recordingsIn(options.cases).filter((suite) => suites.test(suite));
  if (chosen.length === 0) throw new Error('No recording matches');
  for (const suite of chosen) {
    const matching = readCases(options.cases, suite).filter(({ op }) => ops.test(op));
    const cases = matching.filter((_, position) => position % Number(options.every) === 0);
    let passed = cases.length;
    for (let first = 0; first < cases.length; first += BATCH)
      passed -= await countFailures(cases.slice(first, first + BATCH));
    console.log(`${suite}: ${passed}/${cases.length} on ${options.backend}${renderer ? `, ${renderer}` : ''}`);
  }
} finally {
  await browser.close();
  site.close();
}
