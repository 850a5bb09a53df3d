import { element } from './dom.js';

export type Language = 'typescript' | 'python';

/** Each group's name is a CSS class. The last takes whatever the others leave. */
function tokens(comment: string, keywords: string): RegExp {
  const kinds = [
    `(?<comment>${comment})`,
    String.raw`(?<string>'[^']*'|"[^"]*"|\x60[^\x60]*\x60)`,
    String.raw`(?<keyword>(?:${keywords.replaceAll(' ', '|')})\b)`,
    String.raw`(?<number>\d[\d._]*(?:e-?\d+)?)`,
    String.raw`(?<call>\w+(?=[(\x60]))`,
    String.raw`\w+|\s+|.`,
  ];
  return new RegExp(kinds.join('|'), 'gu');
}

const TOKENS: Record<Language, RegExp> = {
  typescript: tokens(
    String.raw`//.*|^\s*/?\*.*`,
    'as async await catch class const declare else export extends false for from function if import let new null of ' +
      'return static this throw true try type while',
  ),
  python: tokens(
    '#.*',
    'False None True and as assert class def elif else except for from if import in is lambda not or raise return ' +
      'self try while with yield',
  ),
};

/** Source code, coloured, with an element for each line. */
export function highlight(source: string, language: Language): HTMLElement {
  const view = element('pre', '');
  for (const line of source.split('\n')) {
    const row = view.appendChild(element('div', 'line'));
    for (const { 0: text, groups = {} } of line.matchAll(TOKENS[language])) {
      const kind = Object.keys(groups).find((name) => groups[name]);
      row.append(kind ? element('span', kind, text) : text);
    }
  }
  return view;
}

/** Marks a line of the code in `scroller`, and brings it into view there. */
export function markLine(scroller: HTMLElement, line: number | undefined, isShown = true): void {
  const row = scroller.querySelectorAll<HTMLElement>('.line')[(line ?? 0) - 1];
  row?.classList.add('raised');
  if (row && isShown) scroller.scrollTop = row.offsetTop - scroller.clientHeight / 2;
}
