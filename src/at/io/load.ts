import type { StateDict } from '../nn/state.js';
import { identify } from './format.js';
import { Refusal } from './refusal.js';
import { readSafetensors } from './safetensors.js';
import { type FileSource, withSource } from './source.js';

/** Reads a checkpoint. */
export function load<Content = StateDict>(f: FileSource): Promise<Content> {
  return withSource(f, async (source) => {
    const { format } = await identify(source);
    if (format !== 'safetensors') throw new Refusal(`it is in the ${format} format, and only safetensors is read.`);
    const contents = await readSafetensors(source);
    await contents.fill();
    return contents.value as Content;
  });
}
