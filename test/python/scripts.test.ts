// Translates the programs in test/python/scripts. scripts/record/python_scripts.py recorded what Python prints.
import { readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { forgivingRounding, programsIn, translated } from './translate.js';

const FOLDER = 'test/python/scripts';

describe.each(readdirSync(FOLDER).filter((file) => file.endsWith('.py')))('%s', (file) => {
  it.each(programsIn(`${FOLDER}/${file}`))('$title', async ({ title, source, want }) => {
    const { printed, diagnostics, error } = await translated(`${file} ${title}`, source);
    expect(diagnostics).toEqual([]);
    if (error) throw error;
    // Only arithmetic in float32 may round otherwise.
    expect(/^(language|stdlib)/.test(file) ? printed : forgivingRounding(printed, want)).toBe(want);
  });
});
