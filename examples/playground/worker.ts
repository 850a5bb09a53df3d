/** All tensor work happens here, so that the page stays responsive and any task can be stopped. */
import { type Failure, describeFailure } from './tasks/failure.js';

/** A worker loads only its own task. */
const LOADERS = {
  generate: async () => (await import('./tasks/generate.js')).generate,
  list: async () => (await import('./tasks/list.js')).list,
  snippet: async () => (await import('./tasks/snippet.js')).snippet,
  translate: async () => (await import('./tasks/translate.js')).translate,
};

export type TaskName = keyof typeof LOADERS;
type Task<Name extends TaskName> = Awaited<ReturnType<(typeof LOADERS)[Name]>>;
export type RequestOf<Name extends TaskName> = Parameters<Task<Name>>[0];
export type UpdateOf<Name extends TaskName> = Parameters<Parameters<Task<Name>>[1]>[0];
export type Outcome = { kind: 'done' } | { kind: 'stopped' } | { kind: 'failed'; failure: Failure };
export type Message<Update> = { kind: 'update'; update: Update } | Outcome;

const post = (message: Message<unknown>): void => postMessage(message);
const fail = (error: unknown): void => post({ kind: 'failed', failure: describeFailure(error) });

// What a timer or a promise that nobody awaits throws.
addEventListener('unhandledrejection', (event) => {
  event.preventDefault();
  fail(event.reason);
});
addEventListener('error', (event) => {
  event.preventDefault();
  fail(event.error);
});
addEventListener('message', ({ data }: MessageEvent<{ name: TaskName; request: never }>) => {
  const send = (update: unknown): void => post({ kind: 'update', update });
  LOADERS[data.name]()
    .then((task) => task(data.request, send))
    .then(() => post({ kind: 'done' }), fail);
});
