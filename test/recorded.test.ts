import { statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { groupByOp, readCases, recordingsIn } from './cases.js';
import { checkDerivatives } from './replay/derivatives.js';
import { runCase } from './replay/run.js';

const folder = 'test/cases';
const families = recordingsIn(folder);

function expectNone(reports, total) {
  const failures = reports.filter(Boolean);
  const summary = `${failures.length} of ${total} cases fail\n\n${failures.slice(0, 4).join('\n\n')}\n\n`;
  expect(failures.length, summary).toBe(0);
}

describe.each(families)('%s', (family) => {
  const recorded = readCases(folder, family);

  test.each(groupByOp(recorded))('%s answers as PyTorch does', (_, cases) => {
    expectNone(
      cases.map((item) => runCase(item)?.report),
      cases.length,
    );
  });

  test.each(groupByOp(recorded.filter(({ order }) => order)))('%s agrees with finite differences', (_, cases) => {
    expectNone(cases.map(checkDerivatives), cases.length);
  });
});

test('the recordings stay under 5 MB', () => {
  const bytes = families.reduce((sum, family) => sum + statSync(`${folder}/${family}.jsonl.gz`).size, 0);
  expect(bytes).toBeLessThan(5e6);
});
