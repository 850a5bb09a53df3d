// Saves a copy of each recorded file, and a training run of our own, for scripts/record/round_trip.py to open.
import { join } from 'node:path';
import { at } from '#at';
import { fixtures, writeFixtures } from './fixtures.js';
import { interruptedRun } from './resuming.js';

const folder = process.argv[2];
writeFixtures(folder);
at.manual_seed(0);
for (const { name, run } of fixtures.filter(({ refused }) => !refused)) {
  const path = join(folder, name);
  const value = run ? await interruptedRun(run) : await at.load(path);
  await at.save(value, `${path}.pt`);
  if (name.endsWith('.safetensors')) await at.save(value, path, { metadata: { note: 'é' } });
}
