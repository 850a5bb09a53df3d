import type { Backend } from '../tasks/backends.js';
import { byId, disable, failureView, formatBytes, formatCount } from './dom.js';
import { ENDINGS, Runner } from './runner.js';

const NOTES: Record<Backend, string> = {
  aten: 'Our own, on WebAssembly SIMD.',
  cpu: 'The plain JavaScript backend of tfjs.',
  wasm: 'The WebAssembly backend of tfjs.',
  webgl: 'Your GPU, once its shaders compile.',
  webgpu: 'Your GPU, once its shaders compile.',
};

const form = byId<HTMLFormElement>('gpt-form');
const stop = byId<HTMLButtonElement>('gpt-stop');
const [output, continuation, status] = [byId('gpt-output'), byId('continuation'), byId('gpt-status')];
const [rate, tokens, held] = [byId('rate'), byId('tokens'), byId('held')];

const field = (id: string): HTMLInputElement => byId(id);
const picked = (): HTMLInputElement => form.querySelector(':checked') as HTMLInputElement;

function setStatus(text: string): void {
  // Writing the same text again would have a screen reader repeat it.
  if (status.textContent !== text) status.textContent = text;
}

const runner = new Runner('generate', {
  onUpdate(progress) {
    const isAtEnd = output.scrollHeight - output.scrollTop - output.clientHeight < 8;
    continuation.append(progress.text);
    if (isAtEnd) output.scrollTop = output.scrollHeight;
    const speed = progress.tokensPerSecond;
    if (speed !== null) rate.textContent = speed < 10 ? speed.toFixed(1) : formatCount(speed);
    tokens.textContent = formatCount(progress.tokens);
    held.textContent = formatBytes(progress.heldBytes);
    setStatus('Writing…');
  },
  onEnd(outcome) {
    output.ariaBusy = 'false';
    disable(stop, byId('generate'));
    setStatus(ENDINGS[outcome.kind]);
    if (outcome.kind !== 'failed') return;
    byId('gpt-failure').append(failureView(outcome.failure));
    output.scrollTop = output.scrollHeight;
    if (outcome.failure.name === 'NotSupportedError') picked().classList.add('unavailable');
  },
});

function generate(): void {
  const [backend, prompt] = [picked().value as Backend, field('prompt').value];
  runner.start({
    backend,
    prompt,
    length: field('length').valueAsNumber,
    temperature: field('temperature').valueAsNumber,
    seed: field('seed').value === '' ? null : field('seed').valueAsNumber,
  });
  byId('echo').textContent = prompt;
  for (const old of [continuation, byId('gpt-failure')]) old.replaceChildren();
  for (const figure of [rate, tokens, held]) figure.textContent = '–';
  output.ariaBusy = 'true';
  // Past a long prompt, to where the text will appear.
  output.scrollTop = output.scrollHeight;
  stop.disabled = false;
  setStatus(`Starting ${backend}…`);
}

function switchBackend(event?: Event): void {
  byId('backend-note').textContent = NOTES[picked().value as Backend];
  runner.stop();
  form.requestSubmit(event && byId('generate'));
}

form.addEventListener('submit', (event) => {
  event.preventDefault();
  generate();
  // On a phone the text lies below the form. The page's own first run has no submitter, and leaves it where it is.
  if (event.submitter) output.scrollIntoView({ block: 'nearest' });
});
byId('backends').addEventListener('change', switchBackend);
stop.addEventListener('click', () => runner.stop());
switchBackend();
