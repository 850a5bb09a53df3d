import { decode } from '@jridgewell/sourcemap-codec';
import { PortError, port } from 'tfjs-aten/port';
import type { Failure } from './failure.js';

export interface Translation {
  text: string;
  /** The line of Python that each line of `text` comes from. */
  pythonLines: number[];
  /** What could not be translated. */
  problems: Failure[];
}

const FILE = 'main.py';
const parser = {
  runtime: new URL('web-tree-sitter/web-tree-sitter.wasm', import.meta.url).href,
  grammar: new URL('tree-sitter-python/tree-sitter-python.wasm', import.meta.url).href,
};

/** A syntax error is sent too: thrown, it would end the worker at every half-written line. */
export async function translate(source: string, send: (result: Translation | Failure) => void): Promise<void> {
  try {
    const { files, diagnostics } = await port(FILE, { files: { [FILE]: source }, parser });
    const [{ text, mappings }] = files;
    send({
      text,
      pythonLines: decode(mappings).map(([segment]) => (segment?.[2] ?? 0) + 1),
      problems: diagnostics.map(({ line, message }) => ({ name: 'Not translated', message, line })),
    });
  } catch (error) {
    if (!(error instanceof PortError)) throw error;
    const [, line, message = error.message] = /^main\.py:(\d+): (.*)/s.exec(error.message) ?? [];
    send({ name: 'SyntaxError', message: message.replace(/^SyntaxError: /, ''), line: Number(line) || undefined });
  }
}
