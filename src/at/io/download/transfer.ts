/** Fetches files. A bundled program loads this when it first downloads one. */
import { Refusal } from '../refusal.js';
import type { Medium, ReadOptions } from '../source.js';
import { type Address, parseUrl, publicName } from './address.js';
import { ask } from './request.js';
import { type Sink, temporarySink } from './sinks.js';

/** The pause before each new attempt, in milliseconds. An attempt that adds to the file starts the list again. */
const PAUSES = [100, 400, 1600];
const PASSING_STATUSES = [408, 429, 500, 502, 503, 504];

/** A failure that another attempt may not meet. */
class Interruption extends Refusal {}

/** Only the code of fetch's error is repeated, since its message may hold the whole address. */
function interrupt(what: string, error: unknown): never {
  if (error instanceof Refusal) throw error;
  const { code } = Object(Object(error).cause);
  throw new Interruption(`${what}${code ? ` (${code})` : ''}. Check the address and the network, and try again.`);
}

/** The length of the body as it is read, if the server has said. */
const lengthOf = ({ headers }: Response): number | null =>
  headers.has('content-encoding') ? null : Number(headers.get('content-length')) || null;

/** What tells one version of a file from the next. */
const versionOf = ({ headers }: Response): string | null => headers.get('etag') ?? headers.get('last-modified');

/** Adds a response's body to `sink`. */
async function receive(response: Response, sink: Sink, file: string, options: ReadOptions): Promise<void> {
  if (response.bodyUsed) throw new Refusal('its body has already been read.');
  const total = sink.size + (lengthOf(response) ?? Number.NaN);
  const reader = response.body?.getReader();
  const stop = (): void => void reader?.cancel().catch(() => {});
  options.signal?.addEventListener('abort', stop);
  try {
    if (!response.ok) {
      const Failure = PASSING_STATUSES.includes(response.status) ? Interruption : Refusal;
      throw new Failure(`the server answered with status ${response.status}.`);
    }
    for (;;) {
      const chunk = await reader?.read().catch((error) => {
        options.signal?.throwIfAborted();
        return interrupt(`the connection was dropped after ${sink.size} bytes`, error);
      });
      options.signal?.throwIfAborted();
      if (!chunk?.value) return;
      await sink.append(chunk.value);
      options.on_progress?.({ file, loaded: sink.size, total: total >= sink.size ? total : null });
    }
  } finally {
    options.signal?.removeEventListener('abort', stop);
    stop();
  }
}

function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, milliseconds);
    signal.addEventListener('abort', end);
  });
}

/** Fetches a file into `sink`. After an interruption it goes on where it stopped, or failing that starts again. */
export async function download(address: Address, sink: Sink, options: ReadOptions): Promise<void> {
  const signal = AbortSignal.any([options.signal, address.request?.signal].filter((one) => !!one));
  const isRepeatable =
    parseUrl(address.url).protocol.startsWith('http') && (address.request?.method ?? 'GET') === 'GET';
  const askFrom = (start: number): Promise<Response> =>
    ask(address, start, signal).catch((error) => interrupt('the server could not be reached', error));
  let whole: Response | undefined;

  async function nextResponse(): Promise<Response> {
    const [length, version] = whole?.status === 200 ? [lengthOf(whole), versionOf(whole)] : [];
    let response = await askFrom(length && version && sink.size < length ? sink.size : 0);
    if (response.status === 206 && whole?.status === 200) {
      if (versionOf(response) === version && lengthOf(response) === Number(length) - sink.size) return response;
      await response.body?.cancel();
      response = await askFrom(0);
    }
    if (response.ok) {
      whole = response;
      await sink.clear();
    }
    return response;
  }

  for (let failures = 0, furthest = 0; ; failures++) {
    const earlier = whole;
    try {
      return await receive(await nextResponse(), sink, publicName(address.url), { ...options, signal });
    } catch (error) {
      signal.throwIfAborted();
      if (whole === earlier && sink.size > furthest) failures = 0;
      furthest = Math.max(furthest, sink.size);
      if (!(error instanceof Interruption && isRepeatable && failures < PAUSES.length)) throw error;
    }
    await pause(PAUSES[failures], signal);
  }
}

/** Downloads a file, which is kept until it is closed. */
export async function openDownload(from: Address | Response, name: string, options: ReadOptions): Promise<Medium> {
  const sink = await temporarySink();
  try {
    await ('status' in from ? receive(from, sink, name, options) : download(from, sink, options));
    return { ...sink.medium(), isDownloaded: true };
  } catch (error) {
    await sink.medium().close?.();
    throw error;
  }
}
