import type { Message, Outcome, RequestOf, TaskName, UpdateOf } from '../worker.js';

export const ENDINGS: Record<Outcome['kind'], string> = { done: 'Done', stopped: 'Stopped', failed: 'Failed' };

interface Listener<Update> {
  onUpdate(update: Update): void;
  onEnd(outcome: Outcome): void;
}

/** Runs one kind of task in a worker, one request at a time. The worker lasts until `stop`, or a failure. */
export class Runner<Name extends TaskName> {
  private worker: Worker | null = null;
  private isBusy = false;

  constructor(
    private readonly name: Name,
    private readonly listener: Listener<UpdateOf<Name>>,
  ) {}

  /** Stops the request in progress, if there is one. */
  start(request: RequestOf<Name>): void {
    if (this.isBusy) this.stop();
    this.worker ??= this.spawn();
    this.isBusy = true;
    this.worker.postMessage({ name: this.name, request });
  }

  /** Ends the worker, whatever it is doing, which frees all its memory. */
  stop(): void {
    this.end({ kind: 'stopped' });
  }

  private spawn(): Worker {
    const worker = new Worker(new URL('../worker.ts', import.meta.url), { type: 'module' });
    worker.addEventListener('message', ({ data }: MessageEvent<Message<UpdateOf<Name>>>) => {
      if (worker !== this.worker) return;
      if (data.kind === 'update') this.listener.onUpdate(data.update);
      else this.end(data);
    });
    worker.addEventListener('error', ({ message = 'The worker could not start.' }) => {
      if (worker === this.worker) this.end({ kind: 'failed', failure: { name: 'Error', message } });
    });
    return worker;
  }

  private end(outcome: Outcome): void {
    if (outcome.kind !== 'done') {
      this.worker?.terminate();
      this.worker = null;
    }
    // Work that nobody awaited may still fail after `done`.
    if (!this.isBusy && outcome.kind !== 'failed') return;
    this.isBusy = false;
    this.listener.onEnd(outcome);
  }
}
