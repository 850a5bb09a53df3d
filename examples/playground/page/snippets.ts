import { byId, disable, element, failureView } from './dom.js';
import { EXAMPLES } from './examples.js';
import { highlight } from './highlight.js';
import { ENDINGS, Runner } from './runner.js';

const source = byId<HTMLTextAreaElement>('source');
const stop = byId<HTMLButtonElement>('snippet-stop');
const [coloured, printed, failure] = [byId('coloured'), byId('printed'), byId('snippet-failure')];
const status = byId('snippet-status');

/** Each example as the user left it, so that looking at another loses no edit. */
const drafts = { ...EXAMPLES };
let current = '';

const runner = new Runner('snippet', {
  onUpdate({ text, isWarning }) {
    // Wrapping would break up a matrix's rows, so only single lines wrap.
    printed.append(element('pre', isWarning ? 'warning' : text.includes('\n') ? '' : 'wrapped', text));
  },
  onEnd(outcome) {
    // The next run gets a new worker, with no seed or global left over.
    runner.stop();
    disable(stop, byId('run'));
    status.textContent = ENDINGS[outcome.kind];
    if (outcome.kind !== 'failed') return;
    failure.append(failureView(outcome.failure));
    byId('snippet-output').scrollTop = byId('snippet-output').scrollHeight;
    if (outcome.failure.line) coloured.children[outcome.failure.line - 1]?.classList.add('raised');
  },
});

/** The textarea's own text is transparent, and lies over this copy. */
function paint(): void {
  coloured.replaceChildren(...source.value.split('\n').map(highlight));
}

function run(): void {
  runner.start(source.value);
  paint();
  for (const old of [printed, failure]) old.replaceChildren();
  stop.disabled = false;
  status.textContent = 'Running…';
}

function open(title: string): void {
  current = title;
  source.value = drafts[title];
  for (const chip of byId('examples').children) chip.ariaPressed = String(chip.textContent === title);
  run();
}

for (const title of Object.keys(EXAMPLES)) {
  const chip = element('button', '', title);
  chip.addEventListener('click', () => open(title));
  byId('examples').append(chip);
}
source.addEventListener('input', () => {
  drafts[current] = source.value;
  paint();
});
source.addEventListener('keydown', (event) => {
  if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  run();
});
byId('run').addEventListener('click', run);
stop.addEventListener('click', () => runner.stop());
open(Object.keys(EXAMPLES)[0]);
