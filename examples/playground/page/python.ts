import type { Failure } from '../tasks/failure.js';
import type { Translation } from '../tasks/translate.js';
import { byId, copy, element, failureView } from './dom.js';
import { Editor } from './editor.js';
import { PYTHON_EXAMPLES } from './examples.js';
import { highlight, markLine } from './highlight.js';
import { Output } from './output.js';
import { Runner } from './runner.js';

/** How long the typing must pause before it is translated. */
const PAUSE_MS = 250;

const [view, status, problems] = ['translated', 'translation-status', 'translation-failure'].map((id) => byId(id));

let [latest, translating] = ['', null as string | null];
let [shown, running]: (Translation | null)[] = [null, null];
/** The Python for which the user asked a run, until its translation is there. */
let wanted: string | null = null;
let timer: ReturnType<typeof setTimeout> | undefined;

const output = new Output('python', (failure) => {
  const line = running?.pythonLines[(failure.line ?? 0) - 1];
  if (running?.text === shown?.text) markLine(view, failure.line);
  editor.markLine(line);
  return { ...failure, line };
});

function show(result: Translation | Failure): void {
  shown = 'text' in result ? result : null;
  const failures = shown?.problems ?? [result as Failure];
  view.replaceChildren(element('div', '', highlight(shown?.text ?? '', 'typescript')));
  problems.replaceChildren(...failures.map(failureView));
  for (const { line } of failures) editor.markLine(line, false);
  status.textContent = !shown ? 'Not translated' : failures.length > 0 ? 'Translated in part' : 'Translated';
  if (wanted === latest) {
    running = shown;
    if (shown) output.run(shown.text);
    else output.clear('Failed');
  }
  wanted = null;
}

/** One request at a time, since stopping the worker would mean loading the translator again. */
function translate(): void {
  clearTimeout(timer);
  if (translating !== null) return;
  translating = latest;
  translator.start(latest);
}

const translator = new Runner('translate', {
  onUpdate(result) {
    if (translating === latest) show(result);
  },
  onEnd(outcome) {
    const isStale = translating !== latest;
    translating = null;
    if (isStale) translate();
    else if (outcome.kind === 'failed') show(outcome.failure);
  },
});

const editor: Editor = new Editor({
  name: 'python',
  language: 'python',
  samples: PYTHON_EXAMPLES,
  output,
  run(source) {
    wanted = source;
    output.clear('Translating…');
    translate();
  },
  onChange(source) {
    if (wanted !== null) output.clear('Press Run to run this code');
    [latest, wanted] = [source, null];
    status.textContent = 'Translating…';
    clearTimeout(timer);
    timer = setTimeout(translate, PAUSE_MS);
  },
});
editor.start();

byId('copy-translation').addEventListener('click', async () => {
  if (shown)
    status.textContent = (await copy(shown.text)) ? 'Copied' : 'The browser did not allow it. Select the text instead.';
});
