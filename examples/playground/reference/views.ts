import MarkdownIt from 'markdown-it';
import { element } from '../page/dom.js';
import { type Catalog, nameOf } from './catalog.js';
import type { Call, Entry } from './entry.js';

/** By default it writes HTML in a comment as text. */
const markdown = new MarkdownIt();
const ONE_LINE = 90;
const HEADINGS: Readonly<Record<Entry['kind'], string>> = {
  namespace: 'Namespaces',
  class: 'Classes',
  function: 'Functions',
  method: 'Methods',
  property: 'Properties',
  constant: 'Constants',
  type: 'Types',
};

const linkTo = (path: string, text = path): HTMLElement => Object.assign(element('a', '', text), { href: `#${path}` });

/** A row for each entry, with the first paragraph of its description. */
export function listView(entries: readonly Entry[], label: (path: string) => string): HTMLElement {
  const rows = entries.map(({ path, doc }) => {
    const innerHTML = markdown.renderInline(doc.replace(/^```\w*\n(.*)\n```$/, '`$1`').split('\n\n')[0]);
    return element('li', '', linkTo(path, label(path)), Object.assign(element('span', ''), { innerHTML }));
  });
  return element('ul', 'card entries', ...rows);
}

function callText(name: string, { parameters, keywords, result }: Call): string {
  const end = result ? `: ${result}` : '';
  const short = `${name}(${[...parameters, ...(keywords.length > 0 ? [`{ ${keywords.join(', ')} }`] : [])].join(', ')})${end}`;
  if (short.length <= ONE_LINE) return short;
  const named = keywords.length > 0 ? ['{', ...keywords.map((one) => `  ${one},`), '}'] : [];
  return `${name}(\n  ${[...parameters.map((one) => `${one},`), ...named].join('\n  ')}\n)${end}`;
}

function signatureView(text: string, catalog: Catalog): HTMLElement {
  const parts = text.split(/\b([A-Z]\w*)\b/).map((part) => {
    const type = catalog.typeNamed(part);
    return type ? linkTo(type.path, part) : part;
  });
  return element('pre', 'card signature', ...parts);
}

export function membersView(path: string, catalog: Catalog): HTMLElement[] {
  const members = catalog.membersOf(path);
  return Object.entries(HEADINGS).flatMap(([kind, heading]) => {
    const ofKind = members.filter((member) => member.kind === kind);
    return ofKind.length > 0 ? [element('h2', '', heading), listView(ofKind, nameOf)] : [];
  });
}

export function entryView({ path, kind, doc, calls = [], type, bases = [] }: Entry, catalog: Catalog): HTMLElement[] {
  const parts = path.split('.');
  const name = nameOf(path);
  const trail = parts.slice(0, -1).flatMap((part, i) => [linkTo(parts.slice(0, i + 1).join('.'), part), '.']);
  const signatures = type
    ? [`${name}${kind === 'type' ? ' =' : ':'} ${type}`]
    : calls.map((call) => callText(kind === 'class' ? `new ${name}` : name, call));
  const inherited = bases.flatMap((base, i) => [i > 0 ? ', ' : 'It also has the members of ', linkTo(base)]);
  return [
    element('h1', '', ...trail, name),
    element('p', 'note', kind),
    Object.assign(element('div', 'doc'), { innerHTML: markdown.render(doc) }),
    ...signatures.map((text) => signatureView(text, catalog)),
    ...(bases.length > 0 ? [element('p', 'doc', ...inherited, '.')] : []),
    ...membersView(path, catalog),
  ];
}

export function overview(catalog: Catalog): HTMLElement[] {
  const introduction = `Names, arguments and errors are PyTorch's, so its documentation applies too. \`torch.nn.Linear\` is \`at.nn.Linear\`.

Arguments go in order, or by name in a last object: \`x.sum(1, true)\` or \`x.sum({ dim: 1, keepdim: true })\`. A signature shows in
braces those that Python takes only by name.`;
  const starts = ['at.Tensor', 'at.nn', 'at.nn.functional', 'at.optim', 'at.utils.data', 'at.load'];
  return [
    element('h1', '', 'Reference'),
    Object.assign(element('div', 'doc'), { innerHTML: markdown.render(introduction) }),
    element('p', 'doc', ...starts.flatMap((path, i) => [i > 0 ? ' · ' : 'Start with ', linkTo(path)])),
    ...membersView('', catalog),
  ];
}
