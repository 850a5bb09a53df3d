import { element } from './dom.js';

const KEYWORDS =
  'async|await|catch|class|const|else|extends|false|for|from|function|if|import|let|new|null|of|return|this|throw|true|try|while';

/** Each group's name is a CSS class. The last takes whatever the others leave. */
const TOKEN = new RegExp(
  [
    String.raw`(?<comment>//.*)`,
    String.raw`(?<string>'[^']*'|"[^"]*"|\x60[^\x60]*\x60)`,
    String.raw`(?<keyword>(?:${KEYWORDS})\b)`,
    String.raw`(?<number>\d[\d._]*(?:e-?\d+)?)`,
    String.raw`(?<call>\w+(?=[(\x60]))`,
    String.raw`\w+|\s+|.`,
  ].join('|'),
  'gu',
);

/** One line of JavaScript, coloured. */
export function highlight(line: string): HTMLElement {
  const view = element('div', 'line');
  for (const { 0: text, groups = {} } of line.matchAll(TOKEN)) {
    const kind = Object.keys(groups).find((name) => groups[name]);
    view.append(kind ? element('span', kind, text) : text);
  }
  return view;
}
