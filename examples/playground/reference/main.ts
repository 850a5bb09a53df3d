import { byId, element, formatCount } from '../page/dom.js';
import { Catalog } from './catalog.js';
import { entryView, listView, overview } from './views.js';

const MAX_RESULTS = 50;

const query = byId<HTMLInputElement>('query');
const [status, results, article] = ['search-status', 'results', 'entry'].map((id) => byId(id));
const catalog = new Catalog(await (await fetch(new URL('./generated/entries.json', import.meta.url))).json());

function search(): void {
  const isSearching = query.value.trim() !== '';
  const found = isSearching ? catalog.search(query.value) : [];
  article.hidden = isSearching;
  results.replaceChildren(...(found.length > 0 ? [listView(found.slice(0, MAX_RESULTS), String)] : []));
  const count = found.length > MAX_RESULTS ? `The best ${MAX_RESULTS} of ${formatCount(found.length)}` : found.length;
  status.textContent = !isSearching
    ? ''
    : found.length === 0
      ? 'Nothing matches'
      : `${count} ${found.length === 1 ? 'match' : 'matches'}`;
}

function showEntry(): void {
  const path = location.hash.slice(1);
  const entry = catalog.byPath.get(path);
  const missing = path && !entry ? [element('p', 'doc', `Nothing is named ${path}.`)] : [];
  article.replaceChildren(...missing, ...(entry ? entryView(entry, catalog) : overview(catalog)));
  document.title = `${entry ? `${path} · ` : ''}tfjs-aten reference`;
  scrollTo({ top: 0, behavior: 'instant' });
}

function endSearch(): void {
  query.value = '';
  search();
}

query.addEventListener('input', search);
byId('search').addEventListener('submit', (event) => {
  event.preventDefault();
  results.querySelector('a')?.click();
});
// A result may be the entry that is open already, and then the address does not change.
results.addEventListener('click', ({ target, ctrlKey, metaKey }) => {
  if (target instanceof HTMLAnchorElement && target.hash === location.hash && !ctrlKey && !metaKey) endSearch();
});
addEventListener('hashchange', () => {
  endSearch();
  showEntry();
});
addEventListener('keydown', (event) => {
  if (event.key !== '/' || event.target === query) return;
  event.preventDefault();
  query.focus();
});
showEntry();
search();
