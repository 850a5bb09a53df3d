import { button, byId, copy, element } from './dom.js';
import { Drafts } from './drafts.js';
import { type Language, highlight, markLine } from './highlight.js';
import type { Output } from './output.js';

interface Setup {
  /** It fills the elements `name-bar` and `name-editor`, and a link has its code in `#name=…`. */
  name: string;
  language: Language;
  samples: Readonly<Record<string, string>>;
  output: Output;
  run(source: string): void;
  onChange?(source: string): void;
}

/** An editor with a tab for each sample. Only an unchanged sample runs by itself: all other code waits for Run. */
export class Editor {
  private readonly drafts: Drafts;
  private readonly source = element('textarea', '');
  private readonly coloured = Object.assign(element('div', ''), { ariaHidden: 'true' });
  private readonly tabs = Object.assign(element('div', 'chips'), { role: 'group', ariaLabel: 'Examples' });
  private readonly link = Object.assign(element('input', 'link'), { readOnly: true, ariaLabel: 'Link to this code' });
  private readonly warning = element(
    'p',
    'note link',
    'This browser cannot keep your draft. Copy it or share it before you leave.',
  );
  private readonly reset = button('', () => this.resetOrUndo());
  private readonly share = button('', () => void this.makeLink());
  private readonly view: HTMLElement;
  private title = '';
  /** What the last reset took away, until something else changes. */
  private undone: [title: string, text: string] | null = null;

  constructor(private readonly setup: Setup) {
    const { name, language, samples, output } = setup;
    this.drafts = new Drafts(`tfjs-aten ${name}`, samples);
    const ariaLabel = language === 'python' ? 'Python' : 'Code';
    Object.assign(this.source, {
      id: `${name}-source`,
      ariaLabel,
      wrap: 'off',
      spellcheck: false,
      autocapitalize: 'off',
    });
    this.view = Object.assign(byId(`${name}-editor`), { className: 'editor' });
    this.view.append(element('div', '', this.coloured, this.source));
    const run = button('Run', () => this.run());
    Object.assign(run, { id: `${name}-run`, className: 'primary', ariaKeyShortcuts: 'Control+Enter Meta+Enter' });
    run.append(Object.assign(element('kbd', '', 'Ctrl ↵'), { ariaHidden: 'true' }));
    this.warning.hidden = true;
    const actions = element('div', 'actions', this.reset, this.share, run, output.stopButton);
    byId(`${name}-bar`).append(this.tabs, actions, this.link, this.warning);
    this.source.addEventListener('input', () => {
      this.undone = null;
      this.warning.hidden = this.drafts.set(this.title, this.source.value);
      this.changed();
    });
    this.source.addEventListener('keydown', (event) => {
      if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      this.run();
    });
  }

  /** Opens the code in the page's address, or else what was open last. */
  start(): void {
    addEventListener('hashchange', () => this.openLink());
    if (!this.openLink()) this.open(this.drafts.current);
  }

  /** With `isShown` false the code stays where it is, as it should while the user types. */
  markLine(line: number | undefined, isShown = true): void {
    markLine(this.view, line, isShown);
  }

  private openLink(): boolean {
    const shared = new URLSearchParams(location.hash.slice(1)).get(this.setup.name);
    if (shared === null) return false;
    this.open(this.drafts.addShared(shared));
    // It is a draft now, which a reload should not bring back in its first form.
    history.replaceState(null, '', location.pathname + location.search);
    this.view.closest('section')?.scrollIntoView();
    return true;
  }

  private open(title: string, undone: Editor['undone'] = null): void {
    [this.title, this.drafts.current, this.undone] = [title, title, undone];
    this.source.value = this.drafts.get(title);
    const titles = this.drafts.titles();
    if (String(titles) !== String(Array.from(this.tabs.children, (tab) => tab.textContent)))
      this.tabs.replaceChildren(...titles.map((one) => button(one, () => this.open(one))));
    for (const tab of this.tabs.children) tab.ariaPressed = String(tab.textContent === title);
    this.changed();
    if (this.source.value === this.drafts.samples[title]) this.setup.run(this.source.value);
    else this.setup.output.clear('Press Run to run this code');
  }

  private changed(): void {
    const sample = this.drafts.samples[this.title];
    this.paint();
    this.reset.textContent = this.undone ? 'Undo' : sample === undefined ? 'Discard' : 'Back to the sample';
    this.reset.hidden = !this.undone && this.source.value === sample;
    this.share.textContent = 'Share';
    this.link.hidden = true;
    this.setup.onChange?.(this.source.value);
  }

  /** The textarea's own text is transparent, and lies over this copy. */
  private paint(): void {
    this.coloured.replaceChildren(highlight(this.source.value, this.setup.language));
  }

  private run(): void {
    this.paint();
    this.setup.run(this.source.value);
    this.setup.output.reveal();
  }

  private resetOrUndo(): void {
    const { undone, title, source } = this;
    this.drafts.set(undone?.[0] ?? title, undone?.[1]);
    if (undone) this.open(undone[0]);
    else this.open(this.drafts.current, [title, source.value]);
  }

  private async makeLink(): Promise<void> {
    const hash = new URLSearchParams({ [this.setup.name]: this.source.value });
    Object.assign(this.link, { value: new URL(`#${hash}`, location.href).href, hidden: false }).select();
    if (await copy(this.link.value)) this.share.textContent = 'Link copied';
  }
}
