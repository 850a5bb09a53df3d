/** The first stage: Python's text to a tree. */
import { BadSyntax, PortError, describe } from '../problems.js';
import { notebookAsScript } from './notebook.js';
import { checkPlacement } from './placement.js';
import { readFile } from './statements.js';
import { type ParserFiles, loadSyntaxReader } from './syntax.js';
import type { ParsedFile } from './tree.js';

export type { ParserFiles };
export type * from './tree.js';
export * from './walk.js';

/** Reads a file's text. Its name says whether it is a notebook, and goes in errors. */
export type Parse = (text: string, file: string) => ParsedFile;

export async function loadParser(files?: ParserFiles): Promise<Parse> {
  const readSyntax = await loadSyntaxReader(files);
  return (text, file) => {
    try {
      const bare = text.replace(/^\ufeff/, '');
      const script = file.endsWith('.ipynb') ? notebookAsScript(bare) : bare;
      const parsed = readFile(readSyntax(script.replace(/\r\n?/g, '\n')));
      checkPlacement(parsed.body);
      return parsed;
    } catch (error) {
      throw error instanceof BadSyntax
        ? new PortError(describe({ file, line: error.line, message: error.message }))
        : error;
    }
  };
}
