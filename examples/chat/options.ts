import { parseArgs } from 'node:util';
import { FORMATS, type Format } from './load.js';

export interface Options {
  model: string;
  format: Format;
  prompt: string | undefined;
  maxTokens: number;
  threads: number;
}

/** The command line, checked. */
export function readOptions(): Options {
  const { values } = parseArgs({
    options: {
      model: { type: 'string', default: 'HuggingFaceTB/SmolLM2-135M-Instruct' },
      dtype: { type: 'string', default: 'float32' },
      prompt: { type: 'string' },
      'max-tokens': { type: 'string', default: '256' },
      threads: { type: 'string', default: '1' },
    },
  });
  const format = FORMATS.find((name) => name === values.dtype);
  if (format === undefined) throw new Error(`--dtype must be one of ${FORMATS.join(', ')}, not ${values.dtype}.`);
  const [maxTokens, threads] = (['max-tokens', 'threads'] as const).map((name) => {
    if (!/^[1-9]\d*$/.test(values[name])) throw new Error(`--${name} must be a positive integer, not ${values[name]}.`);
    return Number(values[name]);
  });
  return { model: values.model, format, prompt: values.prompt, maxTokens, threads };
}
