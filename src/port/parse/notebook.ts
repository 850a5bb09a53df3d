import { BadSyntax } from '../problems.js';

interface Cell {
  readonly cell_type: string;
  readonly source: string | readonly string[];
}

const commented = (text: string): string => text.replace(/^/gm, '# ');

/** IPython's `%` and `!` commands are no Python, and a cell under any `%%` but a timer is in another language. */
function cellAsPython({ cell_type, source }: Cell): string {
  const text = [source].flat().join('').trimEnd();
  if (cell_type !== 'code' || /^%%(?!time|capture)/.test(text)) return commented(text);
  return text.replace(/^([ \t]*)%time(?:it)? (?!-)/gm, '$1').replace(/^([ \t]*)([%!][%a-z].*)/gm, '$1pass  # $2');
}

/** A Jupyter notebook's cells as one script, with its prose as comments. */
export function notebookAsScript(json: string): string {
  try {
    return `${(JSON.parse(json).cells as Cell[]).map(cellAsPython).join('\n\n')}\n`;
  } catch {
    throw new BadSyntax(1, 'this is not a Jupyter notebook of format 4');
  }
}
