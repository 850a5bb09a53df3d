/** All tensor work happens here, so that the page stays responsive and any task can be stopped. */
import { type Failure, describeFailure } from './tasks/failure.js';
import { generate } from './tasks/generate.js';
import { list } from './tasks/list.js';
import { snippet } from './tasks/snippet.js';

const tasks = { generate, list, snippet };

export type TaskName = keyof typeof tasks;
export type RequestOf<Name extends TaskName> = Parameters<(typeof tasks)[Name]>[0];
export type UpdateOf<Name extends TaskName> = Parameters<Parameters<(typeof tasks)[Name]>[1]>[0];
export type Outcome = { kind: 'done' } | { kind: 'stopped' } | { kind: 'failed'; failure: Failure };
export type Message<Update> = { kind: 'update'; update: Update } | Outcome;

const post = (message: Message<unknown>): void => postMessage(message);
const fail = (error: unknown): void => post({ kind: 'failed', failure: describeFailure(error) });

addEventListener('unhandledrejection', ({ reason }) => fail(reason));
addEventListener('message', ({ data }: MessageEvent<{ name: TaskName; request: never }>) => {
  tasks[data.name](data.request, (update: unknown) => post({ kind: 'update', update })).then(
    () => post({ kind: 'done' }),
    fail,
  );
});
