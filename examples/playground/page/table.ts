import { disable, element, formatCount } from './dom.js';

export interface Table {
  title: string;
  columns: readonly string[];
  /** The first cell of a row is its name. */
  rows: readonly (readonly string[])[];
}

const PAGE_SIZE = 100;

function rowView([name, ...cells]: readonly string[]): HTMLElement {
  const header = element('th', '', name);
  header.scope = 'row';
  return element('tr', '', header, ...cells.map((cell) => element('td', '', cell)));
}

/** A table with a filter, which holds one page of rows at a time however many there are. */
export function tableView({ title, columns, rows }: Table): HTMLElement {
  const body = element('tbody', '');
  const head = element('thead', '', element('tr', '', ...columns.map((column) => element('th', '', column))));
  const table = Object.assign(element('table', '', head, body), { ariaLabel: title });
  const scroller = Object.assign(element('div', 'rows', table), { tabIndex: 0, role: 'region', ariaLabel: title });
  const filter = Object.assign(element('input', ''), { type: 'search', placeholder: 'Filter by name' });
  filter.ariaLabel = `Filter ${title.toLowerCase()} by name`;
  const range = Object.assign(element('p', 'note'), { role: 'status' });
  const [previous, next] = [element('button', '', 'Previous'), element('button', '', 'Next')];
  let [matches, start] = [rows, 0];

  function show(from: number): void {
    start = from;
    const end = Math.min(start + PAGE_SIZE, matches.length);
    body.replaceChildren(...matches.slice(start, end).map(rowView));
    scroller.scrollTop = 0;
    range.textContent = end
      ? `${formatCount(start + 1)}–${formatCount(end)} of ${formatCount(matches.length)}`
      : 'No name matches';
    previous.disabled = next.disabled = false;
    if (start === 0) disable(previous, scroller);
    if (end === matches.length) disable(next, scroller);
  }

  filter.addEventListener('input', () => {
    const wanted = filter.value.toLowerCase();
    matches = rows.filter(([name]) => name.toLowerCase().includes(wanted));
    show(0);
  });
  previous.addEventListener('click', () => show(start - PAGE_SIZE));
  next.addEventListener('click', () => show(start + PAGE_SIZE));
  show(0);

  const bar = element('div', 'bar', element('h4', '', title));
  if (rows.length > 10) bar.append(element('div', 'actions', range, filter));
  if (rows.length > PAGE_SIZE) bar.append(element('div', 'actions', previous, next));
  return element('div', 'table', bar, scroller);
}
