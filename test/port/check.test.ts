import { chmodSync, readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { project } from './run.js';

// In the place of Python, a script hands over what PyTorch recorded for the model in MIGRATION.md.
const PYTHON = `#!/usr/bin/env node
import { copyFileSync } from 'node:fs';
const [target, module] = process.argv.slice(process.argv.indexOf('--') + 1);
if (module !== 'net') process.exit(1);
copyFileSync(${JSON.stringify(resolve('test/docs/recording.safetensors'))}, target);`;

const NET = `from torch import nn
def net(approximate="none"):
    return nn.Sequential(nn.Linear(4, 8), nn.GELU(approximate), nn.Linear(8, 2))`;

function check(file, model, python = 'python.mjs') {
  const { check, path } = project({ 'net.py': NET, 'other.py': NET, 'python.mjs': PYTHON });
  chmodSync(path('python.mjs'), 0o755);
  const result = check(file, '--model', model, '--inputs', 'torch.randn(3, 4)', '--python', path(python), '--json');
  expect(readdirSync(path('.')).sort()).toEqual(['net.py', 'other.py', 'python.mjs']);
  return { status: result.status, ...JSON.parse(result.stdout) };
}

describe('tfjs-aten check', () => {
  it('passes a model that matches, and names the first layer of one that does not', () => {
    expect(check('net.py', 'net()')).toMatchObject({ status: 0, first: null });
    expect(check('net.py', 'net(approximate="tanh")')).toMatchObject({ status: 1, first: { layer: '1' } });
  });

  it('says when Python is missing or fails', () => {
    expect(check('net.py', 'net()', 'none')).toMatchObject({ status: 1, error: expect.stringContaining('--python') });
    expect(check('other.py', 'net()').error).toContain('did not run in Python');
  });
});
