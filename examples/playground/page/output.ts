import type { Failure } from '../tasks/failure.js';
import { button, byId, disable, element, failureView } from './dom.js';
import { ENDINGS, Runner } from './runner.js';

/** Runs TypeScript, and shows what it prints. It fills the element `name-stage`. */
export class Output {
  readonly stopButton: HTMLButtonElement;
  private readonly printed = element('div', 'printed');
  private readonly failure = Object.assign(element('div', ''), { role: 'alert' });
  private readonly status = Object.assign(element('p', 'note'), { role: 'status' });
  private readonly scroller = element('div', 'scroller', this.printed, this.failure);
  private readonly runner: Runner<'snippet'>;

  /** `locate` marks a failure's line in the code, and gives the failure to show. */
  constructor(name: string, locate: (failure: Failure) => Failure) {
    Object.assign(this.scroller, { id: `${name}-output`, role: 'region', ariaLabel: 'Output', tabIndex: 0 });
    [this.printed.id, this.failure.id, this.status.id] = [`${name}-printed`, `${name}-failure`, `${name}-status`];
    Object.assign(byId(`${name}-stage`), { className: 'stage' }).append(this.scroller, this.status);
    this.stopButton = Object.assign(
      button('Stop', () => this.runner.stop()),
      { id: `${name}-stop`, disabled: true },
    );
    this.runner = new Runner('snippet', {
      // Wrapping would break up a matrix's rows, so only single lines wrap.
      onUpdate: ({ text, isWarning }) =>
        this.printed.append(element('pre', isWarning ? 'warning' : text.includes('\n') ? '' : 'wrapped', text)),
      onEnd: (outcome) => {
        disable(this.stopButton, byId(`${name}-run`));
        this.status.textContent = ENDINGS[outcome.kind];
        if (outcome.kind !== 'failed') return;
        this.failure.append(failureView(locate(outcome.failure)));
        this.scroller.scrollTop = this.scroller.scrollHeight;
      },
    });
  }

  /** Ends the last run, so that the next gets a new worker, with no seed or global left over. */
  clear(status: string): void {
    this.runner.stop();
    for (const old of [this.printed, this.failure]) old.replaceChildren();
    this.status.textContent = status;
  }

  run(source: string): void {
    this.clear('Running…');
    this.runner.start(source);
    this.stopButton.disabled = false;
  }

  reveal(): void {
    this.scroller.scrollIntoView({ block: 'nearest' });
  }
}
