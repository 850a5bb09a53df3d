/** The last stage: Prettier lays the text out, and its line marks become a source map. */
import { type SourceMapSegment, encode } from '@jridgewell/sourcemap-codec';
import * as babel from 'prettier/plugins/babel';
import * as estree from 'prettier/plugins/estree';
import { format } from 'prettier/standalone';
import { LINE_MARK } from '../emit/index.js';

export interface Formatted {
  readonly text: string;
  /** The `mappings` of a source map, which lead from each line to the Python statement that it is part of. */
  readonly mappings: string;
}

const MARK = new RegExp(`\\s*${LINE_MARK}(\\d+)`, 'g');

export async function formatted(code: string): Promise<Formatted> {
  const laidOut = await format(code, {
    parser: 'babel-ts',
    plugins: [babel, estree],
    printWidth: 120,
    singleQuote: true,
  });
  const rows: string[] = [];
  const segments: SourceMapSegment[][] = [];
  let line = 1;
  for (const row of laidOut.split('\n')) {
    const bare = row.replace(MARK, (_, marked) => ((line = Number(marked)), ''));
    if (bare === '' && row !== '') continue;
    rows.push(bare);
    segments.push([[0, 0, line - 1, 0]]);
  }
  return { text: rows.join('\n'), mappings: encode(segments) };
}
