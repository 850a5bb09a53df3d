import * as library from 'tfjs-aten';
import { format } from './format.js';

export interface Printed {
  text: string;
  isWarning: boolean;
}

/** Past either limit the rest is dropped, so that an endless loop that prints cannot swamp the page. */
const MAX_PRINTS = 2000;
const MAX_CHARACTERS = 200_000;

const moduleUrl = (source: string): string => URL.createObjectURL(new Blob([source], { type: 'text/javascript' }));

function captureConsole(send: (printed: Printed) => void): void {
  let [prints, room] = [0, MAX_CHARACTERS];
  const isFull = (): boolean => prints >= MAX_PRINTS || room < 0;
  for (const method of ['log', 'info', 'warn', 'error'] as const) {
    console[method] = (...values: unknown[]) => {
      if (isFull()) return;
      const text = values.map((value) => format(value)).join(' ');
      send({ text: text.slice(0, room), isWarning: method === 'warn' || method === 'error' });
      prints++;
      room -= text.length;
      if (isFull()) send({ text: 'The rest of the output is not shown.', isWarning: true });
    };
  }
}

/** A module with the package's exports, since a worker has no import map to resolve its name. */
function packageUrl(): string {
  const lines = Object.keys(library).map((name, i) => `const _${i} = torch.${name}; export { _${i} as ${name} };`);
  return moduleUrl(lines.join('\n'));
}

/** Runs `source` as a module. */
export async function snippet(source: string, send: (printed: Printed) => void): Promise<void> {
  Object.assign(globalThis, { torch: library, at: library.at, nn: library.nn, F: library.nn.functional });
  captureConsole(send);
  // Deep enough to reach the snippet's line from inside an op.
  Error.stackTraceLimit = 100;
  const linked = source.replace(/(?<=^import [^'"]+ from ['"])tfjs-aten(?=['"])/gm, packageUrl);
  await import(/* @vite-ignore */ moduleUrl(linked));
}
